/* Checks how a file's bytes divide into records, before libotf2 sees them.
 *
 * libotf2 trusts its input. Past the end of a cut file it parses stale buffers, and so hangs or
 * invents events; a wrong count makes it read outside its buffers. It is therefore asked only for
 * as many records as are found whole here. */
#pragma once

#include "base/diagnostics.h"

typedef enum {
    OG_FILE_WHOLE,
    OG_FILE_MISSING,
    OG_FILE_UNREADABLE,
    OG_FILE_EMPTY,
    OG_FILE_FOREIGN,
    OG_FILE_CUT,
    OG_FILE_CORRUPT,
} og_file_state;

typedef struct {
    og_file_state state;
    int error;          /* the errno of an unreadable file */
    uint64_t offset;    /* where a file is cut or corrupt */
    uint64_t records;   /* whole ones before that */
    uint64_t announced; /* events that the chunk headers count */
} og_framing;

typedef enum {
    OG_EVENT_FILE,
    OG_GLOBAL_DEFINITION_FILE,
    OG_LOCAL_DEFINITION_FILE,
} og_file_kind;

og_framing og_check_framing(const char *path, og_file_kind kind, uint64_t chunk_bytes);
/* The chunk size of a file whose anchor is lost; the largest there is, if it has one chunk. */
uint64_t og_guess_chunk_bytes(const char *path);
bool og_has_otf2_header(const char *path);
/* An integer of `size` bytes, in the order that a file's second byte gives. */
uint64_t og_decode_integer(const uint8_t *bytes, size_t size, uint8_t byte_order);
bool og_starts_chunk(const uint8_t *bytes);
og_framing og_failed_to_open(int error);

/* Reports a file that is not whole, under the name `shown`. */
void og_diagnose_file(og_diagnosis *diagnosis, const char *shown, const og_framing *framing);
