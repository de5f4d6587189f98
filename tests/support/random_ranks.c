#include "random_ranks.h"

void add_past(past *to, const past *from)
{
    for (size_t rank = 0; rank < MAX_RANKS; rank++)
        to->work[rank] = OG_MAX(to->work[rank], from->work[rank]);
    to->time = OG_MAX(to->time, from->time);
}

static void work(world *self, uint32_t rank)
{
    const uint64_t length = 1 + roll(&self->random, self->max_work);
    OG_PUSH(self->stretches[rank], self->pasts[rank]);
    self->pasts[rank].work[rank] += length;
    self->pasts[rank].time += length;
    self->run.clocks[rank] += length;
}

double true_time(const rank_clock *clock, uint64_t reading)
{
    return (double)(reading - clock->zero) / clock->rate;
}

/* Lets the rank's present call last until what it waits for has happened. */
static void wait_for(world *self, uint32_t rank, const request *done)
{
    const rank_clock *own = &self->clocks[rank];
    add_past(&self->pasts[rank], &done->awaited);
    for (uint32_t other = 0; other < MAX_RANKS; other++) {
        if (!done->after[other])
            continue;
        const double ready = true_time(&self->clocks[other], done->after[other]);
        self->run.clocks[rank] =
            OG_MAX(self->run.clocks[rank], own->zero + (uint64_t)(ready * own->rate) + 1);
        OG_PUSH(self->delays, (true_delay){other, rank, .sent = done->after[other]});
    }
}

static void leave(world *self, uint32_t rank, const char *call)
{
    mpi_leave(&self->run, rank, call, roll(&self->random, 5000));
    for (size_t i = self->delays.count; i && !self->delays.items[i - 1].received; i--)
        self->delays.items[i - 1].received = self->run.clocks[rank];
    work(self, rank);
}

/* Ids recur. */
static uint64_t add_request(world *self, uint32_t rank, request added)
{
    uint64_t id = 0;
    while (self->requests[rank][id].kind != FREE)
        id++;
    self->requests[rank][id] = added;
    return id;
}

static void complete(world *self, uint32_t rank, uint64_t id, OTF2_EvtWriter *events)
{
    request *done = &self->requests[rank][id];
    const uint64_t now = self->run.clocks[rank];
    if (done->kind == SENDING)
        OTF2_EvtWriter_MpiIsendComplete(events, NULL, now, id);
    else if (done->kind == RECEIVING)
        OTF2_EvtWriter_MpiIrecv(events, NULL, now, done->peer, done->comm, done->tag, done->length,
                                id);
    else if (done->kind == COLLECTIVE)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(events, NULL, now, (uint8_t)done->tag,
                                                     done->comm, done->peer, done->length,
                                                     done->received, id);
    else
        OTF2_EvtWriter_MpiRequestCancelled(events, NULL, now, id);
    wait_for(self, rank, done);
    done->kind = FREE;
}

static void wait_for_some(world *self, uint32_t rank, uint32_t one_in)
{
    OTF2_EvtWriter *events = mpi_enter(&self->run, rank, "MPI_Waitall");
    for (uint64_t id = MAX_REQUESTS; id-- > 0;)
        if (self->requests[rank][id].kind != FREE && roll(&self->random, one_in) == 0)
            complete(self, rank, id, events);
    leave(self, rank, "MPI_Waitall");
}

static bool is_inter(const comm *on)
{
    return on->split < on->count;
}

static bool are_opposite(const comm *on, uint32_t a, uint32_t b)
{
    return !is_inter(on) || (a < on->split) != (b < on->split);
}

static uint32_t rank_in_group(const comm *on, uint32_t member)
{
    return member - (member >= on->split) * on->split;
}

static void send(world *self, uint32_t rank, request sent, bool is_synchronous, bool blocks)
{
    static const char *const calls[2][2] = {{"MPI_Isend", "MPI_Send"}, {"MPI_Issend", "MPI_Ssend"}};
    OTF2_EvtWriter *events = mpi_enter(&self->run, rank, calls[is_synchronous][blocks]);
    const uint64_t now = self->run.clocks[rank];
    if (blocks) {
        OTF2_EvtWriter_MpiSend(events, NULL, now, sent.peer, sent.comm, sent.tag, sent.length);
        wait_for(self, rank, &sent);
    } else {
        OTF2_EvtWriter_MpiIsend(events, NULL, now, sent.peer, sent.comm, sent.tag, sent.length,
                                add_request(self, rank, sent));
    }
    leave(self, rank, calls[is_synchronous][blocks]);
}

