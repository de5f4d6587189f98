/* Threads of a team that work unequally long. */
#include "advice/search.h"
#include "analysis/constructs.h"
#include "analysis/intervals.h"
#include "analysis/regions.h"

#include <inttypes.h>

enum {
    FEW_CHUNKS = 8,       /* for each thread */
    MIN_CHUNK_NS = 10000, /* handing out a shorter one costs too much of its time */
    SCHEDULE_NS = 1000,   /* what a dynamic schedule costs at least, in each run */
};

/* NULL if the interval has no loop. */
static const og_loop_run *most_uneven_loop(const og_dag *dag, const og_interval *interval)
{
    const og_loop_run *found = NULL;
    OG_EACH_LOOP (loop, dag, interval)
        if (!found || og_imbalance_of(loop) > og_imbalance_of(found))
            found = loop;
    return found;
}

/* How much longer than an even share the loops would take on more cores than they had, because
 * their chunks are too few or too long. */
static uint64_t find_excess_on(uint64_t cores, const og_weights *weights,
                               const og_interval *interval)
{
    og_loop_shapes loops = {0};
    og_list_loop_shapes(&loops, weights, interval);
    og_division division = {og_get(&weights->dag->forest.threads, interval->team_node),
                            .cores = cores};
    OG_EACH (loop, loops)
        og_divide_loop(&division, loop);
    free(loops.items);
    return og_saturating_sub(og_divided_ns(&division, division.traced_ns),
                             division.work_ns / cores);
}

/* The loop's construct or, if the trace shows no loop, the region's. */
static uint32_t key_of(const og_search *search, const og_dag *dag, const og_interval *interval)
{
    const og_loop_run *loop = most_uneven_loop(dag, interval);
    return loop && og_site_at(&dag->names, loop->site).file != OG_NONE
               ? og_construct_of(search, loop->site)
               : og_construct_at(search, dag, interval->region);
}

/* By how much an even loop would shorten the longest thread. */
static uint64_t find_excess(const og_weights *weights, const og_interval *interval)
{
    const og_dag *dag = weights->dag;
    const uint32_t team = interval->team_node;
    const uint64_t mean = og_get(&weights->work_ns, team) / og_get(&dag->forest.threads, team);
    uint64_t excess = og_saturating_sub(og_get(&weights->longest_ns, team), mean);
    /* A thread that waits more for a lock works less, but is no earlier at the barrier for that. */
    const uint64_t waited = og_get_sparse(&dag->forest.lock_wait_ns, team);
    const uint64_t busy =
        (og_get(&dag->forest.work_ns, team) + waited) / og_get(&dag->forest.threads, team);
    if (waited)
        excess = OG_MIN(excess, og_scaled(og_saturating_sub(interval->longest_with_locks_ns, busy),
                                          OG_MAX(og_factor_of(weights, team), 1)));
    const og_loop_run *loop = most_uneven_loop(dag, interval);
    if (!loop)
        return excess;
    return OG_MIN(excess, og_scaled(og_imbalance_of(loop), OG_MAX(og_factor_of(weights, team), 1)));
}

static bool may_be_uneven(const og_weights *weights, const og_interval *interval)
{
    return interval->team_node != OG_NONE && !og_is_serial(weights, interval);
}

static void even_out(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    const og_dag *dag = weights->dag;
    OG_EACH (interval, dag->intervals) {
        if (!may_be_uneven(weights, interval) || !is_chosen[key_of(search, dag, interval)])
            continue;
        og_set(&weights->longest_ns, interval->team_node,
               og_get(&weights->longest_ns, interval->team_node) - find_excess(weights, interval));
        OG_EACH_LOOP (loop, dag, interval)
            og_relax(weights, loop->site, OG_DIVIDES_EVENLY);
    }
}

/* 0 unless the chunks are too few for the threads to even out. */
static uint64_t count_few_chunks(const og_loop_run *loop, uint64_t threads)
{
    if (!loop || loop->chunk < 2 || !loop->iterations)
        return 0;
    const uint64_t chunks = (loop->iterations - 1) / loop->chunk + 1;
    return loop->schedule != OG_GUIDED_SCHEDULE && loop->iterations > 1 &&
                   chunks < FEW_CHUNKS * threads
               ? chunks
               : 0;
}

/* The smallest that is cheap to hand out, as far as that leaves enough chunks. */
static uint64_t advised_chunk(const og_loop_run *loop, uint64_t threads)
{
    const uint64_t cheap = og_scaled(MIN_CHUNK_NS, og_ratio(loop->iterations, loop->work_ns));
    return og_leading_digit(OG_MAX(OG_MIN(cheap, loop->iterations / FEW_CHUNKS / threads), 1U));
}

