/* What a trace says about tasks, in words that belong to no producer. */
#pragma once

#include "base/id_map.h"
#include "base/writer.h"

#define OG_NO_TASK UINT64_MAX

typedef enum {
    OG_TASK_INITIAL,
    OG_TASK_IMPLICIT,
    OG_TASK_EXPLICIT,
    OG_TASK_PHASE,
} og_task_type;

/* Each happens to the record's `task`. */
typedef enum {
    OG_INITIAL, /* it exists, and heads a graph */
    OG_MEMBER,  /* it exists, as an implicit task of team `other` */
    OG_CREATE,  /* it creates task `other`; OG_NO_TASK stands for the process's initial task */
    OG_SWITCH,  /* it gives the thread to task `other`; either may be OG_NO_TASK */
    OG_END,     /* it ends, and gives the thread to `other` if that is a task */
    OG_WAIT_BEGIN,
    OG_WAIT_END,
    OG_GROUP_BEGIN,
    OG_GROUP_END,
    OG_FORK, /* it starts team `other` */
    OG_JOIN,
    OG_OWNS_TEAM, /* a member's word that it started team `other`, for when the fork is lost */
    OG_PHASE_BEGIN,
    OG_PHASE_END,
    OG_DEPEND, /* task `other` starts only after it has ended */
    OG_CLAUSE, /* its last child or wait depends on address `other`, in the way of og_depend_type */
               /* A switch becomes these two steps. */
    OG_SUSPEND,
    OG_RESUME,
} og_record_kind;

/* The detail of OG_CREATE. */
enum {
    OG_IS_UNDEFERRED = 1,
    OG_HAS_UNRECORDED_DEPENDENCES = 2,
    OG_IS_PHASE = 4
};
/* The detail of OG_END: the task may never have started. */
enum {
    OG_IS_CANCELLED = 1
};

/* The detail of OG_GROUP_END: any wait before it has records of its own. */
enum {
    OG_WAIT_IS_MARKED = 1
};

/* The detail of OG_WAIT_BEGIN. */
typedef enum {
    OG_WAIT_CHILDREN,
    OG_WAIT_DESCENDANTS,
    OG_WAIT_DEPENDENCES, /* joins nothing */
    OG_WAIT_GROUP,       /* at the end of a taskgroup, which is what joins */
    OG_WAIT_BARRIER,
    OG_WAIT_UNNAMED,                 /* a taskwait or a barrier */
    OG_WAIT_UNNAMED_AFTER_WORKSHARE, /* the same, where compilers put a barrier */
} og_wait_kind;

typedef struct {
    uint64_t time;        /* in ticks; never decreases on a location */
    uint64_t task, other; /* the producer's ids, unique in a process */
    uint32_t site;
    uint8_t kind, detail;
} og_record;

/* A place in the program. Its strings are numbers in an og_string_table, or OG_NONE. */
typedef struct {
    uint32_t label, file, function;
    uint32_t line;
} og_site;

typedef struct {
    OG_ARRAY(char) bytes;
    OG_ARRAY(size_t) starts;
} og_string_table;

/* `text` must lie outside the table. Earlier results of og_string_at are outdated. */
uint32_t og_string_add(og_string_table *table, const char *text, size_t length);
/* "" for OG_NONE. */
const char *og_string_at(const og_string_table *table, uint32_t index);

/* The text that a graph needs from its trace. Starts zeroed. */
typedef struct {
    og_string_table strings;
    OG_ARRAY(og_site) sites;
    og_id_map site_by_hash;
} og_names;

/* OG_NONE for a site that says nothing. */
uint32_t og_site_intern(og_names *names, og_site site);
/* An empty site for OG_NONE. */
og_site og_site_at(const og_names *names, uint32_t index);
/* file:line, else the label; nothing if the site has neither. */
void og_put_construct(og_writer *out, const og_names *names, uint32_t site);
/* Equal for sites of one construct: one file and line or, failing that, labels that differ only in
 * numbers. */
uint64_t og_construct_key(const og_names *names, uint32_t site);
void og_names_free(og_names *names);

typedef struct {
    uint64_t id;
    uint32_t process;
    OG_ARRAY(og_record) records;
} og_timeline;

/* One timeline for each location, ordered by process. Starts zeroed. */
typedef struct {
    OG_ARRAY(og_timeline) timelines;
    uint64_t record_count;
    uint64_t ticks_per_second;
    /* Why tasks outside a parallel region are worth a warning; NULL if they are not. */
    const char *outside_region_cause;
} og_records;

void og_records_free(og_records *records);
/* Saturates. */
uint64_t og_ticks_to_ns(uint64_t ticks, uint64_t ticks_per_second);
