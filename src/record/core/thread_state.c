#include "record/core/thread_state.h"

#include "journal/environment.h"
#include "record/core/own_memory.h"
#include "record/core/thread_file.h"
#include "record/processes/origin.h"
#include "record/processes/pipes.h"
#include "record/sampling/sampler.h"
#include "record/threads/held_locks.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

enum {
    MIN_SAMPLE_NS = 10000000,
    SAMPLES_PER_AGE = 32,
    /* Less than these is kept for a later sample. */
    MIN_OFF_CORE_NS = 20000,
    MIN_SLEEP_NS = 100000,
    LONG_PAST_NS = 100000,
    MAX_READING_NS = 100000,
    MAX_READINGS = 3
};

OG_THREAD_LOCAL og_thread_state *og_own_state;
static bool is_own_at_first = true;
bool *og_is_own_memory = &is_own_at_first;

/* Set once the thread is known not to be the main one, or has ended. */
static OG_THREAD_LOCAL bool stays_closed;
static og_thread_state *_Atomic newest;
static atomic_uint thread_count;
static pthread_key_t at_thread_exit;
static pthread_once_t is_prepared = PTHREAD_ONCE_INIT;

/* A sample of preemption is expensive, and preemption after the last sample is lost. So the
 * interval is a fixed fraction of the run's length so far. */
static uint64_t next_sample_time(void)
{
    const uint64_t now = og_now();
    return now + OG_MAX((now - og_start_time()) / SAMPLES_PER_AGE, MIN_SAMPLE_NS);
}

typedef struct {
    og_thread_state *thread;
    uint64_t time;
} coming_entry;

static bool make_room(og_thread_state *thread, uint64_t time)
{
    if (!thread->is_closed && !og_has_room(thread))
        og_extend_file(thread, OG_MAX(time, thread->time));
    thread->is_closed |= !og_is_recording();
    if (thread->is_closed)
        thread->limit = thread->at;
    return !thread->is_closed;
}

static void put_sample(og_thread_state *thread, og_entry_kind kind, uint64_t time, uint64_t first,
                       uint64_t second)
{
    if (make_room(thread, time))
        og_put_entry(thread, kind, time, (const uint64_t[OG_MAX_ENTRY_FIELDS]){first, second});
}

/* Reading its CPU clock often costs a thread its core. The times then do not agree with each other,
 * and are read again. */
static bool read_times(pid_t thread, og_thread_times *times)
{
    for (int tries = 0; tries < MAX_READINGS; tries++) {
        if (!og_read_thread_times(thread, times))
            return false;
        if (og_now() < times->wall + MAX_READING_NS)
            break;
    }
    return true;
}

/* Preemption is dated at the beginning of the stretch that it covers, and sleep at `end`. */
static void sample(og_thread_state *thread, uint64_t end)
{
    og_thread_times now;
    og_thread_times *sampled = &thread->sampled;
    const bool is_own = thread == og_own_state;
    /* The CPU clock is much cheaper to read, and often says that there is nothing to note. */
    if (is_own && og_now() + sampled->cpu < sampled->wall + og_cpu_time() +
                                                thread->unwritten_sleep_ns + MIN_OFF_CORE_NS) {
        thread->sleep_causes = (og_sleep_causes){0};
        return;
    }
    if (!read_times(is_own ? 0 : thread->id, &now))
        return;
    thread->is_often_preempted = now.preempted > now.cpu / 4;
    /* A preemption after `end` is left to the next sample. */
    if (is_own && now.wall > end + MAX_READING_NS) {
        const uint64_t later =
            OG_MIN(now.wall - end, og_saturating_sub(now.preempted, sampled->preempted));
        now.preempted -= later;
        now.wall -= later;
    }
    if (now.preempted > sampled->preempted) {
        const uint64_t preempted = now.preempted - sampled->preempted;
        put_sample(thread, OG_ENTRY_PREEMPTED, thread->time, preempted, 0);
        sampled->preempted += preempted;
        sampled->wall += preempted;
    }
    const uint64_t asleep = og_saturating_sub(now.wall, sampled->wall + now.cpu - sampled->cpu);
    thread->unwritten_sleep_ns = asleep < MIN_SLEEP_NS ? asleep : 0;
    if (asleep >= MIN_SLEEP_NS) {
        put_sample(thread, OG_ENTRY_ASLEEP, end, asleep, og_take_pipe_share(thread, asleep));
        *sampled = now;
    }
    thread->sleep_causes = (og_sleep_causes){0};
}

