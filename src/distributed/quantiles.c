#include "distributed/quantiles.h"

#include "base/hash.h"

/* Moves the numbers below `limit` to the front, and returns their count. It has no branch, since
 * none could be predicted. */
static size_t move_less_to_front(uint64_t *numbers, size_t count, uint64_t limit, bool or_equal)
{
    size_t less = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t number = numbers[i];
        numbers[i] = numbers[less];
        numbers[less] = number;
        less += (number < limit) | (or_equal & (number == limit));
    }
    return less;
}

/* Quickselect: what sorting would put at `rank`, in linear time. Reorders the numbers. */
static uint64_t select_rank(uint64_t *numbers, size_t count, size_t rank)
{
    while (count > 1) {
        const uint64_t pivot = numbers[og_hash(rank, count) % count];
        size_t less = move_less_to_front(numbers, count, pivot, false);
        if (rank < less) {
            count = less;
            continue;
        }
        less += move_less_to_front(numbers + less, count - less, pivot, true);
        if (rank < less)
            return pivot;
        numbers += less;
        count -= less;
        rank -= less;
    }
    return numbers[0];
}

static uint64_t median_rank(const og_sample *sample)
{
    return (sample->count - 1) / 2;
}

static uint64_t p95_rank(const og_sample *sample)
{
    return (sample->count * 95 - 1) / 100;
}

/* The search for the median leaves all greater numbers behind it. */
static void select_alone(og_sample *sample)
{
    const uint64_t middle = median_rank(sample);
    sample->median = select_rank(sample->own, sample->count, middle);
    sample->p95 =
        select_rank(sample->own + middle, sample->count - middle, p95_rank(sample) - middle);
}

OG_COMPARATOR(compare_numbers, uint64_t, OG_COMPARE(*a, *b))

/* The sample must be sorted. */
static uint64_t count_up_to(const og_sample *sample, uint64_t limit)
{
    return OG_BINARY_SEARCH(i, 0, sample->own_count, sample->own[i] <= limit);
}

/* The range of values in which the number at a rank lies. */
typedef struct {
    const og_sample *sample;
    uint64_t rank;
    uint64_t *low, high;
} bisection;

static uint64_t middle_of(const bisection *self)
{
    return *self->low + (self->high - *self->low) / 2;
}

/* No analyser may hold all numbers, so they bisect the range of values, for all samples at once. */
static void bisect_together(const og_analysers *analysers, og_sample *samples, size_t count)
{
    OG_ARRAY(bisection) all = {0};
    for (og_sample *each = samples; each < samples + count; each++) {
        og_sort(each->own, each->own_count, sizeof *each->own, compare_numbers);
        each->median = each->p95 = each->min;
        OG_PUSH(all, (bisection){each, median_rank(each), &each->median, each->max});
        OG_PUSH(all, (bisection){each, p95_rank(each), &each->p95, each->max});
    }
    uint64_t *counts = og_alloc(all.count, sizeof *counts);
    for (bool is_open = all.count; is_open;) {
        for (size_t i = 0; i < all.count; i++)
            counts[i] = count_up_to(all.items[i].sample, middle_of(&all.items[i]));
        og_reduce(analysers, counts, all.count, OG_SUM);
        is_open = false;
        for (size_t i = 0; i < all.count; i++) {
            bisection *each = &all.items[i];
            if (counts[i] > each->rank || *each->low == each->high)
                each->high = middle_of(each);
            else
                *each->low = middle_of(each) + 1;
            is_open |= *each->low < each->high;
        }
    }
    free(counts);
    free(all.items);
}

void og_find_quantiles(const og_analysers *analysers, og_sample *samples, size_t count)
{
    uint64_t *counts = og_alloc(count, sizeof *counts);
    uint64_t *extremes = og_alloc(2 * count, sizeof *extremes); /* the least is inverted */
    for (size_t i = 0; i < count; i++) {
        counts[i] = samples[i].own_count;
        for (size_t at = 0; at < samples[i].own_count; at++) {
            extremes[2 * i] = OG_MAX(extremes[2 * i], ~samples[i].own[at]);
            extremes[2 * i + 1] = OG_MAX(extremes[2 * i + 1], samples[i].own[at]);
        }
    }
    og_reduce(analysers, counts, count, OG_SUM);
    og_reduce(analysers, extremes, 2 * count, OG_GREATEST);
    for (size_t i = 0; i < count; i++) {
        samples[i].count = counts[i];
        samples[i].min = counts[i] ? ~extremes[2 * i] : 0;
        samples[i].max = extremes[2 * i + 1];
        if (counts[i] && !analysers)
            select_alone(&samples[i]);
    }
    if (analysers)
        bisect_together(analysers, samples, count);
    free(counts);
    free(extremes);
}
