#include "record/track.h"

#include "journal/environment.h"
#include "record/kernel_times.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

enum {
    MIN_WINDOW_BYTES = 64 * 1024, /* a multiple of any page */
    MAX_WINDOW_BYTES = 1024 * 1024,
    MIN_SAMPLE_NS = 10000000,
    SAMPLES_PER_AGE = 32,
    MAX_TRACKS = 1 << 19 /* a task's name has no room for more */
};

OG_THREAD_LOCAL og_track *og_own_track;

static og_track *_Atomic newest;
static atomic_uint track_count;
static pthread_key_t at_thread_exit;
static pthread_once_t has_key = PTHREAD_ONCE_INIT;

static void unmap_window(og_track *track)
{
    if (track->window)
        munmap(track->window, track->window_bytes);
    track->window = track->at = track->limit = track->tentative = NULL;
}

/* The space is reserved first, as a full disk would otherwise kill the program with SIGBUS. Returns
 * 0 or an errno. */
static int move_window(og_track *track)
{
    const uint64_t written = track->window_offset + (uint64_t)(track->at - track->window);
    const uint64_t offset = written - written % (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t bytes = OG_MIN(2 * track->window_bytes + MIN_WINDOW_BYTES, MAX_WINDOW_BYTES);
    char name[16];
    (void)snprintf(name, sizeof name, "%u", track->number);
    const int file = og_open_in_journal(name, O_RDWR, offset + bytes);
    if (file < 0)
        return errno;
    int error = 0;
    do
        error = posix_fallocate(file, (off_t)offset, (off_t)bytes);
    while (error == EINTR);
    uint8_t *window = MAP_FAILED;
    if (!error)
        window = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file,
                      (off_t)offset);
    if (!error && window == MAP_FAILED)
        error = errno;
    close(file);
    if (error)
        return error;
    unmap_window(track);
    track->window = window;
    track->window_offset = offset;
    track->window_bytes = bytes;
    track->at = window + (written - offset);
    track->limit = window + bytes - OG_MAX_ENTRY_BYTES;
    return 0;
}

/* A sample is dear, and what comes after the last is lost. So they are a fixed share of the run's
 * length apart. */
static uint64_t next_sample_time(void)
{
    const uint64_t now = og_now();
    return now + OG_MAX((now - og_start_time()) / SAMPLES_PER_AGE, MIN_SAMPLE_NS);
}

static bool make_room(og_track *track)
{
    if (track->is_closed)
        return false;
    if (og_is_recording() && track->at >= track->limit) {
        const int error = move_window(track);
        if (error)
            og_stop_recording(OG_WRITING_FAILED, error);
    }
    track->is_closed = !og_is_recording();
    if (track->is_closed)
        track->limit = track->at;
    return !track->is_closed;
}

void og_sample_preemption(og_track *track)
{
    const uint64_t total = og_preempted_time();
    track->next_sample = next_sample_time();
    if (total <= track->preempted || !make_room(track))
        return;
    og_put_entry(track, OG_ENTRY_PREEMPTED, track->time,
                 (const uint64_t[OG_MAX_ENTRY_FIELDS]){total - track->preempted});
    track->preempted = total;
}

bool og_prepare_entry(og_track *track, uint64_t time)
{
    if (track->is_closed)
        return false;
    const og_thread_state saved = og_save_thread_state();
    if (og_is_sample_due(track, time))
        og_sample_preemption(track);
    const bool has_room = make_room(track);
    og_restore_thread_state(saved);
    return has_room;
}

void og_leave_for_now(og_track *track, uint64_t time)
{
    if (!og_prepare_entry(track, time))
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
    unmap_window(track);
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

og_track *og_open_track(bool is_worker)
{
    if (!og_is_recording())
        return NULL;
    const og_thread_state saved = og_save_thread_state();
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
    og_restore_thread_state(saved);
    return og_own_track = track;
}

const og_track *og_newest_track(void)
{
    return newest;
}

void og_forget_tracks(void)
{
    if (og_own_track) {
        og_own_track->is_closed = true;
        unmap_window(og_own_track);
    }
    og_own_track = NULL;
    newest = NULL;
    track_count = 0;
}
