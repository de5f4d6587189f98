#include "journal/finish.h"

#include "base/io/files.h"
#include "base/io/remove_tree.h"
#include "base/io/scratch.h"
#include "base/text.h"
#include "base/threads.h"
#include "journal/archive.h"
#include "journal/debug_info.h"
#include "journal/environment.h"
#include "journal/record_format.h"
#include "journal/stamp.h"
#include "journal/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_ANCHOR_BYTES = 64 * 1024,
    MAX_SMALL_BYTES = 1 << 20, /* in the threads' files */
    MIN_JOURNALS_OF_WRITER = 4,
    MAX_WRITERS = 16,
    MAX_WRITERS_OF_LARGE = 64
};

static bool has_file(const char *folder, const char *name)
{
    char *path = og_join_path(folder, name);
    const bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool is_handed_over(const char *folder)
{
    og_journal_head head;
    return og_read_head(folder, &head) == 0 && head.ending == OG_HANDED_OVER;
}

/* The head is the first file to be removed, so without an archive its absence is damage. */
bool og_has_open_journal(const char *folder)
{
    if (is_handed_over(folder))
        return false;
    if (has_file(folder, OG_ANCHOR_FILE))
        return has_file(folder, OG_JOURNAL_FOLDER "/" OG_JOURNAL_HEAD_FILE) &&
               !og_has_valid_stamp(folder);
    return has_file(folder, OG_JOURNAL_FOLDER "/" OG_JOURNAL_HEAD_FILE) ||
           has_file(folder, OG_JOURNAL_FOLDER "/" OG_JOURNAL_EXTENTS_FILE) ||
           has_file(folder, OG_JOURNAL_FOLDER "/" OG_JOURNAL_SITES_FILE);
}

/* A file that the processes of a run share is removed with its last hard link. */
static void remove_journal(const char *folder)
{
    og_strings names = {0};
    char *journal = og_join_path(folder, OG_JOURNAL_FOLDER);
    og_list_folder(journal, &names);
    char *head = og_join_path(journal, OG_JOURNAL_HEAD_FILE);
    if (unlink(head) == 0)
        og_remove_tree(journal);
    OG_FREE(head, journal);
    OG_EACH (name, names) {
        char *shared = og_format("%s/../" OG_SHARED_FILE_MARK "%s", folder, *name);
        struct stat status;
        if (lstat(shared, &status) == 0 && status.st_nlink == 1)
            unlink(shared);
        free(shared);
    }
    og_strings_free(&names);
}

void og_discard_recording(const char *folder)
{
    remove_journal(folder);
    og_remove_tree(folder);
}

static int write_here(og_journal *journal, const og_archive_request *request)
{
#if OG_HAS_LIBDW
    return og_write_archive(journal, request);
#else
    (void)journal, (void)request;
    return ENOTSUP;
#endif
}

typedef struct {
    og_journal *journal;
    og_archive_request request;
} one_archive;

static int write_one(void *data, size_t index)
{
    (void)index;
    one_archive *self = data;
    return write_here(self->journal, &self->request);
}

static int write_in_child(og_journal *journal, og_archive_request request)
{
    if (og_is_writer())
        return write_here(journal, &request);
    return og_run_writers(1, 1, journal->thread_bytes, write_one, &(one_archive){journal, request});
}

/* The facts that decide which of two archives of one process is kept. */
typedef struct {
    uint64_t event_bytes;
    bool is_there, is_stopped, is_damaged, lacks_lines;
} quality;

static quality quality_of(const char *folder)
{
    quality found = {0};
    char *events = og_join_path(folder, OG_ARCHIVE_NAME);
    og_strings names = {0};
    og_list_folder(events, &names);
    OG_EACH (name, names) {
        char *path = og_join_path(events, *name);
        struct stat status;
        if (og_ends_with(path, ".evt") && stat(path, &status) == 0)
            found.event_bytes += (uint64_t)status.st_size;
        free(path);
    }
    og_strings_free(&names);
    char *anchor = og_format("%s.otf2", events);
    char *bytes = og_alloc(MAX_ANCHOR_BYTES, 1);
    found.is_there = og_read_start(anchor, bytes, MAX_ANCHOR_BYTES) > 0;
#define HAS(property) (memmem(bytes, MAX_ANCHOR_BYTES, property, sizeof(property)) != NULL)
    found.is_stopped = HAS(OG_RECORD_STOP_PROPERTY);
    found.is_damaged = HAS(OG_RECORD_DAMAGED_FILE_PROPERTY) || HAS(OG_RECORD_MISSING_FILE_PROPERTY);
    found.lacks_lines = HAS(OG_RECORD_MISSING_MODULE_PROPERTY);
    OG_FREE(bytes, anchor, events);
    return found;
}

/* A folder may have both an archive and a journal. If it was copied during its job and again
 * afterwards, the journal is the older. If its first copy was incomplete, the journal may be the
 * fuller. */
static bool is_better(quality made, quality old)
{
    if (!old.is_there)
        return made.event_bytes >= old.event_bytes;
    if (made.is_damaged || (made.is_stopped && !old.is_stopped))
        return false;
    return made.event_bytes > old.event_bytes ||
           (made.event_bytes == old.event_bytes && !made.lacks_lines);
}

static void add_to_scratch(char *path)
{
    og_scratch_add(path);
    free(path);
}

static int finish_in_scratch(og_journal *journal, og_liveness state, char **result)
{
    *result = og_scratch_folder();
    if (!*result) {
        const int error = errno;
        *result = og_copy(og_text_or(getenv("TMPDIR"), "/tmp"));
        return error;
    }
    static const char *const endings[] = {"", ".otf2", ".def"};
    for (size_t i = 0; i < OG_COUNT(endings); i++)
        add_to_scratch(og_format("%s/" OG_ARCHIVE_NAME "%s", *result, endings[i]));
    for (uint32_t thread = 0; thread < journal->thread_count; thread++) {
        add_to_scratch(og_format("%s/" OG_ARCHIVE_NAME "/%u.evt", *result, thread));
        add_to_scratch(og_format("%s/" OG_ARCHIVE_NAME "/%u.def", *result, thread));
    }
    return write_in_child(journal, (og_archive_request){state, .folder = *result});
}

/* The old anchor goes first and the new one comes last, so this can be killed at any point. */
static int move_archive(const char *staging, const char *folder)
{
    static const char *const names[] = {OG_ARCHIVE_NAME, OG_ARCHIVE_NAME ".def", OG_ANCHOR_FILE};
    int error = 0;
    for (size_t i = OG_COUNT(names); i-- > 0;) {
        char *old = og_join_path(folder, names[i]);
        og_remove_tree(old);
        free(old);
    }
    for (size_t i = 0; i < OG_COUNT(names) && !error; i++) {
        char *from = og_join_path(staging, names[i]);
        char *to = og_join_path(folder, names[i]);
        if (rename(from, to) != 0)
            error = errno;
        OG_FREE(from, to);
    }
    return error;
}

/* `is_trusted` says that no file of the journal can be missing unnoticed. */
static int finish_in_place(og_journal *journal, const char *folder, bool is_trusted, bool is_locked)
{
    const quality old = quality_of(folder);
    const bool may_consume = is_trusted && is_locked && !old.event_bytes;
    char *staging = og_join_path(journal->folder, OG_JOURNAL_STAGING_FOLDER);
    og_remove_tree(staging);
    int error = mkdir(staging, 0777) == 0 ? 0 : errno;
    if (!error)
        error =
            write_in_child(journal, (og_archive_request){OG_HAS_ENDED, true, staging, may_consume});
    const quality made = quality_of(staging);
    const bool is_used = !error && is_better(made, old);
    if (is_used)
        error = move_archive(staging, folder);
    else if (old.is_there && og_is_fault_of_journal(error))
        error = 0;
    og_remove_tree(staging);
    free(staging);
    if (!error && is_used && is_trusted && !made.lacks_lines)
        remove_journal(folder);
    else if (!error)
        og_write_stamp(folder);
    return error;
}

bool og_is_fault_of_journal(int error)
{
    return error == EBADMSG || error == ENOENT || error == ECANCELED || error == ENOTSUP;
}

static int finish(og_journal *journal, const char *folder, og_finish_mode mode, bool is_locked,
                  char **result)
{
    const og_liveness state = og_find_liveness(folder, &journal->head);
    if (mode != OG_FINISH_IN_PLACE && og_may_learn_ending(&journal->head)) {
        if (mode == OG_FINISH_ONLY_IF_ENDED)
            return EBUSY;
        mode = OG_FINISH_IN_SCRATCH;
    }
    const bool must_be_in_place = mode == OG_FINISH_IN_PLACE || mode == OG_FINISH_ONLY_IF_ENDED;
    if ((must_be_in_place && state == OG_RUNS) ||
        (mode == OG_FINISH_ONLY_IF_ENDED && state == OG_MAY_RUN &&
         !has_file(folder, OG_ANCHOR_FILE)))
        return EBUSY;
    if (must_be_in_place || (mode == OG_FINISH_IF_ENDED && state == OG_HAS_ENDED)) {
        const int error =
            finish_in_place(journal, folder,
                            og_has_counts(&journal->head) || mode == OG_FINISH_IN_PLACE, is_locked);
        if (!error || (must_be_in_place && !og_is_fault_of_journal(error)))
            *result = og_copy(folder);
        if (!error || must_be_in_place)
            return error;
    }
    const int error = finish_in_scratch(journal, state, result);
    const bool is_outdone = !error && !is_better(quality_of(*result), quality_of(folder));
    if (is_outdone || (og_is_fault_of_journal(error) && og_is_folder(*result))) {
        free(*result);
        *result = is_outdone ? og_copy(folder) : NULL;
    }
    return error;
}

int og_finish_journal(const char *folder, og_finish_mode mode, char **result)
{
    *result = NULL;
    /* If two processes finish one journal, the second waits for the lock, and then finds the
     * archive. */
    int turn = og_open_journal_file(folder, OG_JOURNAL_SITES_FILE, O_RDWR);
    if (turn < 0)
        turn = og_open_journal_file(folder, OG_JOURNAL_SITES_FILE, O_RDONLY);
    const bool is_locked = turn >= 0 && flock(turn, LOCK_EX) == 0;
    int error = 0;
    if (og_has_open_journal(folder)) {
        og_journal journal;
        error = og_open_journal(&journal, folder);
        if (!error)
            error = finish(&journal, folder, mode, is_locked, result);
        og_journal_free(&journal);
    }
    if (!*result &&
        (!error || (og_is_fault_of_journal(error) && has_file(folder, OG_ANCHOR_FILE)))) {
        *result = og_copy(folder);
        error = 0;
    }
    if (turn >= 0)
        close(turn);
    return error;
}

/* Journals that several writers share out. */
typedef struct {
    OG_ARRAY(const char *) folders;
    uint64_t bytes;
    og_finish_mode mode;
    size_t threads; /* of each writer */
} batch;

static int finish_in_batch(void *data, size_t index)
{
    const batch *self = data;
    og_set_threads(self->threads);
#if OG_HAS_LIBDW
    og_keep_debug_info_open();
#endif
    char *place = NULL;
    og_finish_journal(self->folders.items[index], self->mode, &place);
    free(place);
    return 0;
}

void og_finish_together(const og_strings *folders, og_finish_mode mode)
{
    batch small = {.mode = OG_FINISH_ONLY_IF_ENDED, .threads = 1};
    batch large = {.mode = mode};
    OG_EACH (folder, *folders) {
        og_journal_head head;
        if (og_read_head(*folder, &head) != 0 || !og_has_counts(&head))
            continue;
        batch *its = head.thread_bytes <= MAX_SMALL_BYTES ? &small : &large;
        OG_PUSH(its->folders, *folder);
        its->bytes += head.thread_bytes;
    }
    size_t writers = OG_MIN(OG_MIN(small.folders.count / MIN_JOURNALS_OF_WRITER, og_threads()),
                            (size_t)MAX_WRITERS);
    if (writers)
        og_run_writers(writers, small.folders.count, small.bytes, finish_in_batch, &small);
    writers = OG_MIN(OG_MIN(large.folders.count, og_threads()), (size_t)MAX_WRITERS_OF_LARGE);
    if (large.folders.count > 1) {
        /* Twice its share, since some writers end early. */
        large.threads = OG_MIN(2 * og_threads() / writers, og_threads());
        og_run_writers(writers, large.folders.count, large.bytes, finish_in_batch, &large);
    }
    OG_FREE((void *)small.folders.items, (void *)large.folders.items);
}

const char *og_describe_failure(int error)
{
    if (error == EBADMSG || error == ECANCELED)
        return "the journal is damaged";
    if (error == ENOENT)
        return "the journal lacks a file";
    if (error == ENOTSUP)
        return "this otter-graph is too old for the journal, or was built without libdw";
    return strerror(error);
}
