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

/* By type. */
extern const og_event_format og_event_formats[UINT8_MAX + 1];
