#include "view/frames.h"

enum {
    MAX_CLIMBS = 16,
    UNLIKE_SHARE = 5 /* a fifth */
};

/* The scope that something in `scope` and in a loop stands in. A phase or parallel region that lies
 * in the loop is moved into its frame. */
static uint32_t enter_frame(og_view *view, const og_loops *loops, uint32_t scope, uint32_t loop)
{
    if (loop == OG_NONE)
        return scope;
    const og_scopes *before = view->base->scopes;
    const uint32_t frame = (uint32_t)before->count + loop;
    const uint32_t around = loops->items[loop].scope;
    if (scope == around)
        return frame;
    uint32_t at = scope;
    for (int climbs = 0; at != OG_NONE && climbs < MAX_CLIMBS; climbs++) {
        if (before->items[at].parent == around) {
            view->own_scopes.items[at].parent = frame;
            break;
        }
        at = before->items[at].parent;
    }
    return scope;
}

typedef struct {
    uint64_t sum, min, max;
} work_range;

static uint64_t *work_by_process(const og_view *view)
{
    const og_forest *forest = view->forest;
    uint64_t *work = og_alloc(view->store->processes.count, sizeof *work);
    for (uint32_t node = 0; node < og_node_count(forest); node++)
        work[og_get(&view->store->tasks.process, og_get(&forest->task, node))] +=
            og_get(&forest->work_ns, node);
    return work;
}

static void add_to_frame(og_scope *frame, work_range *range, uint32_t process, uint64_t work)
{
    if (process == frame->process)
        *range = (work_range){0, work, 0};
    else
        frame->times++;
    range->sum += work;
    range->min = OG_MIN(range->min, work);
    if (work >= range->max) {
        range->max = work;
        frame->heaviest = process;
    }
    frame->imbalance = 0;
    if (range->max - range->min > range->max / UNLIKE_SHARE)
        frame->imbalance = (float)((double)range->max * frame->times / (double)range->sum);
}

/* A process's frame says how many others look like it, and whether they work as long. */
static void count_processes(og_view *view)
{
    const og_store *store = view->store;
    const og_forest *members = view->base->forest;
    uint64_t *work = work_by_process(view->base);
    work_range *ranges = og_alloc(store->processes.count, sizeof *ranges);
    for (uint32_t strand = 0; strand < og_strand_count(members); strand++) {
        if (og_origin_of(members, strand) != OG_NONE)
            continue;
        const uint32_t head = og_head_of(members, strand);
        const og_node root = og_node_at(members, head);
        const uint32_t process = og_task_at(store, root.task).process;
        if (root.scope == OG_NONE || store->processes.items[process].initial != root.task)
            continue;
        const uint32_t scope = og_get_index(&view->forest->scope, og_get(&view->node_of, head));
        if (scope < store->processes.count)
            add_to_frame(&view->own_scopes.items[scope], &ranges[scope], process, work[process]);
    }
    free(work);
    free(ranges);
}

void og_add_frames(og_view *view, const og_loops *loops, const og_column *loop_of)
{
    OG_EACH (scope, *view->base->scopes)
        OG_PUSH(view->own_scopes, *scope);
    view->scopes = &view->own_scopes;
    if (view->store->processes.count > 1)
        count_processes(view);
    OG_EACH (loop, *loops) {
        og_scope frame = {enter_frame(view, loops, loop->scope, loop->outer), OG_NONE,
                          .times = loop->rounds.max, .min_times = loop->rounds.min,
                          .kind = OG_SCOPE_LOOP};
        if (loop->scope != OG_NONE)
            frame.phase = view->base->scopes->items[loop->scope].phase;
        OG_PUSH(view->own_scopes, frame);
    }
    og_column *scope_of = &view->own_forest.scope;
    for (uint32_t node = 0; loops->count && node < og_view_size(view); node++)
        og_set_index(
            scope_of, node,
            enter_frame(view, loops, og_get_index(scope_of, node), og_get_index(loop_of, node)));
}

uint32_t og_frame_around(const og_scopes *scopes, uint32_t scope)
{
    for (int climbs = 0; scope != OG_NONE && climbs < MAX_CLIMBS; climbs++) {
        if (scopes->items[scope].kind == OG_SCOPE_LOOP)
            return scope;
        scope = scopes->items[scope].parent;
    }
    return OG_NONE;
}
