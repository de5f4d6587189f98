#include "ranks.h"

#include "base/text.h"

enum {
    CALL_TICKS = 10,
    STEP_TICKS = 10000
};

static uint32_t add_group(mpi_run *run, OTF2_GroupType type, const uint64_t *members,
                          uint32_t count)
{
    OTF2_GlobalDefWriter_WriteGroup(run->out->definitions, run->groups, 0, type, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, count, members);
    return run->groups++;
}

static uint32_t add_intra_comm(mpi_run *run, uint32_t group)
{
    OTF2_GlobalDefWriter_WriteComm(run->out->definitions, run->comms, 0, group, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    return run->comms++;
}

uint32_t mpi_add_comm(mpi_run *run, const uint64_t *members, uint32_t count, uint32_t split)
{
    const uint32_t first = add_group(run, OTF2_GROUP_TYPE_COMM_GROUP, members, split);
    if (split == count)
        return add_intra_comm(run, first);
    const uint32_t second =
        add_group(run, OTF2_GROUP_TYPE_COMM_GROUP, members + split, count - split);
    OTF2_GlobalDefWriter_WriteInterComm(run->out->definitions, run->comms, 0, first, second, WORLD,
                                        OTF2_COMM_FLAG_NONE);
    return run->comms++;
}

mpi_run mpi_open(const char *folder, uint32_t ranks)
{
    return mpi_open_at(folder, ranks, NULL);
}

mpi_run mpi_open_at(const char *folder, uint32_t ranks, const uint64_t *starts)
{
    mpi_run run = mpi_open_bare(folder, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        run.clocks[rank] = starts ? starts[rank] : 1000 + og_hash(0, rank) % 1000000000;
        mpi_enter(&run, rank, "MPI_Init");
        mpi_leave(&run, rank, "MPI_Init", 1000);
    }
    run.is_initialised = true;
    return run;
}

mpi_run mpi_open_bare(const char *folder, uint32_t ranks)
{
    mpi_run run = {archive_open(folder), ranks, .clocks = og_alloc(ranks, sizeof(uint64_t))};
    run.out->threads_per_process = 1;
    uint64_t *members = og_alloc(ranks, sizeof *members);
    for (uint32_t rank = 0; rank < ranks; rank++)
        members[rank] = rank;
    add_group(&run, OTF2_GROUP_TYPE_COMM_LOCATIONS, members, ranks);
    mpi_add_comm(&run, members, ranks, ranks);
    add_intra_comm(&run, add_group(&run, OTF2_GROUP_TYPE_COMM_SELF, members, 0));
    free(members);
    return run;
}

void mpi_close(mpi_run *run)
{
    for (uint32_t rank = 0; rank < run->ranks && run->is_initialised; rank++) {
        mpi_enter(run, rank, "MPI_Finalize");
        mpi_leave(run, rank, "MPI_Finalize", 1000);
    }
    archive_close(run->out);
    og_id_map_free(&run->regions);
    free(run->clocks);
}

static uint32_t region_of(mpi_run *run, const char *call)
{
    const uint32_t next = (uint32_t)run->out->regions.count;
    const uint32_t region = og_id_map_intern(&run->regions, og_hash_text(call, false), next);
    if (region == next)
        archive_add_region(run->out, call, OTF2_REGION_ROLE_FUNCTION, "", 0);
    return region;
}

OTF2_EvtWriter *mpi_enter(mpi_run *run, uint32_t rank, const char *call)
{
    OTF2_EvtWriter *events = archive_events(run->out, rank);
    OTF2_EvtWriter_Enter(events, NULL, run->clocks[rank], region_of(run, call));
    return events;
}

void mpi_leave(mpi_run *run, uint32_t rank, const char *call, uint64_t duration)
{
    run->clocks[rank] += duration;
    OTF2_EvtWriter_Leave(archive_events(run->out, rank), NULL, run->clocks[rank],
                         region_of(run, call));
}

void mpi_send(mpi_run *run, uint32_t rank, uint32_t peer, uint32_t tag, uint64_t length)
{
    OTF2_EvtWriter *events = mpi_enter(run, rank, "MPI_Send");
    OTF2_EvtWriter_MpiSend(events, NULL, run->clocks[rank], peer, WORLD, tag, length);
    mpi_leave(run, rank, "MPI_Send", CALL_TICKS);
}

void mpi_receive(mpi_run *run, uint32_t rank, uint32_t peer, uint32_t tag, uint64_t length)
{
    OTF2_EvtWriter *events = mpi_enter(run, rank, "MPI_Recv");
    OTF2_EvtWriter_MpiRecv(events, NULL, run->clocks[rank], peer, WORLD, tag, length);
    mpi_leave(run, rank, "MPI_Recv", CALL_TICKS);
}

void mpi_collective(mpi_run *run, uint32_t rank, const char *call, OTF2_CollectiveOp operation,
                    uint32_t root)
{
    OTF2_EvtWriter *events = mpi_enter(run, rank, call);
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, run->clocks[rank]);
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, run->clocks[rank], operation, WORLD, root, 0, 0);
    mpi_leave(run, rank, call, CALL_TICKS);
}

