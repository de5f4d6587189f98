/* An MPI call in progress. Nothing here depends on which MPI it is, so the time in calls is
 * recorded with any MPI. Messages and collectives are recorded only with an MPI whose binary
 * interface the recorder knows. */
#pragma once

#include "record/openmp/wrapper.h"

/* What a call does, which also says where its other arguments are. */
typedef enum {
    OG_ONLY_TAKES_TIME,
    OG_INITS,
    OG_FINALIZES,
    OG_OPENS_SESSION,
    OG_CLOSES_SESSION,
    OG_PROBES,
    OG_SENDS,
    OG_RECEIVES,
    OG_SENDS_AND_RECEIVES,
    OG_POSTS_RECEIVE,
    OG_POSTS_SEND_AND_RECEIVE,
    OG_SENDS_PARTS, /* these two only make the request */
    OG_RECEIVES_PARTS,
    OG_READIES_PARTS, /* one partition or a range, and then the request */
    OG_READIES_LISTED_PARTS,
    OG_TESTS_PART,
    OG_IS_COLLECTIVE,
    OG_DUPLICATES_COMM,
    OG_SPLITS_COMM,        /* all members of the parent call it */
    OG_MAKES_GROUP_COMM,   /* only the members of the new communicator call it */
    OG_MAKES_INTERCOMM,    /* the two sides pass different parents */
    OG_MAKES_SESSION_COMM, /* it has no parent, but a string as its tag */
    OG_NAMES_COMM,
    OG_MAKES_WINDOW,
    OG_FREES_WINDOW,
    OG_FENCES,
    OG_BOUNDS_EPOCH,
    /* These take requests: either one at position 0, or a count there and then an array. */
    OG_STARTS,
    OG_CANCELS,
    OG_FREES_REQUEST,
    OG_GETS_STATUS,
    OG_COMPLETES_ALL,
    OG_COMPLETES_ANY,
    OG_COMPLETES_SOME,
} og_mpi_role;

/* A call's role, and the positions of its arguments. 0 means that it has no such argument, except
 * for a communicator, a source, and a request that is passed in. */
typedef struct {
    og_mpi_role role;
    uint8_t comm; /* or a window */
    uint8_t request, status, made;
    uint8_t source;    /* of a receive or a probe; its tag is next */
    uint8_t tag;       /* of a session's communicator */
    uint8_t flag;      /* of a poll: it stays 0 if nothing has happened */
    uint8_t operation; /* OTF2's, or an og_epoch_call */
    bool has_root, is_synchronous, is_persistent, has_large_counts;
    bool is_among_neighbours, is_of_subgrid;
    bool has_target; /* in an epoch: `source` is then the position of a rank */
} og_mpi_signature;

enum {
    OG_MPI_WORD_COUNT = 14 /* the most that a call has, with Fortran's hidden ones */
};

typedef struct {
    const og_mpi_signature *signature;
    og_function real;
    og_thread_state *thread;
    og_word words[OG_MPI_WORD_COUNT];
    og_call_site origin;
    uint32_t site; /* its number; a poll has none */
    uint64_t start;
    bool is_skipped;                /* it lies wholly within a pause */
    const uint8_t *after_beginning; /* of a poll, in the thread's file */
    /* The last communicator that was looked up for it, and its number. */
    og_word comm;
    uint32_t comm_number;
} og_mpi_call;

/* Makes the real call with the present arguments, and returns its error code. The journal then has
 * the call's beginning, so the caller can write the call's operations. */
int og_make_mpi_call(og_mpi_call *call);
/* Makes the call, and records its operations too. Only for an MPI that the recorder knows. */
int og_record_mpi_operations(og_mpi_call *call);
/* In a window: writes the posting of the receives that are open since a pause. */
void og_post_earlier_receives(const og_mpi_call *call);

static inline bool og_is_failed_poll(const og_mpi_call *call)
{
    return call->signature->flag && !*(const int *)call->words[call->signature->flag];
}

/* Writes an entry with the time of the call's beginning. */
#define OG_WRITE_OPERATION(call, kind, ...)                                                        \
    og_write_fields((call)->thread, kind, (call)->start,                                           \
                    (const uint64_t[OG_MAX_ENTRY_FIELDS]){__VA_ARGS__})
