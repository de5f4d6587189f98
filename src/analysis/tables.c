/* The tables by construct and by phase. */
#include "analysis/timing.h"
#include "base/text.h"

#include <inttypes.h>

char *og_name_of_construct(const og_graph *graph, og_task_type type, uint32_t site)
{
    static const char *const others[] = {"(initial task)", "(implicit tasks)", "(explicit tasks)",
                                         "(phase tasks)"};
    if (type != OG_TASK_EXPLICIT || site == OG_NONE)
        return og_copy(others[type]);
    const og_site place = og_site_at(&graph->names, site);
    og_writer text = {0};
    if (place.file == OG_NONE)
        og_put_pattern(&text, og_string_at(&graph->names.strings, place.label));
    else
        og_put_construct(&text, &graph->names, site);
    char *name = og_copy(og_writer_text(&text));
    og_writer_finish(&text);
    return name;
}

char *og_name_of_task(const og_graph *graph, const og_task *task)
{
    if (task->type != OG_TASK_EXPLICIT || task->site != OG_NONE)
        return og_name_of_construct(graph, task->type, task->site);
    return og_format("task %" PRIu64, task->id);
}

uint32_t og_row_of(const og_stats *stats, const og_graph *graph, const og_node *node)
{
    if (node->kind != OG_NODE_TEAM)
        return stats->task_row[node->task];
    return stats->task_row[graph->tasks.members[0]];
}

/* Moves what is less than `limit` to the front, and returns how much that is. */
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

/* What sorting would put at `rank`, in linear time. Reorders the times. */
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

/* Percentiles are by nearest rank. `row_of_task` may be OG_NONE. */
static void describe_lengths(og_rows *rows, const og_stats *stats, const og_graph *graph,
                             const uint32_t *row_of_task)
{
    const size_t tasks = graph->tasks.tasks.count;
    size_t *next = og_alloc(rows->count, sizeof *next);
    uint64_t *lengths = og_alloc(tasks, sizeof *lengths);
    for (size_t t = 0; t < tasks; t++)
        if (row_of_task[t] != OG_NONE)
            rows->items[row_of_task[t]].count++;
    for (size_t r = 1; r < rows->count; r++)
        next[r] = next[r - 1] + rows->items[r - 1].count;
    for (size_t t = 0; t < tasks; t++)
        if (row_of_task[t] != OG_NONE)
            lengths[next[row_of_task[t]]++] = stats->task_work_ns[t];
    for (size_t r = 0; r < rows->count; r++) {
        og_row *row = &rows->items[r];
        uint64_t *own = lengths + next[r] - row->count;
        if (!row->is_explicit || !row->count)
            continue;
        row->median_ns = time_at_rank(own, row->count, (row->count - 1) / 2);
        row->min_ns = time_at_rank(own, row->count, 0);
        row->p95_ns = time_at_rank(own, row->count, (row->count * 95 - 1) / 100);
        row->max_ns = time_at_rank(own, row->count, row->count - 1);
    }
    free(next);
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
    return a->row.work_ns != b->row.work_ns ? OG_COMPARE(b->row.work_ns, a->row.work_ns)
                                            : OG_COMPARE(a->place, b->place);
}

static void sort_rows(og_rows *rows, uint32_t *row_of_task, size_t tasks)
{
    placed_row *sorted = og_alloc(rows->count, sizeof *sorted);
    uint32_t *moved_to = og_alloc(rows->count, sizeof *moved_to);
    for (uint32_t r = 0; r < rows->count; r++)
        sorted[r] = (placed_row){rows->items[r], r};
    og_sort(sorted, rows->count, sizeof *sorted, compare_rows);
    for (uint32_t r = 0; r < rows->count; r++) {
        rows->items[r] = sorted[r].row;
        moved_to[sorted[r].place] = r;
    }
    for (size_t t = 0; t < tasks; t++)
        row_of_task[t] = moved_to[row_of_task[t]];
    free(sorted);
    free(moved_to);
}

static void tabulate_constructs(og_stats *stats, const og_graph *graph)
{
    og_id_map known = {0};
    uint64_t *site_keys = og_alloc(graph->names.sites.count, sizeof *site_keys);
    for (uint32_t site = 0; site < graph->names.sites.count; site++)
        site_keys[site] = og_construct_key(&graph->names, site);
    for (size_t t = 0; t < graph->tasks.tasks.count; t++) {
        const og_task *task = &graph->tasks.tasks.items[t];
        const bool is_explicit = task->type == OG_TASK_EXPLICIT;
        const uint64_t key =
            is_explicit && task->site != OG_NONE ? site_keys[task->site] : task->type;
        stats->task_row[t] = og_id_map_intern(&known, key, (uint32_t)stats->constructs.count);
        if (stats->task_row[t] >= stats->constructs.count)
            OG_PUSH(stats->constructs, (og_row){og_name_of_construct(graph, task->type, task->site),
                                                .is_explicit = is_explicit});
    }
    og_id_map_free(&known);
    free(site_keys);
    if (!stats->constructs.items)
        return;
    OG_EACH (node, graph->nodes)
        stats->constructs.items[og_row_of(stats, graph, node)].work_ns += node->work_ns;
    OG_EACH (leg, stats->path)
        stats->constructs.items[og_row_of(stats, graph, &graph->nodes.items[leg->node])].span_ns +=
            leg->length_ns;
    describe_lengths(&stats->constructs, stats, graph, stats->task_row);
    sort_rows(&stats->constructs, stats->task_row, graph->tasks.tasks.count);
}

/* A node counts for the innermost phase that it is in. */
static void tabulate_phases(og_stats *stats, const og_graph *graph)
{
    og_id_map known = {0};
    uint32_t *row_of_scope = og_alloc_none(graph->scopes.count);
    for (size_t s = 0; s < graph->scopes.count; s++) {
        if (graph->scopes.items[s].phase == OG_NONE)
            continue;
        const char *name = og_string_at(&graph->names.strings, graph->scopes.items[s].phase);
        row_of_scope[s] =
            og_id_map_intern(&known, og_hash_text(name, false), (uint32_t)stats->phases.count);
        if (row_of_scope[s] >= stats->phases.count)
            OG_PUSH(stats->phases, (og_row){og_copy(name), .is_explicit = true});
    }
    og_id_map_free(&known);
    uint32_t *row_of_task = og_alloc_none(graph->tasks.tasks.count);
    for (size_t n = 0; n < graph->nodes.count && stats->phases.items; n++) {
        const og_node *node = &graph->nodes.items[n];
        if (node->scope == OG_NONE || row_of_scope[node->scope] == OG_NONE)
            continue;
        stats->phases.items[row_of_scope[node->scope]].work_ns += node->work_ns;
        if (og_summary_of(graph, n).tasks)
            row_of_task[node->task] = row_of_scope[node->scope];
    }
    OG_EACH (leg, stats->path) {
        const uint32_t scope = graph->nodes.items[leg->node].scope;
        if (stats->phases.items && scope != OG_NONE && row_of_scope[scope] != OG_NONE)
            stats->phases.items[row_of_scope[scope]].span_ns += leg->length_ns;
    }
    if (stats->phases.items) {
        describe_lengths(&stats->phases, stats, graph, row_of_task);
        sort_rows(&stats->phases, NULL, 0);
    }
    free(row_of_scope);
    free(row_of_task);
}

void og_tabulate(og_stats *stats, const og_graph *graph)
{
    tabulate_constructs(stats, graph);
    tabulate_phases(stats, graph);
}
