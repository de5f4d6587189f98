#include "view/collapse/repeats.h"

#include "base/containers/id_map.h"
#include "base/hash.h"

enum {
    WINDOW = OG_SHORT_PERIOD,
    MAX_RECURRENCES = 32, /* how many recurrences of one window are tried as periods */
    COMPARISONS_PER_ITEM = 64
};

typedef struct {
    const uint64_t *items;
    const uint8_t *overhangs;
    uint32_t count, max_period;
    /* By period: how far the items are known to repeat, so that none is compared twice. */
    uint32_t *matched_to;
    /* By item: where the window of items that begins there occurs next, or OG_NONE. NULL if no long
     * period is possible. */
    uint32_t *recurrences;
    uint64_t comparisons; /* with long periods; a limit on them keeps the time linear */
} finder;

/* Whether `length` items from `first` on can be an iteration: no overhang reaches beyond them. */
static bool is_closed(const uint8_t *overhangs, uint32_t first, uint32_t length)
{
    for (uint32_t i = length - OG_MIN(length, (uint32_t)OG_SHORT_PERIOD); overhangs && i < length;
         i++)
        if (i + overhangs[first + i] >= length)
            return false;
    return true;
}

/* Windows are compared by a rolling hash, from which an item is shifted out after WINDOW others. */
static uint32_t *find_recurrences(const uint64_t *items, uint32_t count)
{
    uint32_t *recurrences = og_alloc_none(count);
    og_id_map numbers = {0};
    og_indices latest = {0}; /* by number of a window */
    uint64_t window = 0;
    for (uint32_t i = count; i-- > 0;) {
        window = (window << 64 / WINDOW) + og_hash(items[i], 0);
        const uint32_t number = og_id_map_number(&numbers, window);
        if (number >= latest.count)
            OG_PUSH(latest, OG_NONE);
        recurrences[i] = latest.items[number];
        latest.items[number] = i;
    }
    og_id_map_free(&numbers);
    free(latest.items);
    return recurrences;
}

/* Returns how many items it has compared. */
static OG_INLINE uint32_t try_period(const finder *self, uint32_t period, og_repeat *best)
{
    const uint32_t start = OG_MAX(self->matched_to[period], best->first + period);
    uint32_t end = start;
    while (end < self->count && self->items[end] == self->items[end - period])
        end++;
    self->matched_to[period] = end;
    if (end - best->first >= 2 * period) {
        const og_repeat found = {best->first, period, (end - best->first) / period};
        if (og_items_saved(found) > og_items_saved(*best) &&
            is_closed(self->overhangs, found.first, period))
            *best = found;
    }
    return end - start;
}

static void try_recurrences(finder *self, uint32_t window, og_repeat *best)
{
    const uint32_t longest = OG_MIN(self->max_period, (self->count - best->first) / 2);
    uint32_t next = self->recurrences[window];
    for (int i = 0; i < MAX_RECURRENCES && next != OG_NONE; i++, next = self->recurrences[next]) {
        const uint32_t period = next - window;
        if (period > longest || self->comparisons > (uint64_t)COMPARISONS_PER_ITEM * self->count)
            return;
        const bool is_several_iterations =
            period % best->period == 0 && period <= og_items_saved(*best);
        if (period > OG_SHORT_PERIOD && !is_several_iterations)
            self->comparisons += try_period(self, period, best);
    }
}

static og_repeat best_repeat_at(finder *self, uint32_t first)
{
    og_repeat best = {first, 1, 1};
    const uint32_t longest = OG_MIN(self->max_period, (self->count - first) / 2);
    for (uint32_t period = 1; period <= OG_MIN(longest, (uint32_t)OG_SHORT_PERIOD); period++)
        try_period(self, period, &best);
    if (!self->recurrences)
        return best;
    try_recurrences(self, first, &best);
    /* A window inside a loop recurs in each iteration. A window across the loop's end reveals the
     * loop around it. */
    if (best.times > 1 && self->matched_to[best.period] >= first + WINDOW)
        try_recurrences(self, self->matched_to[best.period] - WINDOW / 2, &best);
    return best;
}

/* Extends `repeat` backwards by an iteration, if a shorter repeat has taken the first items of that
 * iteration. `earlier` is the first index in `found` that belongs to this sequence. */
static void take_back_first_iteration(const finder *self, og_repeat *repeat, og_repeats *found,
                                      size_t earlier)
{
    const uint32_t period = repeat->period;
    const uint32_t missing = period - (self->matched_to[period] - og_end_of_repeat(*repeat));
    if (missing > repeat->first)
        return;
    const uint32_t first = repeat->first - missing;
    for (uint32_t i = first; i < repeat->first; i++)
        if (self->items[i] != self->items[i + period])
            return;
    size_t kept = found->count;
    while (kept > earlier && found->items[kept - 1].first >= first)
        kept--;
    if (!is_closed(self->overhangs, first, period))
        return;
    if (kept > earlier && og_end_of_repeat(found->items[kept - 1]) > first) {
        og_repeat *cut = &found->items[kept - 1];
        if (cut->period >= period)
            return;
        cut->times = (first - cut->first) / cut->period;
        kept -= cut->times < 2;
    }
    found->count = kept;
    *repeat = (og_repeat){first, period, repeat->times + 1};
}

void og_find_repeats(const uint64_t *items, const uint8_t *overhangs, uint32_t count,
                     uint32_t max_period, og_repeats *found)
{
    uint32_t matched_to[OG_SHORT_PERIOD + 1] = {0};
    finder self = {items, overhangs, count, OG_MIN(max_period, count / 2),
                   .matched_to = matched_to};
    uint32_t *matched_with_long_periods = NULL;
    if (self.max_period > OG_SHORT_PERIOD) {
        self.matched_to = matched_with_long_periods =
            og_alloc(self.max_period + 1, sizeof *matched_to);
        self.recurrences = find_recurrences(items, count);
    }
    const size_t earlier = found->count;
    for (uint32_t first = 0; first + 1 < count;) {
        og_repeat best = best_repeat_at(&self, first);
        if (best.times > 1) {
            take_back_first_iteration(&self, &best, found, earlier);
            OG_PUSH(*found, best);
        }
        first = og_end_of_repeat(best);
    }
    OG_FREE(matched_with_long_periods, self.recurrences);
}
