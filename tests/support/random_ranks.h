/* Writes a random MPI program, and keeps what an oracle knows of it: every pairing, and a vector
 * clock. */
#pragma once

#include "program.h"
#include "ranks.h"

enum {
    STEPS = 60,
    MAX_RANKS = 12,
    COMMS = 6,
    MAX_REQUESTS = STEPS * 2
};

/* What precedes a point: the work of each rank, and the time on a perfect network. */
typedef struct {
    uint64_t work[MAX_RANKS];
    uint64_t time;
} past;

typedef struct {
    uint64_t members[MAX_RANKS];
    uint32_t id, count, split;
} comm;

typedef enum {
    FREE,
    SENDING,
    RECEIVING,
    COLLECTIVE,
    DOOMED /* it will be cancelled */
} request_kind;

typedef struct {
    request_kind kind;
    uint32_t comm, peer, tag;
    uint64_t length, received; /* the latter of a collective */
    past awaited;
    uint64_t after[MAX_RANKS]; /* by rank, on its clock: a time that it waits for, or 0 */
} request;

/* The receiver's call could not end before the sender's began. Each time is on its rank's clock. */
typedef struct {
    uint32_t sender, receiver;
    uint64_t sent, received;
} true_delay;

/* At the true time t, a rank's clock reads zero + t * rate. */
typedef struct {
    uint64_t zero;
    double rate;
    uint64_t start; /* the true time at which the rank starts */
} rank_clock;

typedef struct {
    dice random;
    rank_clock clocks[MAX_RANKS];
    OG_ARRAY(true_delay) delays;
    uint32_t max_work;
    mpi_run run;
    comm comms[COMMS];
    past pasts[MAX_RANKS];
    OG_ARRAY(past) stretches[MAX_RANKS]; /* at the start of each */
    request requests[MAX_RANKS][MAX_REQUESTS];
    uint64_t messages, collectives;
} world;

void add_past(past *to, const past *from);
/* With little work at most, many paths are equally long. */
world *write_random_ranks(const char *folder, uint64_t seed, uint32_t max_work);
/* The same program on the given clocks. `prepare`, which may be NULL, can add to the archive. */
world *write_random_ranks_on(const char *folder, uint64_t seed, uint32_t max_work,
                             const rank_clock clocks[MAX_RANKS], void (*prepare)(world *self));
double true_time(const rank_clock *clock, uint64_t reading);
void world_free(world *self);

/* Ranks that call MPI in any order, so that calls lack their match, or close cycles. */
void write_confused_ranks(const char *folder, uint64_t seed);
