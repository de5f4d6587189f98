/* Says in words what a thread was doing when the run stopped. */
#pragma once

#include "graph/dag.h"

typedef enum {
    OG_EXACT,
    OG_PATTERN, /* without the ids of tasks, and with peers and tags as `relations` has them */
    OG_OUTLINE, /* without any peer, tag or stack; it only serves to compare stops */
} og_detail;

/* How an operation's peer and tag follow from its own rank. */
typedef struct {
    bool is_peer_relative;
    bool is_tag_own_rank, is_tag_peer;
} og_relation;

typedef struct {
    const og_dag *dag;
    og_detail detail;
    const og_relation *relations; /* by operation of the standstill, for OG_PATTERN */
} og_wording;

/* "task 3 of solve.c:40". */
void og_put_stopped_task(og_writer *out, const og_wording *how, const og_named_task *task);
/* "the initial task waits in MPI_Recv at ...". */
void og_put_state(og_writer *out, const og_wording *how, const og_stop *stop);
/* "thread 2", "rank 5" or "thread 2 of rank 5". */
void og_put_waiter(og_writer *out, const og_dag *dag, const og_stop *stop);
/* "threads 1 to 7: ", for the stops from `first` to `last`. */
void og_put_threads(og_writer *out, const og_stop *first, const og_stop *last);
/* The process, those threads and their state. */
void og_put_stop_message(og_writer *out, const og_dag *dag, const og_stop *first,
                         const og_stop *last);
