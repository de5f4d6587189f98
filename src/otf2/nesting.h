/* Checks that regions are left in the order they were entered.
 *
 * A suspended task leaves its regions open, and an untied one may leave them on another location.
 * So order is checked only between task switches, and what stays unpaired on locations that
 * switch tasks is paired across the process. */
#pragma once

#include "otf2/definitions.h"

typedef struct {
    uint64_t location, position;
    uint32_t region; /* its id in the trace */
    bool is_leave;
} og_region_event;

/* Starts zeroed, but for the first two fields. */
typedef struct {
    const og_definitions *definitions;
    og_diagnosis *diagnosis;
    OG_ARRAY(og_region_event) open, unopened; /* on this location */
    OG_ARRAY(og_region_event) unpaired;       /* in this process */
    uint64_t last_switch; /* the position of the location's last task switch, or 0 */
    bool has_gap;         /* the tracer is known to have missed events here */
} og_nesting;

/* For og_nesting_leave. */
void og_nesting_leave_outer(og_nesting *nesting, og_region_event event);

static OG_INLINE void og_nesting_enter(og_nesting *nesting, og_region_event event)
{
    OG_PUSH(nesting->open, event);
}

static OG_INLINE void og_nesting_leave(og_nesting *nesting, og_region_event event)
{
    if (nesting->open.count && OG_LAST(nesting->open).region == event.region)
        nesting->open.count--;
    else
        og_nesting_leave_outer(nesting, event);
}

void og_nesting_end_location(og_nesting *nesting);
/* Adds what a finished location has left unpaired to its process. */
void og_nesting_merge(og_nesting *process, const og_nesting *location);
/* Reports what is still unpaired, and frees the memory. */
void og_nesting_end_process(og_nesting *nesting);
void og_nesting_free(og_nesting *nesting);
