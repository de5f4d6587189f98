/* Tells the program's calls of libc from those of its runtimes, and counts the acquisitions of
 * locks that have no entries. Each thread has a table of the return addresses that it has met. */
#pragma once

#include "record/core/events.h"
#include "record/core/module_map.h"
#include "record/threads/real.h"

typedef enum {
    OG_OF_PROGRAM,
    OG_OF_OPENMP,
    OG_OF_MPI
} og_code_owner;

typedef struct og_libc_caller {
    og_call_site call; /* without its stack */
    const og_mapped_module *module;
    og_code_owner owner;
    unsigned epoch;
    struct og_libc_caller *next; /* in its bucket */

    /* Of uncontended acquisitions. Only the owning thread adds to them, and any may write them. */
    _Atomic uint64_t count, held_ns;
    _Atomic uint64_t written_count, written_ns;
    /* How many acquisitions go untimed from now on, and how many the next timed one stands for. */
    uint32_t untimed, weight;
    uint64_t stack_count; /* of the acquisitions whose stacks have been kept */
    bool skips_stack;
} og_libc_caller;

enum {
    OG_CALLER_BUCKET_BITS = 7
};

typedef struct og_caller_table {
    og_libc_caller *_Atomic buckets[1 << OG_CALLER_BUCKET_BITS];
    og_libc_caller *spare, *spare_end;
    uint64_t next_flush;
} og_caller_table;

/* The return address of the MPI call that this thread is in, or NULL. */
extern OG_THREAD_LOCAL const void *og_mpi_caller;

/* The site of a wrapper's own call. */
#define OG_LIBC_CALL(function, site_kind)                                                          \
    ((og_call_site){.kind = (site_kind),                                                           \
                    .entry_point = #function,                                                      \
                    .return_address = __builtin_return_address(0)})

/* For og_claim_for. NULL if memory has run out. */
og_libc_caller *og_add_caller(og_thread_state *thread, const og_call_site *call);
bool og_is_callback_of_mpi(const og_libc_caller *caller);

/* False for the calls of MPI and of the OpenMP runtimes. It needs no thread state. */
bool og_is_program_call(const void *return_address);
/* The program itself holds an OpenMP runtime, whose calls cannot be told from its own. */
void og_note_static_runtime(void);
/* The site of a call that is in progress, with its stack. */
uint32_t og_number_call(og_thread_state *thread, const og_call_site *call);

/* Writes the counts of `counted`, which may be another thread, into the file of `thread`. */
void og_write_lock_counts(og_thread_state *thread, const og_thread_state *counted);
/* At exit, and before a module is unloaded. */
void og_write_all_lock_counts(void);

static OG_INLINE size_t og_bucket_of_caller(const void *return_address)
{
    return (uintptr_t)return_address * 0x9E3779B97F4A7C15U >> (64 - OG_CALLER_BUCKET_BITS);
}

/* The OpenMP runtimes use no semaphore or barrier of libc's. A call that returns into one is a tail
 * call of the program's. */
static OG_INLINE bool og_is_caller_recorded(const og_libc_caller *caller)
{
    if (og_mpi_caller)
        return og_is_callback_of_mpi(caller);
    const og_site_kind kind = caller->call.kind;
    return caller->owner == OG_OF_PROGRAM ||
           (caller->owner == OG_OF_OPENMP &&
            (kind == OG_SITE_THREAD_BARRIER || kind == OG_SITE_SEMAPHORE_WAIT ||
             kind == OG_SITE_SEMAPHORE_POST));
}

/* As og_claim_thread, for a call on an object. NULL also if the call is a runtime's, or the object
 * is the recorder's own. The thread is then og_own_state. */
static OG_INLINE og_libc_caller *og_claim_for(const og_call_site *call, const void *object)
{
    og_thread_state *thread = og_is_in_recorder(object) ? NULL : og_claim_thread();
    if (!thread)
        return NULL;
    const og_caller_table *table = atomic_load_explicit(&thread->callers, memory_order_relaxed);
    og_libc_caller *caller = NULL;
    if (table)
        caller = atomic_load_explicit(&table->buckets[og_bucket_of_caller(call->return_address)],
                                      memory_order_relaxed);
    if (!caller || caller->call.return_address != call->return_address ||
        caller->call.entry_point != call->entry_point ||
        caller->epoch != atomic_load_explicit(&og_module_epoch, memory_order_relaxed))
        caller = og_add_caller(thread, call);
    if (caller && og_is_caller_recorded(caller))
        return caller;
    og_release_thread();
    return NULL;
}
