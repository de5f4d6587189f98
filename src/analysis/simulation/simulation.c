#include "analysis/simulation/simulation.h"

#include "analysis/simulation/scheduler.h"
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
    int64_t free_cores;  /* below 0 if a job that waited without a core has taken one */
    uint32_t kept_cores; /* free ones that no ready node gets for now */
    bool is_listed;
} pool;

typedef struct {
    uint32_t first_waiter, last_waiter; /* jobs plus one, or 0 */
    uint32_t holders;                   /* several if they read, or to break a deadlock */
    bool is_read;
} lock;

typedef struct og_scheduler {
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
    size_t pool_count;
    bool finds_peak;
    og_column ns_by_busy_cores;
    uint64_t latest; /* in a shard, `now` may go back */
    og_junctions junctions;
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
    uint32_t own = self->names_pools ? (uint32_t)og_take_varint(&at) : 1;
    if (own == OG_POOL_OF_JUNCTIONS && self->junctions.reach) {
        at = self->junctions.reach(self->junctions.data, at, self->now);
        if (!at)
            return;
        own = (uint32_t)og_take_varint(&at);
    }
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

static OG_INLINE uint32_t take_slot(simulation *self)
{
    if (!self->free_jobs.count) {
        OG_PUSH(self->free_jobs, (uint32_t)self->jobs.count);
        OG_PUSH(self->jobs, (job){0});
    }
    return self->free_jobs.items[--self->free_jobs.count];
}

static OG_INLINE void start_next(simulation *self, uint32_t index)
{
    pool *own = &self->pools[index];
    const unit next = own->ready.items[--own->ready.count];
    const uint32_t slot = take_slot(self);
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
        while (own->ready.count && own->free_cores > own->kept_cores)
            start_next(self, index);
        own->is_listed = false;
    }
    if (self->has_woken_first)
        og_heap_pop(&self->running);
    self->has_woken_first = false;
}

bool og_break_deadlock(simulation *self)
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

static OG_INLINE void take_event(simulation *self)
{
    self->has_woken_first = true;
    self->now = self->running.items[0].key;
    if (self->finds_peak && self->now > self->latest)
        og_add_sparse(&self->ns_by_busy_cores, self->busy_cores, self->now - self->latest);
    self->latest = OG_MAX(self->latest, self->now);
    run_job(self, self->running.items[0].value);
    start_all(self);
}

/* The caller gives the pools their cores. */
static simulation begin(uint64_t cores, size_t pool_count, uint32_t lock_count, bool finds_peak)
{
    const simulation self = {cores, .pools = og_alloc(pool_count, sizeof(pool)),
                             .locks = og_alloc(lock_count, sizeof(lock)), .pool_count = pool_count,
                             .finds_peak = finds_peak};
    self.pools[OG_POOL_WITHOUT_CORES].free_cores = OG_NONE;
    return self;
}

static uint64_t end(simulation *self, uint64_t *peak)
{
    if (peak)
        *peak = find_peak(&self->ns_by_busy_cores, self->latest);
    og_column_free(&self->ns_by_busy_cores);
    for (size_t i = 0; i < self->pool_count; i++)
        free(self->pools[i].ready.items);
    OG_FREE(self->pools, self->counters, self->listed.items, self->jobs.items, self->gangs.items,
            self->free_jobs.items, self->free_gangs.items, self->locks, self->contended.items,
            self->running.items);
    return self->latest;
}

uint64_t og_cores_of_pool(const og_dag *dag, const og_packed_dag *packed, uint64_t cores,
                          uint32_t process)
{
    if (cores != OG_TRACED_THREADS)
        return cores;
    return OG_MAX(packed->has_one_pool ? dag->usage.threads : dag->processes.items[process].threads,
                  OG_MAX(packed->default_threads, 1U));
}

uint64_t og_simulate(const og_dag *dag, const og_packed_dag *packed, uint64_t cores, uint64_t *peak)
{
    if (og_is_shard(dag))
        return og_simulate_shards(dag, packed, cores, peak);
    simulation self = begin(cores, dag->processes.count + 1, dag->lock_count, peak);
    self.counters = og_alloc(packed->counters, sizeof(uint32_t));
    self.names_pools = packed->names_pools;
    for (uint32_t i = 0; i < dag->processes.count; i++)
        self.pools[i + 1].free_cores = (int64_t)og_cores_of_pool(dag, packed, cores, i);
    OG_EACH (source, packed->sources)
        reach(&self, packed->bytes.items + *source);
    start_all(&self);
    while (self.running.count || og_break_deadlock(&self))
        take_event(&self);
    return end(&self, peak);
}

og_scheduler *og_scheduler_new(const og_scheduler_settings *settings)
{
    simulation *self = og_alloc(1, sizeof *self);
    *self = begin(settings->cores, 2, settings->lock_count, settings->finds_peak);
    self->names_pools = true;
    self->pools[1].free_cores = (int64_t)settings->pool_cores;
    self->junctions = settings->junctions;
    return self;
}

void og_resume_at(og_scheduler *self, const uint8_t *at, uint64_t ns)
{
    const uint32_t slot = take_slot(self);
    self->jobs.items[slot] = (job){ns, 0, at, .pool = 1, .cores = 0, .gang = OG_NONE};
    wake_at(self, ns, slot);
}

/* Whether a ready node lacks a core only because that is kept. */
static bool is_held_back(const simulation *self)
{
    return self->pools[1].ready.count && self->pools[1].free_cores > 0;
}

void og_keep_core(og_scheduler *self)
{
    self->pools[1].kept_cores++;
}

void og_release_cores(og_scheduler *self, uint32_t still_kept)
{
    static const uint8_t nothing[3 * OG_MAX_VARINT_BYTES] = {
        0}; /* a varint is read as a whole word */
    self->pools[1].kept_cores = OG_MIN(self->pools[1].kept_cores, still_kept);
    if (is_held_back(self) && !og_has_event_until(self, 0))
        og_resume_at(self, nothing, self->latest);
}

bool og_has_event_until(const og_scheduler *self, uint64_t ns)
{
    if (ns < self->latest || is_held_back(self))
        ns = self->latest;
    return self->running.count && self->running.items[0].key <= ns;
}

uint64_t og_next_event_ns(const og_scheduler *self)
{
    if (is_held_back(self))
        return self->latest;
    return self->running.count ? self->running.items[0].key : UINT64_MAX;
}

void og_take_event(og_scheduler *self)
{
    list_pool(self, 1);
    take_event(self);
}

uint64_t og_scheduler_end(og_scheduler *self, uint64_t *peak)
{
    const uint64_t ns = end(self, peak);
    free(self);
    return ns;
}
