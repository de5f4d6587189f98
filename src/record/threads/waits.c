#include "record/threads/waits.h"

#include "record/sampling/sampler.h"

#include <errno.h>
#include <sys/resource.h>

enum {
    /* The gap between two failed tries is waiting if it is very short, or if the thread sleeps for
     * most of it. */
    MAX_SPIN_GAP_NS = 2000,
    MAX_SLEEP_GAP_NS = 20000000,
    MAX_CPU_IN_SLEEP_NS = 50000,
    MAX_CPU_IN_YIELD_NS = 10000, /* or in a gap in which it is preempted */
    TRIES_BEFORE_WAIT = 3
};

/* glibc's older kind of cleanup handler, which its own waits use. Unlike pthread_cleanup_push, it
 * takes no setjmp, and a longjmp runs it too. */
void push_cleanup(struct _pthread_cleanup_buffer *buffer, void (*run)(void *),
                  void *data) __asm__("_pthread_cleanup_push");
void pop_cleanup(struct _pthread_cleanup_buffer *buffer, int runs) __asm__("_pthread_cleanup_pop");

/* The thread's last run of failed tries. */
static OG_THREAD_LOCAL struct {
    uint64_t object;
    uint64_t time, cpu;  /* of the last try */
    uint64_t entry_time; /* of the last entry then */
    long sleeps;
    unsigned count;
} polling;

static void write_wait(og_thread_state *thread, const og_wait *wait, uint64_t time)
{
    og_write_tentatively(thread, OG_ENTRY_WAIT, time,
                         (const uint64_t[OG_MAX_ENTRY_FIELDS]){wait->site, wait->object,
                                                               wait->has_timeout, wait->detail});
}

static og_thread_state *claim_again(og_wait *wait)
{
    og_remove_waiter(wait->slot);
    wait->thread->is_in_wait = wait->is_nested;
    /* A signal handler may have forked. */
    return og_own_state == wait->thread ? og_claim_thread() : NULL;
}

static void abandon(void *data)
{
    if (!claim_again(data))
        return;
    og_write_end_of_wait(data, OG_GAVE_UP);
    og_release_thread();
}

void og_begin_wait(og_thread_state *thread, og_wait *wait)
{
    wait->thread = thread;
    wait->site = og_number_call(thread, wait->call);
    og_held_lock *mutex = og_find_held_lock(thread, wait->mutex.address);
    wait->mutex = mutex ? *mutex : (og_held_lock){0};
    if (mutex)
        og_drop_lock(thread, mutex);
    og_record_held_locks(thread);
    write_wait(thread, wait, og_event_time());
    wait->slot = og_add_waiter(wait->object);
    wait->is_nested = thread->is_in_wait;
    thread->is_in_wait = true;
    push_cleanup(&wait->cleanup, abandon, wait);
    og_release_thread();
}

og_thread_state *og_return_from_wait(og_wait *wait)
{
    pop_cleanup(&wait->cleanup, false);
    return claim_again(wait);
}

static void take_mutex_again(og_thread_state *thread, og_held_lock *mutex, uint64_t time)
{
    if (!og_is_contended(mutex->name)) {
        mutex->site = OG_NONE;
    } else {
        if (mutex->site == OG_NONE)
            mutex->site = og_number_past_acquisition(thread, mutex);
        og_write_acquisition(thread, mutex, time);
    }
    og_hold_lock(thread, mutex);
}

void og_write_end_of_wait(og_wait *wait, og_outcome outcome)
{
    const uint64_t time = og_event_time();
    if (outcome != OG_REFUSED || !og_withdraw(wait->thread, OG_ENTRY_WAIT))
        og_leave(wait->thread, time, outcome != OG_SUCCEEDED);
    if (wait->mutex.address)
        take_mutex_again(wait->thread, &wait->mutex, time);
}

void og_end_wait(og_wait *wait, og_outcome outcome)
{
    if (!og_return_from_wait(wait))
        return;
    og_write_end_of_wait(wait, outcome);
    og_release_thread();
}

