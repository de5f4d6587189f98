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
    uint32_t pool;
    bool is_ending; /* when it next wakes; or else it then creates a child */
} job;

/* The cores of one process. */
typedef struct {
    OG_ARRAY(unit) ready;
    uint64_t free_cores;
    bool is_listed;
} pool;

typedef struct {
    /* The edges that have reached a node or, of a team node, its threads that have ended. */
    uint32_t *counters;
    bool names_pools;
    pool *pools;
    og_indices listed; /* the pools that may be able to start something */
    OG_ARRAY(job) jobs;
    og_indices free_jobs;
    og_heap running; /* jobs, by when they next wake */
    uint64_t now;
} simulation;

static OG_INLINE void list_pool(simulation *self, uint32_t index)
{
    if (self->pools[index].is_listed)
        return;
    self->pools[index].is_listed = true;
    OG_PUSH(self->listed, index);
}

static OG_INLINE void reach(simulation *self, const uint8_t *at)
{
    uint32_t own = 1;
    if (self->names_pools)
        own = (uint32_t)og_take_varint(&at);
    const uint64_t in_degree = og_take_varint(&at);
    uint32_t team_counter = OG_NONE;
    if (in_degree == OG_TEAM_IN_SCRIPT)
        team_counter = (uint32_t)og_take_varint(&at);
    else if (in_degree > 1 && ++self->counters[og_take_varint(&at)] < in_degree)
        return;
    OG_PUSH(self->pools[own].ready, (unit){at, team_counter, 0});
    list_pool(self, own);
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
        OG_PUSH(self->pools[each->pool].ready,
                (unit){started.at, started.counter, started.thread + 1});
}

static OG_INLINE void start_next(simulation *self, uint32_t index)
{
    pool *own = &self->pools[index];
    const unit *next = &own->ready.items[--own->ready.count];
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
    each->pool = index;
    if (next->counter != OG_NONE)
        start_thread(self, *next, each);
    const uint64_t wake = create_children(self, each);
    if (!each->length) {
        end_job(self, each);
        return;
    }
    self->free_jobs.count--;
    own->free_cores--;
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
        self->pools[each->pool].free_cores++;
        list_pool(self, each->pool);
        return;
    }
    reach(self, og_take_successor(&each->at));
    og_heap_push(&self->running, (og_heap_entry){create_children(self, each), 0, woken.value});
}

static OG_INLINE void start_all(simulation *self)
{
    while (self->listed.count) {
        const uint32_t index = self->listed.items[--self->listed.count];
        pool *own = &self->pools[index];
        while (own->ready.count && own->free_cores)
            start_next(self, index);
        own->is_listed = false;
    }
}

/* With 0 cores, each process has the threads that it had in the trace. */
static uint64_t simulate(const og_store *store, const og_script *script, uint64_t cores)
{
    const size_t pool_count = store->processes.count + 1;
    simulation self = {og_alloc(script->counters, sizeof(uint32_t)), script->names_pools,
                       .pools = og_alloc(pool_count, sizeof(pool))};
    self.pools[OG_POOL_OF_MEETINGS].free_cores = 1;
    for (size_t i = 1; i < pool_count; i++) {
        self.pools[i].free_cores = cores;
        if (!cores)
            self.pools[i].free_cores = OG_MAX(store->processes.items[i - 1].threads, 1U);
    }
    OG_EACH (source, script->sources)
        reach(&self, script->bytes.items + *source);
    for (start_all(&self); self.running.count; start_all(&self))
        wake_next(&self);
    for (size_t i = 0; i < pool_count; i++)
        free(self.pools[i].ready.items);
    free(self.pools);
    free(self.counters);
    free(self.listed.items);
    free(self.jobs.items);
    free(self.free_jobs.items);
    free(self.running.items);
    return self.now;
}

typedef struct {
    const og_store *store;
    og_script script;
    og_predictions predictions;
} predictor;

/* The slowest, with the most cores, goes first. */
static void predict_one(void *data, size_t index)
{
    const predictor *self = data;
    og_prediction *each = &self->predictions.items[self->predictions.count - 1 - index];
    each->time_ns = self->script.max_process_work_ns;
    if (each->cores > 1 || self->store->has_messages)
        each->time_ns = simulate(self->store, &self->script, each->cores);
}

og_predictions og_predict(const og_weights *weights, const uint64_t *cores, size_t core_count)
{
    predictor self = {weights->store, .script = og_script_of(weights)};
    for (size_t i = 0; i < core_count; i++)
        OG_PUSH(self.predictions, (og_prediction){.cores = cores[i]});
    og_share_work(core_count, MAX_THREADS, predict_one, &self);
    uint64_t on_one_core = self.script.max_process_work_ns;
    if (self.predictions.items && cores[0] == 1)
        on_one_core = self.predictions.items[0].time_ns;
    else if (self.store->has_messages)
        on_one_core = simulate(self.store, &self.script, 1);
    OG_EACH (each, self.predictions)
        each->speedup = og_ratio(on_one_core, each->time_ns);
    og_script_free(&self.script);
    return self.predictions;
}

og_predictions og_predict_for_one_thread_each(uint64_t span_ns, const uint64_t *cores,
                                              size_t core_count)
{
    og_predictions predictions = {0};
    for (size_t i = 0; i < core_count; i++)
        OG_PUSH(predictions, (og_prediction){cores[i], span_ns, og_ratio(span_ns, span_ns)});
    return predictions;
}

uint64_t og_simulate_traced_threads(const og_weights *weights)
{
    og_script script = og_script_of(weights);
    const uint64_t time = simulate(weights->store, &script, 0);
    og_script_free(&script);
    return time;
}
