/* A greedy scheduler: no core is idle while a node is ready. It costs nothing to start a node, a
 * started node keeps its core, and the node that became ready last goes first. */
#include "analysis/predict.h"

#include "analysis/script.h"
#include "analysis/stats.h"
#include "base/heap.h"
#include "base/threads.h"

/* Each holds a counter for every wait. */
enum {
    MAX_THREADS = 4
};

/* A node that is ready or, of a team node, one thread. */
typedef struct {
    const uint8_t *at; /* its weight */
    uint32_t counter;  /* of a team; else OG_NONE */
    uint32_t thread;
} unit;

/* A unit on a core. */
typedef struct {
    uint64_t start, length;
    const uint8_t *at;
    uint32_t counter, threads; /* of a team */
    bool is_ending;            /* when it next wakes; or else it then creates a child */
} job;

typedef struct {
    /* The edges that have reached a node or, of a team node, its threads that have ended. */
    uint32_t *counters;
    OG_ARRAY(unit) ready;
    OG_ARRAY(job) jobs;
    og_indices free_jobs;
    og_heap running; /* jobs, by when they next wake */
    uint64_t now;
} simulation;

static OG_INLINE void reach(simulation *self, const uint8_t *at)
{
    const uint64_t in_degree = og_take_varint(&at);
    uint32_t team_counter = OG_NONE;
    if (in_degree == OG_TEAM_IN_SCRIPT)
        team_counter = (uint32_t)og_take_varint(&at);
    else if (in_degree > 1 && ++self->counters[og_take_varint(&at)] < in_degree)
        return;
    OG_PUSH(self->ready, (unit){at, team_counter, 0});
}

/* Creates the children that are due. Returns when the job next wakes. */
static OG_INLINE uint64_t create_children(simulation *self, job *each)
{
    for (;;) {
        const uint64_t after_offset = og_take_varint(&each->at);
        og_prefetch_successor(each->at);
        each->is_ending = !after_offset;
        if (each->is_ending)
            return each->start + each->length;
        if (after_offset - 1 > self->now - each->start)
            return each->start + after_offset - 1;
        reach(self, og_take_successor(&each->at));
    }
}

static OG_INLINE void end_job(simulation *self, const job *each)
{
    if (each->threads > 1 && ++self->counters[each->counter] < each->threads)
        return;
    for (const uint8_t *at = each->at; !og_is_end_of_list(at);)
        reach(self, og_take_successor(&at));
}

/* Of a team's threads only the longest is known, so the others share the rest evenly. */
static void start_thread(simulation *self, unit started, job *each)
{
    each->counter = started.counter;
    each->threads = (uint32_t)og_take_varint(&each->at);
    const uint64_t work = og_take_varint(&each->at);
    const uint64_t others = each->threads - 1;
    const uint64_t left = others - started.thread;
    const uint64_t rest = work - OG_MIN(work, each->length);
    if (started.thread && others)
        each->length = rest / others + (left < rest % others);
    if (left)
        OG_PUSH(self->ready, (unit){started.at, started.counter, started.thread + 1});
}

static OG_INLINE void start_next(simulation *self)
{
    const unit *next = &self->ready.items[--self->ready.count];
    if (!self->free_jobs.count) {
        OG_PUSH(self->free_jobs, (uint32_t)self->jobs.count);
        OG_PUSH(self->jobs, (job){0});
    }
    const uint32_t slot = OG_LAST(self->free_jobs);
    job *each = &self->jobs.items[slot];
    each->start = self->now;
    each->at = next->at;
    each->length = og_take_varint(&each->at);
    each->threads = 1;
    if (next->counter != OG_NONE)
        start_thread(self, *next, each);
    const uint64_t wake = create_children(self, each);
    if (!each->length) {
        end_job(self, each);
        return;
    }
    self->free_jobs.count--;
    og_heap_push(&self->running, (og_heap_entry){wake, 0, slot});
}

static OG_INLINE void wake_next(simulation *self)
{
    const og_heap_entry woken = og_heap_pop(&self->running);
    job *each = &self->jobs.items[woken.value];
    self->now = woken.key;
    if (each->is_ending) {
        end_job(self, each);
        OG_PUSH(self->free_jobs, woken.value);
        return;
    }
    reach(self, og_take_successor(&each->at));
    og_heap_push(&self->running, (og_heap_entry){create_children(self, each), 0, woken.value});
}

static OG_INLINE uint64_t run_ready(simulation *self, uint64_t cores)
{
    self->now = 0;
    while (self->ready.count || self->running.count) {
        if (self->ready.count && self->running.count < cores)
            start_next(self);
        else
            wake_next(self);
    }
    return self->now;
}

static uint64_t simulate(const og_script *script, uint64_t cores)
{
    simulation self = {.counters = og_alloc(script->counters, sizeof(uint32_t))};
    uint64_t longest = 0;
    OG_EACH (source, script->sources) {
        reach(&self, script->bytes.items + source->place);
        if (source != &OG_LAST(script->sources) && source[1].process == source->process)
            continue;
        const uint64_t time = run_ready(&self, cores);
        longest = OG_MAX(longest, time);
    }
    free(self.counters);
    free(self.ready.items);
    free(self.jobs.items);
    free(self.free_jobs.items);
    free(self.running.items);
    return longest;
}

typedef struct {
    og_script script;
    og_predictions predictions;
} predictor;

/* The slowest, with the most cores, goes first. */
static void predict_one(void *data, size_t index)
{
    const predictor *self = data;
    og_prediction *each = &self->predictions.items[self->predictions.count - 1 - index];
    each->time_ns = self->script.max_process_work_ns;
    if (each->cores > 1)
        each->time_ns = simulate(&self->script, each->cores);
    each->speedup = og_ratio(self->script.max_process_work_ns, each->time_ns);
}

og_predictions og_predict(const og_weights *weights, const uint64_t *cores, size_t core_count)
{
    predictor self = {.script = og_script_of(weights)};
    for (size_t i = 0; i < core_count; i++)
        OG_PUSH(self.predictions, (og_prediction){.cores = cores[i]});
    og_share_work(core_count, MAX_THREADS, predict_one, &self);
    og_script_free(&self.script);
    return self.predictions;
}
