/* Serial code: work that one thread does while the others have none. */
#include "advice/pthread_load.h"
#include "advice/search.h"
#include "advice/stretch_functions.h"
#include "analysis/intervals.h"

/* Loading a program and starting its runtime may take this long, and so may ending them. */
#define START_UP_NS 10000000U

enum {
    MAX_ROWS = 20
};

/* How a serial stretch ends. Each construct has one key for each kind of ending. */
typedef enum {
    BEFORE_CONSTRUCT,
    WITH_CONSTRUCT,
    WITH_PROGRAM, /* the construct is the last one before the stretch */
    IN_UNNAMED_TASK,
    ENDING_COUNT
} ending;

/* The longest gap of a node beside which no pthread works. */
typedef struct {
    og_gap gap;
    uint32_t node, site, key;
} stretch;

/* The result's length is 0 if several threads share the node's work, or the node is a whole task or
 * a part of a pthread, for which other causes know more. */
static stretch stretch_of(const og_search *search, const og_weights *weights,
                          const og_pthread_load *load, uint32_t node)
{
    const og_dag *dag = weights->dag;
    const og_forest *forest = &dag->forest;
    stretch found = {.node = node};
    if (!og_get(&weights->work_ns, node) || og_is_leaf(dag, node) || og_is_of_pthread(dag, node) ||
        og_is_between_regions(weights, node) ||
        (og_kind_of(forest, node) == OG_NODE_TEAM &&
         !og_is_serial(weights, og_interval_around(dag, node))))
        return found;
    og_gaps in = og_gaps_of(weights, node);
    for (og_gap gap; og_next_gap(&in, &gap);)
        if (gap.ns > found.gap.ns &&
            !og_has_company(load, node, in.offset_ns - gap.ns, in.offset_ns))
            found.gap = gap;
    uint32_t next = found.gap.after;
    if (next == OG_NONE)
        next = og_edges_from(dag, node).onward.to;
    if (next == OG_NONE)
        next = node;
    const og_task_type type = og_type_of(dag, og_get_index(&forest->task, node));
    const og_node_kind kind = og_kind_of(forest, next);
    ending how = BEFORE_CONSTRUCT;
    found.site = og_get_index(&forest->site, next);
    if (kind == OG_NODE_TASK_END && type == OG_TASK_INITIAL) {
        how = WITH_PROGRAM;
        found.site = og_get_index(&forest->site, node);
    } else if (found.site == OG_NONE && type == OG_TASK_EXPLICIT) {
        how = IN_UNNAMED_TASK;
    } else if (kind == OG_NODE_TASK_END || kind == OG_NODE_PARALLEL_END ||
               kind == OG_NODE_BARRIER) {
        how = WITH_CONSTRUCT;
    }
    const bool begins_program =
        type == OG_TASK_INITIAL && og_kind_of(forest, node) == OG_NODE_TASK_BEGIN;
    if ((begins_program || how == WITH_PROGRAM) && found.gap.ns < START_UP_NS &&
        dag->processes.items[og_process_of(dag, node)].is_recorded)
        found.gap.ns = 0;
    found.key = og_construct_of(search, found.site) * ENDING_COUNT + how;
    return found;
}

static void spread_stretches(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_pthread_load load = og_find_pthread_load(weights);
    for (uint32_t node = 0; node < og_node_count(&weights->dag->forest); node++) {
        const stretch longest = stretch_of(search, weights, &load, node);
        if (!longest.gap.ns || !is_chosen[longest.key])
            continue;
        og_gaps in = og_gaps_of(weights, node);
        for (og_gap gap; og_next_gap(&in, &gap);) {
            if (gap.after == longest.gap.after)
                gap.ns = og_spread(weights, search, node, gap.ns);
            og_set_gap(weights, &in, gap.ns);
        }
    }
    og_pthread_load_free(&load);
}

