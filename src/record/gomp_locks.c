/* Locks, critical and ordered under libgomp. Fortran's names end in an underscore. */
#include "record/gomp.h"

/* Stands for the lock of critical sections without a name. */
static const int unnamed;

static og_word acquire(const og_wrapping *in, const og_word *words, uint64_t lock)
{
    og_wait_for_lock(in->track, og_number_site(in->track, &in->call), lock);
    og_forward(in, words);
    og_acquire_lock(in->track, og_now(), lock);
    return 0;
}

static og_word release(const og_wrapping *in, const og_word *words, uint64_t lock)
{
    og_release_lock(in->track, lock);
    return og_forward(in, words);
}

static og_word set(const og_wrapping *in, const og_word *words)
{
    return acquire(in, words, words[0]);
}

static og_word unset(const og_wrapping *in, const og_word *words)
{
    return release(in, words, words[0]);
}

static og_word test(const og_wrapping *in, const og_word *words)
{
    const og_word result = og_forward(in, words);
    if ((int)result) {
        og_wait_for_lock(in->track, og_number_site(in->track, &in->call), words[0]);
        og_acquire_lock(in->track, in->track->time, words[0]);
    }
    return result;
}

static og_word begin_critical(const og_wrapping *in, const og_word *words)
{
    return acquire(in, words, (uintptr_t)&unnamed);
}

static og_word end_critical(const og_wrapping *in, const og_word *words)
{
    return release(in, words, (uintptr_t)&unnamed);
}

static og_word begin_ordered(const og_wrapping *in, const og_word *words)
{
    return acquire(in, words, og_ordered_lock(in->track));
}

static og_word end_ordered(const og_wrapping *in, const og_word *words)
{
    return release(in, words, og_ordered_lock(in->track));
}

OG_WRAP_WORDS(GOMP_critical_start, OG_OF_GCC, OG_SITE_CRITICAL, begin_critical)
OG_WRAP_WORDS(GOMP_critical_end, OG_OF_GCC, OG_SITE_CRITICAL, end_critical)
OG_WRAP_WORDS(GOMP_critical_name_start, OG_OF_GCC, OG_SITE_CRITICAL, set)
OG_WRAP_WORDS(GOMP_critical_name_end, OG_OF_GCC, OG_SITE_CRITICAL, unset)
OG_WRAP_WORDS(GOMP_ordered_start, OG_OF_GCC, OG_SITE_ORDERED, begin_ordered)
OG_WRAP_WORDS(GOMP_ordered_end, OG_OF_GCC, OG_SITE_ORDERED, end_ordered)

#define WRAP_LOCK(kind)                                                                            \
    OG_WRAP_WORDS(omp_set_##kind, OG_OF_BOTH, OG_SITE_LOCK, set)                                   \
    OG_WRAP_WORDS(omp_test_##kind, OG_OF_BOTH, OG_SITE_LOCK, test)                                 \
    OG_WRAP_WORDS(omp_unset_##kind, OG_OF_BOTH, OG_SITE_LOCK, unset)

WRAP_LOCK(lock)
WRAP_LOCK(lock_)
WRAP_LOCK(nest_lock)
WRAP_LOCK(nest_lock_)
