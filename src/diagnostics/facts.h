/* What reading has found out about a trace, apart from its faults. */
#pragma once

#include "base/memory.h"

/* Starts zeroed. */
typedef struct {
    char *producer;    /* NULL if the trace could not be opened */
    char *contents;    /* what the events of the first archive are about, in words; or NULL */
    char *blind_spots; /* the causes of lost time that the producer does not record; or NULL */
    char *unsampled;   /* why a recording lacks samples; or NULL */
    uint64_t processes, threads, streams, events, tasks;
    uint64_t cores; /* that the threads ran on; 0 if the producer does not say */
    /* The CPU time inside our recorder, of all threads and of the one with the most. */
    uint64_t recorder_ns, busiest_recorder_ns;
    bool measures_recorder;
    bool samples_machine;   /* the trace has samples of whole CPUs, and shows no program */
    bool has_clock_offsets; /* which have been applied to the times */
    bool has_mpi_calls;
    bool records_threads;     /* it is a recording with its pthreads, processes and blocked time */
    bool has_mpi_gaps;        /* the producer leaves out some MPI operations */
    bool has_bare_polls;      /* loops of polls, with no word on what the thread did in between */
    bool hides_dependences;   /* the producer does not even say whether a task has dependences */
    bool has_unordered_waits; /* for a mutexinoutset or a detached task, which make no edge */
    bool states_every_order;  /* the producer records omp_all_memory, and if(0) on one thread */
} og_trace_facts;

/* Adds the facts of a part that was read later. Of two texts, the earlier is kept. */
void og_add_facts(og_trace_facts *facts, const og_trace_facts *later);
void og_facts_free(og_trace_facts *facts);
