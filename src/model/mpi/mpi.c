/* MPI: a call is a wait, and its messages and collectives are links between the ends of calls. */
#include "base/progress.h"
#include "base/text.h"
#include "model/mpi/matching.h"
#include "model/mpi_calls.h"
#include "model/paradigm.h"

enum {
    MAX_CALLS_NAMED = 3,
    NEGLIGIBLE_SHARE = 100 /* a hundredth */
};

typedef struct {
    /* Of the archive that is being read. Each reader writes to the log of its own location. */
    og_mpi_region *regions;
    og_mpi_log *logs;
    size_t log_count;
    size_t next_log; /* the first of the present process */
    og_communicators communicators;

    uint32_t task, site; /* of the call that is being collected */
    og_operations operations;
    og_matching matching;
    og_messages *messages;
    og_collectives *collectives;

    uint64_t links; /* of the whole run, once all is matched */

    og_strings calls_without_edges; /* the first few names */
    uint64_t count_without_edges;
    const char *gaps;
    bool has_calls, is_paused;
    bool names_comms; /* and thus has none if the recorder did not know the MPI */
} mpi_state;

static void free_logs(mpi_state *self, size_t end)
{
    for (; self->next_log < end; self->next_log++) {
        free(self->logs[self->next_log].steps.items);
        free(self->logs[self->next_log].calls.items);
    }
}

static og_mpi_region describe_region(const og_archive *archive, const og_region *region)
{
    const og_definitions *definitions = archive->definitions;
    og_site site = og_site_of_region(archive, region);
    site.label = og_defined(definitions, OG_DEF_STRING, region->name);
    return (og_mpi_region){site, og_traits_of_call(archive, region)};
}

static void begin_archive(void *state, const og_archive *archive)
{
    mpi_state *self = state;
    const og_definitions *definitions = archive->definitions;
    free_logs(self, self->log_count);
    self->next_log = self->log_count = 0;
    if (!archive->producer->threads)
        return;
    self->regions = og_resize(self->regions, definitions->regions.count, sizeof *self->regions);
    for (size_t i = 0; i < definitions->regions.count; i++)
        self->regions[i] = describe_region(archive, &definitions->regions.items[i]);
    free(self->logs);
    self->log_count = definitions->locations.count;
    self->logs = og_alloc(self->log_count, sizeof *self->logs);
    og_read_communicators(&self->communicators, archive);
    og_current_progress->ranks = self->communicators.ranks_in_worlds;
    self->names_comms = archive->producer->threads->read_comm_name;
}

static og_mpi_log *log_of(const mpi_state *self, const og_archive *archive,
                          const og_location *location)
{
    return &self->logs[location - archive->definitions->locations.items];
}

static void *open_location(const void *state, og_translator *out, og_record_kind own_kind)
{
    const mpi_state *self = state;
    if (!self->log_count)
        return NULL;
    return og_open_mpi_reader(out, self->regions, own_kind,
                              &log_of(self, out->archive, out->location)->steps);
}

static void add_name(og_strings *names, const char *name)
{
    OG_EACH (known, *names)
        if (strcmp(*known, name) == 0)
            return;
    if (names->count <= MAX_CALLS_NAMED)
        OG_PUSH(*names, og_copy(name));
}

static void note_call_without_edges(mpi_state *self, const og_names *names)
{
    self->count_without_edges++;
    add_name(&self->calls_without_edges,
             og_string_at(&names->strings, og_site_at(names, self->site).label));
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    mpi_state *self = state;
    og_model *model = collector->model;
    if (record->detail < OG_CALL_ENDS)
        self->task = og_task_named(collector, record->task);
    const uint32_t task = self->task;
    self->is_paused |= record->detail == OG_RECORDING_PAUSED;
    if (task == OG_NONE || record->detail == OG_RECORDING_PAUSED)
        return;
    if (record->detail < OG_CALL_ENDS) {
        self->site = record->site;
        self->has_calls = true;
        self->gaps = collector->archive->producer->threads->mpi_gaps;
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_BEGIN, record, 0);
        return;
    }
    uint32_t point = 0;
    if (record->detail == OG_CALL_ENDS_WITH_STEPS) {
        og_mpi_log *log = log_of(self, collector->archive, collector->location);
        point = og_add_call(model);
        OG_PUSH(log->calls, (og_mpi_call){point, self->site});
    } else if (record->detail == OG_CALL_LACKS_EDGES) {
        note_call_without_edges(self, &model->names);
    }
    og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_END,
                  &(og_record){record->time, .site = OG_NONE}, point);
}

/* EZTrace writes MPI_PROC_NULL, which is negative, as a peer. */
static bool is_with_nobody(const og_operation *operation)
{
    return (operation->kind == OG_STEP_SEND || operation->kind == OG_STEP_RECEIVE) &&
           operation->peer > INT32_MAX;
}

static void note_mismatch(og_matching *matching, const og_operation *operation, const char *what)
{
    og_note_mismatch(&matching->mismatches, (og_global_point){matching->process, operation->start},
                     operation->site, "%s", what);
}

static void match(mpi_state *self, const og_operation *operation, const og_membership *own)
{
    og_matching *matching = &self->matching;
    if (own->rank == OG_NONE)
        note_mismatch(matching, operation,
                      "the trace does not list it among the members of its communicator");
    else if (operation->kind == OG_STEP_SEND || operation->kind == OG_STEP_RECEIVE)
        og_add_message(self->messages, matching, operation, own);
    else
        og_add_collective(self->collectives, matching, operation, own);
}

