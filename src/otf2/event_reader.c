#include "otf2/event_reader.h"

#include "base/progress.h"

#include <inttypes.h>
#include <string.h>

#define PLACE "location %" PRIu64 ", event %" PRIu64

enum {
    EVENTS_PER_REPORT = 1024,
    /* In place of an attribute's slot. */
    UNWANTED = OG_MAX_WANTED_ATTRIBUTES,
    UNDEFINED
};

static void report_undefined(og_event_reader *in, og_def_kind kind, uint64_t id)
{
    if (in->trusts_references)
        og_dangling_event(&in->outlet.findings->dangling, in->location, in->position, kind, id);
}

/* The definition's place among those of its kind, or OG_NONE. */
static inline uint32_t refer(og_event_reader *in, og_def_kind kind, uint64_t id)
{
    const uint32_t index = og_defined(in->definitions, kind, id);
    if (index == OG_NONE && !og_is_no_reference(kind, id))
        report_undefined(in, kind, id);
    return index;
}

static bool to_number(OTF2_Type type, OTF2_AttributeValue value, uint64_t *number)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        *number = value.uint8;
        return true;
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        *number = value.uint16;
        return true;
    case OTF2_TYPE_UINT32:
    case OTF2_TYPE_INT32:
        *number = value.uint32;
        return true;
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
        *number = value.uint64;
        return true;
    default:
        return false;
    }
}

static uint8_t find_slot(const og_event_reader *in, OTF2_AttributeRef id)
{
    const uint32_t attribute = og_defined(in->definitions, OG_DEF_ATTRIBUTE, id);
    return attribute == OG_NONE ? UNDEFINED : in->slots[attribute];
}

static inline void take_attribute(og_event_reader *in, OTF2_AttributeRef id, OTF2_Type type,
                                  OTF2_AttributeValue value)
{
    uint32_t string = OG_NONE;
    if (type == OTF2_TYPE_STRING)
        string = refer(in, OG_DEF_STRING, value.uint32);
    else if (og_kind_of_type(type) != OG_DEF_KIND_COUNT)
        refer(in, og_kind_of_type(type), type == OTF2_TYPE_LOCATION ? value.uint64 : value.uint32);
    const uint8_t slot = id < OG_COUNT(in->slots_by_id) ? in->slots_by_id[id] : find_slot(in, id);
    if (slot == UNWANTED)
        return;
    if (slot == UNDEFINED) {
        report_undefined(in, OG_DEF_ATTRIBUTE, id);
        in->event.has_unreadable_attribute = true;
        return;
    }
    in->event.values[slot] = string;
    if (in->string_slots >> slot & 1 ? string != OG_NONE
                                     : to_number(type, value, &in->event.values[slot]))
        in->event.present |= 1U << slot;
    else
        in->event.has_unreadable_attribute = true;
}

static void begin_event(og_event_reader *in, OTF2_TimeStamp time, uint64_t position,
                        OTF2_AttributeList *attributes)
{
    og_event *event = &in->event;
    in->position = position;
    if (time < in->last_raw_time)
        og_diagnose(&in->outlet.findings->diagnosis, OG_TIME_REVERSED,
                    PLACE " is %" PRIu64 " ticks before the last", in->location, position,
                    in->last_raw_time - time);
    in->last_raw_time = time;
    event->time = OG_MAX(event->time, time);
    event->kind = OG_EVENT_OTHER;
    event->region = OG_NONE;
    event->present = 0;
    event->has_unreadable_attribute = false;
    for (uint32_t left = OTF2_AttributeList_GetNumberOfElements(attributes); left; left--) {
        OTF2_AttributeRef id = 0;
        OTF2_Type type = OTF2_TYPE_NONE;
        OTF2_AttributeValue value = {0};
        OTF2_AttributeList_PopAttribute(attributes, &id, &type, &value);
        take_attribute(in, id, type, value);
    }
}

static bool matters(const og_event_reader *in)
{
    const og_event *event = &in->event;
    if (!in->needs.regions || event->present || in->position == 1)
        return true;
    if (event->kind == OG_EVENT_ENTER || event->kind == OG_EVENT_LEAVE)
        return event->region != OG_NONE && in->needs.regions[event->region];
    return event->kind != OG_EVENT_OTHER;
}

static OTF2_CallbackCode end_event(og_event_reader *in, og_topic topic)
{
    in->outlet.findings->topics[topic]++;
    if (in->position % EVENTS_PER_REPORT == 0)
        og_current_progress->events += EVENTS_PER_REPORT;
    in->has_passed_over = !matters(in);
    return in->has_passed_over || in->outlet.take(in->outlet.data, &in->event)
               ? OTF2_CALLBACK_SUCCESS
               : OTF2_CALLBACK_INTERRUPT;
}

static void is(og_event_reader *in, og_event_kind kind)
{
    in->event.kind = kind;
    if (kind == OG_EVENT_TASK_SWITCH || kind == OG_EVENT_TASK_COMPLETE || kind == OG_EVENT_OLD_TASK)
        in->outlet.findings->nesting.last_switch = in->position;
}

