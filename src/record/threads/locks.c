/* A lock is tried first. Only if that fails does the thread wait, in the call that it asked for. */
#include "record/threads/locks.h"

#include "record/threads/shared_objects.h"
#include "record/threads/waits.h"

#include <errno.h>
#include <linux/futex.h>

/* The bits of a mutex's kind in glibc. Programs hold them in their static initialisers. */
enum {
    TYPE_BITS = 3,
    ROBUST_OR_PRIORITY_BITS = 16 | 32 | 64,
    SHARED_BIT = 128
};

enum {
    /* Acquisitions that are further apart cost little, and never use up a lock's credit. */
    CHEAP_GAP_NS = 100000
};

typedef enum {
    MUTEX,
    READING,
    WRITING,
    SPIN_LOCK
} lock_type;

typedef struct {
    og_call_site call;
    lock_type type;
    const og_real_function *real, *try; /* the same for a try */
    og_arguments arguments;
    bool has_timeout, has_bad_deadline;
} lock_call;

static OG_INLINE int kind_of(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED);
}

static OG_INLINE uint64_t name_of(lock_type type, const void *lock)
{
    const pthread_rwlock_t *rwlock = lock;
    const bool is_shared =
        type == MUTEX ? kind_of(lock) & SHARED_BIT : type != SPIN_LOCK && rwlock->__data.__shared;
    return is_shared ? og_name_shared_object(lock) : (uintptr_t)lock;
}

static pid_t holder_of(lock_type type, const void *lock)
{
    const pthread_mutex_t *mutex = lock;
    const pthread_rwlock_t *rwlock = lock;
    if (type == SPIN_LOCK)
        return 0;
    return type == MUTEX ? __atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED)
                         : __atomic_load_n(&rwlock->__data.__cur_writer, __ATOMIC_RELAXED);
}

/* NULL if no recorded thread has that id of the kernel's. */
static const og_thread_state *thread_with_id(pid_t id)
{
    for (const og_thread_state *each = og_newest_thread(); each && id > 0; each = each->older)
        if (each->id == id)
            return each;
    return NULL;
}

/* The result of the real call, or EBUSY if that would wait. */
static OG_INLINE int try_first(const lock_call *self)
{
    const pthread_mutex_t *mutex = (const void *)self->arguments.first;
    if (self->has_bad_deadline)
        return EBUSY;
    /* glibc's trylock leaves a robust mutex locked if it is not recoverable, and ThreadSanitizer
     * does not check the order of tries. */
    if (self->type == MUTEX && self->real != self->try &&
        (og_has_other_wrappers || kind_of(mutex) & ROBUST_OR_PRIORITY_BITS)) {
        const pid_t holder = holder_of(MUTEX, mutex);
        const bool is_free = !holder || (holder == og_own_state->id &&
                                         (kind_of(mutex) & TYPE_BITS) == PTHREAD_MUTEX_RECURSIVE);
        return is_free ? og_call_real(self->real, &self->arguments) : EBUSY;
    }
    const int result = og_call_real(self->try, &self->arguments);
    return result && self->real != self->try ? EBUSY : result;
}

static OG_INLINE bool is_acquired(int result)
{
    return !result || result == EOWNERDEAD;
}

/* True if the thread now holds the lock more than once. If that cannot be, another thread has
 * released it, or the program has made a new lock there. */
static OG_INLINE bool takes_again(og_thread_state *thread, lock_type type, const void *lock)
{
    og_held_lock *held = og_find_held_lock(thread, lock);
    if (!held)
        return false;
    if (type == READING ||
        (type == MUTEX && (kind_of(lock) & TYPE_BITS) == PTHREAD_MUTEX_RECURSIVE)) {
        held->depth++;
        return true;
    }
    og_drop_lock(thread, held);
    return false;
}

