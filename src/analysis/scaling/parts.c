#include "analysis/scaling/parts.h"

#include "analysis/callers.h"
#include "analysis/constructs.h"
#include "analysis/intervals.h"
#include "analysis/regions.h"

const char *const og_part_kind_names[OG_PART_KIND_COUNT] = {"code",   "process", "threads", "tasks",
                                                            "region", "loop",    "kernel",  "call"};

enum {
    MAX_INTERVALS_APART = 8 /* later ones of a region are probably rounds of a loop */
};

uint64_t og_line_key(const og_names *names, uint32_t site)
{
    if (og_site_at(names, site).file == OG_NONE)
        return og_place_key_of(names, site);
    return og_hash(og_hash_text(og_base_name(og_file_of(names, site)), false),
                   og_site_at(names, site).line);
}

static uint64_t key_of_site(const og_names *names, uint32_t site)
{
    return og_hash(og_line_key(names, site) + og_site_at(names, site).instance,
                   og_hash_callers(names, site));
}

/* By site plus one, and 0 until it is needed. */
static uint64_t *new_site_keys(const og_names *names)
{
    return og_alloc(names->sites.count + 1, sizeof(uint64_t));
}

typedef struct {
    const og_dag *dag;
    og_parts *parts;
    uint64_t *site_keys;
} divider;

static uint64_t key_at(const divider *self, uint32_t site)
{
    if (!self->site_keys[site + 1])
        self->site_keys[site + 1] = key_of_site(&self->dag->names, site);
    return self->site_keys[site + 1];
}

/* `variant` tells the parts of one construct apart. */
static uint32_t find_part(const divider *self, og_part_kind kind, uint32_t site, uint64_t variant)
{
    const uint64_t construct = og_hash(key_at(self, site), kind);
    const uint64_t key = og_hash(construct, variant);
    const uint32_t number = og_id_map_number(&self->parts->by_key, key);
    if (number == self->parts->list.count)
        OG_PUSH(self->parts->list, (og_part){key, construct, kind, .site = site});
    return number;
}

static uint32_t part_of_interval(const divider *self, const og_interval *interval)
{
    const og_dag *dag = self->dag;
    const og_loop_run *heaviest = NULL;
    OG_EACH_LOOP (loop, dag, interval)
        if (!heaviest || loop->work_ns > heaviest->work_ns)
            heaviest = loop;
    if (heaviest)
        return find_part(self, OG_LOOP_PART, heaviest->site, 0);
    /* With gcc, a barrier's line may differ from run to run. */
    return find_part(self, OG_REGION_PART, og_site_of_region_at(dag, interval),
                     OG_MIN(interval->start - interval->region, +MAX_INTERVALS_APART));
}

/* Whether every run has such a node. A wait for a signal has one only if it happens to block. */
static bool begins_part(og_node_kind kind)
{
    return og_node_kinds[kind].is_of_mpi || kind == OG_NODE_PARALLEL_END ||
           kind == OG_NODE_THREAD_BARRIER || kind == OG_NODE_THREAD_JOIN ||
           kind == OG_NODE_PROCESS_JOIN;
}

/* `start` is the site at which the part begins, on the node's strand. */
static uint32_t part_of_task(const divider *self, uint32_t node, uint32_t start)
{
    const og_dag *dag = self->dag;
    const uint32_t task = og_get_index(&dag->forest.task, node);
    const uint32_t site = og_get_index(&dag->tasks.site, task);
    const og_task_type type = og_type_of(dag, task);
    if (type == OG_TASK_THREAD)
        return find_part(self, OG_THREADS_PART, site, key_at(self, start));
    if (type == OG_TASK_DEVICE)
        return find_part(self, OG_KERNEL_PART, site, 0);
    if (type == OG_TASK_EXPLICIT || type == OG_TASK_SLICE)
        return find_part(self, OG_TASKS_PART, site, 0);
    if (dag->has_child_processes && og_has_own_row(&dag->names, type, site))
        return find_part(self, OG_PROCESS_PART, site, key_at(self, start));
    return find_part(self, OG_CODE_PART, start, 0);
}

static void divide_strand(const divider *self, og_range nodes)
{
    const og_forest *forest = &self->dag->forest;
    const og_interval *interval = og_interval_around(self->dag, nodes.first);
    uint32_t part =
        interval ? part_of_interval(self, interval) : part_of_task(self, nodes.first, OG_NONE);
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        const og_node_kind kind = og_kind_of(forest, node);
        if (!interval && kind != OG_NODE_JOIN_POINT && begins_part(kind)) {
            const uint32_t site = og_get_index(&forest->site, node);
            og_part *before = &self->parts->list.items[part];
            if (before->kind == OG_CODE_PART && before->site == OG_NONE && site != OG_NONE) {
                before->site = site;
                before->ends_at_site = true;
            }
            part = part_of_task(self, node, site);
        }
        og_append(&self->parts->of_node, part);
    }
}

