/* A tar or zip file, opened so that every checksum of its compression is checked. */
#pragma once

#include "base/memory.h"

struct archive;
typedef struct og_packed_file og_packed_file;

/* Recognises the file by its content. NULL if `path` cannot be opened, or is not packed. A
 * compressed file or a pipe always opens, and has no entries if it is no tar or zip. */
og_packed_file *og_packed_open(const char *path);
/* libarchive's reader of the entries, or NULL if the file is damaged before the first. */
struct archive *og_packed_entries(const og_packed_file *file);
/* Reads what follows the last entry, where the checksums are. False if the file is damaged. */
OG_MUST_CHECK bool og_packed_read_to_end(og_packed_file *file);
/* Why reading has failed. The file owns the text. */
const char *og_packed_failure(const og_packed_file *file);
void og_packed_close(og_packed_file *file);