static void receive(world *self, uint32_t rank, request got, bool blocks)
{
    static const char *const calls[] = {"MPI_Irecv", "MPI_Recv"};
    OTF2_EvtWriter *events = mpi_enter(&self->run, rank, calls[blocks]);
    const uint64_t now = self->run.clocks[rank];
    if (blocks) {
        OTF2_EvtWriter_MpiRecv(events, NULL, now, got.peer, got.comm, got.tag, got.length);
        wait_for(self, rank, &got);
    } else {
        OTF2_EvtWriter_MpiIrecvRequest(events, NULL, now, add_request(self, rank, got));
    }
    leave(self, rank, calls[blocks]);
}

/* Both sides start now, so the order on each channel is that of these calls. Each message has a
 * length of its own, which would expose a wrong match. */
static void add_message(world *self, const comm *on)
{
    const uint32_t from = roll(&self->random, on->count);
    const uint32_t to = roll(&self->random, on->count);
    if (!are_opposite(on, from, to))
        return;
    const uint32_t sender = (uint32_t)on->members[from];
    const uint32_t receiver = (uint32_t)on->members[to];
    const bool is_synchronous = sender != receiver && roll(&self->random, 3) == 0;
    request sent = {SENDING, on->id, rank_in_group(on, to), roll(&self->random, 2),
                    .length = ++self->messages};
    request got = {RECEIVING, on->id,      rank_in_group(on, from),
                   sent.tag,  sent.length, .awaited = self->pasts[sender]};
    got.after[sender] = self->run.clocks[sender];
    if (is_synchronous) {
        sent.awaited = self->pasts[receiver];
        sent.after[receiver] = self->run.clocks[receiver];
    }
    send(self, sender, sent, is_synchronous, roll(&self->random, 2));
    receive(self, receiver, got, roll(&self->random, 2));
}

static bool needs_data(const comm *on, uint32_t operation, uint32_t root, uint32_t getter,
                       uint32_t giver)
{
    if (!are_opposite(on, getter, giver))
        return false;
    if (operation == OTF2_COLLECTIVE_OP_BCAST || operation == OTF2_COLLECTIVE_OP_SCATTERV)
        return giver == root;
    if (operation == OTF2_COLLECTIVE_OP_REDUCE || operation == OTF2_COLLECTIVE_OP_GATHERV)
        return getter == root;
    return operation != OTF2_COLLECTIVE_OP_SCAN || giver < getter;
}

/* `has_data` is by member, and counts only where each has a size of its own. */
static bool moves_data(uint32_t operation, const bool *has_data, uint32_t getter, uint32_t giver)
{
    if (operation == OTF2_COLLECTIVE_OP_SCATTERV)
        return has_data[getter];
    return has_data[operation == OTF2_COLLECTIVE_OP_GATHERV ? giver : 0];
}

static uint32_t root_as_written(const comm *on, uint32_t root, uint32_t member)
{
    if (are_opposite(on, root, member))
        return rank_in_group(on, root);
    if (root == member)
        return OTF2_COLLECTIVE_ROOT_SELF;
    return OTF2_COLLECTIVE_ROOT_THIS_GROUP;
}

static void join_collective(world *self, uint32_t rank, request own, bool blocks)
{
    static const char *const calls[] = {"MPI_Icollective", "MPI_Collective"};
    OTF2_EvtWriter *events = mpi_enter(&self->run, rank, calls[blocks]);
    const uint64_t now = self->run.clocks[rank];
    if (blocks) {
        OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, now);
        OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, now, (uint8_t)own.tag, own.comm, own.peer,
                                        own.length, own.received);
        wait_for(self, rank, &own);
    } else {
        OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, now,
                                                    add_request(self, rank, own));
    }
    leave(self, rank, calls[blocks]);
}