static void make_matchers(mpi_state *self)
{
    if (!self->messages) {
        self->messages = og_messages_new();
        self->collectives = og_collectives_new();
    }
}

/* `process` counts within the archive. */
static void match_all(mpi_state *self, uint32_t process)
{
    make_matchers(self);
    og_membership own = {0};
    uint64_t comm = UINT64_MAX; /* that `own` is of */
    OG_EACH (operation, self->operations) {
        if (operation->kind == OG_STEP_REQUEST)
            note_mismatch(&self->matching, operation, "its request is never completed");
        if (!og_step_has_peer(operation->kind) || is_with_nobody(operation))
            continue;
        if (operation->kind == OG_STEP_ON_WINDOW) {
            own = og_membership_in_window(&self->communicators, operation->comm, process);
            comm = UINT64_MAX;
        } else if (operation->comm != comm) {
            own = og_membership_in(&self->communicators, operation->comm, process);
            comm = operation->comm;
        }
        match(self, operation, &own);
    }
}

static void end_process(void *state, og_collector *collector)
{
    mpi_state *self = state;
    og_model *model = collector->model;
    if (!self->log_count || !collector->location)
        return;
    const og_location *locations = collector->archive->definitions->locations.items;
    const uint32_t process = collector->location->process;
    const size_t end = (size_t)(collector->location - locations) + 1;
    if (end <= self->next_log)
        return;
    OG_LAST(model->processes).rank = og_id_map_get(&self->communicators.ranks, process);
    self->matching.model = model;
    self->matching.process = (uint32_t)model->processes.count - 1;
    og_list_operations(&self->operations, self->logs + self->next_log, end - self->next_log);
    free_logs(self, end);
    if (self->operations.count)
        match_all(self, process);
}

static void complete(void *state, og_model *model)
{
    mpi_state *self = state;
    free(self->operations.items);
    self->operations = (og_operations){0};
    self->matching.model = model;
    make_matchers(self);
    og_finish_messages(self->messages, &self->matching);
    og_finish_collectives(self->collectives, &self->matching);
    self->messages = NULL;
    self->links = og_lay_wires(&self->matching);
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

/* Returns whether it is worth telling of operations without a match. */
static bool check_ranks(const og_communicators *run, const og_model *model, og_diagnosis *diagnosis)
{
    if (run->has_several_launches)
        og_add_caveat(diagnosis, "an estimate: the folder holds several launches, whose ranks are "
                                 "grouped by their names; record each into a folder of its own");
    if (run->has_divided_launches) {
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
    return !model->is_one_archive;
}

static void explain_gaps(const mpi_state *self, const og_model *model, og_diagnosis *diagnosis)
{
    char *gaps = og_first_text(model->analysers, self->gaps ? og_copy(self->gaps) : NULL);
    if (!gaps)
        return;
    og_add_caveat(diagnosis, "a lower bound if the program uses what this producer omits, "
                             "such as MPI_Irecv, MPI_Sendrecv or fences");
    og_set_cause(diagnosis, OG_UNMATCHED_MESSAGE, "%s", gaps);
    og_add_advice(diagnosis, OG_UNMATCHED_MESSAGE, "use otter-graph record, or Score-P");
    free(gaps);
}

static void check(void *state, og_model *model, og_diagnosis *diagnosis)
{
    mpi_state *self = state;
    const og_analysers *analysers = model->analysers;
    if (!og_any(analysers, self->has_calls))
        return;
    if (!model->is_one_archive)
        og_pool_communicators(&self->communicators, analysers);
    diagnosis->has_mpi_calls = true;
    diagnosis->has_mpi_gaps = og_any(analysers, self->gaps);
    model->lacks_links |=
        og_sum(analysers, self->matching.mismatches.count + self->count_without_edges) >
        self->links / NEGLIGIBLE_SHARE;
    if (og_any(analysers, self->names_comms) && !self->communicators.ranks_seen) {
        model->lacks_links = true;
        og_add_caveat(diagnosis, "a lower bound: no messages are recorded, as the recorder was "
                                 "not built for this MPI or saw no MPI_Init");
        return;
    }
    if (check_ranks(&self->communicators, model, diagnosis)) {
        og_report_mismatches(&self->matching.mismatches, model, diagnosis);
        if (og_any(analysers, self->matching.has_shared_channel))
            og_add_caveat(diagnosis, "an estimate: threads of one rank share a tag, so their "
                                     "messages are paired in the order of their calls");
    }
    name_calls_without_edges(self, model, diagnosis);
    if (og_any(analysers, self->is_paused))
        og_add_caveat(diagnosis, "an estimate: recording was switched off for a while, which may "
                                 "hide messages");
    explain_gaps(self, model, diagnosis);
}

static void free_state(void *state)
{
    mpi_state *self = state;
    if (self->messages) {
        og_messages_free(self->messages);
        og_collectives_free(self->collectives);
    }
    free(self->operations.items);
    free_logs(self, self->log_count);
    free(self->logs);
    free(self->regions);
    og_strings_free(&self->calls_without_edges);
    og_communicators_free(&self->communicators);
}

const og_paradigm og_mpi_paradigm = {
    .state_bytes = sizeof(mpi_state),
    .begin_archive = begin_archive,
    .open = open_location,
    .event = og_read_mpi_event,
    .close = og_close_mpi_reader,
    .record = take_record,
    .end_process = end_process,
    .complete = complete,
    .check = check,
    .free_state = free_state,
};
