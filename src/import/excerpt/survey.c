/* The first pass: which tasks, teams and barriers does the span need? */
#include "import/excerpt/excerpt.h"
#include "import/records/mpi.h"

enum {
    MAX_SECONDS_APART = 10 /* for processes of one archive to be taken to share their clock */
};

/* A team that the thread has forked, or is a member of. */
typedef struct {
    uint64_t task, team, since;
    uint64_t barriers, barrier_since;
    og_kept_barriers kept;
    bool is_fork, is_at_barrier, is_in_unnamed_wait;
} open_team;

typedef struct {
    og_task_finder finder;
    og_excerpt_process *process;
    og_clock_identity clock, first_clock;
    uint64_t origin; /* of the first process */
    size_t first_page;
    OG_ARRAY(open_team) teams;
    uint64_t call_since;
    uint32_t threads_with_steps;
    bool has_steps;
    uint64_t running;
    og_record last_step; /* the last that makes a node, before the span */
    bool ends_barrier, has_reached_span, has_next_step;
} survey;

OG_COMPARATOR(compare_times, uint64_t, OG_COMPARE(*a, *b))

static void keep(survey *self, uint64_t task)
{
    if (task != OG_NO_TASK)
        og_page_of(&self->finder, task)->is_kept |= og_bit_of(task);
}

static bool touches_span(const survey *self, uint64_t from, uint64_t to)
{
    return from <= self->process->kept.to && to >= self->process->kept.from;
}

static void leave_barrier(const survey *self, open_team *team, uint64_t time)
{
    if (team->is_at_barrier && touches_span(self, team->barrier_since, time))
        team->kept =
            (og_kept_barriers){OG_MIN(team->kept.first, team->barriers - 1), team->barriers};
    team->is_at_barrier = false;
}

static void leave_team(survey *self, uint64_t time)
{
    open_team *left = &self->teams.items[--self->teams.count];
    leave_barrier(self, left, time);
    if (!touches_span(self, left->since, time))
        return;
    og_kept_barriers *all = og_keep_team(&self->finder, left->team);
    *all =
        (og_kept_barriers){OG_MIN(all->first, left->kept.first), OG_MAX(all->end, left->kept.end)};
    keep(self, left->task);
}

static void note_late_end(const survey *self, uint64_t start, uint64_t end)
{
    const og_excerpt_process *process = self->process;
    if (start <= process->kept.to && end > process->kept.to)
        OG_PUSH(self->finder.excerpt->late_ends_ns,
                (uint64_t)((double)(end - process->kept.to) * 1e9 /
                           (double)og_ns_to_ticks(1000000000, process->ticks_per_second)));
}

static void follow_teams(survey *self, const og_record *record)
{
    open_team *own = self->teams.count ? &OG_LAST(self->teams) : NULL;
    const bool is_of_member = own && !own->is_fork && own->task == record->task;
    if (record->kind == OG_MEMBER || record->kind == OG_FORK) {
        OG_PUSH(self->teams,
                (open_team){record->task, record->other, record->time, .kept = {UINT64_MAX, 0},
                            .is_fork = record->kind == OG_FORK});
    } else if (record->kind == OG_JOIN ? own && own->is_fork
                                       : record->kind == OG_END && is_of_member) {
        leave_team(self, record->time);
    } else if (is_of_member && record->kind == OG_WAIT_BEGIN && record->detail == OG_WAIT_BARRIER) {
        own->barriers++;
        own->barrier_since = record->time;
        own->is_at_barrier = true;
    } else if (is_of_member && record->kind == OG_WAIT_BEGIN) {
        own->barrier_since = record->time;
        own->is_in_unnamed_wait = og_is_unnamed_wait(record);
    } else if (is_of_member && record->kind == OG_WAIT_END) {
        if (own->is_in_unnamed_wait)
            note_late_end(self, own->barrier_since, record->time);
        own->is_in_unnamed_wait = false;
        leave_barrier(self, own, record->time);
    }
}

static void count_call(const survey *self, uint64_t start, uint64_t end)
{
    og_excerpt_thread *thread = &OG_LAST(self->finder.excerpt->threads);
    thread->calls_ended += end < self->process->kept.from;
    thread->calls_begun += start <= self->process->kept.to;
    note_late_end(self, start, end);
}

