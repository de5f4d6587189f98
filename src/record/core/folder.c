#include "record/core/folder.h"

#include "journal/environment.h"
#include "journal/layout.h"
#include "record/core/notices.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>

enum {
    MAX_NAMES_TRIED = 1000000,
    NAME_BYTES = 224,
    ROOM_FOR_NAMES = 512 /* in a path, after the run's folder */
};

/* Absolute, because the program may change its working folder. */
static char run[PATH_MAX - ROOM_FOR_NAMES], folder[PATH_MAX - ROOM_FOR_NAMES / 2];
static char given_name[NAME_BYTES]; /* by og_rename_folder */
static pthread_rwlock_t files_lock = PTHREAD_RWLOCK_INITIALIZER;

/* As mkdir -p. Returns 0 or the errno of the first folder that cannot be made. */
static int make_folders(const char *path)
{
    char start[PATH_MAX];
    if (snprintf(start, sizeof start, "%s/", path) >= PATH_MAX)
        return ENAMETOOLONG;
    int error = 0;
    for (char *slash = strchr(start + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(start, 0777) != 0)
            error = errno;
        if (access(start, F_OK) == 0)
            error = 0;
        *slash = '/';
    }
    return error;
}

/* Writes the nth path for a name: solver-rank3, solver-rank3.2 and so on. */
static const char *name_folder(char path[sizeof folder], const char *name, unsigned number)
{
    char ending[16] = "";
    if (number > 1)
        (void)snprintf(ending, sizeof ending, ".%u", number);
    (void)snprintf(path, sizeof folder, "%s/%.*s%s", run, NAME_BYTES, name, ending);
    return path;
}

/* mkdir either makes a folder or fails, also on a shared file system, so no trace is overwritten.
 * A search by doubling and halving skips the names of earlier processes. Returns 0 or an errno. */
static int make_new_folder(char path[sizeof folder], const char *name)
{
    unsigned taken = 0;
    unsigned step = 1;
    for (; step < MAX_NAMES_TRIED && access(name_folder(path, name, taken + step), F_OK) == 0;
         step *= 2)
        taken += step;
    while (step /= 2)
        if (access(name_folder(path, name, taken + step), F_OK) == 0)
            taken += step;
    for (unsigned tried = 1; mkdir(name_folder(path, name, taken + tried), 0777) != 0; tried++)
        if (errno != EEXIST || tried == MAX_NAMES_TRIED)
            return errno;
    return 0;
}

static const char *in_journal(char path[PATH_MAX], const char *name)
{
    (void)snprintf(path, PATH_MAX, "%s/" OG_JOURNAL_FOLDER "/%.200s", folder, name);
    return path;
}

/* Returns 0 or an errno. */
static int find_run_folder(const char *given)
{
    char path[PATH_MAX];
    const int error = access(given, F_OK) == 0 ? 0 : make_folders(given);
    if (error)
        return error;
    if (*given != '/' && !realpath(given, path))
        return errno;
    const int length = snprintf(run, sizeof run, "%s", *given == '/' ? given : path);
    return length < (int)sizeof run ? 0 : ENAMETOOLONG;
}

/* A folder that holds a journal is never empty, so rename cannot replace one. */
static bool take_over(const char *old, const char *name)
{
    return *old && rename(old, name_folder(folder, name, 1)) == 0;
}

int og_claim_folder(const char *run_folder, const char *command, const char *handed_over)
{
    int error = find_run_folder(run_folder);
    if (error)
        return error;
    char name[NAME_BYTES];
    (void)snprintf(name, sizeof name, "%.200s" OG_PID_MARK "%d", command, (int)getpid());
    *given_name = '\0';
    if (take_over(handed_over, name))
        return 0;
    error = make_new_folder(folder, name);
    if (error || (*handed_over && rename(handed_over, folder) == 0))
        return error;
    char path[PATH_MAX];
    if (mkdir(in_journal(path, ""), 0777) != 0) {
        error = errno;
        rmdir(folder);
    }
    return error;
}

void og_remove_folder(void)
{
    char path[PATH_MAX];
    unlink(in_journal(path, OG_NEW_HEAD_FILE));
    unlink(in_journal(path, OG_JOURNAL_HEAD_FILE));
    unlink(in_journal(path, OG_JOURNAL_ROOM_FILE));
    rmdir(in_journal(path, ""));
    rmdir(folder);
}

bool og_publish_head(void)
{
    char from[PATH_MAX];
    char to[PATH_MAX];
    return rename(in_journal(from, OG_NEW_HEAD_FILE), in_journal(to, OG_JOURNAL_HEAD_FILE)) == 0;
}

void og_remove_from_journal(const char *name)
{
    char path[PATH_MAX];
    unlink(in_journal(path, name));
}

void og_rename_folder(const char *rank)
{
    char name[sizeof given_name];
    char path[sizeof folder];
    (void)snprintf(name, sizeof name, "%.200s%s%.15s", program_invocation_short_name,
                   rank ? OG_RANK_MARK : "", rank ? rank : "");
    if (strcmp(name, given_name) == 0 || make_new_folder(path, name) != 0)
        return;
    og_lock_files(true);
    if (rename(folder, path) == 0) {
        og_send_notice(OG_NOTICE_MOVED, path);
        memcpy(folder, path, sizeof folder);
        memcpy(given_name, name, sizeof name);
    } else {
        rmdir(path);
    }
    og_unlock_files();
}

const char *og_own_folder(void)
{
    return folder;
}

void og_lock_files(bool is_exclusive)
{
    if (is_exclusive)
        pthread_rwlock_wrlock(&files_lock);
    else
        pthread_rwlock_rdlock(&files_lock);
}

void og_unlock_files(void)
{
    pthread_rwlock_unlock(&files_lock);
}

int og_open_in_journal(const char *name, int flags, uint64_t size)
{
    char path[PATH_MAX];
    errno = EFBIG;
    if (!og_may_grow_to(size))
        return -1;
    return open(in_journal(path, name), flags | O_CLOEXEC, 0666);
}

int og_open_shared_file(const char *name, bool *is_new)
{
    char own[PATH_MAX];
    char shared[PATH_MAX];
    (void)snprintf(shared, sizeof shared, "%s/" OG_SHARED_FILE_MARK "%.200s", run, name);
    int file = open(shared, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *is_new = file >= 0;
    if (file < 0)
        file = open(shared, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0 || link(shared, in_journal(own, name)) == 0 || errno == EEXIST || !*is_new)
        return file;
    /* The count of hard links says when the file can be removed, so it is useless without them. */
    unlink(shared);
    close(file);
    return -1;
}

void og_forget_folder(void)
{
    pthread_rwlock_init(&files_lock, NULL);
}
