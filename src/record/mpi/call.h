/* A call of MPI's that is under way. Nothing here depends on which MPI it is, so the time in calls
 * is recorded with any; what they do is known only with the one that the recorder is built for. */
#pragma once

#include "record/openmp/wrapper.h"

/* What a call does, which also says where its other arguments are. */
typedef enum {
    OG_ONLY_TAKES_TIME,
    OG_INITS,
    OG_SENDS,
    OG_RECEIVES,
    OG_EXCHANGES,
    OG_POSTS,
    OG_COLLECTS,
    OG_COPIES_COMM,
    OG_DIVIDES_COMM,  /* all members of its first argument call it */
    OG_FOUNDS_COMM,   /* only the members of the new one do */
    OG_BRIDGES_COMMS, /* the two sides pass different ones */
    OG_MAKES_WINDOW,
    OG_FENCES,
    /* These take requests: one at position 0, or else their number there and an array. */
    OG_STARTS,
    OG_CANCELS,
    OG_FREES_REQUEST,
    OG_SEES_END,
    OG_ENDS_ALL,
    OG_ENDS_ANY,
    OG_ENDS_SOME,
} og_mpi_role;

/* The positions of arguments. Only a communicator or a request to take can be at 0. */
typedef struct {
    og_mpi_role role;
    uint8_t comm, request, status, made;
    uint8_t flag;      /* of a poll: it stays 0 if nothing has happened */
    uint8_t operation; /* OTF2's */
    bool has_root, is_synchronous, is_persistent, has_large_counts;
} og_mpi_shape;

enum {
    OG_MPI_WORD_COUNT = 14 /* the most that a call has, with Fortran's hidden ones */
};

typedef struct {
    const og_mpi_shape *shape;
    og_function real;
    og_track *track;
    og_word words[OG_MPI_WORD_COUNT];
    uint32_t site;
    uint64_t start;
} og_mpi_call;

/* Makes the call with the words as they now are, and returns its error code. After it the journal
 * has the call's beginning, and takes what it has done. */
int og_make_mpi_call(og_mpi_call *call);
/* The same, and it records those operations. Only for the MPI that the recorder is built for. */
int og_record_mpi_operations(og_mpi_call *call);

static inline bool og_has_polled_in_vain(const og_mpi_call *call)
{
    return call->shape->flag && !*(const int *)call->words[call->shape->flag];
}

/* It has the time of the call's beginning. */
#define OG_WRITE_STEP(call, kind, ...)                                                             \
    og_write_fields((call)->track, kind, (call)->start,                                            \
                    (const uint64_t[OG_MAX_ENTRY_FIELDS]){__VA_ARGS__})
