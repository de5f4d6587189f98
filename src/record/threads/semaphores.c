/* Python makes a semaphore for each lock, and so has them by the million. What the recorder knows
 * of one is therefore kept in the half of sem_t that glibc does not use. */
#include "record/threads/semaphores.h"

#include "record/threads/shared_objects.h"
#include "record/threads/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdarg.h>

typedef struct {
    _Atomic uint32_t value, waiters; /* glibc's; their order depends on the machine */
    int is_shared, padding;
    _Atomic uint64_t stamp; /* says that the next field is valid */
    _Atomic uint64_t state; /* of a shared semaphore, its name */
} semaphore;

_Static_assert(sizeof(semaphore) == sizeof(sem_t), "glibc's layout for 64 bits");

/* The states of a private semaphore. */
enum {
    UNSTATED, /* the journal lacks its value */
    RECORDED, /* the journal has its value, and each wait and post since */
    /* From here on, it has only been used as a lock, and has no entries. */
    FREE_OR_TAKEN,
    FREE,
    TAKEN /* plus the number of the holder's file */
};

enum {
    MAX_GENERATIONS = 1 << 20, /* of forks */
    MAX_SHARED_STATED = 8
};

/* The stamps of private semaphores follow that of shared ones, and go up at each fork. */
#define SHARED_STAMP 0x6F747465722D6772U
static uint64_t private_stamp = SHARED_STAMP + 1;

void og_forget_semaphores(void)
{
    private_stamp++;
}

static uint64_t value_of(semaphore *self)
{
    int value = 0;
    sem_getvalue((sem_t *)self, &value);
    return (uint64_t)OG_MAX(value, 0);
}

/* After a wait or a post that gets no entry, and after a fork. */
static void forget_value(semaphore *self)
{
    self->state = self->state >= FREE_OR_TAKEN ? FREE_OR_TAKEN : UNSTATED;
}

static uint64_t state_of(semaphore *self)
{
    if (self->stamp != private_stamp) {
        forget_value(self);
        self->stamp = private_stamp;
    }
    return atomic_load_explicit(&self->state, memory_order_relaxed);
}

static bool is_known_as_private(const semaphore *self)
{
    return !self->is_shared || self->stamp - (SHARED_STAMP + 1) < MAX_GENERATIONS;
}

/* Programs also ask for a shared semaphore in memory that is private. */
static bool is_shared(semaphore *self)
{
    if (is_known_as_private(self))
        return false;
    if (self->stamp == SHARED_STAMP)
        return true;
    og_forget_shared_mappings();
    const uint64_t name = og_name_shared_object(self);
    self->state = name & OG_SHARED_OBJECT ? name : UNSTATED;
    self->stamp = name & OG_SHARED_OBJECT ? SHARED_STAMP : private_stamp;
    return name & OG_SHARED_OBJECT;
}

static bool change_state(semaphore *self, uint64_t from, uint64_t to)
{
    return !is_shared(self) && state_of(self) == from &&
           atomic_compare_exchange_strong(&self->state, &from, to);
}

/* Other processes may have used it in a pause, so each thread states its value in each window. */
static void restate_shared(og_thread_state *thread, semaphore *self, uint64_t taken)
{
    static OG_THREAD_LOCAL struct {
        uint64_t name, window;
    } stated[MAX_SHARED_STATED];
    static OG_THREAD_LOCAL unsigned next;
    const uint64_t window = thread->pause.period.start;
    for (size_t i = 0; i < MAX_SHARED_STATED; i++)
        if (stated[i].name == self->state && stated[i].window == window)
            return;
    next = (next + 1) % MAX_SHARED_STATED;
    stated[next].name = self->state;
    stated[next].window = window;
    og_write_entry(thread, OG_ENTRY_SEMAPHORE, og_now(), self->state, value_of(self) + taken, 0);
}

/* Sees that the journal has the semaphore's value, and returns its name. `taken` is 1 if the thread
 * has completed a wait that is not yet in the journal. */
static uint64_t start_recording(og_thread_state *thread, semaphore *self, uint64_t taken)
{
    const bool is_paused = og_is_paused(thread);
    if (is_shared(self)) {
        if (!is_paused && thread->pause.period.start)
            restate_shared(thread, self, taken);
        return self->state;
    }
    if (is_paused) {
        self->state = UNSTATED;
        return (uintptr_t)self;
    }
    for (uint64_t state = 0; (state = state_of(self)) != RECORDED;) {
        const uint64_t time = og_now();
        const uint64_t value = state < FREE ? value_of(self) + taken : state == FREE;
        if (change_state(self, state, RECORDED))
            og_write_entry(thread, OG_ENTRY_SEMAPHORE, time, (uintptr_t)self, value,
                           state >= TAKEN ? state - TAKEN + 1 : 0);
    }
    return (uintptr_t)self;
}

static int pass_unrecorded(const og_real_function *real, const og_arguments *arguments)
{
    semaphore *self = (semaphore *)arguments->first;
    if (is_known_as_private(self))
        forget_value(self);
    return og_call_real(real, arguments);
}

/* Only its maker gives the value of a shared semaphore. */
static void note_new_shared(const og_call_site *call, semaphore *self, unsigned value)
{
    self->stamp = 0;
    if (!og_claim_for(call, self))
        return;
    if (is_shared(self))
        og_write_entry(og_own_state, OG_ENTRY_SEMAPHORE, og_now(), self->state, value, 0);
    og_release_thread();
}

