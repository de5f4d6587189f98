/* Tasks that are too long for the threads to stay busy. */
#include "advice/search.h"
#include "analysis/constructs.h"

enum {
    LONG = 3 /* times the mean of the tasks that share its wait */
};

/* By the node of a wait: how many tasks it joins, and their own work. */
typedef struct {
    og_column count, work_ns;
} joined_tasks;

static joined_tasks sum_by_wait(const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    const og_forest *forest = &dag->forest;
    joined_tasks found = {og_column_of(og_node_count(forest), 0),
                          og_column_of(og_node_count(forest), 0)};
    for (uint32_t strand = 0; strand < og_strand_count(forest); strand++) {
        og_range nodes = og_nodes_of(forest, strand);
        const uint32_t join = og_get_index(&dag->exit, strand);
        if (join == OG_NONE || !og_counts_task(dag, nodes.first))
            continue;
        uint64_t work = og_get(&found.work_ns, join);
        while (nodes.first < nodes.end)
            work += og_get(&weights->work_ns, nodes.first++);
        og_set(&found.work_ns, join, work);
        og_set(&found.count, join, og_get(&found.count, join) + 1);
    }
    return found;
}

static void joined_tasks_free(joined_tasks *self)
{
    og_column_free(&self->count);
    og_column_free(&self->work_ns);
}

/* The mean work of the other tasks that a leaf's wait joins, or UINT64_MAX if there are none. */
static uint64_t mean_of_others(const og_weights *weights, const joined_tasks *all, uint32_t node)
{
    const uint32_t join =
        og_get_index(&weights->dag->exit, og_strand_of(&weights->dag->forest, node));
    if (join == OG_NONE || og_get(&all->count, join) < 2)
        return UINT64_MAX;
    return og_saturating_sub(og_get(&all->work_ns, join), og_get(&weights->work_ns, node)) /
           (og_get(&all->count, join) - 1);
}

static bool is_long(const og_weights *weights, const joined_tasks *all, uint32_t node)
{
    return og_get(&weights->work_ns, node) / LONG > mean_of_others(weights, all, node);
}

/* Splits the chosen leaves; if `all` is given, only the long ones. */
static void split(og_weights *weights, const og_search *search, const bool *is_chosen,
                  const joined_tasks *all)
{
    for (uint32_t node = 0; node < og_node_count(&weights->dag->forest); node++)
        if (og_is_leaf(weights->dag, node) &&
            is_chosen[og_construct_at(search, weights->dag, node)] &&
            (!all || is_long(weights, all, node)))
            og_set(&weights->work_ns, node,
                   og_spread(weights, search, node, og_get(&weights->work_ns, node)));
}

static void split_long_tasks(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    joined_tasks all = sum_by_wait(weights);
    split(weights, search, is_chosen, &all);
    joined_tasks_free(&all);
}

static void split_all_tasks(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    split(weights, search, is_chosen, NULL);
}

/* How much later than all other tasks the chosen tasks of the critical path reach their waits. */
static void find_lead(og_fix *fix, const og_search *search)
{
    const bool *is_chosen = fix->is_chosen;
    const og_stats *stats = search->stats;
    const og_dag *dag = search->dag;
    og_column runners_up = og_column_of(og_node_count(&dag->forest), 0);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const uint32_t next = og_edges_from(dag, node).onward.to;
        if (next != OG_NONE && og_is_critical(stats->paths, next) &&
            og_get_index(&stats->paths->reached_from, next) != node)
            og_set(&runners_up, next,
                   OG_MAX(og_get(&runners_up, next), og_get(&stats->paths->start_ns, node) +
                                                         og_weight_of(stats->weights, node)));
    }
    uint64_t lead = 0;
    for (size_t i = 0; i < stats->segment_count; i++) {
        const og_segment segment = og_segment_at(stats, i);
        const uint32_t next = og_next_on_path(stats, i);
        if (next != OG_NONE && og_is_leaf(dag, segment.node) &&
            is_chosen[og_construct_at(search, dag, segment.node)])
            lead +=
                OG_MIN(segment.length_ns, og_saturating_sub(segment.start_ns + segment.length_ns,
                                                            og_get(&runners_up, next)));
    }
    og_column_free(&runners_up);
    fix->finding.time_ns = og_run_sum(dag, lead);
}

static void name_straggler(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->node = sum->item;
    if (sum->count == 1)
        found->name = og_name_of_task_at(search, sum->item);
    else
        found->name = og_name_of_construct(&search->dag->names, OG_TASK_EXPLICIT, found->site);
}

/* The tally's `other_ns` is the mean work of the tasks that share the waits. */
static void describe_long_task(og_fix *fix, const og_search *search, uint32_t key,
                               const og_tally *sum)
{
    name_straggler(fix, search, key, sum);
    fix->finding.evidence = og_format(
        "one task takes %s where the others take %s, and holds them up at %s wait%s",
        og_duration(sum->ns / sum->count).text, og_duration(sum->other_ns / sum->count).text,
        og_grouped(sum->count).text, og_plural(sum->count));
    fix->finding.cure = "Split the long task";
    /* The runtime may have started the task later than the simulation does, so threads idled
     * longer. */
    const og_usage *usage = &search->dag->usage;
    fix->overhead_ns = og_saturating_sub((usage->rest.imbalance_ns + usage->rest.serial_ns) /
                                             OG_MAX(usage->threads, 1U),
                                         search->idle_ns);
    fix->claim = OG_UP_TO_SIMULATED_GAIN;
}

static void describe_few_tasks(og_fix *fix, const og_search *search, uint32_t key,
                               const og_tally *sum)
{
    name_straggler(fix, search, key, sum);
    fix->finding.evidence =
        og_format("too few tasks, of about %s each, are ready at a time to keep the threads busy",
                  og_duration(sum->ns / sum->count).text);
    fix->finding.cure = "Split the tasks";
}

void og_propose_splitting(og_search *search)
{
    static const og_cause long_ones = {OG_STRAGGLER, describe_long_task, split_long_tasks,
                                       .pools_small_ones = true, .complete = find_lead};
    static const og_cause few = {OG_STRAGGLER,          describe_few_tasks,
                                 split_all_tasks,       .pools_small_ones = true,
                                 .complete = find_lead, .is_last_resort = true};
    const og_weights *weights = &search->weights;
    if (!search->stats->tasks)
        return;
    const og_tallies of_long = og_tallies_new(og_construct_count(search));
    const og_tallies of_all = og_tallies_new(og_construct_count(search));
    joined_tasks all = sum_by_wait(weights);
    for (size_t i = 0; i < search->stats->segment_count; i++) {
        const uint32_t node = og_get_index(&search->stats->path, i);
        const uint64_t work = og_get(&weights->work_ns, node);
        if (!work || !og_is_leaf(search->dag, node))
            continue;
        const uint32_t key = og_construct_at(search, search->dag, node);
        og_tally_up(&of_all, key, node, (og_tally){work, .count = 1});
        if (is_long(weights, &all, node))
            og_tally_up(&of_long, key, node,
                        (og_tally){work, mean_of_others(weights, &all, node), .count = 1});
    }
    joined_tasks_free(&all);
    og_propose(search, &long_ones, og_sum_over_run(search, of_long));
    og_propose(search, &few, og_sum_over_run(search, of_all));
}
