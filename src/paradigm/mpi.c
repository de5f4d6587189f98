/* MPI: a call is a wait, and its messages and collectives are links between the ends of calls. */
#include "base/text.h"
#include "paradigm/matching.h"
#include "paradigm/mpi_calls.h"
#include "paradigm/paradigm.h"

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

    og_indices calls_without_edges; /* their names */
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

static void note_call_without_edges(mpi_state *self, const og_draft *draft)
{
    const uint32_t name = og_site_at(&draft->names, self->site).label;
    self->count_without_edges++;
    OG_EACH (known, self->calls_without_edges)
        if (strcmp(og_string_at(&draft->names.strings, *known),
                   og_string_at(&draft->names.strings, name)) == 0)
            return;
    if (self->calls_without_edges.count <= MAX_CALLS_NAMED)
        OG_PUSH(self->calls_without_edges, name);
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    mpi_state *self = state;
    og_draft *draft = collector->draft;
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
        og_add_action(collector, &draft->tasks.items[task], OG_ACTION_WAIT_BEGIN, record, 0);
        return;
    }
    uint32_t point = 0;
    if (record->detail == OG_CALL_ENDS_WITH_STEPS && !draft->omits_messages) {
        og_mpi_log *log = log_of(self, collector->archive, collector->location);
        point = og_add_call(draft);
        OG_PUSH(log->calls, (og_mpi_call){point, self->site});
    } else if (record->detail == OG_CALL_LACKS_EDGES) {
        note_call_without_edges(self, draft);
    }
    og_add_action(collector, &draft->tasks.items[task], OG_ACTION_WAIT_END,
                  &(og_record){record->time, .site = OG_NONE}, point);
}

/* EZTrace writes MPI_PROC_NULL, which is negative, as a peer. */
static bool is_with_nobody(const og_operation *operation)
{
    return (operation->kind == OG_STEP_SEND || operation->kind == OG_STEP_RECEIVE) &&
           operation->peer > INT32_MAX;
}

static void match(mpi_state *self, const og_operation *operation, const og_membership *own)
{
    og_matching *matching = &self->matching;
    if (own->rank == OG_NONE)
        og_report_unmatched(matching->draft, &matching->faults, matching->process, operation->site,
                            "the trace does not list it among the members of its communicator");
    else if (operation->kind == OG_STEP_SEND || operation->kind == OG_STEP_RECEIVE)
        og_add_message(self->messages, matching, operation, own);
    else
        og_add_collective(self->collectives, matching, operation, own);
}

/* `process` counts within the archive. */
static void match_all(mpi_state *self, uint32_t process)
{
    if (!self->messages) {
        self->messages = og_messages_new();
        self->collectives = og_collectives_new();
    }
    og_membership own = {0};
    uint64_t comm = UINT64_MAX; /* that `own` is of */
    OG_EACH (operation, self->operations) {
        if (operation->kind == OG_STEP_REQUEST)
            og_report_unmatched(self->matching.draft, &self->matching.faults,
                                self->matching.process, operation->site,
                                "its request is never completed");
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
    og_draft *draft = collector->draft;
    if (!self->log_count || !collector->location)
        return;
    const og_location *locations = collector->archive->definitions->locations.items;
    const uint32_t process = collector->location->process;
    const size_t end = (size_t)(collector->location - locations) + 1;
    if (end <= self->next_log)
        return;
    OG_LAST(draft->processes).rank = og_id_map_get(&self->communicators.ranks, process);
    self->matching.draft = draft;
    self->matching.process = (uint32_t)draft->processes.count - 1;
    og_list_operations(&self->operations, self->logs + self->next_log, end - self->next_log);
    free_logs(self, end);
    if (self->operations.count && !draft->omits_messages)
        match_all(self, process);
}

static void free_matchers(mpi_state *self)
{
    if (self->messages) {
        og_messages_free(self->messages);
        og_collectives_free(self->collectives);
    }
    self->messages = NULL;
    free(self->operations.items);
    self->operations = (og_operations){0};
}

static void complete(void *state, og_draft *draft)
{
    (void)draft;
    mpi_state *self = state;
    if (self->messages) {
        og_finish_messages(self->messages, &self->matching);
        og_finish_collectives(self->collectives, &self->matching);
    }
    free_matchers(self);
}

static void name_calls_without_edges(const mpi_state *self, const og_draft *draft,
                                     og_diagnosis *diagnosis)
{
    const og_indices *names = &self->calls_without_edges;
    og_writer list = {0};
    for (size_t i = 0; i < names->count; i++) {
        if (i)
            og_put(&list, ", ");
        if (i == MAX_CALLS_NAMED)
            og_put(&list, "and more");
        else
            og_put_shortened(&list, og_string_at(&draft->names.strings, names->items[i]), 40);
    }
    if (names->count)
        og_add_caveat(diagnosis, "a lower bound: the trace gives no edges for %s",
                      og_writer_text(&list));
    og_writer_finish(&list);
}

static void check_ranks(mpi_state *self, og_diagnosis *diagnosis)
{
    const og_communicators *run = &self->communicators;
    if (run->has_several_launches)
        og_add_caveat(diagnosis, "an estimate: the folder holds several launches, whose ranks are "
                                 "grouped by their names; record each into a folder of its own");
    if (run->ranks_seen >= run->ranks_in_worlds)
        return;
    og_add_caveat(diagnosis, "a lower bound: the trace has %s of the run's %s ranks",
                  og_grouped(run->ranks_seen).text, og_grouped(run->ranks_in_worlds).text);
    /* One archive of a recording is a whole trace of its process. */
    if (run->archive_count == 1)
        og_diagnosis_free(&self->matching.faults);
}

static void check(void *state, og_draft *draft, og_diagnosis *diagnosis)
{
    mpi_state *self = state;
    og_diagnosis *own = &self->matching.faults;
    if (!self->has_calls)
        return;
    diagnosis->has_mpi_calls = true;
    diagnosis->has_mpi_gaps = self->gaps;
    draft->lacks_links |= own->faults[OG_UNMATCHED_MESSAGE].count + self->count_without_edges >
                          draft->links.count / NEGLIGIBLE_SHARE;
    if (self->names_comms && !self->communicators.ranks_seen) {
        draft->lacks_links = true;
        og_add_caveat(diagnosis, "a lower bound: no messages are recorded, as the recorder was "
                                 "not built for this MPI or saw no MPI_Init");
        return;
    }
    check_ranks(self, diagnosis);
    og_diagnosis_merge(diagnosis, own);
    name_calls_without_edges(self, draft, diagnosis);
    if (self->is_paused)
        og_add_caveat(diagnosis, "an estimate: recording was switched off for a while, which may "
                                 "hide messages");
    if (self->gaps) {
        og_add_caveat(diagnosis, "a lower bound if the program uses what this producer omits, "
                                 "such as MPI_Irecv, MPI_Sendrecv or fences");
        og_set_cause(diagnosis, OG_UNMATCHED_MESSAGE, "%s", self->gaps);
        og_add_advice(diagnosis, OG_UNMATCHED_MESSAGE, "use otter-graph record, or Score-P");
    }
}

static void free_state(void *state)
{
    mpi_state *self = state;
    free_matchers(self);
    free_logs(self, self->log_count);
    free(self->logs);
    free(self->regions);
    free(self->calls_without_edges.items);
    og_communicators_free(&self->communicators);
    og_diagnosis_free(&self->matching.faults);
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
