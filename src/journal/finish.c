#include "journal/finish.h"

#include "base/files.h"
#include "base/scratch.h"
#include "base/text.h"
#include "journal/archive.h"
#include "journal/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    OPEN_FOLDERS = 8
};

static char *path_in_journal(const char *folder, const char *name)
{
    return og_format("%s/" OG_JOURNAL_FOLDER "/%s", folder, name);
}

static int open_in_journal(const char *folder, const char *name, int flags)
{
    char *path = path_in_journal(folder, name);
    const int file = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0666);
    free(path);
    return file;
}

bool og_has_open_journal(const char *folder)
{
    char *head = path_in_journal(folder, OG_JOURNAL_HEAD_FILE);
    char *anchor = og_join_path(folder, OG_ARCHIVE_NAME ".otf2");
    const bool is_open = access(head, F_OK) == 0 && !og_may_exist(anchor);
    free(head);
    free(anchor);
    return is_open;
}

bool og_note_death(const char *folder, int pid, int signal)
{
    const int file = open_in_journal(folder, OG_JOURNAL_HEAD_FILE, O_RDWR);
    if (file < 0)
        return false;
    og_journal_head head;
    bool is_noted = og_read_at(file, &head, sizeof head, 0) == sizeof head &&
                    le64toh(head.pid) == (uint64_t)pid && le64toh(head.ending) <= OG_EXITED;
    if (is_noted) {
        head.end_time = htole64(og_now());
        head.ending = htole64(OG_SIGNALLED);
        head.cause = htole64(signal);
        is_noted = pwrite(file, &head, sizeof head, 0) == sizeof head;
    }
    close(file);
    return is_noted;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static int write_in_child(og_journal *journal, bool is_running, const char *folder)
{
    const pid_t child = fork();
    if (child == 0) {
        og_scratch_disown();
        (void)signal(SIGXFSZ, SIG_IGN);
#if OG_HAS_LIBDW
        _exit(og_write_archive(journal, is_running, folder));
#else
        (void)journal, (void)is_running, (void)folder;
        _exit(ENOTSUP);
#endif
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    if (!WIFEXITED(status))
        return ECANCELED;
    return WEXITSTATUS(status);
}

static void add_to_scratch(char *path)
{
    og_scratch_add(path);
    free(path);
}

static int finish_in_scratch(og_journal *journal, bool is_running, char **place)
{
    *place = og_scratch_folder();
    if (!*place) {
        const int error = errno;
        *place = og_copy(og_text_or(getenv("TMPDIR"), "/tmp"));
        return error;
    }
    static const char *const endings[] = {"", ".otf2", ".def"};
    for (size_t i = 0; i < OG_COUNT(endings); i++)
        add_to_scratch(og_format("%s/" OG_ARCHIVE_NAME "%s", *place, endings[i]));
    for (uint32_t thread = 0; thread < journal->thread_count; thread++) {
        add_to_scratch(og_format("%s/" OG_ARCHIVE_NAME "/%u.evt", *place, thread));
        add_to_scratch(og_format("%s/" OG_ARCHIVE_NAME "/%u.def", *place, thread));
    }
    return write_in_child(journal, is_running, *place);
}

/* The anchor comes last and the journal goes after it, so this can be killed at any point. */
static int finish_in_place(og_journal *journal, const char *folder)
{
    static const char *const names[] = {OG_ARCHIVE_NAME, OG_ARCHIVE_NAME ".def",
                                        OG_ARCHIVE_NAME ".otf2"};
    char *draft = path_in_journal(folder, "archive");
    remove_tree(draft);
    int error = 0;
    if (mkdir(draft, 0777) != 0)
        error = errno;
    else
        error = write_in_child(journal, false, draft);
    for (size_t i = 0; i < OG_COUNT(names) && !error; i++) {
        char *from = og_join_path(draft, names[i]);
        char *to = og_join_path(folder, names[i]);
        remove_tree(to);
        if (rename(from, to) != 0)
            error = errno;
        free(from);
        free(to);
    }
    if (error)
        remove_tree(draft);
    else
        remove_tree(journal->folder);
    free(draft);
    return error;
}

typedef enum {
    RUNS,
    MAY_RUN, /* some shared file systems have no locks, or none between nodes */
    HAS_ENDED
} liveness;

static liveness find_liveness(const char *folder, const og_journal_head *head)
{
    const int file = open_in_journal(folder, OG_JOURNAL_HEAD_FILE, O_RDONLY);
    int error = 0;
    if (file < 0 || flock(file, LOCK_SH | LOCK_NB) != 0)
        error = errno;
    if (file >= 0)
        close(file);
    char host[sizeof head->host] = "";
    gethostname(host, sizeof host - 1);
    if (error == EWOULDBLOCK)
        return RUNS;
    if (head->ending != OG_NO_ENDING || (!error && strcmp(host, head->host) == 0))
        return HAS_ENDED;
    return MAY_RUN;
}

bool og_is_fault_of_journal(int error)
{
    return error == EBADMSG || error == ENOENT || error == ECANCELED || error == ENOTSUP;
}

static int finish(og_journal *journal, const char *folder, og_finish_mode mode, char **place)
{
    const liveness state = find_liveness(folder, &journal->head);
    const bool needs_own_place = mode == OG_FINISH_IN_PLACE || mode == OG_FINISH_ONLY_IF_ENDED;
    if ((needs_own_place && state == RUNS) || (mode == OG_FINISH_ONLY_IF_ENDED && state == MAY_RUN))
        return EBUSY;
    if (needs_own_place || (mode == OG_FINISH_IF_ENDED && state == HAS_ENDED)) {
        const int error = finish_in_place(journal, folder);
        if (!og_is_fault_of_journal(error) && (!error || needs_own_place))
            *place = og_copy(folder);
        if (*place || og_is_fault_of_journal(error))
            return error;
    }
    const int error = finish_in_scratch(journal, state == RUNS, place);
    if (og_is_fault_of_journal(error) && og_is_folder(*place)) {
        free(*place);
        *place = NULL;
    }
    return error;
}

int og_finish_journal(const char *folder, og_finish_mode mode, char **place)
{
    *place = NULL;
    /* Whoever comes second waits, and then finds the archive. */
    int turn = open_in_journal(folder, OG_JOURNAL_SITES_FILE, O_RDWR);
    if (turn < 0)
        turn = open_in_journal(folder, OG_JOURNAL_SITES_FILE, O_RDONLY);
    if (turn >= 0)
        flock(turn, LOCK_EX);
    int error = 0;
    if (og_has_open_journal(folder)) {
        og_journal journal;
        error = og_open_journal(&journal, folder);
        if (!error)
            error = finish(&journal, folder, mode, place);
        og_journal_free(&journal);
    } else {
        *place = og_copy(folder);
    }
    if (turn >= 0)
        close(turn);
    return error;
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
