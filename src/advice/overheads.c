/* The causes that the graph does not show: threads without a core, and the runtime's own costs. */
#include "advice/gaps.h"
#include "advice/search.h"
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
    SMALL_REGION_NS = 100000,
    MIN_REGION_RUNS = 20,
    MAX_INTERVALS_OF_SMALL_REGION = 8,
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
    "Give each thread a core (see to the job's binding, and to what else runs there)";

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
    found.name = og_name_of_site(&dag->names, found.site, OG_UNNAMED_REGIONS);
    found.evidence =
        og_format("%s threads ran on only %s core%s, and so took turns",
                  og_grouped(found.count).text, og_grouped(cores).text, og_plural(cores));
    return (og_fix){found, .overhead_ns = found.time_ns};
}

og_fix og_examine_preemption(const og_search *search)
{
    const og_dag *dag = search->dag;
    const og_usage *usage = &dag->usage;
    uint64_t explained = 0;
    OG_EACH (interval, dag->intervals)
        explained += og_get(&dag->forest.threads, interval->region) * WAKING_NS;
    for (uint32_t node = 0; node < dag->preempted_ns.count; node++)
        explained += og_get(&dag->preempted_ns, node);
    explained = og_run_sum(dag, explained) + search->stats->tasks * WAKING_NS / 10;
    uint64_t in_region = 0;
    og_finding found = {OG_OVERSUBSCRIBED, most_preempted_region(search, &in_region),
                        .count = usage->threads, .time_ns = usage->rest.preempted_ns};
    if (in_region < found.time_ns / 10)
        found.site = OG_NONE;
    found.name = og_name_of_site(&dag->names, found.site, "(the whole run)");
    found.evidence = og_format("threads were ready and had no core for %s, %.0f%% of their time",
                               og_duration(found.time_ns).text,
                               100 * og_ratio(found.time_ns, usage->threads * usage->elapsed_ns));
    found.cure = more_cores;
    return (og_fix){found, .overhead_ns =
                               og_saturating_sub(found.time_ns, explained) / dag->processes.count};
}

static uint64_t cost_of_a_task(const og_search *search)
{
    return OG_MIN(search->dag->usage.rest.runtime_ns / OG_MAX(search->stats->tasks, 1U),
                  (uint64_t)MAX_TASK_COST_NS);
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
    found->evidence =
        og_format("half of %s tasks take %s or less, which is little beside the cost of creating, "
                  "starting and tracing one",
                  og_grouped(row->count).text, og_duration(row->median_ns).text);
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

/* Whether the node's work is a short step from one parallel region to the next. */
static bool is_between_regions(const og_weights *weights, uint32_t node)
{
    const og_forest *forest = &weights->dag->forest;
    return og_kind_of(forest, node) == OG_NODE_PARALLEL_END &&
           og_next_on_strand(forest, node) != OG_NONE &&
           og_kind_of(forest, node + 1) == OG_NODE_PARALLEL_BEGIN &&
           og_get(&weights->work_ns, node) < SHORT_NS;
}

/* The first og_construct_count keys are for regions. The next are for the loops and barriers inside
 * long regions. */
static void close_up_regions(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    OG_EACH (interval, weights->dag->intervals)
        if (is_chosen[og_construct_at(search, weights->dag, interval->region)] &&
            is_between_regions(weights, interval->start + 1))
            og_scale_node(weights, interval->start + 1, 0);
}

static uint32_t site_of_small_region(const og_search *search, uint32_t key)
{
    return key % og_construct_count(search) - 1;
}

static void describe_small_regions(og_fix *fix, const og_search *search, uint32_t key,
                                   const og_tally *sum)
{
    og_finding *found = &fix->finding;
    const char *cost = "starting and ending its team";
    found->site = site_of_small_region(search, key);
    found->cure =
        "Put one region around the loop that repeats it, or leave small cases to one thread,";
    if (key >= og_construct_count(search)) {
        cost = "its barrier";
        found->cure = "Do more work between two barriers";
    }
    found->name = og_name_of_site(&search->dag->names, found->site, OG_UNNAMED_REGIONS);
    found->evidence =
        og_format("it runs %s times for %s of work a thread, and %s adds %s each time",
                  og_grouped(sum->count).text, og_duration(sum->other_ns / sum->count).text, cost,
                  og_duration(sum->ns / sum->count).text);
    fix->overhead_ns = sum->ns / search->dag->processes.count;
}

static og_tally tally_of(const og_search *search, const og_interval *interval)
{
    const og_column *starts = &search->stats->paths->start_ns;
    const uint64_t needed =
        OG_MAX(og_get(starts, interval->start + 1) - og_get(starts, interval->start),
               interval->longest_with_locks_ns);
    og_tally one = {og_saturating_sub(interval->elapsed_ns, needed), needed, .count = 1};
    if (is_between_regions(&search->weights, interval->start + 1))
        one.ns += og_get(&search->weights.work_ns, interval->start + 1);
    return one;
}

static void add_region(const og_search *search, const og_tallies *tallies, const og_interval *first,
                       const og_interval *end)
{
    const og_dag *dag = search->dag;
    for (const og_interval *each = first; each < end; each++) {
        og_tally one = tally_of(search, each);
        uint32_t key = og_construct_at(search, dag, each->region);
        if (end - first <= MAX_INTERVALS_OF_SMALL_REGION)
            one.count = each == first;
        else if (each->first_loop != OG_NONE)
            key = og_construct_count(search) +
                  og_construct_of(search, dag->loops.items[each->first_loop].site);
        else
            key = og_construct_count(search) + og_construct_at(search, dag, each->start + 1);
        if (each->elapsed_ns)
            og_tally_up(tallies, key, each->region, one);
    }
}

void og_propose_small_regions(og_search *search)
{
    static const og_cause cause = {OG_SMALL_REGIONS, describe_small_regions, close_up_regions,
                                   .pools_small_ones = true, .site_of_key = site_of_small_region};
    const og_dag *dag = search->dag;
    if (og_run_sum(dag, dag->intervals.count) < MIN_REGION_RUNS)
        return;
    og_tallies tallies = og_tallies_new(2 * (size_t)og_construct_count(search));
    const og_interval *first = dag->intervals.items;
    OG_EACH (interval, dag->intervals) {
        if (og_kind_of(&dag->forest, interval->start + 1) == OG_NODE_PARALLEL_END) {
            add_region(search, &tallies, first, interval + 1);
            first = interval + 1;
        }
    }
    tallies = og_sum_over_run(search, tallies);
    /* Where each run has much work, the runtime's cost cannot matter, and the time went on
     * something else. */
    for (size_t key = 0; key < tallies.key_count; key++) {
        og_tally *sum = &tallies.by_key[key];
        if (sum->count < MIN_REGION_RUNS || sum->other_ns / sum->count > SMALL_REGION_NS)
            *sum = (og_tally){0};
    }
    og_propose(search, &cause, tallies);
}
