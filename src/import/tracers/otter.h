/* What all versions and interfaces of Otter share. The meaning of an event is in its attributes. */
#pragma once

#include "import/translator.h"

typedef enum {
#define ATTRIBUTE(slot, ...) slot,
#define WORD(...)
#include "import/tracers/otter.inc"
    OTTER_ATTRIBUTE_COUNT,
} otter_attribute;

extern const og_wanted_attribute otter_attributes[OTTER_ATTRIBUTE_COUNT];

/* The values of the string attributes. */
typedef enum {
    WORD_ABSENT = 1,
    WORD_UNKNOWN,
#define ATTRIBUTE(...)
#define WORD(word, text) word,
#include "import/tracers/otter.inc"
    WORD_COUNT,
} otter_word;

enum {
    OTTER_MAX_CPUS = 8192
};

/* What the locations of an archive share. */
typedef struct {
    _Atomic uint8_t *words; /* for each string, its word once it has been looked up */
    og_id_map phase_names;  /* by label, in a task graph */
    bool has_sync_modes;    /* as Otter has since May 2024 */
    _Atomic bool is_cpu_used[OTTER_MAX_CPUS];
} otter_shared;

void otter_prepare(og_archive *archive);
void otter_release(og_archive *archive);

static inline bool otter_has_sync_modes(const og_archive *archive)
{
    const otter_shared *shared = archive->shared;
    return shared->has_sync_modes;
}

bool otter_wrote(const og_definitions *definitions);
/* Otter names a process for the interface that it uses, such as "Serial Process". */
bool otter_process_is(const og_definitions *definitions, const char *name);

/* OG_NO_TASK if the event lacks the attribute. */
static inline uint64_t otter_id(const og_event *event, otter_attribute attribute)
{
    return og_attribute_or(event, attribute, OG_NO_TASK);
}

/* 0 if the event lacks the attribute. */
static inline uint64_t otter_number(const og_event *event, otter_attribute attribute)
{
    return og_attribute_or(event, attribute, 0);
}

/* OG_NONE if the event lacks the attribute. */
static inline uint32_t otter_string(const og_event *event, otter_attribute attribute)
{
    return (uint32_t)og_attribute_or(event, attribute, OG_NONE);
}

otter_word otter_look_up_word(const og_archive *archive, uint32_t string);

static inline otter_word otter_word_of(const og_translator *out, const og_event *event,
                                       otter_attribute attribute)
{
    if (!og_event_has(event, attribute))
        return WORD_ABSENT;
    const otter_shared *shared = out->archive->shared;
    const uint8_t word = shared->words[event->attributes[attribute]];
    if (word)
        return word;
    return otter_look_up_word(out->archive, (uint32_t)event->attributes[attribute]);
}

/* Warns that the graph lacks whatever the event's value of this attribute means. */
void otter_report_unknown(const og_translator *out, const og_event *event,
                          otter_attribute attribute);

/* The value of an attribute that decides what the event means. Warns if the value is unknown. */
static inline otter_word otter_known_word(const og_translator *out, const og_event *event,
                                          otter_attribute attribute)
{
    const otter_word word = otter_word_of(out, event, attribute);
    if (word == WORD_UNKNOWN)
        otter_report_unknown(out, event, attribute);
    return word;
}

/* The event's type. Notes when a broken attribute has hidden its meaning. */
static inline otter_word otter_event_type(const og_translator *out, const og_event *event)
{
    if (event->has_unreadable_attribute &&
        !(og_event_has(event, OTTER_EVENT_TYPE) && og_event_has(event, OTTER_ENCOUNTERING_TASK)))
        out->diagnosis->has_unreadable_events = true;
    return otter_known_word(out, event, OTTER_EVENT_TYPE);
}

static inline bool otter_is_end(otter_word status)
{
    return status == WORD_COMPLETE || status == WORD_CANCEL || status == WORD_DETACH;
}

/* What the taskwait or yield that begins with this event waits for. Warns if that is unknown. */
og_wait_kind otter_taskwait_kind(const og_translator *out, const og_event *event);

/* The event's source location, under the string `label`. */
og_site otter_site(const og_event *event, uint32_t label);
