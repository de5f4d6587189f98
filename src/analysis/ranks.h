/* How long the ranks of an MPI run wait for each other, and the efficiencies of the POP model. */
#pragma once

#include "analysis/chains.h"
#include "analysis/stats.h"

/* How a process's `wait_ns` is put down to others. */
typedef struct {
    uint64_t for_nobody_ns; /* in waits which the clocks cannot resolve */
    uint32_t waits_for;     /* the process that it waits for most, or OG_NONE */
    uint64_t waits_for_ns;
} og_rank_waits;

/* One wait, as a finding cites it. */
typedef struct {
    uint64_t ns;
    uint64_t id; /* run-wide */
    uint32_t process, for_process;
} og_cited_wait;

/* The waits of one kind, of one call for one other call, summed over all ranks. */
typedef struct {
    uint64_t count, wait_ns;
    uint64_t edgeless_ns, out_of_order_ns; /* parts of that */
    uint64_t first_ns; /* when the first wait without an edge began, on the axis */
    uint32_t rows;     /* in `pooled_calls`: how many of `calls` it stands for */
    og_call_part_kind kind;
    og_cited_wait longest_out_of_order;
    /* The rest is of the longest wait. */
    uint64_t longest_ns;
    uint64_t id; /* run-wide */
    og_call call, cause;
    og_chain chain;     /* only in the first rows */
    bool is_for_nobody; /* it is shorter than the clocks resolve */
    bool ends_in_node;  /* a receive or a collective of the graph */
} og_call_waits;

typedef OG_ARRAY(og_call_waits) og_call_rows;

/* The time in MPI, summed over all ranks. */
typedef struct {
    uint64_t set_up_ns, wait_ns, transfer_ns, file_ns, unknown_ns;
} og_mpi_time;

/* For a run that does not have several ranks, all but `time` is zero. */
typedef struct {
    og_rank_waits *waits;       /* by process */
    og_call_rows calls;         /* the longest first, as in the next two */
    og_call_rows pooled_calls;  /* the same, with the callers that wait little pooled */
    og_call_rows unknown_calls; /* whose waiting cannot be told from their transfer */
    og_mpi_time time;
    uint32_t slowest;             /* the process with the most work for each of its threads */
    uint64_t slowest_ns, mean_ns; /* that work, and the mean of all threads */
    double load_balance, communication;
    double files;                   /* 1 without file operations */
    double serialisation, transfer; /* the two factors of `communication` */
    bool has_factors;               /* they need the time on a perfect network */
    uint64_t blocking_ns;           /* what the waits without an edge add to that time */
} og_ranks;

/* `simulated_ns` is the time on the traced threads, or 0. The waits are always those of the trace.
 */
og_ranks og_measure_ranks(const og_stats *stats, uint64_t simulated_ns);
/* How long the longest process takes without MPI_Init and MPI_Finalize. */
uint64_t og_time_without_set_up(const og_dag *dag);
/* The most by which one rank starts after another that it exchanges with, counted from the end of
 * MPI_Init where the trace has that. Others may wait so long for it, which no line of theirs
 * causes. */
uint64_t og_late_start_ns(const og_dag *dag);
void og_ranks_free(og_ranks *ranks);

/* Waiting that may well be twice what is known is not given as a number. */
static inline bool og_is_waiting_unknown(const og_dag *dag, const og_process *process)
{
    return process->unknown_ns > process->wait_ns &&
           (dag->lacks_links || process->unknown_ns > process->elapsed_ns / 100);
}

static inline double og_parallel_efficiency(const og_ranks *ranks)
{
    return ranks->load_balance * ranks->communication * ranks->files;
}

static inline uint64_t og_transfer_ns(const og_process *process)
{
    return og_saturating_sub(process->mpi_ns, process->set_up_ns + process->wait_ns +
                                                  process->file_ns + process->unknown_ns);
}