OG_LIBC_WRAPPER(sem_init)
{
    semaphore *self = (semaphore *)a;
    const int result = og_call_real(&real_sem_init, &OG_ARGUMENTS);
    if (!result && self->is_shared) {
        note_new_shared(&OG_LIBC_CALL(sem_init, OG_SITE_SEMAPHORE_POST), self, (unsigned)c);
    } else if (!result) {
        atomic_store_explicit(&self->state, (unsigned)c == 1 ? FREE : UNSTATED,
                              memory_order_relaxed);
        atomic_store_explicit(&self->stamp, private_stamp, memory_order_relaxed);
    }
    return result;
}

OG_REAL_FUNCTION(sem_open);

/* Only O_EXCL tells whether the call has made the semaphore. */
OG_EXPORTED sem_t *sem_open(const char *name, int oflag, ...)
{
    sem_t *(*const real)(const char *, int, ...) = og_address_of(&real_sem_open);
    if (!(oflag & O_CREAT))
        return real(name, oflag);
    va_list rest;
    va_start(rest, oflag);
    const mode_t mode = va_arg(rest, mode_t);
    const unsigned value = va_arg(rest, unsigned);
    va_end(rest);
    const int error = errno;
    sem_t *made = real(name, oflag | O_EXCL, mode, value);
    if (made != SEM_FAILED) {
        note_new_shared(&OG_LIBC_CALL(sem_open, OG_SITE_SEMAPHORE_POST), (semaphore *)made, value);
    } else if (!(oflag & O_EXCL)) {
        errno = error;
        made = real(name, oflag, mode, value);
    }
    return made;
}

/* The semaphore may be gone once the real call has returned. */
OG_LIBC_WRAPPER(sem_post)
{
    semaphore *self = (semaphore *)a;
    const og_call_site call = OG_LIBC_CALL(sem_post, OG_SITE_SEMAPHORE_POST);
    if (!og_claim_for(&call, self))
        return pass_unrecorded(&real_sem_post, &OG_ARGUMENTS);
    og_thread_state *thread = og_own_state;
    if (!change_state(self, TAKEN + thread->number, FREE))
        og_write_signal(thread, &call, start_recording(thread, self, 0), 1);
    og_release_thread();
    return og_call_real(&real_sem_post, &OG_ARGUMENTS);
}

static void record_success(og_thread_state *thread, const og_call_site *call, semaphore *self)
{
    const uint64_t taken = TAKEN + thread->number;
    if (!change_state(self, FREE, taken) &&
        (value_of(self) || !change_state(self, FREE_OR_TAKEN, taken)))
        og_write_instant_wait(thread, call, start_recording(thread, self, 1));
}

OG_LIBC_WRAPPER(sem_trywait)
{
    semaphore *self = (semaphore *)a;
    const og_call_site call = OG_LIBC_CALL(sem_trywait, OG_SITE_SEMAPHORE_WAIT);
    if (!og_claim_for(&call, self))
        return pass_unrecorded(&real_sem_trywait, &OG_ARGUMENTS);
    og_thread_state *thread = og_own_state;
    const int result = og_call_real(&real_sem_trywait, &OG_ARGUMENTS);
    if (!result)
        record_success(thread, &call, self);
    /* Python asks in this way whether it holds a lock. */
    else if (is_shared(self) || state_of(self) != TAKEN + thread->number)
        og_note_failed_try(thread, &call, start_recording(thread, self, 0));
    og_release_thread();
    return result;
}

static int wait_at(const og_call_site *call, const og_real_function *real,
                   const og_arguments *arguments, bool has_timeout)
{
    semaphore *self = (semaphore *)arguments->first;
    if (!og_claim_for(call, self))
        return pass_unrecorded(real, arguments);
    og_thread_state *thread = og_own_state;
    const int error = errno;
    if (og_call_real(&real_sem_trywait, arguments) == 0) {
        record_success(thread, call, self);
        og_release_thread();
        return 0;
    }
    errno = error;
    og_wait wait = {call, start_recording(thread, self, 0), .has_timeout = has_timeout};
    og_begin_wait(thread, &wait);
    const int result = og_call_real(real, arguments);
    if (!og_return_from_wait(&wait))
        return result;
    if (!result)
        start_recording(thread, self, 1);
    og_write_end_of_wait(&wait, og_outcome_of(result ? errno : 0));
    og_release_thread();
    return result;
}

#define WRAP_WAIT(function, is_cancellation_point, clock, deadline)                                \
    OG_LIBC_WRAPPER(function)                                                                      \
    {                                                                                              \
        if (!og_is_valid_deadline((clockid_t)(clock), (const void *)(deadline)))                   \
            return og_call_real(&real_##function, &OG_ARGUMENTS);                                  \
        if (is_cancellation_point)                                                                 \
            pthread_testcancel();                                                                  \
        return wait_at(&OG_LIBC_CALL(function, OG_SITE_SEMAPHORE_WAIT), &real_##function,          \
                       &OG_ARGUMENTS, (deadline) != 0);                                            \
    }

/* In glibc, the first two act on a cancellation even if they need not wait. */
WRAP_WAIT(sem_wait, true, CLOCK_REALTIME, 0)
WRAP_WAIT(sem_timedwait, true, CLOCK_REALTIME, b)
WRAP_WAIT(sem_clockwait, false, b, c)