/* A program may bind its threads at any time, so this is checked as often as a regular sample. */
static void check_binding(og_thread_state *thread)
{
    const og_core_set cores = og_own_cores();
    if (memcmp(&cores, &thread->cores, sizeof cores) != 0 && make_room(thread, thread->time))
        og_put_entry(thread, OG_ENTRY_BINDING, thread->time,
                     (const uint64_t[OG_MAX_ENTRY_FIELDS]){cores.first, cores.last, cores.count,
                                                           og_count_available_cores()});
    thread->cores = cores;
    thread->next_binding_check = thread->next_sample;
}

static void begin_sampling(og_thread_state *thread)
{
    while (atomic_exchange(&thread->is_sampled, true))
        sched_yield();
}

static void prepare_entry(void *data)
{
    const coming_entry *entry = data;
    og_thread_state *thread = entry->thread;
    begin_sampling(thread);
    if (og_is_sample_due(thread, entry->time)) {
        thread->next_sample = next_sample_time();
        thread->sample_time = entry->time;
        if (entry->time >= thread->next_binding_check)
            check_binding(thread);
        sample(thread, entry->time);
    }
    make_room(thread, entry->time);
    og_note_entry_time(entry->time);
    thread->is_sampled = false;
}

bool og_prepare_entry(og_thread_state *thread, uint64_t time)
{
    if (!thread->is_closed)
        og_on_own_stack(prepare_entry, &(coming_entry){thread, time});
    return !thread->is_closed;
}

void og_sample_preemption(og_thread_state *thread)
{
    if (og_is_paused(thread))
        return;
    /* No later sample may come to note a preemption within this one. */
    for (int tries = 0; tries < MAX_READINGS; tries++) {
        const uint64_t time = og_now();
        thread->next_sample = 0;
        if (!og_prepare_entry(thread, time) || og_now() < time + MAX_READING_NS)
            break;
    }
}

/* A thread that sleeps outside the recorder is not writing, and when it wakes it will see that its
 * next entry must take the slow path. */
static void sample_sleepers(void *unused)
{
    (void)unused;
    for (og_thread_state *thread = newest; thread; thread = thread->older) {
        if (thread == og_own_state || thread->role == OG_RUNTIME_THREAD || !thread->id ||
            atomic_exchange(&thread->is_sampled, true))
            continue;
        thread->next_sample = 0;
        const uint64_t now = og_now();
        if (thread->id && og_is_asleep(thread->id) && !*thread->busy_depth &&
            !thread->pause.period.is_pause && og_period_at(now).start == thread->pause.period.start)
            sample(thread, now);
        thread->is_sampled = false;
    }
}

void og_sample_all_threads(void)
{
    if (og_busy_depth || !*og_is_own_memory || !og_has_open_journal())
        return;
    if (og_own_state)
        og_sample_preemption(og_own_state);
    og_on_own_stack(sample_sleepers, NULL);
}

static void make_room_late(void *data)
{
    const coming_entry *entry = data;
    begin_sampling(entry->thread);
    make_room(entry->thread, entry->time);
    entry->thread->is_sampled = false;
}

bool og_make_room(og_thread_state *thread, uint64_t time)
{
    if (!thread->is_closed)
        og_on_own_stack(make_room_late, &(coming_entry){thread, time});
    return !thread->is_closed;
}

/* The kernel does not tell when a thread was preempted or asleep, so what it has been since its
 * last sample is left out. The entry keeps all later ones from having a time before the window. */
static void start_window(void *data)
{
    const coming_entry *start = data;
    og_thread_state *thread = start->thread;
    begin_sampling(thread);
    put_sample(thread, OG_ENTRY_PREEMPTED, start->time, 0, 0);
    if (thread->sampled.wall < start->time) {
        read_times(0, &thread->sampled);
        thread->unwritten_sleep_ns = 0;
        thread->sleep_causes = (og_sleep_causes){0};
    }
    thread->next_sample = 0;
    thread->is_sampled = false;
}

void og_sample_window_start(og_thread_state *thread, uint64_t time)
{
    og_on_own_stack(start_window, &(coming_entry){thread, time});
}

