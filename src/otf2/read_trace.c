/* Schedules the locations of an open archive, and their chunks, on threads.
 *
 * The threads on one location decode chunks in parallel, and take turns at checking and translating
 * them. Two threads keep a location busy; more join them only if no location is left to open.
 * Output is committed in order, by whichever thread finds it due, so the result does not depend on
 * the threads. */
#include "base/threads.h"
#include "otf2/location_reader.h"

#include <sys/resource.h>

enum {
    MAX_READERS = 32, /* more would only wait for the commits */
    MAX_AHEAD = 1024, /* locations that may be open while an earlier one is not committed */
    THREADS_PER_LOCATION = 2,
    SPARE_DESCRIPTORS = 16,
    DESCRIPTORS_PER_READER = 2,
    /* Each thread holds a chunk, and its events at several times that size. */
    MAX_BYTES_IN_CHUNKS = 64 << 20,
    /* Of output. While the commits set the pace, reading further ahead would only take memory. */
    MAX_QUEUED_BYTES = 16 << 20,
};

/* One location's progress. The scheduler's lock guards all fields but `reader`. */
typedef struct {
    og_location_reader reader;
    bool is_closed;
    uint64_t chunk_count, chunks_begun, chunks_done;
    OG_ARRAY(og_bytes) outputs;
    size_t outputs_committed;
} location_job;

typedef struct {
    og_trace *trace;
    og_reading reading;
    unsigned losses_of_definitions;

    og_nesting nesting; /* belongs to the thread that commits */

    /* The lock guards the rest. Every function below is called with it held. */
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    size_t due, next;              /* the first location to commit, and the first to open */
    location_job *jobs[MAX_AHEAD]; /* a ring buffer, by location */
    size_t being_opened, queued_bytes;
    bool is_committing, is_stopped;
} scheduler;

static location_job *job_at(const scheduler *self, size_t index)
{
    return self->jobs[index % MAX_AHEAD];
}

static unsigned losses_in(const og_diagnosis *diagnosis)
{
    return diagnosis->losses | diagnosis->has_unreadable_events * OG_LOST_MEANING;
}

static void add_diagnosis(scheduler *self, const og_location_reader *reader)
{
    if (reader->location->starts_process) {
        og_nesting_end_process(&self->nesting);
        self->trace->process_losses = self->losses_of_definitions;
    }
    self->trace->process_losses |=
        losses_in(&reader->diagnosis) | losses_in(&reader->sink_diagnosis);
    og_diagnosis_merge(self->trace->diagnosis, &reader->sink_diagnosis);
    og_diagnosis_merge(self->trace->diagnosis, &reader->diagnosis);
    og_dangling_merge(&self->trace->dangling, &reader->dangling);
    og_nesting_merge(&self->nesting, &reader->nesting);
    uint64_t events = 0;
    for (og_topic topic = 0; topic < OG_TOPIC_COUNT; topic++) {
        self->trace->topics[topic] += reader->topics[topic];
        events += reader->topics[topic];
    }
    /* Some tracers define a location that has only metrics as a thread. */
    if (reader->location->is_thread && events && events == reader->topics[OG_TOPIC_METRICS])
        self->trace->diagnosis->facts.threads--;
}

static void commit_output(scheduler *self, location_job *due)
{
    const og_event_sink *sink = self->reading.sink;
    const og_bytes output = due->outputs.items[due->outputs_committed++];
    bool goes_on = !self->is_stopped;
    pthread_mutex_unlock(&self->lock);
    if (goes_on)
        goes_on = sink->commit(sink->data, due->reader.location, &output);
    free(output.items);
    pthread_mutex_lock(&self->lock);
    self->is_stopped = !goes_on;
    self->queued_bytes -= output.count;
    pthread_cond_broadcast(&self->has_changed);
}

static void end_job(scheduler *self, location_job *due)
{
    /* After a stop, how far each thread has read is a matter of chance, so nothing more is
     * reported. */
    const bool counts = !self->is_stopped;
    self->due++;
    pthread_cond_broadcast(&self->has_changed);
    pthread_mutex_unlock(&self->lock);
    if (counts)
        add_diagnosis(self, &due->reader);
    og_location_reader_free(&due->reader);
    OG_FREE(due->outputs.items, due);
    pthread_mutex_lock(&self->lock);
}

static void commit_what_is_due(scheduler *self)
{
    if (self->is_committing)
        return;
    self->is_committing = true;
    while (self->due < self->next) {
        location_job *due = job_at(self, self->due);
        if (due->outputs_committed < due->outputs.count)
            commit_output(self, due);
        else if (due->is_closed)
            end_job(self, due);
        else
            break;
    }
    self->is_committing = false;
    pthread_cond_broadcast(&self->has_changed);
}

/* Queues the output after a chunk, or of a location without chunks. The job may be freed on
 * return. */
