/* Loops whose chunks are so short that handing them out takes much of the time. The trace counts
 * that time as work, and its samples tell how much it is. */
#include "advice/subjects.h"
#include "analysis/intervals.h"
#include "analysis/regions.h"

#include <inttypes.h>

enum {
    MIN_COST_NS = 5,    /* of a dynamic chunk: a call, and an atomic update */
    MAX_COST_NS = 5000, /* a runtime that takes longer is busy with something else */
    MIN_CHUNKS = 32,    /* for each thread */
    /* The advised size leaves each thread this many chunks to even out with, of at most this long.
     */
    ADVISED_CHUNKS = 8,
    ADVISED_CHUNK_NS = 100000
};

/* 0 unless larger chunks would still be enough for the threads. */
static uint64_t count_chunks(const og_loop_run *loop)
{
    if (loop->schedule != OG_DYNAMIC_SCHEDULE && loop->schedule != OG_STATIC_SCHEDULE)
        return 0;
    const uint64_t chunks = og_divided_up(loop->iterations, OG_MAX(+loop->chunk, 1));
    return chunks >= (uint64_t)MIN_CHUNKS * loop->threads ? OG_MIN(chunks, loop->work_ns) : 0;
}

/* By construct: the share of its loops' work that goes on handing out chunks. One run may be far
 * shorter than a sample, so only the sums mean anything. The caller frees it. */
static double *find_shares(const og_search *search)
{
    enum {
        WORK,
        SAMPLED,
        CHUNKS,
        SURE_CHUNKS,
        SUM_COUNT
    };
    const og_dag *dag = search->dag;
    const size_t count = og_construct_count(search);
    uint64_t *sums = og_alloc(count * SUM_COUNT, sizeof *sums);
    OG_EACH (interval, dag->intervals) {
        OG_EACH_LOOP (loop, dag, interval) {
            const uint64_t chunks = count_chunks(loop);
            if (!chunks || interval->team_node == OG_NONE)
                continue;
            uint64_t *own = sums + (size_t)og_construct_of(search, loop->site) * SUM_COUNT;
            own[WORK] +=
                og_scaled(loop->work_ns, og_factor_of(&search->weights, interval->team_node));
            own[SAMPLED] += loop->handing_out_ns;
            own[CHUNKS] += chunks;
            if (og_is_dynamic(loop) && loop->chunk && loop->threads > 1)
                own[SURE_CHUNKS] += chunks;
        }
    }
    og_run_reduce(dag, sums, count * SUM_COUNT, OG_SUM);
    double *shares = og_alloc(count, sizeof *shares);
    for (size_t key = 0; key < count; key++) {
        const uint64_t *own = sums + key * SUM_COUNT;
        const uint64_t ns = OG_MAX(OG_MIN(own[SAMPLED], og_scaled(own[CHUNKS], MAX_COST_NS)),
                                   og_scaled(own[SURE_CHUNKS], MIN_COST_NS));
        shares[key] = og_ratio(OG_MIN(ns, own[WORK]), own[WORK]);
    }
    free(sums);
    return shares;
}

static void hand_out_freely(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    const og_dag *dag = weights->dag;
    double *shares = find_shares(search);
    OG_EACH (interval, dag->intervals) {
        uint64_t saved = 0;
        OG_EACH_LOOP (loop, dag, interval) {
            const uint32_t key = og_construct_of(search, loop->site);
            if (is_chosen[key] && count_chunks(loop))
                saved += og_scaled(loop->work_ns, shares[key]);
        }
        if (!saved || interval->team_node == OG_NONE)
            continue;
        const uint64_t work = og_get(&dag->forest.work_ns, interval->team_node);
        og_scale_node(weights, interval->team_node, og_ratio(og_saturating_sub(work, saved), work));
    }
    free(shares);
}

/* `chunk_ns` is a chunk's own work. */
static uint64_t advised_size(const og_loop_run *loop, uint64_t chunk_ns)
{
    const uint64_t chunk = OG_MAX(+loop->chunk, 1);
    const uint64_t size = OG_MIN(loop->iterations / ADVISED_CHUNKS / OG_MAX(loop->threads, 1U),
                                 chunk * OG_MAX(ADVISED_CHUNK_NS / (chunk_ns + 1), 10U));
    return og_leading_digit(size);
}

/* The tally's item is a run of the loop. Its `other_ns` is all the work, and it counts chunks. */
static void describe(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    (void)key;
    const og_loop_run *loop = &search->dag->loops.items[sum->item];
    const uint64_t chunk_ns = sum->other_ns / sum->count;
    og_writer text = {0};
    if (loop->chunk) {
        og_put_counted(&text, "", sum->count, "chunk");
        og_put_counted(&text, " of ", loop->chunk, "iteration");
        og_put_format(&text, " take %s each, of which the runtime needs %s%s to hand out the chunk",
                      og_duration(chunk_ns).text, search->dag->has_samples ? "" : "at least ",
                      og_duration(sum->ns / sum->count).text);
    } else {
        og_put_format(&text, "handing out the iterations takes %s of the loop's %s of work",
                      og_duration(sum->ns).text, og_duration(sum->other_ns).text);
    }
    fix->finding.node = og_node_of_interval(search, loop->site);
    fix->finding.evidence = og_take_text(&text);
    fix->finding.cure =
        og_keep_cure(search, og_format("Use a larger chunk size, such as %" PRIu64 ",",
                                       advised_size(loop, chunk_ns - sum->ns / sum->count)));
}

void og_propose_larger_chunks(og_search *search)
{
    static const og_cause cause = {OG_SMALL_CHUNKS, describe, hand_out_freely, OG_UNNAMED_LOOPS,
                                   .pools_small_ones = true};
    const og_dag *dag = search->dag;
    double *shares = find_shares(search);
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    OG_EACH (interval, dag->intervals) {
        OG_EACH_LOOP (loop, dag, interval) {
            if (!count_chunks(loop) || interval->team_node == OG_NONE)
                continue;
            const uint32_t key = og_construct_of(search, loop->site);
            const uint64_t work =
                og_scaled(loop->work_ns, og_factor_of(&search->weights, interval->team_node));
            og_tally_up(
                &tallies, key, (uint32_t)(loop - dag->loops.items),
                (og_tally){og_scaled(work, shares[key]), work, .count = count_chunks(loop)});
        }
    }
    free(shares);
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}
