#include "model/call_parts.h"

#define COLUMNS_OF(parts)                                                                          \
    {                                                                                              \
        &(parts)->from, &(parts)->length, &(parts)->apart, &(parts)->call, &(parts)->site,         \
            &(parts)->partner, &(parts)->partner_call, &(parts)->partner_site, &(parts)->flags     \
    }

#define VALUES_OF(part)                                                                            \
    {                                                                                              \
        (part)->from, (part)->length, (part)->apart, (part)->call, og_index_value((part)->site),   \
            og_index_value((part)->partner.process), (part)->partner.point,                        \
            og_index_value((part)->partner.site), (part)->flags                                    \
    }

void og_add_call_part(og_call_parts *parts, const og_call_part *added)
{
    og_column *const columns[] = COLUMNS_OF(parts);
    const uint64_t values[] = VALUES_OF(added);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_append(columns[i], values[i]);
}

void og_set_call_part(og_call_parts *parts, size_t index, const og_call_part *part)
{
    og_column *const columns[] = COLUMNS_OF(parts);
    const uint64_t values[] = VALUES_OF(part);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_set(columns[i], index, values[i]);
}

size_t og_find_call_parts(const og_call_parts *parts, uint32_t call)
{
    return OG_BINARY_SEARCH(at, 0, parts->call.count, og_get(&parts->call, at) < call);
}

void og_spill_call_parts(og_spill *spill, og_call_parts *parts)
{
    og_column *const columns[] = COLUMNS_OF(parts);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_spill_add_column(spill, columns[i]);
}

void og_call_parts_free(og_call_parts *parts)
{
    og_column *const columns[] = COLUMNS_OF(parts);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_column_free(columns[i]);
}
