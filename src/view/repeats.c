#include "view/repeats.h"

#include <string.h>

static bool is_closed(const uint8_t *overhangs, uint32_t first, uint32_t period)
{
    for (uint32_t i = 0; overhangs && i < period; i++)
        if (i + overhangs[first + i] >= period)
            return false;
    return true;
}

void og_find_repeats(const uint64_t *items, const uint8_t *overhangs, uint32_t count,
                     uint32_t max_period, og_repeats *found)
{
    /* For each period, how far the items are known to repeat, so that none is compared twice. */
    uint32_t matched_to[OG_MAX_PERIOD_OF_CALLS + 1];
    memset(matched_to, 0, (max_period + 1) * sizeof *matched_to);
    for (uint32_t first = 0; first + 1 < count;) {
        og_repeat best = {first, 1, 1};
        for (uint32_t period = 1; period <= OG_MIN(max_period, (count - first) / 2); period++) {
            uint32_t *end = &matched_to[period];
            *end = OG_MAX(*end, first + period);
            while (*end < count && items[*end] == items[*end - period])
                ++*end;
            if (*end - first < 2 * period)
                continue;
            const uint32_t times = (*end - first) / period;
            if ((times - 1) * period > (best.times - 1) * best.period &&
                is_closed(overhangs, first, period))
                best = (og_repeat){first, period, times};
        }
        if (best.times > 1)
            OG_PUSH(*found, best);
        first += best.period * best.times;
    }
}
