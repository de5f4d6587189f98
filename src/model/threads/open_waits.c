/* The waits at conditions, semaphores and pthread barriers in which a run is cut short. */
#include "model/threads/sync.h"

/* The latest beginning of a wait that the signals could still end, plus one; or 0. */
static uint64_t reach_of_signals(og_syncs done)
{
    uint64_t reach = 0;
    for (const og_sync *each = done.first; each < done.end; each++)
        if (each->kind == OG_CONDITION_SIGNAL && !each->is_spent)
            reach = each->begin + 1;
    return reach;
}

static bool has_unit_left(og_syncs done)
{
    uint64_t units = 0;
    for (const og_sync *each = done.first; each < done.end; each++) {
        if (each->kind == OG_SEMAPHORE_VALUE)
            units = each->count;
        else if (each->kind == OG_SEMAPHORE_POST)
            units++;
        else if (each->kind == OG_SEMAPHORE_WAIT && !each->has_failed && units)
            units--;
    }
    return units;
}

static uint32_t unseen_holder(og_syncs done)
{
    uint32_t holder = 0;
    for (const og_sync *each = done.first; each < done.end; each++)
        if (each->kind != OG_SEMAPHORE_WAIT)
            holder = each->kind == OG_SEMAPHORE_HOLDER ? (uint32_t)each->count + 1 : 0;
    return holder;
}

/* A handler posts within a wait of its own thread, or has just interrupted that. */
static bool has_handler_posted(og_syncs done)
{
    for (const og_sync *each = done.first; each + 1 < done.end; each++) {
        const og_sync *post = each->kind == OG_SEMAPHORE_POST ? each : each + 1;
        const og_sync *wait = post == each ? each + 1 : each;
        if (post->kind == OG_SEMAPHORE_POST && wait->kind == OG_SEMAPHORE_WAIT &&
            post->task == wait->task && wait->begin < post->begin &&
            (wait->has_failed || wait->end > post->begin))
            return true;
    }
    return false;
}

/* Some threads of a round may have left the barrier already. */
static uint64_t count_missing_threads(og_syncs open, og_syncs done)
{
    const uint64_t size = open.first->count;
    uint64_t passed = 0;
    for (const og_sync *each = done.first; each < done.end; each++)
        passed = each->count == size ? passed + 1 : 0;
    return size ? og_saturating_sub(size, passed % size + (uint64_t)(open.end - open.first)) : 0;
}

static void note_object(og_model *model, og_syncs open, og_syncs done)
{
    og_partner partner = {1, OG_NONE, .is_shared = open.first->key & OG_SHARED_OBJECT};
    uint64_t reach = 0;
    if (open.first->kind == OG_CONDITION_WAIT) {
        partner.kind = OG_SIGNALLER;
        reach = reach_of_signals(done);
    } else if (open.first->kind == OG_SEMAPHORE_WAIT) {
        partner.kind = has_unit_left(done) ? OG_PARTNER_HAS_ARRIVED : OG_POSTER;
        partner.holder = partner.is_shared ? 0 : unseen_holder(done);
        partner.is_handler = has_handler_posted(done);
    } else {
        partner.count = (uint32_t)count_missing_threads(open, done);
        partner.kind = partner.count ? OG_BARRIER_THREADS : OG_PARTNER_HAS_ARRIVED;
    }
    for (const og_sync *each = open.first; each < open.end; each++) {
        OG_PUSH(model->open_waits, (og_open_wait){each->task, .partner = partner});
        if (each->begin < reach)
            OG_LAST(model->open_waits).partner.kind = OG_PARTNER_HAS_ARRIVED;
    }
}

/* Takes those on one object from the front, after any on lower ones. */
static og_syncs take_object(og_syncs *left, uint64_t key)
{
    while (left->first < left->end && left->first->key < key)
        left->first++;
    og_syncs taken = {left->first, left->first};
    while (taken.end < left->end && taken.end->key == key)
        taken.end++;
    left->first = taken.end;
    return taken;
}

void og_note_open_syncs(og_model *model, og_syncs open, og_syncs all)
{
    while (open.first < open.end) {
        const uint64_t key = open.first->key;
        note_object(model, take_object(&open, key), take_object(&all, key));
    }
}
