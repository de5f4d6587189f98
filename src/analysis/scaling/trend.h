/* Extends a few measured times to more cores. */
#pragma once

#include "base/memory.h"

typedef struct {
    double cores, ns;
    double noise_ns; /* by how much another run might differ; above 0 */
} og_point;

typedef enum {
    OG_LIKELY,
    OG_AT_BEST,
    OG_AT_WORST,
    OG_OUTLOOK_COUNT
} og_outlook;

typedef struct {
    double ns[OG_OUTLOOK_COUNT];
} og_estimate;

/* What is known beside the points. */
typedef struct {
    double lone_factor; /* changes the last time, if no trend leads up to it */
    bool may_be_lumpy;  /* the threads may share a few equal pieces, whose number is unknown */
} og_hints;

/* The time on `cores`, by the law that fits the points best, such as a + b / cores. The best and
 * the worst case cover the noise, and the other laws that fit. Every law is made to pass through
 * the last point. There must be a point, and their cores must rise. */
og_estimate og_extrapolate(const og_point *all, size_t count, double cores, og_hints hints);