static long count_sleeps(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Whether the thread has only waited since its last try at this object. */
static bool is_still_polling(const og_thread_state *thread, uint64_t object)
{
    const uint64_t gap = og_now() - polling.time;
    if (polling.object != object || polling.entry_time != thread->time || gap > MAX_SLEEP_GAP_NS)
        return false;
    /* The first try has not asked the kernel, which is slow. */
    if (gap <= MAX_SPIN_GAP_NS || polling.count == 1)
        return true;
    const uint64_t cpu = og_cpu_time() - polling.cpu;
    return cpu <= gap / 2 &&
           cpu <= (count_sleeps() == polling.sleeps ? MAX_CPU_IN_YIELD_NS : MAX_CPU_IN_SLEEP_NS);
}

void og_note_failed_try(og_thread_state *thread, const og_call_site *call, uint64_t object)
{
    if (og_is_paused(thread))
        return;
    if (!is_still_polling(thread, object))
        polling.count = 0;
    if (polling.count >= TRIES_BEFORE_WAIT && !og_withdraw_cancelled_leave(thread))
        polling.count = 0;
    polling.object = object;
    if (polling.count < TRIES_BEFORE_WAIT && ++polling.count == TRIES_BEFORE_WAIT) {
        const og_wait wait = {
            .object = object, .has_timeout = true, .site = og_number_call(thread, call)};
        og_record_held_locks(thread);
        write_wait(thread, &wait, polling.time);
    }
    if (polling.count == TRIES_BEFORE_WAIT) {
        og_has_polled = true;
        if (call->kind == OG_SITE_MUTEX || call->kind == OG_SITE_READ_LOCK)
            og_note_contention(object, polling.time);
        og_write_tentatively(thread, OG_ENTRY_LEAVE, og_now(),
                             (const uint64_t[OG_MAX_ENTRY_FIELDS]){true});
    }
    if (polling.count > 1) {
        polling.sleeps = count_sleeps();
        polling.cpu = og_cpu_time();
    }
    polling.entry_time = thread->time;
    polling.time = og_now();
}

bool og_resume_polling(og_thread_state *thread, uint64_t object)
{
    if (polling.object != object)
        return false;
    const bool is_waiting = polling.count == TRIES_BEFORE_WAIT &&
                            is_still_polling(thread, object) && og_withdraw_cancelled_leave(thread);
    polling.object = 0;
    return is_waiting;
}

void og_write_instant_wait(og_thread_state *thread, const og_call_site *call, uint64_t object)
{
    if (og_resume_polling(thread, object)) {
        og_leave(thread, og_now(), false);
        return;
    }
    const uint32_t site = og_number_call(thread, call);
    og_record_contended_locks(thread);
    const uint64_t time = og_now();
    og_write_entry(thread, OG_ENTRY_WAIT, time, site, object, false);
    og_leave(thread, time, false);
}

void og_write_signal(og_thread_state *thread, const og_call_site *call, uint64_t object,
                     uint64_t count)
{
    const uint32_t site = og_number_call(thread, call);
    og_record_contended_locks(thread);
    og_write_tentatively(thread, OG_ENTRY_SIGNAL, og_event_time(),
                         (const uint64_t[OG_MAX_ENTRY_FIELDS]){site, object, count});
}

/* thrd_timedout has the value of EINTR. */
og_outcome og_outcome_of(int result)
{
    if (!result || result == EOWNERDEAD)
        return OG_SUCCEEDED;
    return result == ETIMEDOUT || result == EINTR ? OG_GAVE_UP : OG_REFUSED;
}

bool og_is_valid_deadline(clockid_t clock, const struct timespec *deadline)
{
    const long ns_per_second = 1000000000;
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) &&
           (!deadline || (deadline->tv_nsec >= 0 && deadline->tv_nsec < ns_per_second));
}
