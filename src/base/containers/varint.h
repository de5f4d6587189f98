/* Numbers of variable length, for logs in memory.
 *
 * The low three bits of the first byte give the length, so that no byte needs a test of its own.
 * Whole words are moved: a number needs OG_MAX_VARINT_BYTES of room, however short it is. */
#pragma once

#include "base/containers/column.h"

enum {
    OG_MAX_VARINT_BYTES = 9,
    OG_VARINT_IS_WORD = 7 /* in place of a length: all eight bytes follow */
};

/* Returns the end of what it has written. */
static OG_INLINE uint8_t *og_put_varint(uint8_t *at, uint64_t number)
{
    if (number >> 53) {
        *at = OG_VARINT_IS_WORD;
        og_store_word(at + 1, number);
        return at + OG_MAX_VARINT_BYTES;
    }
    const size_t more_bytes = (unsigned)(63 ^ __builtin_clzll(number << 3 | 1)) / 8;
    og_store_word(at, number << 3 | more_bytes);
    return at + 1 + more_bytes;
}

static OG_INLINE uint64_t og_take_varint(const uint8_t **at)
{
    const uint64_t word = og_load_word(*at);
    const size_t more_bytes = word & 7;
    if (more_bytes == OG_VARINT_IS_WORD) {
        *at += OG_MAX_VARINT_BYTES;
        return og_load_word(*at - sizeof word);
    }
    *at += 1 + more_bytes;
    return og_low_bytes(word, 1 + more_bytes) >> 3;
}

/* Zigzag coding: a number that is near `from`, on either side, is short. */

static OG_INLINE uint8_t *og_put_difference(uint8_t *at, uint64_t number, uint64_t from)
{
    const uint64_t difference = number - from;
    return og_put_varint(at, difference << 1 ^ (0 - (difference >> 63)));
}

static OG_INLINE uint64_t og_take_difference(const uint8_t **at, uint64_t from)
{
    const uint64_t coded = og_take_varint(at);
    return from + (coded >> 1 ^ (0 - (coded & 1)));
}

typedef OG_ARRAY(uint8_t) og_bytes;

/* Makes room for `count` more bytes, and returns where they go. */
static OG_INLINE uint8_t *og_bytes_end(og_bytes *bytes, size_t count)
{
    if (!bytes->items || bytes->capacity - bytes->count < count)
        bytes->items = og_grow(bytes->items, &bytes->capacity, bytes->count + count, 1);
    return bytes->items + bytes->count;
}

/* Leaves room for a word after the bytes, so that a number at their end can be loaded. */
static inline void og_bytes_append(og_bytes *bytes, const void *added, size_t count)
{
    memcpy(og_bytes_end(bytes, count + sizeof(uint64_t)), added, count);
    bytes->count += count;
}
