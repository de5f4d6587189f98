#include "analysis/lengths.h"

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
    while (count > 1) {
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
    return times[0];
}

enum {
    PERCENTILES = 2
};

/* The search for one length, of which so many are not greater. */
typedef struct {
    uint64_t *own;
    size_t own_count;
    uint64_t rank;
    uint64_t *result;
    uint64_t low, high;
} search;

typedef OG_ARRAY(search) searches;

static int compare_lengths(const void *left, const void *right)
{
    return OG_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Of those that are sorted. */
static uint64_t count_up_to(const search *self, uint64_t limit)
{
    size_t low = 0;
    for (size_t high = self->own_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (self->own[middle] <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t middle_of(const search *self)
{
    return self->low + (self->high - self->low) / 2;
}

/* No analyser may have all lengths, so they halve the range of values, for all searches at once. */
static void search_together(const searches *all, const og_analysers *analysers)
{
    for (size_t i = 0; i < all->count; i += PERCENTILES)
        og_sort(all->items[i].own, all->items[i].own_count, sizeof(uint64_t), compare_lengths);
    uint64_t *counts = og_alloc(all->count, sizeof *counts);
    for (bool is_open = all->count; is_open;) {
        for (size_t i = 0; i < all->count; i++)
            counts[i] = count_up_to(&all->items[i], middle_of(&all->items[i]));
        og_reduce(analysers, counts, all->count, OG_SUM);
        is_open = false;
        for (size_t i = 0; i < all->count; i++) {
            search *each = &all->items[i];
            if (counts[i] > each->rank)
                each->high = middle_of(each);
            else
                each->low = middle_of(each) + 1;
            *each->result = each->low;
            is_open |= each->low < each->high;
        }
    }
    free(counts);
}

/* The search for the median leaves all that is greater behind it. */
static void search_alone(const searches *all)
{
    for (size_t i = 0; i < all->count; i += PERCENTILES) {
        const search *median = &all->items[i];
        *median->result = time_at_rank(median->own, median->own_count, median->rank);
        *median[1].result =
            time_at_rank(median->own + median->rank, median->own_count - median->rank,
                         median[1].rank - median->rank);
    }
}

static void find_counts_and_extremes(og_rows *rows, const uint64_t *lengths, const uint32_t *first,
                                     const og_analysers *analysers)
{
    uint64_t *counts = og_alloc(rows->count, sizeof *counts);
    uint64_t *extremes = og_alloc(2 * rows->count, sizeof *extremes); /* the least is inverted */
    for (size_t i = 0; i < rows->count; i++) {
        counts[i] = first[i + 1] - first[i];
        for (size_t at = first[i]; at < first[i + 1]; at++) {
            extremes[2 * i] = OG_MAX(extremes[2 * i], ~lengths[at]);
            extremes[2 * i + 1] = OG_MAX(extremes[2 * i + 1], lengths[at]);
        }
    }
    og_reduce(analysers, counts, rows->count, OG_SUM);
    og_reduce(analysers, extremes, 2 * rows->count, OG_GREATEST);
    for (size_t i = 0; i < rows->count; i++) {
        og_row *row = &rows->items[i];
        row->count = counts[i];
        if (row->has_lengths && row->count) {
            row->min_ns = ~extremes[2 * i];
            row->max_ns = extremes[2 * i + 1];
        }
    }
    free(counts);
    free(extremes);
}

/* Percentiles are by nearest rank. */
void og_describe_lengths(og_rows *rows, uint64_t *lengths, const uint32_t *first,
                         const og_analysers *analysers)
{
    find_counts_and_extremes(rows, lengths, first, analysers);
    searches all = {0};
    for (size_t i = 0; i < rows->count; i++) {
        og_row *row = &rows->items[i];
        if (!row->has_lengths || !row->count)
            continue;
        search each = {lengths + first[i],   first[i + 1] - first[i],
                       (row->count - 1) / 2, &row->median_ns,
                       row->min_ns,          row->max_ns};
        OG_PUSH(all, each);
        each.rank = (row->count * 95 - 1) / 100;
        each.result = &row->p95_ns;
        OG_PUSH(all, each);
    }
    if (analysers)
        search_together(&all, analysers);
    else
        search_alone(&all);
    free(all.items);
}
