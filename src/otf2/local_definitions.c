#include "otf2/local_definitions.h"

#include <math.h>

/* libotf2 searches a list of all the locations that a reader has seen, and keeps their tables. */
enum {
    LOCATIONS_PER_BATCH = 256
};

_Static_assert((int)OTF2_MAPPING_LOCATION_GROUP == (int)OG_DEF_LOCATION_GROUP,
               "og_def_kind follows OTF2_MappingType");

static void add_pair(uint64_t local_id, uint64_t global_id, void *data)
{
    og_mapping *mapping = data;
    if (og_id_map_add(&mapping->indices, local_id))
        OG_PUSH(mapping->global_ids, global_id);
}

static OTF2_CallbackCode on_mapping_table(void *data, OTF2_MappingType type, const OTF2_IdMap *map)
{
    og_local_definitions *local = data;
    if (type < OG_MAPPED_KIND_COUNT)
        OTF2_IdMap_Traverse(map, add_pair, &local->mappings[type]);
    return OTF2_CALLBACK_SUCCESS;
}

/* libotf2 has checked that the times increase. */
static OTF2_CallbackCode on_clock_offset(void *data, OTF2_TimeStamp time, int64_t offset,
                                         double deviation)
{
    (void)deviation;
    og_local_definitions *local = data;
    if (local->clock_offsets.count) {
        og_clock_offset *last = &OG_LAST(local->clock_offsets);
        const int64_t change = (int64_t)((uint64_t)offset - (uint64_t)last->offset);
        last->slope = (double)change / (double)(time - last->time);
    }
    OG_PUSH(local->clock_offsets, (og_clock_offset){time, offset, 0});
    return OTF2_CALLBACK_SUCCESS;
}

void og_local_reader_free(og_local_reader *reader)
{
    if (!reader->archive)
        return;
    OTF2_Reader_CloseDefFiles(reader->archive);
    OTF2_Reader_Close(reader->archive);
    reader->archive = NULL;
}

static bool open_batch(og_local_reader *reader, const og_trace *trace, size_t batch)
{
    if (reader->archive && reader->batch == batch)
        return true;
    og_local_reader_free(reader);
    reader->batch = batch;
    reader->archive = og_open_otf2(trace);
    if (!reader->archive)
        return false;
    const og_definitions *definitions = &trace->definitions;
    const size_t end = OG_MIN((batch + 1) * LOCATIONS_PER_BATCH, definitions->locations.count);
    for (size_t i = batch * LOCATIONS_PER_BATCH; i < end; i++)
        OTF2_Reader_SelectLocation(reader->archive, definitions->locations.items[i].id);
    OTF2_Reader_OpenDefFiles(reader->archive);
    return true;
}

uint64_t og_read_local_definitions(og_local_reader *reader, const og_trace *trace, size_t index,
                                   uint64_t count, og_local_definitions *into)
{
    if (!open_batch(reader, trace, index / LOCATIONS_PER_BATCH))
        return 0;
    const uint64_t id = trace->definitions.locations.items[index].id;
    OTF2_DefReader *file = OTF2_Reader_GetDefReader(reader->archive, id);
    if (!file)
        return 0;
    OTF2_DefReaderCallbacks *callbacks = OTF2_DefReaderCallbacks_New();
    if (!callbacks)
        og_out_of_memory();
    OTF2_DefReaderCallbacks_SetMappingTableCallback(callbacks, on_mapping_table);
    OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, on_clock_offset);
    OTF2_Reader_RegisterDefCallbacks(reader->archive, file, callbacks, into);
    OTF2_DefReaderCallbacks_Delete(callbacks);
    uint64_t read = 0;
    OTF2_Reader_ReadLocalDefinitions(reader->archive, file, count, &read);
    OTF2_Reader_CloseDefReader(reader->archive, file);
    return read;
}

void og_local_definitions_free(og_local_definitions *local)
{
    for (size_t kind = 0; kind < OG_MAPPED_KIND_COUNT; kind++) {
        og_id_map_free(&local->mappings[kind].indices);
        free(local->mappings[kind].global_ids.items);
    }
    free(local->clock_offsets.items);
    *local = (og_local_definitions){0};
}

uint64_t og_global_time(const og_local_definitions *local, size_t *interval, uint64_t time)
{
    const og_clock_offset *offsets = local->clock_offsets.items;
    while (*interval + 2 < local->clock_offsets.count && time > offsets[*interval + 1].time)
        ++*interval;
    const og_clock_offset *start = &offsets[*interval];
    double elapsed = (double)(time - start->time);
    if (time < start->time)
        elapsed = -(double)(start->time - time);
    return time + (uint64_t)start->offset + (uint64_t)llrint(start->slope * elapsed);
}