static void queue_output(scheduler *self, location_job *own)
{
    const bool is_last = own->chunks_done == own->chunk_count;
    if (is_last) {
        pthread_mutex_unlock(&self->lock);
        og_close_location(&own->reader);
        pthread_mutex_lock(&self->lock);
    }
    if (!own->reader.location->is_unused)
        OG_PUSH(own->outputs, own->reader.output);
    self->queued_bytes += own->reader.output.count;
    own->reader.output = (og_bytes){0};
    own->is_closed = is_last;
    pthread_cond_broadcast(&self->has_changed);
    commit_what_is_due(self);
}

static void open_next(scheduler *self, og_workspace *workspace)
{
    const size_t index = self->next++;
    location_job *own = og_alloc(1, sizeof *own);
    self->jobs[index % MAX_AHEAD] = own;
    self->being_opened++;
    pthread_mutex_unlock(&self->lock);
    og_open_location(&own->reader, &self->reading, index, workspace);
    pthread_mutex_lock(&self->lock);
    self->being_opened--;
    own->chunk_count = own->reader.file.chunk_count;
    pthread_cond_broadcast(&self->has_changed);
    if (!own->chunk_count)
        queue_output(self, own);
}

static void read_chunk(scheduler *self, location_job *own, og_workspace *workspace)
{
    const uint64_t chunk = own->chunks_begun++;
    pthread_mutex_unlock(&self->lock);
    og_decode_in(workspace, &own->reader, chunk);
    pthread_mutex_lock(&self->lock);
    while (own->chunks_done != chunk)
        pthread_cond_wait(&self->has_changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    const bool goes_on = og_take_chunk(&own->reader, workspace);
    pthread_mutex_lock(&self->lock);
    if (!goes_on || self->is_stopped)
        own->chunk_count = own->chunks_begun;
    own->chunks_done++;
    queue_output(self, own);
}

/* The first job that has chunks left, and fewer than `max_threads` threads on it; or NULL. */
static location_job *find_job(const scheduler *self, uint64_t max_threads)
{
    for (size_t index = self->due; index < self->next; index++) {
        location_job *each = job_at(self, index);
        if (each->chunks_begun < each->chunk_count &&
            each->chunks_begun - each->chunks_done < max_threads)
            return each;
    }
    return NULL;
}

static void read_locations(void *data, size_t thread)
{
    (void)thread;
    scheduler *self = data;
    og_workspace workspace = {0};
    pthread_mutex_lock(&self->lock);
    for (;;) {
        while (self->is_committing && self->queued_bytes > MAX_QUEUED_BYTES)
            pthread_cond_wait(&self->has_changed, &self->lock);
        const bool has_unopened = self->next < self->trace->own_locations.end && !self->is_stopped;
        const bool may_open = has_unopened && self->next - self->due < MAX_AHEAD;
        location_job *found = find_job(self, THREADS_PER_LOCATION);
        if (!found && !may_open)
            found = find_job(self, MAX_READERS);
        if (found)
            read_chunk(self, found, &workspace);
        else if (may_open)
            open_next(self, &workspace);
        else if (has_unopened || self->being_opened)
            pthread_cond_wait(&self->has_changed, &self->lock);
        else
            break;
    }
    pthread_mutex_unlock(&self->lock);
    og_workspace_free(&workspace);
}

static size_t count_readers(const og_trace *trace)
{
    size_t max = OG_MIN(og_threads(), (size_t)MAX_READERS);
    max = OG_MIN(max, MAX_BYTES_IN_CHUNKS / trace->anchor.event_chunk_bytes);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        const rlim_t usable = files.rlim_cur - OG_MIN(files.rlim_cur, (rlim_t)SPARE_DESCRIPTORS);
        max = OG_MIN(max, usable / DESCRIPTORS_PER_READER);
    }
    return OG_MAX(max, (size_t)1);
}

void og_trace_read(og_trace *trace, const og_event_sink *sink)
{
    scheduler self = {
        .trace = trace,
        .reading = {trace, sink, .lock = PTHREAD_MUTEX_INITIALIZER},
        .losses_of_definitions = trace->diagnosis->losses,
        .due = trace->own_locations.first,
        .next = trace->own_locations.first,
        .nesting = {.definitions = &trace->definitions, .diagnosis = trace->diagnosis},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_changed = PTHREAD_COND_INITIALIZER,
    };
    trace->process_losses = self.losses_of_definitions;
    og_decoder_init(&self.reading.decoder, &trace->definitions, &sink->needs);
    const size_t readers = count_readers(trace);
    og_parallel_for(readers, readers, read_locations, &self);
    og_nesting_end_process(&self.nesting);
    og_decoder_free(&self.reading.decoder);
    pthread_cond_destroy(&self.has_changed);
    pthread_mutex_destroy(&self.lock);
    pthread_mutex_destroy(&self.reading.lock);
}
