/* A greedy scheduler: no core is idle while a node is ready. It costs nothing to start a node, a
 * started node keeps its core, and the node that became ready last goes first. */
#include "analysis/timing.h"

/* A node on a core or, of a team node, one thread. */
typedef struct {
    uint64_t wake; /* when it next creates a child, or ends */
    uint64_t start, length;
    uint32_t node, next_edge;
} job;

typedef struct {
    const og_timing *timing;
    uint32_t *waiting; /* by node: its edges still to come, then its threads still to end */
    og_indices ready;
    OG_ARRAY(job) running; /* a heap */
    uint64_t now;
} simulation;

static inline uint32_t threads_of(const og_timing *timing, uint32_t node)
{
    return timing->is_team[node] ? OG_MAX(timing->graph->nodes.items[node].threads, 1U) : 1;
}

static inline void reach(simulation *self, uint32_t index)
{
    if (--self->waiting[index])
        return;
    const uint32_t threads = self->waiting[index] = threads_of(self->timing, index);
    for (uint32_t i = 0; i < threads; i++)
        OG_PUSH(self->ready, index);
}

/* Follows the edges that are due. Returns whether the job goes on. A node's spawns are in the order
 * of their offsets, among its other edges. */
static inline bool advance(simulation *self, job *each)
{
    const og_timing *timing = self->timing;
    const uint32_t end = timing->out.first[each->node + 1];
    const uint64_t elapsed = self->now - each->start;
    const uint64_t weight = timing->weights[each->node];
    for (; each->next_edge < end; each->next_edge++) {
        const uint64_t delay = timing->delays[each->next_edge];
        if (delay < weight && delay > elapsed) {
            each->wake = each->start + delay;
            return true;
        }
        if (delay < weight)
            reach(self, timing->out.targets[each->next_edge]);
    }
    each->wake = each->start + each->length;
    if (elapsed < each->length)
        return true;
    if (--self->waiting[each->node] == 0)
        for (uint32_t i = timing->out.first[each->node]; i < end; i++)
            if (timing->delays[i] >= weight)
                reach(self, timing->out.targets[i]);
    return false;
}

static void add_running(simulation *self, job added)
{
    OG_PUSH(self->running, added);
    job *heap = self->running.items;
    size_t at = self->running.count - 1;
    for (; at && heap[(at - 1) / 2].wake > added.wake; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static job take_running(simulation *self)
{
    job *heap = self->running.items;
    const job first = heap[0];
    const job last = heap[--self->running.count];
    size_t at = 0;
    for (size_t child = 1; child < self->running.count; at = child, child = 2 * at + 1) {
        child += child + 1 < self->running.count && heap[child + 1].wake < heap[child].wake;
        if (heap[child].wake >= last.wake)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* Of a team's threads only the longest is known, so the others share the rest evenly. `left` of
 * them are still to start. */
static uint64_t length_of_thread(const og_node *team, uint32_t others, uint32_t left)
{
    if (left == others)
        return team->longest_ns;
    const uint64_t rest = team->work_ns - OG_MIN(team->work_ns, team->longest_ns);
    return rest / others + (left < rest % others);
}

static void start_next(simulation *self, uint32_t *started)
{
    const og_timing *timing = self->timing;
    const uint32_t index = self->ready.items[--self->ready.count];
    const uint32_t others = threads_of(timing, index) - 1;
    job each = {0, self->now, timing->weights[index], index, timing->out.first[index]};
    if (others)
        each.length =
            length_of_thread(&timing->graph->nodes.items[index], others, others - started[index]++);
    if (advance(self, &each))
        add_running(self, each);
}

static uint64_t run_ready(simulation *self, uint64_t cores, uint32_t *started)
{
    for (self->now = 0; self->ready.count || self->running.count;) {
        if (self->ready.count && self->running.count < cores) {
            start_next(self, started);
            continue;
        }
        job each = take_running(self);
        self->now = each.wake;
        if (advance(self, &each))
            add_running(self, each);
    }
    return self->now;
}

uint64_t og_simulate(const og_timing *timing, uint64_t cores)
{
    const og_graph *graph = timing->graph;
    simulation self = {timing, .waiting = og_alloc(graph->nodes.count, sizeof(uint32_t))};
    uint32_t *started = og_alloc(graph->nodes.count, sizeof *started); /* threads, of a team */
    for (size_t i = 0; i < graph->edges.count; i++)
        self.waiting[timing->out.targets[i]]++;
    /* Each process's sources, as a list. */
    uint32_t *first_source = og_alloc_none(graph->tasks.initials.count);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        if (self.waiting[n])
            continue;
        uint32_t *first = &first_source[og_task_of(graph, &graph->nodes.items[n])->process];
        started[n] = *first;
        *first = n;
    }
    uint64_t longest = 0;
    for (size_t process = 0; process < graph->tasks.initials.count; process++) {
        for (uint32_t n = first_source[process]; n != OG_NONE; n = started[n]) {
            self.waiting[n] = 1;
            reach(&self, n);
        }
        const uint64_t time = run_ready(&self, cores, started);
        longest = OG_MAX(longest, time);
    }
    free(first_source);
    free(started);
    free(self.waiting);
    free(self.ready.items);
    free(self.running.items);
    return longest;
}
