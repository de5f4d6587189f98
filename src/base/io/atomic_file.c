#include "base/io/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40
};

/* Replaces the last part of `path` by `name`. False, with errno, if the result is too long. */
static bool replace_name(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    const size_t kept = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0;
    if (kept + strlen(name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + kept, name, strlen(name) + 1);
    return true;
}

/* Renaming over a link would replace the link, not the file that it names. */
static bool follow_links(char path[PATH_MAX])
{
    char target[PATH_MAX];
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        const ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
        if (!replace_name(path, target))
            return false;
    }
    return true;
}

/* A file with no name vanishes even on SIGKILL. NFS and Lustre have none: they return -1. */
static int open_unnamed(const char path[PATH_MAX])
{
    char folder[PATH_MAX];
    memcpy(folder, path, sizeof folder);
    if (access("/proc/self/fd", X_OK) != 0 || !replace_name(folder, "."))
        return -1;
    return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
}

static int open_temporary(og_atomic_file *file, const char *path,
                          void (*before_creating)(const char *temporary))
{
    /* Nodes that share a file system repeat process ids, so the time is part of the name. */
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    char name[64];
    (void)snprintf(name, sizeof name, ".otter-graph-%ld-%ld.tmp", (long)getpid(), now.tv_nsec);
    if (!replace_name(file->path, path) || !follow_links(file->path))
        return -1;
    memcpy(file->temporary, file->path, sizeof file->temporary);
    if (!replace_name(file->temporary, name))
        return -1;
    if (before_creating)
        before_creating(file->temporary);
    const int descriptor = open_unnamed(file->path);
    file->is_unnamed = descriptor >= 0;
    if (file->is_unnamed)
        return descriptor;
    return open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
}

/* True for /dev/stdout and its like, even when the shell has sent that to a file. */
static bool is_standard_output(const char *path, const struct stat *named)
{
    struct stat standard;
    return (strstr(path, "/dev/") == path || strstr(path, "/proc/") == path) &&
           fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == named->st_dev &&
           standard.st_ino == named->st_ino;
}

int og_atomic_open(og_atomic_file *file, const char *path,
                   void (*before_creating)(const char *temporary))
{
    *file = (og_atomic_file){.descriptor = -1};
    struct stat earlier = {0};
    const bool exists = path && stat(path, &earlier) == 0;
    if (exists && access(path, W_OK) != 0)
        return errno;
    if (path && !exists && (errno != ENOENT || !*path))
        return errno;

    if (!path || (exists && is_standard_output(path, &earlier))) {
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && !S_ISREG(earlier.st_mode)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        file->descriptor = open_temporary(file, path, before_creating);
        if (file->descriptor >= 0 && exists)
            fchmod(file->descriptor, earlier.st_mode & 0777);
    }
    return file->descriptor < 0 ? errno : 0;
}

int og_atomic_commit(og_atomic_file *file)
{
    char self[32];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", file->descriptor);
    int error = 0;
    if (file->is_unnamed &&
        linkat(AT_FDCWD, self, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) != 0)
        error = errno;
    /* Network file systems report a full disk only now. */
    if (close(file->descriptor) != 0 && !error)
        error = errno;
    if (!error && *file->path && rename(file->temporary, file->path) != 0)
        error = errno;
    if (error)
        unlink(file->temporary);
    return error;
}

void og_atomic_discard(og_atomic_file *file)
{
    close(file->descriptor);
    unlink(file->temporary);
}
