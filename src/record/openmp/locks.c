/* Locks, critical and ordered, under either runtime. Fortran's names end in an underscore.
 *
 * OMPT reports these too. But libomp reads the data of its first thread whenever it reports the end
 * of a critical section, and crashes if that thread has ended. */
#include "record/openmp/kmp.h"
#include "record/openmp/wrapper.h"

/* Stands for the lock of critical sections without a name. */
static const int unnamed;

static og_word acquire(const og_wrapped_call *in, const og_word *words, uint64_t lock)
{
    og_wait_for_lock(in->thread, og_number_construct(in->thread, in->call), lock);
    const uint64_t since = in->thread->time;
    og_forward(in, words);
    /* Taking a free lock takes time too, mostly the recorder's, but that is no wait. */
    og_acquire_lock(in->thread, og_last_release(lock) > since ? og_event_time() : since, lock);
    return 0;
}

static og_word release(const og_wrapped_call *in, const og_word *words, uint64_t lock)
{
    og_release_lock(in->thread, lock);
    return og_forward(in, words);
}

static og_word set(const og_wrapped_call *in, const og_word *words)
{
    return acquire(in, words, words[0]);
}

static og_word unset(const og_wrapped_call *in, const og_word *words)
{
    return release(in, words, words[0]);
}

/* A program may test in a loop, so a test is recorded only if it succeeds. */
static og_word try_lock(const og_wrapped_call *in, const og_word *words, uint64_t lock)
{
    const og_word result = og_forward(in, words);
    if ((int)result) {
        og_wait_for_lock(in->thread, og_number_construct(in->thread, in->call), lock);
        og_acquire_lock(in->thread, in->thread->time, lock);
    }
    return result;
}

static og_word test(const og_wrapped_call *in, const og_word *words)
{
    return try_lock(in, words, words[0]);
}

static og_word begin_critical(const og_wrapped_call *in, const og_word *words)
{
    return acquire(in, words, (uintptr_t)&unnamed);
}

static og_word end_critical(const og_wrapped_call *in, const og_word *words)
{
    return release(in, words, (uintptr_t)&unnamed);
}

/* An iteration may pass its turn on without having taken it, so any time here is a wait. */
static og_word begin_ordered(const og_wrapped_call *in, const og_word *words)
{
    const uint64_t lock = og_ordered_lock(in->thread);
    og_wait_for_lock(in->thread, og_number_construct(in->thread, in->call), lock);
    og_forward(in, words);
    og_acquire_lock(in->thread, og_event_time(), lock);
    return 0;
}

static og_word end_ordered(const og_wrapped_call *in, const og_word *words)
{
    return release(in, words, og_ordered_lock(in->thread));
}

/* clang passes a source location and a thread number before the lock. */
static og_word set_third(const og_wrapped_call *in, const og_word *words)
{
    return acquire(in, words, words[2]);
}

static og_word unset_third(const og_wrapped_call *in, const og_word *words)
{
    return release(in, words, words[2]);
}

static og_word test_third(const og_wrapped_call *in, const og_word *words)
{
    return try_lock(in, words, words[2]);
}

/* Makes a call into libomp be recorded, unless libomp is calling itself. */
static void find_thread(og_wrapped_call *in)
{
    /* After a tail call, the address is the runtime's. */
    if (!in->thread && og_hint != in)
        in->call.return_address = NULL;
    in->is_on_lock = true;
    og_hint = in;
    if (in->thread || !og_is_ompt_tool || (in->outer_hint && in->outer_hint->is_on_lock))
        return;
    og_thread_state *thread = og_this_thread();
    if (thread &&
        !(thread->implicit_task.is_in_runtime_wait && thread->current == thread->implicit_task.id))
        in->thread = thread;
}

#define WRAP(name, interface, kind, record)                                                        \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, interface, kind,                                                             \
                .source = (interface) == OG_FROM_CLANG ? og_source_of(a) : NULL);                  \
        find_thread(&in);                                                                          \
        if (!in.thread)                                                                            \
            return og_forward(&in, OG_WORDS);                                                      \
        return record(&in, OG_WORDS);                                                              \
    }

WRAP(GOMP_critical_start, OG_FROM_GCC, OG_SITE_CRITICAL, begin_critical)
WRAP(GOMP_critical_end, OG_FROM_GCC, OG_SITE_CRITICAL, end_critical)
WRAP(GOMP_critical_name_start, OG_FROM_GCC, OG_SITE_CRITICAL, set)
WRAP(GOMP_critical_name_end, OG_FROM_GCC, OG_SITE_CRITICAL, unset)
WRAP(GOMP_ordered_start, OG_FROM_GCC, OG_SITE_ORDERED, begin_ordered)
WRAP(GOMP_ordered_end, OG_FROM_GCC, OG_SITE_ORDERED, end_ordered)
WRAP(__kmpc_critical, OG_FROM_CLANG, OG_SITE_CRITICAL, set_third)
WRAP(__kmpc_critical_with_hint, OG_FROM_CLANG, OG_SITE_CRITICAL, set_third)
WRAP(__kmpc_end_critical, OG_FROM_CLANG, OG_SITE_CRITICAL, unset_third)
WRAP(__kmpc_ordered, OG_FROM_CLANG, OG_SITE_ORDERED, begin_ordered)
WRAP(__kmpc_end_ordered, OG_FROM_CLANG, OG_SITE_ORDERED, end_ordered)

#define WRAP_LOCK(kind)                                                                            \
    WRAP(omp_set_##kind, OG_FROM_BOTH, OG_SITE_LOCK, set)                                          \
    WRAP(omp_test_##kind, OG_FROM_BOTH, OG_SITE_LOCK, test)                                        \
    WRAP(omp_unset_##kind, OG_FROM_BOTH, OG_SITE_LOCK, unset)

#define WRAP_INNER_LOCK(kind)                                                                      \
    WRAP(__kmpc_set_##kind, OG_FROM_CLANG, OG_SITE_LOCK, set_third)                                \
    WRAP(__kmpc_test_##kind, OG_FROM_CLANG, OG_SITE_LOCK, test_third)                              \
    WRAP(__kmpc_unset_##kind, OG_FROM_CLANG, OG_SITE_LOCK, unset_third)

WRAP_LOCK(lock)
WRAP_LOCK(lock_)
WRAP_LOCK(nest_lock)
WRAP_LOCK(nest_lock_)
WRAP_INNER_LOCK(lock)
WRAP_INNER_LOCK(nest_lock)