/* All the time since the end may have been preemption, or sleep. */
static void end_window(void *data)
{
    const coming_entry *end = data;
    og_thread_state *thread = end->thread;
    og_thread_times now;
    begin_sampling(thread);
    if (thread->sampled.wall < end->time && read_times(0, &now)) {
        const og_thread_times *last = &thread->sampled;
        const uint64_t later = og_saturating_sub(now.wall, end->time);
        const uint64_t preempted = og_saturating_sub(now.preempted, last->preempted);
        const uint64_t asleep =
            og_saturating_sub(end->time, last->wall + now.cpu - last->cpu + preempted);
        if (preempted > later)
            put_sample(thread, OG_ENTRY_PREEMPTED, thread->time, preempted - later, 0);
        if (asleep >= MIN_SLEEP_NS)
            put_sample(thread, OG_ENTRY_ASLEEP, end->time - 1, asleep,
                       og_take_pipe_share(thread, asleep));
    }
    thread->is_sampled = false;
}

void og_sample_window_end(og_thread_state *thread, uint64_t time)
{
    og_on_own_stack(end_window, &(coming_entry){thread, time});
}

void og_write_late(og_thread_state *thread, og_entry_kind kind, uint64_t time, uint64_t first,
                   uint64_t second)
{
    if (og_is_paused_at(thread, time) || !og_is_sample_due(thread, time) ||
        og_now() - time < LONG_PAST_NS) {
        og_write_entry(thread, kind, time, first, second, 0);
        return;
    }
    og_begin_busy();
    if (og_make_room(thread, time))
        og_put_entry(thread, kind, time, (const uint64_t[OG_MAX_ENTRY_FIELDS]){first, second});
    thread->next_sample = 0;
    og_end_busy();
}

void og_write_tentatively(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                          const uint64_t fields[OG_MAX_ENTRY_FIELDS])
{
    og_begin_busy();
    if (!(og_has_windows && og_write_if_paused(thread, kind, time, fields)) &&
        og_may_write(thread, time)) {
        thread->tentative = thread->at;
        thread->time_before_tentative = thread->time;
        thread->tentative_field = fields[0];
        og_put_entry(thread, kind, time, fields);
        thread->tentative_end = thread->at;
    }
    og_end_busy();
}

void og_leave_tentatively(og_thread_state *thread, uint64_t time)
{
    og_write_tentatively(thread, OG_ENTRY_LEAVE, time, (const uint64_t[OG_MAX_ENTRY_FIELDS]){0});
}

static bool withdraw(og_thread_state *thread, og_entry_kind kind, bool is_cancelled)
{
    og_begin_busy();
    const bool is_last = thread->next_sample && thread->tentative &&
                         thread->tentative_end == thread->at && !thread->is_closed &&
                         *thread->tentative == kind &&
                         (kind != OG_ENTRY_LEAVE || thread->tentative_field == is_cancelled);
    if (is_last) {
        __atomic_store_n(thread->tentative, OG_ENTRY_NONE, __ATOMIC_RELEASE);
        memset(thread->tentative, 0, (size_t)(thread->at - thread->tentative));
        thread->at = thread->tentative;
        thread->time = thread->time_before_tentative;
        thread->archive_credit += og_archive_bytes_of_entry(kind);
        thread->tentative = NULL;
    }
    og_end_busy();
    return is_last;
}

bool og_withdraw(og_thread_state *thread, og_entry_kind kind)
{
    return withdraw(thread, kind, false);
}

bool og_withdraw_cancelled_leave(og_thread_state *thread)
{
    return withdraw(thread, OG_ENTRY_LEAVE, true);
}

/* The state and the file are kept for reuse. A program may start threads by the hundred thousand,
 * and libgomp starts new ones for each nested team. */
static void end_thread(void *data)
{
    og_thread_state *thread = data;
    og_stop_sampling_thread();
    og_end_locks_of_thread(thread);
    og_sample_preemption(thread);
    if (thread->role != OG_RUNTIME_THREAD)
        og_write_entry(thread, OG_ENTRY_THREAD_END, og_now(), 0, 0, 0);
    begin_sampling(thread);
    thread->id = 0;
    thread->is_sampled = false;
    og_own_state = NULL;
    stays_closed = true;
    /* A thread that ends inside a team leaves that open. */
    if (thread->role == OG_INITIAL_THREAD || (thread->role == OG_PROGRAM_THREAD && thread->depth)) {
        thread->is_closed = true;
        og_unmap_file(thread);
        og_empty_site_cache(&thread->sites);
    }
    thread->is_vacant = !thread->is_closed;
}

