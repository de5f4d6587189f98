/* Writes a random MPI run on one clock, in which ranks wait for each other in every way. */
#pragma once

#include "ranks.h"

enum {
    WAITING_RANKS = 6
};

/* How long each rank has truly waited for each. */
typedef struct {
    uint64_t ns[WAITING_RANKS][WAITING_RANKS];
} true_waits;

true_waits write_waiting_ranks(const char *folder, uint64_t seed);
