/* The operations on condition variables, semaphores and pthread barriers, until they are paired. */
#pragma once

#include "model/paradigm.h"

typedef struct {
    uint64_t key;        /* of its object, in the run */
    uint64_t begin, end; /* the same, unless it is a wait that has succeeded */
    uint64_t count;      /* as in og_sync_kind */
    uint32_t task, thread;
    uint32_t point;  /* for a wait, that of its call */
    uint8_t kind;    /* an og_sync_kind */
    bool has_failed; /* a wait that has timed out, or has not ended */
    bool is_unnamed; /* the tracer does not say which object it is on */
    bool is_open;    /* a wait that the run stops in */
    bool is_spent;   /* a signal that has ended as many waits as it can */
} og_sync;

/* Those on one object. A wait at a barrier is sorted by its beginning, and any other by its end. */
typedef struct {
    og_sync *first, *end;
} og_syncs;

/* What becomes of a wait or a post, if its semaphore turns out to be a lock. */
typedef struct {
    uint64_t lock;
    og_mark mark; /* OG_MARK_ACQUIRE, OG_MARK_RELEASE, or OG_MARK_POINT for neither */
} og_lock_use;

/* Starts zeroed. */
typedef struct {
    og_id_map by_point;
    OG_ARRAY(og_lock_use) uses;
    og_task_set tasks;
} og_semaphore_locks;

/* Links a signal or a post to the end of the wait that it has ended. */
void og_wake(og_model *model, const og_sync *signal, const og_sync *wait);
/* Links the posts of a semaphore to its waits, or adds them to `locks`. */
void og_pair_semaphore(og_model *model, og_syncs all, og_semaphore_locks *locks);
/* Turns the actions on those semaphores into those of locks, and frees the list. */
void og_rewrite_as_locks(og_model *model, og_semaphore_locks *locks);
/* Notes whether the partners of the `open` waits have arrived. `all` are paired, and sorted. */
void og_note_open_syncs(og_model *model, og_syncs open, og_syncs all);
