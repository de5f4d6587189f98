/* The layout of each type of event in a file. */
#pragma once

#include "otf2/definitions.h"
#include "otf2/event.h"

typedef enum {
    OG_RECORD_IS_UNKNOWN, /* it has a length too, as all new types will */
    OG_RECORD_HAS_LENGTH,
    OG_RECORD_IS_ONE_NUMBER, /* some types of OTF2 1.0 have no length */
} og_record_form;

typedef enum {
    OG_FIELD_NONE,
    OG_FIELD_BYTE,
    OG_FIELD_32_BITS, /* these two are compressed, and may be signed */
    OG_FIELD_64_BITS,
    OG_FIELD_TIME,
    OG_FIELD_STRINGS,
    OG_FIELD_METRIC_VALUES,
    OG_FIELD_ID, /* plus the og_def_kind that it refers to */
} og_field_format;

typedef struct {
    uint8_t form, topic;
    uint8_t fields[OG_MAX_EVENT_FIELDS];
} og_event_format;

#define SIZED OG_RECORD_HAS_LENGTH
#define BARE OG_RECORD_IS_ONE_NUMBER
#define NOTHING OG_FIELD_NONE
#define BYTE OG_FIELD_BYTE
#define U32 OG_FIELD_32_BITS
#define U64 OG_FIELD_64_BITS
#define TIME OG_FIELD_TIME
#define STRINGS OG_FIELD_STRINGS
#define METRIC_VALUES OG_FIELD_METRIC_VALUES
#define ID(kind) (OG_FIELD_ID + OG_DEF_##kind)
#define EVENT(type, form, topic, ...) [type] = {form, OG_TOPIC_##topic, {__VA_ARGS__}},

/* By type. It is defined here so that the compiler can make a decoder for each type from it. */
static const og_event_format og_event_formats[UINT8_MAX + 1] = {
#include "otf2/events.inc"
};

#undef SIZED
#undef BARE
#undef NOTHING
#undef BYTE
#undef U32
#undef U64
#undef TIME
#undef STRINGS
#undef METRIC_VALUES
#undef ID
#undef EVENT