static void add_collective(world *self, const comm *on)
{
    static const uint8_t rooted_first[] = {
        OTF2_COLLECTIVE_OP_BCAST,   OTF2_COLLECTIVE_OP_SCATTERV,  OTF2_COLLECTIVE_OP_REDUCE,
        OTF2_COLLECTIVE_OP_GATHERV, OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_COLLECTIVE_OP_CREATE_HANDLE,
        OTF2_COLLECTIVE_OP_BARRIER, OTF2_COLLECTIVE_OP_SCAN};
    const uint32_t choice = roll(&self->random, OG_COUNT(rooted_first) - is_inter(on));
    const uint32_t root = roll(&self->random, on->count);
    const bool blocks = roll(&self->random, 2);
    const bool has_sizes = rooted_first[choice] != OTF2_COLLECTIVE_OP_CREATE_HANDLE &&
                           rooted_first[choice] != OTF2_COLLECTIVE_OP_BARRIER;
    request all[MAX_RANKS];
    bool has_data[MAX_RANKS];
    for (uint32_t member = 0; member < on->count; member++) {
        all[member] =
            (request){COLLECTIVE, on->id, OTF2_COLLECTIVE_ROOT_NONE, .tag = rooted_first[choice]};
        has_data[member] = !has_sizes || roll(&self->random, 3);
    }
    for (uint32_t getter = 0; getter < on->count; getter++) {
        if (choice < 4)
            all[getter].peer = root_as_written(on, root, getter);
        for (uint32_t giver = 0; giver < on->count; giver++) {
            if (!needs_data(on, rooted_first[choice], root, getter, giver) ||
                !moves_data(rooted_first[choice], has_data, getter, giver))
                continue;
            all[giver].length += 8ULL * has_sizes;
            all[getter].received += 8ULL * has_sizes;
            add_past(&all[getter].awaited, &self->pasts[on->members[giver]]);
            all[getter].after[on->members[giver]] = self->run.clocks[on->members[giver]];
        }
    }
    for (uint32_t member = 0; member < on->count; member++)
        join_collective(self, (uint32_t)on->members[member], all[member], blocks);
    self->collectives += rooted_first[choice] != OTF2_COLLECTIVE_OP_CREATE_HANDLE;
}

/* The world, a copy of it, and parts of it in any order. */
static void make_comms(world *self, uint32_t ranks)
{
    for (uint32_t i = 0; i < COMMS; i++) {
        comm *made = &self->comms[i];
        *made = (comm){.id = WORLD, .count = ranks, .split = ranks};
        for (uint32_t rank = 0; rank < ranks; rank++) {
            uint32_t place = rank;
            if (i > 1)
                place = roll(&self->random, rank + 1);
            made->members[rank] = made->members[place];
            made->members[place] = rank;
        }
        if (i > 1)
            made->count = made->split = 1 + roll(&self->random, ranks);
        if (i > 3)
            made->split = 1 + roll(&self->random, made->count);
        if (i)
            made->id = mpi_add_comm(&self->run, made->members, made->count, made->split);
    }
}

static void write_program(world *self, const char *folder, void (*prepare)(world *self))
{
    const uint32_t ranks = 2 + roll(&self->random, MAX_RANKS - 1);
    uint64_t starts[MAX_RANKS];
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const rank_clock *clock = &self->clocks[rank];
        starts[rank] = clock->zero + (uint64_t)((double)clock->start * clock->rate);
    }
    self->run = mpi_open_at(folder, ranks, starts);
    make_comms(self, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        work(self, rank);
        /* The archive names no producer, so only a size shows that it has sizes. */
        join_collective(self, rank,
                        (request){COLLECTIVE, SELF, OTF2_COLLECTIVE_ROOT_NONE,
                                  OTF2_COLLECTIVE_OP_ALLREDUCE, 8, .received = 8},
                        true);
        self->collectives++;
    }
    for (int step = 0; step < STEPS; step++) {
        const uint32_t rank = roll(&self->random, ranks);
        const comm own = {{rank}, SELF, 1, 1};
        const comm *on = &self->comms[roll(&self->random, COMMS)];
        if (roll(&self->random, 10) == 0)
            on = &own;
        const uint32_t choice = roll(&self->random, 16);
        if (choice < 9)
            add_message(self, on);
        else if (choice < 11)
            add_collective(self, on);
        else if (choice < 12)
            receive(self, rank, (request){.kind = DOOMED}, false);
        else
            wait_for_some(self, rank, 2);
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        wait_for_some(self, rank, 1);
    if (prepare)
        prepare(self);
    mpi_close(&self->run);
}

