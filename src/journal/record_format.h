/* The names and numbers in a finished recording. They are stored in users' traces: add to them, but
 * change none. docs/record-format.md describes them. */
#pragma once

#define OG_RECORD_VERSION_PROPERTY "OTTER_GRAPH::FORMAT"
#define OG_RECORD_VERSION 4
/* The same in all processes of one `record`, and in the ranks of a known launcher. */
#define OG_RECORD_RUN_PROPERTY "OTTER_GRAPH::RUN"
/* Present if the process is a rank of MPI, whose messages are recorded. */
#define OG_RECORD_MPI_PROPERTY "OTTER_GRAPH::MPI"
/* Present if collectives have their sizes and sources, and loops of polls include their sleeps. */
#define OG_RECORD_SIZES_PROPERTY "OTTER_GRAPH::SIZES"
/* "RANK of SIZE", as MPI says of MPI_COMM_WORLD. */
#define OG_RECORD_RANK_PROPERTY "OTTER_GRAPH::RANK"
/* What the rank's launcher calls the job. The ranks of one job need not agree on it. */
#define OG_RECORD_LAUNCH_PROPERTY "OTTER_GRAPH::LAUNCH"
/* The same in all processes that share a clock: those of one boot and one time namespace. */
#define OG_RECORD_CLOCK_PROPERTY "OTTER_GRAPH::CLOCK"
/* "PID child of PID in NAMESPACE". The last is a word that names the boot and the pid namespace. */
#define OG_RECORD_PROCESS_PROPERTY "OTTER_GRAPH::PROCESS"
/* Present if the process ends by exec, so that a later archive may have the same pid. */
#define OG_RECORD_EXEC_PROPERTY "OTTER_GRAPH::EXEC"
/* How many cores the process was allowed at its start. */
#define OG_RECORD_CORES_PROPERTY "OTTER_GRAPH::CORES"
/* "THREADS on CORES of AVAILABLE cores, FIRST to LAST": the threads of one binding, which were
 * preempted longest; and the cores that the process could have been given. */
#define OG_RECORD_BINDING_PROPERTY "OTTER_GRAPH::BINDING"
/* Present if the process has used neither OpenMP nor MPI. */
#define OG_RECORD_PLAIN_PROPERTY "OTTER_GRAPH::PLAIN"
/* When the process began, in nanoseconds of its clock. */
#define OG_RECORD_START_PROPERTY "OTTER_GRAPH::START"
/* Present if a plain process ran on after the recorded command. Its archive ends with that. */
#define OG_RECORD_OUTLIVED_PROPERTY "OTTER_GRAPH::OUTLIVED"
/* Each of these is a sentence about what the trace lacks: for want of room, because the recorder
 * cannot see it, because a module was not there to give its lines, or by damage to the journal. */
#define OG_RECORD_LIMIT_PROPERTY "OTTER_GRAPH::LIMIT"
#define OG_RECORD_GAP_PROPERTY "OTTER_GRAPH::GAP"
#define OG_RECORD_MISSING_MODULE_PROPERTY "OTTER_GRAPH::MISSING_MODULE"
#define OG_RECORD_MISSING_FILE_PROPERTY "OTTER_GRAPH::MISSING_FILE"
#define OG_RECORD_DAMAGED_FILE_PROPERTY "OTTER_GRAPH::DAMAGED_FILE"
/* Present if samples are missing that were wanted: a sentence that says why. */
#define OG_RECORD_UNSAMPLED_PROPERTY "OTTER_GRAPH::UNSAMPLED"
/* Present with samples: "NS on all threads, NS on one", the CPU time that they found in the
 * recorder. */
#define OG_RECORD_COST_PROPERTY "OTTER_GRAPH::COST"
/* Present if the process was not recorded to a proper end: why not. */
#define OG_RECORD_STOP_PROPERTY "OTTER_GRAPH::STOPPED"
/* Present if the runtime may have dropped cancelled tasks without a word. */
#define OG_RECORD_DISCARDS_PROPERTY "OTTER_GRAPH::DISCARDS_TASKS"
/* Present if only windows of the process are recorded: "COUNT from NS to NS". The two times are the
 * first opening and the last closing, counted from the start of `record`. */
