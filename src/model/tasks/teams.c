/* Teams of threads: who starts them, who is in them, and which barriers they pass. */
#include "base/containers/counting_sort.h"
#include "model/edits.h"
#include "model/tasks/infer_waits.h"

typedef struct {
    og_id_map teams; /* of the present process, by name */
    og_indices members;
    og_indices fork_threads; /* by team */
} teams_state;

static uint32_t team_named(teams_state *self, og_model *model, uint64_t name)
{
    const uint32_t next = (uint32_t)model->teams.count;
    const uint32_t team = og_id_map_intern(&self->teams, name, next);
    if (team == next) {
        OG_PUSH(model->teams, (og_team){.owner = OG_NONE, .site = OG_NONE});
        OG_PUSH(self->fork_threads, OG_NONE);
    }
    return team;
}

static void take_fork(teams_state *self, og_collector *collector, uint32_t task, uint32_t index,
                      const og_record *record)
{
    og_team *team = &collector->model->teams.items[index];
    if (team->is_forked) {
        og_report_task(collector, OG_DUPLICATE_TASK, task,
                       " starts a parallel region whose id is taken");
        return;
    }
    team->owner = task;
    team->is_forked = true;
    self->fork_threads.items[index] = collector->thread;
    og_add_action(collector, &collector->model->tasks.items[task], OG_ACTION_FORK, record, index);
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    teams_state *self = state;
    og_model *model = collector->model;
    const uint32_t task = og_task_named(collector, record->task);
    const uint32_t index = team_named(self, model, record->other);
    og_team *team = &model->teams.items[index];
    if (task == OG_NONE)
        return;
    switch (record->kind) {
    case OG_MEMBER:
        if (og_create_task(collector, task, OG_TASK_IMPLICIT, record->site)) {
            og_set_index(&model->task_teams, task, index);
            OG_PUSH(self->members, task);
        }
        break;
    case OG_FORK:
        take_fork(self, collector, task, index, record);
        break;
    case OG_JOIN:
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_JOIN, record, 0);
        break;
    case OG_OWNS_TEAM:
        if (!team->is_forked)
            team->owner = task;
        break;
    default:
        if (team->owner == task)
            team->site = record->site;
    }
}

static void end_process(void *state, og_collector *collector)
{
    (void)collector;
    teams_state *self = state;
    og_id_map_free(&self->teams);
}

static void list_members(const teams_state *self, og_model *model)
{
    const og_counting_sort by_team = og_counting_sort_new(model->teams.count);
    OG_EACH (member, self->members)
        og_count_key(&by_team, og_get(&model->task_teams, *member));
    model->members = og_alloc(og_start_placing(&by_team), sizeof *model->members);
    OG_EACH (member, self->members)
        model->members[og_place_key(&by_team, og_get(&model->task_teams, *member))] = *member;
    for (size_t i = 0; i < model->teams.count; i++) {
        model->teams.items[i].first_member = by_team.first[i];
        model->teams.items[i].member_count = by_team.first[i + 1] - by_team.first[i];
    }
    free(by_team.first);
}

/* If a team's fork is lost, it is put at the start of the team's first member. */
static void synthesise_fork(teams_state *self, og_model *model, uint32_t index)
{
    og_team *team = &model->teams.items[index];
    const uint32_t member = model->members[team->first_member];
    og_action start;
    if (!og_first_action(&model->history, model->tasks.items[member].actions, &start) ||
        start.kind != OG_ACTION_RESUME)
        return;
    if (team->owner == OG_NONE)
        team->owner = model->processes.items[og_process_of_task(model, member)].initial;
    og_model_task *owner = &model->tasks.items[team->owner];
    og_history_add(&model->history, &owner->actions,
                   (og_action){start.time, index, OG_NONE, start.thread, OG_ACTION_FORK, 0});
    og_history_add(&model->history, &owner->actions,
                   (og_action){start.time, 0, OG_NONE, start.thread, OG_ACTION_JOIN, 0});
    owner->may_be_out_of_order = true;
    self->fork_threads.items[index] = start.thread;
}

static void complete(void *state, og_model *model)
{
    teams_state *self = state;
    list_members(self, model);
    for (uint32_t index = 0; index < model->teams.count; index++) {
        og_team *team = &model->teams.items[index];
        if (!team->is_forked && team->member_count)
            synthesise_fork(self, model, index);
        team->is_incomplete = !team->is_forked || !team->member_count;
        for (uint32_t m = 0; m < team->member_count; m++) {
            og_model_task *member = &model->tasks.items[model->members[team->first_member + m]];
            if (member->is_incomplete || !og_has_whole_life(member))
                team->is_incomplete = true;
            if (self->fork_threads.items[index] != OG_NONE)
                member->parent = team->owner;
        }
    }
}

/* The recorder gives the barrier that closes a region the region's own site, or none. */
static bool is_closing_site(const og_model *model, const og_team *team, uint32_t site)
{
    return site == team->site || og_site_at(&model->names, site).file == OG_NONE;
}

