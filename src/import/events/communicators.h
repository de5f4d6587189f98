/* The ranks of an archive's processes, in the world and in each MPI communicator. */
#pragma once

#include "import/producer.h"

/* An archive's claim to be a rank of some world. */
typedef struct {
    uint64_t world;
    uint32_t rank, size;
    uint32_t launch; /* counts the launches whose worlds have the same key */
} og_rank_claim;

/* Starts zeroed. */
typedef struct og_communicators {
    /* Of the run so far. */
    uint64_t archive_count;
    uint64_t ranks_seen, ranks_in_worlds;
    og_id_map worlds;
    og_id_map claims; /* by world, rank and launch */
    OG_ARRAY(og_rank_claim) listed_claims;
    bool has_several_launches, has_confused_launches; /* as in og_run_outline */

    /* Of the present archive. */
    const og_definitions *definitions;
    og_id_map ranks;     /* from a process of the archive to its rank in the world */
    og_id_map groups;    /* from an id to an index in `definitions->mpi_groups` */
    og_id_map positions; /* by group and rank in the world, for the ranks of this archive */
    uint32_t world_size;
    OG_ARRAY(og_membership) from_names; /* by communicator, if their names give the membership */
} og_communicators;

/* Moves on to the next archive. `launch` is that of its og_source. */
void og_read_communicators(og_communicators *communicators, const og_archive *archive,
                           uint64_t launch);
/* Counts the launches and their ranks anew, after claims have been added to `listed_claims`. */
void og_recount_launches(og_communicators *communicators);
/* `comm` and `window` are ids, and `process` counts within the archive. */
og_membership og_membership_in(const og_communicators *communicators, uint32_t comm,
                               uint32_t process);
og_membership og_membership_in_window(const og_communicators *communicators, uint32_t window,
                                      uint32_t process);
/* As ranks in the world. `group` is an id. The caller frees the list. */
og_indices og_members_of_group(const og_communicators *communicators, uint32_t group);
void og_communicators_free(og_communicators *communicators);
