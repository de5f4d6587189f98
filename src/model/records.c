#include "model/records.h"

#include "base/text.h"

uint32_t og_string_add(og_string_table *table, const char *text, size_t length)
{
    const size_t start = table->bytes.count;
    table->bytes.count += length + 1;
    table->bytes.items = og_grow(table->bytes.items, &table->bytes.capacity, table->bytes.count, 1);
    memcpy(table->bytes.items + start, text, length);
    table->bytes.items[start + length] = '\0';
    OG_PUSH(table->starts, start);
    return (uint32_t)table->starts.count - 1;
}

const char *og_string_at(const og_string_table *table, uint32_t index)
{
    return index == OG_NONE ? "" : table->bytes.items + table->starts.items[index];
}

uint32_t og_site_intern(og_names *names, og_site site)
{
    if (!*og_string_at(&names->strings, site.label))
        site.label = OG_NONE;
    if (!*og_string_at(&names->strings, site.file))
        site.file = OG_NONE;
    if (site.label == OG_NONE && site.file == OG_NONE)
        return OG_NONE;
    uint64_t hash = og_hash(og_hash(0, (uint64_t)site.label << 32 | site.file),
                            (uint64_t)site.function << 32 | site.line);
    for (;; hash++) {
        const uint32_t index =
            og_id_map_intern(&names->site_by_hash, hash, (uint32_t)names->sites.count);
        if (index == names->sites.count)
            OG_PUSH(names->sites, site);
        if (memcmp(&names->sites.items[index], &site, sizeof site) == 0)
            return index;
    }
}

og_site og_site_at(const og_names *names, uint32_t index)
{
    return index == OG_NONE ? (og_site){OG_NONE, OG_NONE, OG_NONE, 0} : names->sites.items[index];
}

void og_put_construct(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site place = og_site_at(names, site);
    const char *file = og_string_at(&names->strings, place.file);
    if (strncmp(file, "./", 2) == 0)
        file += 2;
    og_put(out, place.file == OG_NONE ? og_string_at(&names->strings, place.label) : file);
    if (place.file != OG_NONE && place.line) {
        og_put(out, ":");
        og_put_number(out, place.line);
    }
}

uint64_t og_construct_key(const og_names *names, uint32_t site)
{
    const og_site place = og_site_at(names, site);
    if (place.file == OG_NONE)
        return og_hash_text(og_string_at(&names->strings, place.label), true);
    return og_hash(og_hash_text(og_string_at(&names->strings, place.file), false), place.line);
}

void og_names_free(og_names *names)
{
    free(names->strings.bytes.items);
    free(names->strings.starts.items);
    free(names->sites.items);
    og_id_map_free(&names->site_by_hash);
    *names = (og_names){0};
}

void og_records_free(og_records *records)
{
    OG_EACH (timeline, records->timelines)
        free(timeline->records.items);
    free(records->timelines.items);
    *records = (og_records){0};
}

uint64_t og_ticks_to_ns(uint64_t ticks, uint64_t ticks_per_second)
{
    const uint64_t ns_per_second = 1000000000;
    if (ticks_per_second == ns_per_second || ticks_per_second == 0)
        return ticks;
    const __uint128_t ns =
        ((__uint128_t)ticks * ns_per_second + ticks_per_second / 2) / ticks_per_second;
    return ns > UINT64_MAX ? UINT64_MAX : (uint64_t)ns;
}
