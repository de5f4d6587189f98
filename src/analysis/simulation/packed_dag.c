#include "analysis/simulation/packed_dag.h"

#include "analysis/intervals.h"
#include "analysis/stats.h"

enum {
    SMALL_SHARE = 100 /* loops with less than this share of the work get no note */
};

typedef struct {
    uint64_t offset_ns, number;
    og_lock_step step;
} lock_event;

typedef struct {
    const og_weights *weights;
    og_packed_dag packed;
    og_column in_degrees, starts;     /* by node */
    OG_ARRAY(lock_event) lock_events; /* of the present node, latest first */
    uint64_t *held_ns;                /* by lock; zero between nodes */
    og_loop_shapes loops;             /* of the present node */
    uint64_t divisible_ns, assumed_ns;
    uint64_t spread_pieces;
    bool has_core_for_each, has_early_links;

    /* Only in a shard. */
    og_column remote_degrees; /* by node: the edges that come from outside its scheduler */
    uint64_t *remote_waits;   /* by scheduler */
    og_id_map lock_numbers;
} packer;

/* A ghost or a join point of MPI takes no time, and belongs to no rank. */
static bool is_between_ranks(const og_dag *dag, uint32_t node)
{
    if (og_kind_of(&dag->forest, node) != OG_NODE_JOIN_POINT)
        return false;
    og_edges out = og_links_from(dag, node);
    og_edge edge;
    return node >= dag->shard.first_ghost || !og_next_edge(&out, &edge) ||
           og_edge_kinds[edge.kind].is_of_mpi;
}

/* OG_NONE for a node between the ranks. */
static uint32_t scheduler_of(const packer *self, uint32_t node)
{
    const og_dag *dag = self->weights->dag;
    if (is_between_ranks(dag, node))
        return OG_NONE;
    return self->packed.has_one_pool ? 0 : og_process_of(dag, node) - dag->shard.processes.first;
}

static uint32_t number_lock(packer *self, const og_hold *hold)
{
    if (!og_is_shard(self->weights->dag))
        return hold->lock;
    const uint32_t scheduler = scheduler_of(self, hold->node);
    uint32_t *count = &self->packed.lock_counts[scheduler];
    const uint32_t number =
        og_id_map_intern(&self->lock_numbers, (uint64_t)scheduler << 32 | hold->lock, *count);
    *count += number == *count;
    return number;
}

static OG_INLINE void put(packer *self, uint64_t number)
{
    og_bytes *bytes = &self->packed.bytes;
    const uint8_t *end = og_put_varint(og_bytes_end(bytes, OG_MAX_VARINT_BYTES), number);
    bytes->count = (size_t)(end - bytes->items);
}

static OG_INLINE void put_successor(packer *self, uint32_t node)
{
    put(self, self->packed.bytes.count - og_get(&self->starts, node));
}

/* Whether the edge is a link that leaves as its source starts. */
static OG_INLINE bool is_early(const og_edge *edge)
{
    return og_edge_kinds[edge->kind].leaves_at_start ||
           (edge->kind == OG_EDGE_SPAWN && !edge->is_tree_edge);
}

static void put_early_links(packer *self, uint32_t node)
{
    og_edges out = og_links_from(self->weights->dag, node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        if (is_early(&edge) && !og_is_in_time(self->weights, &edge)) {
            put(self, 1);
            put_successor(self, edge.to);
        }
    }
}

/* At one offset, a wait comes first and a release before the next acquisition. */
static int compare_lock_events(const void *left, const void *right)
{
    static const uint8_t ranks[] = {[OG_STALL] = 0,
                                    [OG_RELEASE] = 1,
                                    [OG_ACQUIRE] = 2,
                                    [OG_ACQUIRE_WITHOUT_CORE] = 2,
                                    [OG_ACQUIRE_SHARED] = 2};
    const lock_event *a = left;
    const lock_event *b = right;
    if (a->offset_ns != b->offset_ns)
        return OG_COMPARE(b->offset_ns, a->offset_ns);
    if (ranks[a->step] != ranks[b->step])
        return OG_COMPARE(ranks[b->step], ranks[a->step]);
    return OG_COMPARE(b->number, a->number);
}

