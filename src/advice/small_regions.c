/* Parallel regions and barriers that come so often that the runtime's cost for them matters. No
 * cure saves all of that cost: one thread alone gives up the others' help, and one region around
 * many loops still has a barrier for each. */
#include "advice/subjects.h"
#include "analysis/constructs.h"
#include "analysis/intervals.h"
#include "analysis/regions.h"

enum {
    SMALL_REGION_NS = 100000,
    MIN_RUNS = 20,
    MAX_INTERVALS_OF_SMALL_REGION = 8,
    MAX_COST_NS = 500000, /* a run that takes longer is held up by something else */
    RECORDING_NS = 500,   /* what our recorder adds to an interval */
    LONE_TEAM_NS = 400,   /* what a region still costs if its if clause is false */
};

/* One run of a region or, in a region of many intervals, one of those. The first og_construct_count
 * keys are for regions, and the next for loops and barriers. */
typedef struct {
    uint32_t key, intervals;
    uint64_t cost_ns;
    uint64_t needed_ns, alone_ns; /* its work on the team's threads, and on one */
    bool is_followed;             /* at once, by another region */
} run;

/* The sums of one key's runs, in all shards. */
typedef struct {
    uint64_t runs, intervals, followed_runs, cost_ns, needed_ns;
    uint64_t lone_runs, lone_gain_ns; /* of the runs that one thread would do sooner */
    uint64_t lone_work_ns;
} totals;

typedef enum {
    ONE_THREAD,
    ONE_REGION,
    FEWER_RUNS,
    FEWER_BARRIERS,
    CURE_COUNT
} cure;

typedef struct {
    totals *by_key;
    cure cure; /* that is being proposed */
} evidence;

static void add_interval(run *own, const og_search *search, const og_interval *interval)
{
    const og_dag *dag = search->dag;
    const og_column *starts = &search->stats->paths->start_ns;
    const og_range stretches = og_children_at(&dag->children, interval->start);
    const uint64_t needed =
        OG_MAX(og_get(starts, interval->start + 1) - og_get(starts, interval->start),
               interval->longest_with_locks_ns);
    const bool has_tasks = stretches.end - stretches.first > (interval->team_node != OG_NONE);
    own->intervals++;
    own->cost_ns += OG_MIN(og_saturating_sub(interval->elapsed_ns, needed), (uint64_t)MAX_COST_NS);
    own->needed_ns += needed;
    own->alone_ns += has_tasks ? needed * og_team_size_of(dag, interval)
                               : og_work_in(search->stats->weights, interval);
    own->is_followed = og_is_between_regions(&search->weights, interval->start + 1);
}

typedef void visitor(totals *sum, const run *each, const og_search *search);

static void visit_region(const og_search *search, totals *all, visitor *visit,
                         const og_interval *first, const og_interval *end)
{
    const og_dag *dag = search->dag;
    run whole = {.key = og_construct_at(search, dag, first->region)};
    for (const og_interval *each = first; each < end; each++) {
        if (!each->elapsed_ns)
            continue;
        if (end - first <= MAX_INTERVALS_OF_SMALL_REGION) {
            add_interval(&whole, search, each);
            continue;
        }
        run one = {.key = og_construct_count(search) +
                          (each->first_loop == OG_NONE
                               ? og_construct_at(search, dag, each->start + 1)
                               : og_construct_of(search, dag->loops.items[each->first_loop].site))};
        add_interval(&one, search, each);
        visit(&all[one.key], &one, search);
    }
    if (whole.intervals)
        visit(&all[whole.key], &whole, search);
}

/* A team of one has nothing left to save. */
static void visit_runs(const og_search *search, totals *all, visitor *visit)
{
    const og_dag *dag = search->dag;
    const og_interval *first = dag->intervals.items;
    OG_EACH (interval, dag->intervals) {
        if (og_kind_of(&dag->forest, interval->start + 1) != OG_NODE_PARALLEL_END)
            continue;
        if (og_team_size_of(dag, interval) > 1)
            visit_region(search, all, visit, first, interval + 1);
        first = interval + 1;
    }
}

static void add_cost(totals *sum, const run *each, const og_search *search)
{
    (void)search;
    sum->runs++;
    sum->intervals += each->intervals;
    sum->followed_runs += each->is_followed;
    sum->cost_ns += each->cost_ns;
    sum->needed_ns += each->needed_ns;
}

/* The mean cost of a run, had it not been recorded. */
static uint64_t untraced_cost(const og_search *search, const totals *sum)
{
    const uint64_t recording =
        search->dag->processes.items[0].is_recorded * sum->intervals * RECORDING_NS;
    return (sum->cost_ns - OG_MIN(recording, sum->cost_ns - sum->cost_ns / 4)) /
           OG_MAX(sum->runs, 1U);
}

/* A program can choose its runs only by their size, so each counts with the mean cost. */
static void add_lone_gain(totals *sum, const run *each, const og_search *search)
{
    const uint64_t gain = og_saturating_sub(each->needed_ns + untraced_cost(search, sum),
                                            OG_MAX(each->alone_ns, each->needed_ns) + LONE_TEAM_NS);
    sum->lone_runs += gain > 0;
    sum->lone_gain_ns += gain;
    sum->lone_work_ns += gain ? each->alone_ns : 0;
}

static void sum_over_shards(const og_search *search, totals *all, size_t count)
{
    og_run_reduce(search->dag, (uint64_t *)all, count * sizeof *all / sizeof(uint64_t), OG_SUM);
}

