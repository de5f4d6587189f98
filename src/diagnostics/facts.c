#include "diagnostics/facts.h"

static void keep_first(char **text, const char *later)
{
    if (!*text && later)
        *text = og_copy(later);
}

void og_add_facts(og_trace_facts *facts, const og_trace_facts *later)
{
    keep_first(&facts->producer, later->producer);
    keep_first(&facts->contents, later->contents);
    keep_first(&facts->blind_spots, later->blind_spots);
    keep_first(&facts->unsampled, later->unsampled);
    facts->processes += later->processes;
    facts->threads += later->threads;
    facts->streams += later->streams;
    facts->events += later->events;
    facts->cores += later->cores;
    facts->recorder_ns += later->recorder_ns;
    facts->busiest_recorder_ns = OG_MAX(facts->busiest_recorder_ns, later->busiest_recorder_ns);
    facts->measures_recorder |= later->measures_recorder;
    facts->samples_machine |= later->samples_machine;
    facts->has_clock_offsets |= later->has_clock_offsets;
    facts->has_bare_polls |= later->has_bare_polls;
    facts->hides_dependences |= later->hides_dependences;
    facts->has_unordered_waits |= later->has_unordered_waits;
    facts->records_threads |= later->records_threads;
    facts->states_every_order |= later->states_every_order;
}

void og_facts_free(og_trace_facts *facts)
{
    OG_FREE(facts->producer, facts->contents, facts->blind_spots, facts->unsampled);
}
