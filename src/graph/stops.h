/* Where a run stood when it was cut short. */
#pragma once

#include "base/memory.h"

/* A task, as a message names it. */
typedef struct {
    uint64_t id;
    uint32_t site;
    uint32_t thread; /* that it had, by its number in the process; or OG_NONE */
    uint8_t type;
    bool is_known, has_ended;
} og_named_task;

/* A thread with its task, if it has one; or a task that waits without a thread. */
typedef struct {
    uint32_t process, thread;
    og_named_task task;
    uint32_t site; /* of the innermost wait, loop or task that it was in */
    bool is_waiting, has_started;
    uint8_t wait; /* an og_wait_kind */
    uint8_t section;

    /* The holder of the lock, or one of the `awaited_count` children or predecessors that have not
     * ended. */
    og_named_task awaited;
    uint32_t awaited_count;
    uint32_t lock_site; /* where the holder took it */
} og_stop;

/* The stops come in three sections: threads, tasks that have started, and tasks that have not. */
enum {
    OG_STOP_SECTIONS = 3
};

typedef OG_ARRAY(og_stop) og_stops;
