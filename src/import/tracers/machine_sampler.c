/* lo2s, and any tracer that samples each CPU of a machine, whatever runs on it. */
#include "base/text.h"
#include "import/producer.h"

static bool is_cpu(const char *name)
{
    uint64_t number = 0;
    return og_starts_with(name, "cpu ") && og_parse_number(name + strlen("cpu "), &number);
}

static char *recognise(const og_definitions *definitions)
{
    if (og_starts_with(definitions->creator, "lo2s"))
        return og_copy(definitions->creator);
    OG_EACH (group, definitions->location_groups)
        if (definitions->calling_contexts.count &&
            is_cpu(og_defined_string(definitions, group->name)))
            return og_copy(*definitions->creator ? definitions->creator : "unknown producer");
    return NULL;
}

static void prepare(og_archive *archive)
{
    archive->diagnosis->facts.samples_machine = true;
    og_add_caveat(archive->diagnosis, "unknown: the trace holds samples, and no program's graph");
    og_add_advice(archive->diagnosis, OG_NO_TASKS,
                  "these are samples, and no program's graph; trace the program with otter-graph "
                  "record, or validate with --allow no-tasks");
}

const og_producer og_machine_sampler = {
    .recognise = recognise,
    .traits = {.clock.trust = OG_CLOCK_IS_CERTAIN, .lacks_waits = true},
    .blind_spots = "tasks, waits or messages",
    .prepare = prepare,
};
