/* The records of MPI.
 *
 *   OG_MPI_RANK          the process has rank `other` in MPI_COMM_WORLD
 *   OG_MPI_BEGIN         `task` enters a call; the detail is an og_wait_kind
 *   OG_MPI_END           the call returns; the detail is an og_call_ending
 *   OG_MPI_CALL          both in one: the usual call with steps, which takes `other` ticks
 *   OG_MPI_COMMUNICATOR  the payload is the og_membership of the thread's next communicator
 *   OG_MPI_STEPS         the payload continues the thread's log of steps
 *   OG_MPI_AWAIT         the payload is an og_pending_operation of `task`
 *   OG_MPI_ACCESS        the payload is an og_window_access of the present call
 *
 * A step is one event of an operation, such as posting a receive or completing it. Steps can be
 * paired only once all threads of a process are read, so they come as a packed log. */
#pragma once

#include "base/containers/varint.h"

typedef enum {
    OG_CALL_HAS_NO_STEPS,
    OG_CALL_HAS_STEPS,
    OG_CALL_LACKS_EDGES, /* it waited for other ranks, and the trace does not say for which */
    OG_CALL_ENDING_MASK = 3,
    /* These are added if that end of the call lies in a pause, and has the time of a window's edge.
     */
    OG_CALL_BEGINS_OUTSIDE = 4,
    OG_CALL_ENDS_OUTSIDE = 8,
} og_call_ending;

/* One process's place in one communicator. */
typedef struct {
    uint64_t key;      /* the same for all members */
    uint32_t rank;     /* as the others name it; OG_NONE if the trace does not list the process */
    uint32_t position; /* in its group */
    uint32_t size;     /* of both groups together */
    uint8_t side;      /* 1 in the second group of an inter-communicator */
    bool is_inter, is_world;
} og_membership;

/* Whom an operation needs. */
typedef enum {
    OG_NEEDS_UNKNOWN,
    OG_NEEDS_SENDER,
    OG_NEEDS_RECEIVER,
    OG_MAY_NEED_RECEIVER, /* MPI may have buffered the message */
    OG_NEEDS_ALL_MEMBERS,
    OG_NEEDS_ROOT, /* and perhaps members that pass its data on */
    OG_MAY_NEED_MEMBERS,
    OG_NEEDS_ALL_TO_FINALIZE,
} og_mpi_need;

/* An operation that has been started, and is not complete when the run is cut short. */
typedef struct {
    og_membership own;
    uint64_t request; /* 0 for that of a blocking call */
    /* OG_NONE for a wildcard. A collective has its root and its operation here. */
    uint32_t peer, tag;
    uint8_t need;
    bool is_awaited;       /* by the call that its thread stops in */
    bool any_one_suffices; /* for that call */
    bool others_may_call;  /* other threads, while that call lasts */
    char name[96];         /* of its communicator, as in og_open_communicator; may be empty */
} og_pending_operation;

typedef enum {
    OG_JOINS_WINDOW, /* `rank` is the process's own */
    OG_LOCKS,
    OG_FLUSHES,
    OG_UNLOCKS,
} og_window_action;

/* What a call of a passive epoch does. */
typedef struct {
    uint64_t window; /* the same for all members */
    uint32_t rank;   /* of the target; OG_NONE for all */
    uint8_t action;
    bool is_exclusive; /* the lock that it takes */
} og_window_access;

/* The tag of the messages that stand for active epochs; see import/events/mpi_epochs.h. */
#define OG_EPOCH_TAG (UINT32_MAX - 1)

typedef enum {
    OG_STEP_SEND,
    OG_STEP_RECEIVE,
    OG_STEP_COLLECTIVE,
    OG_STEP_PART,    /* of a partitioned message: it is ready, or has arrived */
    OG_STEP_REQUEST, /* a receive or a collective begins; only its last step has an envelope */
    OG_STEP_SEND_END,
    OG_STEP_CANCEL,
} og_step_kind;

/* How the data of a collective flows, and the part that one member plays. */
enum {
    OG_ALL_TO_ALL,
    OG_FROM_ROOT,
    OG_TO_ROOT,
    OG_FROM_LOWER_RANKS,
    OG_FLOW_MASK = 3,
    OG_IS_ROOT = 4,
    OG_IS_BYSTANDER = 8,  /* in the root's group of an inter-communicator, but not the root */
    OG_MAKES_HANDLE = 16, /* such as a communicator or a window */
    OG_FREES_HANDLE = 32,
    /* The trace does not say whether the member needs the others, so it may return before them. */
    OG_MAY_NOT_WAIT = 64,
    OG_GIVES_NOTHING = 128,
    OG_GETS_NOTHING = 256,
    OG_HAS_SIZES = 512, /* without this, the last two may only mean that the tracer writes none */
    OG_HAS_SOURCES = 1024,   /* it needs only the members that it lists */
    OG_MAY_BE_SPARSE = 2048, /* it may need only some members, and the trace does not list them */
    OG_HAS_TOTALS = 4096,    /* its sizes are surely those of all members together */
    OG_IS_BARRIER = 8192,    /* MPI_Barrier itself, and no fence */
};

