/* How long the ranks of an MPI run wait for each other, and the efficiencies of the POP model. */
#pragma once

#include "analysis/stats.h"

typedef struct {
    uint64_t wait_ns;   /* in calls that need another process */
    uint32_t waits_for; /* the process that most of that is for, or OG_NONE */
    uint64_t waits_for_ns;
} og_rank_waits;

/* The node of a call, which may be another analyser's. */
typedef struct {
    uint64_t id; /* as og_run_wide_id has it */
    uint32_t process, site;
    uint8_t kind;
} og_call;

/* The waits of one call for one other call, in all ranks. */
typedef struct {
    uint64_t count, wait_ns, longest_ns;
    og_call call, cause;  /* of the longest */
    bool is_cause_a_call; /* and not merely the rank that is last at a collective */
} og_call_waits;

/* Starts zeroed, which stands for a run that is not of several ranks. */
typedef struct {
    og_rank_waits *waits;          /* by process */
    OG_ARRAY(og_call_waits) calls; /* the longest first */
    uint32_t slowest;              /* it has the most work for each of its threads */
    uint64_t slowest_ns, mean_ns;  /* that work, and the mean of all threads */
    double load_balance, communication;
    double serialisation, transfer; /* the factors of the latter */
    bool has_factors;               /* which need the time on a perfect network */
} og_ranks;

/* `simulated_ns` is the time on the traced threads, or 0. The waits are always those of the trace.
 */
og_ranks og_measure_ranks(const og_stats *stats, uint64_t simulated_ns);
void og_ranks_free(og_ranks *ranks);

static inline double og_parallel_efficiency(const og_ranks *ranks)
{
    return ranks->load_balance * ranks->communication;
}
