/* Stops are alike if their words are. Each peer and tag is worded in the way that most ranks in
 * the same call share, as a number or in relation to the own rank. So a rank that differs from the
 * others keeps a line of its own. */
#include "format/stats/stops/groups.h"

#include "format/stats/stops/operations.h"

enum {
    MAX_PATTERNS = 3 /* of one outline, once the lines are too many */
};

/* Neighbouring threads of one process that stand alike. */
typedef struct {
    const og_stop *first, *last;
    uint64_t outline, key; /* the key is that of its group */
    og_detail detail;
    bool is_in_cycle;
} thread_run;

typedef OG_ARRAY(thread_run) thread_runs;

/* Counts how often each key occurs. Starts zeroed. */
typedef struct {
    og_id_map numbers;
    og_indices counts;
} census;

static uint32_t count_up(census *self, uint64_t key)
{
    const uint32_t number = og_id_map_number(&self->numbers, key);
    if (number == self->counts.count)
        OG_PUSH(self->counts, 0);
    return ++self->counts.items[number];
}

static uint32_t count_of(const census *self, uint64_t key)
{
    const uint32_t number = og_id_map_get(&self->numbers, key);
    return number < self->counts.count ? self->counts.items[number] : 0;
}

static void census_free(census *self)
{
    og_id_map_free(&self->numbers);
    free(self->counts.items);
}

static uint64_t hash_state(const og_wording *how, const og_stop *stop)
{
    og_writer text = {0};
    og_put_state(&text, how, stop);
    const uint64_t hash = og_hash_text(og_writer_text(&text), false);
    og_writer_finish(&text);
    return hash;
}

/* The waits of a cycle come first, in its order. */
static thread_runs list_runs(const og_dag *dag)
{
    const og_wording exact = {.dag = dag};
    const og_stop *all = dag->stops.items;
    thread_runs runs = {0};
    bool *is_listed = og_alloc(dag->stops.count, sizeof *is_listed);
    OG_EACH (stop, dag->verdict.cycle) {
        OG_PUSH(runs, (thread_run){all + *stop, all + *stop, .is_in_cycle = true});
        is_listed[*stop] = true;
    }
    uint64_t last_hash = 0;
    for (size_t i = 0; i < dag->stops.count; i++) {
        if (is_listed[i])
            continue;
        const uint64_t hash = hash_state(&exact, all + i);
        if (i && !is_listed[i - 1] && hash == last_hash && all[i].process == all[i - 1].process &&
            all[i - 1].thread != OG_NONE && all[i].thread == all[i - 1].thread + 1)
            OG_LAST(runs).last++;
        else
            OG_PUSH(runs, (thread_run){all + i, all + i, .is_in_cycle = false});
        last_hash = hash;
    }
    free(is_listed);
    return runs;
}

typedef enum {
    PEER,
    OFFSET,
    TAG,
    TAG_IS_OWN_RANK,
    TAG_IS_PEER,
    WAY_COUNT
} way;

/* The keys under which an operation counts, for each way to word it; 0 where that does not fit. */
static void list_ways(uint64_t keys[WAY_COUNT], const og_dag *dag, const thread_run *run,
                      uint32_t index)
{
    const og_open_operation *of = &dag->model->standstill.operations.items[index];
    const uint64_t own = og_rank_of(dag, run->first->process);
    const uint64_t peer = of->process == OG_NONE ? UINT64_MAX : og_rank_of(dag, of->process);
    const uint64_t values[WAY_COUNT] = {peer, peer - own, of->tag};
    const bool fits[WAY_COUNT] = {true, of->process != OG_NONE, true, of->tag == own,
                                  of->tag == peer};
    const uint64_t place = og_hash(run->outline, index - run->first->operations.first);
    for (way each = 0; each < WAY_COUNT; each++)
        keys[each] = fits[each] ? og_hash(og_hash(place, each), values[each]) : 0;
}

static og_relation *find_relations(const og_dag *dag, const thread_runs *runs)
{
    og_relation *relations = og_alloc(dag->model->standstill.operations.count, sizeof *relations);
    census ways = {0};
    uint64_t keys[WAY_COUNT];
    OG_EACH (run, *runs) {
        for (og_range all = run->first->operations; all.first < all.end; all.first++) {
            list_ways(keys, dag, run, all.first);
            for (way each = 0; each < WAY_COUNT; each++)
                if (keys[each])
                    count_up(&ways, keys[each]);
        }
    }
    OG_EACH (run, *runs) {
        for (og_range all = run->first->operations; all.first < all.end; all.first++) {
            list_ways(keys, dag, run, all.first);
            uint32_t counts[WAY_COUNT];
            for (way each = 0; each < WAY_COUNT; each++)
                counts[each] = count_of(&ways, keys[each]);
            relations[all.first] =
                (og_relation){counts[OFFSET] > counts[PEER], counts[TAG_IS_OWN_RANK] > counts[TAG],
                              counts[TAG_IS_PEER] > counts[TAG]};
        }
    }
    census_free(&ways);
    return relations;
}

