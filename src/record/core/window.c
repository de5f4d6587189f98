#include "record/core/window.h"

#include "base/containers/varint.h"
#include "journal/window_settings.h"
#include "record/core/notices.h"

#include <endian.h>
#include <pthread.h>

enum {
    FIRST_PAUSE = 1,         /* its start */
    COARSE_LAG_NS = 50000000 /* five of the longest ticks */
};

atomic_bool og_has_windows, og_are_windows_over;

static uint64_t origin, from, to = UINT64_MAX;
static og_switch position = OG_SWITCH_ON;
static pthread_mutex_t switching = PTHREAD_MUTEX_INITIALIZER;

/* The last or the coming window, and the start of the pause before it. They are written in this
 * order, and read in the reverse. */
static _Atomic uint64_t pause_before = FIRST_PAUSE, opens, closes = UINT64_MAX;
/* The start of a pause that only the switch can end, or 0. */
static _Atomic uint64_t paused_since;
static atomic_bool is_from_near;

/* 0 if the variable is not set. */
static uint64_t read_time(const char *name)
{
    const char *text = og_variable(name);
    const uint64_t ns = og_parse_duration(text);
    if (*text && ns == OG_NO_DURATION)
        og_tell_user(OG_NOTICE_WARNS,
                     "%s is ignored: it takes a time with its unit, such as 250ms or 1.5s", name);
    return ns == OG_NO_DURATION ? 0 : origin + ns;
}

static uint64_t find_origin(uint64_t start_time)
{
    const uint64_t stated = strtoull(og_variable(OG_ORIGIN_VARIABLE), NULL, 10);
    if (!stated)
        return start_time;
    /* The thread may lose its core between two readings. */
    uint64_t found = 0;
    for (int i = 0; i < 3; i++) {
        const uint64_t now = og_now();
        const uint64_t age = og_saturating_sub(og_read_clock(CLOCK_REALTIME), stated);
        found = OG_MAX(found, og_saturating_sub(now, age));
    }
    return OG_MIN(found, start_time);
}

void og_prepare_window(uint64_t start_time)
{
    origin = find_origin(start_time);
    from = read_time(OG_FROM_VARIABLE);
    const uint64_t end = read_time(OG_TO_VARIABLE);
    if (end > from)
        to = end;
    else if (end)
        og_tell_user(OG_NOTICE_WARNS,
                     OG_TO_VARIABLE " is ignored: it must be later than " OG_FROM_VARIABLE);
    opens = from;
    closes = to;
    if (og_is_told_to_pause()) {
        position = OG_SWITCH_OFF;
        paused_since = closes = opens = FIRST_PAUSE;
    }
    og_has_windows = opens || closes != UINT64_MAX;
}

void og_describe_window(og_journal_head *head)
{
    head->window_origin = htole64(origin);
    head->window_from = htole64(from);
    head->window_to = htole64(to == UINT64_MAX ? 0 : to);
    head->starts_paused = htole64(position != OG_SWITCH_ON);
}

og_period og_period_at(uint64_t time)
{
    const uint64_t end = closes;
    const uint64_t start = opens;
    if (time >= end)
        return (og_period){end, true};
    return time < start ? (og_period){pause_before, true} : (og_period){start, false};
}

uint64_t og_time_among_windows(void)
{
    const uint64_t since = paused_since;
    if (since)
        return since;
    if (!is_from_near) {
        if (og_read_clock(CLOCK_MONOTONIC_COARSE) + COARSE_LAG_NS < from)
            return FIRST_PAUSE;
        is_from_near = true;
    }
    const uint64_t now = og_now();
    if (now >= to) {
        paused_since = closes;
        og_are_windows_over = true;
    }
    return now;
}

static void open_window(uint64_t now)
{
    if (now >= to)
        return;
    pause_before = closes;
    opens = OG_MAX(now, from);
    closes = to;
    paused_since = 0;
}

static void close_window(uint64_t now)
{
    if (now <= opens)
        opens = closes = pause_before;
    else if (now < closes)
        closes = now;
    paused_since = closes;
}

uint64_t og_turn_switch(og_switch wanted)
{
    pthread_mutex_lock(&switching);
    const bool changes = position != OG_SWITCH_OFF_FOR_GOOD &&
                         (position == OG_SWITCH_ON) != (wanted == OG_SWITCH_ON);
    if (position != OG_SWITCH_OFF_FOR_GOOD)
        position = wanted;
    const uint64_t now = changes ? og_now() : 0;
    if (changes && wanted == OG_SWITCH_ON)
        open_window(now);
    else if (changes)
        close_window(now);
    if (changes)
        og_has_windows = true;
    if (position == OG_SWITCH_OFF_FOR_GOOD)
        og_are_windows_over = true;
    pthread_mutex_unlock(&switching);
    return now;
}

void og_forget_switcher(void)
{
    pthread_mutex_init(&switching, NULL);
}
