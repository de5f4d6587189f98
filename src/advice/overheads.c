/* The causes that the graph does not show: threads without a core, and the runtime's cost of tasks.
 */
#include "advice/gaps.h"
#include "advice/subjects.h"
#include "analysis/constructs.h"
#include "analysis/intervals.h"
#include "analysis/regions.h"

enum {
    /* The kernel also counts as preempted the time that a woken thread needs to get to a free
     * core. */
    WAKING_NS = 20000,
    SHORT_NS = 10000,
    MIN_SHORT_TASKS = 100,
    MAX_TASK_COST_NS = 50000, /* a runtime that takes longer is held up by something else */
    /* What our recorder adds to a task, and the least that a runtime takes for one. */
    RECORDING_NS = 250,
    MIN_TASK_COST_NS = 40,
};

static uint32_t most_preempted_region(const og_search *search, uint64_t *ns)
{
    const og_dag *dag = search->dag;
    uint64_t *sums = og_alloc(og_construct_count(search), sizeof *sums);
    OG_EACH (interval, dag->intervals)
        sums[og_construct_at(search, dag, interval->region)] += interval->preempted_ns;
    og_run_reduce(dag, sums, og_construct_count(search), OG_SUM);
    uint32_t found = 0;
    for (uint32_t key = 0; key < og_construct_count(search); key++)
        if (sums[key] > sums[found])
            found = key;
    *ns = sums[found];
    free(sums);
    return found - 1;
}

static const char more_cores[] =
    "Give each thread a core (check the job's binding, and what else runs on the machine)";

/* With fewer cores than threads, a share of the time must have gone on taking turns. */
og_fix og_count_cores(const og_search *search)
{
    const og_dag *dag = search->dag;
    const uint64_t cores = search->baseline->diagnosis->facts.cores;
    og_finding found = {OG_OVERSUBSCRIBED, OG_NONE, .cure = more_cores};
    OG_EACH (interval, dag->intervals) {
        if (og_get(&dag->forest.threads, interval->region) > found.count) {
            found.count = og_get(&dag->forest.threads, interval->region);
            found.site = og_site_of_region_at(dag, interval);
        }
    }
    og_run_max_with(dag, &found.count, &found.site, sizeof found.site);
    found.time_ns = og_scaled(dag->usage.elapsed_ns,
                              og_ratio(og_saturating_sub(found.count, cores), found.count));
    found.node = og_node_of_region(search, found.site);
    found.name = og_name_of_site(&dag->names, found.site, OG_UNNAMED_REGIONS);
    found.evidence =
        og_format("%s threads ran on only %s core%s, and so took turns",
                  og_grouped(found.count).text, og_grouped(cores).text, og_plural(cores));
    return (og_fix){found, .overhead_ns = found.time_ns};
}

/* A rank that is held up in a call holds up all that wait for it, so these delays may add up. */
static uint64_t delay_by_preempted_calls(const og_search *search)
{
    const og_column *preempted = &search->dag->preempted_in_mpi_ns;
    uint64_t sum = 0;
    for (uint32_t node = 0; node < preempted->count; node++)
        sum += og_get(preempted, node);
    if (og_run_sum(search->dag, sum) < search->min_gain_ns / 10)
        return 0;
    og_weights weights = og_copy_weights(search->stats->weights);
    for (uint32_t node = 0; node < preempted->count; node++)
        og_put_at_start(&weights, node, og_get(preempted, node));
    return og_time_beyond_baseline(search, &weights);
}

og_fix og_examine_preemption(const og_search *search)
{
    const og_dag *dag = search->dag;
    const og_usage *usage = &dag->usage;
    uint64_t explained = 0;
    OG_EACH (interval, dag->intervals)
        if (!og_get_sparse(&dag->is_node_left_out, interval->start))
            explained += og_get(&dag->forest.threads, interval->region) * WAKING_NS;
    for (uint32_t node = 0; node < dag->preempted_ns.count; node++)
        explained += og_get(&dag->preempted_ns, node);
    explained = og_run_sum(dag, explained) + search->stats->tasks * WAKING_NS / 10;
    uint64_t in_region = 0;
    og_finding found = {
        OG_OVERSUBSCRIBED, most_preempted_region(search, &in_region), .count = usage->threads,
        .time_ns = og_saturating_sub(usage->rest.preempted_ns, usage->preempted_waiting_ns)};
    found.node = og_node_of_region(search, found.site);
    if (in_region < found.time_ns / 10) {
        found.site = OG_NONE;
        found.node = og_node_with_most(dag, &dag->preempted_ns, OG_NONE);
    }
    found.name = og_name_of_site(&dag->names, found.site, "(the whole run)");
    found.evidence =
        og_format("threads were ready to run but had no core for %s, %.0f%% of their time",
                  og_duration(found.time_ns).text,
                  100 * og_ratio(found.time_ns, usage->threads * usage->elapsed_ns));
    found.cure = more_cores;
    const uint64_t in_calls = delay_by_preempted_calls(search);
    const uint64_t of_each = og_saturating_sub(found.time_ns, explained) / dag->processes.count;
    return (og_fix){found, .overhead_ns = OG_MAX(in_calls, of_each)};
}

