/* Which objects of this process threads wait at, and at which locks they have waited lately. Such a
 * lock is *contended*, and all its acquisitions are recorded. Nothing here takes a lock. */
#pragma once

#include "base/containers/varint.h"

#include <stdatomic.h>
#include <stdbool.h>

/* An object's hash, its credit and its number of waiters, in one word. The credit is the number of
 * acquisitions without a wait for which a lock stays contended. */
typedef _Atomic uint64_t og_waiter_slot;

enum {
    OG_WAITER_BUCKET_BITS = 12,
    OG_WAITER_WAYS = 3,
    OG_WAITER_BITS = 18,
    OG_CREDIT_BITS = 8,
    OG_TAG_SHIFT = OG_WAITER_BITS + OG_CREDIT_BITS
};

typedef struct {
    _Alignas(64) og_waiter_slot slots[OG_WAITER_WAYS];
    og_waiter_slot overflow; /* waiters that found no slot: they may wait at any of its objects */
    _Atomic uint64_t arrivals[OG_WAITER_WAYS];
} og_waiter_bucket;

/* NULL until a thread waits. */
extern og_waiter_bucket *_Atomic og_waiter_buckets;

/* Returns what og_remove_waiter needs, which may be NULL. */
og_waiter_slot *og_add_waiter(uint64_t object);
void og_remove_waiter(og_waiter_slot *slot);
bool og_has_waiters(uint64_t object);

/* A thread has found the lock taken. */
void og_note_contention(uint64_t lock, uint64_t time);
/* When the lock became contended, or 0 if that is not known. */
uint64_t og_contended_since(uint64_t lock);
/* Counts an acquisition without a wait against the lock's credit. */
void og_note_quiet_acquisition(uint64_t lock);
/* In a forked child. */
void og_forget_waiters(void);

static OG_INLINE uint64_t og_hash_of_object(uint64_t object)
{
    return object * 0x9E3779B97F4A7C15U;
}

static OG_INLINE og_waiter_bucket *og_bucket_of_object(uint64_t object)
{
    og_waiter_bucket *all = atomic_load_explicit(&og_waiter_buckets, memory_order_acquire);
    return all ? &all[og_hash_of_object(object) >> (64 - OG_WAITER_BUCKET_BITS)] : NULL;
}

static OG_INLINE uint64_t og_tag_of_object(uint64_t object)
{
    return og_hash_of_object(object) << OG_WAITER_BUCKET_BITS >> OG_TAG_SHIFT << OG_TAG_SHIFT;
}

/* The credit and the waiters of the object, as its slots have them. */
static OG_INLINE uint64_t og_counts_of_object(uint64_t object)
{
    const og_waiter_bucket *bucket = og_bucket_of_object(object);
    if (!bucket)
        return 0;
    uint64_t counts = atomic_load_explicit(&bucket->overflow, memory_order_relaxed);
    for (unsigned way = 0; way < OG_WAITER_WAYS; way++) {
        const uint64_t rest = atomic_load_explicit(&bucket->slots[way], memory_order_relaxed) ^
                              og_tag_of_object(object);
        counts |= rest >> OG_TAG_SHIFT ? 0 : rest;
    }
    return counts;
}

static OG_INLINE bool og_is_contended(uint64_t lock)
{
    return og_counts_of_object(lock);
}
