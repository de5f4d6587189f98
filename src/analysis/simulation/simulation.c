#include "analysis/simulation/simulation.h"

#include "base/containers/heap.h"

#include <assert.h>

typedef enum {
    PLAIN_NODE,
    FIRST_OF_GANG,
    REST_OF_GANG
} unit_kind;

/* A node, or the rest of a gang, that is ready to start. */
typedef struct {
    const uint8_t *at; /* the node's weight, in the packed DAG */
    uint32_t gang;     /* for the rest of a gang */
    uint8_t kind;
} unit;

typedef struct {
    const uint8_t *successors;      /* once its first thread has ended */
    uint64_t unstarted, unfinished; /* threads */
    uint64_t rest_ns;               /* the work of the unstarted threads */
} gang;

/* A unit that runs on a core or, for the rest of a gang, on several. */
typedef struct {
    uint64_t start, length; /* each wait for a lock moves the start on */
    const uint8_t *at;
    uint32_t pool, cores;
    uint32_t gang;        /* or OG_NONE */
    uint32_t next_waiter; /* for the same lock */
    bool has_core, wants_to_read;
} job;

/* The cores of one process. */
typedef struct {
    OG_ARRAY(unit) ready;
    int64_t free_cores; /* below 0 if a job that waited without a core has taken one */
    bool is_listed;
} pool;

typedef struct {
    uint32_t first_waiter, last_waiter; /* jobs plus one, or 0 */
    uint32_t holders;                   /* several if they read, or to break a deadlock */
    bool is_read;
} lock;

typedef struct {
    uint64_t cores;
    uint32_t *counters; /* the edges that have reached a node */
    bool names_pools;
    pool *pools;
    og_indices listed; /* the pools that may be able to start something */
    OG_ARRAY(job) jobs;
    OG_ARRAY(gang) gangs;
    og_indices free_jobs, free_gangs;
    lock *locks;
    og_indices contended; /* the locks that have, or have had, a waiter */
    og_heap running;      /* jobs, by when they next wake */
    bool has_woken_first; /* that job stays in the heap until another can replace it */
    uint64_t now;
    uint64_t busy_cores;
} simulation;

static OG_INLINE void wake_at(simulation *self, uint64_t time, uint32_t slot)
{
    if (self->has_woken_first)
        og_heap_replace_first(&self->running, (og_heap_entry){time, 0, slot});
    else
        og_heap_push(&self->running, (og_heap_entry){time, 0, slot});
    self->has_woken_first = false;
}

static OG_INLINE void list_pool(simulation *self, uint32_t index)
{
    if (self->pools[index].is_listed)
        return;
    self->pools[index].is_listed = true;
    OG_PUSH(self->listed, index);
}

static OG_INLINE void reach(simulation *self, const uint8_t *at)
{
    const uint32_t own = self->names_pools ? (uint32_t)og_take_varint(&at) : 1;
    const uint64_t head = og_take_varint(&at);
    if (head / 2 > 1 && ++self->counters[og_take_varint(&at)] < head / 2)
        return;
    OG_PUSH(self->pools[own].ready, (unit){at, OG_NONE, head % 2 * FIRST_OF_GANG});
    if (self->pools[own].free_cores > 0)
        list_pool(self, own);
}

/* Returns the gang's successors if the job was its last, and else an empty list. */
static const uint8_t *leave_gang(simulation *self, const job *ended)
{
    static const uint8_t no_successors = 0;
    gang *own = &self->gangs.items[ended->gang];
    if (ended->at)
        own->successors = ended->at;
    own->unfinished -= ended->cores;
    if (own->unfinished)
        return &no_successors;
    OG_PUSH(self->free_gangs, ended->gang);
    return own->successors;
}

static OG_INLINE void end_job(simulation *self, uint32_t slot)
{
    const job *ended = &self->jobs.items[slot];
    const uint8_t *at = ended->at;
    if (ended->gang != OG_NONE)
        at = leave_gang(self, ended);
    assert(at); /* only the rest of a gang has no list of its own */
    while (!og_is_end_of_list(at))
        reach(self, og_take_successor(&at));
    self->pools[ended->pool].free_cores += ended->cores;
    self->busy_cores -= ended->cores;
    list_pool(self, ended->pool);
    OG_PUSH(self->free_jobs, slot);
}

static void wait_for_lock(simulation *self, uint32_t slot, uint32_t number, bool keeps_core)
{
    lock *wanted = &self->locks[number];
    job *waiter = &self->jobs.items[slot];
    if (wanted->first_waiter) {
        self->jobs.items[wanted->last_waiter - 1].next_waiter = slot + 1;
    } else {
        wanted->first_waiter = slot + 1;
        OG_PUSH(self->contended, number);
    }
    wanted->last_waiter = slot + 1;
    waiter->next_waiter = 0;
    waiter->start -= self->now;
    waiter->has_core = keeps_core;
    self->pools[waiter->pool].free_cores += !keeps_core;
    list_pool(self, waiter->pool);
}

