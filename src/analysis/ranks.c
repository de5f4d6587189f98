#include "analysis/ranks.h"

#include "analysis/blocking.h"

enum {
    MAX_CHAINS = 32,
    NEGLIGIBLE_SHARE = 200, /* of the run */
    NOTABLE_SHARE = 20
};

typedef struct {
    og_call_rows rows;
    og_id_map numbers;
    uint64_t *site_keys;
    size_t last_row; /* of the last wait */
    uint32_t last_process;
    og_call last_cause;
} call_table;

static OG_INLINE og_call_waits *row_for(call_table *table, og_call_part_kind kind, uint32_t site,
                                        uint32_t cause_site)
{
    const uint64_t key =
        og_hash(table->site_keys[site + 1] + kind, table->site_keys[cause_site + 1]);
    const uint32_t number = og_id_map_number(&table->numbers, key);
    if (number >= table->rows.count)
        OG_PUSH(table->rows, (og_call_waits){.first_ns = UINT64_MAX, .kind = kind});
    return &table->rows.items[number];
}

static void add_row(call_table *table, const og_call_waits *added)
{
    og_call_waits *sum = row_for(table, added->kind, added->call.site, added->cause.site);
    const og_call_waits before = *sum;
    if (added->longest_ns > sum->longest_ns)
        *sum = *added;
    sum->count = before.count + added->count;
    sum->wait_ns = before.wait_ns + added->wait_ns;
    sum->edgeless_ns = before.edgeless_ns + added->edgeless_ns;
    sum->out_of_order_ns = before.out_of_order_ns + added->out_of_order_ns;
    sum->longest_out_of_order = added->longest_out_of_order.ns > before.longest_out_of_order.ns
                                    ? added->longest_out_of_order
                                    : before.longest_out_of_order;
    sum->first_ns = OG_MIN(before.first_ns, added->first_ns);
    sum->rows = before.rows + added->rows;
}

static bool ends_in_node(const og_dag *dag, const og_mpi_wait *wait)
{
    if (!wait->has_edge || wait->node == OG_NONE ||
        og_get_index(&dag->forest.site, wait->node) != wait->site)
        return false;
    const og_node_kind kind = og_kind_of(&dag->forest, wait->node);
    return kind == OG_NODE_RECEIVE || kind == OG_NODE_COLLECTIVE;
}

static OG_INLINE void add_wait(call_table *table, const og_dag *dag, uint32_t index,
                               const og_mpi_wait *wait)
{
    og_call_waits *sum = row_for(table, wait->kind, wait->site, wait->cause.site);
    /* A loop of polls may be several calls, which all wait for one call of the partner. */
    const size_t row = (size_t)(sum - table->rows.items);
    sum->count += !sum->count || table->last_row != row || !og_is_waiting(wait->kind) ||
                  table->last_process != wait->process ||
                  table->last_cause.process != wait->cause.process ||
                  table->last_cause.point != wait->cause.point;
    table->last_row = row;
    table->last_process = wait->process;
    table->last_cause = wait->cause;
    sum->wait_ns += wait->ns;
    if (!wait->has_edge) {
        const uint64_t start_ns =
            og_axis_ns(&dag->processes.items[wait->process].clock, wait->from);
        sum->first_ns = OG_MIN(sum->first_ns, start_ns);
        sum->edgeless_ns += wait->ns;
    }
    sum->out_of_order_ns += wait->is_out_of_order ? wait->ns : 0;
    if (wait->is_out_of_order && wait->ns > sum->longest_out_of_order.ns)
        sum->longest_out_of_order = (og_cited_wait){wait->ns, og_run_wide_id(dag, index),
                                                    wait->process, wait->cause.process};
    if (wait->ns <= sum->longest_ns)
        return;
    sum->longest_ns = wait->ns;
    sum->id = og_run_wide_id(dag, index);
    sum->call = (og_call){wait->process, wait->site, wait->point};
    sum->cause = wait->cause;
    sum->is_for_nobody = wait->partner == OG_NONE;
    sum->ends_in_node = ends_in_node(dag, wait);
}

