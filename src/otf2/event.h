/* An event, as it is decoded from a location's file. */
#pragma once

#include "base/memory.h"

/* The events of OTF2 3.0, by the numbers that they have in a file. */
typedef enum {
    OG_EVENT_BUFFER_FLUSH = 10,
    OG_EVENT_MEASUREMENT_ON_OFF,
    OG_EVENT_ENTER,
    OG_EVENT_LEAVE,
    OG_EVENT_MPI_SEND,
    OG_EVENT_MPI_ISEND,
    OG_EVENT_MPI_ISEND_COMPLETE,
    OG_EVENT_MPI_IRECV_REQUEST,
    OG_EVENT_MPI_RECV,
    OG_EVENT_MPI_IRECV,
    OG_EVENT_MPI_REQUEST_TEST,
    OG_EVENT_MPI_REQUEST_CANCELLED,
    OG_EVENT_MPI_COLLECTIVE_BEGIN,
    OG_EVENT_MPI_COLLECTIVE_END,
    OG_EVENT_OMP_FORK,
    OG_EVENT_OMP_JOIN,
    OG_EVENT_OMP_ACQUIRE_LOCK,
    OG_EVENT_OMP_RELEASE_LOCK,
    OG_EVENT_OMP_TASK_CREATE,
    OG_EVENT_OMP_TASK_SWITCH,
    OG_EVENT_OMP_TASK_COMPLETE,
    OG_EVENT_METRIC,
    OG_EVENT_PARAMETER_STRING,
    OG_EVENT_PARAMETER_INT,
    OG_EVENT_PARAMETER_UNSIGNED_INT,
    OG_EVENT_RMA_WIN_CREATE,
    OG_EVENT_RMA_WIN_DESTROY,
    OG_EVENT_RMA_COLLECTIVE_BEGIN,
    OG_EVENT_RMA_COLLECTIVE_END,
    OG_EVENT_RMA_GROUP_SYNC,
    OG_EVENT_RMA_REQUEST_LOCK,
    OG_EVENT_RMA_ACQUIRE_LOCK,
    OG_EVENT_RMA_TRY_LOCK,
    OG_EVENT_RMA_RELEASE_LOCK,
    OG_EVENT_RMA_SYNC,
    OG_EVENT_RMA_WAIT_CHANGE,
    OG_EVENT_RMA_PUT,
    OG_EVENT_RMA_GET,
    OG_EVENT_RMA_ATOMIC,
    OG_EVENT_RMA_OP_COMPLETE_BLOCKING,
    OG_EVENT_RMA_OP_COMPLETE_NON_BLOCKING,
    OG_EVENT_RMA_OP_TEST,
    OG_EVENT_RMA_OP_COMPLETE_REMOTE,
    OG_EVENT_THREAD_FORK,
    OG_EVENT_THREAD_JOIN,
    OG_EVENT_THREAD_TEAM_BEGIN,
    OG_EVENT_THREAD_TEAM_END,
    OG_EVENT_THREAD_ACQUIRE_LOCK,
    OG_EVENT_THREAD_RELEASE_LOCK,
    OG_EVENT_THREAD_TASK_CREATE,
    OG_EVENT_THREAD_TASK_SWITCH,
    OG_EVENT_THREAD_TASK_COMPLETE,
    OG_EVENT_THREAD_CREATE,
    OG_EVENT_THREAD_BEGIN,
    OG_EVENT_THREAD_WAIT,
    OG_EVENT_THREAD_END,
    OG_EVENT_CALLING_CONTEXT_ENTER,
    OG_EVENT_CALLING_CONTEXT_LEAVE,
    OG_EVENT_CALLING_CONTEXT_SAMPLE,
    OG_EVENT_IO_CREATE_HANDLE,
    OG_EVENT_IO_DESTROY_HANDLE,
    OG_EVENT_IO_DUPLICATE_HANDLE,
    OG_EVENT_IO_SEEK,
    OG_EVENT_IO_CHANGE_STATUS_FLAGS,
    OG_EVENT_IO_DELETE_FILE,
    OG_EVENT_IO_OPERATION_BEGIN,
    OG_EVENT_IO_OPERATION_TEST,
    OG_EVENT_IO_OPERATION_ISSUED,
    OG_EVENT_IO_OPERATION_COMPLETE,
    OG_EVENT_IO_OPERATION_CANCELLED,
    OG_EVENT_IO_ACQUIRE_LOCK,
    OG_EVENT_IO_RELEASE_LOCK,
    OG_EVENT_IO_TRY_LOCK,
    OG_EVENT_PROGRAM_BEGIN,
    OG_EVENT_PROGRAM_END,
    OG_EVENT_NON_BLOCKING_COLLECTIVE_REQUEST,
    OG_EVENT_NON_BLOCKING_COLLECTIVE_COMPLETE,
    OG_EVENT_COMM_CREATE,
    OG_EVENT_COMM_DESTROY,
} og_event_type;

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

typedef enum {
    OG_NO_DIRECTION,
    OG_ENTERS,
    OG_LEAVES,
} og_direction;

enum {
    OG_MAX_EVENT_FIELDS = 6,
    OG_MAX_WANTED_ATTRIBUTES = 32
};

/* Only the fields that its type has, and the attributes that are present, may be read. */
typedef struct {
    uint64_t time;    /* on the global clock; never decreases on a location */
    uint32_t present; /* a bit for each wanted attribute that it has */
    /* The next three are for an Enter or a Leave, of a region or of a calling context. */
    uint32_t region; /* an index among the definitions, or OG_NONE */
    uint32_t region_id;
    uint8_t direction;
    uint8_t type;
    bool has_unreadable_attribute;
    uint8_t stored_words; /* of the two arrays below; the rest is cut off */
    /* In the order of the parameters of libotf2's callback, with global ids. An array of strings
     * gives only its length, and a metric only its first value. */
    uint64_t fields[OG_MAX_EVENT_FIELDS];
    /* By the slots of og_event_needs: a number, a location's id, or a string's index. */
    uint64_t attributes[OG_MAX_WANTED_ATTRIBUTES + 1]; /* the last takes unwanted values */
} og_event;

static inline bool og_event_has(const og_event *event, unsigned attribute)
{
    return event->present >> attribute & 1;
}

static inline uint64_t og_attribute_or(const og_event *event, unsigned attribute, uint64_t absent)
{
    if (og_event_has(event, attribute))
        return event->attributes[attribute];
    return absent;
}

/* In a batch, events follow each other, and each takes only the words that it uses. */
static inline og_event *og_event_after(const og_event *event)
{
    return (og_event *)((const uint8_t *)event + offsetof(og_event, fields) +
                        event->stored_words * sizeof(uint64_t));
}
