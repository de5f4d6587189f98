/* The part of the walk that starts a team, and takes its threads from point to point. */
#include "graph/walk/walk.h"

static void push_members(const og_walk *self, uint32_t index, uint32_t first_point)
{
    og_builder *builder = self->builder;
    const og_model *model = builder->model;
    const og_team *team = &model->teams.items[index];
    uint64_t end = UINT64_MAX;
    for (uint32_t m = 0; m < team->member_count; m++) {
        const uint32_t member = model->members[team->first_member + m];
        end = OG_MIN(end, og_end_time_of(builder, member));
        if (!model->tasks.items[member].is_adopted)
            OG_PUSH(builder->pending,
                    (og_pending){0, member, self->index, .first_point = first_point,
                                 .scope = self->scope,
                                 .is_below_chosen_task = self->focus.is_below_chosen_task});
    }
    builder->team_ends[index] = end;
}

void og_start_team(og_walk *self, uint32_t index)
{
    og_builder *builder = self->builder;
    const og_team *team = &builder->model->teams.items[index];
    present_node(self);
    if (builder->team_stacks)
        og_note_team_stacks(self, index);
    const uint32_t outer_scope = self->scope;
    self->scope = add_scope(self, OG_SCOPE_PARALLEL, OG_NONE);
    push_members(self, index, (uint32_t)builder->team_points.count);

    og_node point = new_node(self, OG_NODE_PARALLEL_BEGIN, team->site);
    point.is_incomplete |= team->is_incomplete;
    point.threads = team->member_count;
    og_process *process = &builder->dag->processes.items[builder->process];
    process->largest_team = OG_MAX(process->largest_team, team->member_count);
    const uint32_t region = continue_with(self, &point);
    hold_up(self, region, self->time);
    builder->first_intervals[index] = (uint32_t)builder->dag->intervals.count;
    point.threads = 0;
    for (uint32_t i = 0; i <= builder->barriers[index]; i++) {
        self->forked_point = builder->team_points.count;
        OG_PUSH(builder->team_points,
                (og_team_point){.node = self->node,
                                .interval = (uint32_t)builder->dag->intervals.count,
                                .is_nested = self->team != OG_NONE});
        OG_PUSH(builder->dag->intervals, (og_interval){.start = self->node,
                                                       .region = region,
                                                       .team_node = OG_NONE,
                                                       .first_loop = OG_NONE});
        point.kind = OG_NODE_BARRIER;
        if (i == builder->barriers[index])
            point.kind = OG_NODE_PARALLEL_END;
        self->node = og_forest_add(self->forest, &point);
        hold_up(self, self->node, self->time);
        if (builder->dag->is_narrowed)
            og_focus_on_node(self, self->node);
    }
    self->scope = outer_scope;
    self->is_in_team = true;
}

static void add_to_team_node(og_walk *self)
{
    og_team_point *point = last_point(self);
    og_interval *interval = present_interval(self);
    if (interval->team_node == OG_NONE) {
        const og_node next = og_node_at(self->forest, point->node + 1);
        interval->team_node = begin_stretch(self, (og_node){.task = next.task,
                                                            .site = OG_NONE,
                                                            .scope = next.scope,
                                                            .kind = OG_NODE_TEAM,
                                                            .is_incomplete = next.is_incomplete});
    }
    const uint32_t node = interval->team_node;
    interval->longest_on_core_ns =
        OG_MAX(interval->longest_on_core_ns, to_ns(self, self->spent.work - self->marks.preempted));
    interval->longest_with_locks_ns = OG_MAX(interval->longest_with_locks_ns,
                                             to_ns(self, self->spent.work + self->spent.for_locks));
    if (self->builder->team_stacks)
        og_note_shorter_samples(self, point);
    point->work += self->spent.work;
    point->longest = OG_MAX(point->longest, self->spent.work);
    og_set(&self->forest->threads, node, og_get(&self->forest->threads, node) + 1);
    og_set(&self->forest->work_ns, node, to_ns(self, point->work));
    og_set(&self->forest->longest_ns, node, to_ns(self, point->longest));
    settle_waits(self, node);
}

uint32_t og_reach_next_point(og_walk *self)
{
    const uint32_t next = last_point(self)->node + 1;
    og_end_loop_share(self);
    self->marks.loop = OG_NONE;
    const uint64_t arrival = OG_MIN(self->waiting_since - 1, self->time);
    self->waiting_since = 0;
    log_wait(self, next, arrival);
    /* A region may last far longer than the focus, so each barrier is counted by its own time. */
    if (!last_point(self)->arrivals && self->builder->dag->is_narrowed &&
        og_kind_of(self->forest, next) == OG_NODE_BARRIER)
        og_focus_on_barrier(self, next);
    last_point(self)->arrivals++;
    if (self->node == OG_NONE)
        add_to_team_node(self);
    else
        leave_node(self);
    if (self->builder->request.times == OG_KEEP_MOMENTS)
        note_moment(self, next, self->time);
    join_children(self, next, 0, true);
    self->point++;
    self->node = OG_NONE;
    if (self->builder->dag->is_narrowed)
        og_focus_on_node(self, OG_NONE);
    return next;
}
