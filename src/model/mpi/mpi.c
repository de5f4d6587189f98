/* MPI: a call is a wait, and its messages and collectives are links between the ends of calls. */
#include "base/text.h"
#include "model/mpi/matching.h"
#include "model/mpi/repeats.h"
#include "model/mpi/waits/division.h"
#include "model/mpi/waits/windows.h"
#include "model/paradigm.h"

enum {
    MAX_CALLS_NAMED = 3,
    NEGLIGIBLE_SHARE = 100 /* a hundredth */
};

typedef struct {
    uint64_t calls, calls_without_edges, window_locks, pauses;
    uint64_t links, mismatches, shared_channels, sparse_exchanges;
} mpi_totals;

typedef struct {
    mpi_totals totals;

    /* Of the present process. */
    OG_ARRAY(og_mpi_log) logs;
    OG_ARRAY(og_membership) communicators;
    uint32_t task, site; /* of the present call */
    uint64_t start;
    uint64_t in_calls; /* so far */
    bool sets_up;
    og_operations operations;

    og_matching matching;
    og_timed_accesses accesses;
    size_t timed_accesses; /* the others are of the present call */
    og_pending_operations *pending;
    og_strings calls_without_edges; /* the first few names */
    const char *gaps;
} mpi_state;

static OG_INLINE og_mpi_log *log_of_thread(mpi_state *self, uint32_t thread)
{
    if (!self->logs.count || OG_LAST(self->logs).thread != thread)
        OG_PUSH(self->logs,
                (og_mpi_log){thread, .first_communicator = (uint32_t)self->communicators.count});
    return &OG_LAST(self->logs);
}

static void add_name(og_strings *names, const char *name)
{
    OG_EACH (known, *names)
        if (strcmp(*known, name) == 0)
            return;
    if (names->count <= MAX_CALLS_NAMED)
        OG_PUSH(*names, og_copy(name));
}

/* False if no task makes the call. */
static OG_INLINE bool begin_call(mpi_state *self, og_collector *collector, const og_record *record)
{
    self->task = og_task_named(collector, record->task);
    if (self->task == OG_NONE)
        return false;
    self->site = record->site;
    self->start = record->time;
    self->sets_up = record->detail == OG_WAIT_MPI_SET_UP;
    self->accesses.count = self->timed_accesses;
    self->totals.calls++;
    self->gaps = collector->traits.mpi_gaps;
    return true;
}

static OG_INLINE void keep_times(og_matching *matching, size_t index, uint64_t start, uint64_t end)
{
    matching->point_times.count = index + 2;
    if (matching->point_times.count > matching->point_times.capacity)
        matching->point_times.items = og_grow(
            matching->point_times.items, &matching->point_times.capacity, index + 2, sizeof end);
    matching->point_times.items[index] = start;
    matching->point_times.items[index + 1] = end;
}

/* Returns the action that ends the call's wait. */
static OG_INLINE og_action end_call(mpi_state *self, og_collector *collector, uint64_t time,
                                    og_call_ending ending)
{
    og_model *model = collector->model;
    if (self->sets_up && !collector->clock->init_time)
        collector->clock->init_time = time;
    uint32_t point = 0;
    if ((ending & OG_CALL_ENDING_MASK) == OG_CALL_HAS_STEPS) {
        og_mpi_log *log = log_of_thread(self, collector->thread);
        point = og_add_call(model);
        const bool begins_outside = ending & OG_CALL_BEGINS_OUTSIDE;
        const bool ends_outside = ending & OG_CALL_ENDS_OUTSIDE;
        OG_PUSH(log->calls, (og_mpi_call){self->start - self->in_calls, begins_outside ? 0 : point,
                                          ends_outside ? 0 : point + 1, self->site, begins_outside,
                                          ends_outside});
        if (model->fits_clocks)
            keep_times(&self->matching, point - OG_LAST(model->processes).first_point, self->start,
                       time);
    } else if ((ending & OG_CALL_ENDING_MASK) == OG_CALL_LACKS_EDGES) {
        self->totals.calls_without_edges++;
        add_name(&self->calls_without_edges,
                 og_string_at(&model->names.strings, og_site_at(&model->names, self->site).label));
    }
    self->in_calls += time - self->start;
    /* The parts of a call are found by its point. */
    if (!point && model->divides_calls)
        point = og_add_call(model);
    for (; self->timed_accesses < self->accesses.count; self->timed_accesses++) {
        og_timed_access *access = &self->accesses.items[self->timed_accesses];
        *access = (og_timed_access){access->what,
                                    self->start,
                                    time,
                                    {(uint32_t)model->processes.count - 1, point, self->site}};
    }
    return (og_action){time, point, OG_NONE, collector->thread, OG_ACTION_WAIT_END, 0};
}

