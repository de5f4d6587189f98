#include "journal/head.h"

#include "base/io/files.h"
#include "base/text.h"
#include "journal/environment.h"
#include "journal/record_format.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <sys/file.h>

char *og_path_in_journal(const char *folder, const char *name)
{
    return og_format("%s/" OG_JOURNAL_FOLDER "/%s", folder, name);
}

int og_open_journal_file(const char *folder, const char *name, int flags)
{
    char *path = og_path_in_journal(folder, name);
    const int file = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0666);
    free(path);
    return file;
}

static size_t size_of_version(uint64_t version)
{
    if (version < 3)
        return offsetof(og_journal_head, thread_files);
    return version == 3 ? offsetof(og_journal_head, parent_pid) : sizeof(og_journal_head);
}

static void apply_cutoff(og_journal_head *head)
{
    if (!head->is_plain || !head->cutoff_time || head->ending == OG_HANDED_OVER ||
        (head->ending != OG_NO_ENDING && head->end_time <= head->cutoff_time))
        return;
    head->ending = OG_OUTLIVED;
    head->end_time = OG_MAX(head->cutoff_time, head->start_time);
}

int og_read_head(const char *folder, og_journal_head *head)
{
    *head = (og_journal_head){0};
    char *path = og_path_in_journal(folder, OG_JOURNAL_HEAD_FILE);
    const ssize_t count = og_read_start(path, head, sizeof *head);
    const int error = errno;
    free(path);
    if (count < 0)
        return error;
    uint64_t *numbers[] = {&head->version,
                           &head->pid,
                           &head->start_time,
                           &head->end_time,
                           &head->ending,
                           &head->cause,
                           &head->discards_tasks,
                           &head->thread_files,
                           &head->thread_bytes,
                           &head->site_count,
                           &head->mpi_use,
                           &head->rank,
                           &head->world_size,
                           &head->lost_processes,
                           &head->processes_beyond_limit,
                           &head->parent_pid,
                           &head->record_pid,
                           &head->birth_time,
                           &head->cores,
                           &head->is_plain,
                           &head->cutoff_time,
                           &head->alive_time,
                           &head->entry_time,
                           &head->window_origin,
                           &head->window_from,
                           &head->window_to,
                           &head->starts_paused,
                           &head->has_switched,
                           &head->skips_clauses};
    for (size_t i = 0; i < OG_COUNT(numbers); i++)
        *numbers[i] = le64toh(*numbers[i]);
    head->program[sizeof head->program - 1] = '\0';
    head->host[sizeof head->host - 1] = '\0';
    head->run[sizeof head->run - 1] = '\0';
    head->launch[sizeof head->launch - 1] = '\0';
    head->gaps[sizeof head->gaps - 1] = '\0';
    head->clock[sizeof head->clock - 1] = '\0';
    head->pid_namespace[sizeof head->pid_namespace - 1] = '\0';
    head->unsampled[sizeof head->unsampled - 1] = '\0';
    if (memcmp(head->magic, OG_JOURNAL_MAGIC, sizeof OG_JOURNAL_MAGIC) != 0)
        return EBADMSG;
    if (head->version > OG_RECORD_VERSION)
        return ENOTSUP;
    const bool lacks_window =
        head->version == 4 && (size_t)count == offsetof(og_journal_head, window_origin);
    if (((size_t)count != size_of_version(head->version) && !lacks_window) ||
        head->ending >= OG_ENDING_COUNT)
        return EBADMSG;
    apply_cutoff(head);
    return 0;
}

bool og_is_windowed(const og_journal_head *head)
{
    return head->window_from || head->window_to || head->starts_paused || head->has_switched;
}

bool og_misses_window(const og_journal_head *head)
{
    return (head->starts_paused && !head->has_switched) ||
           (head->window_to && head->start_time >= head->window_to) ||
           (head->ending != OG_NO_ENDING && head->end_time < head->window_from);
}

og_liveness og_find_liveness(const char *folder, const og_journal_head *head)
{
    const int file = og_open_journal_file(folder, OG_JOURNAL_HEAD_FILE, O_RDONLY);
    const int error = file < 0 || flock(file, LOCK_SH | LOCK_NB) != 0 ? errno : 0;
    if (file >= 0)
        close(file);
    char host[sizeof head->host] = "";
    gethostname(host, sizeof host - 1);
    if (error == EWOULDBLOCK)
        return OG_RUNS;
    if (head->ending != OG_NO_ENDING || (!error && strcmp(host, head->host) == 0))
        return OG_HAS_ENDED;
    return OG_MAY_RUN;
}

bool og_may_learn_ending(const og_journal_head *head)
{
    if (head->ending != OG_NO_ENDING && head->ending != OG_DISMISSED)
        return false;
    /* A zombie has no such link. */
    char *path = og_format("/proc/%" PRIu64 "/exe", head->record_pid);
    char program[PATH_MAX] = "";
    const bool runs = readlink(path, program, sizeof program - 1) > 0;
    free(path);
    return runs && og_starts_with(og_base_name(program), "otter-graph");
}

/* Writes numbers that follow each other in the head. */
static bool amend(const char *folder, size_t offset, const uint64_t *numbers, size_t count)
{
    const int file = og_open_journal_file(folder, OG_JOURNAL_HEAD_FILE, O_RDWR);
    bool is_written = file >= 0;
    for (size_t i = 0; i < count && is_written; i++) {
        const uint64_t number = htole64(numbers[i]);
        is_written = pwrite(file, &number, sizeof number, (off_t)(offset + i * sizeof number)) ==
                     sizeof number;
    }
    if (file >= 0)
        close(file);
    return is_written;
}

void og_note_end(const char *folder, og_ending ending, int signal, uint64_t time)
{
    og_journal_head head;
    if (og_read_head(folder, &head) != 0)
        return;
    /* A process that exits by a direct system call has recorded no ending, and one that has
     * recorded its exit may still die in an exit handler. */
    if (head.ending == OG_NO_ENDING || head.ending == OG_DISMISSED ||
        (head.ending == OG_EXITED && ending != OG_EXITED))
        amend(folder, offsetof(og_journal_head, end_time),
              (const uint64_t[]){time, ending, (uint64_t)signal}, 3);
    /* It has died before a next image was recorded. */
    else if (head.ending == OG_REPLACED && ending == OG_SIGNALLED)
        amend(folder, offsetof(og_journal_head, ending),
              (const uint64_t[]){ending, (uint64_t)signal}, 2);
}

void og_note_cutoff(const char *folder, uint64_t time)
{
    amend(folder, offsetof(og_journal_head, cutoff_time), &time, 1);
}

void og_note_unseen_calls(const char *folder, const char *what)
{
    const int file = og_open_journal_file(folder, OG_JOURNAL_HEAD_FILE, O_RDWR);
    if (file < 0)
        return;
    (void)!pwrite(file, what, strlen(what) + 1, offsetof(og_journal_head, gaps));
    close(file);
}

void og_note_lost_processes(const char *folder, uint64_t count, uint64_t beyond_limit)
{
    amend(folder, offsetof(og_journal_head, lost_processes),
          (const uint64_t[]){count, beyond_limit}, 2);
}