/* Each event has a time of its own, as in a real trace. */
static void write_exchange(mpi_run *run, uint32_t rank, uint64_t request)
{
    uint32_t peers[2];
    uint32_t count = 0;
    if (rank > 0)
        peers[count++] = rank - 1;
    if (rank + 1 < run->ranks)
        peers[count++] = rank + 1;
    uint64_t *clock = &run->clocks[rank];
    for (uint32_t i = 0; i < count; i++, ++*clock) {
        OTF2_EvtWriter *events = mpi_enter(run, rank, "MPI_Irecv");
        OTF2_EvtWriter_MpiIrecvRequest(events, NULL, ++*clock, request + i);
        mpi_leave(run, rank, "MPI_Irecv", CALL_TICKS);
    }
    const uint64_t work = STEP_TICKS + og_hash(rank, request) % (STEP_TICKS / 20);
    *clock += work + work * (rank == run->ranks / 2);
    for (uint32_t i = 0; i < count; i++, ++*clock) {
        OTF2_EvtWriter *events = mpi_enter(run, rank, "MPI_Isend");
        OTF2_EvtWriter_MpiIsend(events, NULL, ++*clock, peers[i], WORLD, 0, 8, request + 2 + i);
        mpi_leave(run, rank, "MPI_Isend", CALL_TICKS);
    }
    OTF2_EvtWriter *events = mpi_enter(run, rank, "MPI_Waitall");
    for (uint32_t i = 0; i < count; i++) {
        OTF2_EvtWriter_MpiIrecv(events, NULL, ++*clock, peers[i], WORLD, 0, 8, request + i);
        OTF2_EvtWriter_MpiIsendComplete(events, NULL, ++*clock, request + 2 + i);
    }
    mpi_leave(run, rank, "MPI_Waitall", CALL_TICKS + work * (rank != run->ranks / 2));
    ++*clock;
}

void write_halo(const char *folder, uint32_t ranks, uint64_t steps)
{
    mpi_run run = mpi_open(folder, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        for (uint64_t step = 0; step < steps; step++)
            write_exchange(&run, rank, 4 * step);
    mpi_close(&run);
}

void write_pipeline(const char *folder, uint32_t ranks, uint64_t items)
{
    mpi_run run = mpi_open(folder, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        for (uint64_t item = 0; item < items; item++) {
            if (rank)
                mpi_receive(&run, rank, rank - 1, 0, 8);
            run.clocks[rank] += 1000 + og_hash(rank, item) % 100;
            if (rank + 1 < ranks)
                mpi_send(&run, rank, rank + 1, 0, 8);
        }
    }
    mpi_close(&run);
}
