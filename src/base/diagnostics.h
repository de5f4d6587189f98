/* The table of everything that can be wrong with a trace, and the report of what is. */
#pragma once

#include "base/id_map.h"

typedef enum {
    OG_ERROR,   /* the graph would be wrong */
    OG_WARNING, /* fails only --strict */
    OG_NOTE,    /* a producer's harmless habit */
} og_severity;

/* In the order of a report: causes first. */
typedef enum {
    OG_MISSING_FILE,
    OG_DAMAGED_FILE,
    OG_UNSAFE_ARCHIVE,
    OG_UNSUPPORTED_TRACE,
    OG_LIMIT_EXCEEDED,
    OG_OUT_OF_MEMORY,
    OG_INTERNAL_ERROR,
    OG_UNDEFINED_LOCATION,
    OG_UNDEFINED_STRING,
    OG_UNDEFINED_ATTRIBUTE,
    OG_UNDEFINED_REGION,
    OG_UNDEFINED_COMM,
    OG_UNDEFINED_GROUP,
    OG_UNDEFINED_METRIC,
    OG_UNDEFINED_PARAMETER,
    OG_UNDEFINED_REFERENCE,
    OG_DUPLICATE_TASK,
    OG_UNKNOWN_TASK,
    OG_CYCLE,
    OG_NO_PARALLEL_REGION,
    OG_NO_TASKS,
    OG_DEPENDENCES_NOT_RECORDED,
    OG_SYNC_KIND_INFERRED,
    OG_UNFINISHED_TASK,
    OG_UNBALANCED_REGION,
    OG_TIME_REVERSED,
    OG_DUPLICATE_DEFINITION,
    OG_MISSING_CLOCK,
    OG_WRONG_COUNT,
    OG_DEFINITION_ORDER,
    OG_NO_LOCAL_DEFINITIONS,
    OG_UNUSED_LOCATION,
    OG_OVERLAPPING_REGIONS,
    OG_REPEATED_DEFINITION,
    OG_UNKNOWN_RECORD,
    OG_UNKNOWN_VALUE,
    OG_CODE_COUNT,
} og_code;

/* What a trace has lost. A fault that such a loss explains is not reported. */
enum {
    OG_LOST_EVENTS = 1,
    OG_LOST_DEFINITIONS = 2,
    OG_LOST_MEANING = 4
};

typedef struct {
    const char *name;
    og_severity severity;
    unsigned follows_from;
    const char *one, *many; /* the headline after the count */
    const char *meaning;
    const char *advice;
} og_diagnostic;

extern const og_diagnostic og_diagnostics[OG_CODE_COUNT];

/* OG_CODE_COUNT if no code has that name. */
og_code og_code_named(const char *name);
const char *og_severity_name(og_severity severity);

enum {
    OG_PLACES_KEPT = 3
};

/* Its text is raw: whoever prints it escapes it. */
typedef struct {
    uint64_t count;
    char *headline; /* these three, where set, are more exact than the table's words */
    char *cause;
    og_strings advice;
    og_strings places;
} og_fault;

/* Starts zeroed. */
typedef struct {
    og_fault faults[OG_CODE_COUNT];
    unsigned losses;
    char *producer; /* NULL if the trace could not be opened */
    uint64_t processes, threads, events, tasks;
    uint64_t events_lost; /* at least: a missing file may not say how many it held */
    uint64_t incomplete_tasks;
    bool hides_dependences;   /* the producer does not even say that a task has some */
    bool has_unordered_waits; /* for a mutexinoutset or a detached task, which make no edge */
    bool is_recoverable;      /* some graph can be built, whatever the errors */
} og_diagnosis;

/* Counts one more fault, and keeps its place if it is among the first. */
OG_PRINTF(3, 4) void og_diagnose(og_diagnosis *diagnosis, og_code code, const char *place, ...);
OG_PRINTF(3, 4)
void og_set_headline(og_diagnosis *diagnosis, og_code code, const char *format, ...);
OG_PRINTF(3, 4) void og_set_cause(og_diagnosis *diagnosis, og_code code, const char *format, ...);
/* Replaces the table's advice; "" for none. Different pieces add up. */
OG_PRINTF(3, 4) void og_add_advice(og_diagnosis *diagnosis, og_code code, const char *format, ...);

/* Adds the faults, losses and events of a later part of the trace. */
void og_diagnosis_merge(og_diagnosis *diagnosis, const og_diagnosis *later);

/* Whether the fault was found, and is no mere consequence of another. */
bool og_has_fault(const og_diagnosis *diagnosis, og_code code);
bool og_has_errors(const og_diagnosis *diagnosis);
/* Gives each finding the table's headline and advice where it has none of its own. */
void og_diagnosis_finish(og_diagnosis *diagnosis);
void og_diagnosis_free(og_diagnosis *diagnosis);
