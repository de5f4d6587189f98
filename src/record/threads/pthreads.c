#include "record/threads/pthreads.h"

#include "record/core/own_memory.h"
#include "record/core/sanitizers.h"
#include "record/core/symbols.h"
#include "record/threads/semaphores.h"
#include "record/threads/shared_objects.h"
#include "record/threads/waits.h"

#include <errno.h>

enum {
    BUCKET_BITS = 10,
    LAUNCHES_AT_ONCE = 64
};

/* One thread of the program. It is kept until another thread gets the same pthread_t. */
typedef struct launch {
    void *(*routine)(void *); /* or C11's, whose result comes in the same register */
    void *argument;
    uint64_t number;
    uint32_t paused_site; /* that has created it in a pause, plus one; or 0 */
    pthread_t id;         /* 0 until it is listed */
    bool is_joined;       /* so its id may now be that of a thread which is not recorded */
    struct launch *next;
} launch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static launch *buckets[1 << BUCKET_BITS];
static launch *spare;
static uint64_t thread_count;
static pthread_t main_thread;

__attribute__((constructor)) static void note_main_thread(void)
{
    main_thread = pthread_self();
}

/* Go's threads wait in system calls of their own. */
__attribute__((constructor)) static void look_for_go(void)
{
    if (og_module_defining("crosscall2").end)
        og_note_gap("the waits of Go's runtime");
}

void og_forget_pthreads(void)
{
    pthread_mutex_init(&lock, NULL);
    if (thread_count)
        memset(buckets, 0, sizeof buckets);
    spare = NULL;
    thread_count = 0;
    note_main_thread();
    og_forget_waiters();
    og_forget_semaphores();
    og_forget_shared_mappings();
}

static void give_back(launch *unused)
{
    unused->number = 0;
    unused->next = spare;
    spare = unused;
}

/* NULL if memory has run out. */
static launch *new_launch(uintptr_t routine, uintptr_t argument)
{
    pthread_mutex_lock(&lock);
    launch *more = spare ? NULL : og_own_alloc(LAUNCHES_AT_ONCE * sizeof *more);
    for (unsigned i = 0; more && i < LAUNCHES_AT_ONCE; i++)
        give_back(&more[i]);
    launch *made = spare;
    if (made) {
        spare = made->next;
        *made = (launch){(void *(*)(void *))routine, (void *)argument, .number = ++thread_count};
    }
    pthread_mutex_unlock(&lock);
    return made;
}

