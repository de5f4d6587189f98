/* The tables by construct and by phase. */
#include "analysis/constructs.h"
#include "base/containers/counting_sort.h"
#include "base/text.h"

static void sum_up_rows(og_rows *rows, const og_dag *dag, bool is_span)
{
    uint64_t *sums = og_alloc(rows->count, sizeof *sums);
    for (size_t i = 0; i < rows->count; i++)
        sums[i] = is_span ? rows->items[i].span_ns : rows->items[i].work_ns;
    og_run_reduce(dag, sums, rows->count, OG_SUM);
    for (size_t i = 0; i < rows->count; i++)
        *(is_span ? &rows->items[i].span_ns : &rows->items[i].work_ns) = sums[i];
    free(sums);
}

static OG_INLINE bool is_counted(const og_stats *stats, const og_column *task_rows, size_t task)
{
    return og_get_index(task_rows, task) != OG_NONE &&
           !og_get_sparse(&stats->dag->is_task_left_out, task);
}

/* A task's row may be OG_NONE. */
static void complete_rows(og_rows *rows, const og_stats *stats, const og_column *task_rows)
{
    const og_counting_sort by_row = og_counting_sort_new(rows->count);
    for (size_t task = 0; task < task_rows->count; task++)
        if (is_counted(stats, task_rows, task))
            og_count_key(&by_row, og_get(task_rows, task));
    uint64_t *lengths = og_alloc(og_start_placing(&by_row), sizeof *lengths);
    for (size_t task = 0; task < task_rows->count; task++)
        if (is_counted(stats, task_rows, task))
            lengths[og_place_key(&by_row, og_get(task_rows, task))] =
                og_get(&stats->task_work_ns, task);
    sum_up_rows(rows, stats->dag, false);
    og_sample *samples = og_alloc(rows->count, sizeof *samples);
    for (size_t i = 0; i < rows->count; i++)
        samples[i] = (og_sample){lengths + by_row.first[i],
                                 .own_count = by_row.first[i + 1] - by_row.first[i]};
    og_run_quantiles(stats->dag, samples, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        og_row *row = &rows->items[i];
        row->count = samples[i].count;
        row->is_left_out = stats->dag->is_narrowed && !row->count && !row->work_ns;
        if (!row->has_lengths)
            continue;
        row->min_ns = samples[i].min;
        row->median_ns = samples[i].median;
        row->p95_ns = samples[i].p95;
        row->max_ns = samples[i].max;
    }
    OG_FREE(samples, by_row.first, lengths);
}

typedef struct {
    og_row row;
    uint32_t index;
} indexed_row;

OG_COMPARATOR(compare_rows, indexed_row, OG_DESCENDING(row.work_ns), OG_ASCENDING(row.is_left_out),
              OG_ASCENDING(index))

/* Returns the new index of each row. The caller frees the array. */
static uint32_t *sort_rows(og_rows *rows)
{
    indexed_row *sorted = og_alloc(rows->count, sizeof *sorted);
    uint32_t *moved_to = og_alloc(rows->count, sizeof *moved_to);
    for (uint32_t i = 0; i < rows->count; i++)
        sorted[i] = (indexed_row){rows->items[i], i};
    og_sort(sorted, rows->count, sizeof *sorted, compare_rows);
    for (uint32_t i = 0; i < rows->count; i++) {
        rows->items[i] = sorted[i].row;
        moved_to[sorted[i].index] = i;
    }
    free(sorted);
    return moved_to;
}

/* The site and the type of a task, which decide its row. */
typedef struct {
    uint32_t site, type;
} row_key;

/* A dense number for a site and type. The types come first, for tasks without a construct; then the
 * sites on the host, and then those on devices. */
static OG_INLINE size_t slot_of(const og_names *names, row_key task_key)
{
    if (!og_has_own_row(names, task_key.type, task_key.site))
        return task_key.type;
    return OG_TASK_TYPE_COUNT + (task_key.type == OG_TASK_DEVICE) * names->sites.count +
           task_key.site;
}

static OG_INLINE row_key row_key_of(const og_dag *dag, uint32_t task)
{
    return (row_key){og_get_index(&dag->tasks.site, task), og_type_of(dag, task)};
}

static uint32_t row_for(og_stats *stats, og_id_map *known, row_key task_key)
{
    const og_names *names = &stats->dag->names;
    const bool is_on_device = task_key.type == OG_TASK_DEVICE;
    uint64_t key = task_key.type;
    if (slot_of(names, task_key) >= OG_TASK_TYPE_COUNT)
        key = og_construct_key(names, task_key.site) + is_on_device;
    const uint32_t row = og_id_map_number(known, key);
    if (row >= stats->constructs.count)
        OG_PUSH(stats->constructs,
                (og_row){og_name_of_construct(names, task_key.type, task_key.site), task_key.site,
                         .is_explicit = task_key.type == OG_TASK_EXPLICIT,
                         .has_lengths = og_task_types[task_key.type].has_construct ||
                                        slot_of(names, task_key) >= OG_TASK_TYPE_COUNT,
                         .is_on_device = is_on_device});
    return row;
}

