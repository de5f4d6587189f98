/* The requests that the program holds, by their handles. Any thread may use any. */
#pragma once

#include "record/mpi/abi.h"
#include "record/mpi/data_flow.h"
#include "record/mpi/skipped.h"

/* Skipped receives that were posted after an open one, and completed before it. */
typedef struct og_overtakers {
    og_channel channel;
    uint64_t count;
    struct og_overtakers *next;
} og_overtakers;

typedef struct {
    og_entry_kind kind; /* of its operation: a send, a receive or a collective; 0 if unknown */
    uint32_t comm;
    uint32_t peer, tag; /* or a collective's root and operation */
    uint64_t bytes;
    uint64_t id; /* never used twice; 0 while a persistent one is idle */
    bool is_persistent, may_be_cancelled, is_partitioned;
    bool is_of_sendrecv;
    bool is_skipped; /* the journal lacks its start */
    union {
        uint64_t skipped_before;   /* of a collective, at its start */
        og_overtakers *overtakers; /* of a receive; og_end_request hands them to its caller */
    };
    union {
        og_data_flow flow; /* of a collective */
        struct {
            uint64_t part_bytes, rounds; /* of a partitioned message: `rounds` counts its starts */
        };
        struct {
            uint64_t id; /* 0 if there is none */
            uint32_t peer, tag;
        } send; /* that goes with the receive of an MPI_Isendrecv */
    };
} og_request;

uint64_t og_new_request_id(void);
/* Frees what a request owns. That falls to the caller of og_end_request, unless it is persistent.
 */
static inline void og_release_request(const og_request *request)
{
    if (request->kind == OG_ENTRY_COLLECTIVE)
        free(request->flow.sources);
}

/* These return the request as it is afterwards, or as it last was. */
og_request og_add_request(og_handle handle, og_request request);
/* MPI may give a request a new handle as it starts it. */
og_request og_start_request(og_handle handle, og_handle new_handle, bool is_skipped);
og_request og_find_request(og_handle handle);
og_request og_end_request(og_handle handle);
void og_cancel_request(og_handle handle);
void og_free_request(og_handle handle);

/* The oldest open receive whose start the journal lacks, which it is then taken to have. Its id is
 * 0 if there is none. */
og_request og_take_skipped_receive(void);
/* A skipped receive with that envelope is complete. Its id is 0 if it was blocking. */
void og_skip_receive(const og_request *completed);
/* How many skipped receives of its channel were posted before a completed one. */
uint64_t og_count_skipped_receives(const og_request *completed);
void og_free_overtakers(const og_request *ended);
