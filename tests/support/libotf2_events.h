/* A trace's events as libotf2 reads them, to hold the decoder to. */
#pragma once

#include "otf2/trace.h"

/* A digest of each event of one location. */
typedef OG_ARRAY(uint64_t) digests;

/* Of the time, the type, the fields, and the attributes that are present. */
uint64_t digest_of(const og_event *event, size_t field_count);
/* How many fields libotf2 gives that type of event; 0 if it does not know the type. */
size_t field_count_of(uint8_t type);

/* Attributes count as `needs` asks for them. Unknown records have the type 0. */
digests read_with_libotf2(const char *anchor, uint64_t location, const og_definitions *definitions,
                          const og_event_needs *needs);
