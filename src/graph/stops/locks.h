/* Who holds a lock when a run is cut short. */
#pragma once

#include "model/model.h"

/* An acquisition or a release. */
typedef struct {
    uint64_t lock, time;
    uint32_t task, thread, site;
    bool is_release;
} og_lock_event;

/* Starts zeroed. */
typedef struct {
    og_id_map numbers;             /* of the locks that are wanted */
    OG_ARRAY(og_lock_event) holds; /* the acquisitions that are never released, by lock */
    uint64_t *last_times;          /* of any event, by lock */
} og_lock_holders;

/* Returns the lock's number. `id` is as the process's actions have it. */
uint32_t og_want_lock(og_lock_holders *self, uint32_t process, uint64_t id);
/* After the last lock is wanted. It reads all actions of the run. */
void og_find_holders(og_lock_holders *self, const og_model *model);
/* A lock's range in `holds`. */
og_range og_holds_of_lock(const og_lock_holders *self, uint32_t lock);
void og_lock_holders_free(og_lock_holders *self);