og_parts og_divide_into_parts(const og_dag *dag)
{
    og_parts parts = {0};
    const divider self = {dag, &parts, new_site_keys(&dag->names)};
    for (uint32_t strand = 0; strand < og_strand_count(&dag->forest); strand++)
        divide_strand(&self, og_nodes_of(&dag->forest, strand));
    free(self.site_keys);
    return parts;
}

/* A part's time on the threads that share it. Each member's time comes in one go. */
typedef struct {
    uint64_t present_ns, longest_ns, second_ns, critical_ns;
    uint32_t member;
} load;

static void add_load(load *self, uint32_t member, uint64_t ns)
{
    if (member != self->member) {
        self->second_ns = OG_MAX(self->second_ns, OG_MIN(self->present_ns, self->longest_ns));
        self->longest_ns = OG_MAX(self->longest_ns, self->present_ns);
        self->present_ns = 0;
        self->member = member;
    }
    self->present_ns += ns;
}

static bool is_of_team(const og_part *part)
{
    return part->kind == OG_REGION_PART || part->kind == OG_LOOP_PART;
}

static uint64_t length_with_locks(const og_weights *weights, uint32_t node)
{
    const og_dag *dag = weights->dag;
    if (og_kind_of(&dag->forest, node) != OG_NODE_TEAM)
        return og_weight_of(weights, node) + og_get_sparse(&dag->forest.lock_wait_ns, node);
    return og_weight_of(weights, node) +
           og_saturating_sub(og_interval_around(dag, node)->longest_with_locks_ns,
                             og_get(&dag->forest.longest_ns, node));
}

static void measure_nodes(const og_parts *parts, const og_weights *weights, load *loads)
{
    const og_dag *dag = weights->dag;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        og_part *part = og_part_at(parts, node);
        const og_node_kind kind = og_kind_of(&dag->forest, node);
        part->measures.of[OG_WORK_NS] += og_get(&weights->work_ns, node);
        part->measures.of[OG_PREEMPTED_NS] += og_get_sparse(&dag->preempted_ns, node);
        if (is_of_team(part) || og_node_kinds[kind].is_borrowed)
            continue;
        part->measures.of[OG_PIECES] +=
            part->kind == OG_TASKS_PART ? og_counts_task(dag, node) : begins_part(kind);
        add_load(&loads[part - parts->list.items],
                 part->kind == OG_KERNEL_PART ? og_process_of(dag, node)
                                              : og_get_index(&dag->forest.task, node),
                 length_with_locks(weights, node));
    }
}

/* With 30 iterations on 4 threads, the longest thread has 8 and not 7.5. */
static uint64_t time_for_odd_chunks(const og_loop_run *loop)
{
    const uint64_t round = (uint64_t)OG_MAX(+loop->chunk, 1) * OG_MAX(loop->threads, 1U);
    const uint64_t rest = loop->iterations % round;
    const double lacking = rest ? (double)(round - rest) : 0;
    const double share = rest ? lacking / ((double)loop->iterations + lacking) : 0;
    return OG_MIN(og_scaled(loop->longest_ns, share), og_imbalance_of(loop));
}

static void measure_interval(const og_parts *parts, const og_weights *weights, load *loads,
                             const og_interval *interval)
{
    const og_dag *dag = weights->dag;
    const og_range stretches = og_children_at(&dag->children, interval->start);
    og_part *part = NULL;
    uint64_t longest = 0;
    for (uint32_t index = stretches.first; index < stretches.end; index++) {
        const uint32_t head = og_child(&dag->children, index);
        uint64_t length = 0;
        for (og_range nodes = og_nodes_of(&dag->forest, og_strand_of(&dag->forest, head));
             nodes.first < nodes.end; nodes.first++)
            length += length_with_locks(weights, nodes.first);
        longest = OG_MAX(longest, length);
        part = og_part_at(parts, head);
    }
    if (!part)
        return;
    add_load(&loads[part - parts->list.items], og_process_of(dag, interval->start), longest);
    uint64_t *sums = part->measures.of;
    OG_EACH_LOOP (loop, dag, interval) {
        sums[OG_PIECES] += loop->iterations;
        sums[OG_UNEVEN_NS] += time_for_odd_chunks(loop);
    }
    /* The length of an interval with tasks is mostly theirs. */
    const uint32_t team = interval->team_node;
    if (stretches.end - stretches.first > 1 || team == OG_NONE)
        return;
    const uint64_t working =
        OG_MAX(interval->longest_with_locks_ns, og_get(&dag->forest.longest_ns, team));
    const uint64_t preempted =
        og_saturating_sub(interval->preempted_ns, og_get_sparse(&dag->preempted_ns, team));
    sums[OG_RUNTIME_NS] += og_saturating_sub(interval->elapsed_ns, working + preempted);
}