static void list_lock_events(packer *self, uint32_t node, uint64_t weight)
{
    const og_dag *dag = self->weights->dag;
    for (og_range holds = og_holds_of(dag, node); holds.first < holds.end; holds.first++) {
        const og_hold *hold = &dag->holds.items[holds.first];
        const double factor = og_factor_of(self->weights, node);
        const uint64_t begin = OG_MIN(og_scaled(hold->offset_ns, factor), weight);
        const uint64_t end = OG_MIN(og_scaled(hold->offset_ns + hold->length_ns, factor), weight);
        og_lock_step step = hold->needs_no_thread ? OG_ACQUIRE_WITHOUT_CORE : OG_ACQUIRE;
        if (hold->is_shared)
            step = OG_ACQUIRE_SHARED;
        if (og_is_relaxed(self->weights, hold->site, OG_NEEDS_NO_LOCK))
            continue;
        if (hold->lock == OG_NONE) {
            OG_PUSH(self->lock_events, (lock_event){begin, hold->wait_ns, OG_STALL});
        } else if (begin < end) {
            const uint32_t lock = number_lock(self, hold);
            OG_PUSH(self->lock_events, (lock_event){begin, lock, step});
            OG_PUSH(self->lock_events, (lock_event){end, lock, OG_RELEASE});
        }
    }
    OG_SORT(self->lock_events, compare_lock_events);
}

static OG_INLINE void put_lock_events(packer *self, uint64_t max_offset)
{
    while (self->lock_events.count && OG_LAST(self->lock_events).offset_ns <= max_offset) {
        const lock_event *next = &self->lock_events.items[--self->lock_events.count];
        put(self, next->offset_ns + 1);
        put(self, 0);
        put(self, next->step);
        put(self, next->number);
    }
}

static OG_INLINE void put_edges(packer *self, uint32_t node, uint64_t weight)
{
    og_edges out = og_edges_from(self->weights->dag, node);
    const uint32_t onward = og_take_onward(&out);
    if (self->has_early_links)
        put_early_links(self, node);
    og_edge edge;
    bool has_edge = og_next_edge(&out, &edge);
    /* Children come in the order of their offsets. */
    for (; has_edge; has_edge = og_next_edge(&out, &edge)) {
        const uint64_t delay = og_delay_of(self->weights, &edge, weight);
        if (delay >= weight || edge.kind != OG_EDGE_SPAWN || !edge.is_tree_edge)
            break;
        put_lock_events(self, delay);
        put(self, delay + 1);
        put_successor(self, edge.to);
    }
    put_lock_events(self, weight);
    put(self, 0);
    if (onward != OG_NONE)
        put_successor(self, onward);
    for (; has_edge; has_edge = og_next_edge(&out, &edge))
        if (!is_early(&edge))
            put_successor(self, edge.to);
    put(self, 0);
}

/* Where the node's one edge leads, if it is the onward one; else OG_NONE. */
static OG_INLINE uint32_t only_successor(const og_dag *dag, uint32_t node)
{
    const og_edges out = og_edges_from(dag, node);
    if (out.children.first < out.children.end || out.links.first < out.links.end)
        return OG_NONE;
    return out.onward.to;
}

/* A task's end that merely leads from one node to another changes no schedule, so it is left
 * out. */
static OG_INLINE bool leave_out(packer *self, uint32_t node)
{
    const og_dag *dag = self->weights->dag;
    if (og_kind_of(&dag->forest, node) != OG_NODE_TASK_END || og_weight_of(self->weights, node) ||
        og_get(&self->in_degrees, node) != 1 || only_successor(dag, node - 1) != node)
        return false;
    const uint32_t join = only_successor(dag, node);
    if (join != OG_NONE)
        og_set(&self->starts, node, og_get(&self->starts, join));
    return join != OG_NONE;
}

