#include "journal/journal.h"

#include "base/io/files.h"
#include "base/progress.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 256 * 1024,
    MAX_THREADS_WITHOUT_FILE = 4096,
    MAX_PAGE_BYTES = 64 * 1024
};

void og_note_damage(og_journal *journal, bool is_missing, const char *format, ...)
{
    if (journal->damage)
        return;
    va_list arguments;
    va_start(arguments, format);
    journal->damage = og_vformat(format, arguments);
    journal->is_file_missing = is_missing;
    va_end(arguments);
}

static uint64_t size_of(const og_journal *journal, const char *name)
{
    char *path = og_join_path(journal->folder, name);
    struct stat status = {0};
    stat(path, &status);
    free(path);
    return (uint64_t)status.st_size;
}

/* A thread may be killed before it has a file, so a gap in their numbers alone is no damage. */
static int count_threads(og_journal *journal)
{
    const og_journal_head *head = &journal->head;
    og_strings names = {0};
    int error = og_list_folder(journal->folder, &names);
    const uint64_t max_threads = names.count + MAX_THREADS_WITHOUT_FILE;
    uint32_t files = 0;
    OG_EACH (name, names) {
        uint64_t number = 0;
        if (!og_parse_number(*name, &number))
            continue;
        if (number >= max_threads)
            error = EBADMSG;
        else
            journal->thread_count = OG_MAX(journal->thread_count, (uint32_t)number + 1);
        files++;
        const uint64_t bytes = size_of(journal, *name);
        journal->thread_bytes += bytes;
        journal->largest_thread_bytes = OG_MAX(journal->largest_thread_bytes, bytes);
    }
    journal->thread_count =
        OG_MAX(journal->thread_count, (uint32_t)OG_MAX(OG_MIN(head->thread_files, max_threads), 1));
    journal->lacks_thread = files < journal->thread_count;
    if (files < head->thread_files)
        og_note_damage(journal, true,
                       OG_JOURNAL_FOLDER "/ has the files of %u of its %" PRIu64 " threads", files,
                       head->thread_files);
    og_strings_free(&names);
    return error;
}

int og_open_journal_part(const og_journal *journal, const char *name, uint64_t *size, int *error)
{
    char *path = og_join_path(journal->folder, name);
    const int file = og_open_regular(path, size);
    if (file < 0 && errno != ENOENT)
        *error = errno;
    free(path);
    return file;
}

int og_open_journal(og_journal *journal, const char *folder)
{
    *journal = (og_journal){.folder = og_join_path(folder, OG_JOURNAL_FOLDER)};
    const int error = og_read_head(folder, &journal->head);
    if (error)
        return error;
    og_read_sites(journal);
    return count_threads(journal);
}

void og_journal_free(og_journal *journal)
{
    OG_FREE(journal->folder, journal->damage, journal->sites.items, journal->site_text,
            journal->modules.items, journal->frames.items);
    *journal = (og_journal){0};
}

og_entry_reader og_read_entries(const og_journal *journal, uint32_t thread, uint64_t max_time)
{
    og_entry_reader in = {.buffer = og_resize(NULL, BUFFER_BYTES, 1), .max_time = max_time};
    in.at = in.end = in.buffer;
    char *name = og_format("%u", thread);
    in.file = og_open_journal_part(journal, name, &in.size, &in.error);
    free(name);
    return in;
}

bool og_refill_entries(og_entry_reader *in)
{
    if (in->file < 0)
        return false;
    if (in->end - in->at < OG_MAX_ENTRY_BYTES) {
        og_current_progress->journal_bytes += (uint64_t)(in->at - in->buffer);
        in->offset = og_offset_of_next_entry(in);
        const ssize_t count = og_read_at(in->file, in->buffer, BUFFER_BYTES, in->offset);
        if (count < 0)
            in->error = errno;
        in->at = in->buffer;
        in->end = in->buffer + OG_MAX(count, 0);
    }
    /* The recorder never starts an entry this near to the end of its file. */
    if (in->end - in->at < OG_MAX_ENTRY_BYTES)
        return false;
    if (*in->at >= OG_ENTRY_KIND_COUNT)
        in->error = EBADMSG;
    return *in->at && !in->error;
}

/* After its last entry, a file has only zeros, apart from a partly written next entry. */
bool og_ends_properly(const og_journal *journal, og_entry_reader *in, bool may_grow)
{
    if (in->file < 0 || in->error || in->at == in->end)
        return true;
    if (*in->at)
        return in->end - in->at >= OG_MAX_ENTRY_BYTES; /* the next is beyond max_time */
    const uint64_t end = og_offset_of_next_entry(in);
    /* The file is made of whole pages, of whichever machine wrote it. */
    const uint64_t page = OG_MIN(in->size & (0 - in->size), (uint64_t)MAX_PAGE_BYTES);
    if (page && og_saturating_sub(in->size, end) >
                    og_window_bytes(og_has_counts(&journal->head) ? end : UINT64_MAX, page) + page)
        return false;
    ssize_t count = 0;
    for (uint64_t at = end + OG_MAX_ENTRY_BYTES;
         !may_grow && (count = og_read_at(in->file, in->buffer, BUFFER_BYTES, at)) > 0;
         at += (uint64_t)count)
        if (*in->buffer || memcmp(in->buffer, in->buffer + 1, (size_t)count - 1) != 0)
            return false;
    return true;
}

int og_close_entries(og_entry_reader *in)
{
    if (in->file >= 0)
        close(in->file);
    free(in->buffer);
    return in->error;
}