static void take_whole_call(mpi_state *self, og_collector *collector, const og_record *record)
{
    if (!begin_call(self, collector, record))
        return;
    const og_action end =
        end_call(self, collector, record->time + record->other, OG_CALL_HAS_STEPS);
    og_add_actions(collector, &collector->model->tasks.items[self->task],
                   (og_action){record->time, 0, record->site, collector->thread,
                               OG_ACTION_WAIT_BEGIN, record->detail},
                   &end);
}

static og_pending_operations *pending_of(mpi_state *self)
{
    if (!self->pending)
        self->pending = og_pending_operations_new();
    return self->pending;
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    mpi_state *self = state;
    if (record->kind == OG_MPI_CALL) {
        take_whole_call(self, collector, record);
    } else if (record->kind == OG_MPI_BEGIN) {
        if (begin_call(self, collector, record))
            og_add_action(collector, &collector->model->tasks.items[self->task],
                          OG_ACTION_WAIT_BEGIN, record, 0);
    } else if (record->kind == OG_MPI_END) {
        if (self->task != OG_NONE)
            og_add_actions(collector, &collector->model->tasks.items[self->task],
                           end_call(self, collector, record->time, record->detail), NULL);
    } else if (record->kind == OG_MPI_STEPS) {
        og_bytes_append(&log_of_thread(self, collector->thread)->steps, record->payload,
                        record->other);
    } else if (record->kind == OG_MPI_COMMUNICATOR) {
        log_of_thread(self, collector->thread);
        OG_PUSH(self->communicators, (og_membership){0});
        memcpy(&OG_LAST(self->communicators), record->payload, sizeof(og_membership));
    } else if (record->kind == OG_MPI_AWAIT) {
        og_pending_operation operation;
        memcpy(&operation, record->payload, sizeof operation);
        og_add_pending(pending_of(self), collector->model, og_task_named(collector, record->task),
                       &operation);
    } else if (record->kind == OG_MPI_ACCESS) {
        og_timed_access access = {0};
        memcpy(&access.what, record->payload, sizeof access.what);
        self->totals.window_locks += access.what.action == OG_LOCKS;
        if (collector->model->divides_calls)
            OG_PUSH(self->accesses, access);
    } else if (record->kind == OG_MPI_RANK) {
        OG_LAST(collector->model->processes).rank = (uint32_t)record->other;
    } else {
        self->totals.pauses++;
    }
}

static void note_mismatch(og_matching *matching, const og_operation *operation, const char *what)
{
    og_note_mismatch(&matching->mismatches, (og_global_point){matching->process, operation->start},
                     operation->site, "%s", what);
}

static void match(mpi_state *self, const og_operation *operation)
{
    og_matching *matching = &self->matching;
    const bool is_collective = operation->kind == OG_STEP_COLLECTIVE;
    const bool is_part = operation->kind == OG_STEP_PART;
    if (operation->kind == OG_STEP_REQUEST &&
        !matching->model->processes.items[matching->process].window.is_cut)
        note_mismatch(matching, operation, "its request is never completed");
    if (!og_has_envelope(operation->kind) ||
        (!is_collective && !is_part && operation->envelope.peer > INT32_MAX))
        return;
    const og_membership *own = &self->communicators.items[operation->envelope.communicator];
    if (own->rank == OG_NONE && is_collective && operation->envelope.role & OG_FREES_HANDLE)
        return;
    if (own->rank == OG_NONE)
        note_mismatch(matching, operation,
                      "the trace does not list it among the members of its communicator");
    else if (is_collective)
        og_add_collective(matching, operation, own);
    else if (is_part)
        og_add_part(matching, operation, own);
    else
        og_add_message(matching, operation, own);
}

