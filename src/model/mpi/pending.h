/* The MPI operations that are not complete when a run is cut short. They are matched as MPI would
 * match them, and those that find no partner become edges of the wait-for graph. */
#pragma once

#include "model/model.h"
#include "model/mpi/operations.h"

/* A channel on which the completed operations leave sends, or receives, without a match. */
typedef struct {
    uint64_t key;
    int64_t sends;               /* less the receives */
    uint32_t process, peer, tag; /* of one of them */
} og_open_channel;

typedef struct og_pending_operations og_pending_operations;

og_pending_operations *og_pending_operations_new(void);
/* For the process that is being read. `task` may be OG_NONE. */
void og_add_pending(og_pending_operations *self, const og_model *model, uint32_t task,
                    const og_pending_operation *operation);
/* When a process has been read: its communicators, and the operations that name them. */
void og_count_arrivals(og_pending_operations *self, const og_model *model,
                       const og_membership *communicators, size_t count,
                       const og_operations *operations);
void og_add_open_channel(og_pending_operations *self, const og_open_channel *channel);
/* All shards call it. With `has_unseen_calls`, some messages may be missing from the trace. */
void og_match_pending(og_pending_operations *self, og_model *model, bool has_unseen_calls);
/* NULL is ignored. */
void og_pending_operations_free(og_pending_operations *self);
