#include "base/containers/column.h"

/* What the blocks of width 0 point at. It is never written. */
static uint8_t no_bytes[sizeof(uint64_t)];

void og_column_add_block(og_column *column, uint64_t value)
{
    OG_PUSH(column->blocks, (og_block){.bytes = no_bytes, .base = value});
}

og_column og_column_of(size_t count, uint64_t value)
{
    og_column column = {.count = count};
    for (size_t first = 0; first < count; first += OG_BLOCK_LENGTH)
        og_column_add_block(&column, value);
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

/* A block always gains a byte here, so it is copied at most eight times. */
void og_column_widen(og_column *column, size_t index, uint64_t value)
{
    const size_t first = index - index % OG_BLOCK_LENGTH;
    const size_t count = OG_MIN(column->count - first, (size_t)OG_BLOCK_LENGTH);
    og_block *block = &column->blocks.items[first / OG_BLOCK_LENGTH];
    int64_t values[OG_BLOCK_LENGTH];
    int64_t min = (int64_t)value;
    int64_t max = min;
    for (size_t i = 0; i < count; i++) {
        values[i] = (int64_t)og_get(column, first + i);
        min = OG_MIN(min, values[i]);
        max = OG_MAX(max, values[i]);
    }
    const og_block wider = block_for(min, max, block->width + 1);
    for (size_t i = 0; i < count; i++)
        og_store_word(wider.bytes + i * wider.width, (uint64_t)values[i] - wider.base);
    og_store_word(wider.bytes + count * wider.width, 0);
    if (block->width)
        free(block->bytes);
    *block = wider;
}

og_column og_pack(uint64_t *values, size_t count)
{
    og_column column = {0};
    for (size_t i = 0; i < count; i++)
        og_append(&column, values[i]);
    free(values);
    return column;
}

og_column og_pack_indices(uint32_t *indices, size_t count)
{
    og_column column = {0};
    for (size_t i = 0; i < count; i++)
        og_append_index(&column, indices[i]);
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