/* Destructors of keys run after those of thread_local objects, in rounds. A pthread ends in the
 * last round but one, since the sanitizers end it in the last. */
static void end_at_thread_exit(void *data)
{
    static OG_THREAD_LOCAL unsigned round;
    const og_thread_state *thread = og_own_state;
    if (!thread || !*og_is_own_memory)
        return;
    if (thread->role == OG_PROGRAM_THREAD && ++round < PTHREAD_DESTRUCTOR_ITERATIONS - 1)
        pthread_setspecific(at_thread_exit, data);
    else
        og_on_own_stack(end_thread, og_own_state);
}

static void prepare_process(void)
{
    pthread_key_create(&at_thread_exit, end_at_thread_exit);
    bool *page = og_own_alloc(sizeof *page);
    if (page && madvise(page, sizeof *page, MADV_WIPEONFORK) == 0) {
        *page = true;
        og_is_own_memory = page;
    }
}

static og_thread_state *take_vacant_state(og_thread_role role)
{
    for (og_thread_state *thread = newest; thread; thread = thread->older)
        if (thread->role == role && thread->is_vacant && atomic_exchange(&thread->is_vacant, false))
            return thread;
    return NULL;
}

static og_thread_state *add_state(og_thread_role role)
{
    const uint32_t number = thread_count++;
    og_thread_state *thread = number < OG_MAX_THREADS ? og_own_alloc(sizeof *thread) : NULL;
    if (!thread) {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return NULL;
    }
    thread->number = number;
    thread->role = role;
    thread->current = thread->implicit_task.id = (uint64_t)number << 32;
    thread->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &thread->older, thread)) {
    }
    return thread;
}

/* The first thread has run since the process began. Any other thread is known only from now on. */
static void begin_initial_task(og_thread_state *thread)
{
    if (!thread->number)
        thread->sampled = (og_thread_times){og_start_time(), og_own_origin()->cpu_ns,
                                            og_own_origin()->preempted_ns};
    og_write_entry(thread, OG_ENTRY_THREAD_BEGIN, thread->sampled.wall, 0, 0, 0);
}

static void open_thread(void *data)
{
    const og_thread_role role = *(const og_thread_role *)data;
    og_thread_state *thread = take_vacant_state(role);
    if (!thread)
        thread = add_state(role);
    if (!thread)
        return;
    og_own_state = thread;
    og_read_thread_times(0, &thread->sampled);
    /* A worker's preemption counts from its start. */
    if (role == OG_RUNTIME_THREAD) {
        thread->sampled.wall -= thread->sampled.preempted;
        thread->sampled.preempted = 0;
    }
    thread->next_sample = next_sample_time();
    thread->sleep_causes = (og_sleep_causes){0};
    thread->unwritten_sleep_ns = thread->next_binding_check = 0;
    thread->is_in_wait = false;
    thread->busy_depth = &og_busy_depth;
    thread->id = og_thread_id();
    if (role == OG_INITIAL_THREAD)
        begin_initial_task(thread);
    pthread_once(&is_prepared, prepare_process);
    pthread_setspecific(at_thread_exit, thread);
    og_sample_thread(thread);
}

og_thread_state *og_open_thread(og_thread_role role)
{
    if (!og_is_recording())
        return NULL;
    og_on_own_stack(open_thread, &role);
    return og_own_state;
}

og_thread_state *og_open_main_thread(void)
{
    if (stays_closed || !og_has_open_journal())
        return NULL;
    stays_closed = og_thread_id() != getpid();
    return stays_closed || !og_owns_journal() ? NULL : og_open_thread(OG_INITIAL_THREAD);
}

og_thread_state *og_newest_thread(void)
{
    return newest;
}

void og_forget_threads(void)
{
    if (og_own_state) {
        og_own_state->is_closed = true;
        og_unmap_file(og_own_state);
    }
    og_own_state = NULL;
    stays_closed = false;
    *og_is_own_memory = true;
    og_forget_thread_files();
    newest = NULL;
    thread_count = 0;
}
