/* Finds the nodes of the wait-for graph that can never go on. All shards have the whole graph and
 * all stops, and come to one verdict. */
#include "base/containers/counting_sort.h"
#include "graph/builder.h"

typedef struct {
    const og_dag *dag;
    og_id_map numbers;   /* of the nodes */
    og_wait_graph edges; /* sorted, with numbers in place of the nodes */
    uint32_t *first_out;
    uint32_t *first_in, *sources;
    uint32_t *lacking;         /* by node: how many more of its targets must go on; 0 if it can */
    uint32_t *stops;           /* by node: that of its task, or OG_NONE */
    const og_stop *first_dead; /* of a rank that has died before the others; or NULL */
} solver;

/* What a solution takes for granted. */
typedef enum {
    NOTHING,
    WAITS_HAVE_LASTED,
    UNKNOWN_IS_STUCK
} supposition;

OG_COMPARATOR(compare_edges, og_wait_edge, OG_ASCENDING(from), OG_ASCENDING(to))

static void number_nodes(solver *self)
{
    OG_SORT(self->edges, compare_edges);
    size_t kept = 0;
    OG_EACH (edge, self->edges)
        if (!kept || compare_edges(edge, &self->edges.items[kept - 1]) != 0)
            self->edges.items[kept++] = *edge;
    self->edges.count = kept;
    OG_EACH (edge, self->edges)
        edge->from = og_id_map_number(&self->numbers, edge->from);
    OG_EACH (edge, self->edges)
        edge->to = og_id_map_number(&self->numbers, edge->to);
}

static void index_edges(solver *self)
{
    const og_counting_sort by_source = og_counting_sort_new(self->numbers.count);
    const og_counting_sort by_target = og_counting_sort_new(self->numbers.count);
    OG_EACH (edge, self->edges) {
        og_count_key(&by_source, edge->from);
        og_count_key(&by_target, edge->to);
    }
    og_start_placing(&by_source);
    self->sources = og_alloc(og_start_placing(&by_target), sizeof *self->sources);
    OG_EACH (edge, self->edges) {
        og_place_key(&by_source, edge->from);
        self->sources[og_place_key(&by_target, edge->to)] = (uint32_t)edge->from;
    }
    self->first_out = by_source.first;
    self->first_in = by_target.first;
}

/* OG_NONE if the graph does not have it. */
static uint32_t node_of(const solver *self, og_wait_node_kind kind, const og_stop *stop)
{
    return og_id_map_get(&self->numbers, og_wait_node_of(kind, stop->process, stop->index));
}

static const og_clock *clock_of(const solver *self, const og_stop *stop)
{
    return &self->dag->model->processes.items[stop->process].clock;
}

static bool is_long_before(const solver *self, const og_stop *stop, uint64_t early, uint64_t late)
{
    return og_ticks_to_ns(og_saturating_sub(late, early), clock_of(self, stop)->ticks_per_second) >=
           OG_MIN_DEADLOCK_NS;
}

static bool is_rank(const og_dag *dag, uint32_t process)
{
    return dag->processes.items[process].rank != OG_NONE;
}

static bool waits_in_mpi(const og_stop *stop)
{
    return stop->is_waiting && og_wait_kinds[stop->wait].is_in_mpi;
}

/* A launcher kills the other ranks when one fails. A job's own end reaches all at about one time.
 */
static const og_stop *find_first_dead(const solver *self)
{
    const og_dag *dag = self->dag;
    const og_stop *first = NULL;
    OG_EACH (stop, dag->stops) {
        if (stop->thread == OG_NONE || !is_rank(dag, stop->process) ||
            (stop->cause != OG_HAS_FAILED && stop->cause != OG_WAS_KILLED))
            continue;
        if (!first || (og_share_clock(clock_of(self, stop), clock_of(self, first))
                           ? stop->until < first->until
                           : stop->cause == OG_HAS_FAILED && first->cause != OG_HAS_FAILED))
            first = stop;
    }
    if (!first || (first->cause == OG_HAS_FAILED && !waits_in_mpi(first)))
        return first;
    OG_EACH (stop, dag->stops)
        if (og_share_clock(clock_of(self, stop), clock_of(self, first)) &&
            is_long_before(self, stop, first->until, stop->until))
            return first;
    return first->cause == OG_HAS_FAILED && first->partner.kind == OG_NO_PARTNER ? first : NULL;
}