/* The link to the launch with that id, or the NULL at the end of its bucket. */
static launch **find(pthread_t id)
{
    launch **link = &buckets[og_hash_of_object(id) >> (64 - BUCKET_BITS)];
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

/* The thread and its creator both call this, since either may hand the id on first. */
static void list(launch *self, pthread_t id)
{
    if (self->id)
        return;
    launch **link = find(id);
    launch *earlier = *link;
    self->id = id;
    self->next = earlier ? earlier->next : NULL;
    *link = self;
    if (earlier)
        give_back(earlier);
}

static void begin_thread(void *data)
{
    launch *self = data;
    const uint64_t time = og_now();
    pthread_mutex_lock(&lock);
    list(self, pthread_self());
    pthread_mutex_unlock(&lock);
    og_thread_state *thread = og_open_thread(OG_PROGRAM_THREAD);
    if (!thread)
        return;
    thread->start_routine = self->routine;
    og_write_late(thread, self->paused_site ? OG_ENTRY_EARLIER_PTHREAD : OG_ENTRY_PTHREAD_BEGIN,
                  time, self->number, self->paused_site - 1);
}

/* The launch is not given back while its thread lives. */
static void *run(void *data)
{
    const launch *self = data;
    og_on_own_stack(begin_thread, data);
    void *result = self->routine(self->argument);
    /* No tail call: one that the routine makes is known by its returning here. */
    __asm__ volatile("");
    return result;
}

/* The thread stays busy through the real call, so that its entry can be withdrawn. `routine` and
 * `argument` point into `arguments`. */
static int create(const og_call_site *call, const og_real_function *real, og_arguments *arguments,
                  uintptr_t *routine, uintptr_t *argument)
{
    /* A library's constructor may start threads before the recorder's has run. */
    og_bypass_sanitizer();
    if (!og_own_state && !og_busy_depth && *og_is_own_memory && !og_has_open_journal() &&
        og_is_program_call(call->return_address))
        og_is_recording();
    if (!og_claim_for(call, NULL))
        return og_call_real(real, arguments);
    og_thread_state *thread = og_own_state;
    launch *made = new_launch(*routine, *argument);
    if (!made) {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        og_release_thread();
        return og_call_real(real, arguments);
    }
    const uint64_t number = made->number;
    const uint32_t site = og_number_call(thread, call);
    og_record_contended_locks(thread);
    og_write_tentatively(thread, OG_ENTRY_PTHREAD_CREATE, og_now(),
                         (const uint64_t[OG_MAX_ENTRY_FIELDS]){site, number});
    made->paused_site = thread->pause.period.is_pause ? site + 1 : 0;
    *routine = (uintptr_t)run;
    *argument = (uintptr_t)made;
    const int result = og_call_real(real, arguments);
    /* Once the thread has listed itself, it may free the memory that has its id, and end. */
    pthread_mutex_lock(&lock);
    if (result)
        give_back(made);
    else if (made->number == number && !made->id)
        list(made, *(const pthread_t *)arguments->first);
    pthread_mutex_unlock(&lock);
    if (result)
        og_withdraw(thread, OG_ENTRY_PTHREAD_CREATE);
    og_release_thread();
    return result;
}

OG_LIBC_WRAPPER(pthread_create)
{
    og_arguments arguments = OG_ARGUMENTS;
    return create(&OG_LIBC_CALL(pthread_create, OG_SITE_THREAD_CREATE), &real_pthread_create,
                  &arguments, &arguments.third, &arguments.fourth);
}

OG_LIBC_WRAPPER(thrd_create)
{
    og_arguments arguments = OG_ARGUMENTS;
    return create(&OG_LIBC_CALL(thrd_create, OG_SITE_THREAD_CREATE), &real_thrd_create, &arguments,
                  &arguments.second, &arguments.third);
}

/* Claims the thread if the joined one is recorded, and gives its number: 0 for the main thread. */
static bool claim_for_join(const og_call_site *call, pthread_t id, uint64_t *number)
{
    if (!og_claim_for(call, NULL))
        return false;
    pthread_mutex_lock(&lock);
    const launch *joined = *find(id);
    *number = joined && !joined->is_joined ? joined->number : 0;
    pthread_mutex_unlock(&lock);
    if (*number || id == main_thread)
        return true;
    og_release_thread();
    return false;
}

static void note_joined(pthread_t id, uint64_t number)
{
    pthread_mutex_lock(&lock);
    launch *joined = *find(id);
    if (joined && joined->number == number)
        joined->is_joined = true;
    pthread_mutex_unlock(&lock);
}

static int join(const og_call_site *call, const og_real_function *real,
                const og_arguments *arguments, bool has_timeout)
{
    og_wait wait = {call, .has_timeout = has_timeout};
    if (!claim_for_join(call, arguments->first, &wait.object))
        return og_call_real(real, arguments);
    og_begin_wait(og_own_state, &wait);
    const int result = og_call_real(real, arguments);
    og_end_wait(&wait, og_outcome_of(result));
    if (!result)
        note_joined(arguments->first, wait.object);
    return result;
}

#define WRAP_JOIN(function, has_timeout)                                                           \
    OG_LIBC_WRAPPER(function)                                                                      \
    {                                                                                              \
        return join(&OG_LIBC_CALL(function, OG_SITE_THREAD_JOIN), &real_##function, &OG_ARGUMENTS, \
                    has_timeout);                                                                  \
    }

WRAP_JOIN(pthread_join, false)
WRAP_JOIN(pthread_timedjoin_np, c != 0)
WRAP_JOIN(pthread_clockjoin_np, d != 0)
WRAP_JOIN(thrd_join, false)

OG_LIBC_WRAPPER(pthread_tryjoin_np)
{
    const og_call_site call = OG_LIBC_CALL(pthread_tryjoin_np, OG_SITE_THREAD_JOIN);
    uint64_t number = 0;
    const bool is_recorded = claim_for_join(&call, a, &number);
    const int result = og_call_real(&real_pthread_tryjoin_np, &OG_ARGUMENTS);
    if (!is_recorded)
        return result;
    if (!result) {
        og_write_instant_wait(og_own_state, &call, number);
        note_joined(a, number);
    } else if (result == EBUSY) {
        og_note_failed_try(og_own_state, &call, number);
    }
    og_release_thread();
    return result;
}
