#include "base/io/output_file.h"

#include "base/io/scratch.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40
};

/* `name` in the folder that holds `path`. */
static char *beside(const char *path, const char *name)
{
    return og_format("%.*s%s", (int)(og_base_name(path) - path), path, name);
}

/* Renaming over a link would replace the link, not the file that it names. */
static char *follow_links(const char *start)
{
    char *path = og_copy(start);
    char target[PATH_MAX];
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        const ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
        char *next = NULL;
        if (target[0] == '/')
            next = og_copy(target);
        else
            next = beside(path, target);
        free(path);
        path = next;
    }
    return path;
}

/* A file with no name vanishes even on SIGKILL. NFS and Lustre have none: they return -1. */
static int open_nameless(const char *path)
{
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) != 0)
        return -1;
    char *folder = beside(path, ".");
    const int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    free(folder);
    return descriptor;
#else
    (void)path;
    return -1;
#endif
}

static int open_temporary(og_output_file *file)
{
    /* Nodes that share a file system repeat process ids, so the time is part of the name. */
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    char *name = og_format(".otter-graph-%ld-%ld.tmp", (long)getpid(), now.tv_nsec);
    file->temporary = beside(file->path, name);
    free(name);
    og_scratch_add(file->temporary);
    const int descriptor = open_nameless(file->path);
    file->is_nameless = descriptor >= 0;
    if (file->is_nameless)
        return descriptor;
    return open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
}

/* True for /dev/stdout and its like, even when the shell has sent that to a file. */
static bool is_standard_output(const char *path, const struct stat *named)
{
    struct stat standard;
    return (og_starts_with(path, "/dev/") || og_starts_with(path, "/proc/")) &&
           fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == named->st_dev &&
           standard.st_ino == named->st_ino;
}

int og_output_open(og_output_file *file, const char *path)
{
    *file = (og_output_file){.scratch_mark = og_scratch_mark()};
    struct stat earlier = {0};
    const bool exists = path && stat(path, &earlier) == 0;
    if (exists && access(path, W_OK) != 0)
        return errno;
    if (path && !exists && (errno != ENOENT || !*path))
        return errno;

    int descriptor = -1;
    if (!path || (exists && is_standard_output(path, &earlier))) {
        descriptor = dup(STDOUT_FILENO);
    } else if (exists && !S_ISREG(earlier.st_mode)) {
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        file->path = follow_links(path);
        descriptor = open_temporary(file);
        if (descriptor >= 0 && exists)
            fchmod(descriptor, earlier.st_mode & 0777);
    }
    file->writer = og_writer_to(descriptor);
    if (descriptor >= 0)
        return 0;
    const int error = errno;
    og_output_discard(file);
    return error;
}

static int give_temporary_name(const og_output_file *file)
{
    char *self = og_format("/proc/self/fd/%d", file->writer.descriptor);
    int error = 0;
    if (linkat(AT_FDCWD, self, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) != 0)
        error = errno;
    free(self);
    return error;
}

int og_output_commit(og_output_file *file)
{
    int error = og_writer_finish(&file->writer);
    if (!error && file->is_nameless)
        error = give_temporary_name(file);
    /* Network file systems report a full disk only now. */
    if (close(file->writer.descriptor) != 0 && !error)
        error = errno;
    file->writer.descriptor = -1;
    if (!error && file->path && rename(file->temporary, file->path) != 0)
        error = errno;
    og_output_discard(file);
    return error;
}

void og_output_discard(og_output_file *file)
{
    file->writer.count = 0;
    og_writer_finish(&file->writer);
    if (file->writer.descriptor >= 0)
        close(file->writer.descriptor);
    og_scratch_remove(file->scratch_mark);
    free(file->path);
    free(file->temporary);
    *file = (og_output_file){0};
}