/* If the patterns are too many, those of an outline are merged, but for one that most have. */
static void merge_patterns(const thread_runs *runs)
{
    census sizes = {0};
    census patterns = {0}; /* by outline */
    census members = {0};
    OG_EACH (run, *runs) {
        count_up(&members, run->outline);
        if (count_up(&sizes, run->key) == 1)
            count_up(&patterns, run->outline);
    }
    OG_EACH (run, *runs) {
        if (run->detail == OG_PATTERN && sizes.counts.count > OG_MAX_STOP_LINES &&
            count_of(&patterns, run->outline) > MAX_PATTERNS &&
            2 * count_of(&sizes, run->key) <= count_of(&members, run->outline)) {
            run->key = run->outline;
            run->detail = OG_OUTLINE;
        }
    }
    census_free(&sizes);
    census_free(&patterns);
    census_free(&members);
}

/* The waits of a short cycle keep their lines. */
static void find_alike_ranks(og_stop_groups *groups, const og_dag *dag, const thread_runs *runs)
{
    OG_EACH (run, *runs)
        run->outline = hash_state(&(og_wording){dag, OG_OUTLINE, NULL}, run->first);
    groups->relations = find_relations(dag, runs);
    OG_EACH (run, *runs) {
        if ((run->is_in_cycle && dag->verdict.cycle.count <= OG_MAX_CYCLE_NAMED) ||
            dag->processes.items[run->first->process].rank == OG_NONE)
            continue;
        run->detail = OG_PATTERN;
        run->key =
            og_hash(hash_state(&(og_wording){dag, OG_PATTERN, groups->relations}, run->first),
                    (uint64_t)run->first->thread << 32 | run->last->thread);
    }
    merge_patterns(runs);
}

OG_COMPARATOR(compare_processes, uint32_t, OG_COMPARE(*a, *b))

static void sort_processes(og_stop_group *group)
{
    OG_SORT(group->processes, compare_processes);
    size_t kept = 0;
    OG_EACH (process, group->processes)
        if (!kept || *process != group->processes.items[kept - 1])
            group->processes.items[kept++] = *process;
    group->processes.count = kept;
}

/* Threads that only wait for their own rank tell least. */
static bool is_bystander(const og_stop *stop)
{
    return !stop->task.is_known || (stop->is_waiting && !og_wait_kinds[stop->wait].is_in_mpi);
}

OG_COMPARATOR(compare_groups, og_stop_group,
              OG_COMPARE(is_bystander(a->first), is_bystander(b->first)),
              OG_ASCENDING(processes.count), OG_ASCENDING(first))

/* After the cycle come most ranks, and then the exceptions, the rarest first. */
static void order_groups(og_stop_group *groups, size_t count)
{
    og_sort(groups, count, sizeof *groups, compare_groups);
    size_t largest = 0;
    while (largest + 1 < count && !is_bystander(groups[largest + 1].first))
        largest++;
    if (!largest || groups[largest].processes.count == groups[0].processes.count)
        return;
    const og_stop_group most = groups[largest];
    memmove(groups + 1, groups, largest * sizeof *groups);
    groups[0] = most;
}

og_stop_groups og_group_stops(const og_dag *dag)
{
    og_stop_groups groups = {0};
    const thread_runs runs = list_runs(dag);
    for (size_t i = 0; i < runs.count; i++)
        runs.items[i].key = i;
    groups.groups_ranks =
        runs.count > OG_MAX_STOP_LINES && dag->processes.count > 1 && !dag->shares_cores;
    if (groups.groups_ranks)
        find_alike_ranks(&groups, dag, &runs);
    og_id_map numbers = {0};
    size_t of_cycle = 0;
    OG_EACH (run, runs) {
        const uint32_t number = og_id_map_number(&numbers, run->key);
        if (number >= groups.list.count)
            OG_PUSH(groups.list, (og_stop_group){run->first, run->last, .detail = run->detail});
        OG_PUSH(groups.list.items[number].processes, run->first->process);
        groups.list.items[number].stop_count += (size_t)(run->last - run->first) + 1;
        if (run->is_in_cycle)
            of_cycle = groups.list.count;
    }
    OG_EACH (group, groups.list)
        sort_processes(group);
    if (groups.groups_ranks)
        order_groups(groups.list.items + of_cycle, groups.list.count - of_cycle);
    og_id_map_free(&numbers);
    free(runs.items);
    return groups;
}

void og_stop_groups_free(og_stop_groups *groups)
{
    OG_EACH (group, groups->list)
        free(group->processes.items);
    OG_FREE(groups->list.items, groups->relations);
}

void og_put_stop_group(og_writer *out, const og_dag *dag, const og_stop_groups *groups,
                       const og_stop_group *group)
{
    const size_t count = group->processes.count;
    if (group->stop_count == (size_t)(group->last - group->first) + 1) {
        og_put_stop_message(out, dag, group->first, group->last);
        return;
    }
    og_put_ranks(out, dag, &group->processes);
    if (count > 2)
        og_put_format(out, " (%s ranks)", og_grouped(count).text);
    if (group->detail == OG_PATTERN) {
        og_put(out, ", ");
        og_put_threads(out, group->first, group->last);
        og_put_state(out, &(og_wording){dag, OG_PATTERN, groups->relations}, group->first);
    } else {
        og_put(out, ", alike but for details such as peers and tags. For example ");
        og_put_stop_message(out, dag, group->first, group->last);
    }
}
