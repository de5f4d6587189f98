/* Simulates a run whose ranks are shared among analysers.
 *
 * Each rank has a scheduler and a clock of its own. It runs ahead until one of its nodes waits only
 * for other ranks, and stands still until it learns when their edges arrive. That gives the
 * schedule of one node, apart from the order of simultaneous events.
 *
 * If ranks go on working while they wait, all may come to stand still. They then run on for a short
 * window of time. An edge that arrives within the window is learnt too late: its node still starts
 * at the right time, but on a core that is free at the window's end. */
#include "analysis/simulation/scheduler.h"
#include "graph/shard/ghosts.h"

enum {
    MIN_WINDOWS = 1024, /* in a run that needs them throughout */
    WINDOWS_PER_WAIT = 2,
    /* So that the later shards of a pipeline need not wait until the first is done. */
    MAX_EVENTS_IN_SUPERSTEP = 1 << 17
};

/* The edges that have reached a junction. */
typedef struct {
    uint64_t latest_ns;
    uint32_t own_edges, remote_edges;
} junction;

typedef struct {
    og_scheduler *scheduler;
    uint32_t remote_waits; /* junctions that lack only remote edges */
    bool is_listed;
} rank;

/* A junction that all its edges have reached. */
typedef struct {
    const uint8_t *at; /* what follows its head */
    uint64_t ns;
    uint32_t scheduler, out_ghost;
} opening;

typedef struct {
    const og_dag *dag;
    const og_packed_dag *packed;
    junction *junctions;
    rank *ranks;
    uint32_t rank_count;
    uint32_t present;  /* the rank whose event is being taken */
    og_indices listed; /* the ranks that may be able to go on */
    OG_ARRAY(opening) openings;
    og_signals signals;
    uint64_t window_end_ns;
} simulator;

static OG_INLINE og_junction_head take_head(const uint8_t **at)
{
    og_junction_head head;
    uint64_t *numbers[] = {&head.number, &head.scheduler, &head.own_edges, &head.remote_edges,
                           &head.out_ghost};
    for (size_t i = 0; i < OG_COUNT(numbers); i++)
        *numbers[i] = og_take_varint(at);
    return head;
}

static void open_junction(simulator *self, const og_junction_head *head, const uint8_t *at,
                          uint64_t ns)
{
    OG_PUSH(self->openings,
            (opening){at, ns, (uint32_t)head->scheduler - 1, (uint32_t)head->out_ghost - 1});
}

/* `row` is that of a junction without edges in this shard. */
static void open_source(simulator *self, size_t row, uint64_t ns)
{
    const uint8_t *at = self->packed->bytes.items + row + 1;
    const og_junction_head head = take_head(&at);
    open_junction(self, &head, at, ns);
}

/* `from` is a rank, or OG_NONE. Returns the junction's node if that rank can start it at once. */
static OG_INLINE const uint8_t *arrive(simulator *self, const uint8_t *at, uint32_t from,
                                       uint64_t ns)
{
    const og_junction_head head = take_head(&at);
    junction *own = &self->junctions[head.number];
    const bool is_own = head.scheduler && head.scheduler - 1 == from;
    own->latest_ns = OG_MAX(own->latest_ns, ns);
    own->own_edges += is_own;
    own->remote_edges += !is_own;
    if (own->own_edges < head.own_edges)
        return NULL;
    if (own->remote_edges < head.remote_edges) {
        if (is_own) {
            self->ranks[from].remote_waits++;
            og_keep_core(self->ranks[from].scheduler);
        }
        return NULL;
    }
    if (is_own && own->latest_ns == ns) {
        at++;
        return og_take_successor(&at);
    }
    /* A node that has only remote edges holds no rank back, or it would do so from the start. */
    if (!is_own && head.own_edges)
        self->ranks[head.scheduler - 1].remote_waits--;
    open_junction(self, &head, at, own->latest_ns);
    return NULL;
}

static const uint8_t *arrive_from_present(void *data, const uint8_t *at, uint64_t now)
{
    simulator *self = data;
    return arrive(self, at, self->present, now);
}

static void list_rank(simulator *self, uint32_t index)
{
    if (!self->ranks[index].is_listed)
        OG_PUSH(self->listed, index);
    self->ranks[index].is_listed = true;
}

static void pass_openings_on(simulator *self)
{
    while (self->openings.count) {
        opening next = self->openings.items[--self->openings.count];
        if (next.scheduler != OG_NONE) {
            const rank *own = &self->ranks[next.scheduler];
            og_resume_at(own->scheduler, next.at, next.ns);
            og_release_cores(own->scheduler, own->remote_waits);
            list_rank(self, next.scheduler);
        } else if (next.out_ghost != OG_NONE) {
            og_signal_twin_with(&self->signals, next.out_ghost, next.ns);
        } else {
            for (next.at++; !og_is_end_of_list(next.at);)
                arrive(self, og_take_successor(&next.at) + 1, OG_NONE, next.ns);
        }
    }
}