/* Takes the records that matter wherever they lie. */
static void take_special(survey *self, const og_record *record)
{
    og_excerpt *excerpt = self->finder.excerpt;
    switch (record->kind) {
    case OG_CREATE:
        excerpt->has_tasks |= !(record->detail & OG_IS_PHASE);
        break;
    case OG_SYNC_BEGIN:
        if (record->detail != OG_CONDITION_WAIT && record->detail != OG_CONDITION_SIGNAL)
            keep(self, record->task);
        break;
    case OG_CREATE_THREAD: /* all pthreads stay, for their number and for which run together */
    case OG_JOIN_THREAD:
    case OG_AWAIT_THREAD:
        keep(self, record->other);
        keep(self, record->task);
        break;
    case OG_BEGIN_THREAD:
    case OG_INITIAL:
    case OG_SPAWN:
    case OG_CHILD_WAIT_BEGIN:
        keep(self, record->task);
        break;
    case OG_MPI_BEGIN:
        self->call_since = record->time;
        excerpt->is_unfit |= record->task == OG_NO_TASK;
        break;
    case OG_MPI_END:
        count_call(self, self->call_since, record->time);
        break;
    case OG_MPI_CALL:
        count_call(self, record->time, record->time + record->other);
        excerpt->is_unfit |= record->task == OG_NO_TASK;
        break;
    case OG_MPI_STEPS:
        /* The operations of several threads would have to be counted in the order of time. */
        excerpt->is_unfit |= !self->has_steps && self->threads_with_steps++;
        self->has_steps = true;
        break;
    case OG_STOP: /* who waits for whom may follow from anything before */
        excerpt->is_unfit |= record->time <= self->process->kept.to;
        break;
    case OG_SLICE:
    case OG_DEVICE:
        excerpt->is_unfit = true;
        break;
    default:
        follow_teams(self, record);
    }
}

static void place_by_guess(survey *self, uint64_t time)
{
    og_excerpt *excerpt = self->finder.excerpt;
    const uint64_t rate = self->process->ticks_per_second;
    const uint64_t apart = OG_MAX(time, self->origin) - OG_MIN(time, self->origin);
    if (!self->finder.process) {
        self->origin = time;
        self->first_clock = self->clock;
    } else if (self->clock.key == self->first_clock.key &&
               (self->clock.trust != OG_CLOCK_IS_UNKNOWN || apart / MAX_SECONDS_APART < rate)) {
        time = self->origin;
    }
    og_place_process(excerpt, (uint32_t)self->finder.process,
                     (og_ticks){og_saturating_add(time, og_ns_to_ticks(excerpt->from_ns, rate)),
                                og_saturating_add(time, og_ns_to_ticks(excerpt->to_ns, rate))});
}

static bool makes_node(og_record_kind kind)
{
    return kind == OG_CREATE || (kind >= OG_WAIT_BEGIN && kind <= OG_PHASE_END) ||
           kind == OG_FORK || kind == OG_JOIN || kind == OG_JOIN_THREAD || kind == OG_SYNC_BEGIN ||
           kind == OG_SYNC_END || kind == OG_MPI_BEGIN || kind == OG_MPI_END || kind == OG_MPI_CALL;
}

/* The record must be the last that makes a node. Returns its time. */
static uint64_t keep_bound(survey *self, const og_record *record, bool is_at_barrier)
{
    if (record->kind == OG_CREATE)
        keep(self, record->other);
    if (record->kind == OG_FORK || record->kind == OG_JOIN)
        og_keep_team(&self->finder, record->other);
    if (is_at_barrier && self->teams.count && OG_LAST(self->teams).task == record->task) {
        open_team *own = &OG_LAST(self->teams);
        own->kept = (og_kept_barriers){OG_MIN(own->kept.first, own->barriers - 1), own->barriers};
    }
    return record->time;
}

static bool is_at_barrier(const survey *self)
{
    return self->teams.count && OG_LAST(self->teams).is_at_barrier;
}

