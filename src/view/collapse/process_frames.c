#include "view/collapse/frames.h"

enum {
    UNLIKE_SHARE = 5 /* work counts as unlike if it differs by more than a fifth */
};

typedef struct {
    uint64_t sum, min, max;
} work_range;

static uint32_t process_of(const og_view *view, uint32_t node)
{
    return og_get_index(&view->dag->tasks.process, og_get(&view->forest->task, node));
}

static uint64_t *work_by_process(const og_view *view)
{
    const og_forest *forest = view->forest;
    uint64_t *work = og_alloc(view->dag->processes.count, sizeof *work);
    for (uint32_t strand = 0; strand < og_strand_count(forest); strand++) {
        const og_range nodes = og_nodes_of(forest, strand);
        uint64_t sum = 0;
        for (uint32_t node = nodes.first; node < nodes.end; node++)
            sum += og_get(&forest->work_ns, node);
        work[process_of(view, nodes.first)] += sum;
    }
    return work;
}

static void add_to_frame(og_frame *frame, work_range *range, uint32_t process, uint64_t work)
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

/* Counts the processes that each frame stands for. Returns, by process, the process whose frame
 * stands for it, or OG_NONE if the view lacks its initial task. */
static uint32_t *count_processes(og_view *view)
{
    const og_dag *dag = view->dag;
    const og_forest *members = view->base->forest;
    uint64_t *work = work_by_process(view->base);
    work_range *ranges = og_alloc(dag->processes.count, sizeof *ranges);
    uint32_t *shown_as = og_alloc_none(dag->processes.count);
    for (uint32_t strand = 0; strand < og_strand_count(members); strand++) {
        if (og_origin_of(members, strand) != OG_NONE)
            continue;
        const uint32_t head = og_head_of(members, strand);
        const og_node root = og_node_at(members, head);
        const uint32_t process = process_of(view->base, head);
        if (root.scope == OG_NONE || dag->processes.items[process].initial != root.task ||
            shown_as[process] != OG_NONE)
            continue;
        const uint32_t frame = process_of(view, og_get_index(&view->node_of, head));
        shown_as[process] = frame;
        add_to_frame(&view->own_frames.items[frame], &ranges[frame], process, work[process]);
    }
    OG_FREE(work, ranges);
    return shown_as;
}

static bool has_stray_roots(const og_view *view, const uint32_t *shown_as)
{
    const og_forest *members = view->base->forest;
    for (uint32_t strand = 0; strand < og_strand_count(members); strand++) {
        const uint32_t head = og_head_of(members, strand);
        if (og_origin_of(members, strand) != OG_NONE ||
            og_get_index(&members->scope, head) == OG_NONE)
            continue;
        const uint32_t process = process_of(view->base, head);
        const uint32_t frame = process_of(view, og_get_index(&view->node_of, head));
        if (frame != process && frame != shown_as[process])
            return true;
    }
    return false;
}

/* The frame, or its parent if it is a process's that is dropped. */
static uint32_t kept_frame(const og_view *view, uint32_t frame, bool drops_all)
{
    const og_frame *own = frame == OG_NONE ? NULL : &view->frames->items[frame];
    if (own && own->kind == OG_FRAME_PROCESS &&
        (drops_all || view->dag->processes.items[own->process].is_plain))
        return own->parent;
    return frame;
}

/* A process without OpenMP needs no frame, since its nodes are named for it. */
void og_settle_process_frames(og_view *view)
{
    if (view->dag->processes.count < 2)
        return;
    uint32_t *shown_as = count_processes(view);
    const bool drops_all = has_stray_roots(view, shown_as);
    free(shown_as);
    if (!drops_all && !view->dag->has_child_processes)
        return;
    OG_EACH (frame, view->own_frames)
        frame->parent = kept_frame(view, frame->parent, drops_all);
    og_column *frame_of = &view->own_forest.scope;
    for (uint32_t node = 0; node < og_view_size(view); node++)
        og_set_index(frame_of, node, kept_frame(view, og_get_index(frame_of, node), drops_all));
}
