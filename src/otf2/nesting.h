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
} og_crossing;

/* Starts zeroed, but for the first two fields. */
typedef struct {
    const og_definitions *definitions;
    og_diagnosis *diagnosis;
    OG_ARRAY(og_crossing) open, unopened; /* on this location */
    OG_ARRAY(og_crossing) unpaired;       /* in this process */
    uint64_t last_switch;                 /* the position of a task switch here, or 0 */
    bool has_gap;                         /* the tracer is known to have missed events here */
} og_nesting;

/* For og_nesting_leave. */
void og_nesting_leave_outer(og_nesting *nesting, og_crossing crossing);

static OG_INLINE void og_nesting_enter(og_nesting *nesting, og_crossing crossing)
{
    OG_PUSH(nesting->open, crossing);
}

static OG_INLINE void og_nesting_leave(og_nesting *nesting, og_crossing crossing)
{
    if (nesting->open.count && OG_LAST(nesting->open).region == crossing.region)
        nesting->open.count--;
    else
        og_nesting_leave_outer(nesting, crossing);
}

void og_nesting_end_location(og_nesting *nesting);
/* Takes over what a location that has ended left unpaired. */
void og_nesting_merge(og_nesting *process, const og_nesting *location);
/* Also releases the memory. */
void og_nesting_end_process(og_nesting *nesting);
void og_nesting_free(og_nesting *nesting);
