/* A location's mapping tables and clock offsets, which make its ids and times global. */
#pragma once

#include "otf2/open_trace.h"

enum {
    OG_MAPPED_KIND_COUNT = OG_DEF_LOCATION_GROUP + 1
};

typedef struct {
    og_id_map indices; /* in `global_ids`, by local id */
    OG_ARRAY(uint64_t) global_ids;
} og_mapping;

typedef struct {
    uint64_t time;
    int64_t offset;
    double slope; /* up to the next */
} og_clock_offset;

/* Starts zeroed, and then maps every id and time to itself. */
typedef struct {
    og_mapping mappings[OG_MAPPED_KIND_COUNT];
    OG_ARRAY(og_clock_offset) clock_offsets;
} og_local_definitions;

/* One thread's, since a reader of libotf2 must not be shared. Starts zeroed. */
typedef struct {
    OTF2_Reader *archive; /* open for one batch of locations, or NULL */
    size_t batch;
} og_local_reader;

/* Reads at most `count` local definitions of the location at `index`, with libotf2. Returns the
 * count of records read. */
uint64_t og_read_local_definitions(og_local_reader *reader, const og_trace *trace, size_t index,
                                   uint64_t count, og_local_definitions *into);
void og_local_reader_free(og_local_reader *reader);
void og_local_definitions_free(og_local_definitions *local);

static OG_INLINE uint64_t og_global_id(const og_local_definitions *local, og_def_kind kind,
                                       uint64_t id)
{
    if ((unsigned)kind >= OG_MAPPED_KIND_COUNT || !local->mappings[kind].global_ids.items)
        return id;
    const uint32_t index = og_id_map_get(&local->mappings[kind].indices, id);
    if (index == OG_NONE)
        return id;
    return local->mappings[kind].global_ids.items[index];
}

static inline bool og_maps_ids(const og_local_definitions *local)
{
    for (size_t kind = 0; kind < OG_MAPPED_KIND_COUNT; kind++)
        if (local->mappings[kind].global_ids.count)
            return true;
    return false;
}

/* A clock is corrected only if it has two offsets or more. */
static inline bool og_corrects_clock(const og_local_definitions *local)
{
    return local->clock_offsets.count > 1;
}

/* Interpolates between two offsets, to the tick as libotf2 does. `interval` starts at 0 for each
 * location, and only ever moves on. */
uint64_t og_global_time(const og_local_definitions *local, size_t *interval, uint64_t time);