OG_COMPARATOR(compare_calls, og_call_waits, OG_DESCENDING(wait_ns), OG_ASCENDING(id))

static void sum_calls_over_run(og_ranks *self, call_table *table, const og_dag *dag)
{
    og_call_rows parts = table->rows;
    OG_RUN_GATHER(dag, parts);
    table->rows = (og_call_rows){0};
    og_id_map_free(&table->numbers);
    OG_EACH (part, parts)
        add_row(table, part);
    OG_SORT(table->rows, compare_calls);
    OG_EACH (row, table->rows) {
        og_call_rows *list = row->kind == OG_FOR_UNKNOWN ? &self->unknown_calls : &self->calls;
        OG_PUSH(*list, *row);
    }
    og_id_map_free(&table->numbers);
    OG_FREE(parts.items, table->rows.items);
}

static void add_chains(const og_call_rows *rows, const og_dag *dag)
{
    uint64_t ids[MAX_CHAINS];
    const size_t count = OG_MIN(rows->count, (size_t)MAX_CHAINS);
    for (size_t i = 0; i < count; i++)
        ids[i] = rows->items[i].id;
    og_chain *chains = og_follow_chains(dag, ids, count);
    for (size_t i = 0; i < count; i++)
        rows->items[i].chain = chains[i];
    free(chains);
}

/* The rows that have under a hundredth of all waiting are added up by their places. */
static void pool_callers(og_ranks *self, const og_names *names)
{
    call_table pools = {.site_keys = og_site_keys(names, false)};
    OG_EACH (each, self->calls) {
        og_call_waits row = *each;
        row.rows = 1;
        if (row.wait_ns < self->time.wait_ns / 100 && og_site_at(names, row.call.site).callers)
            add_row(&pools, &row);
        else
            OG_PUSH(self->pooled_calls, row);
    }
    OG_EACH (pool, pools.rows)
        OG_PUSH(self->pooled_calls, *pool);
    OG_SORT(self->pooled_calls, compare_calls);
    og_id_map_free(&pools.numbers);
    OG_FREE(pools.site_keys, pools.rows.items);
}

/* The waits of a process are consecutive, so one array of sums serves all processes in turn.
 * Returns the most that any process waits without an edge. */
static uint64_t add_up_waits(og_ranks *self, const og_dag *dag)
{
    uint64_t *sums = og_alloc(dag->processes.count, sizeof *sums);
    uint32_t *owners = og_alloc_none(dag->processes.count); /* the process that each sum is of */
    uint64_t *edgeless = og_alloc(dag->processes.count, sizeof *edgeless);
    uint64_t most_edgeless = 0;
    call_table table = {.site_keys = og_site_keys(&dag->names, true)};
    for (uint32_t i = 0; i < og_mpi_wait_count(dag); i++) {
        const og_mpi_wait wait = og_mpi_wait_at(dag, i);
        if (wait.kind != OG_FOR_FILE)
            add_wait(&table, dag, i, &wait);
        if (!og_is_waiting(wait.kind))
            continue;
        edgeless[wait.process] += wait.has_edge ? 0 : wait.ns;
        most_edgeless = OG_MAX(most_edgeless, edgeless[wait.process]);
        og_rank_waits *waits = &self->waits[wait.process];
        if (wait.partner == OG_NONE) {
            waits->for_nobody_ns += wait.ns;
            continue;
        }
        if (owners[wait.partner] != wait.process)
            sums[wait.partner] = 0;
        owners[wait.partner] = wait.process;
        sums[wait.partner] += wait.ns;
        if (sums[wait.partner] > waits->waits_for_ns) {
            waits->waits_for = wait.partner;
            waits->waits_for_ns = sums[wait.partner];
        }
    }
    sum_calls_over_run(self, &table, dag);
    OG_GATHER_BY_PROCESS(dag, self->waits);
    add_chains(&self->calls, dag);
    pool_callers(self, &dag->names);
    OG_FREE(table.site_keys, sums, owners, edgeless);
    return og_run_max(dag, most_edgeless);
}