typedef struct {
    const og_model *model;
    const og_team *team;
    const og_edits *edits; /* or NULL */
    bool is_cancelled;     /* cancellation has released some thread from a barrier */
    bool do_threads_agree;
    uint32_t entered; /* by the last thread that was counted, with the closing one */
} barrier_counter;

/* The barriers that a thread passes before the one that closes its region. */
static uint32_t count_barriers(barrier_counter *self, uint32_t member)
{
    const og_model *model = self->model;
    uint32_t count = 0;
    uint32_t last_site = OG_NONE;
    uint32_t own_thread = OG_NONE;
    bool ends_with_barrier = false;
    og_action_reader in = og_actions_of(model, member);
    for (og_action action; og_next_action(&in, &action);) {
        if (self->edits)
            og_edit_action(self->edits, model, &action);
        if (own_thread == OG_NONE)
            own_thread = action.thread;
        if (action.kind == OG_ACTION_WAIT_BEGIN) {
            ends_with_barrier = og_wait_kinds[action.detail].is_barrier;
            count += ends_with_barrier;
            last_site = action.site;
        } else if (action.kind == OG_ACTION_WAIT_END && action.detail && ends_with_barrier) {
            self->is_cancelled = true;
            ends_with_barrier = false;
            count--;
        } else if (action.kind == OG_ACTION_TASKGROUP_END || action.kind == OG_ACTION_FORK ||
                   (action.kind == OG_ACTION_CREATE && action.thread == own_thread &&
                    action.detail != OG_MAY_BE_EARLIER)) {
            ends_with_barrier = false;
        }
    }
    self->entered = count;
    /* libomp gives a team of one no closing barrier, so work may follow its last. */
    if (ends_with_barrier && self->team->member_count > 1 &&
        (model->tasks.items[member].is_ended ||
         (model->is_cut_short && is_closing_site(model, self->team, last_site))))
        count--;
    return count;
}

/* Threads that are cut short count only if all are. After a cancellation the others need not agree,
 * since it may reach one thread before a barrier and another after it. */
static uint32_t count_team_barriers(barrier_counter *counter)
{
    const og_model *model = counter->model;
    const og_team *team = counter->team;
    uint32_t max_of_cut = 0;
    uint32_t max = 0;
    uint32_t min = UINT32_MAX;
    bool do_entries_agree = true;
    for (uint32_t m = 0; m < team->member_count; m++) {
        const uint32_t member = model->members[team->first_member + m];
        const uint32_t entered = counter->entered;
        const uint32_t count = count_barriers(counter, member);
        do_entries_agree &= !m || counter->entered == entered;
        if (model->tasks.items[member].is_ended) {
            max = OG_MAX(max, count);
            min = OG_MIN(min, count);
        } else {
            max_of_cut = OG_MAX(max_of_cut, count);
        }
    }
    counter->do_threads_agree = min >= max || counter->is_cancelled;
    /* A window may end just after a barrier, which then seems to close some threads' region. */
    if (min < max && og_process_around(model, model->members[team->first_member])->window.is_cut)
        counter->do_threads_agree |= do_entries_agree;
    return min == UINT32_MAX ? max_of_cut : max;
}

uint32_t og_count_barriers(const og_model *model, const og_team *team, const og_edits *edits)
{
    return count_team_barriers(&(barrier_counter){model, team, .edits = edits});
}

static void check_barriers(void *state, og_model *model, og_diagnosis *faults)
{
    const teams_state *self = state;
    if (model->has_unnamed_waits)
        og_infer_waits(model, faults);
    for (size_t index = 0; index < model->teams.count; index++) {
        og_team *team = &model->teams.items[index];
        const og_action fork = {.thread = self->fork_threads.items[index]};
        if (fork.thread == OG_NONE)
            continue;
        barrier_counter counter = {model, team, .edits = NULL};
        team->barriers = count_team_barriers(&counter);
        if (counter.do_threads_agree)
            continue;
        og_report_action(model, faults, OG_UNBALANCED_REGION, team->owner, &fork,
                         " starts a team whose threads pass unequally many barriers");
        model->tasks.items[team->owner].is_incomplete = true;
        team->is_incomplete = true;
    }
}

static void free_state(void *state)
{
    teams_state *self = state;
    og_id_map_free(&self->teams);
    OG_FREE(self->members.items, self->fork_threads.items);
}

const og_paradigm og_teams_paradigm = {
    .state_bytes = sizeof(teams_state),
    .record_kinds = OG_KIND(OG_MEMBER) | OG_KIND(OG_FORK) | OG_KIND(OG_JOIN) |
                    OG_KIND(OG_OWNS_TEAM) | OG_KIND(OG_TEAM_SITE),
    .record = take_record,
    .end_process = end_process,
    .complete = complete,
    .checks = {check_barriers},
    .free_state = free_state,
};