/* Returns the row of each slot. The caller frees that. */
static uint32_t *list_constructs(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    uint32_t *rows = og_alloc_none(OG_TASK_TYPE_COUNT + 2 * dag->names.sites.count);
    OG_ARRAY(row_key) keys_seen = {0};
    for (uint32_t task = 0; task < og_task_count(dag); task++) {
        uint32_t *row = &rows[slot_of(&dag->names, row_key_of(dag, task))];
        if (*row == OG_NONE)
            OG_PUSH(keys_seen, row_key_of(dag, task));
        *row = 0;
    }
    OG_RUN_GATHER(dag, keys_seen);
    og_id_map known = {0};
    OG_EACH (task_key, keys_seen)
        rows[slot_of(&dag->names, *task_key)] = row_for(stats, &known, *task_key);
    og_id_map_free(&known);
    free(keys_seen.items);
    return rows;
}

static void give_tasks_rows(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    uint32_t *rows = list_constructs(stats);
    for (uint32_t task = 0; task < og_task_count(dag); task++)
        og_append_index(&stats->task_row, rows[slot_of(&dag->names, row_key_of(dag, task))]);
    stats->implicit_row = rows[OG_TASK_IMPLICIT];
    free(rows);
}

static void tabulate_constructs(og_stats *stats)
{
    const og_forest *forest = &stats->dag->forest;
    give_tasks_rows(stats);
    og_row *rows = stats->constructs.items;
    if (!rows)
        return;
    for (uint32_t node = 0; node < og_node_count(forest); node++)
        rows[og_row_of(stats, forest, node)].work_ns += og_time_of(stats->weights, node);
    complete_rows(&stats->constructs, stats, &stats->task_row);
    uint32_t *moved_to = sort_rows(&stats->constructs);
    og_column sorted = {0};
    for (size_t task = 0; task < stats->task_row.count; task++)
        og_append_index(&sorted, moved_to[og_get(&stats->task_row, task)]);
    og_column_free(&stats->task_row);
    stats->task_row = sorted;
    if (stats->implicit_row != OG_NONE)
        stats->implicit_row = moved_to[stats->implicit_row];
    free(moved_to);
}

/* Returns the rows by scope plus one. The caller frees them. */
static uint32_t *list_phases(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const og_indices names = og_list_phase_names(dag);
    og_id_map known = {0};
    OG_EACH (name, names) {
        og_id_map_number(&known, *name);
        OG_PUSH(stats->phases, (og_row){og_copy(og_string_at(&dag->names.strings, *name)), OG_NONE,
                                        .is_explicit = true, .has_lengths = true});
    }
    uint32_t *rows = og_alloc_none(dag->scopes.count + 1);
    for (uint32_t scope = 0; scope < dag->scopes.count; scope++)
        rows[scope + 1] = og_id_map_get(&known, dag->scopes.items[scope].phase);
    og_id_map_free(&known);
    free(names.items);
    return rows;
}

/* A node counts for the innermost phase that it is in. */
static void tabulate_phases(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const og_forest *forest = &dag->forest;
    uint32_t *rows = stats->phase_rows = list_phases(stats);
    if (!stats->phases.items)
        return;
    og_column task_rows = og_column_of_none(og_task_count(dag));
    for (uint32_t node = 0; node < og_node_count(forest); node++) {
        const uint32_t row = rows[og_get(&forest->scope, node) + 1];
        if (row == OG_NONE)
            continue;
        stats->phases.items[row].work_ns += og_get(&stats->weights->work_ns, node);
        if (og_counts_task(dag, node))
            og_set_index(&task_rows, og_get(&forest->task, node), row);
    }
    complete_rows(&stats->phases, stats, &task_rows);
    uint32_t *moved_to = sort_rows(&stats->phases);
    for (size_t i = 0; i <= dag->scopes.count; i++)
        if (rows[i] != OG_NONE)
            rows[i] = moved_to[rows[i]];
    free(moved_to);
    og_column_free(&task_rows);
}

void og_tabulate(og_stats *stats)
{
    tabulate_constructs(stats);
    tabulate_phases(stats);
}

void og_tabulate_span(og_stats *stats)
{
    const og_forest *forest = &stats->dag->forest;
    for (size_t i = 0; i < stats->segment_count; i++) {
        const og_segment segment = og_segment_at(stats, i);
        stats->constructs.items[og_row_of(stats, forest, segment.node)].span_ns +=
            segment.length_ns;
        const uint32_t phase = stats->phase_rows[og_get(&forest->scope, segment.node) + 1];
        if (phase != OG_NONE)
            stats->phases.items[phase].span_ns += segment.length_ns;
    }
    sum_up_rows(&stats->constructs, stats->dag, true);
    sum_up_rows(&stats->phases, stats->dag, true);
}
