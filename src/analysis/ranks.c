#include "analysis/ranks.h"

#include "graph/shard/sweep.h"
#include "model/axis/axis.h"

/* What an in-ghost stands for: the remote node that reaches it last, and the call that caused
 * that. */
typedef struct {
    uint64_t source; /* a run-wide id */
    og_call cause;   /* its process is OG_NONE if there is none */
} remote_cause;

_Static_assert(sizeof(remote_cause) <= OG_MAX_GHOST_BYTES, "a sweep carries it");

typedef struct {
    const og_stats *stats;
    const og_dag *dag;
    /* By node: the node, plus one, whose MPI edge would reach it last on a perfect network; and
     * whether that edge leaves at its source's start. So no clocks are compared. */
    uint32_t *sources;
    og_column leaves_at_start;
    remote_cause *by_in_ghost;
} blamer;

static OG_INLINE uint64_t arrival_from(const og_stats *stats, uint32_t source, bool leaves_at_start)
{
    const uint64_t start = og_get(&stats->paths->start_ns, source);
    return leaves_at_start ? start : start + og_weight_of(stats->weights, source);
}

static OG_INLINE uint64_t id_of_source(const blamer *self, uint32_t node)
{
    if (og_is_in_ghost(self->dag, node))
        return self->by_in_ghost[node - self->dag->shard.first_in_ghost].source;
    return og_run_wide_id(self->dag, node);
}

/* Of several that arrive last, the lowest counts. */
static OG_INLINE bool beats_rival(const blamer *self, const og_edge *edge, bool leaves_at_start)
{
    const uint32_t rival = self->sources[edge->to] - 1;
    if (rival == OG_NONE)
        return true;
    const uint64_t own = arrival_from(self->stats, edge->from, leaves_at_start);
    const uint64_t other =
        arrival_from(self->stats, rival, og_get(&self->leaves_at_start, edge->to));
    return own > other ||
           (own == other && id_of_source(self, edge->from) < id_of_source(self, rival));
}

static OG_INLINE void offer_links(blamer *self, uint32_t node)
{
    og_edges out = og_links_from(self->dag, node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        const og_edge_traits *kind = &og_edge_kinds[edge.kind];
        if (kind->is_of_mpi && beats_rival(self, &edge, kind->leaves_at_start)) {
            self->sources[edge.to] = node + 1;
            og_set(&self->leaves_at_start, edge.to, kind->leaves_at_start);
        }
    }
}

static bool is_join_point(const og_dag *dag, uint32_t node)
{
    return node < dag->shard.first_ghost && og_kind_of(&dag->forest, node) == OG_NODE_JOIN_POINT;
}

static OG_INLINE og_call call_at(const og_dag *dag, uint32_t node)
{
    return (og_call){og_run_wide_id(dag, node), og_process_of(dag, node),
                     og_get_index(&dag->forest.site, node), og_kind_of(&dag->forest, node)};
}

/* The call that a node waits for. An MPI_Scan is a chain of join points, so the answer is cached in
 * each join point on the way. */
static OG_INLINE og_call find_cause(const blamer *self, uint32_t node)
{
    uint32_t *sources = self->sources;
    uint32_t cause = sources[node] - 1;
    while (is_join_point(self->dag, cause))
        cause = sources[cause] - 1;
    for (uint32_t at = sources[node] - 1; at != cause;) {
        const uint32_t next = sources[at] - 1;
        sources[at] = cause + 1;
        at = next;
    }
    if (cause == OG_NONE)
        return (og_call){.process = OG_NONE};
    if (og_is_in_ghost(self->dag, cause))
        return self->by_in_ghost[cause - self->dag->shard.first_in_ghost].cause;
    return call_at(self->dag, cause);
}

static void load_cause(void *data, uint32_t out_ghost, void *value)
{
    const blamer *self = data;
    *(remote_cause *)value = (remote_cause){og_run_wide_id(self->dag, self->sources[out_ghost] - 1),
                                            find_cause(self, out_ghost)};
}

static void unload_cause(void *data, uint32_t in_ghost, const void *value)
{
    blamer *self = data;
    self->by_in_ghost[in_ghost - self->dag->shard.first_in_ghost] = *(const remote_cause *)value;
    offer_links(self, in_ghost);
}