/* Follows the thread past the record, and notes what bounds its work at the edges. */
static void follow_thread(survey *self, const og_record *record)
{
    og_ticks *bounds = &OG_LAST(self->finder.excerpt->threads).bounds;
    /* A process is placed only at its first record that names a task. */
    if (!self->has_reached_span && self->process->is_placed &&
        record->time >= self->process->kept.from) {
        self->has_reached_span = true;
        if (makes_node(self->last_step.kind) && self->last_step.task == self->running)
            bounds->from = keep_bound(self, &self->last_step, self->ends_barrier);
    }
    const bool was_at_barrier = is_at_barrier(self);
    take_special(self, record);
    const bool is_switch = record->kind == OG_SWITCH || record->kind == OG_END;
    if (!self->has_reached_span && makes_node(record->kind)) {
        self->last_step = *record;
        self->ends_barrier = was_at_barrier && !is_at_barrier(self);
    }
    if (record->time > self->process->kept.to && !self->has_next_step &&
        (is_switch || makes_node(record->kind))) {
        self->has_next_step = true;
        if (!is_switch && record->task == self->running)
            bounds->to = keep_bound(self, record, is_at_barrier(self));
    }
    if (record->kind == OG_SWITCH || (record->kind == OG_END && record->task == self->running))
        self->running = record->other;
}

static void take_record(survey *self, const og_record *record)
{
    if (record->kind == OG_NAMESPACE)
        og_finder_add_namespace(&self->finder, record);
    if (!self->process->is_placed && og_names_task(record->kind))
        place_by_guess(self, record->time);
    follow_thread(self, record);
    const bool is_switch = record->kind == OG_SWITCH || record->kind == OG_END;
    if (record->time < self->process->kept.from) {
        if (record->kind == OG_END && record->task != OG_NO_TASK)
            og_page_of(&self->finder, record->task)->has_ended |= og_bit_of(record->task);
        if (is_switch && record->other != OG_NO_TASK)
            og_page_of(&self->finder, record->other)->has_started |= og_bit_of(record->other);
    } else if (record->time <= self->process->kept.to && og_names_task(record->kind)) {
        keep(self, record->task);
        if (og_names_other_task(record->kind))
            keep(self, record->other);
        if (record->kind >= OG_MEMBER && record->kind <= OG_TEAM_SITE)
            og_keep_team(&self->finder, record->other);
    }
}

static void take(void *data, const og_record *records, size_t count)
{
    survey *self = data;
    for (size_t i = 0; i < count && !self->finder.excerpt->is_unfit; i++)
        take_record(self, &records[i]);
}

static void end_thread(survey *self)
{
    while (self->teams.count)
        leave_team(self, UINT64_MAX);
    og_finder_begin_thread(&self->finder);
    self->has_steps = self->has_reached_span = self->has_next_step = false;
    self->running = OG_NO_TASK;
    self->last_step.kind = OG_INITIAL;
}

static void begin_thread(void *data, uint64_t location, bool is_stream)
{
    (void)location, (void)is_stream;
    survey *self = data;
    end_thread(self);
    OG_PUSH(self->finder.excerpt->threads, (og_excerpt_thread){0});
}

static void begin_process(void *data, uint32_t number, const og_process_traits *traits,
                          og_diagnosis *faults)
{
    (void)faults;
    survey *self = data;
    og_excerpt *excerpt = self->finder.excerpt;
    while (excerpt->processes.count <= number)
        OG_PUSH(excerpt->processes, (og_excerpt_process){0});
    self->process = &excerpt->processes.items[number];
    self->process->ticks_per_second = traits->ticks_per_second;
    self->finder.process = number;
    self->finder.has_namespaces = traits->has_namespaces;
    self->clock = traits->clock;
    self->first_page = excerpt->pages.count;
    self->threads_with_steps = 0;
    excerpt->is_unfit |= traits->lacks_waits || traits->window.is_cut;
}

static void end_process(void *data, bool has_losses)
{
    (void)has_losses;
    survey *self = data;
    og_excerpt *excerpt = self->finder.excerpt;
    end_thread(self);
    for (size_t i = self->first_page; i < excerpt->pages.count; i++) {
        og_task_page *page = &excerpt->pages.items[i];
        page->is_kept |= page->has_started & ~page->has_ended;
    }
}

static og_sink_size size(const void *data)
{
    (void)data;
    return (og_sink_size){0};
}

og_record_sink og_survey_sink_new(og_excerpt *excerpt, og_names *names)
{
    survey *self = og_alloc(1, sizeof *self);
    self->finder.excerpt = excerpt;
    return (og_record_sink){self, names,       begin_process, begin_thread,
                            take, end_process, size,          true};
}

void og_survey_sink_free(const og_record_sink *sink)
{
    survey *self = sink->data;
    OG_SORT(self->finder.excerpt->late_ends_ns, compare_times);
    OG_FREE(self->finder.namespaces.items, self->teams.items, self);
}
