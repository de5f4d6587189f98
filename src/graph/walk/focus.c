/* The part of the walk that applies the focus. A node is in focus if its task is, and it starts in
 * the chosen phase. It is counted if it also starts within a window. */
#include "graph/walk/walk.h"

static bool is_in_phase(const og_walk *self, const char *name)
{
    const og_scope *scopes = self->builder->dag->scopes.items;
    const og_string_table *strings = &self->builder->model->names.strings;
    for (uint32_t scope = self->scope; scope != OG_NONE && scopes[scope].phase != OG_NONE;
         scope = scopes[scope].parent)
        if (strcmp(og_string_at(strings, scopes[scope].phase), name) == 0)
            return true;
    return false;
}

static bool is_counted(const og_walk *self)
{
    return !self->focus.is_left_out &&
           og_is_in_window(self->builder->narrow_clock, self->focus.traced_time);
}

void og_focus_on_node(og_walk *self, uint32_t node)
{
    const og_selection *selection = &self->builder->request.focus.selection;
    self->focus.is_left_out =
        (selection->has_process && selection->process != self->builder->process) ||
        (selection->has_task && !self->focus.is_below_chosen_task) ||
        (selection->phase && !is_in_phase(self, selection->phase));
    if (node != OG_NONE)
        og_set_sparse(&self->builder->dag->is_node_left_out, node, !is_counted(self));
    self->focus.stretch_begin = self->focus.traced_time;
    self->focus.left_out_work = 0;
}

void og_focus_on_barrier(og_walk *self, uint32_t node)
{
    og_set_sparse(&self->builder->dag->is_node_left_out, node, !is_counted(self));
}

static void add_window(const og_walk *self, uint64_t from, uint64_t to)
{
    og_builder *builder = self->builder;
    if (!self->focus.is_left_out && !builder->has_narrow_clock)
        og_add_window(&builder->dag->windows,
                      (og_window){OG_MAX(from, builder->bounds.from),
                                  OG_MIN(to, builder->bounds.to), .process = builder->process});
}

void og_focus_on_thread_node(og_walk *self)
{
    const uint64_t begin = self->focus.stretch_begin;
    const uint64_t work = self->spent.work + self->focus.left_out_work;
    self->builder->idle->elsewhere -= self->focus.left_out_work;
    self->spent.busy -= self->focus.left_out_work;
    og_focus_on_node(self, self->node);
    add_window(self, begin, self->focus.traced_time);
    self->spent.work = work;
    if (!self->focus.is_left_out)
        return;
    self->builder->idle->elsewhere += work;
    self->spent.busy += work;
    self->spent.work = self->marks.preempted = 0;
}

void og_focus_on_task(og_walk *self)
{
    og_builder *builder = self->builder;
    const og_selection *selection = &builder->request.focus.selection;
    self->focus.is_below_chosen_task |=
        selection->has_task && og_get(&builder->model->ids, self->model_index) == selection->task;
    og_action first = {.time = builder->model->processes.items[builder->process].clock.first_time};
    og_first_action(&builder->model->history, self->task->actions, &first);
    self->focus.traced_time = first.time;
    og_focus_on_node(self, OG_NONE);
    og_set_sparse(&builder->dag->is_task_left_out, self->index, !is_counted(self));
}

/* Whether the task has kept its thread busy since the last action. In other waits, the thread could
 * have run another task. */
static bool is_busy(const og_walk *self)
{
    const og_wait_traits *wait = &og_wait_kinds[self->wait.detail];
    return !self->is_in_team &&
           (!self->wait.kind || wait->is_in_mpi || wait->is_for_lock || wait->keeps_thread);
}

uint64_t og_pass_narrow_time(og_walk *self, uint64_t time)
{
    og_builder *builder = self->builder;
    const uint64_t since = self->focus.traced_time;
    const uint64_t now = og_walk_time(builder, time);
    self->focus.traced_time = time;
    if (!self->running || self->has_ended)
        return now;
    if (self->focus.is_left_out && is_busy(self)) {
        builder->idle->elsewhere += now - self->time;
        self->spent.busy += now - self->time;
        if (!self->wait.kind)
            self->focus.left_out_work += now - self->time;
    }
    /* A worker is seen to leave its last barrier only when the next region starts. */
    if (og_is_member(self->task) && !is_busy(self))
        time = OG_MIN(time, builder->team_ends[self->team]);
    add_window(self, since, time);
    return now;
}