/* What remains of each run's imbalance with a dynamic schedule: the threads end half a chunk apart
 * on average. Splitting the iterations leaves none. */
static uint64_t cost_of_cure(const og_loop_run *loop, uint64_t threads)
{
    if (!loop || loop->is_sections || loop->iterations < 2 * threads ||
        (loop->schedule == OG_DYNAMIC_SCHEDULE && loop->chunk < 2))
        return SCHEDULE_NS;
    return SCHEDULE_NS + loop->work_ns / loop->iterations * advised_chunk(loop, threads) / 2;
}

/* `loop` is NULL if the trace shows none. */
static const char *cure_for(const og_search *search, const og_loop_run *loop, uint64_t threads)
{
    if (!loop)
        return "Share the work evenly (for a loop, use schedule(dynamic) with chunks of 10 µs or "
               "more)";
    if (loop->is_sections)
        return "Make more sections, or tasks, of equal length";
    const bool is_dynamic = loop->schedule == OG_DYNAMIC_SCHEDULE;
    const uint64_t chunk = advised_chunk(loop, threads);
    if (count_few_chunks(loop, threads))
        return og_keep_cure(search,
                            og_format("Use a smaller chunk size, such as %" PRIu64 ",", chunk));
    if (loop->iterations && loop->iterations < 2 * threads)
        return is_dynamic ? "Split the longest iterations, for example with a collapse clause,"
                          : "Give the loop several iterations for each thread, for example with a "
                            "collapse clause,";
    if (is_dynamic)
        return loop->chunk > 1 ? "Use a smaller chunk size, or split the longest iterations,"
                               : "Split the longest iterations, or run them first,";
    if (chunk > 1)
        return og_keep_cure(search, og_format("Use schedule(dynamic, %" PRIu64
                                              "), or divide the iterations by their cost,",
                                              chunk));
    if (loop->schedule == OG_GUIDED_SCHEDULE)
        return loop->chunk > 1
                   ? "Use schedule(dynamic) and a smaller chunk size, as guided makes large chunks,"
                   : "Use schedule(dynamic), as guided makes the first chunks large,";
    return "Use schedule(dynamic), or divide the iterations by their cost,";
}

/* The tally's item is a team node, and its `other_ns` is the time of the longest threads. */
static void describe(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    const og_dag *dag = search->dag;
    const og_loop_run *loop = most_uneven_loop(dag, og_interval_around(dag, sum->item));
    const uint64_t threads =
        OG_MAX(search->baseline->cores, og_get(&dag->forest.threads, sum->item));
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->node = sum->item;
    found->cure = cure_for(search, loop, threads);
    fix->cost_share = og_ratio(sum->count * cost_of_cure(loop, threads), sum->ns);
    found->name =
        og_name_of_site(&dag->names, found->site, loop ? OG_UNNAMED_LOOPS : OG_UNNAMED_REGIONS);
    og_writer text = {0};
    og_put_format(&text, "the slowest thread works %s where the mean is %s",
                  og_duration(sum->other_ns).text, og_duration(sum->other_ns - sum->ns).text);
    og_put_counted(&text, ", over ", sum->count, "run");
    if (count_few_chunks(loop, threads)) {
        og_put_counted(&text, "; the loop has only ", count_few_chunks(loop, threads), "chunk");
        og_put_counted(&text, " of ", loop->chunk, "iteration");
        og_put_counted(&text, " for ", threads, "thread");
    }
    found->evidence = og_take_text(&text);
}

void og_propose_even_loops(og_search *search)
{
    static const og_cause cause = {OG_LOOP_IMBALANCE, describe, even_out, .pools_small_ones = true};
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    OG_EACH (interval, search->dag->intervals) {
        const uint32_t team = interval->team_node;
        if (!may_be_uneven(&search->weights, interval))
            continue;
        og_tally one = {find_excess(&search->weights, interval),
                        og_get(&search->weights.longest_ns, team), .count = 1};
        const uint64_t cores = search->baseline->cores;
        if (cores > og_get(&search->dag->forest.threads, team) && interval->first_loop != OG_NONE &&
            !og_has_fixed_team(search->dag, interval)) {
            one.ns = find_excess_on(cores, &search->weights, interval);
            one.other_ns = one.ns + og_get(&search->weights.work_ns, team) / cores;
        }
        if (one.ns)
            og_tally_up(&tallies, key_of(search, search->dag, interval), team, one);
    }
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}
