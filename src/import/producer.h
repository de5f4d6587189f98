/* How a tracer spells things. Each has a file that defines an og_producer, and a line in
 * producers.inc. */
#pragma once

#include "otf2/trace.h"

typedef struct og_translator og_translator;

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
    OG_REGION_MPI,
    OG_REGION_MUTEX_WAIT, /* these three are of the pthread library */
    OG_REGION_CONDITION_WAIT,
    OG_REGION_THREAD_JOIN,
} og_region_use;

typedef struct {
    const char *prefix;
    og_region_use use;
} og_region_prefix;

/* What an event about a team or a task says beyond OTF2's own fields. */
typedef struct {
    uint64_t team; /* of a team's beginning, with the generation of its implicit task */
    uint32_t generation;
    uint64_t parent; /* of a creation, as thread and generation; OG_NO_TASK for the running one */
    uint64_t lock;   /* that a wait is for */
    uint64_t iterations; /* of a loop, or 0 */
    uint8_t deferral;    /* as the detail of OG_CREATE */
    bool is_cancelled;
    bool is_synchronous; /* a send, whatever its call is named */
    bool is_stop;        /* the run is cut short here */
} og_thread_extras;

/* One process's place in one MPI communicator. */
typedef struct {
    uint64_t key;  /* the same for all members */
    uint32_t rank; /* as the others name it; OG_NONE if the process is not known to be a member */
    uint32_t position; /* in its group */
    uint32_t size;     /* of both groups together */
    uint8_t side;      /* 1 in the second group of an inter-communicator */
    bool is_inter, is_world;
} og_membership;

/* How a producer writes OTF2's own events for teams and tasks. */
typedef struct {
    /* The first that a region's name starts with decides; if none does, its role does. */
    const og_region_prefix *prefixes;
    size_t prefix_count;
    /* Thread and generation name a task in the whole process, and generation 0 is a task like any
     * other. Otherwise they count within one run of a team, and 0 is the implicit task. */
    bool numbers_tasks_by_process;
    bool has_source_locations;
    /* Its regions' roles tell locks, and the program's functions. */
    bool has_true_roles;
    /* It also sees the pthread calls of the OpenMP runtime. */
    bool sees_runtime_calls;
    /* Every location but the first is a pthread, of which nothing says who creates or joins it. */
    bool has_bare_threads;
    /* What it leaves out of MPI, as a sentence; NULL if nothing. */
    const char *mpi_gaps;
    /* Set by our own recorder alone. Its tasks are numbered by process from 1, a region's
     * description is its function, and it records dependences and a taskgroup's wait. */
    og_thread_extras (*extras)(const og_event *event);
    /* What an Enter or a Leave is about, or UINT64_MAX: the location of a stream, and a team that
     * has no events of its own. */
    uint64_t (*stream_of)(const og_event *event);
    uint64_t (*team_of)(const og_event *event);
    /* For an archive of a single rank, whose comms list no members. False for another name. */
    bool (*read_comm_name)(const char *name, og_membership *own);
} og_thread_spelling;

/* What holds for all the locations of one archive. */
typedef struct {
    const struct og_producer *producer;
    og_definitions *definitions; /* `prepare` may add strings */
    og_diagnosis *diagnosis;
    og_event_needs needs; /* `prepare` may add to them */
    void *shared;         /* the producer's own, which threads use together */
    uint64_t launch;      /* as og_source has it */
    bool discards_tasks;  /* one that does not end has been cancelled */
    bool times_forks; /* no code of the program's runs between a fork and its team's beginning */
    bool is_refused;  /* no graph can be built, and the diagnosis says why */
} og_archive;

/* All but `recognise` may be left out. */
typedef struct og_producer {
    /* The producer's name, for the caller to free; NULL if the archive is another's. */
    char *(*recognise)(const og_definitions *definitions);
    og_event_needs needs;
    /* Without it, the producer's own names for tasks become their ids. */
    const og_thread_spelling *threads;
    /* Why tasks outside a parallel region are worth a warning. */
    const char *outside_region_cause;
    /* The initial task has id 0, and is thus known even when its file is lost. */
    bool numbers_from_initial_task;
    /* Any thread may run any task, and no event tells when a task moves to another. */
    bool lacks_teams;
    /* Nothing says what a task waits for, so no path of the graph is known to be whole. */
    bool lacks_waits;
    /* The causes of lost time that it does not record, as a list in words; NULL if there are none.
     */
    const char *blind_spots;

    void (*prepare)(og_archive *archive);
    void (*release)(og_archive *archive);

    /* These run in threads, for one location each, whose state starts zeroed. */
    size_t state_bytes;
    void (*event)(og_translator *out, const og_event *event);
    void (*free_state)(void *state);
} og_producer;

/* Finds the producer of an open archive, and names it in the diagnosis. */
og_archive og_recognise(og_definitions *definitions, og_diagnosis *diagnosis);
/* For a producer of OTF2's own events. The strings are those of the definitions. */
og_site og_site_of_region(const og_archive *archive, const og_region *region);
void og_archive_free(og_archive *archive);
