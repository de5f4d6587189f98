/* Pairs up the steps of one process into MPI operations, in the order that those were started. */
#pragma once

#include "import/records/mpi.h"

/* A call that has steps. */
typedef struct {
    uint64_t work_before; /* in ticks: its start, without the time in earlier calls */
    uint32_t start, end;  /* points; 0 for one that lies outside */
    uint32_t site;
    bool begins_outside, ends_outside; /* of a window */
} og_mpi_call;

/* What is kept of one thread until its process has been read. */
typedef struct {
    uint32_t thread;
    uint32_t first_communicator; /* among those of the process */
    bool is_cut;                 /* to windows */
    og_bytes steps;
    OG_ARRAY(og_mpi_call) calls;
} og_mpi_log;

typedef struct {
    uint64_t length; /* in bytes; of a collective, what it sends to all members together */
    union {
        uint64_t received; /* of a collective, likewise */
        uint64_t offset;   /* of a part */
    };
    uint64_t work_before;   /* of the call that starts it */
    const uint8_t *sources; /* with OG_HAS_SOURCES: their list, in the log */
    og_envelope envelope;   /* its communicator counts within the process */
    uint32_t start,
        end;       /* points; 0 if that call never returned, was never made, or lies in a pause */
    uint32_t site; /* of the call that starts the operation */
    uint32_t skipped; /* earlier operations of its channel that the trace leaves out; it may wrap */
    uint32_t log;     /* of the thread that starts it */
    uint8_t kind;     /* an og_step_kind; OG_STEP_REQUEST if it is never completed */
    bool is_blocking, is_synchronous;
    bool starts_outside, ends_outside; /* of a window */
} og_operation;

typedef OG_ARRAY(og_operation) og_operations;

/* Replaces `operations`. A request may be completed on another thread than it began on. */
void og_list_operations(og_operations *operations, const og_mpi_log *logs, size_t log_count);
