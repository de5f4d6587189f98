/* Packs a location's records, which are written in threads and then wait for their turn. */
#pragma once

#include "base/containers/varint.h"
#include "import/records/records.h"

/* A location names a few sites again and again, so both ends cache the latest. */
enum {
    OG_CACHED_SITES = 256
};

/* A packed record starts with a word: a byte each for its kind, its detail, its flags and its
 * site's slot, and then the ticks since the record before. The fields that the flags announce
 * follow in their order. */
enum {
    OG_DETAIL_SHIFT = 8,
    OG_FLAGS_SHIFT = 16,
    OG_SLOT_SHIFT = 24,
    OG_TICKS_SHIFT = 32,
};

enum {
    OG_PACKS_TIME = 1,  /* the ticks do not fit the head */
    OG_PACKS_TASK = 2,  /* it differs from that of the record before */
    OG_PACKS_OTHER = 4, /* it is not OG_NO_TASK */
    OG_PACKS_SITE = 8,  /* it is not yet in its slot */
    OG_PACKS_PAYLOAD = 16,
    OG_USES_SITE_SLOT = 32,
    OG_MAX_PACKED_BYTES = sizeof(uint64_t) + sizeof(og_site) + 3 * (size_t)OG_MAX_VARINT_BYTES,
};

/* What the next record is coded against. Starts zeroed for each location. */
typedef struct {
    uint64_t time, task;
    uint64_t name; /* the last `task` or `other` that was packed */
} og_packing_base;

/* Starts zeroed, but for `output`. */
typedef struct {
    og_bytes *output;
    og_packing_base last;
    og_site sites[OG_CACHED_SITES];
    bool has_site[OG_CACHED_SITES];
} og_packer;

/* `site` may be NULL. Its strings are those of the archive's definitions. */
static OG_INLINE void og_pack_record(og_packer *packer, og_record record, const og_site *site)
{
    og_packing_base *last = &packer->last;
    uint8_t *first = og_bytes_end(packer->output, OG_MAX_PACKED_BYTES);
    uint8_t *at = first + sizeof(uint64_t);
    const uint64_t ticks = og_saturating_sub(record.time, last->time);
    uint64_t flags = 0;
    uint8_t slot = 0;
    last->time += ticks;
    if (ticks > UINT32_MAX) {
        flags |= OG_PACKS_TIME;
        at = og_put_varint(at, ticks - (uint32_t)ticks);
    }
    if (record.task != last->task) {
        flags |= OG_PACKS_TASK;
        at = og_put_difference(at, record.task, last->name);
        last->name = last->task = record.task;
    }
    if (record.other != OG_NO_TASK) {
        flags |= OG_PACKS_OTHER | (record.payload ? OG_PACKS_PAYLOAD : 0);
        at = og_put_difference(at, record.other, last->name);
        last->name = record.other;
    }
    if (site && (site->label != OG_NONE || site->file != OG_NONE)) {
        slot = (uint8_t)(site->label + 37 * site->file + 101 * site->line + 13 * site->callers);
        flags |= OG_USES_SITE_SLOT;
        if (!packer->has_site[slot] || memcmp(&packer->sites[slot], site, sizeof *site) != 0) {
            flags |= OG_PACKS_SITE;
            packer->sites[slot] = *site;
            packer->has_site[slot] = true;
            at = mempcpy(at, site, sizeof *site);
        }
    }
    og_store_word(first, record.kind | (uint64_t)record.detail << OG_DETAIL_SHIFT |
                             flags << OG_FLAGS_SHIFT | (uint64_t)slot << OG_SLOT_SHIFT |
                             ticks << OG_TICKS_SHIFT);
    packer->output->count += (size_t)(at - first);
    if (record.payload)
        og_bytes_append(packer->output, record.payload, record.other);
}

/* One archive's. Starts zeroed, but for the first two fields. */
typedef struct {
    const og_string_table *strings; /* of the definitions */
    og_names *names;                /* gets the sites, and their strings */
    og_id_map copied_strings;
    og_packing_base last;
    uint32_t sites[OG_CACHED_SITES];
} og_unpacker;

/* Unpacks from `*at` up to `end`, but at most `max` records, and moves `*at` on. Returns their
 * count, which is at least 1. */
size_t og_unpack_records(og_unpacker *unpacker, const uint8_t **at, const uint8_t *end,
                         og_record *records, size_t max);
void og_unpacker_free(og_unpacker *unpacker);
