#include "record/core/thread_file.h"

#include "record/core/disk_budget.h"
#include "record/core/folder.h"
#include "record/core/own_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* In the archive, a thread has two files and some definitions. */
    ARCHIVE_BYTES_OF_THREAD = 9 * 1024,
    FILES_OF_THREAD = 3,
    FIRST_GROWTHS = 128
};

/* One growth of a thread's file. */
typedef struct {
    og_thread_state *thread;
    uint64_t old_size;
    uint64_t time;           /* of the entry that needed it */
    uint64_t reserved_bytes; /* by the process, afterwards */
} growth;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static growth *growths;
static size_t growth_count, max_growths;

static uint64_t page_bytes(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint64_t bytes_written(const og_thread_state *thread)
{
    return thread->mapping_offset + (uint64_t)(thread->at - thread->mapping);
}

static int open_file_of(const og_thread_state *thread, uint64_t size)
{
    char name[16];
    (void)snprintf(name, sizeof name, "%u", thread->number);
    return og_open_in_journal(name, O_RDWR | O_CREAT, size);
}

static void unmap(og_thread_state *thread)
{
    if (thread->mapping)
        munmap(thread->mapping, thread->mapping_bytes);
    thread->mapping = thread->at = thread->limit = thread->tentative = NULL;
    thread->pause.count = 0;
}

void og_unmap_file(og_thread_state *thread)
{
    og_lock_files(false);
    unmap(thread);
    og_unlock_files();
}

/* Returns 0 or an errno. */
static int note_growth(og_thread_state *thread, uint64_t size, uint64_t time)
{
    pthread_mutex_lock(&lock);
    growth *list = growths;
    if (growth_count == max_growths) {
        const size_t max = 2 * max_growths + FIRST_GROWTHS;
        list = og_own_alloc(max * sizeof *list);
        if (list && growths) {
            memcpy(list, growths, growth_count * sizeof *list);
            og_own_free(growths, max_growths * sizeof *list);
        }
        max_growths = list ? max : max_growths;
    }
    if (list) {
        growths = list;
        growths[growth_count++] = (growth){thread, thread->file_bytes, time, og_reserved_bytes()};
        og_count_thread_files(!thread->file_bytes, (int64_t)(size - thread->file_bytes));
        thread->file_bytes = size;
    }
    pthread_mutex_unlock(&lock);
    return list ? 0 : ENOMEM;
}

/* The space is reserved first, as a full disk would otherwise kill the program with SIGBUS. Returns
 * 0 or an errno. */
static int map_next_part(og_thread_state *thread, uint64_t offset, uint64_t bytes, uint64_t time)
{
    const int file = open_file_of(thread, offset + bytes);
    if (file < 0)
        return errno;
    int error = posix_fallocate(file, (off_t)offset, (off_t)bytes);
    if (!error)
        error = note_growth(thread, offset + bytes, time);
    uint8_t *mapping = MAP_FAILED;
    if (!error)
        mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file,
                       (off_t)offset);
    if (!error && mapping == MAP_FAILED)
        error = errno;
    /* A failed posix_fallocate may keep what it has got. */
    if (error && ftruncate(file, (off_t)thread->file_bytes) != 0)
        error = errno;
    close(file);
    if (error)
        return error;
    const uint64_t written = bytes_written(thread);
    unmap(thread);
    thread->mapping = mapping;
    thread->mapping_offset = offset;
    thread->mapping_bytes = bytes;
    thread->at = mapping + (written - offset);
    thread->limit = mapping + bytes - OG_MAX_ENTRY_BYTES;
    return 0;
}

/* An event in the archive takes as many bytes as its entry, plus og_archive_bytes_of_entry. So each
 * byte of the journal is reserved twice. */
static int extend(og_thread_state *thread, uint64_t time)
{
    const uint64_t page = page_bytes();
    const uint64_t written = bytes_written(thread);
    const uint64_t bytes = og_window_bytes(written, page);
    const uint64_t offset = written / page * page;
    const uint64_t added = thread->at >= thread->limit ? offset + bytes - thread->file_bytes : 0;
    const uint64_t credit = thread->archive_credit <= 0 ? bytes / 2 : 0;
    if (!og_reserve_bytes(added,
                          added + credit + (thread->file_bytes ? 0 : ARCHIVE_BYTES_OF_THREAD)) ||
        (!thread->file_bytes && !og_reserve_files(FILES_OF_THREAD))) {
        og_stop_at_limit();
        return 0;
    }
    thread->archive_credit += (int64_t)credit;
    return added ? map_next_part(thread, offset, bytes, time) : 0;
}

void og_extend_file(og_thread_state *thread, uint64_t time)
{
    og_lock_files(false);
    const int error = og_is_recording() ? extend(thread, time) : 0;
    og_unlock_files();
    if (error)
        og_fail_to_write(error);
}

/* The file's thread may be writing right now, so its mapping is first replaced by anonymous memory.
 * One more page is kept, with the entry that tells a reader that the end has come. */
static void cut_file(og_thread_state *thread, uint64_t old_size)
{
    const uint64_t size = old_size + page_bytes();
    if (size >= thread->file_bytes ||
        (thread->mapping && mmap(thread->mapping, thread->mapping_bytes, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED))
        return;
    const int file = open_file_of(thread, 0);
    if (file < 0)
        return;
    og_count_thread_files(0, -(int64_t)(thread->file_bytes - size));
    if (ftruncate(file, (off_t)size) == 0)
        thread->file_bytes = size;
    close(file);
}

/* The disk is full, so the journal's size is all the space that there was. This keeps as much of
 * the journal as fits into half of that space, together with its archive. */
static void give_space_back(void)
{
    size_t kept = 0;
    uint64_t end = 0;
    for (; kept < growth_count; kept++) {
        if (growths[kept].time > end)
            end = growths[kept].time;
        if (growths[kept].reserved_bytes > og_written_bytes() / 2 && growths[kept].old_size)
            break;
    }
    if (kept < growth_count)
        og_end_earlier(end - 1);
    /* A thread that was held up grows its file late, for an entry from before that end. */
    for (size_t i = kept; i < growth_count; i++)
        if (growths[i].time >= end)
            cut_file(growths[i].thread, growths[i].old_size);
}

void og_fail_to_write(int error)
{
    if (!og_stop_recording(OG_WRITING_FAILED, error) || (error != ENOSPC && error != EDQUOT))
        return;
    og_lock_files(true);
    give_space_back();
    og_unlock_files();
}

void og_forget_thread_files(void)
{
    pthread_mutex_init(&lock, NULL);
    growths = NULL;
    growth_count = max_growths = 0;
}
