/* The MPI operations of one process, in the order that it has started them. */
#pragma once

#include "model/mpi_reader.h"

/* A call that has ended. */
typedef struct {
    uint32_t point, site;
} og_mpi_call;

/* What is kept of one location until its process is over. */
typedef struct {
    og_bytes steps;
    OG_ARRAY(og_mpi_call) calls; /* those with steps */
} og_mpi_log;

typedef struct {
    uint64_t length;
    uint32_t comm, peer, tag; /* as in a step */
    uint32_t start, end;      /* points; 0 where the call is not over, or never made */
    uint32_t site;            /* of the call that starts it */
    uint32_t thread;          /* and its log */
    uint8_t kind;             /* of step; OG_STEP_REQUEST if it never ends */
    bool is_blocking, is_synchronous;
} og_operation;

typedef OG_ARRAY(og_operation) og_operations;

/* Replaces `operations`. A request may end on another thread than it began on. */
void og_list_operations(og_operations *operations, const og_mpi_log *logs, size_t log_count);