static blamer find_last_sources(const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const uint32_t count = og_node_count(&dag->forest);
    blamer self = {stats, dag, og_alloc(count, sizeof(uint32_t)), og_column_of(count, true),
                   og_alloc(count - dag->shard.first_in_ghost, sizeof(remote_cause))};
    for (uint32_t node = 0; node < dag->shard.first_ghost && dag->has_messages; node++)
        offer_links(&self, node);
    og_sweep_forwards(dag,
                      &(og_sweep){&self, NULL, sizeof(remote_cause), load_cause, unload_cause});
    og_column_free(&self.leaves_at_start);
    return self;
}

typedef struct {
    og_ranks *ranks;
    og_id_map numbers;
    uint64_t *site_keys;
} call_table;

static OG_INLINE void add_to_call(call_table *table, const og_call_waits *added)
{
    uint64_t key = table->site_keys[added->call.site + 1];
    if (added->is_cause_a_call)
        key = og_hash(key, table->site_keys[added->cause.site + 1]);
    const uint32_t number = og_id_map_number(&table->numbers, key);
    if (number >= table->ranks->calls.count)
        OG_PUSH(table->ranks->calls, (og_call_waits){0});
    og_call_waits *sum = &table->ranks->calls.items[number];
    const uint64_t count = sum->count + added->count;
    const uint32_t rows = sum->rows + added->rows;
    const uint64_t wait_ns = sum->wait_ns + added->wait_ns;
    if (added->longest_ns > sum->longest_ns)
        *sum = *added;
    sum->count = count;
    sum->rows = rows;
    sum->wait_ns = wait_ns;
}

static void sum_calls_over_run(call_table *table, const og_dag *dag)
{
    og_ranks parts = {.calls = table->ranks->calls};
    OG_RUN_GATHER(dag, parts.calls);
    table->ranks->calls = (og_ranks){0}.calls;
    og_id_map_free(&table->numbers);
    OG_EACH (part, parts.calls)
        add_to_call(table, part);
    og_ranks_free(&parts);
}

OG_COMPARATOR(compare_calls, og_call_waits, OG_DESCENDING(wait_ns), OG_ASCENDING(call.id))

/* The rows that have under a hundredth of all waiting are added up by their places. */
static void pool_callers(og_ranks *self, const og_names *names)
{
    uint64_t all_ns = 0;
    OG_EACH (each, self->calls)
        all_ns += each->wait_ns;
    og_ranks pools = {0};
    call_table table = {&pools, .site_keys = og_site_keys(names, false)};
    OG_EACH (each, self->calls) {
        og_call_waits row = *each;
        row.rows = 1;
        if (row.wait_ns < all_ns / 100 && og_site_at(names, row.call.site).callers)
            add_to_call(&table, &row);
        else
            OG_PUSH(self->pooled_calls, row);
    }
    OG_EACH (pool, pools.calls)
        OG_PUSH(self->pooled_calls, *pool);
    OG_SORT(self->pooled_calls, compare_calls);
    og_id_map_free(&table.numbers);
    OG_FREE(table.site_keys, pools.calls.items);
}

/* The nodes of a process are consecutive, so one array of sums serves all processes in turn. */
static void add_up_waits(og_ranks *self, const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const blamer blame = find_last_sources(stats);
    uint64_t *sums = og_alloc(dag->processes.count, sizeof *sums);
    uint32_t *owners = og_alloc_none(dag->processes.count); /* the process that each sum is of */
    call_table table = {self, .site_keys = og_site_keys(&dag->names, true)};
    for (uint32_t node = 0; node < dag->blocked_ns.count; node++) {
        const uint64_t ns = og_get(&dag->blocked_ns, node);
        if (!ns || !blame.sources[node])
            continue;
        const og_call call = call_at(dag, node);
        const og_call cause = find_cause(&blame, node);
        if (cause.process == OG_NONE || cause.process == call.process)
            continue;
        og_rank_waits *waits = &self->waits[call.process];
        waits->wait_ns += ns;
        const bool is_for_nobody =
            !og_clocks_resolve(dag->model, &dag->processes.items[call.process].clock,
                               &dag->processes.items[cause.process].clock, ns);
        add_to_call(&table,
                    &(og_call_waits){1, ns, ns, call, cause,
                                     cause.id == id_of_source(&blame, blame.sources[node] - 1),
                                     .is_for_nobody = is_for_nobody});
        if (is_for_nobody) {
            waits->for_nobody_ns += ns;
            continue;
        }
        if (owners[cause.process] != call.process)
            sums[cause.process] = 0;
        owners[cause.process] = call.process;
        sums[cause.process] += ns;
        if (sums[cause.process] > waits->waits_for_ns) {
            waits->waits_for = cause.process;
            waits->waits_for_ns = sums[cause.process];
        }
    }
    sum_calls_over_run(&table, dag);
    OG_GATHER_BY_PROCESS(dag, self->waits);
    OG_EACH (sum, self->calls)
        sum->is_cause_a_call &= !sum->is_for_nobody;
    OG_SORT(self->calls, compare_calls);
    pool_callers(self, &dag->names);
    og_id_map_free(&table.numbers);
    OG_FREE(table.site_keys, blame.sources, blame.by_in_ghost, sums, owners);
}

