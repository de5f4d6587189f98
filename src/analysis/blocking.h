/* A run's graph has no edge for a wait that the program does not force, such as that of a large
 * MPI_Send. This puts such waits into weights, as long as they were, to see what they cost. */
#pragma once

#include "analysis/weights.h"
#include "graph/mpi_waits.h"

typedef struct {
    bool (*keeps)(const void *data, const og_mpi_wait *wait);
    const void *data;
} og_wait_filter;

/* Lengthens the nodes by the parts of MPI calls that have no edge, and that the filter keeps. The
 * weights must own their columns. */
void og_add_blocking(og_weights *weights, og_wait_filter filter);
/* The time that og_predict_time gives on the traced threads, with those parts. */
uint64_t og_time_with_blocking(const og_weights *weights, og_wait_filter filter);
