#include "otf2/event_formats.h"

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

const og_event_format og_event_formats[UINT8_MAX + 1] = {
#define EVENT(type, form, topic, ...) [type] = {form, OG_TOPIC_##topic, {__VA_ARGS__}},
#include "otf2/events.inc"
};
