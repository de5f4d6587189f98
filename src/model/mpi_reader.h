/* Turns one location's MPI calls into records, and logs what each call does. */
#pragma once

#include "import/translator.h"

/* The details of its records. The start of a call has a wait's kind instead. */
enum {
    OG_CALL_ENDS = OG_WAIT_KIND_COUNT,
    OG_CALL_ENDS_WITH_STEPS,
    OG_CALL_LACKS_EDGES, /* it ends, and has waited for others in a way that is not known */
    OG_RECORDING_PAUSED,
};

typedef enum {
    OG_STEP_SEND,
    OG_STEP_RECEIVE,
    OG_STEP_COLLECTIVE,
    OG_STEP_ON_WINDOW, /* a collective too */
    OG_STEP_REQUEST,   /* a receive or a collective begins, of which only its end tells more */
    OG_STEP_SEND_END,
    OG_STEP_CANCEL,
} og_step_kind;

/* One event of an operation. */
typedef struct {
    uint64_t time;
    uint64_t request;
    uint32_t call;   /* counted on its location, among those with steps */
    uint32_t comm;   /* or window */
    uint32_t peer;   /* or root */
    uint32_t tag;    /* or the operation of a collective */
    uint64_t length; /* in bytes */
    uint8_t kind;
    bool has_request, is_synchronous;
} og_mpi_step;

/* Of each region. */
typedef struct {
    og_site site;
    uint8_t traits;
} og_mpi_region;

/* A log is packed, since it is kept until all the locations of its process are read. */
void *og_open_mpi_reader(og_translator *out, const og_mpi_region *regions, og_record_kind own_kind,
                         og_bytes *log);
void og_read_mpi_event(void *data, const og_event *event);
void og_close_mpi_reader(void *data, bool is_whole);

enum {
    OG_STEP_KIND_LIMIT = 8,
    OG_STEP_HAS_REQUEST = 8,
    OG_STEP_IS_SYNCHRONOUS = 16
};

static inline bool og_step_has_peer(og_step_kind kind)
{
    return kind < OG_STEP_REQUEST;
}

/* `step` holds the one before, or zeros at first. */
static OG_INLINE void og_take_step(const uint8_t **at, og_mpi_step *step)
{
    const uint8_t head = *(*at)++;
    step->kind = head % OG_STEP_KIND_LIMIT;
    step->has_request = head & OG_STEP_HAS_REQUEST;
    step->is_synchronous = head & OG_STEP_IS_SYNCHRONOUS;
    step->time += og_take_varint(at);
    step->call += *(*at)++;
    if (step->has_request)
        step->request = og_take_difference(at, step->request);
    if (!og_step_has_peer(step->kind))
        return;
    step->comm = (uint32_t)og_take_varint(at);
    step->peer = (uint32_t)og_take_varint(at);
    step->tag = (uint32_t)og_take_varint(at);
    step->length = og_take_varint(at);
}
