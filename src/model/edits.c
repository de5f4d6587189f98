#include "model/edits.h"

#include "journal/record_format.h"

void og_add_edit(og_edits *edits, uint32_t site, og_edit edit)
{
    const uint32_t key = site + 1;
    while (!edits->by_site.items || edits->by_site.count <= key)
        OG_PUSH(edits->by_site, OG_NO_EDIT);
    edits->by_site.items[key] |= edit;
    edits->moves_joins |= edit & OG_MOVE_JOIN;
}

void og_add_edits(og_edits *edits, const og_edits *more)
{
    for (uint32_t key = 0; key < more->by_site.count; key++)
        og_add_edit(edits, key - 1, more->by_site.items[key]);
    OG_EACH (address, more->addresses)
        OG_PUSH(edits->addresses, *address);
    edits->drops_rare_sync |= more->drops_rare_sync;
    edits->drops_messages |= more->drops_messages;
    edits->drops_pthreads |= more->drops_pthreads;
    edits->drops_processes |= more->drops_processes;
    edits->drops_wakes |= more->drops_wakes;
    edits->moves_joins |= more->moves_joins;
}

void og_edits_free(og_edits *edits)
{
    free(edits->by_site.items);
    free(edits->addresses.items);
    *edits = (og_edits){0};
}

static bool drops_clause(const og_edits *edits, const og_action *clause)
{
    OG_EACH (address, edits->addresses)
        if (*address == clause->other)
            return true;
    return (clause->detail == OG_DEPEND_ALL_MEMORY && edits->drops_rare_sync) ||
           og_is_edited(edits, clause->site, OG_REMOVE_VARIABLE);
}

static bool drops_wait(const og_edits *edits, const og_model *model, const og_action *begin)
{
    const og_wait_traits *wait = &og_wait_kinds[begin->detail];
    const bool is_inferred = wait->is_unnamed || (wait->is_barrier && model->has_unnamed_waits);
    return og_is_edited(edits, begin->site, wait->removal) &&
           (!is_inferred || og_is_edited(edits, begin->site, OG_ALSO_INFERRED));
}

static bool drops_point(const og_edits *edits, const og_model *model, uint64_t point)
{
    const og_node_kind kind = model->point_kinds.items[point];
    if (kind == OG_NODE_SIGNAL || kind == OG_NODE_WAKE)
        return edits->drops_wakes;
    if (kind == OG_NODE_THREAD_JOIN || kind == OG_NODE_THREAD_BARRIER)
        return edits->drops_pthreads;
    if (kind == OG_NODE_PROCESS_SPAWN || kind == OG_NODE_PROCESS_JOIN)
        return edits->drops_processes;
    return edits->drops_messages && kind != OG_NO_NODE && og_node_kinds[kind].is_of_mpi;
}

bool og_edit_action(const og_edits *edits, const og_model *model, og_action *action)
{
    const uint64_t other = action->other;
    if (action->kind == OG_ACTION_CREATE) {
        if (edits->drops_pthreads && model->tasks.items[other].type == OG_TASK_THREAD)
            return false;
        if (og_is_edited(edits, og_get_index(&model->sites, other), OG_DEFER_TASKS))
            action->detail &= ~OG_IS_UNDEFERRED;
        if (edits->drops_rare_sync)
            action->detail &= ~OG_IS_UNDEFERRED_BY_PROGRAM;
    } else if (action->kind == OG_ACTION_WAIT_BEGIN) {
        /* The time in a wait that is taken out was no work all the same. */
        if (drops_wait(edits, model, action)) {
            action->detail = OG_WAIT_RUNTIME;
            action->other = 0;
        }
    } else if (action->kind == OG_ACTION_WAIT_END && other) {
        if (drops_point(edits, model, other) || drops_point(edits, model, other + 1))
            action->other = 0;
    } else if (action->kind == OG_ACTION_MARK && action->detail == OG_MARK_POINT) {
        return !drops_point(edits, model, other);
    }
    return action->kind != OG_ACTION_CLAUSE || !drops_clause(edits, action);
}

static bool uses_openmp_or_mpi(const og_model *model, uint32_t task)
{
    og_action_reader in = og_actions_of(model, task);
    for (og_action action; og_next_action(&in, &action);)
        if (action.kind == OG_ACTION_FORK ||
            (action.kind == OG_ACTION_CREATE &&
             model->tasks.items[action.other].type == OG_TASK_EXPLICIT) ||
            (action.kind == OG_ACTION_WAIT_BEGIN && (og_wait_kinds[action.detail].is_in_mpi ||
                                                     og_wait_kinds[action.detail].joins_children)))
            return true;
    return false;
}

bool og_is_root(const og_edits *edits, const og_model *model, uint32_t task)
{
    if (model->tasks.items[task].type == OG_TASK_THREAD)
        return edits->drops_pthreads && uses_openmp_or_mpi(model, task);
    return !edits->drops_processes || !og_process_around(model, task)->identity.is_plain;
}
