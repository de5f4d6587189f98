/* What each task did, and when, at a few bytes an action.
 *
 * Actions are appended in the order that they are read. Those that one task does in a row on one
 * thread make a fragment, and a task's fragments are a linked list. */
#pragma once

#include "base/containers/varint.h"

typedef enum {
    OG_ACTION_RESUME = 1, /* the task gets a thread, for the first time or again */
    OG_ACTION_SUSPEND,
    OG_ACTION_END,
    OG_ACTION_CREATE,     /* task `other`; the detail may be OG_IS_UNDEFERRED */
    OG_ACTION_WAIT_BEGIN, /* of the detail's kind; `other` may be a point for links, or a lock */
    OG_ACTION_WAIT_END,   /* `other` may be the first point of a call */
    OG_ACTION_TASKGROUP_BEGIN,
    OG_ACTION_TASKGROUP_END,
    OG_ACTION_PHASE_BEGIN,
    OG_ACTION_PHASE_END,
    OG_ACTION_FORK, /* team `other` */
    OG_ACTION_JOIN,
    OG_ACTION_CLAUSE, /* on address `other` */
    OG_ACTION_MARK,   /* the detail is an og_mark */
} og_action_kind;

typedef struct {
    uint64_t time; /* in ticks */
    uint64_t other;
    uint32_t site;
    uint32_t thread; /* among those of the run */
    uint8_t kind, detail;
} og_action;

/* One task's. Starts zeroed. */
typedef struct {
    uint32_t first, last; /* its fragments, as offsets in units of four bytes; 0 for none */
} og_action_list;

/* Starts zeroed. */
typedef struct {
    og_bytes bytes;
    /* By page of `bytes`: the time that the page's fragments are coded against. */
    OG_ARRAY(uint64_t) origins;
    /* Of the last fragment, which can still grow. */
    uint32_t open_fragment, open_thread;
    uint64_t open_time, open_other;
} og_history;

/* Links the actions of `later` after those of `list`. */
void og_history_concatenate(og_history *history, og_action_list *list, og_action_list later);
/* Puts the actions of a task that has been on several threads in the order of time. */
void og_history_sort(og_history *history, og_action_list *list);
/* For sorted actions. Where a wait ends with OG_MIGRATES_HERE on another thread, moves the task to
 * that thread. The old thread does not know that the task has left, so its later switches to the
 * task are dropped. */
void og_history_follow_migrations(og_history *history, og_action_list *list);
/* Passes each action through `edit`, which returns false to drop it. */
void og_history_rewrite(og_history *history, og_action_list *list,
                        bool (*edit)(const void *data, og_action *action), const void *data);
void og_history_free(og_history *history);

/* Any addition to the history invalidates a reader. A copy of a reader serves as a bookmark. */
typedef struct {
    const og_history *history;
    const uint8_t *at;
    uint32_t next_fragment, thread;
    uint64_t time, other; /* the last ones, which the next are coded against */
} og_action_reader;

/* The first byte of an action is its kind and these; 0 ends a fragment. */
enum {
    OG_HAS_DETAIL = 16,
    OG_HAS_OTHER = 32,
    OG_HAS_SITE = 64,
    OG_HAS_TICKS = 128, /* since the action before */
    OG_FRAGMENT_UNIT = 4,
    OG_UNITS_PER_PAGE = 256,
};

/* For og_history_add. Returns where the fragment's first action goes. */
uint8_t *og_open_fragment(og_history *history, og_action_list *list, uint32_t thread,
                          uint64_t time);

/* Returns the end of what it has written. `ticks` have passed since the action before. */
static OG_INLINE uint8_t *og_put_action(og_history *history, uint8_t *first, og_action action,
                                        uint64_t ticks)
{
    uint8_t head = action.kind;
    uint8_t *at = first + 1;
    if (ticks) {
        head |= OG_HAS_TICKS;
        at = og_put_varint(at, ticks);
    }
    if (action.other) {
        head |= OG_HAS_OTHER;
        at = og_put_difference(at, action.other, history->open_other);
        history->open_other = action.other;
    }
    if (action.site != OG_NONE) {
        head |= OG_HAS_SITE;
        at = og_put_varint(at, action.site);
    }
    if (action.detail) {
        head |= OG_HAS_DETAIL;
        *at++ = action.detail;
    }
    *first = head;
    return at;
}

