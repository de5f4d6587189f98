#include "model/axis/bounds.h"

#include <math.h>

/* NTP changes a clock's rate by at most 500 ppm, so two clocks differ by at most twice that. The
 * second limit is for clocks whose rate is misstated. */
#define USUAL_DRIFT 0.001
#define WILD_DRIFT 0.02

enum {
    MIN_SAMPLES = 3,
    EDGES_IN_ALL_SAMPLES = 1 << 22
};

static double time_of_sample(const og_clock_bounds *self, uint32_t clock, unsigned sample)
{
    const og_clock_group *group = &self->groups[self->group_of[clock]];
    return group->first + group->length * sample / (self->sample_count - 1);
}

/* `sign` is -1 for the mirrored graph. */
static bool take_sample(const og_clock_bounds *self, og_clock_limits limits, unsigned sample,
                        int sign)
{
    const uint32_t count = self->graph->clock_count;
    double *readings = og_alloc(count, sizeof *readings);
    for (uint32_t clock = 0; clock < count; clock++) {
        const bool is_reference = self->groups[self->group_of[clock]].reference == clock;
        readings[clock] = is_reference ? sign * time_of_sample(self, clock, sample) : INFINITY;
    }
    const bool agrees =
        og_lower_readings(sign > 0 ? self->graph : self->mirrored, limits, readings);
    for (uint32_t clock = 0; clock < count; clock++) {
        og_clock_range *range = &self->ranges[clock];
        (sign > 0 ? range->most : range->least)[sample] = sign * readings[clock];
    }
    free(readings);
    return agrees;
}

/* False if no line passes through the clock's range at all samples. */
static bool bound_rate(const og_clock_bounds *self, uint32_t clock, double max_drift)
{
    og_clock_range *range = &self->ranges[clock];
    if (self->groups[self->group_of[clock]].reference == clock) {
        range->min_rate = range->max_rate = 1;
        return true;
    }
    range->min_rate = 1 / (1 + max_drift);
    range->max_rate = 1 + max_drift;
    for (unsigned late = 1; late < self->sample_count; late++) {
        for (unsigned early = 0; early < late; early++) {
            const double passed =
                time_of_sample(self, clock, late) - time_of_sample(self, clock, early);
            if (passed < 1)
                continue;
            range->min_rate =
                fmax(range->min_rate, (range->least[late] - range->most[early]) / passed);
            range->max_rate =
                fmin(range->max_rate, (range->most[late] - range->least[early]) / passed);
        }
    }
    return range->min_rate <= range->max_rate;
}

static bool try_limits(const og_clock_bounds *self, double max_drift)
{
    const og_clock_limits limits = {max_drift, -self->error_ns};
    for (unsigned sample = 0; sample < self->sample_count; sample++)
        if (!take_sample(self, limits, sample, 1) || !take_sample(self, limits, sample, -1))
            return false;
    for (uint32_t clock = 0; clock < self->graph->clock_count; clock++)
        if (!bound_rate(self, clock, max_drift))
            return false;
    return true;
}

/* Clocks that wander, or wrong matches, allow no lines. The error then grows until they do. */
void og_bound_clocks(og_clock_bounds *bounds)
{
    const size_t affordable = EDGES_IN_ALL_SAMPLES / (bounds->graph->edges.count + 1);
    bounds->sample_count = (unsigned)OG_MAX(OG_MIN(affordable, OG_MAX_SAMPLES), MIN_SAMPLES);
    bounds->ranges = og_alloc(bounds->graph->clock_count, sizeof *bounds->ranges);
    bounds->error_ns = 2 * bounds->tick_ns;
    if (try_limits(bounds, USUAL_DRIFT) || try_limits(bounds, WILD_DRIFT))
        return;
    do
        bounds->error_ns *= 2;
    while (!try_limits(bounds, USUAL_DRIFT));
}

og_readings og_readings_at(const og_clock_bounds *bounds, uint32_t clock, double time)
{
    const og_clock_range *range = &bounds->ranges[clock];
    og_readings found = {-INFINITY, INFINITY};
    for (unsigned sample = 0; sample < bounds->sample_count; sample++) {
        const double since = time - time_of_sample(bounds, clock, sample);
        const double slow = since * range->min_rate;
        const double fast = since * range->max_rate;
        found.least = fmax(found.least, range->least[sample] + fmin(slow, fast));
        found.most = fmin(found.most, range->most[sample] + fmax(slow, fast));
    }
    return found;
}

/* The outermost samples are left out, since some clocks have no messages yet, or no more. */
double og_likely_rate(const og_clock_bounds *bounds, uint32_t clock)
{
    const og_clock_range *range = &bounds->ranges[clock];
    const unsigned early = bounds->sample_count / 8;
    const unsigned late = bounds->sample_count - 1 - early;
    const double passed =
        time_of_sample(bounds, clock, late) - time_of_sample(bounds, clock, early);
    const double read =
        (range->least[late] - range->least[early] + range->most[late] - range->most[early]) / 2;
    return fmin(fmax(passed < 1 ? 1 : read / passed, range->min_rate), range->max_rate);
}