/* "the taskwait at solve.c:12". */
static void put_construct(og_writer *out, const og_search *search, uint32_t node, bool is_child)
{
    static const char *const words[OG_NODE_KIND_COUNT] = {
        [OG_NODE_TASK] = "the start of its task",
        [OG_NODE_TASK_BEGIN] = "the start of its task",
        [OG_NODE_TASK_END] = "the end of its task",
        [OG_NODE_TASKWAIT] = "the taskwait",
        [OG_NODE_TASKGROUP_BEGIN] = "the taskgroup",
        [OG_NODE_TASKGROUP_END] = "the end of the taskgroup",
        [OG_NODE_RESUME] = "the undeferred task",
        [OG_NODE_PARALLEL_BEGIN] = "the start of the parallel region",
        [OG_NODE_BARRIER] = "the barrier",
        [OG_NODE_PARALLEL_END] = "the end of the parallel region",
        [OG_NODE_DEVICE_WAIT] = "the wait for a device",
        [OG_NODE_THREAD_JOIN] = "the join of a pthread",
        [OG_NODE_SIGNAL] = "the signal",
        [OG_NODE_WAKE] = "the wait for a signal",
        [OG_NODE_THREAD_BARRIER] = "the barrier",
        [OG_NODE_PROCESS_SPAWN] = "the start of a process",
        [OG_NODE_PROCESS_JOIN] = "the wait for a process"};
    const og_dag *dag = search->dag;
    const og_node own = og_node_at(&dag->forest, node);
    const og_site site = og_site_at(&dag->names, own.site);
    if (own.kind == OG_NODE_DEVICE) {
        og_put(out, "a launch on a device");
    } else if (is_child) {
        og_put_format(out, "the creation of a %s",
                      og_type_of(dag, own.task) == OG_TASK_THREAD ? "thread" : "task");
    } else if (og_is_end_of_task(own.kind) && og_type_of(dag, own.task) == OG_TASK_INITIAL) {
        og_put_format(out, "the %s of the program",
                      og_one_or_many(own.begins_strand, "start", "end"));
        return;
    } else {
        og_put_format(out, "%.60s",
                      og_text_or(words[own.kind], og_string_at(&dag->names.strings, site.label)));
    }
    if (site.file == OG_NONE)
        return;
    char *place = og_short_name(search, own.site);
    og_put_format(out, " at %s", place);
    free(place);
}

static void put_bounds(og_writer *out, const og_search *search, uint32_t node, const og_gap *gap)
{
    const og_forest *forest = &search->dag->forest;
    uint32_t before = gap->before;
    uint32_t after = gap->after;
    if (before == OG_NONE)
        before = node;
    if (og_kind_of(forest, before) == OG_NODE_TEAM || og_kind_of(forest, before) == OG_NODE_THREAD)
        before = og_up_of(forest, node);
    if (after == OG_NONE)
        after = og_edges_from(search->dag, node).onward.to;
    og_put(out, "from ");
    put_construct(out, search, before, gap->before != OG_NONE);
    if (after == OG_NONE)
        return;
    og_put(out, " to ");
    put_construct(out, search, after, gap->after != OG_NONE);
}

typedef OG_ARRAY(stretch) stretches;

/* Those on the critical path. */
static stretches list_stretches(const og_search *search)
{
    stretches all = {0};
    og_pthread_load load = og_find_pthread_load(&search->weights);
    for (size_t i = 0; i < search->stats->segment_count; i++) {
        const uint32_t node = og_get_index(&search->stats->path, i);
        if (og_threads_of(search, og_process_of(search->dag, node)) == 1)
            continue;
        const stretch longest = stretch_of(search, &search->weights, &load, node);
        if (longest.gap.ns)
            OG_PUSH(all, longest);
    }
    og_pthread_load_free(&load);
    return all;
}

static og_stretch_functions functions_in(const og_search *search, const stretches *all,
                                         const bool *is_chosen)
{
    if (!search->dag->has_samples)
        return (og_stretch_functions){.function = OG_NONE, .place = OG_NONE};
    OG_ARRAY(og_node_gap) chosen = {0};
    OG_EACH (each, *all)
        if (is_chosen[each->key])
            OG_PUSH(chosen, (og_node_gap){each->node, each->gap});
    const og_stretch_functions found =
        og_find_stretch_functions(search->stats->weights, chosen.items, chosen.count);
    free(chosen.items);
    return found;
}

static bool is_mostly_allocation(const og_names *names, const og_heaviest *heaviest)
{
    static const char *const calls[] = {"malloc", "calloc", "realloc", "free", "mmap", "munmap"};
    if (heaviest->function_ns[0] <= heaviest->ns / 2)
        return false;
    const char *name = og_name_of_function(names, heaviest->functions[0]);
    bool is_found = og_starts_with(name, "operator new") || og_starts_with(name, "operator delete");
    for (size_t i = 0; i < OG_COUNT(calls); i++)
        is_found |= strcmp(name, calls[i]) == 0;
    return is_found;
}