/* The length of a receive that the trace does not know. */
#define OG_UNKNOWN_LENGTH UINT64_MAX

typedef struct {
    uint32_t communicator; /* counts the thread's OG_MPI_COMMUNICATOR records */
    union {
        struct {
            uint32_t peer, tag; /* of a message; a peer above INT32_MAX is MPI_PROC_NULL */
        };
        struct {
            uint32_t role;      /* of a collective: the flags above */
            uint32_t operation; /* equal for collectives of one kind */
        };
        struct {
            uint32_t round, is_arrival; /* of a part; the rounds count its request's starts */
        };
    };
} og_envelope;

/* The flags of a step, in one byte with its kind. */
enum {
    OG_STEP_KIND_MASK = 7,
    OG_STEP_HAS_REQUEST = 8,
    OG_STEP_IS_SYNCHRONOUS = 16,
    OG_STEP_IS_OF_NEXT_CALL = 32, /* and not of the same call as the step before */
    /* A last varint says how many earlier operations of its channel the trace leaves out. */
    OG_STEP_FOLLOWS_SKIPPED = 64,
    OG_STEP_HAS_NO_CALL = 128, /* an excerpt leaves its call out */
};

typedef struct {
    uint64_t time; /* at which its call began, which is when a blocking receive is posted */
    uint64_t request;
    uint8_t flags;
} og_mpi_step;

static OG_INLINE og_step_kind og_kind_of_step(const og_mpi_step *step)
{
    return step->flags & OG_STEP_KIND_MASK;
}

static OG_INLINE bool og_has_envelope(og_step_kind kind)
{
    return kind < OG_STEP_REQUEST;
}

/* Appends a step to a log. `last` starts zeroed, and keeps what the next step is coded against. */
static OG_INLINE void og_put_step(og_bytes *log, og_mpi_step *last, uint8_t flags, uint64_t time,
                                  uint64_t request)
{
    uint8_t *first = og_bytes_end(log, 1 + sizeof(og_envelope) + 3 * (size_t)OG_MAX_VARINT_BYTES);
    uint8_t *at = og_put_varint(first + 1, time - last->time);
    *first = flags;
    last->time = time;
    if (flags & OG_STEP_HAS_REQUEST) {
        at = og_put_difference(at, request, last->request);
        last->request = request;
    }
    log->count += (size_t)(at - first);
}

/* Must follow og_put_step for a kind that has an envelope. */
static OG_INLINE void og_put_envelope(og_bytes *log, const og_envelope *envelope, uint64_t length)
{
    uint8_t *first = log->items + log->count;
    memcpy(first + offsetof(og_envelope, communicator), &envelope->communicator, sizeof(uint32_t));
    memcpy(first + offsetof(og_envelope, peer), &envelope->peer, sizeof(uint32_t));
    memcpy(first + offsetof(og_envelope, tag), &envelope->tag, sizeof(uint32_t));
    log->count += (size_t)(og_put_varint(first + sizeof *envelope, length) - first);
}

/* `step` holds the step before, or zeros at first. */
static OG_INLINE void og_take_step(const uint8_t **at, og_mpi_step *step)
{
    step->flags = *(*at)++;
    step->time += og_take_varint(at);
    if (step->flags & OG_STEP_HAS_REQUEST)
        step->request = og_take_difference(at, step->request);
}

/* Must follow og_take_step for a kind that has an envelope. Returns the length in bytes. */
static OG_INLINE uint64_t og_take_envelope(const uint8_t **at, og_envelope *envelope)
{
    memcpy(envelope, *at, sizeof *envelope);
    *at += sizeof *envelope;
    return og_take_varint(at);
}

/* After its envelope, a collective has the bytes that it receives and a part has its offset, as a
 * varint. With OG_HAS_SOURCES, varints follow for the number of ranges of ranks, and for the first
 * rank and the count of each. */
static inline void og_append_varint(og_bytes *log, uint64_t number)
{
    uint8_t *first = og_bytes_end(log, OG_MAX_VARINT_BYTES);
    log->count += (size_t)(og_put_varint(first, number) - first);
}

static inline og_range og_take_sources(const uint8_t **at)
{
    const uint64_t first = og_take_varint(at);
    const uint64_t end = first + og_take_varint(at);
    return (og_range){(uint32_t)first, (uint32_t)OG_MIN(end, (uint64_t)OG_NONE)};
}