static void run_listed_ranks(simulator *self)
{
    pass_openings_on(self);
    for (size_t events = 0; self->listed.count && events < MAX_EVENTS_IN_SUPERSTEP;) {
        self->present = self->listed.items[--self->listed.count];
        rank *own = &self->ranks[self->present];
        while (og_has_event_until(own->scheduler,
                                  own->remote_waits ? self->window_end_ns : UINT64_MAX)) {
            og_take_event(own->scheduler);
            pass_openings_on(self);
            events++;
        }
        own->is_listed = false;
    }
}

static void run_until_all_stand_still(simulator *self)
{
    const uint32_t first = self->dag->shard.first_in_ghost;
    for (bool goes_on = true; goes_on;) {
        run_listed_ranks(self);
        goes_on = og_exchange_run(&self->signals.exchange, self->listed.count);
        uint64_t ns = 0;
        for (uint32_t ghost; og_next_signal_with(&self->signals, &ghost, &ns);)
            open_source(self, self->packed->in_ghosts[ghost - first], ns);
    }
}

/* No edge can arrive before the earliest event of any rank, so the window begins there. The run
 * takes at least `least_ns`. Returns whether any event is left. */
static bool open_window(simulator *self, uint64_t least_ns)
{
    uint64_t earliest = UINT64_MAX;
    for (uint32_t i = 0; i < self->rank_count; i++)
        earliest = OG_MIN(earliest, og_next_event_ns(self->ranks[i].scheduler));
    earliest = ~og_run_max(self->dag, ~earliest);
    const uint64_t windows =
        OG_MAX((uint64_t)MIN_WINDOWS, WINDOWS_PER_WAIT * self->packed->max_remote_waits);
    if (earliest == UINT64_MAX)
        return false;
    self->window_end_ns = earliest + OG_MIN(OG_MAX(earliest, least_ns) / windows, ~earliest);
    for (uint32_t i = 0; i < self->rank_count; i++) {
        if (og_next_event_ns(self->ranks[i].scheduler) <= self->window_end_ns) {
            og_release_cores(self->ranks[i].scheduler, 0);
            list_rank(self, i);
        }
    }
    return true;
}

static bool break_deadlocks(const simulator *self)
{
    bool has_any = false;
    for (uint32_t i = 0; i < self->rank_count; i++)
        has_any |= og_break_deadlock(self->ranks[i].scheduler);
    return og_run_any(self->dag, has_any);
}

uint64_t og_simulate_shards(const og_dag *dag, const og_packed_dag *packed, uint64_t cores,
                            uint64_t *peak)
{
    const uint32_t count = og_count_schedulers(dag, packed);
    simulator self = {dag,
                      packed,
                      og_alloc(packed->counters, sizeof(junction)),
                      og_alloc(count, sizeof(rank)),
                      count,
                      .signals = og_signals_of(dag)};
    uint64_t most_cores = 1;
    for (uint32_t i = 0; i < dag->processes.count; i++)
        most_cores = OG_MAX(most_cores, og_cores_of_pool(dag, packed, cores, i));
    for (uint32_t i = 0; i < count; i++)
        self.ranks[i].scheduler = og_scheduler_new(&(og_scheduler_settings){
            cores, og_cores_of_pool(dag, packed, cores, dag->shard.processes.first + i),
            packed->lock_counts[i], peak, .junctions = {&self, arrive_from_present}});
    OG_EACH (source, packed->sources)
        open_source(&self, *source, 0);
    const uint64_t least_ns = packed->max_pool_work_ns / most_cores;
    do
        run_until_all_stand_still(&self);
    while (open_window(&self, least_ns) || break_deadlocks(&self));

    /* Processes that share their cores have had them once in each shard. */
    const bool shares_cores = packed->has_one_pool && dag->processes.count > 1;
    uint64_t end_ns = shares_cores && !dag->device_tasks ? least_ns : 0;
    uint64_t peaks = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t own_peak = 0;
        const uint64_t own_end = og_scheduler_end(self.ranks[i].scheduler, &own_peak);
        end_ns = OG_MAX(end_ns, own_end);
        peaks += own_peak;
    }
    if (peak)
        *peak = og_run_sum(dag, peaks);
    og_signals_free(&self.signals);
    OG_FREE(self.junctions, self.ranks, self.listed.items, self.openings.items);
    return og_run_max(dag, end_ns);
}