/* The tally's item is an index into the list of stretches. */
static void describe_stretch(og_fix *fix, const og_search *search, uint32_t key,
                             const og_tally *sum)
{
    (void)key;
    const stretches *all = search->evidence;
    const stretch longest = all->items[sum->item];
    og_finding *found = &fix->finding;
    og_writer text = {0};
    og_put_format(&text, "one thread works alone for %s", og_duration(sum->ns).text);
    if (sum->count > 1)
        og_put_format(&text, " in %s stretches, the longest", og_grouped(sum->count).text);
    og_put(&text, " ");
    put_bounds(&text, search, longest.node, &longest.gap);
    found->site = longest.site;
    found->node = longest.node;
    found->name = og_name_of_task_at(search, longest.node);
    found->evidence = og_take_text(&text);
    found->cure = "Share that work among the threads";
}

static void name_functions(og_fix *fix, const og_search *search)
{
    const og_names *names = &search->dag->names;
    const og_stretch_functions inside = functions_in(search, search->evidence, fix->is_chosen);
    og_finding *found = &fix->finding;
    found->heaviest = inside.heaviest;
    if (inside.function != OG_NONE) {
        free(found->name);
        found->site = inside.place;
        found->name = og_copy(og_name_of_function(names, inside.function));
        found->other_sites.count = 0;
    }
    if (is_mostly_allocation(names, &inside.heaviest))
        found->cure = "Reuse the allocated memory, or share that work among the threads,";
}

static void tabulate(og_search *search, const stretches *all, const og_tallies *tallies)
{
    bool *is_listed = og_alloc(tallies->key_count, sizeof *is_listed);
    bool *is_chosen = og_alloc(tallies->key_count, sizeof *is_chosen);
    while (search->stretches.count < MAX_ROWS) {
        size_t key = 0;
        uint64_t most = search->stats->span_ns / 100;
        const og_tally *sum = NULL;
        for (size_t each = 0; each < tallies->key_count; each++) {
            if (!is_listed[each] && tallies->by_key[each].ns > most) {
                sum = &tallies->by_key[key = each];
                most = sum->ns;
            }
        }
        if (!sum)
            break;
        is_listed[key] = is_chosen[key] = true;
        const og_stretch_functions inside = functions_in(search, all, is_chosen);
        og_stretch_row row = {OG_NONE, NULL, sum->count, sum->ns, inside.heaviest};
        const bool has_item = !tallies->has_item || tallies->has_item[key];
        if (has_item) {
            const stretch longest = all->items[sum->item];
            og_writer bounds = {0};
            put_bounds(&bounds, search, longest.node, &longest.gap);
            row.site = inside.place == OG_NONE ? longest.site : inside.place;
            row.bounds = og_take_text(&bounds);
        }
        og_run_max_with(search->dag, &(uint64_t){has_item}, &row.site, sizeof row.site);
        row.bounds = og_run_first_text(search->dag, row.bounds);
        OG_PUSH(search->stretches, row);
        is_chosen[key] = false;
    }
    OG_FREE(is_listed, is_chosen);
}

static uint32_t site_of_stretch(const og_search *search, uint32_t key)
{
    (void)search;
    return key / ENDING_COUNT - 1;
}

void og_propose_spreading(og_search *search)
{
    static const og_cause cause = {OG_SERIAL_STRETCH,
                                   describe_stretch,
                                   spread_stretches,
                                   .pools_small_ones = true,
                                   .site_of_key = site_of_stretch,
                                   .complete = name_functions};
    og_tallies tallies = og_tallies_new((size_t)og_construct_count(search) * ENDING_COUNT);
    const stretches all = list_stretches(search);
    for (uint32_t i = 0; i < all.count; i++)
        og_tally_up(&tallies, all.items[i].key, i, (og_tally){all.items[i].gap.ns, .count = 1});
    tallies = og_sum_over_run(search, tallies);
    tabulate(search, &all, &tallies);
    search->evidence = &all;
    og_propose(search, &cause, tallies);
    search->evidence = NULL;
    free(all.items);
}
