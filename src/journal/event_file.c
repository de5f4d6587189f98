#include "journal/event_file.h"

#include "base/io/files.h"
#include "base/text.h"
#include "base/threads.h"
#include "journal/thread_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MIN_CONSUMED_BYTES = 512 * 1024, /* of a thread's file */
    MAX_CHECKPOINTS = 32,            /* of a thread */
    MAX_BATCH_BYTES = 4 * OG_ENCODED_CHUNK_BYTES
};

typedef struct {
    const og_event_files *files;
    char name[16]; /* the thread's number */
    og_thread_writer writer;
    bool is_consumed, is_encoded;
    uint64_t step; /* bytes of entries between checkpoints */
    int file, error;
    uint64_t file_bytes; /* with the batch */
    /* What is written while the next chunks are encoded. */
    og_bytes batch;
    og_checkpoint checkpoint; /* after the batch, unless it is empty */
    uint64_t consumed_bytes;  /* of entries, at the last checkpoint */
} event_file;

bool og_is_worth_consuming(const og_journal *journal)
{
    return journal->largest_thread_bytes >= MIN_CONSUMED_BYTES;
}

/* Entries that were copied over the holes make the checkpoints needless, and may be more. */
bool og_is_partly_consumed(const og_journal *journal)
{
    og_strings names = {0};
    bool has_hole = false;
    if (og_is_worth_consuming(journal))
        og_list_folder(journal->folder, &names);
    OG_EACH (name, names) {
        uint64_t thread = 0;
        uint8_t first = 0;
        if (!og_starts_with(*name, OG_JOURNAL_CHECKPOINT_FILE) ||
            !og_parse_number(*name + strlen(OG_JOURNAL_CHECKPOINT_FILE), &thread))
            continue;
        char *path = og_join_path(journal->folder, *name + strlen(OG_JOURNAL_CHECKPOINT_FILE));
        has_hole |= og_read_start(path, &first, 1) == 1 && !first;
        free(path);
    }
    og_strings_free(&names);
    return has_hole;
}

static void carry(og_checkpoint *io, event_file *self)
{
    OG_CARRY(io, self->is_encoded);
    OG_CARRY(io, self->file_bytes);
    OG_CARRY(io, self->writer.events.events);
    if (!self->is_encoded)
        og_carry_thread_writer(io, &self->writer);
}

static int go_on(event_file *self)
{
    og_checkpoint io = {0};
    const int error = og_load_checkpoint(&io, self->files->journal, self->name);
    if (!error)
        carry(&io, self);
    free(io.bytes.items);
    return error == ENOENT ? 0 : error;
}

/* The entries simply stay if the file system makes no holes, or if a backup has a hard link. */
static void free_entries(const event_file *self)
{
    char *path = og_join_path(self->files->journal->folder, self->name);
    const int file = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    free(path);
    if (file < 0)
        return;
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_nlink == 1)
        (void)fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                        (off_t)self->consumed_bytes);
    close(file);
}

static int write_batch(event_file *self)
{
    int error = og_write_at(self->file, self->batch.items, self->batch.count,
                            self->file_bytes - self->batch.count);
    if (error || !self->checkpoint.bytes.count)
        return error;
    /* A network file system reports a full disk only at a close. */
    const int copy = fcntl(self->file, F_DUPFD_CLOEXEC, 0);
    if (copy < 0 || close(copy) != 0)
        return errno;
    error = og_store_checkpoint(&self->checkpoint, self->files->journal, self->name);
    if (!error)
        free_entries(self);
    return error;
}

static void encode_or_write(void *data, size_t part)
{
    event_file *self = data;
    if (part)
        self->error = write_batch(self);
    else
        self->is_encoded = !og_encode_entries(&self->writer, OG_MIN(self->step, MAX_BATCH_BYTES));
}

static int take_batch(event_file *self)
{
    og_entry_reader *in = &self->writer.in;
    const uint64_t offset = self->is_encoded ? in->size : og_offset_of_next_entry(in);
    if (in->error)
        return in->error;
    /* A copy that was made while the journal was consumed has holes beyond its checkpoints. */
    if (self->is_encoded && self->files->goes_on && !og_refill_entries(in) &&
        !og_ends_properly(self->files->journal, in, false))
        return EBADMSG;
    og_take_whole_chunks(&self->writer.events, &self->batch);
    self->file_bytes += self->batch.count;
    self->checkpoint.bytes.count = 0;
    if (self->is_consumed && (self->is_encoded || offset - self->consumed_bytes >= self->step)) {
        self->consumed_bytes = offset;
        carry(&self->checkpoint, self);
    }
    return 0;
}

static int write_rest(event_file *self)
{
    while (!self->is_encoded && !self->error) {
        og_parallel_for(1 + (self->batch.count > 0), 2, encode_or_write, self);
        if (!self->error)
            self->error = take_batch(self);
    }
    return self->error ? self->error : write_batch(self);
}

static int copy_start(const char *path, int to, uint64_t bytes)
{
    const int from = og_open_regular(path, &(uint64_t){0});
    int error = from < 0 ? errno : 0;
    uint8_t *buffer = og_resize(NULL, MAX_BATCH_BYTES, 1);
    for (uint64_t at = 0; at < bytes && !error; at += MAX_BATCH_BYTES) {
        const size_t count = OG_MIN(bytes - at, MAX_BATCH_BYTES);
        error = og_read_at(from, buffer, count, at) == (ssize_t)count
                    ? og_write_at(to, buffer, count, at)
                    : EBADMSG;
    }
    free(buffer);
    if (from >= 0)
        close(from);
    return error;
}

/* Goes on in the file at `path`. The events before the checkpoint are at `earlier`, which may be
 * the same file. What follows them there is written again, byte for byte. */
static int write_file(event_file *self, const char *path, const char *earlier)
{
    self->file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0666);
    if (self->file < 0)
        return errno;
    int error = 0;
    if (path != earlier && self->file_bytes)
        error = copy_start(earlier, self->file, self->file_bytes);
    if (!error && lseek(self->file, 0, SEEK_END) < (off_t)self->file_bytes)
        error = EBADMSG;
    if (!error && !self->is_encoded)
        error = write_rest(self);
    if (!error && ftruncate(self->file, (off_t)self->file_bytes) != 0)
        error = errno;
    return close(self->file) != 0 && !error ? errno : error;
}

int og_write_event_file(const og_event_files *files, uint32_t thread, uint64_t *event_count)
{
    event_file self = {.files = files};
    (void)snprintf(self.name, sizeof self.name, "%u", thread);
    og_open_thread_writer(&self.writer, files->journal, files->survey, thread);
    self.is_consumed = files->consumes && self.writer.in.size >= MIN_CONSUMED_BYTES;
    self.step = self.writer.in.size / MAX_CHECKPOINTS + 1;
    char *name = og_format("%u-events", thread);
    char *in_journal = og_path_of_checkpoint(files->journal, name);
    char *in_archive = og_format("%s/" OG_ARCHIVE_NAME "/%u.evt", files->folder, thread);
    int error = files->goes_on ? go_on(&self) : 0;
    if (!error && self.is_consumed)
        error = write_file(&self, in_journal, in_journal);
    if (!error && !(self.is_consumed && link(in_journal, in_archive) == 0))
        error = write_file(&self, in_archive, in_journal);
    *event_count = self.writer.events.events;
    og_close_thread_writer(&self.writer);
    OG_FREE(in_archive, in_journal, name, self.batch.items, self.checkpoint.bytes.items);
    return error;
}