static int wait_for(og_thread_state *thread, const lock_call *self, og_held_lock *lock)
{
    og_note_contention(lock->name, og_now());
    const og_thread_state *holder = thread_with_id(holder_of(self->type, lock->address));
    og_wait wait = {&self->call, lock->name, holder ? holder->number + 1 : 0,
                    .has_timeout = self->has_timeout};
    og_begin_wait(thread, &wait);
    const int result = og_call_real(self->real, &self->arguments);
    if (!og_return_from_wait(&wait))
        return result;
    if (!is_acquired(result)) {
        og_write_end_of_wait(&wait, og_outcome_of(result));
    } else if (takes_again(thread, self->type, lock->address)) {
        og_write_end_of_wait(&wait, OG_REFUSED);
    } else {
        lock->site = wait.site;
        og_acquire_lock(thread, og_now(), lock->name);
        og_hold_lock(thread, lock);
    }
    og_release_thread();
    return result;
}

static void record_without_wait(og_thread_state *thread, const og_call_site *call,
                                og_held_lock *lock)
{
    const bool has_polled = og_resume_polling(thread, lock->name);
    if (lock->site == OG_NONE)
        lock->site = og_number_call(thread, call);
    og_record_contended_locks(thread);
    const uint64_t time = og_now();
    if (has_polled) {
        og_acquire_lock(thread, time, lock->name);
        return;
    }
    if (time - thread->time < CHEAP_GAP_NS)
        og_note_quiet_acquisition(lock->name);
    og_write_acquisition(thread, lock, time);
}

/* A window may open while the thread waits. Nothing else matters in a pause. */
static int acquire_in_pause(og_thread_state *thread, const lock_call *self, og_held_lock *lock)
{
    const int result = try_first(self);
    if (result == EBUSY && self->real != self->try)
        return wait_for(thread, self, lock);
    og_release_thread();
    return result;
}

static OG_INLINE int acquire(const lock_call *self)
{
    const void *address = (const void *)self->arguments.first;
    og_libc_caller *caller = og_claim_for(&self->call, address);
    if (!caller)
        return og_call_real(self->real, &self->arguments);
    og_thread_state *thread = og_own_state;
    og_held_lock lock = {address, name_of(self->type, address), caller, .site = OG_NONE};
    if (og_is_paused(thread))
        return acquire_in_pause(thread, self, &lock);
    /* The stack is unwound before the lock is taken, so that nobody waits for that. */
    if (self->real != self->try && og_is_contended(lock.name) &&
        !og_find_held_lock(thread, address))
        lock.site = og_number_call(thread, &self->call);
    else if (self->real != self->try && !caller->skips_stack)
        og_keep_stack(thread, &lock);
    const int result = try_first(self);
    if (result == EBUSY && self->real != self->try)
        return wait_for(thread, self, &lock);
    if (!is_acquired(result)) {
        if (self->real == self->try && !og_find_held_lock(thread, address))
            og_note_failed_try(thread, &self->call, lock.name);
    } else if (!takes_again(thread, self->type, address)) {
        if (lock.site != OG_NONE || (self->real == self->try && og_is_contended(lock.name)))
            record_without_wait(thread, &self->call, &lock);
        og_hold_lock(thread, &lock);
    }
    og_release_thread();
    return result;
}

void og_look_for_other_processes(const og_held_lock *mutex)
{
    if (!(mutex->name & OG_SHARED_OBJECT))
        return;
    const pthread_mutex_t *shared = mutex->address;
    const unsigned word = (unsigned)__atomic_load_n(&shared->__data.__lock, __ATOMIC_RELAXED);
    if (kind_of(shared) & ROBUST_OR_PRIORITY_BITS ? word & FUTEX_WAITERS : word > 1)
        og_note_contention(mutex->name, og_now());
}

/* The other types of mutex refuse this. */
static void release_for_holder(const pthread_mutex_t *mutex)
{
    const og_thread_state *holder = thread_with_id(holder_of(MUTEX, mutex));
    const int type = kind_of(mutex) & (TYPE_BITS | ROBUST_OR_PRIORITY_BITS);
    if (holder && (type == PTHREAD_MUTEX_NORMAL || type == PTHREAD_MUTEX_ADAPTIVE_NP))
        og_give_up_lock(holder, mutex);
}