uint64_t og_late_start_ns(const og_dag *dag)
{
    const size_t count = dag->is_narrowed ? 0 : dag->processes.count;
    uint64_t *latest = og_alloc(count, sizeof *latest); /* by partner */
    uint64_t most = 0;
    for (int has_latest = 0; has_latest < 2; has_latest++) {
        for (size_t i = 0; i < count; i++) {
            const og_process *process = &dag->processes.items[i];
            if (process->rank == OG_NONE || !process->elapsed_ns)
                continue;
            const uint64_t ready = og_axis_ns(&process->clock, process->clock.init_time);
            latest[process->partner] = OG_MAX(latest[process->partner], ready);
            most = OG_MAX(most, latest[process->partner] - ready);
        }
    }
    free(latest);
    return most;
}

/* Each efficiency is the ratio of two of these: a thread's mean work, a thread's work in the
 * slowest rank, the time on a perfect network, and the time taken between MPI_Init and
 * MPI_Finalize. */
static void find_efficiencies(og_ranks *self, const og_stats *stats, uint64_t ideal)
{
    const og_dag *dag = stats->dag;
    uint64_t taken = 0;
    for (uint32_t i = 0; i < dag->processes.count; i++) {
        const og_process *process = &dag->processes.items[i];
        const uint64_t work = stats->processes.items[i].work_ns / OG_MAX(process->threads, 1U);
        taken =
            OG_MAX(taken, process->elapsed_ns - OG_MIN(process->set_up_ns, process->elapsed_ns));
        if (work > self->slowest_ns) {
            self->slowest = i;
            self->slowest_ns = work;
        }
    }
    taken -= OG_MIN(og_late_start_ns(dag), og_saturating_sub(taken, ideal));
    /* A greedy schedule may be worse than the real one. */
    taken = OG_MAX(taken, OG_MAX(stats->span_ns, self->slowest_ns));
    ideal = OG_MIN(ideal, taken);
    self->mean_ns = stats->work_ns / OG_MAX(dag->usage.threads, 1U);
    self->load_balance = og_ratio(self->mean_ns, self->slowest_ns);
    self->serialisation = og_ratio(self->slowest_ns, ideal);
    self->transfer = og_ratio(ideal, taken);
    self->communication = og_ratio(self->slowest_ns, taken);
    self->has_factors = !dag->lacks_links;
}

og_ranks og_measure_ranks(const og_stats *stats, uint64_t simulated_ns)
{
    const og_dag *dag = stats->dag;
    og_ranks self = {0};
    size_t in_focus = 0;
    OG_EACH (process, dag->processes)
        in_focus += process->threads || !dag->is_narrowed;
    if (in_focus < 2 || !(dag->usage.in_mpi_ns || dag->has_messages))
        return self;
    self.waits = og_alloc(dag->processes.count, sizeof *self.waits);
    for (size_t i = 0; i < dag->processes.count; i++)
        self.waits[i].waits_for = OG_NONE;
    add_up_waits(&self, stats);
    find_efficiencies(&self, stats, simulated_ns);
    return self;
}

void og_ranks_free(og_ranks *ranks)
{
    free(ranks->waits);
    free(ranks->calls.items);
    free(ranks->pooled_calls.items);
}
