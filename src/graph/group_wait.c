/* No tracer marks where the wait at the end of a taskgroup begins, so it is estimated.
 *
 * If the group outlives its last task by a good part of the stretch, the task was still working
 * and never waited. Otherwise it waited until that last end: from when its thread first turned to
 * another task or, if it never did, from its last step. */
#include "graph/stages.h"

enum {
    GOOD_PART = 10
}; /* a tenth */

uint64_t og_estimate_group_wait(const og_closing_stretch *stretch, uint64_t last_end)
{
    uint64_t total = 0;
    uint64_t before_turning = 0;
    uint64_t after_last_end = 0;
    bool has_turned = false;
    uint32_t running = stretch->running;
    for (const og_step *step = stretch->from + 1; step <= stretch->to; step++) {
        if (running) {
            total += step->time - step[-1].time;
            after_last_end += OG_MAX(step->time, last_end) - OG_MAX(step[-1].time, last_end);
        }
        if (step->kind == OG_SUSPEND && !has_turned && step->time < last_end) {
            before_turning = total;
            has_turned = true;
        }
        running += step->kind == OG_RESUME;
        running -= step->kind == OG_SUSPEND && running;
    }
    return after_last_end > total / GOOD_PART ? 0 : total - before_turning - after_last_end;
}