static OG_INLINE int release(const og_real_function *real, lock_type type,
                             const og_arguments *arguments)
{
    const void *address = (const void *)arguments->first;
    og_thread_state *thread = og_own_state ? og_claim_thread() : NULL;
    if (!thread)
        return og_call_real(real, arguments);
    og_held_lock *held = og_find_held_lock(thread, address);
    if (held && held->depth) {
        held->depth--;
    } else if (held) {
        if (type == MUTEX)
            og_look_for_other_processes(held);
        og_drop_lock(thread, held);
    } else if (type == MUTEX && holder_of(MUTEX, address) != thread->id) {
        release_for_holder(address);
    }
    og_release_thread();
    return og_call_real(real, arguments);
}

/* The fast path is inlined once for each of the common calls. */
static int acquire_rarely(const lock_call *self)
{
    return acquire(self);
}

#define LOCK_CALL(function, lock_type, try_function)                                               \
    OG_LIBC_CALL(function, (lock_type) == READING ? OG_SITE_READ_LOCK : OG_SITE_MUTEX), lock_type, \
        &real_##function, &real_##try_function, OG_ARGUMENTS

#define WRAP_LOCK(function, try_function, type)                                                    \
    OG_LIBC_WRAPPER(try_function)                                                                  \
    {                                                                                              \
        return acquire_rarely(                                                                     \
            &(lock_call){LOCK_CALL(try_function, type, try_function), false, false});              \
    }                                                                                              \
    OG_LIBC_WRAPPER(function)                                                                      \
    {                                                                                              \
        return acquire(&(lock_call){LOCK_CALL(function, type, try_function), false, false});       \
    }

#define WRAP_TIMED(function, try_function, type, clock, deadline)                                  \
    OG_LIBC_WRAPPER(function)                                                                      \
    {                                                                                              \
        return acquire_rarely(                                                                     \
            &(lock_call){LOCK_CALL(function, type, try_function), true,                            \
                         !og_is_valid_deadline((clockid_t)(clock), (const void *)(deadline))});    \
    }

#define WRAP_UNLOCK(function, type)                                                                \
    OG_LIBC_WRAPPER(function)                                                                      \
    {                                                                                              \
        return release(&real_##function, type, &OG_ARGUMENTS);                                     \
    }

WRAP_LOCK(pthread_mutex_lock, pthread_mutex_trylock, MUTEX)
WRAP_TIMED(pthread_mutex_timedlock, pthread_mutex_trylock, MUTEX, CLOCK_REALTIME, NULL)
WRAP_TIMED(pthread_mutex_clocklock, pthread_mutex_trylock, MUTEX, b, NULL)
WRAP_UNLOCK(pthread_mutex_unlock, MUTEX)

WRAP_LOCK(mtx_lock, mtx_trylock, MUTEX)
WRAP_TIMED(mtx_timedlock, mtx_trylock, MUTEX, CLOCK_REALTIME, NULL)
WRAP_UNLOCK(mtx_unlock, MUTEX)

WRAP_LOCK(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, READING)
WRAP_TIMED(pthread_rwlock_timedrdlock, pthread_rwlock_tryrdlock, READING, CLOCK_REALTIME, b)
WRAP_TIMED(pthread_rwlock_clockrdlock, pthread_rwlock_tryrdlock, READING, b, c)
WRAP_LOCK(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, WRITING)
WRAP_TIMED(pthread_rwlock_timedwrlock, pthread_rwlock_trywrlock, WRITING, CLOCK_REALTIME, b)
WRAP_TIMED(pthread_rwlock_clockwrlock, pthread_rwlock_trywrlock, WRITING, b, c)
WRAP_UNLOCK(pthread_rwlock_unlock, WRITING)

WRAP_LOCK(pthread_spin_lock, pthread_spin_trylock, SPIN_LOCK)
WRAP_UNLOCK(pthread_spin_unlock, SPIN_LOCK)
