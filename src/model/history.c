#include "model/history.h"

#include "base/containers/heap.h"
#include "base/containers/id_map.h"
#include "import/records/records.h"

static void link_fragment(og_history *history, og_action_list *list, uint32_t fragment)
{
    if (list->last)
        memcpy(history->bytes.items + (size_t)list->last * OG_FRAGMENT_UNIT, &fragment,
               sizeof fragment);
    else
        list->first = fragment;
}

uint8_t *og_open_fragment(og_history *history, og_action_list *list, uint32_t thread, uint64_t time)
{
    /* The byte at the count ends the fragment before. */
    const uint32_t fragment = (uint32_t)(history->bytes.count / OG_FRAGMENT_UNIT + 1);
    while (history->origins.count <= fragment / OG_UNITS_PER_PAGE)
        OG_PUSH(history->origins, time);
    link_fragment(history, list, fragment);
    list->last = history->open_fragment = fragment;
    history->open_thread = thread;
    history->open_time = time;
    history->open_other = 0;
    uint8_t *at = history->bytes.items + (size_t)fragment * OG_FRAGMENT_UNIT;
    memset(at, 0, sizeof fragment);
    at = og_put_varint(at + sizeof fragment, thread);
    return og_put_difference(at, time, OG_LAST(history->origins));
}

void og_history_concatenate(og_history *history, og_action_list *list, og_action_list later)
{
    if (!later.first)
        return;
    link_fragment(history, list, later.first);
    list->last = later.last;
}

/* A sorted run of actions, as in a natural merge sort. */
typedef struct {
    og_action_reader rest;
    og_action next;
} run;

typedef OG_ARRAY(run) runs;

static runs find_runs(const og_history *history, og_action_list list)
{
    runs found = {0};
    og_action_reader in = og_read_actions(history, list.first);
    og_action action;
    for (uint64_t last_time = 0; og_next_action(&in, &action); last_time = action.time)
        if (!found.count || action.time < last_time)
            OG_PUSH(found, (run){in, action});
    return found;
}

/* Takes the run's next action. On a tie in time it also takes the following actions on the same
 * thread, since a task cannot resume elsewhere before it is suspended there. Returns whether the
 * run has more. */
static bool take_from_run(run *from, const og_heap *others, og_history *merged,
                          og_action_list *list)
{
    for (;;) {
        const og_action taken = from->next;
        og_history_add(merged, list, taken);
        if (!og_next_action(&from->rest, &from->next) || from->next.time < taken.time)
            return false;
        const bool stays = taken.kind != OG_ACTION_SUSPEND && from->next.thread == taken.thread;
        if (others->count && (!stays || from->next.time > others->items[0].key))
            return true;
    }
}

/* A k-way merge. It writes to another history, since additions would invalidate the readers. */
static og_action_list merge_runs(const runs *all, og_history *merged)
{
    og_heap heap = {0};
    for (uint32_t i = 0; i < all->count; i++)
        og_heap_push(&heap, (og_heap_entry){all->items[i].next.time, i, i});
    og_action_list list = {0};
    while (heap.count) {
        const uint32_t i = og_heap_pop(&heap).value;
        if (take_from_run(&all->items[i], &heap, merged, &list))
            og_heap_push(&heap, (og_heap_entry){all->items[i].next.time, i, i});
    }
    free(heap.items);
    return list;
}

/* Frees `from`. */
static og_action_list copy_back(og_history *history, og_history *from, og_action_list list)
{
    og_action_list copied = {0};
    og_action_reader in = og_read_actions(from, list.first);
    for (og_action action; og_next_action(&in, &action);)
        og_history_add(history, &copied, action);
    og_history_free(from);
    return copied;
}

void og_history_sort(og_history *history, og_action_list *list)
{
    const runs all = find_runs(history, *list);
    if (all.count > 1) {
        og_history merged = {0};
        *list = copy_back(history, &merged, merge_runs(&all, &merged));
    }
    free(all.items);
}

void og_history_rewrite(og_history *history, og_action_list *list,
                        bool (*edit)(const void *data, og_action *action), const void *data)
{
    og_history edited = {0};
    og_action_list kept = {0};
    og_action_reader in = og_read_actions(history, list->first);
    for (og_action action; og_next_action(&in, &action);)
        if (edit(data, &action))
            og_history_add(&edited, &kept, action);
    *list = copy_back(history, &edited, kept);
}

static og_action switch_at(uint64_t time, uint32_t thread, og_action_kind kind)
{
    return (og_action){time, 0, OG_NONE, thread, kind, 0};
}

void og_history_follow_migrations(og_history *history, og_action_list *list)
{
    og_history edited = {0};
    og_action_list kept = {0};
    uint32_t thread = OG_NONE;
    bool is_running = false;
    bool has_moved = false;
    og_action_reader in = og_read_actions(history, list->first);
    for (og_action action; og_next_action(&in, &action);) {
        if (action.kind == OG_ACTION_RESUME || action.kind == OG_ACTION_SUSPEND) {
            if (thread != OG_NONE && action.thread != thread)
                continue;
            thread = action.thread;
            is_running = action.kind == OG_ACTION_RESUME || action.detail == OG_MAY_MIGRATE_UNSEEN;
        } else if (action.kind == OG_ACTION_WAIT_END && action.detail == OG_MIGRATES_HERE &&
                   action.thread != thread) {
            const og_action leave = switch_at(action.time, thread, OG_ACTION_SUSPEND);
            const og_action arrive = switch_at(action.time, action.thread, OG_ACTION_RESUME);
            if (is_running)
                og_history_add(&edited, &kept, leave);
            og_history_add(&edited, &kept, arrive);
            thread = action.thread;
            is_running = has_moved = true;
        }
        og_history_add(&edited, &kept, action);
    }
    if (has_moved)
        *list = copy_back(history, &edited, kept);
    og_history_free(&edited);
}

void og_history_free(og_history *history)
{
    OG_FREE(history->bytes.items, history->origins.items);
    *history = (og_history){0};
}
