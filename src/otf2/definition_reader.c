#include "otf2/definition_reader.h"

#include "base/containers/varint.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/threads.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const char *record; /* OTF2's name for it */
    og_def_kind kind;   /* OG_DEF_KIND_COUNT if it has no id */
    uint64_t id;
} owner;

/* A forward reference: its target is not defined so far. */
typedef struct {
    owner from;
    og_def_kind kind;
    uint64_t id;
} early_reference;

typedef struct {
    og_definitions *definitions;
    og_dangling *dangling;
    og_diagnosis *diagnosis;
    owner current;
    bool is_new; /* the current definition is the first with its id */
    bool has_clock;
    uint64_t highest_id[OG_DEF_KIND_COUNT];
    OG_ARRAY(uint8_t) group_types;
    OG_ARRAY(early_reference) early;
} definition_reader;

static void note_id(definition_reader *in, og_def_kind kind, uint64_t id, bool is_new,
                    og_code if_repeated)
{
    in->current.kind = kind;
    in->current.id = id;
    in->is_new = is_new;
    if (!is_new)
        og_diagnose(in->diagnosis, if_repeated, "%s %" PRIu64, og_def_kind_name(kind), id);
    else if (id < in->highest_id[kind] && kind != OG_DEF_LOCATION)
        og_diagnose(in->diagnosis, OG_DEFINITION_ORDER, "%s %" PRIu64, og_def_kind_name(kind), id);
    in->highest_id[kind] = OG_MAX(in->highest_id[kind], id);
}

static void define(definition_reader *in, og_def_kind kind, uint64_t id)
{
    note_id(in, kind, id, og_define(in->definitions, kind, id), OG_DUPLICATE_DEFINITION);
}

