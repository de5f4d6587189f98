/* A semaphore orders its posts before its waits, unless it is used as a lock. */
#include "model/threads/sync.h"

/* A thread that holds a semaphore for less than this does nothing under it. */
#define MOMENT_NS UINT64_C(1000000)

static uint64_t holder_key(const og_model *model, const og_sync *sync)
{
    const og_thread *thread = &model->threads.items[sync->thread];
    return og_hash(thread->process,
                   sync->kind == OG_SEMAPHORE_HOLDER ? sync->count : thread->location);
}

/* A thread may have taken the semaphore before the window. It is then seen to take it again. */
static bool may_hold_from_pause(const og_model *model, const og_sync *post, const og_sync *end)
{
    if (!model->processes.items[model->threads.items[post->thread].process].window.is_cut)
        return false;
    for (const og_sync *each = post + 1; each < end; each++)
        if (each->thread == post->thread)
            return each->kind == OG_SEMAPHORE_WAIT;
    return false;
}

/* How many threads may hold the semaphore at once, if only those that hold it post it; or else 0.
 */
static uint64_t capacity_as_lock(const og_model *model, og_syncs all)
{
    og_id_map holders = {0};
    og_indices held = {0};
    uint64_t capacity = 0;
    bool is_lock = true;
    for (const og_sync *each = all.first; each < all.end && is_lock; each++) {
        if (each->kind == OG_SEMAPHORE_VALUE) {
            capacity = each->count;
            continue;
        }
        const uint32_t holder = og_id_map_number(&holders, holder_key(model, each));
        if (holder >= held.count) {
            OG_PUSH(held, !capacity && each->kind == OG_SEMAPHORE_POST &&
                              may_hold_from_pause(model, each, all.end));
            capacity += OG_LAST(held);
        }
        capacity += each->kind == OG_SEMAPHORE_HOLDER;
        if (each->kind == OG_SEMAPHORE_POST)
            is_lock = held.items[holder]--;
        else if (capacity == 1 && held.items[holder]) /* it waits for another to post */
            is_lock = false;
        else
            held.items[holder] += !each->has_failed;
    }
    og_id_map_free(&holders);
    free(held.items);
    return is_lock ? capacity : 0;
}

static uint64_t last_time_of(const og_model *model, uint32_t task)
{
    uint64_t time = 0;
    og_action_reader in = og_actions_of(model, task);
    for (og_action action; og_next_action(&in, &action);)
        time = action.time;
    return time;
}

/* Python joins a thread through a semaphore that the thread holds for all its life: the joiner
 * takes it and gives it back at once. */
static bool is_join(const og_model *model, og_syncs all)
{
    const og_sync *first_post = NULL;
    uint64_t taken = 0;
    unsigned posts = 0;
    for (const og_sync *each = all.first; each < all.end; each++) {
        if (each->kind == OG_SEMAPHORE_WAIT)
            taken = each->end;
        if (each->kind != OG_SEMAPHORE_POST)
            continue;
        if (!posts++)
            first_post = each;
        else if (posts > 2 || each->begin - taken > MOMENT_NS)
            return false;
    }
    return posts == 2 && model->tasks.items[first_post->task].type == OG_TASK_THREAD &&
           last_time_of(model, first_post->task) - first_post->begin < 10 * MOMENT_NS;
}

/* A lock that several may hold is known only by its waits. */
static void add_lock_uses(og_semaphore_locks *locks, og_syncs all, bool is_exclusive)
{
    for (const og_sync *each = all.first; each < all.end; each++) {
        if (!each->point)
            continue;
        og_lock_use use = {each->key, OG_MARK_POINT};
        if (is_exclusive)
            use.mark = each->kind == OG_SEMAPHORE_POST ? OG_MARK_RELEASE : OG_MARK_ACQUIRE;
        og_id_map_intern(&locks->by_point, each->point, (uint32_t)locks->uses.count);
        OG_PUSH(locks->uses, use);
        og_add_to_task_set(&locks->tasks, each->task);
    }
}

/* The nth wait to end takes the nth unit: first those of the value, and then those of the posts. */
static void link_posts(og_model *model, og_syncs all)
{
    uint64_t value = 0;
    const og_sync *post = all.first;
    for (const og_sync *each = all.first; each < all.end; each++) {
        if (each->kind == OG_SEMAPHORE_VALUE)
            value = each->count;
        if (each->kind != OG_SEMAPHORE_WAIT || each->has_failed)
            continue;
        if (value) {
            value--;
            continue;
        }
        while (post < each && post->kind != OG_SEMAPHORE_POST)
            post++;
        if (post < each)
            og_wake(model, post++, each);
    }
}

void og_pair_semaphore(og_model *model, og_syncs all, og_semaphore_locks *locks)
{
    /* Each value begins another semaphore at the same address. */
    for (og_syncs one = {all.first, all.first}; one.end < all.end; one.first = one.end) {
        do
            one.end++;
        while (one.end < all.end && one.end->kind != OG_SEMAPHORE_VALUE);
        const uint64_t capacity = capacity_as_lock(model, one);
        if (capacity && !is_join(model, one))
            add_lock_uses(locks, one, capacity == 1);
        else
            link_posts(model, one);
    }
}

typedef struct {
    const og_semaphore_locks *locks;
    uint32_t *site; /* of the last wait */
} rewriter;

static bool rewrite(const void *data, og_action *action)
{
    const rewriter *self = data;
    const bool is_wait =
        action->kind == OG_ACTION_WAIT_BEGIN && action->detail == OG_WAIT_CONDITION;
    if (!is_wait && (action->kind != OG_ACTION_MARK || action->detail != OG_MARK_POINT))
        return true;
    const uint32_t index = og_id_map_get(&self->locks->by_point, action->other);
    if (index == OG_NONE)
        return true;
    const og_lock_use *use = &self->locks->uses.items[index];
    if (is_wait)
        *self->site = action->site;
    action->site = *self->site;
    action->other = use->lock;
    action->detail = is_wait ? OG_WAIT_LOCK : use->mark;
    return is_wait || use->mark != OG_MARK_POINT;
}

void og_rewrite_as_locks(og_model *model, og_semaphore_locks *locks)
{
    og_rewrite_tasks(model, &locks->tasks, rewrite, &(rewriter){locks, &(uint32_t){OG_NONE}});
    og_id_map_free(&locks->by_point);
    free(locks->uses.items);
}