/* The caller frees them. */
static totals *find_totals(const og_search *search, size_t count)
{
    totals *all = og_alloc(count, sizeof *all);
    visit_runs(search, all, add_cost);
    sum_over_shards(search, all, count);
    totals *own = memcpy(og_alloc(count, sizeof *own), all, count * sizeof *all);
    visit_runs(search, own, add_lone_gain);
    sum_over_shards(search, own, count);
    for (size_t key = 0; key < count; key++) {
        all[key].lone_runs = own[key].lone_runs;
        all[key].lone_gain_ns = own[key].lone_gain_ns;
        all[key].lone_work_ns = own[key].lone_work_ns;
    }
    free(own);
    return all;
}

/* Starting and ending a team costs about as much as two barriers, and one of them stays. */
static cure choose_cure(const og_search *search, uint32_t key, const totals *sum, uint64_t *gain_ns)
{
    const uint64_t half = untraced_cost(search, sum) * sum->runs / 2;
    const bool is_followed = sum->followed_runs > sum->runs / 2;
    *gain_ns = half;
    if (key >= og_construct_count(search))
        return FEWER_BARRIERS;
    if (is_followed)
        *gain_ns = og_scaled(half, og_ratio(sum->followed_runs, sum->intervals));
    if (sum->lone_gain_ns <= *gain_ns)
        return is_followed ? ONE_REGION : FEWER_RUNS;
    *gain_ns = sum->lone_gain_ns;
    return ONE_THREAD;
}

static const char *words_of(const og_search *search, cure chosen, const totals *sum)
{
    static const char *const words[CURE_COUNT] = {
        [ONE_THREAD] = "Run the region on one thread, for example with an if clause,",
        [ONE_REGION] = ("Put one region around the loop that repeats this region, so that only a "
                        "barrier remains,"),
        [FEWER_RUNS] = "Run the region half as often, on twice the work,",
        [FEWER_BARRIERS] = "Halve the number of barriers, with nowait or by fusing loops,"};
    if (chosen != ONE_THREAD || sum->lone_runs > sum->runs - sum->runs / 10)
        return words[chosen];
    return og_keep_cure(
        search, og_format("Keep the region's %s smallest runs, of about %s of work each, on one "
                          "thread with an if clause",
                          og_grouped(sum->lone_runs).text,
                          og_duration(sum->lone_work_ns / OG_MAX(sum->lone_runs, 1U)).text));
}

static uint32_t site_of_key(const og_search *search, uint32_t key)
{
    return key % og_construct_count(search) - 1;
}

/* The tally has the gain, and as `other_ns` the whole cost. */
static void describe(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    const evidence *known = search->evidence;
    uint64_t needed_ns = 0;
    uint64_t cost_ns = 0;
    for (uint32_t each = 0; each < 2 * og_construct_count(search); each++) {
        const totals *own = &known->by_key[each];
        needed_ns += fix->is_chosen[each] * own->needed_ns;
        cost_ns += fix->is_chosen[each] * own->runs * untraced_cost(search, own);
    }
    og_finding *found = &fix->finding;
    found->site = site_of_key(search, key);
    found->name = og_name_of_site(&search->dag->names, found->site, OG_UNNAMED_REGIONS);
    found->node = known->cure == FEWER_BARRIERS ? og_node_of_interval(search, found->site)
                                                : og_node_of_region(search, found->site);
    found->time_ns = cost_ns;
    found->evidence = og_format(
        "this construct runs %s times with %s of work per thread, and %s adds %s each time",
        og_grouped(sum->count).text, og_duration(needed_ns / sum->count).text,
        known->cure == FEWER_BARRIERS ? "its barrier" : "starting and ending its team",
        og_duration(cost_ns / sum->count).text);
    found->cure = words_of(search, known->cure, &known->by_key[key]);
    fix->omits_recorder = true;
    fix->overhead_ns = sum->other_ns / search->dag->processes.count;
    fix->cost_share = og_ratio(og_saturating_sub(sum->other_ns, sum->ns), sum->other_ns);
}

/* Only constructs with the same cure are pooled. */
void og_propose_small_regions(og_search *search)
{
    static const og_cause cause = {OG_SMALL_REGIONS, describe, .pools_small_ones = true,
                                   .site_of_key = site_of_key};
    if (og_run_sum(search->dag, search->dag->intervals.count) < MIN_RUNS)
        return;
    const size_t count = 2 * (size_t)og_construct_count(search);
    evidence known = {.by_key = find_totals(search, count)};
    search->evidence = &known;
    for (known.cure = 0; known.cure < CURE_COUNT; known.cure++) {
        const og_tallies tallies = og_tallies_new(count);
        for (uint32_t key = 0; key < count; key++) {
            const totals *sum = &known.by_key[key];
            uint64_t gain = 0;
            /* Where each run has much work, the runtime's cost cannot matter, and the time went on
             * something else. */
            if (sum->runs >= MIN_RUNS && sum->needed_ns / sum->runs <= SMALL_REGION_NS &&
                choose_cure(search, key, sum, &gain) == known.cure)
                og_tally_up(&tallies, key, 0, (og_tally){gain, sum->cost_ns, .count = sum->runs});
        }
        og_propose(search, &cause, tallies);
    }
    search->evidence = NULL;
    free(known.by_key);
}