/* A team's threads are not simulated one by one, so they wait for locks as long as they did. */
static void add_locks_of_team(const packer *self, const og_interval *interval, og_gang_shape *shape)
{
    const og_dag *dag = self->weights->dag;
    const og_range holds = og_holds_of(dag, interval->team_node);
    const double factor = og_factor_of(self->weights, interval->team_node);
    uint64_t waited = 0;
    uint64_t still_waited = 0;
    for (uint32_t i = holds.first; i < holds.end; i++) {
        const og_hold *hold = &dag->holds.items[i];
        waited += hold->wait_ns;
        if (og_is_relaxed(self->weights, hold->site, OG_NEEDS_NO_LOCK))
            continue;
        still_waited += hold->wait_ns;
        if (hold->lock == OG_NONE || hold->is_shared)
            continue;
        self->held_ns[hold->lock] += og_scaled(hold->length_ns, factor);
        shape->held_ns = OG_MAX(shape->held_ns, self->held_ns[hold->lock]);
    }
    for (uint32_t i = holds.first; i < holds.end; i++)
        if (dag->holds.items[i].lock != OG_NONE)
            self->held_ns[dag->holds.items[i].lock] = 0;
    const uint64_t queue = og_saturating_sub(interval->longest_with_locks_ns,
                                             og_get(&dag->forest.longest_ns, interval->team_node));
    shape->queue_ns = og_scaled(queue, factor * og_ratio(still_waited, waited));
}

static bool gets_default_team(const og_weights *weights, const og_interval *interval)
{
    return interval->team_limit &&
           og_is_relaxed(weights, og_site_of_region_at(weights->dag, interval),
                         OG_HAS_DEFAULT_TEAM);
}

static void put_loops(packer *self)
{
    OG_EACH (loop, self->loops) {
        const uint64_t *numbers[] = OG_NUMBERS_OF_LOOP(*loop);
        put(self, loop->is_dynamic);
        for (size_t i = 0; i < OG_COUNT(numbers); i++)
            put(self, *numbers[i]);
        self->divisible_ns += loop->work_ns;
        self->assumed_ns += loop->is_assumed * loop->work_ns;
    }
}

static void put_gang(packer *self, uint32_t node)
{
    const og_weights *weights = self->weights;
    const og_dag *dag = weights->dag;
    const uint64_t spread = og_get_sparse(&weights->spread_ns, node);
    og_gang_shape shape = {1, .work_ns = og_get(&weights->work_ns, node) + spread};
    self->loops.count = 0;
    if (og_kind_of(&dag->forest, node) == OG_NODE_TEAM) {
        const og_interval *interval = og_interval_around(dag, node);
        shape.threads = og_get(&dag->forest.threads, node);
        add_locks_of_team(self, interval, &shape);
        if (!spread && !weights->keeps_teams)
            og_list_loop_shapes(&self->loops, weights, interval);
        if (gets_default_team(weights, interval))
            shape.default_threads = interval->default_threads;
        else if (og_has_fixed_team(dag, interval))
            shape.max_threads = shape.threads;
    }
    if (spread)
        shape.threads = OG_MAX(shape.threads, self->spread_pieces + 1);
    shape.loops = self->loops.count;
    const uint64_t *numbers[] = OG_NUMBERS_OF_GANG(shape);
    for (size_t i = 0; i < OG_COUNT(numbers); i++)
        put(self, *numbers[i]);
    put_loops(self);
}

static OG_INLINE uint64_t pool_of(const packer *self, uint32_t node, og_node_kind kind)
{
    const og_dag *dag = self->weights->dag;
    if (kind == OG_NODE_JOIN_POINT || kind == OG_NODE_DEVICE ||
        (self->has_core_for_each &&
         og_type_of(dag, og_get_index(&dag->forest.task, node)) == OG_TASK_THREAD))
        return OG_POOL_WITHOUT_CORES;
    return self->packed.has_one_pool || og_is_shard(dag) ? 1 : og_process_of(dag, node) + 1ULL;
}

