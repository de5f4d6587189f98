/* Small questions about files and folders. */
#pragma once

#include "base/memory.h"

#include <sys/types.h>

char *og_join_path(const char *folder, const char *name);
/* The folder that holds `path`. */
char *og_parent_path(const char *path);
bool og_is_folder(const char *path);
/* False only if the path is known to be absent. */
bool og_may_exist(const char *path);
/* The sorted names in a folder. Returns 0 or an errno. */
int og_list_folder(const char *path, og_strings *names);
/* Whether `name` is a location's file such as 12.evt, and whose. */
bool og_is_location_file(const char *name, const char *extension, uint64_t *location);

/* Opens a regular file without blocking on a pipe. -1 with errno on failure. */
int og_open_regular(const char *path, uint64_t *size);
/* Reads until `count` bytes or the file's end. -1 with errno on failure. */
ssize_t og_read_at(int descriptor, void *bytes, size_t count, uint64_t offset);
/* The same from the start of a path. */
ssize_t og_read_start(const char *path, void *bytes, size_t count);
