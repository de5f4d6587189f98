/* What the messages leave open about each clock, against the reference clock of its group. */
#pragma once

#include "model/axis/clock_graph.h"

enum {
    OG_MAX_SAMPLES = 17
};

/* The clocks that messages connect in both directions. */
typedef struct {
    uint32_t reference;   /* the clock whose readings are the group's time */
    double first, length; /* of the time in which the reference sends and receives */
} og_clock_group;

/* The least and the most that one clock can read at each sample, and its possible rates. */
typedef struct {
    double least[OG_MAX_SAMPLES], most[OG_MAX_SAMPLES];
    double min_rate, max_rate;
} og_clock_range;

/* The caller sets the fields up to `tick_ns`. */
typedef struct {
    const og_clock_graph *graph, *mirrored; /* with only the edges inside groups */
    const uint32_t *group_of;               /* by clock */
    const og_clock_group *groups;
    double tick_ns; /* of the coarsest clock */

    og_clock_range *ranges; /* by clock; the caller frees them */
    unsigned sample_count;
    double error_ns; /* by which each message must be forgiven, so that they all agree */
} og_clock_bounds;

void og_bound_clocks(og_clock_bounds *bounds);

typedef struct {
    double least, most;
} og_readings;

/* What a clock can read at a time of its group. */
og_readings og_readings_at(const og_clock_bounds *bounds, uint32_t clock, double time);
/* The slope of the middle of its range. */
double og_likely_rate(const og_clock_bounds *bounds, uint32_t clock);
