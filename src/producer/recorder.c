/* The traces of otter-graph record, in every version of their format. */
#include "base/text.h"
#include "producer/record_format.h"
#include "producer/thread_events.h"

#include <inttypes.h>

#define AS_NUMBER(name)                                                                            \
    {                                                                                              \
        name, false                                                                                \
    }
static const og_wanted_attribute attributes[OG_RECORD_ATTRIBUTE_COUNT] = {
    OG_RECORD_ATTRIBUTE_NAMES(AS_NUMBER)};

/* The roles say the rest. */
static const og_region_prefix prefixes[] = {
    {"!$omp taskwait depend", OG_REGION_TASKWAIT_DEPEND},
    {"!$omp taskgroup wait", OG_REGION_TASKGROUP_WAIT},
    {"!$omp taskgroup", OG_REGION_TASKGROUP},
};

static char *recognise(const og_definitions *definitions)
{
    /* The attributes tell it even when the anchor is lost. */
    const bool is_mine = og_property(definitions, OG_RECORD_VERSION_PROPERTY) ||
                         (og_has_attribute(definitions, attributes[OG_RECORD_UNDEFERRED].name) &&
                          og_has_attribute(definitions, attributes[OG_RECORD_GENERATION].name));
    return is_mine ? og_copy("otter-graph record") : NULL;
}

static void *start(og_translator *out)
{
    static const og_thread_habits habits = {
        prefixes, OG_COUNT(prefixes), .has_source_locations = true, .records_everything = true};
    const char *text = og_property(out->definitions, OG_RECORD_VERSION_PROPERTY);
    uint64_t version = OG_RECORD_VERSION;
    if (text && (!og_parse_number(text, &version) || version > OG_RECORD_VERSION)) {
        out->is_refused = true;
        og_diagnose(out->diagnosis, OG_UNSUPPORTED_TRACE,
                    "it is in format %.20s of otter-graph record; the newest known is %d", text,
                    OG_RECORD_VERSION);
        og_add_advice(out->diagnosis, OG_UNSUPPORTED_TRACE, "read it with a newer otter-graph");
    }
    out->records->outside_region_cause = "OpenMP runs them one after another.";
    return og_thread_events_start(out, &habits);
}

static uint64_t value_of(const og_event *event, og_record_attribute attribute, uint64_t otherwise)
{
    return event->present >> attribute & 1 ? event->values[attribute] : otherwise;
}

static void take_clause(og_translator *out, const og_event *event)
{
    if (event->parameter == OG_DEPEND_MUTEXINOUTSET)
        out->diagnosis->has_unordered_waits = true;
    if (event->parameter < OG_DEPEND_OTHER)
        og_emit(out, OG_CLAUSE, out->current, event->value, OG_NONE, (uint8_t)event->parameter);
    else
        og_diagnose(out->diagnosis, OG_DEPENDENCES_NOT_RECORDED,
                    "location %" PRIu64 ", a clause such as omp_all_memory", out->location->id);
}

static void translate(og_translator *out, const og_event *event)
{
    const og_thread_extras extras = {
        .team = value_of(event, OG_RECORD_TEAM, 0),
        .generation = (uint32_t)value_of(event, OG_RECORD_GENERATION, 0),
        .parent = value_of(event, OG_RECORD_PARENT, OG_NO_TASK),
        .is_undeferred = value_of(event, OG_RECORD_UNDEFERRED, 0),
        .is_cancelled = value_of(event, OG_RECORD_CANCELLED, 0),
    };
    og_thread_events_translate_with(out, event, &extras);
    if (value_of(event, OG_RECORD_DETACHED, 0))
        out->diagnosis->has_unordered_waits = true;
    if (event->kind == OG_EVENT_PARAMETER)
        take_clause(out, event);
}

const og_dialect og_recorder = {
    .recognise = recognise,
    .needs = {.attributes = attributes, .attribute_count = OG_RECORD_ATTRIBUTE_COUNT},
    .start = start,
    .event = translate,
    .end_location = og_thread_events_end_location,
    .finish = og_thread_events_finish,
};
