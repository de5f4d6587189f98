#include "api/attempt.h"

#include "api/wrap.h"
#include "base/callback_guard.h"
#include "base/io/scratch.h"
#include "base/threads.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

REAL(calloc);
REAL(free);
REAL(malloc);
REAL(pthread_cond_wait);
REAL(pthread_create);
REAL(pthread_join);
REAL(pthread_mutex_lock);
REAL(pthread_mutex_unlock);

enum {
    MAX_LOCKS = 8, /* that one thread holds at once */
    HEADROOM_BYTES = 2 << 20
};

/* A thread of the attempt. */
typedef struct member {
    jmp_buf start;
    pthread_mutex_t *locks[MAX_LOCKS];
    size_t lock_count;

    /* Only a helper has these. */
    void *(*work)(void *);
    void *data;
    pthread_t id;
    bool is_at_work;
    struct member *next;
} member;

static _Thread_local member *self;
static _Atomic og_failure first_failure;
static locale_t attempt_locale;

/* These belong to the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_changed = PTHREAD_COND_INITIALIZER;
static member *helpers; /* that have not been joined */
static bool is_all_released;

bool og_is_attempting(void)
{
    return self;
}

bool og_has_failed(void)
{
    return self && first_failure;
}

void og_note_failure(og_failure failure)
{
    if (!self)
        return;
    real_pthread_mutex_lock(&lock);
    if (!first_failure)
        first_failure = failure;
    pthread_cond_broadcast(&has_changed);
    real_pthread_mutex_unlock(&lock);
}

void og_release_block(void *resource)
{
    real_free(resource);
}

static void end_work(void)
{
    real_pthread_mutex_lock(&lock);
    self->is_at_work = false;
    pthread_cond_broadcast(&has_changed);
    real_pthread_mutex_unlock(&lock);
}

static void stand_still(void)
{
    end_work();
    real_pthread_mutex_lock(&lock);
    while (!is_all_released)
        real_pthread_cond_wait(&has_changed, &lock);
    real_pthread_mutex_unlock(&lock);
}

static bool is_any_helper_at_work(void)
{
    for (const member *helper = helpers; helper; helper = helper->next)
        if (helper->is_at_work)
            return true;
    return false;
}

static void release_everything(void)
{
    real_pthread_mutex_lock(&lock);
    while (is_any_helper_at_work())
        real_pthread_cond_wait(&has_changed, &lock);
    real_pthread_mutex_unlock(&lock);

    /* The locale in use may be in the ledger. */
    uselocale(attempt_locale);
    og_ledger_release_all_but(og_release_block);
    og_scratch_remove(0);
    og_ledger_release_all_but(NULL);

    real_pthread_mutex_lock(&lock);
    is_all_released = true;
    pthread_cond_broadcast(&has_changed);
    real_pthread_mutex_unlock(&lock);
    while (helpers) {
        member *helper = helpers;
        helpers = helper->next;
        real_pthread_join(helper->id, NULL);
        real_free(helper);
    }
    og_forget_helpers();
}

_Noreturn void og_give_up(og_failure failure)
{
    if (!self)
        _exit(failure == OG_LACK_OF_MEMORY ? ENOMEM : ECANCELED);
    og_note_failure(failure);
    jmp_buf *callback_exit = og_callback_exit;
    og_callback_exit = NULL;
    if (callback_exit)
        longjmp(*callback_exit, 1);
    while (self->lock_count)
        real_pthread_mutex_unlock(self->locks[--self->lock_count]);
    if (self->work)
        stand_still();
    else
        release_everything();
    longjmp(self->start, 1);
}

void og_stop_if_failed(void)
{
    if (og_has_failed())
        og_give_up(first_failure);
}

bool og_has_headroom(void)
{
    if (!self)
        return true;
    void *probe = real_malloc(HEADROOM_BYTES);
    if (!probe)
        og_note_failure(OG_LACK_OF_MEMORY);
    real_free(probe);
    return !first_failure;
}

static void give_up_for_lack_of_memory(void)
{
    og_give_up(OG_LACK_OF_MEMORY);
}

og_failure og_attempt(void (*work)(void *data), void *data)
{
    member first = {0};
    self = &first;
    first_failure = OG_NO_FAILURE;
    is_all_released = false;
    attempt_locale = uselocale(NULL);
    og_guards_callbacks = true;
    og_on_out_of_memory(give_up_for_lack_of_memory);
    if (setjmp(first.start) == 0) {
        work(data);
        og_stop_if_failed();
    }
    self = NULL;
    og_ledger_clear();
    return first_failure;
}

void og_disown_attempt(void)
{
    self = NULL;
    og_guards_callbacks = false;
}

bool og_try_to_acquire(void *resource, og_release *release)
{
    const int error = errno;
    if (!self || og_ledger_add(resource, release)) {
        errno = error;
        return true;
    }
    release(resource);
    og_note_failure(OG_LACK_OF_MEMORY);
    errno = ENOMEM;
    return false;
}

void og_acquire(void *resource, og_release *release)
{
    if (!og_try_to_acquire(resource, release))
        og_give_up(OG_LACK_OF_MEMORY);
}

bool og_let_go(void *resource, og_release *release)
{
    return self && og_ledger_remove(resource, release);
}

static void *run_helper(void *data)
{
    self = data;
    uselocale(attempt_locale);
    if (setjmp(self->start))
        return NULL;
    void *result = self->work(self->data);
    end_work();
    return result;
}

/* The caller's handlers must not find themselves on our threads, except to report a crash. */
static sigset_t signals_from_outside(void)
{
    static const int crashes[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < OG_COUNT(crashes); i++)
        sigdelset(&signals, crashes[i]);
    return signals;
}

int og_start_helper(pthread_t *id, const pthread_attr_t *settings, void *(*work)(void *),
                    void *data)
{
    member *helper = real_calloc(1, sizeof *helper);
    if (!helper)
        return EAGAIN;
    *helper = (member){.work = work, .data = data, .is_at_work = true};
    const sigset_t blocked = signals_from_outside();
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    real_pthread_mutex_lock(&lock);
    const int error = real_pthread_create(&helper->id, settings, run_helper, helper);
    if (error) {
        real_free(helper);
    } else {
        *id = helper->id;
        helper->next = helpers;
        helpers = helper;
    }
    real_pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* What points to the helper; to NULL, if there is none. */
static member **link_to(pthread_t id)
{
    member **link = &helpers;
    while (*link && !pthread_equal((*link)->id, id))
        link = &(*link)->next;
    return link;
}

int og_join_helper(pthread_t id, void **result)
{
    real_pthread_mutex_lock(&lock);
    member *helper = *link_to(id);
    while (helper && helper->is_at_work && !first_failure)
        real_pthread_cond_wait(&has_changed, &lock);
    const bool has_ended = helper && !first_failure;
    if (has_ended)
        *link_to(id) = helper->next;
    real_pthread_mutex_unlock(&lock);
    if (!has_ended) {
        og_stop_if_failed();
        return ESRCH;
    }
    const int error = real_pthread_join(id, result);
    real_free(helper);
    return error;
}

void og_note_locked(pthread_mutex_t *mutex)
{
    if (self->lock_count == MAX_LOCKS) {
        real_pthread_mutex_unlock(mutex);
        og_give_up(OG_BROKEN_RULE);
    }
    self->locks[self->lock_count++] = mutex;
}

void og_note_unlocked(const pthread_mutex_t *mutex)
{
    for (size_t i = 0; i < self->lock_count; i++)
        if (self->locks[i] == mutex)
            self->locks[i] = self->locks[--self->lock_count];
}
