#include "record/core/thread_state.h"

#include "journal/environment.h"
#include "record/core/kernel_times.h"
#include "record/core/thread_file.h"

#include <errno.h>
#include <pthread.h>

enum {
    MIN_SAMPLE_NS = 10000000,
    SAMPLES_PER_AGE = 32,
    MAX_THREADS = 1 << 19 /* a task's id has no bits for more */
};

OG_THREAD_LOCAL og_thread_state *og_own_state;

static og_thread_state *_Atomic newest;
static atomic_uint thread_count;
static pthread_key_t at_thread_exit;
static pthread_once_t has_key = PTHREAD_ONCE_INIT;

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

static bool make_room(const coming_entry *entry)
{
    og_thread_state *thread = entry->thread;
    if (!thread->is_closed && !og_has_room(thread))
        og_extend_file(thread, OG_MAX(entry->time, thread->time));
    thread->is_closed |= !og_is_recording();
    if (thread->is_closed)
        thread->limit = thread->at;
    return !thread->is_closed;
}

static void sample_preemption(void *data)
{
    og_thread_state *thread = data;
    const uint64_t total = og_preempted_time();
    thread->next_sample = next_sample_time();
    if (total <= thread->preempted || !make_room(&(coming_entry){thread, thread->time}))
        return;
    og_put_entry(thread, OG_ENTRY_PREEMPTED, thread->time,
                 (const uint64_t[OG_MAX_ENTRY_FIELDS]){total - thread->preempted});
    thread->preempted = total;
}

void og_sample_preemption(og_thread_state *thread)
{
    og_on_own_stack(sample_preemption, thread);
}

static void prepare_entry(void *data)
{
    const coming_entry *entry = data;
    if (og_is_sample_due(entry->thread, entry->time))
        sample_preemption(entry->thread);
    make_room(entry);
}

bool og_prepare_entry(og_thread_state *thread, uint64_t time)
{
    if (!thread->is_closed)
        og_on_own_stack(prepare_entry, &(coming_entry){thread, time});
    return !thread->is_closed;
}

void og_leave_tentatively(og_thread_state *thread, uint64_t time)
{
    if (!og_may_write(thread, time))
        return;
    thread->tentative = thread->at;
    thread->time_before_tentative = thread->time;
    og_put_entry(thread, OG_ENTRY_LEAVE, time, (const uint64_t[OG_MAX_ENTRY_FIELDS]){0});
    thread->tentative_end = thread->at;
}

bool og_withdraw_leave(og_thread_state *thread)
{
    if (!thread->tentative || thread->tentative_end != thread->at || thread->is_closed)
        return false;
    __atomic_store_n(thread->tentative, OG_ENTRY_NONE, __ATOMIC_RELEASE);
    memset(thread->tentative, 0, (size_t)(thread->at - thread->tentative));
    thread->at = thread->tentative;
    thread->time = thread->time_before_tentative;
    thread->archive_credit += og_archive_bytes_of_entry(OG_ENTRY_LEAVE);
    thread->tentative = NULL;
    return true;
}

/* At a thread's exit. A worker's state and file are kept for reuse, because libgomp starts new
 * threads for each nested team, which would soon make thousands of files. */
static void end_thread(void *data)
{
    og_thread_state *thread = data;
    og_own_state = NULL;
    if (thread->is_closed)
        return;
    og_sample_preemption(thread);
    if (!thread->has_initial_task) {
        thread->is_vacant = true;
        return;
    }
    og_write_entry(thread, OG_ENTRY_THREAD_END, og_now(), 0, 0, 0);
    thread->is_closed = true;
    og_unmap_file(thread);
    free(thread->sites.slots);
    thread->sites = (og_site_cache){0};
}

static void make_key(void)
{
    pthread_key_create(&at_thread_exit, end_thread);
}

static og_thread_state *take_vacant_state(void)
{
    for (og_thread_state *thread = newest; thread; thread = thread->older)
        if (thread->is_vacant && atomic_exchange(&thread->is_vacant, false))
            return thread;
    return NULL;
}

static og_thread_state *add_state(void)
{
    const uint32_t number = thread_count++;
    og_thread_state *thread = number < MAX_THREADS ? calloc(1, sizeof *thread) : NULL;
    if (!thread) {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return NULL;
    }
    thread->number = number;
    thread->current = thread->implicit_task.id = (uint64_t)number << 32;
    thread->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &thread->older, thread)) {
    }
    return thread;
}

/* The first thread has run since the process began. Any other thread is known only from now on. */
static void begin_initial_task(og_thread_state *thread)
{
    uint64_t time = og_start_time();
    if (thread->number) {
        time = og_now();
        thread->preempted = og_preempted_time();
    }
    thread->has_initial_task = true;
    og_write_entry(thread, OG_ENTRY_THREAD_BEGIN, time, 0, 0, 0);
}

static void open_thread(void *data)
{
    const bool is_worker = *(const bool *)data;
    og_thread_state *thread = is_worker ? take_vacant_state() : NULL;
    if (!thread)
        thread = add_state();
    if (thread) {
        thread->preempted = 0;
        thread->next_sample = next_sample_time();
        if (!is_worker)
            begin_initial_task(thread);
        pthread_once(&has_key, make_key);
        pthread_setspecific(at_thread_exit, thread);
    }
    og_own_state = thread;
}

og_thread_state *og_open_thread(bool is_worker)
{
    if (!og_is_recording())
        return NULL;
    og_on_own_stack(open_thread, &is_worker);
    return og_own_state;
}

const og_thread_state *og_newest_thread(void)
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
    og_forget_thread_files();
    newest = NULL;
    thread_count = 0;
}
