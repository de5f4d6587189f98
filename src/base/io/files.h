/* Helpers for paths, files and folders. */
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
/* For a path that leads into a file, such as a.tar/run, the file: a.tar. Otherwise NULL. */
char *og_file_on_path(const char *path);
bool og_is_folder(const char *path);
bool og_is_regular(const char *path);
/* False only if the path is known to be absent. */
bool og_may_exist(const char *path);
/* The sorted names in a folder. Returns 0 or an errno. */
int og_list_folder(const char *path, og_strings *names);
/* Whether `name` is a location's file, such as 12.evt. If so, `location` gets the number. */
bool og_is_location_file(const char *name, const char *extension, uint64_t *location);

/* Opens a regular file without blocking on a pipe. -1 with errno on failure. */
int og_open_regular(const char *path, uint64_t *size);
/* Opens a regular file or a pipe, and no device. -1 on failure. */
int og_open_file_or_pipe(const char *path);
/* Reads until `count` bytes or the file's end. -1 with errno on failure. */
ssize_t og_read_at(int descriptor, void *bytes, size_t count, uint64_t offset);
/* Writes all the bytes. Returns 0 or an errno. */
int og_write_at(int descriptor, const void *bytes, size_t count, uint64_t offset);
/* Opens a regular file, and reads its first `count` bytes in the same way. */
ssize_t og_read_start(const char *path, void *bytes, size_t count);
