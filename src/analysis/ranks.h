/* How long the ranks of an MPI run wait for each other, and the efficiencies of the POP model. */
#pragma once

#include "analysis/stats.h"

typedef struct {
    uint64_t wait_ns;       /* in calls that need another process */
    uint64_t for_nobody_ns; /* the part of that in waits which the clocks cannot resolve */
    uint32_t waits_for;     /* the process that it waits for most, or OG_NONE */
    uint64_t waits_for_ns;
} og_rank_waits;

/* The node of an MPI call, which may be another shard's. */
typedef struct {
    uint64_t id; /* run-wide */
    uint32_t process, site;
    uint8_t kind;
} og_call;

/* The waits of one call for one other call, summed over all ranks. */
typedef struct {
    uint64_t count, wait_ns, longest_ns;
    og_call call, cause;  /* of the longest wait */
    bool is_cause_a_call; /* and not merely the rank that comes last to a collective */
    bool is_for_nobody;   /* even the longest is shorter than the clocks resolve */
    uint32_t rows;        /* in `pooled_calls`: how many of `calls` it stands for */
} og_call_waits;

/* Zeroed, it stands for a run that does not have several ranks. */
typedef struct {
    og_rank_waits *waits;                 /* by process */
    OG_ARRAY(og_call_waits) calls;        /* the longest first */
    OG_ARRAY(og_call_waits) pooled_calls; /* the same, with the callers that wait little pooled */
    uint32_t slowest;             /* the process with the most work for each of its threads */
    uint64_t slowest_ns, mean_ns; /* that work, and the mean of all threads */
    double load_balance, communication;
    double serialisation, transfer; /* the two factors of `communication` */
    bool has_factors;               /* they need the time on a perfect network */
} og_ranks;

/* `simulated_ns` is the time on the traced threads, or 0. The waits are always those of the trace.
 */
og_ranks og_measure_ranks(const og_stats *stats, uint64_t simulated_ns);
/* The most by which one rank starts after another that it exchanges with, counted from the end of
 * MPI_Init where the trace has that. Others may wait so long for it, which no line of theirs
 * causes. */
uint64_t og_late_start_ns(const og_dag *dag);
void og_ranks_free(og_ranks *ranks);

static inline double og_parallel_efficiency(const og_ranks *ranks)
{
    return ranks->load_balance * ranks->communication;
}