static void measure_locks(const og_parts *parts, const og_weights *weights)
{
    og_id_map numbers = {0};
    og_column sums = {0};
    OG_EACH (hold, weights->dag->holds) {
        if (hold->lock == OG_NONE || hold->is_shared)
            continue;
        og_part *part = og_part_at(parts, hold->node);
        const uint32_t number = og_id_map_number(&numbers, og_hash(part->key, hold->lock));
        og_add_sparse(&sums, number, og_scaled(hold->length_ns, og_factor_of(weights, hold->node)));
        uint64_t *held = &part->measures.of[OG_HELD_NS];
        *held = OG_MAX(*held, og_get_sparse(&sums, number));
    }
    og_id_map_free(&numbers);
    og_column_free(&sums);
}

/* A call's time is the mean of the processes. */
static void add_calls(og_parts *parts, const og_dag *dag)
{
    const divider self = {dag, parts, new_site_keys(&dag->names)};
    for (uint32_t node = 0; node < dag->blocked_ns.count; node++) {
        const uint64_t ns = og_get(&dag->blocked_ns, node);
        if (!ns || !og_node_kinds[og_kind_of(&dag->forest, node)].is_of_mpi)
            continue;
        const uint32_t part =
            find_part(&self, OG_CALL_PART, og_get_index(&dag->forest.site, node), 0);
        parts->list.items[part].measures.of[OG_TIME_NS] += ns / dag->processes.count;
    }
    free(self.site_keys);
}

void og_measure_parts(og_parts *parts, const og_stats *stats, uint64_t cores)
{
    const og_dag *dag = stats->dag;
    load *loads = og_alloc(parts->list.count, sizeof *loads);
    measure_nodes(parts, stats->weights, loads);
    OG_EACH (interval, dag->intervals)
        measure_interval(parts, stats->weights, loads, interval);
    measure_locks(parts, stats->weights);
    for (size_t i = 0; i < stats->segment_count; i++) {
        const og_segment segment = og_segment_at(stats, i);
        loads[og_get(&parts->of_node, segment.node)].critical_ns += segment.length_ns;
    }
    OG_EACH (part, parts->list) {
        load *own = &loads[part - parts->list.items];
        uint64_t *sums = part->measures.of;
        add_load(own, OG_NONE, 0);
        sums[OG_TIME_NS] =
            OG_MAX(OG_MAX(own->critical_ns, own->longest_ns), sums[OG_WORK_NS] / cores);
        sums[OG_UNEVEN_NS] = OG_MIN(sums[OG_UNEVEN_NS] / dag->processes.count, sums[OG_TIME_NS]);
        sums[OG_RUNTIME_NS] /= dag->processes.count;
        if (!is_of_team(part) && own->second_ns < own->longest_ns / 2)
            sums[OG_SERIAL_NS] = OG_MIN(own->critical_ns, own->longest_ns - own->second_ns);
    }
    free(loads);
    add_calls(parts, dag);
}

void og_parts_free(og_parts *parts)
{
    free(parts->list.items);
    og_column_free(&parts->of_node);
    og_id_map_free(&parts->by_key);
}

char *og_name_of_part(const og_names *names, const og_part *part)
{
    static const char *const unnamed[OG_PART_KIND_COUNT] = {
        "(main thread)",    "(processes)",    "(pthreads)", "(explicit tasks)",
        OG_UNNAMED_REGIONS, OG_UNNAMED_LOOPS, "(kernels)",  "(MPI calls)"};
    char *whole = og_name_of_site(names, part->site, unnamed[part->kind]);
    const og_site site = og_site_at(names, part->site);
    const char *place = og_short_place(names, whole);
    char *name = NULL;
    if (part->kind == OG_CODE_PART && part->site != OG_NONE)
        name = og_format("code %s %s", part->ends_at_site ? "before" : "after", place);
    else if (part->kind == OG_CALL_PART && site.file != OG_NONE && site.label != OG_NONE)
        name = og_format("%s at %s", og_string_at(&names->strings, site.label), place);
    else
        name = og_copy(place);
    free(whole);
    return name;
}
