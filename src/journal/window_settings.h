/* The part of a run that is to be recorded, as `record` and the environment state it. */
#pragma once

#include "journal/environment.h"

#define OG_FROM_VARIABLE "OTTER_GRAPH_FROM"
#define OG_TO_VARIABLE "OTTER_GRAPH_TO"
#define OG_PAUSED_VARIABLE "OTTER_GRAPH_PAUSED"
/* What those times count from, in nanoseconds of CLOCK_REALTIME, which other nodes share. Unless
 * the user sets it, it is the start of `record`. */
#define OG_ORIGIN_VARIABLE "OTTER_GRAPH_ORIGIN"

#define OG_NO_DURATION UINT64_MAX

/* Parses a time such as 250ms or 1.5min into nanoseconds. Returns OG_NO_DURATION for any other
 * text. */
static inline uint64_t og_parse_duration(const char *text)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},  {"us", 1e3},   {"µs", 1e3},  {"ms", 1e6},
                 {"s", 1e9}, {"min", 6e10}, {"h", 3.6e12}};
    const char *unit = text;
    const double amount = og_take_decimal(&unit);
    if (!strpbrk(text, "0123456789") || unit == text)
        return OG_NO_DURATION;
    if (amount == 0 && !*unit)
        return 0;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit + strspn(unit, " "), units[i].name) == 0 && amount * units[i].ns < 0x1p62)
            return (uint64_t)(amount * units[i].ns + 0.5);
    return OG_NO_DURATION;
}

static inline bool og_is_told_to_pause(void)
{
    const char *text = og_variable(OG_PAUSED_VARIABLE);
    return *text && strcmp(text, "0") != 0;
}
