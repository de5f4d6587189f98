/* When this process is recorded. A window is open from --from to --to, while the program has not
 * switched the recording off. The time between windows is a pause. */
#pragma once

#include "journal/environment.h"
#include "journal/layout.h"

#include <stdatomic.h>

/* A window or a pause. Its start tells it from any other. */
typedef struct {
    uint64_t start;
    bool is_pause;
} og_period;

/* False as long as all of the process is recorded. */
extern atomic_bool og_has_windows;
/* True once the last window has closed, and no other can open. */
extern atomic_bool og_are_windows_over;

/* Reads the environment. `start_time` is that of the process. */
void og_prepare_window(uint64_t start_time);
/* For a new journal. */
void og_describe_window(og_journal_head *head);
/* Any time before the last pause counts as a part of that pause. */
og_period og_period_at(uint64_t time);
/* For og_event_time. */
uint64_t og_time_among_windows(void);

typedef enum {
    OG_SWITCH_OFF,
    OG_SWITCH_ON,
    OG_SWITCH_OFF_FOR_GOOD
} og_switch;

/* Returns the time of the change, or 0 if the switch was in that position already. */
uint64_t og_turn_switch(og_switch wanted);
/* In a forked child. */
void og_forget_switcher(void);

/* The time for an entry. In a pause that may be the pause's start, which spares reading the clock.
 */
static inline uint64_t og_event_time(void)
{
    return atomic_load_explicit(&og_has_windows, memory_order_acquire) ? og_time_among_windows()
                                                                       : og_now();
}