static void define_group(definition_reader *in, OTF2_GroupRef id, OTF2_GroupType type)
{
    const uint32_t earlier = og_defined(in->definitions, OG_DEF_GROUP, id);
    og_code if_repeated = OG_DUPLICATE_DEFINITION;
    if (earlier < in->group_types.count && type == OTF2_GROUP_TYPE_COMM_GROUP &&
        in->group_types.items[earlier] == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        if_repeated = OG_REPEATED_DEFINITION;
    note_id(in, OG_DEF_GROUP, id, og_define(in->definitions, OG_DEF_GROUP, id), if_repeated);
    if (in->is_new)
        OG_PUSH(in->group_types, type);
}

static void refer(definition_reader *in, og_def_kind kind, uint64_t id)
{
    if (og_defined(in->definitions, kind, id) != OG_NONE || og_is_no_reference(kind, id))
        return;
    /* A region often has one string for several of its names. */
    if (in->early.count) {
        const early_reference *last = &OG_LAST(in->early);
        if (last->kind == kind && last->id == id && last->from.id == in->current.id &&
            last->from.record == in->current.record)
            return;
    }
    OG_PUSH(in->early, (early_reference){in->current, kind, id});
}

static void refer_by_type(definition_reader *in, OTF2_Type type, OTF2_AttributeValue value)
{
    const og_def_kind kind = og_kind_of_type(type);
    if (kind == OG_DEF_LOCATION)
        refer(in, kind, value.uint64);
    else if (kind != OG_DEF_KIND_COUNT)
        refer(in, kind, value.uint32);
}

static void refer_to_scope(definition_reader *in, OTF2_MetricScope scope, uint64_t id)
{
    static const og_def_kind kinds[] = {
        [OTF2_SCOPE_LOCATION] = OG_DEF_LOCATION,
        [OTF2_SCOPE_LOCATION_GROUP] = OG_DEF_LOCATION_GROUP,
        [OTF2_SCOPE_SYSTEM_TREE_NODE] = OG_DEF_SYSTEM_TREE_NODE,
        [OTF2_SCOPE_GROUP] = OG_DEF_GROUP,
    };
    if (scope < OG_COUNT(kinds))
        refer(in, kinds[scope], id);
}

static void check_value(definition_reader *in, const char *field, unsigned value, unsigned newest)
{
    if (value > newest)
        og_diagnose(in->diagnosis, OG_UNKNOWN_VALUE, "%s %" PRIu64 " has %s %u",
                    og_def_kind_name(in->current.kind), in->current.id, field, value);
}

static void check_members(definition_reader *in, OTF2_GroupType type, const uint64_t *members,
                          uint32_t count)
{
    check_value(in, "type", type, OTF2_GROUP_TYPE_COMM_SELF);
    og_def_kind kind = OG_DEF_LOCATION;
    if (type == OTF2_GROUP_TYPE_REGIONS)
        kind = OG_DEF_REGION;
    else if (type == OTF2_GROUP_TYPE_METRIC)
        kind = OG_DEF_METRIC;
    else if (type != OTF2_GROUP_TYPE_LOCATIONS && type != OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return;
    for (uint32_t i = 0; i < count; i++)
        refer(in, kind, members[i]);
}

static void keep_string(definition_reader *in, OTF2_StringRef id, const char *text)
{
    const size_t length = strlen(text);
    if (length > OG_MAX_STRING_BYTES) {
        og_diagnose(in->diagnosis, OG_LIMIT_EXCEEDED, "string %u has %s bytes; the limit is %s", id,
                    og_grouped(length).text, og_grouped(OG_MAX_STRING_BYTES).text);
        og_add_advice(in->diagnosis, OG_LIMIT_EXCEEDED, "give tasks and regions shorter names");
        text = "";
    }
    note_id(in, OG_DEF_STRING, id, og_define_string(in->definitions, id, text),
            OG_DUPLICATE_DEFINITION);
}

static void keep_location(definition_reader *in, OTF2_LocationRef id, OTF2_LocationType type,
                          uint64_t events, OTF2_LocationGroupRef group)
{
    check_value(in, "type", type, OTF2_LOCATION_TYPE_METRIC);
    if (in->is_new)
        OG_PUSH(in->definitions->locations,
                (og_location){.id = id,
                              .declared_events = events,
                              .group = group,
                              .is_defined = true,
                              .is_thread = type == OTF2_LOCATION_TYPE_CPU_THREAD,
                              .is_stream = type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                              .is_for_metrics = type == OTF2_LOCATION_TYPE_METRIC});
}

static void keep_region(definition_reader *in, og_region region)
{
    check_value(in, "role", region.role, OTF2_REGION_ROLE_FILE_IO_METADATA);
    check_value(in, "paradigm", region.paradigm, OTF2_PARADIGM_KOKKOS);
    if (in->is_new)
        og_add_region(in->definitions, region);
}

static void keep_module(const definition_reader *in, OTF2_CallingContextRef id, OTF2_StringRef name,
                        OTF2_StringRef value)
{
    const og_definitions *definitions = in->definitions;
    const uint32_t context = og_defined(definitions, OG_DEF_CALLING_CONTEXT, id);
    if (context != OG_NONE &&
        strcmp(og_defined_string(definitions, name), "EXECUTABLE/SHARED OBJECT") == 0)
        definitions->calling_contexts.items[context].module = value;
}

static void keep_mpi_group(definition_reader *in, og_mpi_group group, const uint64_t *members)
{
    og_definitions *definitions = in->definitions;
    group.first_member = definitions->mpi_members.count;
    OG_PUSH(definitions->mpi_groups, group);
    for (uint32_t i = 0; i < group.member_count; i++)
        og_append(&definitions->mpi_members, members[i]);
}

static void keep_clock(definition_reader *in, uint64_t ticks_per_second)
{
    if (!in->has_clock)
        in->definitions->ticks_per_second = ticks_per_second;
    else if (ticks_per_second != in->definitions->ticks_per_second)
        og_diagnose(in->diagnosis, OG_DUPLICATE_DEFINITION, "the clock properties");
    in->has_clock = true;
}

#define UNWRAP(...) __VA_ARGS__
#define DEFINE(kind, id) define(in, OG_DEF_##kind, id)
#define REFER(kind, id) refer(in, OG_DEF_##kind, id)
#define KEEP(array, ...)                                                                           \
    if (in->is_new)                                                                                \
    OG_PUSH(in->definitions->array, __VA_ARGS__)
#define REFER_ALL(kind, ids, count)                                                                \
    for (uint32_t i = 0; i < (count); i++)                                                         \
    REFER(kind, (ids)[i])

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DEFINITION(name, fields, ...)                                                              \
    static OTF2_CallbackCode on_##name(void *data UNWRAP fields)                                   \
    {                                                                                              \
        definition_reader *in = data;                                                              \
        in->current = (owner){#name, OG_DEF_KIND_COUNT, 0};                                        \
        __VA_ARGS__;                                                                               \
        return OTF2_CALLBACK_SUCCESS;                                                              \
    }
#include "otf2/definitions.inc"
#undef DEFINITION
#pragma GCC diagnostic pop

static OTF2_GlobalDefReaderCallbacks *new_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!callbacks)
        og_out_of_memory();
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define DEFINITION(name, ...)                                                                      \
    OTF2_GlobalDefReaderCallbacks_Set##name##Callback(callbacks, on_##name);
#include "otf2/definitions.inc"
#undef DEFINITION
#pragma GCC diagnostic pop
    return callbacks;
}

static void settle(definition_reader *in, const early_reference *reference)
{
    if (og_defined(in->definitions, reference->kind, reference->id) != OG_NONE) {
        og_diagnose(in->diagnosis, OG_DEFINITION_ORDER, "%s %" PRIu64,
                    og_def_kind_name(reference->kind), reference->id);
        return;
    }
    const owner *from = &reference->from;
    char *name = NULL;
    if (from->kind == OG_DEF_KIND_COUNT)
        name = og_format("a %s", from->record);
    else
        name = og_format("%s %" PRIu64, og_def_kind_name(from->kind), from->id);
    og_dangling_definition(in->dangling, name, reference->kind, reference->id);
    free(name);
}

/* A string, whose text follows it in the queue, or a region. */
typedef struct {
    uint32_t id;
    og_region region;
    uint32_t text_bytes; /* 0 for a region */
} queued_definition;

static OTF2_CallbackCode queue_string(void *queue, OTF2_StringRef id, const char *text)
{
    const queued_definition head = {id, .text_bytes = (uint32_t)strlen(text) + 1};
    og_bytes_append(queue, &head, sizeof head);
    og_bytes_append(queue, text, head.text_bytes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode queue_region(void *queue, OTF2_RegionRef id, OTF2_StringRef name,
                                      OTF2_StringRef canonical_name, OTF2_StringRef description,
                                      OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                      OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                      uint32_t end)
{
    (void)flags, (void)end;
    const queued_definition head = {
        id, {name, file, description, line, role, paradigm, canonical_name}, 0};
    og_bytes_append(queue, &head, sizeof head);
    return OTF2_CALLBACK_SUCCESS;
}

static void empty_queue(definition_reader *in, og_bytes *queue)
{
    queued_definition next;
    for (size_t at = 0; at < queue->count; at += sizeof next + next.text_bytes) {
        memcpy(&next, queue->items + at, sizeof next);
        const og_region *r = &next.region;
        if (next.text_bytes)
            on_String(in, next.id, (const char *)queue->items + at + sizeof next);
        else
            on_Region(in, next.id, r->name, r->canonical_name, r->description, r->role, r->paradigm,
                      0, r->file, r->line, 0);
    }
    queue->count = 0;
}

/* While libotf2 parses one chunk, a second thread checks the framing of the next. Otter defines a
 * string and a region for each task. A chunk that has nothing else is only queued, and the second
 * thread takes it in during the next round. */
typedef struct {
    OTF2_Reader *reader;
    OTF2_GlobalDefReader *global;
    og_definition_check *check;
    definition_reader *in;
    uint64_t whole, read; /* records */
    og_bytes filling, full;
} pipeline;

static void read_or_check(void *data, size_t job)
{
    pipeline *self = data;
    uint64_t read = 0;
    if (job == 1) {
        og_check_next_chunk(self->check);
        empty_queue(self->in, &self->full);
    } else if (self->read < self->whole) {
        OTF2_Reader_ReadGlobalDefinitions(self->reader, self->global, self->whole - self->read,
                                          &read);
        self->read += read;
    }
}

static uint64_t read_records(pipeline self)
{
    OTF2_GlobalDefReaderCallbacks *direct = new_callbacks();
    OTF2_GlobalDefReaderCallbacks *queueing = new_callbacks();
    OTF2_GlobalDefReaderCallbacks_Clear(queueing);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(queueing, queue_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(queueing, queue_region);
    for (bool is_last = false; !is_last && self.read == self.whole;) {
        is_last = og_is_check_over(self.check);
        self.whole = self.check->framing.records;
        if (self.whole > OG_MAX_DEFINITIONS)
            break;
        const bool queues = !is_last && self.check->chunk.has_only_strings_and_regions;
        if (!queues)
            empty_queue(self.in, &self.full);
        /* The two threads must not write to one cache line. */
        _Alignas(64) og_bytes filling = self.filling;
        OTF2_Reader_RegisterGlobalDefCallbacks(self.reader, self.global, queues ? queueing : direct,
                                               queues ? (void *)&filling : self.in);
        og_parallel_for(2 - is_last, 2, read_or_check, &self);
        self.filling = self.full;
        self.full = filling;
    }
    empty_queue(self.in, &self.full);
    OG_FREE(self.filling.items, self.full.items);
    OTF2_GlobalDefReaderCallbacks_Delete(direct);
    OTF2_GlobalDefReaderCallbacks_Delete(queueing);
    return self.read;
}

uint64_t og_read_definitions(OTF2_Reader *reader, og_definition_check *check,
                             og_definitions *definitions, og_dangling *dangling)
{
    OTF2_GlobalDefReader *global = OTF2_Reader_GetGlobalDefReader(reader);
    if (!global)
        return 0;
    definition_reader in = {
        .definitions = definitions, .dangling = dangling, .diagnosis = dangling->diagnosis};
    const uint64_t read = read_records((pipeline){reader, global, check, .in = &in});
    OTF2_Reader_CloseGlobalDefReader(reader, global);

    OG_EACH (reference, in.early)
        settle(&in, reference);
    OG_FREE(in.early.items, in.group_types.items);
    return read;
}
