/* Lays all processes of a run on one time axis. */
#pragma once

#include "model/model.h"

/* The hull for og_add_delay, or OG_NONE if the two processes surely share a clock. */
uint32_t og_hull_of_route(og_model *model, og_route route);

/* Notes that a process could go on only after another had sent. */
static inline void og_note_delay(og_model *model, og_route route, og_delay delay)
{
    og_add_delay(&model->delays, og_hull_of_route(model, route), delay);
}

/* Sets `model->axis`, and the place of each process in its clock, and frees the delays. All shards
 * get the same. */
void og_settle_axis(og_model *model);

/* How far the clocks of two processes may be out of step, in nanoseconds: half the range that the
 * messages leave open. */
uint64_t og_uncertainty_between(const og_model *model, const og_clock *a, const og_clock *b);

/* Whether a wait is long enough for the clocks to vouch for it. */
static inline bool og_clocks_resolve(const og_model *model, const og_clock *a, const og_clock *b,
                                     uint64_t wait_ns)
{
    return wait_ns >= og_uncertainty_between(model, a, b);
}
