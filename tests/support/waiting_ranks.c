#include "waiting_ranks.h"

#include "program.h"

enum {
    SCENES = 25,
    SMALL = 8,
    LARGE = 1 << 16,
    TRANSFER = 1000,
    MS = 1000000,
    WINDOW = 0
};

typedef struct {
    mpi_run run;
    dice random;
    true_waits truth;
} writer;

static uint64_t now(const writer *self, uint32_t rank)
{
    return self->run.clocks[rank];
}

static void work(writer *self, uint32_t rank)
{
    self->run.clocks[rank] += MS + roll(&self->random, 50 * MS);
}

/* Leaves a call that needs `partner`, which comes at `arrival`. */
static void leave_after(writer *self, uint32_t rank, const char *call, uint32_t partner,
                        uint64_t arrival)
{
    const uint64_t waited = og_saturating_sub(arrival, now(self, rank));
    self->truth.ns[rank][partner] += waited;
    mpi_leave(&self->run, rank, call, waited + TRANSFER);
}

static void receive(writer *self, uint32_t rank, uint32_t sender, uint64_t sent, uint64_t length)
{
    OTF2_EvtWriter *events = mpi_enter(&self->run, rank, "MPI_Recv");
    OTF2_EvtWriter_MpiRecv(events, NULL, now(self, rank), sender, WORLD, 0, length);
    leave_after(self, rank, "MPI_Recv", sender, sent);
}

static uint64_t send_at_once(writer *self, uint32_t rank, uint32_t receiver)
{
    const uint64_t sent = now(self, rank);
    OTF2_EvtWriter_MpiSend(mpi_enter(&self->run, rank, "MPI_Bsend"), NULL, sent, receiver, WORLD, 0,
                           SMALL);
    mpi_leave(&self->run, rank, "MPI_Bsend", 0);
    return sent;
}

static void block_in_send(writer *self, uint32_t a, uint32_t b)
{
    const uint64_t sent = now(self, a);
    OTF2_EvtWriter_MpiSend(mpi_enter(&self->run, a, "MPI_Send"), NULL, sent, b, WORLD, 0, LARGE);
    leave_after(self, a, "MPI_Send", b, now(self, b));
    receive(self, b, a, sent, LARGE);
}

static void probe_first(writer *self, uint32_t a, uint32_t b)
{
    const uint64_t sent = send_at_once(self, a, b);
    mpi_enter(&self->run, b, "MPI_Probe");
    leave_after(self, b, "MPI_Probe", a, sent);
    receive(self, b, a, sent, SMALL);
}

static void lack_progress(writer *self, uint32_t a, uint32_t b)
{
    OTF2_EvtWriter *events = mpi_enter(&self->run, a, "MPI_Isend");
    OTF2_EvtWriter_MpiIsend(events, NULL, now(self, a), b, WORLD, 0, LARGE, 1);
    mpi_leave(&self->run, a, "MPI_Isend", 0);
    self->run.clocks[a] = OG_MAX(now(self, a), now(self, b));
    work(self, a);
    receive(self, b, a, now(self, a), LARGE);
    OTF2_EvtWriter_MpiIsendComplete(mpi_enter(&self->run, a, "MPI_Wait"), NULL, now(self, a), 1);
    mpi_leave(&self->run, a, "MPI_Wait", TRANSFER);
}

static void lock(writer *self, uint32_t rank, uint32_t holder, uint64_t released)
{
    OTF2_EvtWriter *events = mpi_enter(&self->run, rank, "MPI_Win_lock");
    OTF2_EvtWriter_RmaRequestLock(events, NULL, now(self, rank), WINDOW, 0, 0, OTF2_LOCK_EXCLUSIVE);
    leave_after(self, rank, "MPI_Win_lock", holder, released);
}

static uint64_t unlock(writer *self, uint32_t rank)
{
    OTF2_EvtWriter *events = mpi_enter(&self->run, rank, "MPI_Win_unlock");
    OTF2_EvtWriter_RmaReleaseLock(events, NULL, now(self, rank), WINDOW, 0, 0);
    mpi_leave(&self->run, rank, "MPI_Win_unlock", 0);
    return now(self, rank);
}

