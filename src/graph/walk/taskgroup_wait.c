/* Only our recorder marks where the wait at the end of a taskgroup begins. Elsewhere it is
 * estimated.
 *
 * If the group outlives its last task by a good part of the stretch, the task was still working
 * and never waited. Otherwise it waited until that last end: from when its thread first turned to
 * another task or, if it never did, from its last sign of work. */
#include "graph/builder.h"

enum {
    GOOD_PART = 10 /* a tenth */
};

uint64_t og_estimate_taskgroup_wait(const og_builder *builder, const og_unmarked_wait *wait)
{
    const og_closing_stretch *stretch = &wait->stretch;
    const uint64_t last_end = wait->last_end;
    uint64_t begin = og_walk_time(builder, stretch->from.time);
    uint64_t total = 0;
    uint64_t before_turning = 0;
    uint64_t after_last_end = 0;
    bool has_turned = false;
    uint32_t running = stretch->running;
    og_action_reader in = stretch->from;
    og_action action;
    for (uint64_t since = begin; in.at != stretch->to && og_next_action(&in, &action);
         since = action.time) {
        action.time = og_walk_time(builder, action.time);
        if (running) {
            total += action.time - since;
            after_last_end += OG_MAX(action.time, last_end) - OG_MAX(since, last_end);
        }
        if (action.kind == OG_ACTION_SUSPEND && !has_turned && action.time < last_end) {
            before_turning = total;
            begin = action.time;
            has_turned = true;
        }
        if (action.kind == OG_ACTION_RESUME)
            running++;
        else if (action.kind == OG_ACTION_SUSPEND && running)
            running--;
    }
    if (after_last_end > total / GOOD_PART)
        return 0;
    if (wait->is_logged && begin < last_end) {
        og_log_change(&builder->idle_log, begin, OG_ONE_LESS_READY);
        og_log_change(&builder->idle_log, last_end, OG_ONE_MORE_READY);
    }
    return total - before_turning - after_last_end;
}