/* `edges` lead to it. */
static OG_INLINE void put_node(packer *self, uint32_t node, uint64_t edges)
{
    const og_dag *dag = self->weights->dag;
    const og_node_kind kind = og_kind_of(&dag->forest, node);
    const bool is_team = kind == OG_NODE_TEAM;
    const bool is_gang = is_team || og_get_sparse(&self->weights->spread_ns, node);
    const uint64_t weight = og_weight_of(self->weights, node);
    const uint64_t in_degree = OG_MAX(edges, 1U);
    og_set(&self->starts, node, self->packed.bytes.count);
    if (!edges)
        OG_PUSH(self->packed.sources, self->packed.bytes.count);
    if (self->packed.names_pools)
        put(self, pool_of(self, node, kind));
    put(self, 2 * in_degree + is_gang);
    if (in_degree != 1)
        put(self, self->packed.counters++);
    put(self, weight);
    if (is_gang)
        put_gang(self, node);
    if (dag->holds.count && !is_team)
        list_lock_events(self, node, weight);
    put_edges(self, node, weight);
}

static void put_node_of_shard(packer *self, uint32_t node)
{
    const og_dag *dag = self->weights->dag;
    const uint32_t scheduler = scheduler_of(self, node);
    const uint64_t edges = og_get(&self->in_degrees, node);
    const uint64_t remote = og_get_sparse(&self->remote_degrees, node);
    if (scheduler != OG_NONE) {
        put_node(self, node, 1);
        if (edges == 1 && !remote)
            return;
        self->remote_waits[scheduler] += remote > 0;
    }
    const size_t start = self->packed.bytes.count;
    const bool is_in_ghost = og_is_in_ghost(dag, node);
    if (is_in_ghost)
        self->packed.in_ghosts[node - dag->shard.first_in_ghost] = start;
    else if (!edges)
        OG_PUSH(self->packed.sources, start);
    const uint64_t numbers[] = {OG_POOL_OF_JUNCTIONS,
                                self->packed.counters++,
                                (uint32_t)(scheduler + 1),
                                edges - remote,
                                remote,
                                node >= dag->shard.first_ghost && !is_in_ghost ? node + 1 : 0,
                                0};
    for (size_t i = 0; i < OG_COUNT(numbers); i++)
        put(self, numbers[i]);
    if (scheduler != OG_NONE) {
        put_successor(self, node);
    } else {
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            if (!og_is_in_time(self->weights, &edge))
                put_successor(self, edge.to);
    }
    put(self, 0);
    og_set(&self->starts, node, start);
}

static void put_shard(packer *self)
{
    const og_dag *dag = self->weights->dag;
    const uint32_t count = og_node_count(&dag->forest);
    const uint32_t schedulers = og_count_schedulers(dag, &self->packed);
    self->packed.names_pools = true;
    self->packed.in_ghosts = og_alloc(count - dag->shard.first_in_ghost, sizeof(size_t));
    self->packed.lock_counts = og_alloc(schedulers, sizeof(uint32_t));
    self->remote_waits = og_alloc(schedulers, sizeof(uint64_t));
    for (uint32_t node = 0; node < count; node++) {
        const uint32_t own = scheduler_of(self, node);
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            if ((own == OG_NONE || scheduler_of(self, edge.to) != own) &&
                !og_is_in_time(self->weights, &edge))
                og_add_sparse(&self->remote_degrees, edge.to, 1);
    }
    for (size_t i = count; i-- > 0;)
        if (!leave_out(self, og_get_index(&dag->order, i)))
            put_node_of_shard(self, og_get_index(&dag->order, i));
    for (uint32_t i = 0; i < schedulers; i++)
        self->packed.max_remote_waits =
            OG_MAX(self->packed.max_remote_waits, self->remote_waits[i]);
    OG_RUN_REDUCE(dag, OG_GREATEST, &self->packed.max_remote_waits);
    OG_RUN_REDUCE(dag, OG_SUM, &self->divisible_ns, &self->assumed_ns);
    free(self->remote_waits);
    og_column_free(&self->remote_degrees);
    og_id_map_free(&self->lock_numbers);
}

