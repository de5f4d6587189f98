/* The anchor file (NAME.otf2). It is checked before libotf2 opens it, and a stand-in replaces one
 * that is lost. */
#pragma once

#include "base/memory.h"
#include "otf2/framing.h"

typedef struct {
    og_framing framing;
    bool is_plain_files; /* neither compressed nor in a SION container */
    uint8_t format;
    uint64_t event_chunk_bytes, definition_chunk_bytes;
    uint64_t location_count, definition_count;
} og_anchor;

enum {
    OG_NEWEST_FORMAT = 2
};

og_anchor og_check_anchor(const char *path);
/* The properties, as names and values in turn; none if the file is not whole. The caller frees
 * them. */
og_strings og_read_anchor_properties(const char *path);
bool og_looks_like_anchor(const char *path);
/* Writes an anchor that gives only the chunk sizes. Returns 0 or an errno. */
int og_write_stand_in_anchor(const char *path, const og_anchor *anchor);