/* To the first waiter and, if that reads, to the readers just behind it. */
static void pass_lock_on(simulation *self, lock *wanted)
{
    do {
        const uint32_t slot = wanted->first_waiter - 1;
        job *waiter = &self->jobs.items[slot];
        wanted->first_waiter = waiter->next_waiter;
        wanted->holders++;
        wanted->is_read = waiter->wants_to_read;
        waiter->start += self->now;
        self->pools[waiter->pool].free_cores -= !waiter->has_core;
        wake_at(self, self->now, slot);
    } while (wanted->is_read && wanted->first_waiter &&
             self->jobs.items[wanted->first_waiter - 1].wants_to_read);
}

/* Returns whether the job goes on. */
static bool take_lock_step(simulation *self, uint32_t slot)
{
    job *each = &self->jobs.items[slot];
    each->at++; /* past the 0 in place of a target */
    const og_lock_step step = (og_lock_step)og_take_varint(&each->at);
    const uint64_t number = og_take_varint(&each->at);
    if (step == OG_STALL) {
        each->start += number * (self->cores != 1);
        return true;
    }
    lock *named = &self->locks[number];
    if (step == OG_RELEASE) {
        if (!--named->holders && named->first_waiter)
            pass_lock_on(self, named);
    } else if (named->holders && !(named->is_read && step == OG_ACQUIRE_SHARED)) {
        each->wants_to_read = step == OG_ACQUIRE_SHARED;
        wait_for_lock(self, slot, (uint32_t)number, step != OG_ACQUIRE_WITHOUT_CORE);
        return false;
    } else {
        named->is_read = step == OG_ACQUIRE_SHARED;
        named->holders++;
    }
    return true;
}

/* Does all that is due, until the job has to wait or ends. */
static OG_INLINE void run_job(simulation *self, uint32_t slot)
{
    job *each = &self->jobs.items[slot];
    while (each->at) {
        const uint8_t *at = each->at;
        const uint64_t after_offset = og_take_varint(&at);
        og_prefetch_successor(at);
        uint64_t due = each->start + each->length;
        if (after_offset)
            due = each->start + after_offset - 1;
        if (due > self->now) {
            wake_at(self, due, slot);
            return;
        }
        each->at = at;
        if (!after_offset)
            break;
        if (!og_is_end_of_list(at))
            reach(self, og_take_successor(&each->at));
        else if (!take_lock_step(self, slot))
            return;
    }
    end_job(self, slot);
}

/* Reads the gang's loops and, unless `cores` is 0, divides them among so many threads. */
static void divide_again(job *first, og_gang_shape *shape, uint64_t cores)
{
    og_division division = {shape->threads, .cores = cores};
    for (uint64_t left = shape->loops; left > 0; left--) {
        og_loop_shape loop = {.is_dynamic = og_take_varint(&first->at)};
        uint64_t *numbers[] = OG_NUMBERS_OF_LOOP(loop);
        for (size_t i = 0; i < OG_COUNT(numbers); i++)
            *numbers[i] = og_take_varint(&first->at);
        if (cores)
            og_divide_loop(&division, &loop);
    }
    if (!division.traced_ns)
        return;
    shape->threads = OG_MIN(cores, OG_MAX(division.busy_threads, shape->threads));
    first->length = OG_MAX(og_divided_ns(&division, first->length),
                           og_divided_up(shape->work_ns, shape->threads));
}

static void start_gang(simulation *self, job *first)
{
    og_gang_shape shape;
    uint64_t *numbers[] = OG_NUMBERS_OF_GANG(shape);
    for (size_t i = 0; i < OG_COUNT(numbers); i++)
        *numbers[i] = og_take_varint(&first->at);
    const bool has_all_threads = !self->cores || self->cores >= shape.threads;
    const uint64_t cores = self->cores ? self->cores : shape.default_threads;
    divide_again(first, &shape, shape.max_threads ? OG_MIN(cores, shape.max_threads) : cores);
    const uint64_t rest = og_saturating_sub(shape.work_ns, first->length);
    first->length = OG_MAX(first->length + has_all_threads * shape.queue_ns,
                           (self->cores != 1) * shape.held_ns);
    if (shape.threads == 1)
        return;
    if (!self->free_gangs.count) {
        OG_PUSH(self->free_gangs, (uint32_t)self->gangs.count);
        OG_PUSH(self->gangs, (gang){0});
    }
    first->gang = self->free_gangs.items[--self->free_gangs.count];
    self->gangs.items[first->gang] = (gang){NULL, shape.threads - 1, shape.threads, rest};
    OG_PUSH(self->pools[first->pool].ready, (unit){NULL, first->gang, REST_OF_GANG});
}

