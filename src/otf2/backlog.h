/* Events that are read before the sink is ready for them, packed to a few bytes each. */
#pragma once

#include "otf2/trace.h"

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(uint8_t) bytes;
    uint64_t last_time;
} og_backlog;

void og_backlog_add(og_backlog *backlog, const og_event *event);
/* Gives the sink the events in order, and releases them. False if the sink stops. */
bool og_backlog_drain(og_backlog *backlog, const og_event_sink *sink);
void og_backlog_free(og_backlog *backlog);
