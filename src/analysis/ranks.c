#include "analysis/ranks.h"

static OG_INLINE uint64_t arrival_from(const og_stats *stats, uint32_t source, bool leaves_at_start)
{
    const uint64_t start = og_get(&stats->paths->start_ns, source);
    if (leaves_at_start)
        return start;
    return start + og_weight_of(stats->weights, source);
}

/* By node: the node, plus one, whose edge of MPI would reach it last on a perfect network. That
 * compares no clocks. */
static uint32_t *find_last_sources(const og_stats *stats)
{
    const og_store *store = stats->store;
    const uint32_t count = og_node_count(&store->forest);
    uint32_t *sources = og_alloc(count, sizeof *sources);
    og_column leaves_at_start = og_column_of(count, true); /* of that edge */
    for (uint32_t node = 0; node < count && store->has_messages; node++) {
        og_edges out = og_links_from(store, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const og_edge_traits *kind = &og_edge_kinds[edge.kind];
            const uint32_t rival = sources[edge.to] - 1;
            if (!kind->is_of_mpi ||
                (rival != OG_NONE &&
                 arrival_from(stats, rival, og_get(&leaves_at_start, edge.to)) >=
                     arrival_from(stats, node, kind->leaves_at_start)))
                continue;
            sources[edge.to] = node + 1;
            og_set(&leaves_at_start, edge.to, kind->leaves_at_start);
        }
    }
    og_column_free(&leaves_at_start);
    return sources;
}

static bool is_meeting(const og_store *store, uint32_t node)
{
    return node != OG_NONE && og_kind_of(&store->forest, node) == OG_NODE_MEETING;
}

/* The node that this one waits for, or OG_NONE. A scan is a chain of meetings, so the answer is
 * left with each on the way. */
static uint32_t find_cause(const og_store *store, uint32_t *sources, uint32_t node)
{
    uint32_t cause = sources[node] - 1;
    while (is_meeting(store, cause))
        cause = sources[cause] - 1;
    for (uint32_t at = sources[node] - 1; at != cause;) {
        const uint32_t next = sources[at] - 1;
        sources[at] = cause + 1;
        at = next;
    }
    return cause;
}

static void add_to_call(og_ranks *self, og_id_map *numbers, const og_store *store,
                        const uint64_t *site_keys, og_call_waits one)
{
    uint64_t key = site_keys[og_get(&store->forest.site, one.node) + 1];
    if (one.is_cause_a_call)
        key = og_hash(key, site_keys[og_get(&store->forest.site, one.cause) + 1]);
    const uint32_t number = og_id_map_number(numbers, key);
    if (number >= self->calls.count)
        OG_PUSH(self->calls, (og_call_waits){0});
    og_call_waits *sum = &self->calls.items[number];
    one.count += sum->count;
    one.wait_ns += sum->wait_ns;
    if (one.longest_ns > sum->longest_ns)
        *sum = one;
    sum->count = one.count;
    sum->wait_ns = one.wait_ns;
}

static int compare_calls(const void *left, const void *right)
{
    const og_call_waits *a = left;
    const og_call_waits *b = right;
    if (a->wait_ns != b->wait_ns)
        return OG_COMPARE(b->wait_ns, a->wait_ns);
    return OG_COMPARE(a->node, b->node);
}

/* The nodes of a process lie side by side, so one row of sums serves for all. */
static void add_up_waits(og_ranks *self, const og_stats *stats)
{
    const og_store *store = stats->store;
    uint32_t *sources = find_last_sources(stats);
    uint64_t *sums = og_alloc(store->processes.count, sizeof *sums);
    uint32_t *owners = og_alloc_none(store->processes.count); /* of the sums */
    og_id_map call_numbers = {0};
    uint64_t *site_keys = og_site_keys(&store->names);
    for (uint32_t node = 0; node < store->blocked_ns.count; node++) {
        const uint64_t ns = og_get(&store->blocked_ns, node);
        if (!ns || !sources[node])
            continue;
        const uint32_t process = og_process_of(store, node);
        const uint32_t source = find_cause(store, sources, node);
        if (source == OG_NONE || og_process_of(store, source) == process)
            continue;
        const uint32_t cause = og_process_of(store, source);
        add_to_call(self, &call_numbers, store, site_keys,
                    (og_call_waits){1, ns, ns, node, source, source == sources[node] - 1});
        if (owners[cause] != process)
            sums[cause] = 0;
        owners[cause] = process;
        og_rank_waits *waits = &self->waits[process];
        waits->wait_ns += ns;
        sums[cause] += ns;
        if (sums[cause] > waits->waits_for_ns) {
            waits->waits_for = cause;
            waits->waits_for_ns = sums[cause];
        }
    }
    OG_SORT(self->calls, compare_calls);
    og_id_map_free(&call_numbers);
    free(site_keys);
    free(sources);
    free(sums);
    free(owners);
}

/* Each is the ratio of two of these: a thread's mean work, that in the slowest rank, the time on a
 * perfect network, and the time taken between MPI_Init and MPI_Finalize. */
static void find_efficiencies(og_ranks *self, const og_stats *stats, uint64_t ideal)
{
    const og_store *store = stats->store;
    uint64_t taken = 0;
    for (uint32_t i = 0; i < store->processes.count; i++) {
        const og_process *process = &store->processes.items[i];
        const uint64_t work = stats->processes.items[i].work_ns / OG_MAX(process->threads, 1U);
        taken =
            OG_MAX(taken, process->elapsed_ns - OG_MIN(process->set_up_ns, process->elapsed_ns));
        if (work > self->slowest_ns) {
            self->slowest = i;
            self->slowest_ns = work;
        }
    }
    /* A greedy schedule may be worse than the real one. */
    taken = OG_MAX(taken, OG_MAX(stats->span_ns, self->slowest_ns));
    ideal = OG_MIN(ideal, taken);
    self->mean_ns = stats->work_ns / OG_MAX(store->usage.threads, 1U);
    self->load_balance = og_ratio(self->mean_ns, self->slowest_ns);
    self->serialisation = og_ratio(self->slowest_ns, ideal);
    self->transfer = og_ratio(ideal, taken);
}

og_ranks og_measure_ranks(const og_stats *stats, uint64_t simulated_ns)
{
    const og_store *store = stats->store;
    og_ranks self = {0};
    size_t in_focus = 0;
    OG_EACH (process, store->processes)
        in_focus += process->threads || !store->is_narrowed;
    if (in_focus < 2 || !(store->usage.in_mpi_ns || store->has_messages))
        return self;
    self.waits = og_alloc(store->processes.count, sizeof *self.waits);
    for (size_t i = 0; i < store->processes.count; i++)
        self.waits[i].waits_for = OG_NONE;
    add_up_waits(&self, stats);
    find_efficiencies(&self, stats, simulated_ns);
    return self;
}

void og_ranks_free(og_ranks *ranks)
{
    free(ranks->waits);
    free(ranks->calls.items);
}