#define OG_RECORD_WINDOWS_PROPERTY "OTTER_GRAPH::WINDOWS"
/* Present if some depend clause lies in a pause between them. */
#define OG_RECORD_SKIPS_CLAUSES_PROPERTY "OTTER_GRAPH::SKIPS_CLAUSES"

typedef enum {
    OG_RECORD_TEAM,
    OG_RECORD_GENERATION,
    OG_RECORD_PARENT,
    OG_RECORD_UNDEFERRED,
    OG_RECORD_CANCELLED,
    OG_RECORD_DETACHED,
    OG_RECORD_ITERATIONS,
    OG_RECORD_LOCK,
    OG_RECORD_SYNCHRONOUS,
    OG_RECORD_VARIABLE,
    OG_RECORD_OBJECT,
    OG_RECORD_TIMEOUT,
    OG_RECORD_HOLDER,
    OG_RECORD_COUNT,
    OG_RECORD_REGION,
    OG_RECORD_HELD,
    OG_RECORD_CPU,
    OG_RECORD_SCHEDULE,
    OG_RECORD_CHUNK,
    OG_RECORD_OUTSIDE,
    OG_RECORD_SKIPPED,
    OG_RECORD_ATTRIBUTE_COUNT,
} og_record_attribute;

/* Lists each as a name, and whether it is a string. */
#define OG_RECORD_ATTRIBUTES                                                                       \
    {"team", false}, {"generation", false}, {"parent", false}, {"undeferred", false},              \
        {"cancelled", false}, {"detached", false}, {"iterations", false}, {"lock", false},         \
        {"synchronous", false}, {"variable", true}, {"object", false}, {"timeout", false},         \
        {"holder", false}, {"count", false}, {"region", false}, {"held", false}, {"cpu", false},   \
        {"schedule", false}, {"chunk", false}, {"outside", false},                                 \
    {                                                                                              \
        "skipped", false                                                                           \
    }

/* The ids of the metrics. Each is a total of nanoseconds so far. */
typedef enum {
    OG_METRIC_PREEMPTED,
    OG_METRIC_BLOCKED,
    OG_METRIC_ON_PIPES,    /* a part of the blocked time */
    OG_METRIC_HANDING_OUT, /* CPU time that is sampled in the runtime, within a loop */
    OG_METRIC_COUNT,
} og_record_metric;

/* The region of a call of libc is named "KIND: FUNCTION". These are the kinds, from
 * OG_SITE_THREAD_CREATE on. */
#define OG_RECORD_CALL_KINDS                                                                       \
    "create", "join", "lock", "read lock", "barrier", "wait", "signal", "take", "post", "spawn",   \
        "reap", "block"

/* A region's canonical name is its name, and then each of its callers after this, innermost first.
 */
#define OG_RECORD_CALLER_LEAD "\tfrom "
/* This comes before the callers, if the description is a label from Kokkos and no function. */
#define OG_RECORD_LABEL_MARK "\tlabelled"

/* The values of the attribute "schedule", as in OpenMP's omp_sched_t. */
typedef enum {
    OG_UNKNOWN_SCHEDULE,
    OG_STATIC_SCHEDULE,
    OG_DYNAMIC_SCHEDULE,
    OG_GUIDED_SCHEDULE,
} og_schedule_kind;

/* What has made a team smaller than the default. */
typedef enum {
    OG_NO_TEAM_LIMIT,
    OG_BY_NUM_THREADS,
    OG_BY_IF,
    OG_BY_EITHER_CLAUSE, /* gcc makes the same call for both */
    OG_BY_CALL,          /* of omp_set_num_threads */
    OG_BY_ENVIRONMENT,   /* the program has changed OMP_NUM_THREADS */
    OG_BY_NESTING,
    OG_BY_RUNTIME, /* which has given fewer threads than were asked for */
    OG_TEAM_LIMIT_COUNT
} og_team_limit;

#define OG_MAX_DEFAULT_THREADS 65536

/* The function of a sample that is taken in a system call or a page fault. */
#define OG_KERNEL_FUNCTION "(kernel)"

/* The values of the attribute "undeferred". */
typedef enum {
    OG_DEFERRABLE,
    OG_RUNTIME_SAYS_UNDEFERRED, /* as libomp says of every task in a team of one */
    OG_PROGRAM_SAYS_UNDEFERRED, /* by an if clause, or a final parent */
} og_deferral;