/* Whether the wait might have ended, whatever it is for. */
static bool may_end(const solver *self, const og_stop *stop, supposition supposed)
{
    const og_stop *dead = self->first_dead;
    if (!stop->is_waiting || stop->has_timeout || stop->cause == OG_RECORDING_ENDED)
        return true;
    if (dead && waits_in_mpi(stop) && stop->since > dead->until &&
        og_share_clock(clock_of(self, stop), clock_of(self, dead)))
        return true;
    return stop->has_started && supposed != WAITS_HAVE_LASTED &&
           !is_long_before(self, stop, stop->since, stop->until);
}

static void let_go_on(const solver *self, og_indices *freed, uint32_t node)
{
    if (node == OG_NONE || !self->lacking[node])
        return;
    self->lacking[node] = 0;
    OG_PUSH(*freed, node);
}

/* Linear in the edges. */
static void solve(const solver *self, supposition supposed)
{
    og_indices freed = {0};
    const uint32_t unknown = og_id_map_get(&self->numbers, og_wait_node_of(OG_UNKNOWN_NODE, 0, 0));
    for (uint32_t node = 0; node < self->numbers.count; node++) {
        const uint32_t count = self->first_out[node + 1] - self->first_out[node];
        const bool needs_all =
            count && self->edges.items[self->first_out[node]].need == OG_NEEDS_ALL;
        self->lacking[node] = needs_all ? count : 1;
        if (!count && (node != unknown || supposed != UNKNOWN_IS_STUCK))
            let_go_on(self, &freed, node);
    }
    OG_EACH (stop, self->dag->stops)
        if (may_end(self, stop, supposed))
            let_go_on(self, &freed, node_of(self, OG_WAIT_NODE, stop));
    while (freed.count) {
        const uint32_t node = freed.items[--freed.count];
        for (uint32_t i = self->first_in[node]; i < self->first_in[node + 1]; i++) {
            const uint32_t source = self->sources[i];
            if (self->lacking[source] > 1)
                self->lacking[source]--;
            else
                let_go_on(self, &freed, source);
        }
    }
    free(freed.items);
}

static bool is_stuck(const solver *self, const og_stop *stop)
{
    const uint32_t node = node_of(self, OG_TASK_NODE, stop);
    return node != OG_NONE && self->lacking[node];
}

/* The first that is stuck and has started; or NULL. */
static const og_stop *first_stuck(const solver *self)
{
    OG_EACH (stop, self->dag->stops)
        if (stop->has_started && is_stuck(self, stop))
            return stop;
    return NULL;
}

typedef struct {
    uint32_t node, next_edge;
} visit;

typedef OG_ARRAY(visit) search_path;

/* The stops on the path from that node on, beginning with the first in the DAG's order. */
static og_indices stops_on_cycle(const solver *self, const search_path *path, uint32_t node)
{
    og_indices found = {0};
    size_t first = 0;
    bool is_on_cycle = false;
    OG_EACH (each, *path) {
        is_on_cycle |= each->node == node;
        if (!is_on_cycle || self->stops[each->node] == OG_NONE)
            continue;
        OG_PUSH(found, self->stops[each->node]);
        if (OG_LAST(found) < found.items[first])
            first = found.count - 1;
    }
    og_indices cycle = {0};
    for (size_t i = 0; i < found.count; i++)
        OG_PUSH(cycle, found.items[(first + i) % found.count]);
    free(found.items);
    return cycle;
}

/* A depth-first search among the nodes that are stuck. */
static og_indices find_cycle(const solver *self)
{
    enum {
        UNSEEN,
        ON_PATH,
        DONE
    };
    uint8_t *states = og_alloc(self->numbers.count, sizeof *states);
    search_path path = {0};
    og_indices cycle = {0};
    for (uint32_t root = 0; root < self->numbers.count && !cycle.count; root++) {
        if (self->lacking[root] && states[root] == UNSEEN)
            OG_PUSH(path, (visit){root, self->first_out[root]});
        while (path.count && !cycle.count) {
            visit *last = &OG_LAST(path);
            const bool is_done = last->next_edge == self->first_out[last->node + 1] ||
                                 self->edges.items[last->next_edge].need == OG_NEEDS_ANYONE;
            states[last->node] = is_done ? DONE : ON_PATH;
            path.count -= is_done;
            const uint32_t next =
                is_done ? OG_NONE : (uint32_t)self->edges.items[last->next_edge++].to;
            if (!is_done && states[next] == ON_PATH)
                cycle = stops_on_cycle(self, &path, next);
            else if (!is_done && states[next] == UNSEEN && self->lacking[next])
                OG_PUSH(path, (visit){next, self->first_out[next]});
        }
    }
    OG_FREE(states, path.items);
    return cycle;
}

