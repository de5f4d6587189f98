#include "record/core/windows.h"

#include "record/core/folder.h"
#include "record/core/room.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* In the archive, a thread has two files and some definitions. */
    ARCHIVE_BYTES_OF_THREAD = 9 * 1024,
    FILES_OF_THREAD = 3
};

/* One growth of a thread's file. */
typedef struct {
    og_track *track;
    uint64_t old_size;
    uint64_t time;       /* of the entry that needed it */
    uint64_t room_taken; /* by the process, afterwards */
} growth;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static growth *growths;
static size_t growth_count;

static uint64_t page_bytes(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint64_t bytes_written(const og_track *track)
{
    return track->window_offset + (uint64_t)(track->at - track->window);
}

static int open_file_of(const og_track *track, uint64_t size)
{
    char name[16];
    (void)snprintf(name, sizeof name, "%u", track->number);
    return og_open_in_journal(name, O_RDWR | O_CREAT, size);
}

static void unmap_window(og_track *track)
{
    if (track->window)
        munmap(track->window, track->window_bytes);
    track->window = track->at = track->limit = track->tentative = NULL;
}

void og_close_window(og_track *track)
{
    og_begin_file_work(false);
    unmap_window(track);
    og_end_file_work();
}

/* Returns 0 or an errno. */
static int note_growth(og_track *track, uint64_t size, uint64_t time)
{
    pthread_mutex_lock(&lock);
    growth *list = growths;
    if (!(growth_count & (growth_count - 1)))
        list = reallocarray(growths, 2 * growth_count + 1, sizeof *list);
    if (list) {
        growths = list;
        growths[growth_count++] = (growth){track, track->file_bytes, time, og_room_taken()};
        og_count_thread_files(!track->file_bytes, (int64_t)(size - track->file_bytes));
        track->file_bytes = size;
    }
    pthread_mutex_unlock(&lock);
    return list ? 0 : ENOMEM;
}

/* The space is reserved first, as a full disk would otherwise kill the program with SIGBUS. Returns
 * 0 or an errno. */
static int map_window(og_track *track, uint64_t offset, uint64_t bytes, uint64_t time)
{
    const int file = open_file_of(track, offset + bytes);
    if (file < 0)
        return errno;
    int error = posix_fallocate(file, (off_t)offset, (off_t)bytes);
    if (!error)
        error = note_growth(track, offset + bytes, time);
    uint8_t *window = MAP_FAILED;
    if (!error)
        window = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file,
                      (off_t)offset);
    if (!error && window == MAP_FAILED)
        error = errno;
    /* A failed posix_fallocate may keep what it has got. */
    if (error && ftruncate(file, (off_t)track->file_bytes) != 0)
        error = errno;
    close(file);
    if (error)
        return error;
    const uint64_t written = bytes_written(track);
    unmap_window(track);
    track->window = window;
    track->window_offset = offset;
    track->window_bytes = bytes;
    track->at = window + (written - offset);
    track->limit = window + bytes - OG_MAX_ENTRY_BYTES;
    return 0;
}

/* An event in the archive has the entry's numbers, and og_archive_bytes_of_entry beyond those. So
 * each byte of the journal counts twice. */
static int extend(og_track *track, uint64_t time)
{
    const uint64_t page = page_bytes();
    const uint64_t written = bytes_written(track);
    const uint64_t bytes = og_window_bytes(written, page);
    const uint64_t offset = written / page * page;
    const uint64_t added = track->at >= track->limit ? offset + bytes - track->file_bytes : 0;
    const uint64_t credit = track->archive_credit <= 0 ? bytes / 2 : 0;
    if (!og_take_room(added, added + credit + (track->file_bytes ? 0 : ARCHIVE_BYTES_OF_THREAD)) ||
        (!track->file_bytes && !og_take_files(FILES_OF_THREAD))) {
        og_stop_at_limit();
        return 0;
    }
    track->archive_credit += (int64_t)credit;
    return added ? map_window(track, offset, bytes, time) : 0;
}

void og_extend_track(og_track *track, uint64_t time)
{
    og_begin_file_work(false);
    const int error = og_is_recording() ? extend(track, time) : 0;
    og_end_file_work();
    if (error)
        og_fail_to_write(error);
}

/* The file's thread may be writing right now, so its window becomes plain memory first. One more
 * page stays, with the entry that tells a reader that the end has come. */
static void cut_file(og_track *track, uint64_t old_size)
{
    const uint64_t size = old_size + page_bytes();
    if (size >= track->file_bytes ||
        (track->window && mmap(track->window, track->window_bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED))
        return;
    const int file = open_file_of(track, 0);
    if (file < 0)
        return;
    og_count_thread_files(0, -(int64_t)(track->file_bytes - size));
    if (ftruncate(file, (off_t)size) == 0)
        track->file_bytes = size;
    close(file);
}

/* What the journal has got was all that there was. It keeps as much as fits into half of that, with
 * its archive. */
static void give_room_back(void)
{
    size_t kept = 0;
    uint64_t end = 0;
    for (; kept < growth_count; kept++) {
        if (growths[kept].time > end)
            end = growths[kept].time;
        if (growths[kept].room_taken > og_room_written() / 2 && growths[kept].old_size)
            break;
    }
    if (kept < growth_count)
        og_move_end_back(end - 1);
    /* A thread that was held up grows its file late, for an entry from before that end. */
    for (size_t i = kept; i < growth_count; i++)
        if (growths[i].time >= end)
            cut_file(growths[i].track, growths[i].old_size);
}

void og_fail_to_write(int error)
{
    if (!og_stop_recording(OG_WRITING_FAILED, error) || (error != ENOSPC && error != EDQUOT))
        return;
    og_begin_file_work(true);
    give_room_back();
    og_end_file_work();
}

void og_forget_windows(void)
{
    pthread_mutex_init(&lock, NULL);
    growths = NULL;
    growth_count = 0;
}
