#include "base/io/files.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

char *og_join_path(const char *folder, const char *name)
{
    return og_format("%s%s%s", folder, og_ends_with(folder, "/") ? "" : "/", name);
}

char *og_parent_path(const char *path)
{
    const int length = (int)(og_base_name(path) - path);
    return length ? og_format("%.*s", length, path) : og_copy(".");
}

char *og_tidy_path(const char *path)
{
    char *tidy = og_alloc(strlen(path) + 1, 1);
    size_t count = 0;
    for (const char *part = path; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length > 1 || (length == 1 && *part != '.')) {
            if (count)
                tidy[count++] = '/';
            memcpy(tidy + count, part, length);
            count += length;
        }
        part += length;
    }
    return tidy;
}

bool og_is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return og_starts_with(path, folder) &&
           (!path[length] || path[length] == '/' || og_ends_with(folder, "/"));
}

char *og_file_on_path(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 || errno != ENOTDIR)
        return NULL;
    char *start = og_copy(path);
    for (char *slash = strrchr(start, '/'); slash; slash = strrchr(start, '/')) {
        *slash = '\0';
        if (stat(start, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            break;
        return start;
    }
    free(start);
    return NULL;
}

bool og_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool og_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool og_may_exist(const char *path)
{
    return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

int og_list_folder(const char *path, og_strings *names)
{
    DIR *folder = opendir(path);
    if (!folder) {
        og_check_for_lack_of_memory();
        return errno;
    }
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        const char *name = entry->d_name;
        /* macOS packs a "._NAME" beside every file. */
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !og_starts_with(name, "._"))
            OG_PUSH(*names, og_copy(name));
    }
    closedir(folder);
    og_strings_sort(names);
    return 0;
}

bool og_is_location_file(const char *name, const char *extension, uint64_t *location)
{
    char digits[24] = "";
    const size_t length = strspn(name, "0123456789");
    if (length >= sizeof digits || strcmp(name + length, extension) != 0 ||
        (name[0] == '0' && length > 1))
        return false;
    memcpy(digits, name, length);
    return og_parse_number(digits, location);
}

int og_open_regular(const char *path, uint64_t *size)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    struct stat status = {0};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return -1;
    }
    *size = (uint64_t)status.st_size;
    return descriptor;
}

int og_open_file_or_pipe(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return -1;
    /* Standard input may be a socket or another user's pipe, which cannot be opened again. */
    if (strcmp(path, OG_STANDARD_INPUT) == 0)
        return dup(STDIN_FILENO);
    return open(path, O_RDONLY | O_CLOEXEC);
}

ssize_t og_read_at(int descriptor, void *bytes, size_t count, uint64_t offset)
{
    size_t done = 0;
    while (done < count) {
        const ssize_t got = TEMP_FAILURE_RETRY(
            pread(descriptor, (char *)bytes + done, count - done, (off_t)(offset + done)));
        if (got < 0)
            return -1;
        if (got == 0)
            break;
        done += (size_t)got;
    }
    return (ssize_t)done;
}

int og_write_at(int descriptor, const void *bytes, size_t count, uint64_t offset)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(descriptor, (const char *)bytes + done, count - done, (off_t)(offset + done)));
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    return 0;
}

ssize_t og_read_start(const char *path, void *bytes, size_t count)
{
    uint64_t size = 0;
    const int descriptor = og_open_regular(path, &size);
    if (descriptor < 0)
        return -1;
    const ssize_t got = og_read_at(descriptor, bytes, count, 0);
    const int error = errno;
    close(descriptor);
    errno = error;
    return got;
}
