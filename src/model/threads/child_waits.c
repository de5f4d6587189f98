/* A parent may wait for its child in any blocking call, and only reap it afterwards. */
#include "model/axis/axis.h"
#include "model/threads/children.h"

/* A child closes its pipes a little before or after its last event. But a window
 * may have closed long before. */
#define EARLY_NS 5000000U
#define LATE_NS 50000000U

static bool ends_with_child(const og_child_wait *call, const og_clock *child)
{
    const uint64_t early =
        call->kind == OG_READ_CALL ? OG_MAX(EARLY_NS, (call->end - call->begin) / 20) : 0;
    return call->end && call->end > child->first_time && call->end + early >= child->last_time &&
           call->begin <= child->last_time + EARLY_NS &&
           (call->kind == OG_SLEEP_CALL || call->end <= child->last_time + LATE_NS);
}

/* Returns the call to which the child's end is linked: the last one of the reaping thread that ends
 * with the child, if the thread works on before it reaps; and else `reaping` itself. The calls are
 * those of the process, and `by_end` sorts the blocking ones. */
static og_child_wait *find_waits(const og_model *model, og_child_wait *reaping,
                                 og_child_wait *const *by_end, size_t count)
{
    const og_clock *child = &model->processes.items[reaping->child].clock;
    og_child_wait *last = NULL;
    const uint64_t earliest = child->last_time - (child->last_time - child->first_time) / 20;
    for (size_t i = OG_BINARY_SEARCH(at, 0, count, by_end[at]->end + EARLY_NS < earliest);
         i < count && by_end[i]->end <= reaping->end &&
         by_end[i]->begin <= child->last_time + LATE_NS;
         i++) {
        if (!ends_with_child(by_end[i], child))
            continue;
        by_end[i]->is_wait = true;
        if (by_end[i]->task == reaping->task)
            last = by_end[i];
    }
    const bool works_on =
        last && last->end >= child->last_time && last->end + OG_MOMENT_NS < reaping->begin;
    return works_on ? last : reaping;
}

static bool end_later(const void *time, og_action *action)
{
    if (action->kind == OG_ACTION_END)
        action->time = OG_MAX(action->time, *(const uint64_t *)time);
    return true;
}

/* A process still flushes its files and frees its memory after its last event. */
static void add_teardown(og_model *model, uint32_t child, const og_child_wait *wait)
{
    og_model_process *process = &model->processes.items[child];
    if (process->window.is_cut || wait->begin > process->clock.last_time ||
        wait->end <= process->clock.last_time || wait->kind == OG_SLEEP_CALL ||
        !model->tasks.items[process->initial].is_ended)
        return;
    og_history_rewrite(&model->history, &model->tasks.items[process->initial].actions, end_later,
                       &wait->end);
    process->clock.last_time = wait->end;
}

static int compare_ends(const void *a, const void *b)
{
    return OG_COMPARE((*(og_child_wait *const *)a)->end, (*(og_child_wait *const *)b)->end);
}

static void join_children_of_one(og_model *model, og_child_wait *first, og_child_wait *end)
{
    OG_ARRAY(og_child_wait *) by_end = {0};
    for (og_child_wait *each = first; each < end; each++)
        if (each->kind != OG_REAP_CALL)
            OG_PUSH(by_end, each);
    OG_SORT(by_end, compare_ends);
    for (og_child_wait *each = first; each < end; each++) {
        if (each->child == OG_NONE)
            continue;
        const og_model_process *child = &model->processes.items[each->child];
        const og_child_wait *join = each;
        if (og_share_clock(&child->clock, &model->processes.items[each->process].clock)) {
            join = find_waits(model, each, by_end.items, by_end.count);
            add_teardown(model, each->child, join);
        }
        og_note_delay(model, (og_route){each->child, each->process, false},
                      (og_delay){child->clock.last_time, each->end, each->end - each->begin});
        model->tasks.items[child->initial].is_joined = true;
        model->point_kinds.items[join->call + 1] = OG_NODE_PROCESS_JOIN;
        OG_PUSH(model->links,
                (og_link){child->initial, join->call + 1, false, true, .kind = OG_EDGE_JOIN});
        /* In a damaged trace, the child may have no spawn. */
        model->has_call_links = model->has_child_processes = true;
        og_connect_processes(model, each->process, each->child);
    }
    /* The sleeps of a parent that polls are all one wait. */
    for (og_child_wait *each = end - 1; each > first; each--)
        if (each->is_wait && each[-1].kind == OG_SLEEP_CALL && each[-1].task == each->task &&
            (each->kind == OG_SLEEP_CALL || !each->reaped) &&
            each[-1].end + OG_MOMENT_NS >= each->begin)
            each[-1].is_wait = true;
    free(by_end.items);
}

typedef struct {
    const og_child_waits *waits;
    og_id_map by_call; /* those that are no waits */
} rewriter;

static bool turn_into_blocked_time(const void *data, og_action *action)
{
    const rewriter *self = data;
    const bool begins = action->kind == OG_ACTION_WAIT_BEGIN && action->detail == OG_WAIT_PROCESS;
    if (!begins && action->kind != OG_ACTION_WAIT_END)
        return true;
    const uint32_t index = og_id_map_get(&self->by_call, action->other);
    if (index == OG_NONE)
        return true;
    const og_child_wait *call = &self->waits->items[index];
    *action = (og_action){action->time,   og_saturating_sub(call->end, call->begin),
                          OG_NONE,        action->thread,
                          OG_ACTION_MARK, begins ? OG_MARK_ON_PIPES : OG_MARK_BLOCKED};
    return !begins || call->kind == OG_READ_CALL;
}

void og_join_children(og_model *model, const og_child_waits *waits)
{
    for (size_t first = 0, end = 0; first < waits->count; first = end) {
        while (end < waits->count && waits->items[end].process == waits->items[first].process)
            end++;
        join_children_of_one(model, waits->items + first, waits->items + end);
    }
    rewriter self = {waits, .by_call = {0}};
    og_task_set tasks = {0};
    for (uint32_t i = 0; i < waits->count; i++) {
        if (waits->items[i].is_wait)
            continue;
        og_id_map_intern(&self.by_call, waits->items[i].call, i);
        og_add_to_task_set(&tasks, waits->items[i].task);
    }
    og_rewrite_tasks(model, &tasks, turn_into_blocked_time, &self);
    og_id_map_free(&self.by_call);
}
