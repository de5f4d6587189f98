/* A greedy scheduler: no core is idle while a node is ready. It costs nothing to start a node, a
 * started node keeps its core, and the node that became ready last goes first. */
#include "analysis/advice.h"
#include "base/heap.h"

/* A node that is ready or, of a team node, one thread. */
typedef struct {
    uint32_t node, thread;
} unit;

/* A unit on a core. */
typedef struct {
    uint64_t start, length;
    og_edges rest;       /* the edges that are still to be followed, after the onward one */
    uint32_t onward;     /* or OG_NONE */
    uint32_t next_child; /* that it creates when it next wakes, or OG_NONE if it then ends */
    uint32_t threads;    /* of its node */
} job;

typedef struct {
    const og_weights *weights;
    const og_store *store;
    /* By node: the edges that have reached it or, of a team node, its threads that have ended. */
    uint32_t *arrivals;
    OG_ARRAY(unit) ready;
    OG_ARRAY(job) jobs;
    og_indices free_jobs;
    og_heap running; /* jobs, by when they next wake */
    uint64_t now;
} simulation;

static OG_INLINE void reach(simulation *self, uint32_t node)
{
    const uint64_t in_degree = og_get(&self->store->in_degree, node);
    if (in_degree <= 1 || ++self->arrivals[node] == in_degree)
        OG_PUSH(self->ready, (unit){node, 0});
}

/* Creates the children that are due, which come in the order of their offsets. Returns when the job
 * next wakes. */
static OG_INLINE uint64_t create_children(simulation *self, job *each)
{
    og_edges ahead = each->rest;
    for (og_edge edge; og_next_edge(&ahead, &edge);) {
        const uint64_t delay = og_delay_of(self->weights, &edge, each->length);
        if (delay >= each->length)
            break;
        each->rest.children = ahead.children;
        if (delay > self->now - each->start) {
            each->next_child = edge.to;
            return each->start + delay;
        }
        reach(self, edge.to);
    }
    each->next_child = OG_NONE;
    return each->start + each->length;
}

static OG_INLINE void end_job(simulation *self, job *each)
{
    if (each->threads > 1 && ++self->arrivals[each->rest.onward.from] < each->threads)
        return;
    if (each->onward != OG_NONE)
        reach(self, each->onward);
    for (og_edge edge; og_next_edge(&each->rest, &edge);)
        reach(self, edge.to);
}

/* Of a team's threads only the longest is known, so the others share the rest evenly. */
static void start_thread(simulation *self, unit started, job *each)
{
    each->threads = og_get_index(&self->store->forest.threads, started.node);
    const uint64_t others = each->threads - 1;
    const uint64_t left = others - started.thread;
    const uint64_t work = og_get(&self->weights->work_ns, started.node);
    const uint64_t rest = work - OG_MIN(work, each->length);
    if (started.thread && others)
        each->length = rest / others + (left < rest % others);
    if (left)
        OG_PUSH(self->ready, (unit){started.node, started.thread + 1});
}

static OG_INLINE void start_next(simulation *self)
{
    const unit next = self->ready.items[--self->ready.count];
    job each = {self->now, og_weight_of(self->weights, next.node),
                og_edges_from(self->store, next.node), .threads = 1};
    each.onward = og_take_onward(&each.rest);
    if (og_kind_of(&self->store->forest, next.node) == OG_NODE_TEAM)
        start_thread(self, next, &each);
    if (!each.length) {
        end_job(self, &each);
        return;
    }
    const uint64_t wake = create_children(self, &each);
    uint32_t slot = (uint32_t)self->jobs.count;
    if (self->free_jobs.count) {
        slot = self->free_jobs.items[--self->free_jobs.count];
        self->jobs.items[slot] = each;
    } else {
        OG_PUSH(self->jobs, each);
    }
    og_heap_push(&self->running, (og_heap_entry){wake, 0, slot});
}

static OG_INLINE void wake_next(simulation *self)
{
    const og_heap_entry woken = og_heap_pop(&self->running);
    job *each = &self->jobs.items[woken.value];
    self->now = woken.key;
    if (each->next_child == OG_NONE) {
        end_job(self, each);
        OG_PUSH(self->free_jobs, woken.value);
        return;
    }
    reach(self, each->next_child);
    og_heap_push(&self->running, (og_heap_entry){create_children(self, each), 0, woken.value});
}

static uint64_t run_ready(simulation *self, uint64_t cores)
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

uint64_t og_simulate(const og_weights *weights, uint64_t cores)
{
    const og_store *store = weights->store;
    simulation self = {weights, store, .arrivals = og_alloc(store->order.count, sizeof(uint32_t))};
    uint64_t longest = 0;
    const og_range roots = og_roots_of(store);
    for (uint32_t place = roots.end; place-- > roots.first;) {
        const uint32_t root = og_child(&store->children, place);
        if (!og_get(&store->in_degree, root))
            reach(&self, root);
        if (place > roots.first && og_process_of(store, og_child(&store->children, place - 1)) ==
                                       og_process_of(store, root))
            continue;
        const uint64_t time = run_ready(&self, cores);
        longest = OG_MAX(longest, time);
    }
    free(self.arrivals);
    free(self.ready.items);
    free(self.jobs.items);
    free(self.free_jobs.items);
    free(self.running.items);
    return longest;
}