/* Adds one action, or two: `second` may be NULL, and else is no earlier and on the same thread. The
 * history must stay within OG_MAX_HISTORY_BYTES. */
static OG_INLINE void og_history_add_two(og_history *history, og_action_list *list,
                                         og_action action, const og_action *second)
{
    /* There is room for the head of a fragment before the actions, and for the end of one after. */
    uint8_t *at = og_bytes_end(&history->bytes, 2 * OG_FRAGMENT_UNIT + 9 * OG_MAX_VARINT_BYTES + 4);
    if (!list->last || list->last != history->open_fragment ||
        action.thread != history->open_thread || action.time < history->open_time)
        at = og_open_fragment(history, list, action.thread, action.time);
    const uint64_t ticks = action.time - history->open_time;
    history->open_time = second ? second->time : action.time;
    at = og_put_action(history, at, action, ticks);
    if (second)
        at = og_put_action(history, at, *second, second->time - action.time);
    og_store_word(at, 0);
    history->bytes.count = (size_t)(at - history->bytes.items);
}

static OG_INLINE void og_history_add(og_history *history, og_action_list *list, og_action action)
{
    og_history_add_two(history, list, action, NULL);
}

static OG_INLINE og_action_reader og_read_actions(const og_history *history, uint32_t first)
{
    static const uint8_t end_of_fragment = 0;
    return (og_action_reader){history, &end_of_fragment, .next_fragment = first};
}

static OG_INLINE void og_prefetch_actions(const og_history *history, uint32_t fragment)
{
    const uint8_t *first = history->bytes.items + (size_t)fragment * OG_FRAGMENT_UNIT;
    __builtin_prefetch(first);
    __builtin_prefetch(first + 32); /* a short fragment often ends in the next cache line */
}

/* False after the last. */
static OG_INLINE bool og_next_action(og_action_reader *in, og_action *action)
{
    const uint8_t *at = in->at;
    if (!*at) {
        if (!in->next_fragment)
            return false;
        at = in->history->bytes.items + (size_t)in->next_fragment * OG_FRAGMENT_UNIT;
        const uint64_t origin = in->history->origins.items[in->next_fragment / OG_UNITS_PER_PAGE];
        memcpy(&in->next_fragment, at, sizeof in->next_fragment);
        og_prefetch_actions(in->history, in->next_fragment);
        at += sizeof in->next_fragment;
        in->other = 0;
        in->thread = (uint32_t)og_take_varint(&at);
        in->time = og_take_difference(&at, origin);
    }
    const uint8_t head = *at++;
    if (head & OG_HAS_TICKS)
        in->time += og_take_varint(&at);
    *action = (og_action){in->time, 0, OG_NONE, in->thread, head % OG_HAS_DETAIL, 0};
    if (head & (OG_HAS_OTHER | OG_HAS_SITE | OG_HAS_DETAIL)) {
        if (head & OG_HAS_OTHER)
            action->other = in->other = og_take_difference(&at, in->other);
        if (head & OG_HAS_SITE)
            action->site = (uint32_t)og_take_varint(&at);
        if (head & OG_HAS_DETAIL)
            action->detail = *at++;
    }
    in->at = at;
    return true;
}

static inline bool og_first_action(const og_history *history, og_action_list list, og_action *first)
{
    og_action_reader in = og_read_actions(history, list.first);
    return og_next_action(&in, first);
}

/* The detail of the action just read, to be changed in place. It must not have been 0. */
static inline uint8_t *og_detail_of_last(og_history *history, const og_action_reader *in)
{
    return history->bytes.items + (in->at - history->bytes.items) - 1;
}
