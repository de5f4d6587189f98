#include "analysis/scaling/series.h"

#include "analysis/scaling/identity.h"

enum {
    SPOILING_SHARE = 20, /* a twentieth of the run */
    MIN_SPOILING_NS = 2000000
};

const og_series_row *og_find_row(const og_series_table *table, uint64_t key)
{
    const uint32_t number = og_id_map_get(&table->by_key, key);
    return number == OG_NONE ? NULL : &table->rows.items[number];
}

static int compare_numbers(const void *a, const void *b)
{
    return OG_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Frees the numbers. */
static og_spread_of_runs sum_up(uint64_t *numbers, size_t count)
{
    og_sort(numbers, count, sizeof *numbers, compare_numbers);
    og_spread_of_runs found = {0};
    if (count)
        found = (og_spread_of_runs){numbers[0], numbers[(count - 1) / 2], numbers[count - 1]};
    free(numbers);
    return found;
}

og_spread_of_runs og_over_repeats(const og_size *size, const og_series_row *row, og_measure measure)
{
    uint64_t *numbers = og_alloc(size->runs.count, sizeof *numbers);
    for (size_t i = 0; i < size->runs.count && row; i++)
        numbers[i] = row->by_run[size->runs.items[i]].of[measure];
    return sum_up(numbers, size->runs.count);
}

/* In weak scaling, work that stays the same, as a serial start does, is due as it is. */
uint64_t og_due_work_ns(const og_series *series, const og_size *size, const og_series_row *row)
{
    const uint64_t first = og_median_of(series->sizes.items, row, OG_WORK_NS);
    if (!series->is_weak)
        return first;
    const uint64_t present = og_median_of(size, row, OG_WORK_NS);
    return OG_MIN(og_scaled(first, og_cores_over_first(series, size->cores)),
                  OG_MAX(first, present));
}

bool og_knows_tracer(const og_size *size)
{
    return size->alone_ns && !og_spoils(size->median, size->median->load_ns);
}

uint64_t og_tracer_ns(const og_size *size)
{
    if (og_knows_tracer(size))
        return og_saturating_sub(size->median->elapsed_ns, size->alone_ns);
    return size->median->tracer_ns;
}

bool og_spoils(const og_series_run *run, uint64_t ns)
{
    return ns > OG_MAX(run->elapsed_ns / SPOILING_SHARE, (uint64_t)MIN_SPOILING_NS);
}

double og_spread_of(const og_series *series, const og_size *size)
{
    return og_ratio(series->runs.items[OG_LAST(size->runs)].elapsed_ns -
                        series->runs.items[size->runs.items[0]].elapsed_ns,
                    size->median->elapsed_ns);
}

typedef struct {
    uint64_t cores, elapsed_ns;
    uint32_t run;
} sorted_run;

OG_COMPARATOR(compare_runs, sorted_run, OG_ASCENDING(cores), OG_ASCENDING(elapsed_ns),
              OG_ASCENDING(run))

static void group_by_cores(og_series *series)
{
    OG_ARRAY(sorted_run) sorted = {0};
    OG_EACH (run, series->runs)
        OG_PUSH(sorted, (sorted_run){run->cores, run->elapsed_ns, (uint32_t)sorted.count});
    OG_SORT(sorted, compare_runs);
    OG_EACH (each, sorted) {
        if (!series->sizes.count || OG_LAST(series->sizes).cores != each->cores)
            OG_PUSH(series->sizes, (og_size){.cores = each->cores});
        OG_PUSH(OG_LAST(series->sizes).runs, each->run);
    }
    free(sorted.items);
    OG_EACH (size, series->sizes) {
        uint64_t *alone = og_alloc(size->runs.count, sizeof *alone);
        size_t count = 0;
        OG_EACH (run, size->runs)
            if (series->runs.items[*run].told.alone_ns)
                alone[count++] = series->runs.items[*run].told.alone_ns;
        size->alone_ns = sum_up(alone, count).median;
        size->median = &series->runs.items[size->runs.items[(size->runs.count - 1) / 2]];
    }
}

static char *check_sizes(const og_series *series)
{
    OG_EACH (size, series->sizes) {
        OG_EACH (index, size->runs) {
            const og_series_run *run = &series->runs.items[*index];
            if (!run->elapsed_ns)
                return og_format("%s took no time, so it cannot be compared", run->path);
            if (OG_MAX(run->ranks, 1U) != OG_MAX(size->median->ranks, 1U))
                return og_format("%s and %s both have %s threads in all, but not as many ranks, so "
                                 "they are no repeats of one run; leave one out",
                                 run->path, size->median->path, og_grouped(size->cores).text);
        }
    }
    if (series->sizes.count > 1)
        return NULL;
    const uint64_t cores = series->sizes.items[0].cores;
    return og_format("%s %s thread%s in all, and scale needs runs of two sizes or more; record the "
                     "program with another number of threads or ranks",
                     og_one_or_many(series->runs.count, "the only run has", "every run has"),
                     og_grouped(cores).text, og_plural(cores));
}

/* What a size takes of the cores beyond the first, by cause. */
static void divide_loss(const og_series *series, og_size *size)
{
    const og_size *first = series->sizes.items;
    const double scale = series->is_weak ? og_cores_over_first(series, size->cores) : 1;
    const double whole = (double)size->cores * (double)size->median->elapsed_ns;
    for (size_t i = 0; i < OG_LOSS_COUNT; i++)
        size->lost[i] = (size->median->core_ns[i] - scale * first->median->core_ns[i]) / whole;
    /* Serial work that stays the same loses nothing in weak scaling, though more cores idle. */
    double unscaled = 0;
    OG_EACH (row, series->constructs.rows)
        unscaled += scale * (double)og_median_of(first, row, OG_WORK_NS) -
                    (double)og_due_work_ns(series, size, row);
    const double moved = OG_MAX(OG_MIN(unscaled / whole, size->lost[OG_LOST_SERIAL]), 0);
    size->lost[OG_LOST_GROWN_WORK] += moved;
    size->lost[OG_LOST_SERIAL] -= moved;
}

char *og_compare_runs(og_series *series, bool is_of_one_command)
{
    group_by_cores(series);
    char *mistake = is_of_one_command ? NULL : og_find_other_program(series);
    if (!mistake)
        mistake = check_sizes(series);
    if (mistake)
        return mistake;
    OG_EACH (size, series->sizes) {
        size->speedup = og_speedup_of(series, series->sizes.items[0].median->elapsed_ns,
                                      size->cores, size->median->elapsed_ns);
        size->efficiency = size->speedup / og_cores_over_first(series, size->cores);
        divide_loss(series, size);
    }
    return NULL;
}

static void free_table(og_series_table *table)
{
    OG_EACH (row, table->rows) {
        OG_FREE(row->name, row->place, row->module, row->by_run);
        og_strings_free(&row->callers);
    }
    free(table->rows.items);
    og_id_map_free(&table->by_key);
}

void og_series_free(og_series *series)
{
    OG_EACH (run, series->runs)
        OG_FREE(run->path, run->command, run->producer);
    OG_EACH (size, series->sizes)
        free(size->runs.items);
    OG_FREE(series->runs.items, series->sizes.items);
    free_table(&series->parts);
    free_table(&series->constructs);
    free_table(&series->functions);
    free_table(&series->lines);
}
