/* Reads an OTF2 archive, and checks all that holds whoever wrote it. */
#pragma once

#include "otf2/definitions.h"
#include "otf2/sources.h"

typedef enum {
    OG_EVENT_OTHER,
    OG_EVENT_ENTER,
    OG_EVENT_LEAVE,
    OG_EVENT_FORK,
    OG_EVENT_JOIN,
    OG_EVENT_TEAM_BEGIN,
    OG_EVENT_TEAM_END,
    OG_EVENT_TASK_CREATE,
    OG_EVENT_TASK_SWITCH,
    OG_EVENT_TASK_COMPLETE,
    OG_EVENT_OLD_TASK, /* a task event of OTF2 1.1, which names no team */
    OG_EVENT_FLUSH,
    OG_EVENT_PARAMETER,
    OG_EVENT_KIND_COUNT,
} og_event_kind;

/* What an event is about, to tell the user what a trace without tasks holds. */
typedef enum {
    OG_TOPIC_NONE,
    OG_TOPIC_REGIONS,
    OG_TOPIC_MPI,
    OG_TOPIC_THREADS,
    OG_TOPIC_RMA,
    OG_TOPIC_METRICS,
    OG_TOPIC_SAMPLES,
    OG_TOPIC_IO,
    OG_TOPIC_COUNT,
} og_topic;

enum {
    OG_MAX_WANTED_ATTRIBUTES = 32
};

typedef struct {
    const char *name;
    bool is_string;
} og_wanted_attribute;

typedef struct {
    og_event_kind kind;
    uint64_t time;  /* never decreases on a location */
    uint64_t value; /* of a parameter; of a flush, its end */
    uint32_t parameter;
    uint32_t region;                   /* its place among the definitions, or OG_NONE */
    uint32_t comm, thread, generation; /* a fork has the threads it asks for in `thread` */
    /* The wanted attributes: a bit for each that is there, and its number or, for a string, its
     * place in the string table. */
    uint32_t present;
    uint64_t values[OG_MAX_WANTED_ATTRIBUTES];
    bool has_unreadable_attribute;
} og_event;

/* How a producer's events are to be read. */
typedef struct {
    const og_wanted_attribute *attributes;
    size_t attribute_count;
    /* By region, 0 unless its Enter and Leave matter; NULL if every event does. With it, the sink
     * is spared the events that say nothing else, but for a location's first and last. */
    const uint8_t *regions;
    bool uses_undefined_region;
    /* Whether a task's regions may be left in any order, or not at all. */
    bool nests_loosely;
    /* Whether the producer always writes local definitions, so that none may be missing. */
    bool needs_local_definitions;
} og_event_needs;

/* Receives the events, one location after another. Its calls come from any thread, but never from
 * two at once. Other threads read the definitions meanwhile, so it must add no string. */
typedef struct {
    void *data;
    og_event_needs needs;
    void (*begin_location)(void *data, const og_location *location);
    /* False stops the reading. */
    bool (*event)(void *data, const og_event *event);
    /* `is_whole` is false if the location's last events are lost. */
    void (*end_location)(void *data, bool is_whole);
} og_event_sink;

typedef struct og_trace og_trace;

/* Reads the definitions, whose strings go to `names`. NULL if no event can be read; the report
 * then has an error. The report and the names must outlive the trace. */
og_trace *og_trace_open(const og_source *source, og_names *names, og_diagnosis *diagnosis);
const og_definitions *og_trace_definitions(const og_trace *trace);
/* Gives the sink every event that is intact, and adds them up by topic. */
void og_trace_read(og_trace *trace, const og_event_sink *sink, uint64_t topics[OG_TOPIC_COUNT]);
void og_trace_close(og_trace *trace);