static void cross_region(og_event_reader *in, og_event_kind kind, OTF2_RegionRef region)
{
    is(in, kind);
    if (region == OTF2_UNDEFINED_REGION && in->needs.uses_undefined_region)
        return;
    in->event.region = og_defined(in->definitions, OG_DEF_REGION, region);
    if (in->event.region == OG_NONE)
        report_undefined(in, OG_DEF_REGION, region);
    if (in->needs.nests_loosely)
        return;
    const og_crossing crossing = {in->location, in->position, region, kind == OG_EVENT_LEAVE};
    if (crossing.is_leave)
        og_nesting_leave(&in->outlet.findings->nesting, crossing);
    else
        og_nesting_enter(&in->outlet.findings->nesting, crossing);
}

/* With unwinding on, Score-P writes these in place of Enter and Leave. */
static void cross_context(og_event_reader *in, og_event_kind kind, OTF2_CallingContextRef context)
{
    const uint32_t index = refer(in, OG_DEF_CALLING_CONTEXT, context);
    if (index == OG_NONE)
        return;
    const OTF2_RegionRef region = in->definitions->calling_context_regions.items[index];
    if (og_defined(in->definitions, OG_DEF_REGION, region) != OG_NONE)
        cross_region(in, kind, region);
}

static void name_task(og_event_reader *in, og_event_kind kind, OTF2_CommRef team, uint32_t thread,
                      uint32_t generation)
{
    is(in, kind);
    refer(in, OG_DEF_COMM, team);
    in->event.comm = team;
    in->event.thread = thread;
    in->event.generation = generation;
}

static void flush(og_event_reader *in, OTF2_TimeStamp end)
{
    is(in, OG_EVENT_FLUSH);
    in->event.value = end;
}

static void set_parameter(og_event_reader *in, OTF2_ParameterRef parameter, uint64_t value)
{
    is(in, OG_EVENT_PARAMETER);
    refer(in, OG_DEF_PARAMETER, parameter);
    in->event.parameter = parameter;
    in->event.value = value;
}

static void switch_measurement(og_event_reader *in)
{
    in->outlet.findings->nesting.has_gap = true;
}

static void skip_unknown(og_event_reader *in)
{
    og_diagnose(&in->outlet.findings->diagnosis, OG_UNKNOWN_RECORD, PLACE, in->location,
                in->position);
}

#define UNWRAP(...) __VA_ARGS__
#define REFER(kind, id) refer(in, OG_DEF_##kind, id)
#define REFER_ALL(kind, ids, count)                                                                \
    for (uint32_t i = 0; i < (count); i++)                                                         \
    REFER(kind, (ids)[i])

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define EVENT(name, topic, fields, ...)                                                            \
    static OTF2_CallbackCode on_##name(OTF2_LocationRef location, OTF2_TimeStamp time,             \
                                       uint64_t position, void *data,                              \
                                       OTF2_AttributeList *attributes UNWRAP fields)               \
    {                                                                                              \
        og_event_reader *in = data;                                                                \
        begin_event(in, time, position, attributes);                                               \
        __VA_ARGS__;                                                                               \
        return end_event(in, OG_TOPIC_##topic);                                                    \
    }
#include "otf2/events.inc"
#undef EVENT
#pragma GCC diagnostic pop

static OTF2_EvtReaderCallbacks *new_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        og_out_of_memory();
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define EVENT(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
#include "otf2/events.inc"
#undef EVENT
#pragma GCC diagnostic pop
    return callbacks;
}

void og_event_reader_init(og_event_reader *in, const og_definitions *definitions,
                          const og_event_needs *needs)
{
    *in = (og_event_reader){
        .definitions = definitions,
        .needs = *needs,
        .callbacks = new_callbacks(),
        .slots = og_alloc(definitions->attribute_names.count, sizeof *in->slots),
    };
    for (size_t i = 0; i < definitions->attribute_names.count; i++) {
        const char *name = og_defined_string(definitions, definitions->attribute_names.items[i]);
        in->slots[i] = UNWANTED;
        for (size_t slot = 0; slot < needs->attribute_count; slot++)
            if (strcmp(name, needs->attributes[slot].name) == 0)
                in->slots[i] = (uint8_t)slot;
    }
    for (uint32_t id = 0; id < OG_COUNT(in->slots_by_id); id++)
        in->slots_by_id[id] = find_slot(in, id);
    for (size_t slot = 0; slot < needs->attribute_count; slot++)
        in->string_slots |= (uint32_t)needs->attributes[slot].is_string << slot;
}

uint64_t og_read_events(og_event_reader *in, OTF2_Reader *reader, const og_location *location,
                        uint64_t count, og_outlet outlet)
{
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location->id);
    if (!events)
        return 0;
    in->outlet = outlet;
    in->event = (og_event){0};
    in->location = location->id;
    in->last_raw_time = in->position = 0;
    in->trusts_references = location->is_defined;
    in->has_passed_over = false;
    OTF2_Reader_RegisterEvtCallbacks(reader, events, in->callbacks, in);
    uint64_t read = 0;
    OTF2_Reader_ReadLocalEvents(reader, events, count, &read);
    OTF2_Reader_CloseEvtReader(reader, events);
    if (in->has_passed_over)
        outlet.take(outlet.data, &in->event);
    og_nesting_end_location(&outlet.findings->nesting);
    return in->position;
}

void og_event_reader_free(og_event_reader *in)
{
    OTF2_EvtReaderCallbacks_Delete(in->callbacks);
    free(in->slots);
}
