/* How the work of a team node divides among more threads than it had. */
#pragma once

#include "analysis/weights.h"

/* A worksharing loop, or work that is taken for one. Its iterations count as equally long. */
typedef struct {
    uint64_t longest_ns, work_ns; /* of its slowest thread, and of all */
    uint64_t iterations;          /* 0 if they set no limit */
    uint64_t chunk;               /* in iterations, at least 1 */
    uint64_t chunk_ns;            /* some chunk is known to take this long */
    bool is_dynamic;              /* or guided */
    bool is_assumed;              /* the trace shows no loop */
} og_loop_shape;

typedef OG_ARRAY(og_loop_shape) og_loop_shapes;

/* Replaces `loops` with those of the interval's team node. */
void og_list_loop_shapes(og_loop_shapes *loops, const og_weights *weights,
                         const og_interval *interval);

/* The loops of one team node, as they move from `threads` to `cores`. Starts zeroed, but for those
 * two. */
typedef struct {
    uint64_t threads, cores;
    uint64_t traced_ns, work_ns;
    uint64_t static_ns, dynamic_ns; /* the sum of the static loops, and the longest other one */
    uint64_t busy_threads;          /* the most that the loops have chunks for */
} og_division;

void og_divide_loop(og_division *division, const og_loop_shape *loop);
/* The least time of the node's longest thread, which is `longest_ns` on the traced threads. */
uint64_t og_divided_ns(const og_division *division, uint64_t longest_ns);

static inline uint64_t og_divided_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}
