/* EZTrace 2.0. It names no creator and gives every region the same role, so names decide. */
#include "producer/thread_events.h"

#include <string.h>

static const og_region_prefix prefixes[] = {
    {"OpenMP Parallel", OG_REGION_PARALLEL},
    {"OpenMP Task wait", OG_REGION_TASKWAIT},
    {"OpenMP barrier", OG_REGION_BARRIER},
    {"OpenMP implicit barrier", OG_REGION_BARRIER},
};

static bool has_region(const og_definitions *definitions, const char *name)
{
    OG_EACH (region, definitions->regions)
        if (strcmp(og_defined_string(definitions, region->name), name) == 0)
            return true;
    return false;
}

static bool has_ompt_module(const og_definitions *definitions)
{
    return has_region(definitions, "OpenMP implicit task") &&
           has_region(definitions, "OpenMP acquire mutex");
}

static char *recognise_openmp(const og_definitions *definitions)
{
    if (has_region(definitions, "OpenMP Task run"))
        return og_copy("EZTrace openmp");
    return has_region(definitions, "EZTrace finalize") ? og_copy("EZTrace") : NULL;
}

static void *start_openmp(og_translator *out)
{
    static const og_thread_habits habits = {prefixes, OG_COUNT(prefixes),
                                            .numbers_tasks_by_process = true};
    return og_thread_events_start(out, &habits);
}

const og_dialect og_eztrace_openmp = {
    .recognise = recognise_openmp,
    .start = start_openmp,
    .event = og_thread_events_translate,
    .end_location = og_thread_events_end_location,
    .finish = og_thread_events_finish,
};

static char *recognise_ompt(const og_definitions *definitions)
{
    return has_ompt_module(definitions) ? og_copy("EZTrace ompt") : NULL;
}

static void *refuse_ompt(og_translator *out)
{
    out->is_refused = true;
    out->diagnosis->faults[OG_UNSUPPORTED_TRACE].count++;
    og_set_headline(out->diagnosis, OG_UNSUPPORTED_TRACE,
                    "no graph can be built from a trace of EZTrace's ompt module");
    og_set_cause(out->diagnosis, OG_UNSUPPORTED_TRACE,
                 "It records no waits and no ends of tasks, and gives several tasks one id.");
    og_add_advice(out->diagnosis, OG_UNSUPPORTED_TRACE,
                  "use otter-graph record, or build with eztrace_cc and run eztrace -t openmp");
    return NULL;
}

const og_dialect og_eztrace_ompt = {
    .recognise = recognise_ompt,
    .needs = {.nests_loosely = true},
    .start = refuse_ompt,
};