/* The ids of the parameters that carry depend clauses. */
typedef enum {
    OG_DEPEND_IN,
    OG_DEPEND_OUT, /* or inout */
    OG_DEPEND_INOUTSET,
    OG_DEPEND_MUTEXINOUTSET,
    OG_DEPEND_OTHER,
    OG_DEPEND_ALL_MEMORY,
    OG_DEPEND_TYPE_COUNT,
} og_depend_type;

typedef enum {
    OG_COMM_WORLD,
    OG_COMM_INTRA,
    OG_COMM_FIRST_SIDE, /* of an inter-communicator */
    OG_COMM_SECOND_SIDE,
    OG_COMM_KIND_COUNT,
} og_comm_kind;

/* An MPI comm is named "KIND KEY rank RANK of SIZE". A list of its members in each rank's archive
 * would make a run grow with the square of its ranks. */
#define OG_RECORD_COMM_KINDS "world", "comm", "left", "right"
/* In a run that was cut short, this may follow, and then the words by which messages name it. */
#define OG_RECORD_COMM_TITLE_LEAD " is "

/* The parameter that ends each thread of an unfinished run. Its string is the cause. */
#define OG_RECORD_STOPPED_PARAMETER 6
/* A semaphore's value, from which its waits and posts count. */
#define OG_RECORD_SEMAPHORE_PARAMETER 7
/* How often a region has taken a lock without events. */
#define OG_RECORD_UNCONTENDED_PARAMETER 8

/* What an MPI call needs before it can return. A collective has its root in place of the peer, and
 * its operation in place of the tag, both as OTF2 has them. */
typedef enum {
    OG_AWAITS_UNKNOWN, /* a request that the recorder does not follow */
    OG_AWAITS_RECEIVE, /* or a probe */
    OG_AWAITS_SEND,
    OG_AWAITS_SYNCHRONOUS_SEND,
    OG_AWAITS_COLLECTIVE,
    OG_AWAITS_FINALIZE,
    OG_AWAITED_KIND_MASK = 7,
    /* Flags, which are added to the kind. */
    OG_ANY_ONE_SUFFICES = 8,
    OG_IS_ONLY_POSTED = 16,  /* no call waits for it, but its request is never completed */
    OG_OTHERS_MAY_CALL = 32, /* other threads may call MPI meanwhile */
    OG_IS_POLLED = 64,       /* by a loop, which may give up at any time */
} og_awaited;

/* In place of a receive's peer or tag. */
#define OG_WILDCARD 0xFFFFFFFFU

/* An unfinished run states each thing that is awaited as these signed parameters in a row. The last
 * is an og_awaited. */
typedef enum {
    OG_AWAITED_COMM_PARAMETER = 9,
    OG_AWAITED_REQUEST_PARAMETER,
    OG_AWAITED_PEER_PARAMETER,
    OG_AWAITED_TAG_PARAMETER,
    OG_AWAITED_KIND_PARAMETER,
} og_awaited_parameter;

/* More signed parameters. The first lists sources of the next collective, as the first rank times
 * 2^32 plus the count. The others come in a row, and are the fields of OG_ENTRY_PART. */
typedef enum {
    OG_SOURCES_PARAMETER = OG_AWAITED_KIND_PARAMETER + 1,
    OG_PART_COMM_PARAMETER,
    OG_PART_REQUEST_PARAMETER,
    OG_PART_ROUND_PARAMETER,
    OG_PART_OFFSET_PARAMETER,
    OG_PART_BYTES_PARAMETER,
} og_flow_parameter;
/* A master that has just begun: an og_team_limit, with the default in the attribute "count". */
#define OG_RECORD_SMALL_TEAM_PARAMETER 20
/* In a team of one: 1 as a single construct begins, and 0 as it ends, unless a barrier ends it. */
#define OG_RECORD_SINGLE_PARAMETER 21

/* Words in the cause of a stop, by which readers know that it is the program's own. With any other
 * cause, only the recording has stopped. */
#define OG_CAUSE_SIGNAL "died of signal "
#define OG_CAUSE_EXIT "exited inside "
#define OG_CAUSE_UNSEEN "was killed or has crashed"
#define OG_CAUSE_RUNNING "is still running"
