/* Buffered output to a descriptor, or to memory. The first failure sticks until the end. */
#pragma once

#include "base/memory.h"

#include <string.h>

/* A zeroed writer collects its text in memory. */
typedef struct {
    char *bytes;
    size_t count, capacity;
    bool has_descriptor;
    int descriptor;
    struct gzFile_s *compressed;
    int error; /* errno of the first failed write */
} og_writer;

og_writer og_writer_to(int descriptor);
/* Makes a writer to a descriptor write gzip. Call it before the first write. */
void og_writer_compress(og_writer *out);
/* Flushes or grows, so that `count` more bytes fit. */
void og_writer_make_room(og_writer *out, size_t count);
/* Flushes and releases the buffer, but leaves the descriptor open. Returns 0 or an errno. */
int og_writer_finish(og_writer *out);
/* The text of a writer to memory, valid until its next write. */
const char *og_writer_text(og_writer *out);
/* Ends a writer to memory, and returns its text for the caller to free. */
char *og_take_text(og_writer *out);

/* Returns where the next `count` bytes go. The caller adds those that it writes to `out->count`. */
static inline char *og_reserve(og_writer *out, size_t count)
{
    if (count >= out->capacity - out->count)
        og_writer_make_room(out, count);
    return out->bytes + out->count;
}

static inline void og_put_bytes(og_writer *out, const char *bytes, size_t count)
{
    memcpy(og_reserve(out, count), bytes, count);
    out->count += count;
}

static inline void og_put(og_writer *out, const char *text)
{
    og_put_bytes(out, text, strlen(text));
}

/* For a long text, which is not copied on its way to a descriptor. */
void og_put_block(og_writer *out, const char *bytes, size_t count);
void og_put_number(og_writer *out, uint64_t number);
OG_PRINTF(2, 3) void og_put_format(og_writer *out, const char *format, ...);

/* A short text that is written millions of times. Copying a fixed size takes no call. */
typedef struct {
    char text[32];
    size_t length;
} og_snippet;

/* The text must fit. */
OG_PRINTF(1, 2) og_snippet og_snippet_of(const char *format, ...);

static inline void og_put_snippet(og_writer *out, const og_snippet *snippet)
{
    memcpy(og_reserve(out, sizeof snippet->text), snippet->text, sizeof snippet->text);
    out->count += snippet->length;
}

static inline void og_put_number_after(og_writer *out, const char *lead, uint64_t number)
{
    og_put(out, lead);
    og_put_number(out, number);
}