static og_column count_in_degrees(const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    uint32_t *degrees = og_count_in_degrees(dag);
    for (uint32_t node = 0; weights->relaxations && node + 1 < dag->links.first.count; node++) {
        og_edges out = og_links_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            degrees[edge.to] -= og_is_in_time(weights, &edge);
    }
    return og_pack_indices(degrees, dag->order.count);
}

/* The nodes of a process are consecutive. */
static uint64_t find_max_pool_work(const og_weights *weights, bool has_one_pool)
{
    const og_dag *dag = weights->dag;
    const og_range roots = og_roots_of(dag);
    uint32_t node = dag->shard.first_ghost;
    uint32_t process = OG_NONE;
    uint64_t work = 0;
    uint64_t max = 0;
    for (uint32_t index = roots.end; index-- > roots.first;) {
        const uint32_t root = og_child(&dag->children, index);
        if (og_process_of(dag, root) != process && !has_one_pool)
            work = 0;
        process = og_process_of(dag, root);
        while (node > root) {
            node--;
            work += og_is_abandoned(dag, node) ? 0 : og_get(&weights->work_ns, node);
        }
        max = OG_MAX(max, work);
    }
    return has_one_pool ? og_run_sum(dag, max) : og_run_max(dag, max);
}

og_packed_dag og_pack_dag(const og_weights *weights, bool has_core_for_each)
{
    const og_dag *dag = weights->dag;
    const og_column *order = &dag->order;
    packer self = {
        weights, .starts = og_column_of(order->count, 0), .has_core_for_each = has_core_for_each,
        .has_early_links = dag->has_messages || dag->has_wakes || dag->has_child_processes};
    self.packed.has_one_pool =
        dag->processes.count == 1 || (dag->shares_cores && !has_core_for_each);
    self.packed.names_pools =
        !self.packed.has_one_pool || has_core_for_each || dag->has_messages || dag->device_tasks;
    self.spread_pieces = og_run_max(dag, weights->spread_pieces);
    self.in_degrees = count_in_degrees(weights);
    self.held_ns = og_alloc(weights->dag->lock_count, sizeof *self.held_ns);
    if (og_is_shard(dag))
        put_shard(&self);
    for (size_t i = og_is_shard(dag) ? 0 : order->count; i-- > 0;) {
        const uint32_t node = og_get_index(order, i);
        if (!leave_out(&self, node))
            put_node(&self, node, og_get(&self.in_degrees, node));
    }
    self.packed.max_pool_work_ns = find_max_pool_work(weights, self.packed.has_one_pool);
    self.packed.divides_loops = self.divisible_ns > self.packed.max_pool_work_ns / SMALL_SHARE;
    self.packed.assumes_loops = self.assumed_ns > self.packed.max_pool_work_ns / SMALL_SHARE;
    OG_EACH (interval, dag->intervals)
        if (gets_default_team(weights, interval))
            self.packed.default_threads =
                OG_MAX(self.packed.default_threads, interval->default_threads);
    OG_RUN_REDUCE(dag, OG_GREATEST, &self.packed.default_threads);
    OG_FREE(self.lock_events.items, self.held_ns, self.loops.items);
    og_column_free(&self.in_degrees);
    og_column_free(&self.starts);
    return self.packed;
}

void og_packed_dag_free(og_packed_dag *packed)
{
    OG_FREE(packed->bytes.items, packed->sources.items, packed->in_ghosts, packed->lock_counts);
}
