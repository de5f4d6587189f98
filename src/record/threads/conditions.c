/* Condition variables, barriers and pthread_once. */
#include "record/threads/locks.h"
#include "record/threads/shared_objects.h"
#include "record/threads/waits.h"

/* In a condition variable's __wrefs. */
enum {
    IS_SHARED = 1,
    WAITERS_SHIFT = 3
};

typedef struct {
    og_call_site call;
    const og_real_function *real;
    og_arguments arguments;
    bool is_old; /* the variable has the layout from before glibc 2.3.2 */
} condition_call;

static unsigned flags_of(const condition_call *self)
{
    const pthread_cond_t *condition = (const void *)self->arguments.first;
    return self->is_old ? 0 : __atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED);
}

static uint64_t name_of(const condition_call *self)
{
    const uintptr_t address = self->arguments.first;
    return flags_of(self) & IS_SHARED ? og_name_shared_object((const void *)address) : address;
}

static int wait_at(const condition_call *self, bool has_timeout)
{
    if (!og_claim_for(&self->call, (const void *)self->arguments.first))
        return og_call_real(self->real, &self->arguments);
    og_wait wait = {&self->call, name_of(self), .has_timeout = has_timeout,
                    .mutex.address = (const void *)self->arguments.second};
    const og_held_lock *mutex = og_find_held_lock(og_own_state, wait.mutex.address);
    if (mutex)
        og_look_for_other_processes(mutex);
    og_begin_wait(og_own_state, &wait);
    const int result = og_call_real(self->real, &self->arguments);
    og_end_wait(&wait, og_outcome_of(result));
    return result;
}

/* Only the program's waits are counted, so a signal that finds one is the program's too. */
static int signal_at(const condition_call *self, uint64_t count)
{
    const unsigned flags = flags_of(self);
    const void *address = (const void *)self->arguments.first;
    og_thread_state *thread = NULL;
    if (!(flags & IS_SHARED))
        thread = og_has_waiters((uintptr_t)address) ? og_claim_thread() : NULL;
    else if (flags >> WAITERS_SHIFT && og_claim_for(&self->call, address))
        thread = og_own_state;
    if (thread) {
        og_write_signal(thread, &self->call, name_of(self), count);
        og_release_thread();
    }
    return og_call_real(self->real, &self->arguments);
}

#define CALL(function, kind, real, is_old)                                                         \
    (&(condition_call){OG_LIBC_CALL(function, kind), real, OG_ARGUMENTS, is_old})
#define WAIT(function, real, is_old, has_timeout)                                                  \
    wait_at(CALL(function, OG_SITE_CONDITION_WAIT, real, is_old), has_timeout)
#define SIGNAL(function, real, is_old, count)                                                      \
    signal_at(CALL(function, OG_SITE_CONDITION_SIGNAL, real, is_old), count)

