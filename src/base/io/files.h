/* Small questions about files and folders. */
#pragma once

#include "base/memory.h"

#include <sys/types.h>

#define OG_STANDARD_INPUT "/dev/stdin"

char *og_join_path(const char *folder, const char *name);
/* The folder that holds `path`. */
char *og_parent_path(const char *path);
/* Without "." and needless slashes, and so without a slash at its start. */
char *og_tidy_path(const char *path);
/* Whether `path` is `folder` or lies below it, going by their spelling. */
bool og_is_within(const char *path, const char *folder);
/* The start of `path` that names a file, if the rest goes on as though that were a folder: a.tar
 * of a.tar/run. Otherwise NULL. */
char *og_file_on_path(const char *path);
bool og_is_folder(const char *path);
bool og_is_regular(const char *path);
/* False only if the path is known to be absent. */
bool og_may_exist(const char *path);
/* The sorted names in a folder. Returns 0 or an errno. */
int og_list_folder(const char *path, og_strings *names);
/* Whether `name` is a location's file such as 12.evt, and whose. */
bool og_is_location_file(const char *name, const char *extension, uint64_t *location);

/* Opens a regular file without blocking on a pipe. -1 with errno on failure. */
int og_open_regular(const char *path, uint64_t *size);
/* Opens a regular file or a pipe, and no device. -1 on failure. */
int og_open_file_or_pipe(const char *path);
/* Reads until `count` bytes or the file's end. -1 with errno on failure. */
ssize_t og_read_at(int descriptor, void *bytes, size_t count, uint64_t offset);
/* The same from the start of a path. */
ssize_t og_read_start(const char *path, void *bytes, size_t count);
