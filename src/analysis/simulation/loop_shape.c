#include "analysis/simulation/loop_shape.h"

#include "analysis/intervals.h"
#include "analysis/stats.h"

/* The first thread leaves a dynamic loop when no chunk is left. From then on, the slowest thread
 * was in its last one. */
static uint64_t find_long_chunk(const og_loop_run *loop, double factor)
{
    if (loop->schedule != OG_DYNAMIC_SCHEDULE)
        return 0;
    return og_scaled(
        OG_MIN(og_saturating_sub(loop->slowest_end_ns, loop->first_end_ns), loop->longest_ns),
        factor);
}

void og_list_loop_shapes(og_loop_shapes *loops, const og_weights *weights,
                         const og_interval *interval)
{
    const og_dag *dag = weights->dag;
    const uint32_t team = interval->team_node;
    const og_shared_work unseen = og_unseen_loops_in(dag, interval);
    uint64_t sum = unseen.longest_ns;
    OG_EACH_LOOP (loop, dag, interval)
        sum += loop->longest_ns;
    /* Each loop may have another slowest thread, so their sum can exceed the node's. */
    const double of_longest = og_ratio(og_get(&weights->longest_ns, team),
                                       OG_MAX(sum, og_get(&dag->forest.longest_ns, team)));
    const double of_work = og_factor_of(weights, team);
    loops->count = 0;
    OG_EACH_LOOP (loop, dag, interval) {
        if (loop->is_sections || !loop->longest_ns)
            continue;
        const bool is_even = og_is_relaxed(weights, loop->site, OG_DIVIDES_EVENLY);
        OG_PUSH(*loops,
                (og_loop_shape){og_scaled(loop->longest_ns, of_longest),
                                og_scaled(loop->work_ns, of_work), is_even ? 0 : loop->iterations,
                                OG_MAX(+loop->chunk, 1),
                                is_even ? 0 : find_long_chunk(loop, OG_MIN(of_longest, of_work)),
                                .is_dynamic = og_is_dynamic(loop)});
    }
    if (unseen.longest_ns)
        OG_PUSH(*loops, (og_loop_shape){og_scaled(unseen.longest_ns, of_longest),
                                        og_scaled(unseen.work_ns, of_work), .chunk = 1,
                                        .is_assumed = true});
}

/* The share of the iterations that the busiest of so many threads gets. */
static double largest_share(const og_loop_shape *loop, uint64_t threads)
{
    if (!loop->iterations)
        return og_ratio(1, threads);
    const uint64_t before_last = (loop->iterations - 1) / loop->chunk;
    const uint64_t last = loop->iterations - before_last * loop->chunk;
    return og_ratio(before_last / threads * loop->chunk +
                        (before_last % threads ? loop->chunk : last),
                    loop->iterations);
}

void og_divide_loop(og_division *division, const og_loop_shape *loop)
{
    const double share = largest_share(loop, division->cores);
    division->traced_ns += loop->longest_ns;
    division->work_ns += loop->work_ns;
    /* A static loop keeps its imbalance. The threads of a dynamic one even theirs out. */
    if (loop->is_dynamic)
        division->dynamic_ns =
            OG_MAX(division->dynamic_ns, OG_MAX(og_scaled(loop->work_ns, share), loop->chunk_ns));
    else
        division->static_ns +=
            og_scaled(loop->longest_ns, share / largest_share(loop, division->threads));
    const uint64_t chunks =
        loop->iterations ? og_divided_up(loop->iterations, loop->chunk) : division->cores;
    division->busy_threads += OG_MIN(chunks, division->cores - division->busy_threads);
}

/* No barrier parts these loops, so a dynamic one may run beside the others. */
uint64_t og_divided_ns(const og_division *division, uint64_t longest_ns)
{
    if (division->cores <= division->threads)
        return longest_ns;
    const uint64_t in_loops = OG_MAX(OG_MAX(division->static_ns, division->dynamic_ns),
                                     division->work_ns / division->cores);
    return OG_MIN(longest_ns, og_saturating_sub(longest_ns, division->traced_ns) + in_loops);
}