static void end_process(void *state, og_collector *collector)
{
    mpi_state *self = state;
    const uint64_t max_calls = collector->model->max_calls_to_divide;
    collector->model->divides_calls &= !max_calls || self->totals.calls <= max_calls;
    self->matching.model = collector->model;
    self->matching.process = (uint32_t)collector->model->processes.count - 1;
    self->matching.has_windows |= collector->traits.window.is_cut || collector->traits.is_excerpt;
    OG_EACH (log, self->logs)
        log->is_cut = collector->traits.window.is_cut;
    og_list_operations(&self->operations, self->logs.items, self->logs.count);
    OG_EACH (operation, self->operations)
        match(self, operation);
    if (collector->model->divides_calls)
        og_mark_repeated_calls(&self->matching, &self->operations, self->communicators.items);
    OG_EACH (log, self->logs) {
        OG_FREE(log->steps.items, log->calls.items);
    }
    og_count_arrivals(pending_of(self), collector->model, self->communicators.items,
                      self->communicators.count, &self->operations);
    self->logs.count = self->communicators.count = self->matching.point_times.count = 0;
}

static void complete(void *state, og_model *model)
{
    mpi_state *self = state;
    og_matching *matching = &self->matching;
    OG_FREE(self->operations.items, matching->point_times.items);
    self->operations = (og_operations){0};
    matching->point_times.items = NULL;
    matching->model = model;
    matching->has_windows = og_any(model->analysers, matching->has_windows);
    if (model->is_cut_short)
        matching->pending = pending_of(self);
    if (model->divides_calls)
        og_accept_remote_needs(&matching->needs, model);
    og_finish_messages(matching);
    if (matching->pending)
        og_match_pending(matching->pending, model, self->totals.calls_without_edges);
    og_finish_collectives(matching);
    og_finish_parts(matching);
    self->totals.sparse_exchanges = matching->may_have_sparse_exchange;
    self->totals.links = model->links.count + matching->remote_links;
    self->totals.mismatches = matching->mismatches.count;
    self->totals.shared_channels = matching->has_shared_channel;
    og_add_ghost_nodes(matching);
}

static void name_calls_without_edges(mpi_state *self, const og_model *model,
                                     og_diagnosis *diagnosis)
{
    og_gather_strings(model->analysers, &self->calls_without_edges);
    og_strings names = {0};
    OG_EACH (name, self->calls_without_edges)
        add_name(&names, *name);
    og_writer list = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (i)
            og_put(&list, ", ");
        if (i == MAX_CALLS_NAMED)
            og_put(&list, "and more");
        else
            og_put_shortened(&list, names.items[i], 40);
    }
    if (names.count)
        og_add_caveat(diagnosis, "a lower bound: the trace gives no edges for %s",
                      og_writer_text(&list));
    og_writer_finish(&list);
    og_strings_free(&names);
}

/* Returns whether operations without a match are worth reporting. */
static bool check_ranks(const og_run_outline *run, og_diagnosis *diagnosis)
{
    if (run->has_several_launches)
        og_add_caveat(diagnosis, "an estimate: the folder holds several launches, whose ranks are "
                                 "grouped by their names; record each into a folder of its own");
    if (run->has_confused_launches) {
        og_diagnose(diagnosis, OG_LIMIT_EXCEEDED,
                    "the folder holds several launches, which analysers cannot tell apart");
        og_add_advice(diagnosis, OG_LIMIT_EXCEEDED,
                      "give each launch a folder of its own, or read them on one node");
        diagnosis->is_beyond_analysers = true;
        return false;
    }
    if (run->ranks_seen >= run->ranks_in_worlds)
        return true;
    og_add_caveat(diagnosis, "a lower bound: the trace has %s of the run's %s ranks",
                  og_grouped(run->ranks_seen).text, og_grouped(run->ranks_in_worlds).text);
    /* One archive of a recording is a whole trace of its process. */
    return !run->is_one_archive;
}

