#include "advice/growth.h"

#include <math.h>

enum {
    MIN_REPEATS_FOR_SPREAD = 3,
    LOADING_NS = 20000000 /* what each further process may take to start and to end */
};

/* Shares of a construct's work. Fewer repeats do not tell how much it varies by itself. */
static const double min_growth = 0.1, min_growth_without_spread = 0.25;
static const double tolerance_of_repetition = 0.12;

/* Whether the work has doubled with the cores at every step. Iterations or tasks that stay as many
 * show that the threads do divide it. */
static bool is_repeated(const og_series *series, const og_series_row *row)
{
    const og_size *first = series->sizes.items;
    const uint64_t pieces = og_median_of(first, row, OG_PIECES);
    if (series->is_weak || (pieces && og_median_of(first + 1, row, OG_PIECES) <= pieces))
        return false;
    OG_EACH (size, series->sizes) {
        const double ratio =
            og_ratio(og_median_of(size, row, OG_WORK_NS), og_median_of(first, row, OG_WORK_NS));
        if (fabs(ratio / og_cores_over_first(series, size->cores) - 1) > tolerance_of_repetition)
            return false;
    }
    return true;
}

static uint64_t noise_of(const og_series *series, const og_grown_construct *construct)
{
    const og_size *sizes[] = {series->sizes.items, &OG_LAST(series->sizes)};
    const og_spread_of_runs small = og_over_repeats(sizes[0], construct->row, OG_WORK_NS);
    const og_spread_of_runs large = og_over_repeats(sizes[1], construct->row, OG_WORK_NS);
    const bool has_spread =
        OG_MIN(sizes[0]->runs.count, sizes[1]->runs.count) >= MIN_REPEATS_FOR_SPREAD;
    const double scale = series->is_weak ? og_cores_over_first(series, sizes[1]->cores) : 1;
    const uint64_t spread = og_scaled(small.most - small.least, scale) + large.most - large.least;
    return OG_MAX(
        spread, og_scaled(construct->due_ns, has_spread ? min_growth : min_growth_without_spread));
}

static void judge(og_growth *growth, og_grown_construct construct)
{
    const og_size *largest = &OG_LAST(growth->series->sizes);
    const og_series_run *run = largest->median;
    const uint64_t grown = construct.work_ns - construct.due_ns;
    const uint64_t noise = noise_of(growth->series, &construct);
    /* Threads that take turns on a core spoil each other's caches, and spin for absent partners.
     * That never happens to give the exact pattern of repeated work. */
    const uint64_t load = construct.is_repeated
                              ? 0
                              : 2 * og_median_of(largest, construct.row, OG_PREEMPTED_NS) +
                                    (og_spoils(run, run->load_ns) ? run->load_ns : 0);
    const bool is_main =
        construct.row->kind == OG_CODE_PART || construct.row->kind == OG_PROCESS_PART;
    const uint64_t tracer = og_scaled(og_tracer_ns(largest) * run->threads,
                                      fmin(og_ratio(construct.work_ns, run->work_ns), 1));
    if (grown <= og_scaled(construct.due_ns, min_growth) + is_main * run->processes * LOADING_NS)
        return;
    if (grown > noise + load + tracer)
        OG_PUSH(growth->list, construct);
    else if (load >= OG_MAX(noise, tracer))
        growth->within_load_ns += grown;
    else if (tracer >= noise)
        growth->within_tracer_ns += grown;
    else
        growth->within_noise_ns += grown;
}

og_growth og_find_growth(const og_series *series, const og_dag *dag)
{
    const og_size *largest = &OG_LAST(series->sizes);
    uint64_t grown = 0;
    uint64_t shrunk = 0;
    uint64_t arrived = 0;
    /* Work may only have moved, as when a program starts no threads for one core. What has left
     * some constructs is first taken off those that the smallest run lacks, and then off all. */
    OG_EACH (row, series->constructs.rows) {
        const uint64_t due = og_due_work_ns(series, largest, row);
        const uint64_t work = og_median_of(largest, row, OG_WORK_NS);
        *(due ? &grown : &arrived) += og_saturating_sub(work, due);
        shrunk += og_saturating_sub(due, work);
        if (series->is_weak && work < due / 2)
            shrunk += og_scaled(due, og_cores_over_first(series, largest->cores) - 1);
    }
    const double moved[] = {fmin(og_ratio(shrunk, arrived), 1),
                            fmin(og_ratio(og_saturating_sub(shrunk, arrived), grown), 1)};
    og_growth growth = {.series = series};
    og_parts parts = og_divide_into_parts(dag);
    og_id_map seen = {0};
    OG_EACH (part, parts.list) {
        const og_series_row *row = og_find_row(&series->constructs, part->construct_key);
        const uint64_t due = og_due_work_ns(series, largest, row);
        const uint64_t work = og_median_of(largest, row, OG_WORK_NS);
        if (work > due && og_id_map_add(&seen, part->construct_key))
            judge(&growth, (og_grown_construct){
                               row, OG_MIN(due + og_scaled(work - due, moved[due > 0]), work), work,
                               is_repeated(series, row), part->site});
    }
    og_id_map_free(&seen);
    og_parts_free(&parts);
    return growth;
}
