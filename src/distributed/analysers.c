#include "distributed/analysers.h"

void og_reduce(const og_analysers *analysers, uint64_t *values, size_t count, og_reduction how)
{
    if (analysers && count)
        analysers->reduce(analysers, values, count, how);
}

uint64_t og_sum(const og_analysers *analysers, uint64_t own)
{
    og_reduce(analysers, &own, 1, OG_SUM);
    return own;
}

uint64_t og_greatest(const og_analysers *analysers, uint64_t own)
{
    og_reduce(analysers, &own, 1, OG_GREATEST);
    return own;
}

bool og_any(const og_analysers *analysers, bool own)
{
    return og_greatest(analysers, own);
}

void og_reduce_each(const og_analysers *analysers, uint64_t *const *values, size_t count,
                    og_reduction how)
{
    if (!analysers)
        return;
    uint64_t *row = og_alloc(count, sizeof *row);
    for (size_t i = 0; i < count; i++)
        row[i] = *values[i];
    og_reduce(analysers, row, count, how);
    for (size_t i = 0; i < count; i++)
        *values[i] = row[i];
    free(row);
}

uint64_t og_sum_before(const og_analysers *analysers, uint64_t own, uint64_t *total)
{
    const uint32_t count = og_analyser_count(analysers);
    uint64_t *numbers = og_alloc(count, sizeof *numbers);
    numbers[og_own_number(analysers)] = own;
    og_reduce(analysers, numbers, count, OG_SUM);
    uint64_t before = 0;
    uint64_t all = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == og_own_number(analysers))
            before = all;
        all += numbers[i];
    }
    free(numbers);
    if (total)
        *total = all;
    return before;
}

uint32_t og_first_with(const og_analysers *analysers, bool holds)
{
    return OG_NONE -
           (uint32_t)og_greatest(analysers, holds ? OG_NONE - og_own_number(analysers) : 0);
}

/* `size` is that of `own`, and then of the result. */
static void *gather_bytes(const og_analysers *analysers, const void *own, size_t *size)
{
    uint64_t *sizes = og_alloc(analysers->count, sizeof *sizes);
    sizes[analysers->own] = *size;
    og_reduce(analysers, sizes, analysers->count, OG_SUM);
    *size = 0;
    for (uint32_t i = 0; i < analysers->count; i++)
        *size += sizes[i];
    void *all = og_alloc(*size + 1, 1);
    if (*size)
        analysers->gather(analysers, own, sizes, all);
    free(sizes);
    return all;
}

void *og_gather(const og_analysers *analysers, void *items, size_t *count, size_t size)
{
    if (!analysers)
        return items;
    size_t bytes = *count * size;
    void *all = gather_bytes(analysers, items, &bytes);
    free(items);
    *count = bytes / size;
    return all;
}

void og_complete_rows(const og_analysers *analysers, void *items, og_range own, size_t size)
{
    if (!analysers)
        return;
    size_t bytes = (own.end - own.first) * size;
    void *all = gather_bytes(analysers, (char *)items + own.first * size, &bytes);
    memcpy(items, all, bytes);
    free(all);
}

char *og_first_text(const og_analysers *analysers, char *own)
{
    if (!analysers)
        return own;
    const uint32_t sender = og_first_with(analysers, own);
    if (sender == OG_NONE)
        return own;
    size_t length = own && sender == analysers->own ? strlen(own) : 0;
    return og_gather(analysers, own, &length, 1);
}

void og_gather_strings(const og_analysers *analysers, og_strings *strings)
{
    if (!analysers)
        return;
    og_bytes joined = {0};
    OG_EACH (text, *strings) {
        const size_t size = strlen(*text) + 1;
        memcpy(og_bytes_end(&joined, size), *text, size);
        joined.count += size;
    }
    og_strings_free(strings);
    *strings = (og_strings){0};
    OG_GATHER(analysers, joined);
    for (size_t at = 0; at < joined.count; at += strlen(OG_LAST(*strings)) + 1)
        OG_PUSH(*strings, og_copy((const char *)joined.items + at));
    free(joined.items);
}

og_range og_share_out(const og_analysers *analysers, const uint64_t *weights, size_t count)
{
    uint64_t left = 0;
    for (size_t i = 0; i < count; i++)
        left += weights[i];
    og_range share = {0, 0};
    for (uint32_t each = 0; each <= og_own_number(analysers); each++) {
        const uint32_t later = og_analyser_count(analysers) - each - 1;
        const uint64_t fair = left / ((uint64_t)later + 1);
        uint64_t taken = 0;
        share.first = share.end;
        while (share.end < count &&
               (!later || share.end == share.first ||
                (count - share.end > later && taken + weights[share.end] / 2 < fair)))
            taken += weights[share.end++];
        left -= taken;
    }
    return share;
}

og_range og_share_evenly(const og_analysers *analysers, size_t count)
{
    const size_t own = og_own_number(analysers);
    return (og_range){(uint32_t)(count * own / og_analyser_count(analysers)),
                      (uint32_t)(count * (own + 1) / og_analyser_count(analysers))};
}