world *write_random_ranks_on(const char *folder, uint64_t seed, uint32_t max_work,
                             const rank_clock clocks[MAX_RANKS], void (*prepare)(world *self))
{
    world *self = og_alloc(1, sizeof *self);
    self->random = (dice){seed << 32};
    self->max_work = max_work;
    memcpy(self->clocks, clocks, sizeof self->clocks);
    write_program(self, folder, prepare);
    return self;
}

world *write_random_ranks(const char *folder, uint64_t seed, uint32_t max_work)
{
    rank_clock clocks[MAX_RANKS];
    for (uint32_t rank = 0; rank < MAX_RANKS; rank++)
        clocks[rank] = (rank_clock){1000 + og_hash(0, rank) % 1000000000, .rate = 1 + rank * 1e-5};
    return write_random_ranks_on(folder, seed, max_work, clocks, NULL);
}

void world_free(world *self)
{
    free(self->delays.items);
    for (size_t rank = 0; rank < MAX_RANKS; rank++)
        free(self->stretches[rank].items);
    free(self);
}

typedef struct {
    uint8_t kind; /* 0 sends, 1 receives, and the others are collectives */
    uint32_t peer;
} planned_call;

typedef OG_ARRAY(planned_call) plan;

static void make_call(mpi_run *run, uint32_t rank, planned_call call, uint64_t length)
{
    static const uint8_t operations[] = {OTF2_COLLECTIVE_OP_REDUCE, OTF2_COLLECTIVE_OP_ALLREDUCE,
                                         OTF2_COLLECTIVE_OP_BCAST, OTF2_COLLECTIVE_OP_SCAN};
    if (call.kind == 0)
        mpi_send(run, rank, call.peer, 0, length);
    else if (call.kind == 1)
        mpi_receive(run, rank, call.peer, 0, 1);
    else
        mpi_collective(run, rank, "MPI_Collective", operations[call.kind - 2], call.peer);
}

/* With an even seed all calls still match, so the only fault is the cycles. */
static void follow_loosely(mpi_run *run, dice *random, uint32_t rank, plan *own, bool errs)
{
    for (size_t i = 0; i < own->count; i++) {
        planned_call *call = &own->items[i];
        if (i + 1 < own->count && roll(random, 2) &&
            (errs || OG_MIN(call[0].kind, call[1].kind) < 2)) {
            const planned_call later = call[0];
            call[0] = call[1];
            call[1] = later;
        }
        run->clocks[rank] += 1 + roll(random, 100);
        if (!errs || roll(random, 30))
            make_call(run, rank, *call, 1 + (errs && !roll(random, 30)));
    }
    free(own->items);
}

void write_confused_ranks(const char *folder, uint64_t seed)
{
    dice random = {seed << 32};
    mpi_run run = mpi_open(folder, 2 + roll(&random, MAX_RANKS - 1));
    plan plans[MAX_RANKS] = {0};
    for (int step = 0; step < STEPS; step++) {
        const uint32_t from = roll(&random, run.ranks);
        const uint32_t to = roll(&random, run.ranks);
        const uint8_t kind = (uint8_t)roll(&random, 24);
        for (uint32_t rank = 0; kind < 4 && rank < run.ranks; rank++)
            OG_PUSH(plans[rank], (planned_call){kind + 2, from});
        OG_PUSH(plans[from], (planned_call){0, to});
        OG_PUSH(plans[to], (planned_call){1, from});
    }
    for (uint32_t rank = 0; rank < run.ranks; rank++)
        follow_loosely(&run, &random, rank, &plans[rank], seed % 2);
    mpi_close(&run);
}
