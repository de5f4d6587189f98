#include "analysis/timeline/slices.h"

#include "graph/edges.h"

static const og_moment unknown = {0, OG_NONE};

og_slice_reader og_slices_of(const og_dag *dag, const og_timeline *timeline, uint32_t model_task)
{
    return (og_slice_reader){dag, og_actions_at(timeline, model_task), .next.phase = OG_NONE};
}

static OG_INLINE void take_action(og_slice_reader *in, const og_action *action)
{
    switch (action->kind) {
    case OG_ACTION_RESUME:
        in->running++;
        in->next.thread = action->thread;
        break;
    case OG_ACTION_SUSPEND:
        if (in->running && action->detail != OG_MAY_MIGRATE_UNSEEN)
            in->running--;
        break;
    case OG_ACTION_END:
        in->actions = og_read_actions(in->actions.history, 0);
        break;
    case OG_ACTION_WAIT_BEGIN:
        in->next.wait = &og_wait_kinds[action->detail];
        in->next.site = action->site;
        break;
    case OG_ACTION_WAIT_END:
        in->next.wait = NULL;
        break;
    case OG_ACTION_PHASE_BEGIN:
    case OG_ACTION_PHASE_END:
        in->next.phase = og_site_at(&in->dag->names, action->site).label;
        break;
    default:
        break;
    }
}

bool og_next_slice(og_slice_reader *in, og_slice *slice)
{
    for (og_action action; og_next_action(&in->actions, &action);) {
        if (action.kind == OG_ACTION_CREATE || action.kind == OG_ACTION_CLAUSE ||
            action.kind == OG_ACTION_MARK || action.kind == OG_ACTION_TASKGROUP_BEGIN)
            continue;
        *slice = in->next;
        slice->end_ns = og_ns_into_run(in->dag, (og_moment){action.time, action.thread});
        const bool is_slice = in->running && slice->end_ns > slice->start_ns;
        in->next.start_ns = slice->end_ns;
        take_action(in, &action);
        if (is_slice)
            return true;
    }
    return false;
}

void og_put_wait_name(og_writer *out, const og_names *names, const og_slice *slice)
{
    const og_site site = og_site_at(names, slice->site);
    const char *label = og_string_at(&names->strings, site.label);
    const bool is_call = slice->wait->is_in_mpi || slice->wait == &og_wait_kinds[OG_WAIT_DEVICE];
    if (slice->wait == &og_wait_kinds[OG_WAIT_PROCESS])
        og_put_format(out, "wait for %s", *label && site.file != OG_NONE ? label : "a child");
    else
        og_put(out, is_call && site.label != OG_NONE ? label : slice->wait->name);
}

og_moment og_start_of(const og_timeline *timeline, uint32_t model_task)
{
    og_action_reader in = og_actions_at(timeline, model_task);
    for (og_action action; og_next_action(&in, &action);)
        if (action.kind == OG_ACTION_RESUME)
            return (og_moment){action.time, action.thread};
    return unknown;
}

static og_moment end_of(const og_timeline *timeline, uint32_t model_task)
{
    og_moment end = unknown;
    bool has_started = false;
    og_action_reader in = og_actions_at(timeline, model_task);
    for (og_action action; og_next_action(&in, &action);) {
        has_started |= action.kind == OG_ACTION_RESUME;
        if (action.kind == OG_ACTION_END && has_started)
            end = (og_moment){action.time, action.thread};
    }
    return end;
}

static bool is_set(const og_dag *dag, uint32_t node)
{
    return og_kind_of(&dag->forest, node) == OG_NODE_DEPENDENCE_SET;
}

static void note_end_before_set(og_endings *self, const og_edge *edge)
{
    const uint32_t set = og_id_map_number(&self->sets, edge->to);
    if (set >= self->set_ends.count)
        OG_PUSH(self->set_ends, unknown);
    const og_moment end =
        end_of(self->timeline, og_model_task_of(self->dag, self->timeline, edge->from));
    if (end.time > self->set_ends.items[set].time)
        self->set_ends.items[set] = end;
}

og_endings og_endings_of(const og_dag *dag, const og_timeline *timeline)
{
    og_endings self = {dag, timeline, .sets = {0}};
    for (uint32_t node = 0; node + 1 < dag->links.first.count; node++) {
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            if (is_set(dag, edge.to))
                note_end_before_set(&self, &edge);
    }
    return self;
}

og_moment og_ending_at(const og_endings *endings, uint32_t node)
{
    if (!is_set(endings->dag, node))
        return end_of(endings->timeline, og_model_task_of(endings->dag, endings->timeline, node));
    const uint32_t set = og_id_map_get(&endings->sets, node);
    if (set == OG_NONE)
        return unknown;
    return endings->set_ends.items[set];
}

void og_endings_free(og_endings *endings)
{
    og_id_map_free(&endings->sets);
    free(endings->set_ends.items);
}
