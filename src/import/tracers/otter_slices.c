#include "import/tracers/otter_slices.h"

#include <inttypes.h>

void otter_end_sync(og_translator *out, otter_sync sync, uint64_t task)
{
    if (sync == OTTER_WAIT)
        og_emit(out, OG_WAIT_END, task, OG_NO_TASK);
    else if (sync == OTTER_TASKGROUP)
        og_emit(out, OG_TASKGROUP_END, task, OG_NO_TASK);
}

static void report_lost_track(const og_translator *out, uint64_t task)
{
    og_diagnose(out->diagnosis, OG_UNBALANCED_REGION,
                "location %" PRIu64 ": a Leave of task %" PRIu64 " fits nothing that is open",
                out->location->id, task);
    og_add_advice(out->diagnosis, OG_UNBALANCED_REGION,
                  "this Otter loses track of an untied task in a taskgroup: trace with 0.2");
}

static void close_innermost(otter_slices *slices, og_translator *out)
{
    if (!slices->open.count || OG_LAST(slices->open).task != out->current) {
        report_lost_track(out, out->current);
        return;
    }
    otter_end_sync(out, slices->open.items[--slices->open.count].sync, out->current);
}

void otter_slices_settle(otter_slices *slices, og_translator *out, bool enters_explicit_task)
{
    if (slices->has_ambiguous_leave && !enters_explicit_task) {
        const uint64_t now = out->time;
        out->time = slices->leave_time;
        close_innermost(slices, out);
        out->time = now;
    }
    slices->has_ambiguous_leave = false;
}

void otter_slices_open(otter_slices *slices, const og_translator *out, otter_sync sync)
{
    OG_PUSH(slices->open, (otter_open_region){out->current, sync});
}

void otter_slices_leave_region(otter_slices *slices, const og_translator *out)
{
    slices->has_ambiguous_leave = true;
    slices->leave_time = out->time;
}

void otter_slices_leave_task(otter_slices *slices, og_translator *out, uint64_t named,
                             otter_word status, uint64_t host)
{
    if (named != out->current)
        report_lost_track(out, named);
    if (otter_is_end(status))
        og_end_task(out, named, host, false);
    else if (status == WORD_SWITCH || status == WORD_YIELD)
        og_switch_to(out, host);
    else
        close_innermost(slices, out);
}
