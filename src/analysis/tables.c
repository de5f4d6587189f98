#include "analysis/tables.h"

#include "analysis/constructs.h"
#include "base/counting_sort.h"
#include "base/text.h"

/* Moves what is less than `limit` to the front, and returns how much that is. It has no branch,
 * since none could be predicted. */
static size_t move_less_to_front(uint64_t *times, size_t count, uint64_t limit, bool or_equal)
{
    size_t less = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t time = times[i];
        times[i] = times[less];
        times[less] = time;
        less += (time < limit) | (or_equal & (time == limit));
    }
    return less;
}

/* Quickselect: what sorting would put at `rank`, in linear time. Reorders the times. */
static uint64_t time_at_rank(uint64_t *times, size_t count, size_t rank)
{
    for (;;) {
        const uint64_t pivot = times[og_hash(rank, count) % count];
        size_t less = move_less_to_front(times, count, pivot, false);
        if (rank < less) {
            count = less;
            continue;
        }
        less += move_less_to_front(times + less, count - less, pivot, true);
        if (rank < less)
            return pivot;
        times += less;
        count -= less;
        rank -= less;
    }
}

/* Percentiles are by nearest rank. */
static void describe_row(og_row *row, uint64_t *lengths)
{
    row->min_ns = UINT64_MAX;
    for (size_t i = 0; i < row->count; i++) {
        row->min_ns = OG_MIN(row->min_ns, lengths[i]);
        row->max_ns = OG_MAX(row->max_ns, lengths[i]);
    }
    const size_t middle = (row->count - 1) / 2;
    const size_t high = (row->count * 95 - 1) / 100;
    row->median_ns = time_at_rank(lengths, row->count, middle);
    row->p95_ns = time_at_rank(lengths + middle, row->count - middle, high - middle);
}

static OG_INLINE bool is_counted(const og_stats *stats, const og_column *task_rows, size_t task)
{
    return og_get_index(task_rows, task) != OG_NONE &&
           !og_get_sparse(&stats->store->is_task_left_out, task);
}

/* A task's row may be OG_NONE. */
static void describe_lengths(og_rows *rows, const og_stats *stats, const og_column *task_rows)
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
    for (size_t i = 0; i < rows->count; i++) {
        og_row *row = &rows->items[i];
        row->count = by_row.first[i + 1] - by_row.first[i];
        row->is_left_out = stats->store->is_narrowed && !row->count && !row->work_ns;
        if (row->has_lengths && row->count)
            describe_row(row, lengths + by_row.first[i]);
    }
    free(by_row.first);
    free(lengths);
}

typedef struct {
    og_row row;
    uint32_t place;
} placed_row;

static int compare_rows(const void *left, const void *right)
{
    const placed_row *a = left;
    const placed_row *b = right;
    if (a->row.work_ns != b->row.work_ns)
        return OG_COMPARE(b->row.work_ns, a->row.work_ns);
    if (a->row.is_left_out != b->row.is_left_out)
        return OG_COMPARE(a->row.is_left_out, b->row.is_left_out);
    return OG_COMPARE(a->place, b->place);
}

/* Returns where each has moved to. The caller frees that. */
static uint32_t *sort_rows(og_rows *rows)
{
    placed_row *sorted = og_alloc(rows->count, sizeof *sorted);
    uint32_t *moved_to = og_alloc(rows->count, sizeof *moved_to);
    for (uint32_t i = 0; i < rows->count; i++)
        sorted[i] = (placed_row){rows->items[i], i};
    og_sort(sorted, rows->count, sizeof *sorted, compare_rows);
    for (uint32_t i = 0; i < rows->count; i++) {
        rows->items[i] = sorted[i].row;
        moved_to[sorted[i].place] = i;
    }
    free(sorted);
    return moved_to;
}