static og_mpi_time add_up_time(const og_dag *dag)
{
    og_mpi_time all = {0};
    OG_EACH (process, dag->processes) {
        all.set_up_ns += process->set_up_ns;
        all.wait_ns += process->wait_ns;
        all.transfer_ns += og_transfer_ns(process);
        all.file_ns += process->file_ns;
        all.unknown_ns += process->unknown_ns;
    }
    return all;
}

uint64_t og_time_without_set_up(const og_dag *dag)
{
    if (dag->shares_cores && dag->has_child_processes)
        return dag->usage.elapsed_ns;
    uint64_t longest = 0;
    OG_EACH (process, dag->processes)
        longest = OG_MAX(longest, og_saturating_sub(process->elapsed_ns, process->set_up_ns));
    return longest;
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

static bool is_waiting(const void *data, const og_mpi_wait *wait)
{
    (void)data;
    return og_is_waiting(wait->kind);
}

static bool is_known(const void *data, const og_mpi_wait *wait)
{
    (void)data;
    return wait->kind != OG_FOR_UNKNOWN;
}

/* How much sooner the run would end without its file operations. `ideal` is its time without them,
 * on a perfect network. */
static uint64_t cost_of_files(const og_ranks *self, const og_stats *stats, uint64_t ideal)
{
    if (!self->time.file_ns)
        return 0;
    return og_saturating_sub(
        og_time_with_blocking(stats->weights, (og_wait_filter){.keeps = is_known}), ideal);
}

/* Each efficiency is the ratio of two of these: a thread's mean work, a thread's work in the
 * slowest rank, the time on a perfect network, the time taken without file operations, and the time
 * taken between MPI_Init and MPI_Finalize. A perfect network leaves the waits without an edge. */
static void find_efficiencies(og_ranks *self, const og_stats *stats, uint64_t ideal,
                              uint64_t edgeless_ns)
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
    if (edgeless_ns > taken / NEGLIGIBLE_SHARE)
        self->blocking_ns = og_saturating_sub(
            og_time_with_blocking(stats->weights, (og_wait_filter){.keeps = is_waiting}), ideal);
    ideal += self->blocking_ns;
    const uint64_t file_ns = cost_of_files(self, stats, ideal);
    ideal = OG_MIN(ideal, taken);
    const uint64_t without_files =
        OG_MAX(og_saturating_sub(taken, file_ns), OG_MAX(ideal, self->slowest_ns));
    self->mean_ns = stats->work_ns / OG_MAX(dag->usage.threads, 1U);
    self->load_balance = og_ratio(self->mean_ns, self->slowest_ns);
    self->serialisation = og_ratio(self->slowest_ns, ideal);
    self->transfer = og_ratio(ideal, without_files);
    self->communication = og_ratio(self->slowest_ns, without_files);
    self->files = file_ns ? og_ratio(without_files, taken) : 1;
    self->has_factors =
        !dag->lacks_links && self->time.unknown_ns / dag->processes.count <= taken / NOTABLE_SHARE;
}

og_ranks og_measure_ranks(const og_stats *stats, uint64_t simulated_ns)
{
    const og_dag *dag = stats->dag;
    og_ranks self = {.time = add_up_time(dag)};
    size_t in_focus = 0;
    OG_EACH (process, dag->processes)
        in_focus += process->threads || !dag->is_narrowed;
    if (in_focus < 2 || !(dag->usage.in_mpi_ns || dag->has_messages))
        return self;
    self.waits = og_alloc(dag->processes.count, sizeof *self.waits);
    for (size_t i = 0; i < dag->processes.count; i++)
        self.waits[i].waits_for = OG_NONE;
    find_efficiencies(&self, stats, simulated_ns, add_up_waits(&self, dag));
    og_spill_evict(&dag->model->spill);
    return self;
}

void og_ranks_free(og_ranks *ranks)
{
    OG_FREE(ranks->waits, ranks->calls.items, ranks->pooled_calls.items,
            ranks->unknown_calls.items);
}
