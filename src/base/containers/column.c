#include "base/containers/column.h"

/* What the blocks of width 0 point at. It is never written. */
static uint8_t no_bytes[sizeof(uint64_t)];

static void add_block(og_column *column, uint64_t value)
{
    OG_PUSH(column->blocks, (og_block){.bytes = no_bytes, .base = value});
}

og_column og_column_of(size_t count, uint64_t value)
{
    og_column column = {.count = count};
    for (size_t first = 0; first < count; first += OG_BLOCK_LENGTH)
        add_block(&column, value);
    return column;
}

static uint64_t max_distance_of(size_t width)
{
    return width == sizeof(uint64_t) ? UINT64_MAX : ((uint64_t)1 << 8 * width) - 1;
}

/* A block of at least `width` that holds the range, with room to spare on either side. */
static og_block block_for(int64_t min, int64_t max, size_t width)
{
    const uint64_t range = (uint64_t)max - (uint64_t)min;
    while (range > max_distance_of(width))
        width++;
    og_block block = {.max_distance = max_distance_of(width), .width = width};
    if (min >= -1 && (uint64_t)max + 1 <= block.max_distance)
        block.base = UINT64_MAX;
    else
        block.base = (uint64_t)min - (block.max_distance - range) / 2;
    block.bytes = og_resize(NULL, og_size_of_block(width), 1);
    return block;
}

static og_block filled(og_block block, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        og_store_word(block.bytes + i * block.width, values[i] - block.base);
    og_store_word(block.bytes + count * block.width, 0);
    return block;
}

/* A block always gains a byte here, so it is copied at most eight times. */
void og_column_widen(og_column *column, size_t index, uint64_t value)
{
    const size_t first = index - index % OG_BLOCK_LENGTH;
    const size_t count = OG_MIN(column->count - first, (size_t)OG_BLOCK_LENGTH);
    og_block *block = &column->blocks.items[first / OG_BLOCK_LENGTH];
    uint64_t values[OG_BLOCK_LENGTH];
    int64_t min = (int64_t)value;
    int64_t max = min;
    for (size_t i = 0; i < count; i++) {
        values[i] = og_get(column, first + i);
        min = OG_MIN(min, (int64_t)values[i]);
        max = OG_MAX(max, (int64_t)values[i]);
    }
    const og_block wider = filled(block_for(min, max, block->width + 1), values, count);
    if (block->width)
        free(block->bytes);
    *block = wider;
}

void og_column_make_room_and_append(og_column *column, uint64_t value)
{
    const size_t index = column->count;
    if (index % OG_BLOCK_LENGTH == 0) {
        add_block(column, value);
        column->count++;
        return;
    }
    og_column_widen(column, index, value);
    const og_block *block = &OG_LAST(column->blocks);
    og_store_word(block->bytes + index % OG_BLOCK_LENGTH * block->width, value - block->base);
    column->count++;
}

/* With all its numbers at hand, a block need never be widened. */
static void append_block(og_column *column, const uint64_t *values, size_t count)
{
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        min = OG_MIN(min, (int64_t)values[i]);
        max = OG_MAX(max, (int64_t)values[i]);
    }
    if (min == max)
        add_block(column, values[0]);
    else
        OG_PUSH(column->blocks, filled(block_for(min, max, 1), values, count));
    column->count += count;
}

og_column og_pack(uint64_t *values, size_t count)
{
    og_column column = {0};
    for (size_t first = 0; first < count; first += OG_BLOCK_LENGTH)
        append_block(&column, values + first, OG_MIN(count - first, (size_t)OG_BLOCK_LENGTH));
    free(values);
    return column;
}

og_column og_pack_indices(uint32_t *indices, size_t count)
{
    og_column column = {0};
    uint64_t values[OG_BLOCK_LENGTH];
    for (size_t first = 0; first < count; first += OG_BLOCK_LENGTH) {
        const size_t length = OG_MIN(count - first, (size_t)OG_BLOCK_LENGTH);
        for (size_t i = 0; i < length; i++)
            values[i] = og_index_value(indices[first + i]);
        append_block(&column, values, length);
    }
    free(indices);
    return column;
}

void og_column_extend(og_column *column, og_column *later)
{
    if (column->count % OG_BLOCK_LENGTH) {
        for (size_t i = 0; i < later->count; i++)
            og_append(column, og_get(later, i));
        og_column_free(later);
    }
    OG_EACH (block, later->blocks)
        OG_PUSH(column->blocks, *block);
    column->count += later->count;
    free(later->blocks.items);
    *later = (og_column){0};
}

og_column og_column_copy(const og_column *column)
{
    og_column copy = {.count = column->count};
    OG_EACH (block, column->blocks) {
        OG_PUSH(copy.blocks, *block);
        const size_t size = og_size_of_block(block->width);
        if (block->width)
            OG_LAST(copy.blocks).bytes = memcpy(og_resize(NULL, size, 1), block->bytes, size);
    }
    return copy;
}

size_t og_column_bytes(const og_column *column)
{
    size_t bytes = column->blocks.capacity * sizeof(og_block);
    OG_EACH (block, column->blocks)
        if (block->width)
            bytes += og_size_of_block(block->width);
    return bytes;
}

void og_column_free(og_column *column)
{
    OG_EACH (block, column->blocks)
        if (block->width)
            free(block->bytes);
    free(column->blocks.items);
    *column = (og_column){0};
}