/* A rank that has died first, or else one that has exited, while another waits; or OG_NONE. */
static uint32_t find_rank_that_left(const solver *self)
{
    const og_dag *dag = self->dag;
    const og_stop *dead = self->first_dead;
    bool *has_stopped = og_alloc(dag->processes.count, sizeof *has_stopped);
    bool is_awaited = false;
    OG_EACH (stop, dag->stops) {
        has_stopped[stop->process] = true;
        is_awaited |= waits_in_mpi(stop) && (dead ? stop->process != dead->process
                                                  : stop->partner.kind == OG_OTHER_RANKS);
    }
    uint32_t left = dead ? dead->process : OG_NONE;
    for (uint32_t process = 0; process < dag->processes.count && left == OG_NONE; process++)
        if (is_rank(dag, process) && !has_stopped[process])
            left = process;
    free(has_stopped);
    return is_awaited ? left : OG_NONE;
}

/* Says what keeps the stops from being a deadlock, if that is something that a user should know. */
static og_stop_verdict explain(const solver *self)
{
    const og_dag *dag = self->dag;
    const uint32_t left = find_rank_that_left(self);
    if (left != OG_NONE)
        return (og_stop_verdict){OG_RANK_ENDED_FIRST, .process = left};
    OG_EACH (stop, dag->stops)
        if (waits_in_mpi(stop) &&
            dag->model->outline.ranks_seen < dag->model->outline.ranks_in_worlds)
            return (og_stop_verdict){.kind = OG_RANK_IS_UNRECORDED};
    solve(self, WAITS_HAVE_LASTED);
    const og_stop *stuck = first_stuck(self);
    if (stuck)
        return (og_stop_verdict){.kind =
                                     stuck->cause == OG_DIED_UNSEEN || stuck->cause == OG_STILL_RUNS
                                         ? OG_LENGTH_IS_UNKNOWN
                                         : OG_WAITS_ARE_SHORT};
    solve(self, UNKNOWN_IS_STUCK);
    OG_EACH (stop, dag->stops)
        if (stop->task.is_known && stop->thread != OG_NONE && !is_stuck(self, stop))
            return (og_stop_verdict){0};
    return (og_stop_verdict){.kind = first_stuck(self) ? OG_PARTNERS_ARE_UNKNOWN : OG_NO_VERDICT};
}

void og_judge_stops(og_builder *builder)
{
    og_dag *dag = builder->dag;
    if (!dag->stops.count)
        return;
    solver self = {dag, .edges = builder->wait_graph};
    OG_EACH (edge, dag->model->wait_graph)
        OG_PUSH(self.edges, *edge);
    OG_GATHER(dag->shard.analysers, self.edges);
    number_nodes(&self);
    index_edges(&self);
    self.lacking = og_alloc(self.numbers.count, sizeof *self.lacking);
    self.stops = og_alloc_none(self.numbers.count);
    self.first_dead = find_first_dead(&self);
    solve(&self, NOTHING);
    const og_stop *stuck = first_stuck(&self);
    for (uint32_t i = 0; stuck && i < dag->stops.count; i++) {
        og_stop *stop = &dag->stops.items[i];
        stop->is_deadlocked = is_stuck(&self, stop);
        if (stop->is_deadlocked)
            self.stops[node_of(&self, OG_TASK_NODE, stop)] = i;
    }
    dag->verdict =
        stuck ? (og_stop_verdict){OG_DEADLOCK, stuck->process, find_cycle(&self)} : explain(&self);
    og_id_map_free(&self.numbers);
    OG_FREE(self.edges.items, self.first_out, self.first_in, self.sources, self.lacking,
            self.stops);
}
