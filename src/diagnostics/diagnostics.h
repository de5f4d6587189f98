/* The table of everything that can be wrong with a trace. */
#pragma once

#include "base/memory.h"

typedef enum {
    OG_ERROR,   /* the graph would be wrong */
    OG_WARNING, /* fails only --strict */
    OG_NOTE,    /* harmless */
} og_severity;

/* In the order that they are shown: causes first. */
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
    OG_RECORDING_LIMIT,
    OG_UNFINISHED_RUN,
    OG_RECORDING_GAP,
    OG_UNKNOWN_MEANING,
    OG_NO_PARALLEL_REGION,
    OG_NO_TASKS,
    OG_UNMATCHED_MESSAGE,
    OG_DEPENDENCES_NOT_RECORDED,
    OG_SYNC_KIND_INFERRED,
    OG_UNFINISHED_TASK,
    OG_UNBALANCED_REGION,
    OG_TIME_JUMP,
    OG_TIME_REVERSED,
    OG_DUPLICATE_DEFINITION,
    OG_MISSING_CLOCK,
    OG_MISSING_PROGRAM,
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

/* What a trace has lost. A fault is not reported if its `follows_from` names one of the trace's
 * losses. */
enum {
    OG_LOST_EVENTS = 1,
    OG_LOST_DEFINITIONS = 2,
    OG_LOST_MEANING = 4,
    OG_LOST_ENDING = 8 /* the run stopped, and the trace is whole up to there */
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