static void report(void *state, og_model *model, og_diagnosis *diagnosis)
{
    mpi_state *self = state;
    const mpi_totals *totals = &self->totals;
    if (!totals->calls)
        return;
    if (model->divides_calls) {
        og_add_needs_of_members(&self->matching.needs, model, &self->matching.timed_members,
                                &self->matching.listed_sources);
        self->accesses.count = self->timed_accesses;
        og_add_needs_of_accesses(&self->matching.needs, model, &self->accesses);
        og_divide_calls(model, &self->matching.needs);
    }
    diagnosis->facts.has_mpi_calls = true;
    /* No lock makes an edge. That of a window gets a caveat, as ranks may signal through it. */
    model->lacks_links |=
        totals->mismatches + og_saturating_sub(totals->calls_without_edges, totals->window_locks) >
        totals->links / NEGLIGIBLE_SHARE;
    if (model->outline.has_no_mpi_recording) {
        model->lacks_links = true;
        og_add_caveat(diagnosis, "a lower bound: no messages are recorded, as the recorder did "
                                 "not know this MPI (see record --add-mpi) or saw no MPI_Init");
        return;
    }
    if (check_ranks(&model->outline, diagnosis)) {
        og_report_mismatches(&self->matching.mismatches, model, diagnosis);
        if (totals->shared_channels)
            og_add_caveat(diagnosis, "an estimate: threads of one rank share a tag, so their "
                                     "messages are paired in the order of their calls");
    }
    name_calls_without_edges(self, model, diagnosis);
    if (totals->sparse_exchanges)
        og_add_caveat(diagnosis, "an upper bound: the trace does not say which ranks exchange data "
                                 "in an MPI_Alltoallv, so all wait for all");
    if (totals->pauses)
        og_add_caveat(diagnosis, "an estimate: recording was switched off for a while, which may "
                                 "hide messages");
    char *gaps = og_first_text(model->analysers, self->gaps ? og_copy(self->gaps) : NULL);
    diagnosis->facts.has_mpi_gaps = gaps;
    if (gaps) {
        og_add_caveat(diagnosis, "a lower bound if the program uses what this producer omits, "
                                 "such as MPI_Irecv, MPI_Sendrecv or fences");
        og_set_cause(diagnosis, OG_UNMATCHED_MESSAGE, "%s", gaps);
        og_add_advice(diagnosis, OG_UNMATCHED_MESSAGE, "use otter-graph record, or Score-P");
    }
    free(gaps);
}

static void free_state(void *state)
{
    mpi_state *self = state;
    og_pending_operations_free(self->pending);
    og_messages_free(self->matching.messages);
    og_collectives_free(self->matching.collectives);
    og_needs_free(&self->matching.needs);
    OG_FREE(self->matching.timed_members.items, self->accesses.items);
    og_listed_sources_free(&self->matching.listed_sources);
    OG_FREE(self->operations.items, self->logs.items, self->communicators.items,
            self->matching.point_times.items, self->matching.parts.items);
    og_strings_free(&self->calls_without_edges);
}

const og_paradigm og_mpi_paradigm = {
    .state_bytes = sizeof(mpi_state),
    .record_kinds = OG_KIND(OG_MPI_RANK) | OG_KIND(OG_MPI_BEGIN) | OG_KIND(OG_MPI_END) |
                    OG_KIND(OG_MPI_CALL) | OG_KIND(OG_MPI_COMMUNICATOR) | OG_KIND(OG_MPI_STEPS) |
                    OG_KIND(OG_MPI_AWAIT) | OG_KIND(OG_MPI_ACCESS) | OG_KIND(OG_RECORDING_PAUSED),
    .record = take_record,
    .end_process = end_process,
    .complete = complete,
    .total_count = sizeof(mpi_totals) / sizeof(uint64_t),
    .finish = report,
    .free_state = free_state,
};
