/* Where the processes of one archive stand in its MPI communicators. */
#pragma once

#include "producer/producer.h"

/* Starts zeroed. */
typedef struct {
    const og_definitions *definitions;
    bool are_named_alike; /* in all the archives of the run */
    uint64_t archive;     /* its number in the run */
    og_id_map groups;     /* from ids to places among MPI's */
    og_id_map ranks;      /* by process of the archive: in the world */
    og_id_map positions;  /* by group and rank in the world, for the ranks that are here */
    uint32_t world_size;
} og_communicators;

/* One process's place in one communicator. */
typedef struct {
    uint64_t key;  /* the same for all members */
    uint32_t rank; /* as the others name it; OG_NONE if the process is not known to be a member */
    uint32_t position; /* in its group */
    uint32_t size;     /* of both groups together */
    uint8_t side;      /* 1 in the second group of an inter-communicator */
    bool is_inter;
} og_membership;

/* For the next archive. It outdates the last one's. */
void og_read_communicators(og_communicators *communicators, const og_archive *archive);
/* `comm` and `window` are ids, and `process` counts within the archive. */
og_membership og_membership_in(const og_communicators *communicators, uint32_t comm,
                               uint32_t process);
og_membership og_membership_in_window(const og_communicators *communicators, uint32_t window,
                                      uint32_t process);
void og_communicators_free(og_communicators *communicators);