/* As many of the gang's threads as there are free cores start as one job. */
static void start_rest_of_gang(simulation *self, job *each, const unit *rest)
{
    gang *own = &self->gangs.items[rest->gang];
    pool *cores = &self->pools[each->pool];
    each->gang = rest->gang;
    each->cores = (uint32_t)OG_MIN(own->unstarted, (uint64_t)cores->free_cores);
    each->length = og_divided_up(own->rest_ns, own->unstarted);
    own->rest_ns = og_saturating_sub(own->rest_ns, each->length * each->cores);
    own->unstarted -= each->cores;
    if (own->unstarted)
        OG_PUSH(cores->ready, *rest);
}

static OG_INLINE void start_next(simulation *self, uint32_t index)
{
    pool *own = &self->pools[index];
    const unit next = own->ready.items[--own->ready.count];
    if (!self->free_jobs.count) {
        OG_PUSH(self->free_jobs, (uint32_t)self->jobs.count);
        OG_PUSH(self->jobs, (job){0});
    }
    const uint32_t slot = self->free_jobs.items[--self->free_jobs.count];
    job *each = &self->jobs.items[slot];
    *each = (job){self->now, 0, next.at, index, 1, .gang = OG_NONE};
    if (next.kind == REST_OF_GANG) {
        start_rest_of_gang(self, each, &next);
        own->free_cores -= each->cores;
        self->busy_cores += each->cores;
        wake_at(self, self->now + each->length, slot);
        return;
    }
    each->length = og_take_varint(&each->at);
    if (next.kind == FIRST_OF_GANG)
        start_gang(self, each);
    own->free_cores--;
    self->busy_cores++;
    run_job(self, slot);
}

static OG_INLINE void start_all(simulation *self)
{
    while (self->listed.count) {
        const uint32_t index = self->listed.items[--self->listed.count];
        pool *own = &self->pools[index];
        while (own->ready.count && own->free_cores > 0)
            start_next(self, index);
        own->is_listed = false;
    }
    if (self->has_woken_first)
        og_heap_pop(&self->running);
    self->has_woken_first = false;
}

/* A program may have backed off from a lock where the simulation waits for it. */
static bool break_deadlock(simulation *self)
{
    while (self->contended.count && !self->locks[OG_LAST(self->contended)].first_waiter)
        self->contended.count--;
    if (self->contended.count)
        pass_lock_on(self, &self->locks[OG_LAST(self->contended)]);
    return self->contended.count;
}

/* The greatest number of busy cores that lasts for a hundredth of the run. */
static uint64_t find_peak(const og_column *ns_by_busy_cores, uint64_t whole_ns)
{
    uint64_t peak = ns_by_busy_cores->count;
    for (uint64_t ns = 0; peak && ns <= whole_ns / 100;)
        ns += og_get(ns_by_busy_cores, --peak);
    return peak;
}

uint64_t og_simulate(const og_dag *dag, const og_packed_dag *packed, uint64_t cores, uint64_t *peak)
{
    const size_t pool_count = dag->processes.count + 1;
    simulation self = {cores, og_alloc(packed->counters, sizeof(uint32_t)), packed->names_pools,
                       og_alloc(pool_count, sizeof(pool)),
                       .locks = og_alloc(dag->lock_count, sizeof(lock))};
    self.pools[OG_POOL_WITHOUT_CORES].free_cores = OG_NONE;
    for (size_t i = 1; i < pool_count; i++) {
        self.pools[i].free_cores = (int64_t)cores;
        if (cores == OG_TRACED_THREADS)
            self.pools[i].free_cores =
                OG_MAX(packed->has_one_pool ? (int64_t)dag->usage.threads
                                            : dag->processes.items[i - 1].threads,
                       (int64_t)OG_MAX(packed->default_threads, 1U));
    }
    og_column ns_by_busy_cores = {0};
    OG_EACH (source, packed->sources)
        reach(&self, packed->bytes.items + *source);
    for (start_all(&self); self.running.count || break_deadlock(&self); start_all(&self)) {
        self.has_woken_first = true;
        if (peak)
            og_add_sparse(&ns_by_busy_cores, self.busy_cores, self.running.items[0].key - self.now);
        self.now = self.running.items[0].key;
        run_job(&self, self.running.items[0].value);
    }
    if (peak)
        *peak = find_peak(&ns_by_busy_cores, self.now);
    og_column_free(&ns_by_busy_cores);
    for (size_t i = 0; i < pool_count; i++)
        free(self.pools[i].ready.items);
    OG_FREE(self.pools, self.counters, self.listed.items, self.jobs.items, self.gangs.items,
            self.free_jobs.items, self.free_gangs.items, self.locks, self.contended.items,
            self.running.items);
    return self.now;
}
