/* What a trace says, in words that belong to no producer, and how a location's records are packed
 * while they wait to be collected. */
#pragma once

#include "base/containers/varint.h"
#include "base/names.h"

#define OG_NO_TASK UINT64_MAX

/* Each happens to the record's `task`. */
typedef enum {
    OG_INITIAL, /* it exists, and heads a graph */
    OG_CREATE,  /* it creates task `other`; OG_NO_TASK stands for the process's initial task */
    OG_SWITCH,  /* it gives the thread to task `other`; either may be OG_NO_TASK */
    OG_END,     /* it ends, and gives the thread to `other` if that is a task */
    OG_WAIT_BEGIN,
    OG_WAIT_END,
    OG_TASKGROUP_BEGIN,
    OG_TASKGROUP_END,
    OG_PHASE_BEGIN,
    OG_PHASE_END,
    OG_MEMBER, /* it exists, as an implicit task of team `other` */
    OG_FORK,   /* it starts team `other` */
    OG_JOIN,
    OG_OWNS_TEAM, /* a member's word that it started team `other`, for when the fork is lost */
    OG_TEAM_SITE, /* the record's site is where it started team `other` */
    OG_DEPEND,    /* task `other` starts only after it has ended */
    OG_CLAUSE,    /* its last child or wait depends on address `other`, whose variable is the site's
                     label; the detail says how */
    OG_MARK,      /* the detail says of what */
    OG_CREATE_THREAD, /* it creates pthread `other` */
    OG_BEGIN_THREAD,  /* it is a pthread, whose creation may be unknown */
    OG_JOIN_THREAD,   /* it ends its wait, which was for pthread `other` */
    OG_STOP, /* the run is cut short while it has the thread; the site is of a loop that it is in */
    /* It is about to run as the site, and is a child of `other`. Nothing else tells of its creation
     * or its end. */
    OG_RUNS_BELOW,
    OG_LOOSE_MESSAGE, /* some task or other sends one */
    /* From here on, one kind for each paradigm that reads events and takes records, for what only
     * that writes and reads. */
    OG_FIRST_OWN_KIND,
    OG_RECORD_KIND_COUNT = 32,
} og_record_kind;

/* The detail of OG_INITIAL: its thread's events are lost, or it has none. */
enum {
    OG_HAS_NO_EVENTS = 1
};

/* The detail of OG_CREATE. */
enum {
    OG_IS_UNDEFERRED = 1,
    OG_HAS_UNRECORDED_DEPENDENCES = 2,
    OG_IS_PHASE = 4,
    OG_IS_UNDEFERRED_BY_PROGRAM = 8, /* and not only for want of a second thread */
    OG_IS_DETACHED = 16,             /* nothing waits for it but a call that names it */
    OG_MAY_BE_EARLIER = 32,          /* at any time since its parent started */
};

/* The detail of OG_RUNS_BELOW: it is one stretch of a task that has no name. */
enum {
    OG_IS_SLICE = 1
};

/* The detail of OG_SWITCH: the thread has no more events, and the task may move without one. */
enum {
    OG_MAY_GO_ON_UNSEEN = 1
};

/* The detail of OG_END, where the task may never have started; and of OG_WAIT_END, where the wait
 * has joined nothing. */
enum {
    OG_IS_CANCELLED = 1
};

/* The detail of OG_WAIT_END: the task has this thread from here on, and no longer any other. */
enum {
    OG_GOES_ON_HERE = 2
};

/* The detail of OG_TASKGROUP_END: any wait before it has records of its own. */
enum {
    OG_WAIT_IS_MARKED = 1
};

/* The detail of OG_WAIT_BEGIN. */
typedef enum {
    OG_WAIT_CHILDREN,
    OG_WAIT_DESCENDANTS,
    OG_WAIT_DEPENDENCES,
    OG_WAIT_TASKGROUP, /* at the end of a taskgroup, which is what joins */
    OG_WAIT_BARRIER,
    OG_WAIT_UNNAMED,                 /* a taskwait or a barrier */
    OG_WAIT_UNNAMED_AFTER_WORKSHARE, /* the same, where compilers put a barrier */
    OG_WAIT_LOCK,                    /* for lock `other` */
    OG_WAIT_RUNTIME,                 /* the runtime's own, which orders nothing */
    OG_WAIT_MPI,
    OG_WAIT_MPI_PROBE,
    OG_WAIT_MPI_SET_UP, /* in MPI_Init or MPI_Finalize */
    OG_WAIT_THREAD,
    OG_WAIT_CONDITION, /* or a pthread barrier or semaphore */
    OG_WAIT_DEVICE,
    OG_WAIT_YIELD,   /* other tasks may run meanwhile, but none has to */
    OG_WAIT_UNKNOWN, /* the trace names a kind that we do not know */
    OG_WAIT_KIND_COUNT,
} og_wait_kind;

/* The detail of OG_MARK. These make no node and no edge. */
typedef enum {
    OG_MARK_ACQUIRE, /* lock `other` */
    OG_MARK_RELEASE,
    OG_MARK_LOOP, /* its share of one begins, which has `other` iterations in all, or 0 if unknown
                   */
    OG_MARK_SECTIONS,
    OG_MARK_LOOP_END,  /* of either; a barrier ends them too */
    OG_MARK_PREEMPTED, /* for `other` ticks since the last such mark, most of them just after this
                        */
    OG_MARK_FUNCTION,  /* the site has taken `other` ticks since the last event that was no call */
} og_mark;

typedef struct {
    uint64_t time;        /* in ticks; never decreases on a location */
    uint64_t task, other; /* the producer's names, unique in a process */
    uint32_t site;        /* among the run's names; only once it is unpacked */
    uint8_t kind, detail;
} og_record;

/* A location names few sites again and again, so both ends keep the latest in a cache. */
enum {
    OG_CACHED_SITES = 256
};

/* Starts zeroed, but for `output`. */
typedef struct {
    og_bytes *output;
    uint64_t time, name; /* the last ones */
    og_site sites[OG_CACHED_SITES];
    bool has_site[OG_CACHED_SITES];
} og_packer;

/* `site` has the strings of the definitions, and may be NULL. */
void og_pack_record(og_packer *packer, const og_record *record, const og_site *site);

/* One archive's. Starts zeroed, but for the first two fields. */
typedef struct {
    const og_string_table *strings; /* of the definitions */
    og_names *names;                /* gets those that sites use */
    og_id_map copied_strings;
    uint64_t time, name;
    uint32_t sites[OG_CACHED_SITES];
} og_unpacker;

void og_unpacker_begin_location(og_unpacker *unpacker);
/* Returns where the next record is. */
const uint8_t *og_unpack_record(og_unpacker *unpacker, const uint8_t *at, og_record *record);
void og_unpacker_free(og_unpacker *unpacker);
