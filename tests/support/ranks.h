/* Writes the trace of an MPI program, as Score-P would. Rank n is location n. */
#pragma once

#include "archive.h"

enum {
    WORLD = 0,
    SELF = 1
};

typedef struct {
    archive *out;
    uint32_t ranks, groups, comms;
    uint64_t *clocks; /* by rank */
    og_id_map regions;
    bool is_initialised;
} mpi_run;

/* No two ranks' clocks agree. */
mpi_run mpi_open(const char *folder, uint32_t ranks);
/* `starts` has what each rank's clock reads at its start. */
mpi_run mpi_open_at(const char *folder, uint32_t ranks, const uint64_t *starts);
/* Without MPI_Init and MPI_Finalize. The caller sets the clocks. */
mpi_run mpi_open_bare(const char *folder, uint32_t ranks);
void mpi_close(mpi_run *run);
/* The members are ranks of the world. With `split` less than `count`, those from there on are the
 * second group of an inter-communicator. */
uint32_t mpi_add_comm(mpi_run *run, const uint64_t *members, uint32_t count, uint32_t split);

/* Returns where the events of the call go, at the time in `clocks`. */
OTF2_EvtWriter *mpi_enter(mpi_run *run, uint32_t rank, const char *call);
void mpi_leave(mpi_run *run, uint32_t rank, const char *call, uint64_t duration);

/* Whole calls on the world, of 10 ticks. */
void mpi_send(mpi_run *run, uint32_t rank, uint32_t peer, uint32_t tag, uint64_t length);
void mpi_receive(mpi_run *run, uint32_t rank, uint32_t peer, uint32_t tag, uint64_t length);
void mpi_collective(mpi_run *run, uint32_t rank, const char *call, OTF2_CollectiveOp operation,
                    uint32_t root);

/* Ranks in a line exchange with their neighbours. One in the middle has twice the work. */
void write_halo(const char *folder, uint32_t ranks, uint64_t steps);
/* Each rank passes every item on to the next, so the critical path leads through all. */
void write_pipeline(const char *folder, uint32_t ranks, uint64_t items);
