/* Where the processes of one archive stand in its MPI communicators. */
#pragma once

#include "distributed/analysers.h"
#include "import/producer.h"

/* An archive's claim to be a rank of some world. */
typedef struct {
    uint64_t world;
    uint32_t rank, size;
    uint32_t launch; /* among those that look alike */
} og_claim_to_rank;

/* Starts zeroed. */
typedef struct {
    /* Of the run so far. */
    uint64_t archive_count;
    uint64_t ranks_seen, ranks_in_worlds;
    og_id_map worlds;
    og_id_map claims; /* by world, rank and launch */
    OG_ARRAY(og_claim_to_rank) listed_claims;
    bool has_several_launches;
    bool has_divided_launches; /* an analyser has taken a later launch for an earlier one */

    const og_definitions *definitions;
    og_id_map ranks;     /* by process of the archive: in the world */
    og_id_map groups;    /* from ids to places among MPI's */
    og_id_map positions; /* by group and rank in the world, for the ranks that are here */
    uint32_t world_size;
    OG_ARRAY(og_membership) stated; /* by comm, if their names say it */
} og_communicators;

/* For the next archive. It outdates the last one's. */
void og_read_communicators(og_communicators *communicators, const og_archive *archive);
/* Where each analyser has read other archives: makes the counts those of the whole run. */
void og_pool_communicators(og_communicators *communicators, const og_analysers *analysers);
/* `comm` and `window` are ids, and `process` counts within the archive. */
og_membership og_membership_in(const og_communicators *communicators, uint32_t comm,
                               uint32_t process);
og_membership og_membership_in_window(const og_communicators *communicators, uint32_t window,
                                      uint32_t process);
void og_communicators_free(og_communicators *communicators);
