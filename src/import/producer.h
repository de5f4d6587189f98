/* A producer is the tracer that wrote an archive. Each has a file in tracers/ that defines an
 * og_producer, and a line in producers.inc. */
#pragma once

#include "import/records/mpi.h"
#include "import/records/sink.h"
#include "otf2/trace.h"

typedef struct og_translator og_translator;

/* What a region means to OpenMP. */
typedef enum {
    OG_REGION_OTHER,
    OG_REGION_PARALLEL,
    OG_REGION_IMPLICIT_TASK,
    OG_REGION_CREATE,
    OG_REGION_TASKWAIT,
    OG_REGION_TASKWAIT_DEPEND,
    OG_REGION_TASKGROUP,
    OG_REGION_TASKGROUP_WAIT,
    OG_REGION_BARRIER,
    OG_REGION_LOCK_WAIT,
    OG_REGION_RUNTIME_WAIT,
    OG_REGION_LOOP,
    OG_REGION_SECTIONS,
} og_openmp_region;

typedef struct {
    const char *prefix;
    og_openmp_region meaning;
} og_region_prefix;

/* What the attributes of otter-graph record add to OTF2's own fields. */
typedef struct {
    uint64_t team; /* that begins; `generation` numbers this thread's implicit task */
    uint32_t generation;
    uint64_t parent; /* of a new task, as thread and generation; OG_NO_TASK for the running task */
    uint64_t lock;   /* that a wait is for */
    uint64_t iterations, schedule, chunk; /* of a loop, or 0 */
    /* Of a call of libc; 0 if it has none. `holder` is a location plus one. */
    uint64_t object, count, holder;
    uint64_t cpu_ns;  /* that a sample stands for */
    uint64_t skipped; /* earlier operations of a message's or a collective's channel, in pauses */
    uint32_t region;  /* that has created a pthread in a pause, or OG_NONE */
    uint8_t deferral; /* as the detail of OG_CREATE */
    bool has_timeout;
    bool is_cancelled;
    bool is_synchronous; /* a send, whatever its call is named */
    bool is_outside;     /* it has happened in a pause, and has the time of a window's edge */
    bool is_stop;        /* the run is cut short here */
} og_recorder_attributes;

/* How a producer uses OTF2's own events for teams, tasks and MPI. The readers in events/ do the
 * rest. */
typedef struct {
    /* A region means what the first prefix of its name says; without one, what its role says. */
    const og_region_prefix *prefixes;
    size_t prefix_count;
    /* Thread and generation name a task in the whole process, and generation 0 is a task like any
     * other. Otherwise they count within one run of a team, and 0 is the implicit task. */
    bool numbers_tasks_by_process;
    bool has_source_locations;
    /* The roles of regions can be trusted to tell locks, and the program's functions. */
    bool has_true_roles;
    /* The sizes of a collective are the totals over all members, also with MPI_IN_PLACE. */
    bool has_exact_sizes;
    /* The tracer also records the pthread calls of the OpenMP runtime. */
    bool sees_runtime_calls;
    /* Every location but the first is a pthread, and nothing says who creates or joins it. */
    bool has_bare_threads;
    /* For an Enter or a Leave: the location of the device's stream that the call is about; and the
     * thread's team, if the tracer names that in an attribute and writes no ThreadTeamBegin. Each
     * returns UINT64_MAX if the event names none. */
    uint64_t (*stream_of)(const og_event *event);
    uint64_t (*team_of)(const og_event *event);
    /* Only otter-graph record has these two. It numbers tasks by process from 1, has a region's
     * function as its description, and records dependences and the wait of a taskgroup. */
    og_recorder_attributes (*read_attributes)(const og_event *event);
    /* Each rank has its own archive, so a communicator's name stands in for a list of members.
     * False if the name is not of that form. */
    bool (*read_comm_name)(const char *name, og_membership *own);
} og_dialect;

/* What holds for all the locations of one archive. */
typedef struct {
    const struct og_producer *producer;
    og_definitions *definitions; /* `prepare` may add strings */
    og_diagnosis *diagnosis;
    og_event_needs needs; /* `prepare` may add to these two */
    og_process_traits traits;
    const struct og_communicators *communicators;
    og_site *sites;             /* by region, if the producer has a dialect */
    og_site *sampled_functions; /* by calling context; see og_name_calling_contexts */
    char *command;    /* a copy for the traits, since the definitions' strings move as they grow */
    void *shared;     /* the producer's own state, which all threads use */
    bool times_forks; /* no code of the program runs between a fork and its team's beginning */
    bool is_refused;  /* no graph can be built, and the diagnosis says why */
} og_archive;

/* All but `recognise` may be left out. */
typedef struct og_producer {
    /* Returns the producer's name, for the caller to free; NULL if the archive is another's. */
    char *(*recognise)(const og_definitions *definitions);
    og_event_needs needs;
    og_process_traits traits; /* but for the clock and `has_namespaces`, which are filled in */
    /* NULL if the tracer does not use OTF2's own events. `event` then writes all records, and the
     * tracer's names for tasks become their ids. */
    const og_dialect *dialect;
    /* The causes of lost time that the tracer does not record, as a list in words; or NULL. */
    const char *blind_spots;

    void (*prepare)(og_archive *archive);
    void (*release)(og_archive *archive);

    /* These run in threads. Each location has `state_bytes` of state, which starts zeroed. */
    size_t state_bytes;
    void (*event)(og_translator *out, const og_event *event);
    void (*free_state)(void *state);
} og_producer;

/* Finds the producer of an open archive, and names it in the diagnosis. */
og_archive og_recognise(og_definitions *definitions, og_diagnosis *diagnosis);
void og_archive_free(og_archive *archive);
