#include "analysis/scaling/ranking.h"

#include <math.h>

OG_COMPARATOR(compare_rows, og_ranked_row, OG_DESCENDING(lost_ns), OG_DESCENDING(last_ns),
              OG_ASCENDING(row))

static uint64_t find_last_gain(const og_series *series, const og_size *size,
                               const og_series_row *row)
{
    for (; size < &OG_LAST(series->sizes); size++) {
        const double allowed =
            pow(og_ratio(size[1].cores, size->cores), series->is_weak ? 0.5 : -0.5);
        if (og_time_of_row(size + 1, row) > og_scaled(og_time_of_row(size, row), allowed))
            break;
    }
    return size->cores;
}

/* With `may_move`, work that the smallest size lacks has probably come from another row. It is then
 * held to the first size that has it or, failing that, to an even division. */
static og_ranked_row rank_row(const og_series *series, const og_series_row *row, bool may_move)
{
    const og_size *last = &OG_LAST(series->sizes);
    const og_size *first = series->sizes.items;
    while (may_move && first < last && !og_time_of_row(first, row))
        first++;
    uint64_t due = og_scaled(og_time_of_row(first, row),
                             series->is_weak ? 1 : og_ratio(first->cores, last->cores));
    if (first == last)
        due = og_median_of(last, row, OG_WORK_NS) / last->cores;
    const uint64_t ns = og_time_of_row(last, row);
    return (og_ranked_row){row, og_saturating_sub(ns, due), ns,
                           first < last && og_time_of_row(first, row) && row->kind != OG_CALL_PART
                               ? find_last_gain(series, first, row)
                               : 0};
}

/* The rows that have some of `measure` in any run. */
static og_ranking rank(const og_series *series, const og_series_table *table, og_measure measure)
{
    og_ranking ranking = {0};
    OG_EACH (row, table->rows) {
        size_t run = 0;
        while (run < series->runs.count && !row->by_run[run].of[measure])
            run++;
        if (run < series->runs.count)
            OG_PUSH(ranking, rank_row(series, row,
                                      table == &series->constructs && row->kind != OG_CALL_PART));
    }
    OG_SORT(ranking, compare_rows);
    return ranking;
}

og_ranking og_rank_constructs(const og_series *series)
{
    return rank(series, &series->constructs, OG_TIME_NS);
}

og_ranking og_rank_functions(const og_series *series)
{
    return rank(series, &series->functions, OG_PIECES);
}
