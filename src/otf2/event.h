/* An event, as it is decoded from a location's file. */
#pragma once

#include "base/memory.h"

typedef enum {
    OG_BEFORE_FIRST_EVENT = 9,
#define EVENT(type, ...) type,
#include "otf2/events.inc"
#undef EVENT
} og_event_type;

/* What an event is about, to tell the user what a trace without tasks holds. */
typedef enum {
    OG_TOPIC_NONE,
    OG_TOPIC_REGIONS,
    OG_TOPIC_MPI,
    OG_TOPIC_THREADS,
    OG_TOPIC_RMA,
    OG_TOPIC_METRICS,
    OG_TOPIC_SAMPLES,
    OG_TOPIC_IO,
    OG_TOPIC_COUNT,
} og_topic;

typedef enum {
    OG_NO_DIRECTION,
    OG_ENTERS,
    OG_LEAVES,
} og_direction;

enum {
    OG_MAX_EVENT_FIELDS = 6,
    OG_MAX_WANTED_ATTRIBUTES = 32
};

/* Only the fields that its type has, and the attributes that are present, may be read. */
typedef struct {
    uint64_t time;    /* on the global clock; never decreases on a location */
    uint32_t present; /* a bit for each wanted attribute that it has */
    /* The next three are for an Enter or a Leave, of a region or of a calling context. */
    uint32_t region; /* an index among the definitions, or OG_NONE */
    uint32_t region_id;
    uint8_t direction;
    uint8_t type;
    bool has_unreadable_attribute;
    uint8_t stored_words; /* of the two arrays below; the rest is cut off */
    /* In the order of the parameters of libotf2's callback, with global ids. An array of strings
     * gives only its length, and a metric only its first value. */
    uint64_t fields[OG_MAX_EVENT_FIELDS];
    /* By the slots of og_event_needs: a number, a location's id, or a string's index. */
    uint64_t attributes[OG_MAX_WANTED_ATTRIBUTES + 1]; /* the last takes unwanted values */
} og_event;

static inline bool og_event_has(const og_event *event, unsigned attribute)
{
    return event->present >> attribute & 1;
}

static inline uint64_t og_attribute_or(const og_event *event, unsigned attribute, uint64_t absent)
{
    return og_event_has(event, attribute) ? event->attributes[attribute] : absent;
}

/* In a batch, events follow each other, and each takes only the words that it uses. */
static inline og_event *og_event_after(const og_event *event)
{
    return (og_event *)((const uint8_t *)event + offsetof(og_event, fields) +
                        event->stored_words * sizeof(uint64_t));
}
