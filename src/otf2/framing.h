/* How a file divides into chunks, and a chunk into records.
 *
 * libotf2 trusts its input. Past the end of a cut file it parses stale buffers, and so hangs or
 * invents records; a wrong count makes it read outside its buffers. It is therefore asked only for
 * as many definitions as are found whole here. */
#pragma once

#include "diagnostics/diagnosis.h"
#include "otf2/cursor.h"

typedef enum {
    OG_FILE_WHOLE,
    OG_FILE_MISSING,
    OG_FILE_UNREADABLE,
    OG_FILE_EMPTY,
    OG_FILE_FOREIGN,
    OG_FILE_CUT,
    OG_FILE_CORRUPT,
} og_file_state;

/* What is known of a file, after some of its chunks. */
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

/* An open file. Several threads may read its chunks at once. */
typedef struct {
    int descriptor; /* -1 if it is not open */
    uint64_t size, chunk_bytes;
    uint64_t chunk_count;
} og_chunked_file;

/* Starts zeroed, and serves for one chunk after another. */
typedef struct {
    OG_ARRAY(uint8_t) bytes;
    int error;
    bool is_last;
    /* The code that walks over the records sets these. */
    og_cursor cursor; /* after the marker */
    uint64_t records;
    uint8_t marker; /* the first type that is no record's */
    bool has_only_strings_and_regions;
} og_chunk;

/* Returns the framing before any chunk is read. Close the file whatever the result. */
og_framing og_open_chunked(og_chunked_file *file, const char *path, uint64_t chunk_bytes);
void og_close_chunked(og_chunked_file *file);
/* Returns whether the chunk has a header. If so, its cursor is at its first record. */
bool og_read_chunk(const og_chunked_file *file, uint64_t index, og_chunk *chunk);
/* Updates the framing with the next chunk of a file that has been whole so far. */
void og_add_chunk(og_framing *framing, og_file_kind kind, const og_chunk *chunk);

/* Checks the framing of a file of definitions, one chunk at a time. */
typedef struct {
    og_framing framing;
    og_file_kind kind;
    og_chunked_file file;
    og_chunk chunk;
    uint64_t chunks_done;
} og_definition_check;

/* Checks the first chunk. */
og_definition_check og_begin_check(const char *path, og_file_kind kind, uint64_t chunk_bytes);
/* Does nothing once the check is over. */
void og_check_next_chunk(og_definition_check *check);
/* Checks the rest, and releases the check. */
og_framing og_finish_check(og_definition_check *check);

static inline bool og_is_check_over(const og_definition_check *check)
{
    return check->framing.state || check->chunks_done == check->file.chunk_count;
}

/* Guesses the chunk size of a file whose anchor is lost. For a file of one chunk, returns the
 * largest size. */
uint64_t og_guess_chunk_bytes(const char *path);
bool og_has_otf2_header(const char *path);
/* An integer of `size` bytes, in the order that a file's second byte gives. */
uint64_t og_decode_integer(const uint8_t *bytes, size_t size, uint8_t byte_order);
bool og_starts_chunk(const uint8_t *bytes);
og_framing og_failed_to_open(int error);

/* Reports a file that is not whole, under the name `shown`. */
void og_diagnose_file(og_diagnosis *diagnosis, const char *shown, const og_framing *framing);
