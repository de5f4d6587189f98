/* The scheduler of one rank, which shards.c takes through a simulation event by event. */
#pragma once

#include "analysis/simulation/simulation.h"

typedef struct og_scheduler og_scheduler;

typedef struct {
    void *data;
    /* An edge reaches the junction whose head is `at`. Returns the junction's node if that is ready
     * at once, and else NULL. Of the functions here, it may call only og_keep_core. */
    const uint8_t *(*reach)(void *data, const uint8_t *at, uint64_t now);
} og_junctions;

typedef struct {
    uint64_t cores; /* as for og_simulate */
    uint64_t pool_cores;
    uint32_t lock_count;
    bool finds_peak;
    og_junctions junctions;
} og_scheduler_settings;

og_scheduler *og_scheduler_new(const og_scheduler_settings *settings);
/* Frees the scheduler, and returns the time of its latest event. */
uint64_t og_scheduler_end(og_scheduler *self, uint64_t *peak);

/* Makes a junction's node ready at a time, which may have passed. `at` follows the head. */
void og_resume_at(og_scheduler *self, const uint8_t *at, uint64_t ns);
/* Keeps a free core for a node that may turn out to be ready by now. The clock stands still while
 * another node would have taken that core. */
void og_keep_core(og_scheduler *self);
void og_release_cores(og_scheduler *self, uint32_t still_kept);
/* Whether an event is due by that time, or by the latest time that the scheduler has got to. */
bool og_has_event_until(const og_scheduler *self, uint64_t ns);
/* UINT64_MAX if there is none. */
uint64_t og_next_event_ns(const og_scheduler *self);
void og_take_event(og_scheduler *self);
/* A program may have backed off from a lock where the simulation waits for it. This lets one such
 * waiter go on, and returns whether there was any. */
bool og_break_deadlock(og_scheduler *self);

/* The cores of the pool that a process runs in. `cores` is as for og_simulate. */
uint64_t og_cores_of_pool(const og_dag *dag, const og_packed_dag *packed, uint64_t cores,
                          uint32_t process);
/* og_simulate for a shard. */
uint64_t og_simulate_shards(const og_dag *dag, const og_packed_dag *packed, uint64_t cores,
                            uint64_t *peak);
