/* For what each message needs. A mutex would go through the recorder's own wrapper. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Starts zeroed. */
typedef atomic_bool og_spin_lock;

static inline void og_lock(og_spin_lock *lock)
{
    while (atomic_exchange_explicit(lock, true, memory_order_acquire))
        sched_yield();
}

static inline void og_unlock(og_spin_lock *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}