static void list_constructs(og_stats *stats)
{
    const og_store *store = stats->store;
    og_id_map known = {0};
    /* By type, for tasks that count by that, and then by site: on the host, and on devices. */
    const size_t sites = store->names.sites.count;
    uint32_t *rows = og_alloc_none(OG_TASK_TYPE_COUNT + 2 * sites);
    for (uint32_t task = 0; task < og_task_count(store); task++) {
        const og_task_type type = og_type_of(store, task);
        const uint32_t site = og_get_index(&store->tasks.site, task);
        const bool is_named = og_task_types[type].has_construct && site != OG_NONE;
        uint32_t *row = &rows[type];
        const bool is_on_device = type == OG_TASK_DEVICE;
        if (is_named)
            row = &rows[OG_TASK_TYPE_COUNT + is_on_device * sites + site];
        if (*row == OG_NONE && is_named)
            *row = og_id_map_number(&known, og_construct_key(&store->names, site) + is_on_device);
        else if (*row == OG_NONE)
            *row = og_id_map_number(&known, type);
        if (*row >= stats->constructs.count)
            OG_PUSH(stats->constructs, (og_row){og_name_of_construct(&store->names, type, site),
                                                site, .is_explicit = type == OG_TASK_EXPLICIT,
                                                .has_lengths = og_task_types[type].has_construct,
                                                .is_on_device = is_on_device});
        og_append_index(&stats->task_row, *row);
    }
    stats->implicit_row = rows[OG_TASK_IMPLICIT];
    og_id_map_free(&known);
    free(rows);
}

static void tabulate_constructs(og_stats *stats)
{
    const og_forest *forest = &stats->store->forest;
    list_constructs(stats);
    og_row *rows = stats->constructs.items;
    if (!rows)
        return;
    for (uint32_t node = 0; node < og_node_count(forest); node++)
        rows[og_row_of(stats, forest, node)].work_ns += og_time_of(stats->weights, node);
    describe_lengths(&stats->constructs, stats, &stats->task_row);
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

/* Returns the row of each scope, after that of no scope. The caller frees it. */
static uint32_t *list_phases(og_stats *stats)
{
    const og_store *store = stats->store;
    og_id_map known = {0};
    uint32_t *rows = og_alloc_none(store->scopes.count + 1);
    for (uint32_t scope = 0; scope < store->scopes.count; scope++) {
        const char *name = og_phase_name(&store->names, &store->scopes, scope);
        if (!name)
            continue;
        rows[scope + 1] = og_id_map_number(&known, og_hash_text(name, false));
        if (rows[scope + 1] >= stats->phases.count)
            OG_PUSH(stats->phases,
                    (og_row){og_copy(name), OG_NONE, .is_explicit = true, .has_lengths = true});
    }
    og_id_map_free(&known);
    return rows;
}

/* A node counts for the innermost phase that it is in. */
static void tabulate_phases(og_stats *stats)
{
    const og_store *store = stats->store;
    const og_forest *forest = &store->forest;
    uint32_t *rows = stats->phase_rows = list_phases(stats);
    if (!stats->phases.items)
        return;
    og_column task_rows = og_column_of_none(og_task_count(store));
    for (uint32_t node = 0; node < og_node_count(forest); node++) {
        const uint32_t row = rows[og_get(&forest->scope, node) + 1];
        if (row == OG_NONE)
            continue;
        stats->phases.items[row].work_ns += og_get(&stats->weights->work_ns, node);
        if (og_counts_task(store, node))
            og_set_index(&task_rows, og_get(&forest->task, node), row);
    }
    describe_lengths(&stats->phases, stats, &task_rows);
    uint32_t *moved_to = sort_rows(&stats->phases);
    for (size_t i = 0; i <= store->scopes.count; i++)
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
    const og_forest *forest = &stats->store->forest;
    for (size_t i = 0; i < og_segment_count(stats); i++) {
        const og_segment segment = og_segment_at(stats, i);
        stats->constructs.items[og_row_of(stats, forest, segment.node)].span_ns +=
            segment.length_ns;
        const uint32_t phase = stats->phase_rows[og_get(&forest->scope, segment.node) + 1];
        if (phase != OG_NONE)
            stats->phases.items[phase].span_ns += segment.length_ns;
    }
}
