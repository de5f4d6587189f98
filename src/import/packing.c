#include "import/packing.h"

static uint32_t copy_string(og_unpacker *unpacker, uint32_t string)
{
    if (string == OG_NONE)
        return OG_NONE;
    const uint32_t known = og_id_map_get(&unpacker->copied_strings, string);
    if (known != OG_NONE)
        return known;
    const char *text = og_string_at(unpacker->strings, string);
    return og_id_map_intern(&unpacker->copied_strings, string,
                            og_string_intern(unpacker->names, text));
}

static uint32_t unpack_site(og_unpacker *unpacker, const uint8_t *at)
{
    og_site site;
    memcpy(&site, at, sizeof site);
    site.label = copy_string(unpacker, site.label);
    site.file = copy_string(unpacker, site.file);
    site.function = copy_string(unpacker, site.function);
    site.callers = copy_string(unpacker, site.callers - 1) + 1;
    return og_site_intern(unpacker->names, site);
}

size_t og_unpack_records(og_unpacker *unpacker, const uint8_t **at, const uint8_t *end,
                         og_record *records, size_t max)
{
    og_packing_base last = unpacker->last;
    const uint8_t *next = *at;
    og_record *record = records;
    for (; record < records + max && next < end; record++) {
        const uint64_t head = og_load_word(next);
        const uint8_t flags = (uint8_t)(head >> OG_FLAGS_SHIFT);
        uint32_t *site = &unpacker->sites[(uint8_t)(head >> OG_SLOT_SHIFT)];
        /* A paradigm may add sites too, and the numbers must not depend on where batches end. */
        if (flags & OG_PACKS_SITE && record > records)
            break;
        next += sizeof head;
        last.time += head >> OG_TICKS_SHIFT;
        if (flags & OG_PACKS_TIME)
            last.time += og_take_varint(&next);
        if (flags & OG_PACKS_TASK)
            last.name = last.task = og_take_difference(&next, last.name);
        *record = (og_record){last.time,
                              last.task,
                              OG_NO_TASK,
                              NULL,
                              OG_NONE,
                              (uint8_t)head,
                              (uint8_t)(head >> OG_DETAIL_SHIFT)};
        if (flags & OG_PACKS_OTHER)
            record->other = last.name = og_take_difference(&next, last.name);
        if (flags & OG_PACKS_SITE) {
            *site = unpack_site(unpacker, next);
            next += sizeof(og_site);
        }
        if (flags & OG_USES_SITE_SLOT)
            record->site = *site;
        if (flags & OG_PACKS_PAYLOAD) {
            record->payload = next;
            next += record->other;
        }
    }
    unpacker->last = last;
    *at = next;
    return (size_t)(record - records);
}

void og_unpacker_free(og_unpacker *unpacker)
{
    og_id_map_free(&unpacker->copied_strings);
}
