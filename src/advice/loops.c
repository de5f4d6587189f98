/* Threads of a team that work unequally long. */
#include "advice/search.h"
#include "analysis/constructs.h"
#include "analysis/intervals.h"
#include "analysis/regions.h"
#include "journal/record_format.h"

enum {
    FEW_CHUNKS = 8 /* for each thread */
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

/* By how much an even loop would shorten the longest thread. `key` gets the loop's construct or, if
 * the trace shows no loop, the region's. */
static uint64_t find_excess(const og_search *search, const og_weights *weights,
                            const og_interval *interval, uint32_t *key)
{
    const og_dag *dag = weights->dag;
    const uint32_t team = interval->team_node;
    *key = og_construct_at(search, dag, interval->region);
    if (team == OG_NONE || og_is_serial(weights, interval))
        return 0;
    const uint64_t mean = og_get(&weights->work_ns, team) / og_get(&dag->forest.threads, team);
    const uint64_t excess = og_saturating_sub(og_get(&weights->longest_ns, team), mean);
    const og_loop_run *loop = most_uneven_loop(dag, interval);
    if (!loop)
        return excess;
    if (og_site_at(&dag->names, loop->site).file != OG_NONE)
        *key = og_construct_of(search, loop->site);
    return OG_MIN(excess, og_scaled(og_imbalance_of(loop), OG_MAX(og_factor_of(weights, team), 1)));
}

static void even_out(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    OG_EACH (interval, weights->dag->intervals) {
        uint32_t key = 0;
        const uint64_t excess = find_excess(search, weights, interval, &key);
        if (excess && is_chosen[key])
            og_set(&weights->longest_ns, interval->team_node,
                   og_get(&weights->longest_ns, interval->team_node) - excess);
    }
}

/* 0 unless the chunks are too few for the threads to even out. */
static uint64_t count_few_chunks(const og_loop_run *loop)
{
    if (!loop || !loop->chunk || !loop->iterations)
        return 0;
    const uint64_t chunks = (loop->iterations - 1) / loop->chunk + 1;
    return loop->schedule != OG_GUIDED_SCHEDULE && loop->iterations > 1 &&
                   chunks < FEW_CHUNKS * (uint64_t)loop->threads
               ? chunks
               : 0;
}

/* `loop` is NULL if the trace shows none. */
static const char *cure_for(const og_loop_run *loop)
{
    if (!loop)
        return "Share the work evenly, as schedule(dynamic) does for a loop,";
    if (loop->is_sections)
        return "Make more sections, or tasks, of equal length";
    const bool is_dynamic = loop->schedule == OG_DYNAMIC_SCHEDULE;
    if (count_few_chunks(loop))
        return "Use a smaller chunk size";
    if (loop->iterations && loop->iterations < 2 * (uint64_t)loop->threads)
        return is_dynamic ? "Split the longest iterations, as collapse may,"
                          : "Give the loop several iterations for each thread, as collapse may,";
    if (is_dynamic)
        return loop->chunk ? "Use a smaller chunk size, or split the longest iterations,"
                           : "Split the longest iterations, or let them come first,";
    if (loop->schedule == OG_GUIDED_SCHEDULE)
        return loop->chunk
                   ? "Use schedule(dynamic) and a smaller chunk size, as guided makes large chunks,"
                   : "Use schedule(dynamic), as guided makes the first chunks large,";
    return "Use schedule(dynamic), or divide the iterations by their cost,";
}

/* The tally's item is a team node, and its `other_ns` is the time of the longest threads. */
static void describe(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    const og_dag *dag = search->dag;
    const og_loop_run *loop = most_uneven_loop(dag, og_interval_around(dag, sum->item));
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->cure = cure_for(loop);
    found->name =
        og_name_of_site(&dag->names, found->site, loop ? OG_UNNAMED_LOOPS : OG_UNNAMED_REGIONS);
    og_writer text = {0};
    og_put_format(&text, "the slowest thread works %s where the mean is %s",
                  og_duration(sum->other_ns).text, og_duration(sum->other_ns - sum->ns).text);
    og_put_counted(&text, ", over ", sum->count, "run");
    if (count_few_chunks(loop)) {
        og_put_counted(&text, "; the loop has only ", count_few_chunks(loop), "chunk");
        og_put_counted(&text, " of ", loop->chunk, "iteration");
        og_put_counted(&text, " for ", loop->threads, "thread");
    }
    found->evidence = og_take_text(&text);
}

void og_propose_even_loops(og_search *search)
{
    static const og_cause cause = {OG_LOOP_IMBALANCE, describe, even_out, .pools_small_ones = true};
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    OG_EACH (interval, search->dag->intervals) {
        uint32_t key = 0;
        const uint64_t excess = find_excess(search, &search->weights, interval, &key);
        if (excess)
            og_tally_up(&tallies, key, interval->team_node,
                        (og_tally){excess, og_get(&search->weights.longest_ns, interval->team_node),
                                   .count = 1});
    }
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}
