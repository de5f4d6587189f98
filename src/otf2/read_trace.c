/* Reads the locations of an open archive in threads, and gives them to the sink in order.
 *
 * One location at a time has the turn, and its events go straight to the sink. Those of later ones
 * wait in backlogs. The thread that ends a turn also serves the finished locations after it. */
#include "base/threads.h"
#include "otf2/backlog.h"
#include "otf2/location_reader.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum {
    MAX_READERS = 32, /* more would only wait for the sink */
    MAX_AHEAD = 1024, /* locations that may wait for their turn */
    SPARE_DESCRIPTORS = 16,
    DESCRIPTORS_PER_READER = 2
};

typedef struct reading reading;

typedef struct {
    reading *all;
    size_t index;
    og_findings findings;
    og_backlog backlog;
    og_location_state state;
    bool has_turn;
} visit;

struct reading {
    og_trace *trace;
    const og_event_sink *sink;
    og_reading_plan plan;
    atomic_bool is_stopped; /* by the sink */

    /* These belong to whoever has the turn. */
    og_nesting nesting;
    uint64_t topics[OG_TOPIC_COUNT];

    /* These change under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t turn_has_moved;
    atomic_size_t turn;
    size_t next;
    visit *finished[MAX_AHEAD]; /* by index, around and around */
};

static void take_turn(visit *self)
{
    const og_event_sink *sink = self->all->sink;
    self->has_turn = true;
    sink->begin_location(sink->data, &self->all->trace->definitions.locations.items[self->index]);
    if (!og_backlog_drain(&self->backlog, sink))
        self->all->is_stopped = true;
}

static bool take_event(void *data, const og_event *event)
{
    visit *self = data;
    reading *all = self->all;
    if (!self->has_turn && all->turn == self->index && !all->is_stopped)
        take_turn(self);
    if (all->is_stopped)
        return false;
    if (!self->has_turn)
        og_backlog_add(&self->backlog, event);
    else if (!all->sink->event(all->sink->data, event))
        all->is_stopped = true;
    return true;
}

static void add_findings(reading *all, size_t index, const og_findings *findings)
{
    const og_location *locations = all->trace->definitions.locations.items;
    if (index && locations[index].process != locations[index - 1].process)
        og_nesting_end_process(&all->nesting);
    og_diagnosis_merge(all->trace->diagnosis, &findings->diagnosis);
    og_dangling_merge(&all->trace->dangling, &findings->dangling);
    og_nesting_merge(&all->nesting, &findings->nesting);
    for (og_topic topic = 0; topic < OG_TOPIC_COUNT; topic++)
        all->topics[topic] += findings->topics[topic];
}

static void end_turn(visit *self)
{
    reading *all = self->all;
    if (!self->has_turn && self->state != OG_LOCATION_ABSENT && !all->is_stopped)
        take_turn(self);
    if (self->has_turn)
        all->sink->end_location(all->sink->data,
                                self->state == OG_LOCATION_WHOLE && !all->is_stopped);
    /* How far a thread had read beyond a stop is a matter of chance, so none of that counts. */
    if (!all->is_stopped)
        add_findings(all, self->index, &self->findings);
    og_backlog_free(&self->backlog);
    og_nesting_free(&self->findings.nesting);
    og_dangling_free(&self->findings.dangling);
    og_diagnosis_free(&self->findings.diagnosis);
    free(self);
}

static void finish_visit(visit *self)
{
    reading *all = self->all;
    pthread_mutex_lock(&all->lock);
    all->finished[self->index % MAX_AHEAD] = self;
    for (visit *due = all->turn == self->index ? self : NULL; due;
         due = all->finished[all->turn % MAX_AHEAD]) {
        pthread_mutex_unlock(&all->lock);
        end_turn(due);
        pthread_mutex_lock(&all->lock);
        all->finished[all->turn++ % MAX_AHEAD] = NULL;
        pthread_cond_broadcast(&all->turn_has_moved);
    }
    pthread_mutex_unlock(&all->lock);
}

/* NULL if there is no more to read. */
static visit *begin_visit(reading *all)
{
    pthread_mutex_lock(&all->lock);
    while (all->next - all->turn >= MAX_AHEAD)
        pthread_cond_wait(&all->turn_has_moved, &all->lock);
    const size_t index = all->next;
    const bool is_over = index == all->trace->definitions.locations.count || all->is_stopped;
    all->next += !is_over;
    pthread_mutex_unlock(&all->lock);
    if (is_over)
        return NULL;
    visit *self = og_alloc(1, sizeof *self);
    self->all = all;
    self->index = index;
    self->findings.dangling.diagnosis = self->findings.nesting.diagnosis =
        &self->findings.diagnosis;
    self->findings.nesting.definitions = &all->trace->definitions;
    return self;
}

static void read_locations(void *data, size_t thread)
{
    (void)thread;
    reading *all = data;
    og_location_reader reader;
    og_location_reader_init(&reader, &all->plan);
    for (visit *next = begin_visit(all); next; next = begin_visit(all)) {
        next->state =
            og_read_location(&reader, next->index, (og_outlet){&next->findings, next, take_event});
        finish_visit(next);
    }
    og_location_reader_free(&reader);
}

static size_t count_readers(size_t locations)
{
    size_t max = MAX_READERS;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        max = OG_MIN(max, (files.rlim_cur - OG_MIN(files.rlim_cur, (rlim_t)SPARE_DESCRIPTORS)) /
                              DESCRIPTORS_PER_READER);
    return OG_MAX(OG_MIN(OG_MIN(locations, max), og_threads()), (size_t)1);
}

void og_trace_read(og_trace *trace, const og_event_sink *sink, uint64_t topics[OG_TOPIC_COUNT])
{
    reading all = {
        .trace = trace,
        .sink = sink,
        .plan = og_plan_reading(trace, &sink->needs),
        .nesting = {.definitions = &trace->definitions, .diagnosis = trace->diagnosis},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_has_moved = PTHREAD_COND_INITIALIZER,
    };
    const size_t readers = count_readers(trace->definitions.locations.count);
    og_share_work(readers, readers, read_locations, &all);
    og_nesting_end_process(&all.nesting);
    memcpy(topics, all.topics, sizeof all.topics);
    pthread_cond_destroy(&all.turn_has_moved);
    pthread_mutex_destroy(&all.lock);
}
