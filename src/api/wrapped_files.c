/* Descriptors, folders and zlib's files. None passes to a program that the caller starts. */

/* Or else the header would give open another name, and a body. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include "api/attempt.h"
#include "api/wrap.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

static og_release release_descriptor, release_folder, release_gzip;

static void *as_resource(int descriptor)
{
    return (void *)(intptr_t)descriptor; /* NOLINT(performance-no-int-to-ptr) */
}

static int held(int descriptor)
{
    if (descriptor >= 0 && !og_try_to_acquire(as_resource(descriptor), release_descriptor))
        return -1;
    return descriptor;
}

static int open_and_hold(const char *path, int flags, va_list rest)
{
    mode_t mode = 0;
    if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE)
        mode = va_arg(rest, mode_t);
    return held(openat(AT_FDCWD, path, flags | O_CLOEXEC | O_LARGEFILE, mode));
}

WRAP(open, int, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const int descriptor = open_and_hold(path, flags, rest);
    va_end(rest);
    return descriptor;
}

#ifdef __GLIBC__
WRAP(open64, int, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const int descriptor = open_and_hold(path, flags, rest);
    va_end(rest);
    return descriptor;
}
#endif

WRAP(dup, int, int descriptor)
{
    return held(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

WRAP(close, int, int descriptor)
{
    og_let_go(as_resource(descriptor), release_descriptor);
    return real_close(descriptor);
}

static void release_descriptor(void *resource)
{
    real_close((int)(intptr_t)resource);
}

WRAP(pipe, int, int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    held(ends[0]);
    held(ends[1]);
    og_stop_if_failed();
    return 0;
}

WRAP(opendir, DIR *, const char *path)
{
    DIR *folder = real_opendir(path);
    if (folder)
        og_acquire(folder, release_folder);
    else if (errno == ENOMEM)
        og_give_up(OG_LACK_OF_MEMORY);
    return folder;
}

WRAP(closedir, int, DIR *folder)
{
    og_let_go(folder, release_folder);
    return real_closedir(folder);
}

static void release_folder(void *resource)
{
    real_closedir(resource);
}

WRAP(gzdopen, gzFile, int descriptor, const char *mode)
{
    gzFile file = real_gzdopen(descriptor, mode);
    if (file) {
        og_let_go(as_resource(descriptor), release_descriptor);
        og_acquire(file, release_gzip);
    } else if (descriptor >= 0) {
        og_give_up(OG_LACK_OF_MEMORY);
    }
    return file;
}

WRAP(gzclose, int, gzFile file)
{
    og_let_go(file, release_gzip);
    return real_gzclose(file);
}

static void release_gzip(void *resource)
{
    real_gzclose(resource);
}