/* It comes after all earlier epochs, so that none of those ends meanwhile. */
static void fight_for_lock(writer *self, uint32_t a, uint32_t b)
{
    for (uint32_t rank = 0; rank < WAITING_RANKS; rank++)
        self->run.clocks[a] = OG_MAX(now(self, a), now(self, rank) + 1);
    lock(self, a, a, 0);
    self->run.clocks[b] = now(self, a);
    work(self, a);
    lock(self, b, a, unlock(self, a));
    unlock(self, b);
}

static void collect_in_order(writer *self, uint32_t master, uint32_t unused)
{
    (void)unused;
    for (uint32_t rank = 0; rank < WAITING_RANKS; rank++) {
        if (rank == master)
            continue;
        receive(self, master, rank, send_at_once(self, rank, master), SMALL);
        work(self, master);
    }
}

/* All block until the last has come. */
static void gather(writer *self, uint32_t root, uint32_t unused)
{
    (void)unused;
    uint32_t last = 0;
    for (uint32_t rank = 1; rank < WAITING_RANKS; rank++)
        last = now(self, rank) > now(self, last) ? rank : last;
    const uint64_t root_comes = now(self, root);
    const uint64_t last_comes = now(self, last);
    for (uint32_t rank = 0; rank < WAITING_RANKS; rank++) {
        OTF2_EvtWriter *events = mpi_enter(&self->run, rank, "MPI_Gather");
        OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, now(self, rank));
        OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, now(self, rank), OTF2_COLLECTIVE_OP_GATHER,
                                        WORLD, root, LARGE, LARGE);
        self->truth.ns[rank][root] += og_saturating_sub(root_comes, now(self, rank));
        self->run.clocks[rank] = OG_MAX(now(self, rank), root_comes);
        leave_after(self, rank, "MPI_Gather", last, last_comes);
    }
}

static void begin_run(writer *self)
{
    OTF2_Archive *otf2 = self->run.out->otf2;
    OTF2_GlobalDefWriter_WriteRmaWin(self->run.out->definitions, WINDOW, 0, WORLD,
                                     OTF2_RMA_WIN_FLAG_NONE);
    OTF2_Archive_OpenDefFiles(otf2);
    for (uint32_t rank = 0; rank < WAITING_RANKS; rank++) {
        OTF2_DefWriter *definitions = OTF2_Archive_GetDefWriter(otf2, rank);
        OTF2_DefWriter_WriteClockOffset(definitions, 0, 0, 0);
        OTF2_DefWriter_WriteClockOffset(definitions, (uint64_t)1 << 50, 0, 0);
        OTF2_EvtWriter *events = mpi_enter(&self->run, rank, "MPI_Win_create");
        OTF2_EvtWriter_RmaCollectiveBegin(events, NULL, now(self, rank));
        OTF2_EvtWriter_RmaCollectiveEnd(events, NULL, now(self, rank),
                                        OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                                        OTF2_RMA_SYNC_LEVEL_PROCESS, WINDOW, OG_NONE, 0, 0);
        mpi_leave(&self->run, rank, "MPI_Win_create", TRANSFER);
    }
}

true_waits write_waiting_ranks(const char *folder, uint64_t seed)
{
    static void (*const scenes[])(writer *, uint32_t, uint32_t) = {
        block_in_send, probe_first, lack_progress, fight_for_lock, collect_in_order, gather};
    writer self = {mpi_open_at(folder, WAITING_RANKS, (const uint64_t[WAITING_RANKS]){0}),
                   .random = dice_from(seed)};
    begin_run(&self);
    for (int i = 0; i < SCENES; i++) {
        for (uint32_t rank = 0; rank < WAITING_RANKS; rank++)
            work(&self, rank);
        const uint32_t a = roll(&self.random, WAITING_RANKS);
        const uint32_t b = (a + 1 + roll(&self.random, WAITING_RANKS - 1)) % WAITING_RANKS;
        /* Each run favours one scene, so that it has a finding for that. */
        const uint64_t scene = roll(&self.random, 3) ? seed : roll(&self.random, OG_COUNT(scenes));
        scenes[scene % OG_COUNT(scenes)](&self, a, b);
    }
    mpi_close(&self.run);
    return self.truth;
}
