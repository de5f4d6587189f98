/* The MPI operations that stand open when a run is cut short, as messages name them. All shards
 * have those of the whole run. */
#pragma once

#include "base/memory.h"

typedef struct {
    /* As the program has named it, in quotes, or else the call that has made it. May be NULL. */
    char *name;
    uint32_t size;
    uint32_t namesake; /* counts from 1 among those of one name and size, if there are several */
    bool is_world;
} og_open_communicator;

/* The members that have not come to a collective. */
typedef struct {
    og_indices processes;
    uint32_t unseen;       /* further members, which no trace shows */
    uint32_t first_unseen; /* its rank in the communicator, or OG_NONE */
} og_absence;

typedef enum {
    OG_OPEN_RECEIVE,
    OG_OPEN_SEND,
    OG_OPEN_COLLECTIVE,
} og_open_kind;

typedef enum {
    OG_ALL_AWAITED, /* by the call that its thread is in */
    OG_ANY_AWAITED,
    OG_ONLY_POSTED,
    OG_NOT_RECEIVED, /* a message from an awaited sender, which fits no receive */
} og_open_role;

typedef struct {
    uint32_t communicator; /* OG_NONE for MPI_Finalize */
    /* The peer, or a root that has not come: its process, if a trace shows it, and its rank in the
     * communicator. The rank and the tag are OG_NONE for a wildcard. */
    uint32_t process, rank, tag;
    uint32_t absence; /* or OG_NONE */
    uint8_t kind, role;
} og_open_operation;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_open_operation) operations;
    OG_ARRAY(og_open_communicator) communicators;
    OG_ARRAY(og_absence) absences;
} og_standstill;

static inline void og_standstill_free(og_standstill *standstill)
{
    OG_EACH (each, standstill->communicators)
        free(each->name);
    OG_EACH (each, standstill->absences)
        free(each->processes.items);
    OG_FREE(standstill->operations.items, standstill->communicators.items,
            standstill->absences.items);
}
