/* A compressed array of numbers.
 *
 * This is frame-of-reference packing: a block of 4,096 numbers has a base, and stores each number
 * as its distance from the base, in 0 to 8 bytes. A column that counts up takes two bytes a number,
 * a constant column takes none, and an outlier costs only its own block. */
#pragma once

#include "base/memory.h"

#include <endian.h>
#include <string.h>

enum {
    OG_BLOCK_LENGTH = 4096
};

typedef struct {
    uint8_t *bytes;
    uint64_t base, max_distance;
    size_t width;
} og_block;

/* Starts zeroed. Threads may read it together, while none writes. */
typedef struct {
    OG_ARRAY(og_block) blocks;
    size_t count;
} og_column;

/* `count` numbers that all equal `value`. */
og_column og_column_of(size_t count, uint64_t value);
/* These two take ownership of an array from og_alloc. */
og_column og_pack(uint64_t *values, size_t count);
og_column og_pack_indices(uint32_t *indices, size_t count);
/* Appends `later`, and takes ownership of it. It copies nothing if the column's length is a
 * multiple of OG_BLOCK_LENGTH. */
void og_column_extend(og_column *column, og_column *later);
og_column og_column_copy(const og_column *column);
size_t og_column_bytes(const og_column *column);
void og_column_free(og_column *column);

/* Internal, for the inline functions below. */
void og_column_make_room_and_append(og_column *column, uint64_t value);
void og_column_widen(og_column *column, size_t index, uint64_t value);

/* Every access is to a whole word, so the last number needs bytes after it. */
static inline size_t og_size_of_block(size_t width)
{
    return OG_BLOCK_LENGTH * width + sizeof(uint64_t);
}

static inline uint64_t og_load_word(const uint8_t *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* `count` is from 0 to 8. */
static OG_INLINE uint64_t og_low_bytes(uint64_t word, size_t count)
{
    static const uint64_t masks[] = {0,
                                     UINT64_MAX >> 56,
                                     UINT64_MAX >> 48,
                                     UINT64_MAX >> 40,
                                     UINT64_MAX >> 32,
                                     UINT64_MAX >> 24,
                                     UINT64_MAX >> 16,
                                     UINT64_MAX >> 8,
                                     UINT64_MAX};
    return word & masks[count];
}

static inline void og_store_word(uint8_t *bytes, uint64_t word)
{
    word = htole64(word);
    memcpy(bytes, &word, sizeof word);
}

static OG_INLINE uint64_t og_get(const og_column *column, size_t index)
{
    const og_block *block = &column->blocks.items[index / OG_BLOCK_LENGTH];
    const uint8_t *bytes = block->bytes + index % OG_BLOCK_LENGTH * block->width;
    return block->base + (og_load_word(bytes) & block->max_distance);
}

/* Does nothing past the column's end. */
static OG_INLINE void og_prefetch(const og_column *column, size_t index)
{
    if (index >= column->count)
        return;
    const og_block *block = &column->blocks.items[index / OG_BLOCK_LENGTH];
    __builtin_prefetch(block->bytes + index % OG_BLOCK_LENGTH * block->width);
}

static OG_INLINE void og_set(og_column *column, size_t index, uint64_t value)
{
    const og_block *block = &column->blocks.items[index / OG_BLOCK_LENGTH];
    if (__builtin_expect(value - block->base > block->max_distance, false))
        og_column_widen(column, index, value);
    if (!block->width)
        return;
    uint8_t *bytes = block->bytes + index % OG_BLOCK_LENGTH * block->width;
    og_store_word(bytes, (og_load_word(bytes) & ~block->max_distance) | (value - block->base));
}

static OG_INLINE void og_append(og_column *column, uint64_t value)
{
    const size_t offset = column->count % OG_BLOCK_LENGTH;
    if (__builtin_expect(offset != 0, true)) {
        const og_block *block = &OG_LAST(column->blocks);
        if (__builtin_expect(value - block->base <= block->max_distance, true)) {
            column->count++;
            if (block->width)
                og_store_word(block->bytes + offset * block->width, value - block->base);
            return;
        }
    }
    og_column_make_room_and_append(column, value);
}

/* A sparse column is mostly zero, and ends after its last number that is not. */

static OG_INLINE uint64_t og_get_sparse(const og_column *column, size_t index)
{
    if (index >= column->count)
        return 0;
    return og_get(column, index);
}

static OG_INLINE void og_add_sparse(og_column *column, size_t index, uint64_t added)
{
    if (!added)
        return;
    while (column->count < index)
        og_append(column, 0);
    if (column->count == index)
        og_append(column, added);
    else
        og_set(column, index, og_get(column, index) + added);
}

static inline void og_set_sparse(og_column *column, size_t index, uint64_t value)
{
    if (index < column->count)
        og_set(column, index, value);
    else
        og_add_sparse(column, index, value);
}

/* A column of indices. OG_NONE is stored as -1, next to 0, so that it widens no block. */

static inline uint64_t og_index_value(uint32_t index)
{
    return (uint64_t)(uint32_t)(index + 1) - 1;
}

static OG_INLINE uint32_t og_get_index(const og_column *column, size_t index)
{
    return (uint32_t)og_get(column, index);
}

/* The numbers at `index` and after it. */
static OG_INLINE og_range og_get_range(const og_column *column, size_t index)
{
    const og_block *block = &column->blocks.items[index / OG_BLOCK_LENGTH];
    const uint8_t *bytes = block->bytes + index % OG_BLOCK_LENGTH * block->width;
    const uint64_t first = block->base + (og_load_word(bytes) & block->max_distance);
    if (__builtin_expect((index + 1) % OG_BLOCK_LENGTH == 0, false))
        return (og_range){(uint32_t)first, og_get_index(column, index + 1)};
    const uint64_t end = block->base + (og_load_word(bytes + block->width) & block->max_distance);
    return (og_range){(uint32_t)first, (uint32_t)end};
}

static OG_INLINE void og_set_index(og_column *column, size_t index, uint32_t value)
{
    og_set(column, index, og_index_value(value));
}

static OG_INLINE void og_append_index(og_column *column, uint32_t value)
{
    og_append(column, og_index_value(value));
}

static inline og_column og_column_of_none(size_t count)
{
    return og_column_of(count, og_index_value(OG_NONE));
}