static uint64_t cost_of_a_task(const og_search *search)
{
    return OG_MIN(search->dag->usage.rest.runtime_ns / OG_MAX(search->stats->tasks, 1U),
                  (uint64_t)MAX_TASK_COST_NS);
}

/* The kernel does not say which moments in the runtime were preempted, so all are alike. */
static uint64_t preempted_part_of(const og_search *search, uint64_t ns)
{
    const og_usage *usage = &search->dag->usage;
    return og_scaled(ns, og_ratio(usage->rest.preempted_ns, usage->threads * usage->elapsed_ns));
}

static OG_INLINE bool is_short_gap(const og_gap *gap)
{
    return gap->before != OG_NONE && gap->after != OG_NONE && gap->ns < SHORT_NS;
}

static void free_creation(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    for (uint32_t node = 0; node < og_node_count(&weights->dag->forest); node++) {
        og_gaps in = og_gaps_of(weights, node);
        if (og_children_left(&in) < 2)
            continue;
        for (og_gap gap; og_next_gap(&in, &gap);) {
            if (is_short_gap(&gap) && is_chosen[og_construct_at(search, weights->dag, gap.after)])
                gap.ns = 0;
            og_set_gap(weights, &in, gap.ns);
        }
    }
}

/* The tally's item is a row of the constructs, and its `other_ns` is the creators' time. */
static void describe_short_tasks(og_fix *fix, const og_search *search, uint32_t key,
                                 const og_tally *sum)
{
    const og_row *row = &search->stats->constructs.items[sum->item];
    const uint64_t threads = OG_MAX(search->dag->usage.threads, 1U);
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->name = og_copy(row->name);
    found->time_ns = row->median_ns;
    found->node = og_node_of_short_task(search, found->site, row->median_ns);
    const bool is_recorded = search->dag->processes.items[0].is_recorded;
    found->evidence =
        og_format("half of %s tasks take %s or less, too little to be worth the cost of %s a task",
                  og_grouped(row->count).text, og_duration(row->median_ns).text,
                  is_recorded ? "creating and starting" : "creating, starting and tracing");
    const uint64_t cost = cost_of_a_task(search) + sum->other_ns / OG_MAX(sum->count, 1U);
    if (is_recorded)
        fix->cost_share = og_ratio(OG_MIN(og_saturating_sub(cost, MIN_TASK_COST_NS),
                                          RECORDING_NS + preempted_part_of(search, cost)),
                                   cost);
    fix->omits_recorder = true;
    found->cure = "Make fewer, larger tasks";
    fix->overhead_ns = sum->ns - sum->other_ns;
    /* Where no thread idles, work that is saved is shared by all. */
    if (search->idle_ns < search->min_gain_ns || sum->other_ns < search->min_gain_ns / 10) {
        fix->reweigh = NULL;
        fix->sure_ns = sum->other_ns / threads;
    }
}

static void add_short_gaps(const og_search *search, const og_tallies *tallies)
{
    uint64_t *sums = og_alloc(tallies->key_count, sizeof *sums);
    for (uint32_t node = 0; node < og_node_count(&search->dag->forest); node++) {
        og_gaps in = og_gaps_of(&search->weights, node);
        if (og_children_left(&in) < 2)
            continue;
        for (og_gap gap; og_next_gap(&in, &gap);)
            if (is_short_gap(&gap))
                sums[og_construct_at(search, search->dag, gap.after)] += gap.ns;
    }
    og_run_reduce(search->dag, sums, tallies->key_count, OG_SUM);
    for (size_t key = 0; key < tallies->key_count; key++) {
        if (tallies->by_key[key].count) {
            tallies->by_key[key].ns += sums[key];
            tallies->by_key[key].other_ns += sums[key];
        }
    }
    free(sums);
}

void og_propose_short_tasks(og_search *search)
{
    static const og_cause cause = {OG_SHORT_TASKS, describe_short_tasks, free_creation,
                                   .pools_small_ones = true};
    const og_rows *rows = &search->stats->constructs;
    const uint64_t cost = cost_of_a_task(search);
    const uint64_t threads = OG_MAX(search->dag->usage.threads, 1U);
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    bool has_any = false;
    for (uint32_t i = 0; i < rows->count; i++) {
        const og_row *row = &rows->items[i];
        if (!row->is_explicit || row->count < MIN_SHORT_TASKS ||
            row->median_ns >= OG_MAX(cost, (uint64_t)SHORT_NS))
            continue;
        og_tally_up(&tallies, og_construct_of(search, row->site), i,
                    (og_tally){row->count * cost / threads, .count = row->count});
        has_any = true;
    }
    if (has_any)
        add_short_gaps(search, &tallies);
    og_propose(search, &cause, tallies);
}