#define WRAP(function, ACTION, detail)                                                             \
    OG_LIBC_WRAPPER(function)                                                                      \
    {                                                                                              \
        return ACTION(function, &real_##function, false, detail);                                  \
    }

#ifdef __x86_64__
/* These calls have an old version, with another layout. A wrapper without a version would take the
 * calls of both. */
#define WRAP_VERSIONS(function, ACTION, detail)                                                    \
    OG_REAL_FUNCTION(function);                                                                    \
    OG_EXPORTED int og_new_##function(OG_LIBC_PARAMETERS);                                         \
    OG_EXPORTED int og_old_##function(OG_LIBC_PARAMETERS);                                         \
    __asm__(".symver og_new_" #function ", " #function "@@GLIBC_2.3.2");                           \
    __asm__(".symver og_old_" #function ", " #function "@GLIBC_2.2.5");                            \
    int og_new_##function(OG_LIBC_PARAMETERS)                                                      \
    {                                                                                              \
        return ACTION(function, &real_##function, false, detail);                                  \
    }                                                                                              \
    int og_old_##function(OG_LIBC_PARAMETERS)                                                      \
    {                                                                                              \
        static og_real_function old = {#function, NULL};                                           \
        return ACTION(function, og_old_version(&old), true, detail);                               \
    }
#else
#define WRAP_VERSIONS WRAP
#endif

WRAP_VERSIONS(pthread_cond_wait, WAIT, false)
WRAP_VERSIONS(pthread_cond_timedwait, WAIT, true)
WRAP_VERSIONS(pthread_cond_signal, SIGNAL, 1)
WRAP_VERSIONS(pthread_cond_broadcast, SIGNAL, 0)
WRAP(pthread_cond_clockwait, WAIT, true)
WRAP(cnd_wait, WAIT, false)
WRAP(cnd_timedwait, WAIT, true)
WRAP(cnd_signal, SIGNAL, 1)
WRAP(cnd_broadcast, SIGNAL, 0)

/* glibc's, from version 2.23 on. */
typedef struct {
    unsigned in, round, count;
    int is_shared;
} barrier;

OG_LIBC_WRAPPER(pthread_barrier_wait)
{
    const barrier *at = (const void *)a;
    const og_call_site call = OG_LIBC_CALL(pthread_barrier_wait, OG_SITE_THREAD_BARRIER);
    if (!og_claim_for(&call, at))
        return og_call_real(&real_pthread_barrier_wait, &OG_ARGUMENTS);
    og_wait wait = {&call, at->is_shared ? og_name_shared_object(at) : a, .detail = at->count};
    /* A window may have only some of a round's threads. They must not meet those of the next. */
    if (og_has_windows && at->count)
        wait.object ^= __atomic_load_n(&at->in, __ATOMIC_RELAXED) / at->count % 2;
    og_begin_wait(og_own_state, &wait);
    const int result = og_call_real(&real_pthread_barrier_wait, &OG_ARGUMENTS);
    og_end_wait(&wait, result > 0 ? OG_REFUSED : OG_SUCCEEDED);
    return result;
}

/* In glibc's pthread_once_t. */
enum {
    IS_RUNNING = 1,
    IS_DONE = 2
};

typedef struct {
    og_call_site call;
    uintptr_t flag;
    void (*routine)(void);
    og_wait *wait; /* while the thread waits for another to run the routine */
} once_call;

static OG_THREAD_LOCAL once_call *starting;

/* The routine may throw an exception, so no wait is open while it runs. */
static void run_once(void)
{
    once_call *self = starting;
    if (self->wait)
        og_end_wait(self->wait, OG_GAVE_UP);
    self->wait = NULL;
    self->routine();
    og_thread_state *thread = og_has_waiters(self->flag) ? og_claim_thread() : NULL;
    if (!thread)
        return;
    self->call.kind = OG_SITE_CONDITION_SIGNAL;
    og_write_signal(thread, &self->call, self->flag, 0);
    og_release_thread();
}

static int record_once(once_call *self, const og_real_function *real)
{
    og_wait wait = {&self->call, .object = self->flag};
    if (__atomic_load_n((const int *)self->flag, __ATOMIC_RELAXED) & IS_RUNNING) {
        self->wait = &wait;
        og_begin_wait(og_own_state, &wait);
    } else {
        og_release_thread();
    }
    once_call *outer = starting;
    starting = self;
    const int result =
        og_call_real(real, &(og_arguments){.first = self->flag, .second = (uintptr_t)run_once});
    starting = outer;
    if (self->wait)
        og_end_wait(&wait, OG_SUCCEEDED);
    self->wait = NULL;
    return result;
}

#define WRAP_ONCE(function)                                                                        \
    OG_LIBC_WRAPPER(function)                                                                      \
    {                                                                                              \
        if (__atomic_load_n((const int *)a, __ATOMIC_RELAXED) & IS_DONE || !og_own_state)          \
            return og_call_real(&real_##function, &OG_ARGUMENTS);                                  \
        once_call self = {OG_LIBC_CALL(function, OG_SITE_CONDITION_WAIT), a, (void (*)(void))b,    \
                          NULL};                                                                   \
        if (og_has_other_wrappers || !og_claim_for(&self.call, (const void *)a))                   \
            return og_call_real(&real_##function, &OG_ARGUMENTS);                                  \
        return record_once(&self, &real_##function);                                               \
    }

/* ThreadSanitizer's pthread_once has other bits. */
WRAP_ONCE(pthread_once)
WRAP_ONCE(call_once)
