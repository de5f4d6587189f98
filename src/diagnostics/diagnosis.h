/* What is wrong with one trace. */
#pragma once

#include "diagnostics/diagnostics.h"
#include "diagnostics/facts.h"

enum {
    OG_PLACES_KEPT = 3
};

/* All faults of one code. The texts are raw: whoever prints them escapes them. */
typedef struct {
    uint64_t count;
    char *headline; /* these three, if set, replace the texts of the table */
    char *cause;
    og_strings advice;
    og_strings places;
} og_fault;

/* Starts zeroed. */
typedef struct {
    og_fault faults[OG_CODE_COUNT];
    og_strings caveats;   /* further reasons why the span is only a bound or an estimate */
    unsigned losses;      /* OG_LOST_ flags */
    uint64_t events_lost; /* at least: a missing file may not say how many it held */
    uint64_t incomplete_tasks;
    bool has_unreadable_events; /* a broken attribute hides what some events mean */
    bool is_beyond_analysers;   /* a limit is exceeded that one node would not have */
    bool is_recoverable;        /* some graph can be built, whatever the errors */
    og_trace_facts facts;
} og_diagnosis;

/* Counts one more fault, and keeps its place if it is among the first. */
OG_PRINTF(3, 4) void og_diagnose(og_diagnosis *diagnosis, og_code code, const char *place, ...);
OG_PRINTF(3, 4)
void og_set_headline(og_diagnosis *diagnosis, og_code code, const char *format, ...);
OG_PRINTF(3, 4) void og_set_cause(og_diagnosis *diagnosis, og_code code, const char *format, ...);
/* Replaces the table's advice; "" for none. Different pieces add up. */
OG_PRINTF(3, 4) void og_add_advice(og_diagnosis *diagnosis, og_code code, const char *format, ...);

/* Does nothing if the diagnosis has that caveat already. */
OG_PRINTF(2, 3) void og_add_caveat(og_diagnosis *diagnosis, const char *format, ...);

/* Adds the diagnosis of a part that was read later: a location, an archive or a shard. */
void og_diagnosis_merge(og_diagnosis *diagnosis, const og_diagnosis *later);

/* Whether the fault was found, and does not merely follow from a loss. */
bool og_has_fault(const og_diagnosis *diagnosis, og_code code);
bool og_has_errors(const og_diagnosis *diagnosis);
/* Gives each fault the table's headline and advice, if it has none of its own. */
void og_diagnosis_finish(og_diagnosis *diagnosis);
void og_forget_fault(og_diagnosis *diagnosis, og_code code);
void og_diagnosis_free(og_diagnosis *diagnosis);
