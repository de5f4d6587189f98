#include "cli/record/heartbeat.h"

#include "journal/head.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MIN_INTERVAL_NS = 100000000,
    /* Heads stay open, since thousands of ranks that open a file again and again would burden a
     * shared file system. */
    MAX_OPEN_FILES = 64
};

static void close_head(og_heartbeat *self, og_watched_head *head)
{
    if (head->file >= 0) {
        close(head->file);
        self->open_files--;
    }
    head->file = -1;
}

/* A process holds a lock on its head, where the file system has locks. */
static bool is_alive(const og_followed_process *process, int head)
{
    return flock(head, LOCK_SH | LOCK_NB) != 0 &&
           (errno == EWOULDBLOCK || kill((pid_t)process->pid, 0) == 0);
}

static void note_life(og_heartbeat *self, const og_process_table *table, size_t index,
                      uint64_t time)
{
    const og_followed_process *process = &table->processes.items[index];
    og_watched_head *head = &self->heads.items[index];
    if (head->load_time != process->load_time) {
        close_head(self, head);
        *head = (og_watched_head){process->load_time, -1, false};
    }
    head->has_ended |= process->is_reaped;
    if (!head->has_ended && head->file < 0 && process->journal != OG_NONE) {
        head->file = og_open_journal_file(table->journals.items[process->journal],
                                          OG_JOURNAL_HEAD_FILE, O_RDWR);
        self->open_files += head->file >= 0;
    }
    const uint64_t stored = htole64(time);
    if (!head->has_ended && head->file >= 0)
        head->has_ended = (index && !is_alive(process, head->file)) ||
                          pwrite(head->file, &stored, sizeof stored,
                                 offsetof(og_journal_head, alive_time)) != sizeof stored;
    if (head->has_ended || self->open_files > MAX_OPEN_FILES)
        close_head(self, head);
}

void og_beat(og_heartbeat *self, const og_process_table *table, uint64_t time)
{
    if (time < self->last_time + MIN_INTERVAL_NS)
        return;
    self->last_time = time;
    while (self->heads.count < table->processes.count)
        OG_PUSH(self->heads, (og_watched_head){.file = -1});
    for (size_t i = 0; i < table->processes.count; i++)
        note_life(self, table, i, time);
}

void og_heartbeat_free(og_heartbeat *self)
{
    OG_EACH (head, self->heads)
        close_head(self, head);
    free(self->heads.items);
}
