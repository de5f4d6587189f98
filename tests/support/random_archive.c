#include "random_archive.h"

#include "archive.h"
#include "program.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum {
    FEW_IDS = 12, /* that most numbers are, so that mapping tables have them */
    ATTRIBUTES = 90,
    LOCATIONS = 3
};

typedef struct {
    dice random;
    archive *out;
    OTF2_EvtWriter *events;
    uint64_t time;
} scribbler;

/* Numbers of every length, and undefined ones. */
static uint64_t any_u64(scribbler *self)
{
    const uint32_t way = roll(&self->random, 8);
    if (way < 4)
        return roll(&self->random, FEW_IDS);
    if (way == 4)
        return UINT64_MAX;
    const uint64_t bits = og_hash(3, self->random.state++);
    return bits >> roll(&self->random, 64);
}

#define any_u8(self) (uint8_t) any_u64(self)
#define any_u32(self) (uint32_t) any_u64(self)
#define any_i64(self) (int64_t) any_u64(self)
#define ANY(type) any_##type(self)
#define WRITE(name, ...)                                                                           \
    OTF2_EvtWriter_##name(self->events, self->out->attributes, self->time, ##__VA_ARGS__)
#define WRITER(name, ...)                                                                          \
    static OTF2_ErrorCode write_##name(scribbler *self)                                            \
    {                                                                                              \
        return WRITE(name, ##__VA_ARGS__);                                                         \
    }

#define EVENT_0(name, type) EACH(name)
#define EVENT_1(name, type, A) EACH(name, ANY(A))
#define EVENT_2(name, type, A, B) EACH(name, ANY(A), ANY(B))
#define EVENT_3(name, type, A, B, C) EACH(name, ANY(A), ANY(B), ANY(C))
#define EVENT_4(name, type, A, B, C, D) EACH(name, ANY(A), ANY(B), ANY(C), ANY(D))
#define EVENT_5(name, type, A, B, C, D, E) EACH(name, ANY(A), ANY(B), ANY(C), ANY(D), ANY(E))
#define EVENT_6(name, type, A, B, C, D, E, F)                                                      \
    EACH(name, ANY(A), ANY(B), ANY(C), ANY(D), ANY(E), ANY(F))

#define EACH WRITER
#include "plain_events.inc"
#undef EACH

static OTF2_ErrorCode write_flush(scribbler *self)
{
    return WRITE(BufferFlush, self->time + roll(&self->random, 5000));
}

/* Some of these two are too long for a length of one byte. */

static OTF2_ErrorCode write_metric(scribbler *self)
{
    OTF2_Type types[UINT8_MAX];
    OTF2_MetricValue values[UINT8_MAX];
    const uint8_t count = ANY(u8);
    for (unsigned i = 0; i < count; i++) {
        types[i] = roll(&self->random, 2) ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE;
        values[i].unsigned_int = ANY(u64);
    }
    return WRITE(Metric, ANY(u32), count, types, values);
}

static OTF2_ErrorCode write_program_begin(scribbler *self)
{
    uint32_t arguments[UINT8_MAX];
    const uint8_t count = ANY(u8);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = ANY(u32);
    return WRITE(ProgramBegin, ANY(u32), count, arguments);
}

static OTF2_ErrorCode (*const writers[])(scribbler *) = {
    write_flush,
    write_metric,
    write_program_begin,
#define EACH(name, ...) write_##name,
#include "plain_events.inc"
#undef EACH
};

static void add_attributes(scribbler *self)
{
    const uint32_t step = 1 + roll(&self->random, 2 * ATTRIBUTES);
    for (uint32_t id = roll(&self->random, step); id < ATTRIBUTES; id += step) {
        OTF2_Type type = 1 + roll(&self->random, OTF2_TYPE_LOCATION_GROUP);
        if (roll(&self->random, 4) == 0)
            type = OTF2_TYPE_STRING;
        OTF2_AttributeList_AddAttribute(self->out->attributes, id, type,
                                        (OTF2_AttributeValue){.uint64 = ANY(u64)});
    }
}

static void write_mapping(scribbler *self, OTF2_DefWriter *local, OTF2_MappingType type)
{
    const bool is_dense = roll(&self->random, 2);
    const uint32_t count = type == OTF2_MAPPING_ATTRIBUTE ? ATTRIBUTES : FEW_IDS - 2;
    OTF2_IdMap *map = OTF2_IdMap_Create(is_dense ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE, count);
    const uint32_t shift = roll(&self->random, count);
    for (uint32_t id = 0; id < count; id++) {
        /* No event may have one attribute twice. */
        if (type == OTF2_MAPPING_ATTRIBUTE)
            OTF2_IdMap_AddIdPair(map, id, (id + shift) % count);
        else if (is_dense || id == shift || roll(&self->random, 2))
            OTF2_IdMap_AddIdPair(map, id, ANY(u64));
    }
    OTF2_DefWriter_WriteMappingTable(local, type, map);
    OTF2_IdMap_Free(map);
}

static void write_local_definitions(scribbler *self, uint32_t location, uint64_t first_time)
{
    OTF2_Archive_OpenDefFiles(self->out->otf2);
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(self->out->otf2, location);
    for (int type = 0; type < OTF2_MAPPING_MAX; type++)
        if (roll(&self->random, 3))
            write_mapping(self, local, type);
    const uint32_t offsets = roll(&self->random, 5);
    for (uint32_t i = 0; i < offsets; i++) {
        const uint64_t time = first_time + (self->time - first_time + 8) / (offsets + 1) * (i + 1);
        OTF2_DefWriter_WriteClockOffset(local, time, (int64_t)roll(&self->random, 20000) - 10000,
                                        0);
    }
}

void write_random_archive(const char *folder, uint64_t seed, uint32_t events_per_location)
{
    scribbler self = {.random = dice_from(seed)};
    self.out = archive_open_with(folder, TEST_CHUNK_BYTES + roll(&self.random, 100000), NULL);
    for (uint32_t id = 0; id < ATTRIBUTES; id++) {
        char *name = og_format("attribute %u", id);
        OTF2_GlobalDefWriter_WriteAttribute(self.out->definitions, id,
                                            archive_string(self.out, name), 0, OTF2_TYPE_UINT64);
        free(name);
    }
    for (uint32_t location = 0; location < LOCATIONS; location++) {
        const uint64_t first_time =
            (1ULL << (20 + roll(&self.random, 43))) + roll(&self.random, 99);
        self.events = archive_events(self.out, location);
        self.time = first_time;
        for (uint32_t i = 0; i < events_per_location; i++) {
            self.time += roll(&self.random, 2) ? roll(&self.random, 1000) : 0;
            add_attributes(&self);
            if (writers[roll(&self.random, OG_COUNT(writers))](&self) != OTF2_SUCCESS)
                abort();
        }
        write_local_definitions(&self, location, first_time);
    }
    archive_close(self.out);
}
