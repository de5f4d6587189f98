/* Fits an offset and a drift for each clock to the messages between the clocks. */
#pragma once

#include "model/axis/clock_graph.h"

/* A reading of x lies at start + x / rate. All times are in nanoseconds. */
typedef struct {
    /* The caller sets these two: the time from the clock's first start to its last end, and to the
     * end of MPI_Init, which ranks tend to leave together. */
    double length, init;
    double start, rate;
    /* Against the other clocks of its group: the most by which the fit may be wrong; and half the
     * range that the messages leave open while they flow. */
    double uncertainty, resolution;
    uint32_t group; /* of the clocks that messages connect in both directions */
} og_clock_fit;

/* `fits` is by clock, and `tick_ns` is the coarsest clock's tick. Returns by how much single
 * messages had to be forgiven for all to agree; about 0 if they do. */
double og_fit_clocks(const og_clock_graph *graph, double tick_ns, og_clock_fit *fits);
/* For clocks whose starts are nearly right: puts them off just enough that no message arrives
 * before it is sent. False, with no change, if that cannot be done. */
bool og_nudge_clocks(const og_clock_graph *graph, og_clock_fit *fits);

/* How long the edge's fastest message takes on the fitted clocks. */
double og_fastest_delay(const og_clock_fit *fits, const og_clock_graph *graph,
                        const og_clock_edge *edge);
