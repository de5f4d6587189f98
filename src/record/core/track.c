#include "record/core/track.h"

#include "journal/environment.h"
#include "record/core/kernel_times.h"
#include "record/core/windows.h"

#include <errno.h>
#include <pthread.h>

enum {
    MIN_SAMPLE_NS = 10000000,
    SAMPLES_PER_AGE = 32,
    MAX_TRACKS = 1 << 19 /* a task's name has no room for more */
};

OG_THREAD_LOCAL og_track *og_own_track;

static og_track *_Atomic newest;
static atomic_uint track_count;
static pthread_key_t at_thread_exit;
static pthread_once_t has_key = PTHREAD_ONCE_INIT;

/* A sample is dear, and what comes after the last is lost. So they are a fixed share of the run's
 * length apart. */
static uint64_t next_sample_time(void)
{
    const uint64_t now = og_now();
    return now + OG_MAX((now - og_start_time()) / SAMPLES_PER_AGE, MIN_SAMPLE_NS);
}

typedef struct {
    og_track *track;
    uint64_t time;
} coming_entry;

static bool make_room(const coming_entry *entry)
{
    og_track *track = entry->track;
    if (!track->is_closed && !og_has_room(track))
        og_extend_track(track, OG_MAX(entry->time, track->time));
    track->is_closed |= !og_is_recording();
    if (track->is_closed)
        track->limit = track->at;
    return !track->is_closed;
}

static void sample_preemption(void *data)
{
    og_track *track = data;
    const uint64_t total = og_preempted_time();
    track->next_sample = next_sample_time();
    if (total <= track->preempted || !make_room(&(coming_entry){track, track->time}))
        return;
    og_put_entry(track, OG_ENTRY_PREEMPTED, track->time,
                 (const uint64_t[OG_MAX_ENTRY_FIELDS]){total - track->preempted});
    track->preempted = total;
}

void og_sample_preemption(og_track *track)
{
    og_on_own_stack(sample_preemption, track);
}

static void prepare_entry(void *data)
{
    const coming_entry *entry = data;
    if (og_is_sample_due(entry->track, entry->time))
        sample_preemption(entry->track);
    make_room(entry);
}

bool og_prepare_entry(og_track *track, uint64_t time)
{
    if (!track->is_closed)
        og_on_own_stack(prepare_entry, &(coming_entry){track, time});
    return !track->is_closed;
}

void og_leave_for_now(og_track *track, uint64_t time)
{
    if (!og_may_write(track, time))
        return;
    track->tentative = track->at;
    track->time_before_tentative = track->time;
    og_put_entry(track, OG_ENTRY_LEAVE, time, (const uint64_t[OG_MAX_ENTRY_FIELDS]){0});
    track->tentative_end = track->at;
}

bool og_take_back_entry(og_track *track)
{
    if (!track->tentative || track->tentative_end != track->at || track->is_closed)
        return false;
    __atomic_store_n(track->tentative, OG_ENTRY_NONE, __ATOMIC_RELEASE);
    memset(track->tentative, 0, (size_t)(track->at - track->tentative));
    track->at = track->tentative;
    track->time = track->time_before_tentative;
    track->archive_credit += og_archive_bytes_of_entry(OG_ENTRY_LEAVE);
    track->tentative = NULL;
    return true;
}

/* libgomp starts new threads for each nested team, which would soon be thousands of files. */
static void leave_track(void *data)
{
    og_track *track = data;
    og_own_track = NULL;
    if (track->is_closed)
        return;
    og_sample_preemption(track);
    if (!track->has_initial_task) {
        track->is_vacant = true;
        return;
    }
    og_write_entry(track, OG_ENTRY_THREAD_END, og_now(), 0, 0, 0);
    track->is_closed = true;
    og_close_window(track);
    free(track->sites.slots);
    track->sites = (og_site_cache){0};
}

static void make_key(void)
{
    pthread_key_create(&at_thread_exit, leave_track);
}

static og_track *take_vacant_track(void)
{
    for (og_track *track = newest; track; track = track->older)
        if (track->is_vacant && atomic_exchange(&track->is_vacant, false))
            return track;
    return NULL;
}

static og_track *add_track(void)
{
    og_track *track = NULL;
    const uint32_t number = track_count++;
    if (number < MAX_TRACKS)
        track = calloc(1, sizeof *track);
    if (!track) {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return NULL;
    }
    track->number = number;
    track->current = track->part.host = (uint64_t)number << 32;
    track->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &track->older, track)) {
    }
    return track;
}

/* The first thread has run since the process began. Of any other, nothing is known until now. */
static void begin_initial_task(og_track *track)
{
    uint64_t time = og_start_time();
    if (track->number) {
        time = og_now();
        track->preempted = og_preempted_time();
    }
    track->has_initial_task = true;
    og_write_entry(track, OG_ENTRY_THREAD_BEGIN, time, 0, 0, 0);
}

static void open_track(void *data)
{
    const bool is_worker = *(const bool *)data;
    og_track *track = NULL;
    if (is_worker)
        track = take_vacant_track();
    if (!track)
        track = add_track();
    if (track) {
        track->preempted = 0;
        track->next_sample = next_sample_time();
        if (!is_worker)
            begin_initial_task(track);
        pthread_once(&has_key, make_key);
        pthread_setspecific(at_thread_exit, track);
    }
    og_own_track = track;
}

og_track *og_open_track(bool is_worker)
{
    if (!og_is_recording())
        return NULL;
    og_on_own_stack(open_track, &is_worker);
    return og_own_track;
}

const og_track *og_newest_track(void)
{
    return newest;
}

void og_forget_tracks(void)
{
    if (og_own_track) {
        og_own_track->is_closed = true;
        og_close_window(og_own_track);
    }
    og_own_track = NULL;
    og_forget_windows();
    newest = NULL;
    track_count = 0;
}
