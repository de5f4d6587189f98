#include "libotf2_events.h"

#include <otf2/otf2.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t i64;

typedef struct {
    const og_definitions *definitions;
    const og_event_needs *needs;
    uint64_t latest_time;
    digests found;
} listener;

uint64_t digest_of(const og_event *event, size_t field_count)
{
    uint64_t digest = og_hash(og_hash(event->time, event->type), event->present);
    for (size_t i = 0; i < field_count; i++)
        digest = og_hash(digest, event->fields[i]);
    for (unsigned i = 0; i < OG_MAX_WANTED_ATTRIBUTES; i++)
        digest = og_hash(digest, og_attribute_or(event, i, 0));
    return digest;
}

/* Signed ones are not extended. */
static bool read_integer(OTF2_Type type, OTF2_AttributeValue value, uint64_t *number)
{
    if (type == OTF2_TYPE_UINT8 || type == OTF2_TYPE_INT8)
        *number = value.uint8;
    else if (type == OTF2_TYPE_UINT16 || type == OTF2_TYPE_INT16)
        *number = value.uint16;
    else if (type == OTF2_TYPE_UINT32 || type == OTF2_TYPE_INT32)
        *number = value.uint32;
    else if (type == OTF2_TYPE_UINT64 || type == OTF2_TYPE_INT64 || type == OTF2_TYPE_LOCATION)
        *number = value.uint64;
    else
        return false;
    return true;
}

static void note_attribute(const listener *self, const OTF2_AttributeList *list, uint32_t index,
                           og_event *event)
{
    const og_definitions *definitions = self->definitions;
    OTF2_AttributeRef id = 0;
    OTF2_Type type = 0;
    OTF2_AttributeValue value;
    OTF2_AttributeList_GetAttributeByIndex(list, index, &id, &type, &value);
    const uint32_t place = og_defined(definitions, OG_DEF_ATTRIBUTE, id);
    if (place == OG_NONE)
        return;
    const char *name = og_defined_string(definitions, definitions->attribute_names.items[place]);
    for (unsigned slot = 0; slot < self->needs->attribute_count; slot++) {
        const og_wanted_attribute *wanted = &self->needs->attributes[slot];
        if (strcmp(wanted->name, name) != 0)
            continue;
        if (!wanted->is_string && read_integer(type, value, &event->attributes[slot]))
            event->present |= 1U << slot;
        if (wanted->is_string && type == OTF2_TYPE_STRING &&
            og_defined(definitions, OG_DEF_STRING, value.stringRef) != OG_NONE) {
            event->attributes[slot] = og_defined(definitions, OG_DEF_STRING, value.stringRef);
            event->present |= 1U << slot;
        }
    }
}

static OTF2_CallbackCode note(listener *self, uint64_t time, const OTF2_AttributeList *list,
                              og_event event)
{
    event.time = self->latest_time = OG_MAX(self->latest_time, time);
    for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements(list); i++)
        note_attribute(self, list, i, &event);
    OG_PUSH(self->found, digest_of(&event, field_count_of(event.type)));
    return OTF2_CALLBACK_SUCCESS;
}

#define CALLBACK(name, ...)                                                                        \
    static OTF2_CallbackCode on_##name(OTF2_LocationRef location, OTF2_TimeStamp time,             \
                                       uint64_t position, void *self, OTF2_AttributeList *list,    \
                                       ##__VA_ARGS__)
#define NOTE(number, ...)                                                                          \
    {                                                                                              \
        (void)location, (void)position;                                                            \
        return note(self, time, list, (og_event){.type = (number), .fields = {__VA_ARGS__}});      \
    }

#define EVENT_0(name, type) CALLBACK(name) NOTE(OG_EVENT_##type, 0)
#define EVENT_1(name, type, A) CALLBACK(name, A a) NOTE(OG_EVENT_##type, a)
#define EVENT_2(name, type, A, B) CALLBACK(name, A a, B b) NOTE(OG_EVENT_##type, a, b)
#define EVENT_3(name, type, A, B, C) CALLBACK(name, A a, B b, C c) NOTE(OG_EVENT_##type, a, b, c)
#define EVENT_4(name, type, A, B, C, D)                                                            \
    CALLBACK(name, A a, B b, C c, D d) NOTE(OG_EVENT_##type, a, b, c, d)
#define EVENT_5(name, type, A, B, C, D, E)                                                         \
    CALLBACK(name, A a, B b, C c, D d, E e) NOTE(OG_EVENT_##type, a, b, c, d, e)
#define EVENT_6(name, type, A, B, C, D, E, F)                                                      \
    CALLBACK(name, A a, B b, C c, D d, E e, F f) NOTE(OG_EVENT_##type, a, b, c, d, e, f)
#include "plain_events.inc"

/* clang-format off */
CALLBACK(Unknown) NOTE(0, 0)
CALLBACK(BufferFlush, u64 end) NOTE(OG_EVENT_BUFFER_FLUSH, end)
CALLBACK(Metric, u32 metric, u8 count, const OTF2_Type *types, const OTF2_MetricValue *values)
    NOTE(OG_EVENT_METRIC, metric, ((void)types, count ? values->unsigned_int : 0))
CALLBACK(ProgramBegin, u32 name, u32 count, const u32 *arguments)
    NOTE(OG_EVENT_PROGRAM_BEGIN, name, ((void)arguments, count))
/* clang-format on */

#undef EVENT_0
#undef EVENT_1
#undef EVENT_2
#undef EVENT_3
#undef EVENT_4
#undef EVENT_5
#undef EVENT_6
#define EVENT_0(name, type) EVENT(name, type, 0)
#define EVENT_1(name, type, ...) EVENT(name, type, 1)
#define EVENT_2(name, type, ...) EVENT(name, type, 2)
#define EVENT_3(name, type, ...) EVENT(name, type, 3)
#define EVENT_4(name, type, ...) EVENT(name, type, 4)
#define EVENT_5(name, type, ...) EVENT(name, type, 5)
#define EVENT_6(name, type, ...) EVENT(name, type, 6)

                    size_t field_count_of(uint8_t type)
{
    static const uint8_t counts[UINT8_MAX + 1] = {
        [OG_EVENT_BUFFER_FLUSH] = 1,
        [OG_EVENT_METRIC] = 2,
        [OG_EVENT_PROGRAM_BEGIN] = 2,
#define EVENT(name, type, count) [OG_EVENT_##type] = (count),
#include "plain_events.inc"
#undef EVENT
    };
    return counts[type];
}

static OTF2_EvtReaderCallbacks *all_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
#define EVENT(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
#include "plain_events.inc"
    EVENT(Unknown)
    EVENT(BufferFlush)
    EVENT(Metric)
    EVENT(ProgramBegin)
#undef EVENT
    return callbacks;
}

digests read_with_libotf2(const char *anchor, uint64_t location, const og_definitions *definitions,
                          const og_event_needs *needs)
{
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_Reader_SelectLocation(reader, location);
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location);
    OTF2_DefReader *local = OTF2_Reader_GetDefReader(reader, location);
    uint64_t count = 0;
    if (local)
        OTF2_Reader_ReadAllLocalDefinitions(reader, local, &count);
    listener self = {definitions, needs, .latest_time = 0};
    OTF2_EvtReaderCallbacks *callbacks = all_callbacks();
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &self);
    if (OTF2_Reader_ReadAllLocalEvents(reader, events, &count) != OTF2_SUCCESS)
        abort();
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(reader);
    return self.found;
}
