/* What is wrong with one trace. */
#pragma once

#include "diagnostics/diagnostics.h"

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
    char *contents; /* what the events of its first archive are about, in words; or NULL */
    uint64_t processes, threads, streams, events, tasks;
    uint64_t events_lost; /* at least: a missing file may not say how many it held */
    uint64_t incomplete_tasks;
    uint64_t cores;       /* that the threads were seen on; 0 if the producer does not tell */
    og_strings caveats;   /* further reasons why the span is a bound or an estimate */
    char *blind_spots;    /* as the producer has them */
    bool samples_machine; /* and so shows no program */
    bool has_mpi_calls;
    bool has_mpi_gaps;          /* the producer leaves out some of what they do */
    bool hides_dependences;     /* the producer does not even say that a task has some */
    bool has_unordered_waits;   /* for a mutexinoutset or a detached task, which make no edge */
    bool states_every_order;    /* it tells omp_all_memory, and if(0) on one thread */
    bool has_unreadable_events; /* a broken attribute hides what some mean */
    bool is_beyond_analysers;   /* a limit is passed that one node does not have */
    bool is_recoverable;        /* some graph can be built, whatever the errors */
} og_diagnosis;

/* Counts one more fault, and keeps its place if it is among the first. */
OG_PRINTF(3, 4) void og_diagnose(og_diagnosis *diagnosis, og_code code, const char *place, ...);
OG_PRINTF(3, 4)
void og_set_headline(og_diagnosis *diagnosis, og_code code, const char *format, ...);
OG_PRINTF(3, 4) void og_set_cause(og_diagnosis *diagnosis, og_code code, const char *format, ...);
/* Replaces the table's advice; "" for none. Different pieces add up. */
OG_PRINTF(3, 4) void og_add_advice(og_diagnosis *diagnosis, og_code code, const char *format, ...);

/* Does nothing if it has that one already. */
OG_PRINTF(2, 3) void og_add_caveat(og_diagnosis *diagnosis, const char *format, ...);

/* Adds the faults, losses and events of what was read later. */
void og_diagnosis_merge(og_diagnosis *diagnosis, const og_diagnosis *later);

/* The same for a whole archive of the run. */
void og_diagnosis_add_archive(og_diagnosis *diagnosis, const og_diagnosis *archive);

/* Whether the fault was found, and is no mere consequence of another. */
bool og_has_fault(const og_diagnosis *diagnosis, og_code code);
bool og_has_errors(const og_diagnosis *diagnosis);
/* Gives each finding the table's headline and advice where it has none of its own. */
void og_diagnosis_finish(og_diagnosis *diagnosis);
void og_forget_fault(og_diagnosis *diagnosis, og_code code);
void og_diagnosis_free(og_diagnosis *diagnosis);
