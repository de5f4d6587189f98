/* Reads OTF2's numbers and records from the bytes of a chunk. */
#pragma once

#include "base/containers/column.h"

enum {
    /* Whole words are loaded, and bounds are checked only after a few numbers. So this many
     * readable bytes must follow a cursor's end. */
    OG_CURSOR_SLACK = 64,
    OG_LITTLE_ENDIAN_MARK = 0x42,
    OG_BIG_ENDIAN_MARK = 0x23,
    /* As a record's length: a 64-bit length follows. As a number's size: the number is
     * undefined. */
    OG_ESCAPE = 0xFF,
};

typedef struct {
    const uint8_t *at, *end;
    bool is_big_endian;
    bool is_corrupt; /* a number has had an impossible size */
} og_cursor;

/* Whether the cursor has passed its end. Nothing more may then be read. */
static OG_INLINE bool og_is_overrun(const og_cursor *in)
{
    return in->at > in->end;
}

static OG_INLINE bool og_has_failed(const og_cursor *in)
{
    return in->is_corrupt || og_is_overrun(in);
}

static OG_INLINE uint8_t og_take_byte(og_cursor *in)
{
    return *in->at++;
}

/* `size` is from 0 to 8. */
static OG_INLINE uint64_t og_take_integer(og_cursor *in, unsigned size)
{
    const uint64_t value = og_low_bytes(og_load_word(in->at), size);
    in->at += size;
    if (__builtin_expect(in->is_big_endian, false) && size)
        return __builtin_bswap64(value) >> (64 - 8 * size);
    return value;
}

/* A compressed number is one byte for its size, which is at most `max_size`, and then that many
 * bytes. */
static OG_INLINE uint64_t og_take_compressed(og_cursor *in, unsigned max_size)
{
    const unsigned size = og_take_byte(in);
    if (__builtin_expect(size <= max_size, true))
        return og_take_integer(in, size);
    if (size != OG_ESCAPE)
        in->is_corrupt = true;
    return UINT64_MAX >> (64 - 8 * max_size);
}

/* Skips a length and that many bytes, and returns a cursor over the skipped bytes. */
static OG_INLINE og_cursor og_take_body(og_cursor *in)
{
    uint64_t length = og_take_byte(in);
    if (length == OG_ESCAPE)
        length = og_take_integer(in, sizeof length);
    og_cursor body = *in;
    if (og_is_overrun(in) || length > (uint64_t)(in->end - in->at))
        in->end = in->at - 1;
    else
        in->at += length;
    body.end = in->at;
    return body;
}
