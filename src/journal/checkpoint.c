#include "journal/checkpoint.h"

#include "base/io/atomic_file.h"
#include "base/io/files.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

enum {
    /* Count this up with any change to what is carried. */
    LAYOUT = 2,
    SUM_BYTES = sizeof(uint64_t)
};

static uint64_t sum_of(const og_bytes *bytes)
{
    return (uint64_t)LAYOUT << 32 | crc32_z(0, bytes->items, bytes->count);
}

char *og_path_of_checkpoint(const og_journal *journal, const char *name)
{
    return og_format("%s/" OG_JOURNAL_CHECKPOINT_FILE "%s", journal->folder, name);
}

int og_load_checkpoint(og_checkpoint *checkpoint, const og_journal *journal, const char *name)
{
    char *path = og_path_of_checkpoint(journal, name);
    uint64_t size = 0;
    const int file = og_open_regular(path, &size);
    const int error = errno;
    free(path);
    if (file < 0)
        return error;
    og_bytes *bytes = &checkpoint->bytes;
    bytes->items = og_alloc(size + OG_MAX_VARINT_BYTES, 1);
    const bool is_read = og_read_at(file, bytes->items, size, 0) == (ssize_t)size;
    close(file);
    bytes->count = og_saturating_sub(size, SUM_BYTES);
    checkpoint->is_loaded = true;
    return is_read && og_load_word(bytes->items + bytes->count) == sum_of(bytes) ? 0 : EBADMSG;
}

int og_store_checkpoint(og_checkpoint *checkpoint, const og_journal *journal, const char *name)
{
    og_bytes *bytes = &checkpoint->bytes;
    uint8_t *sum = og_bytes_end(bytes, SUM_BYTES);
    og_store_word(sum, sum_of(bytes));
    char *path = og_path_of_checkpoint(journal, name);
    og_atomic_file file;
    int error = og_atomic_open(&file, path, NULL);
    free(path);
    if (error)
        return error;
    error = og_write_at(file.descriptor, bytes->items, bytes->count + SUM_BYTES, 0);
    if (!error)
        return og_atomic_commit(&file);
    og_atomic_discard(&file);
    return error;
}

void og_remove_checkpoints(const og_journal *journal)
{
    og_strings names = {0};
    og_list_folder(journal->folder, &names);
    OG_EACH (name, names) {
        char *path = og_join_path(journal->folder, *name);
        if (og_starts_with(*name, OG_JOURNAL_CHECKPOINT_FILE))
            unlink(path);
        free(path);
    }
    og_strings_free(&names);
}

uint64_t og_carry_number(og_checkpoint *checkpoint, uint64_t value, uint64_t last)
{
    og_bytes *bytes = &checkpoint->bytes;
    if (!checkpoint->is_loaded) {
        const uint8_t *end =
            og_put_difference(og_bytes_end(bytes, OG_MAX_VARINT_BYTES), value, last);
        bytes->count = (size_t)(end - bytes->items);
        return value;
    }
    const uint8_t *at = bytes->items + checkpoint->at;
    value = og_take_difference(&at, last);
    checkpoint->at = OG_MIN((size_t)(at - bytes->items), bytes->count);
    return value;
}

size_t og_carry_count(og_checkpoint *checkpoint, size_t count)
{
    count = og_carry_number(checkpoint, count, 0);
    return checkpoint->is_loaded ? OG_MIN(count, checkpoint->bytes.count - checkpoint->at) : count;
}

/* Returns where the bytes lie. */
static const void *carry_block(og_checkpoint *self, const void *block, size_t *count)
{
    *count = og_carry_count(self, *count);
    if (self->is_loaded) {
        block = self->bytes.items + self->at;
        self->at += *count;
    } else if (*count) {
        og_bytes_append(&self->bytes, block, *count);
    }
    return block;
}

char *og_carry_text(og_checkpoint *checkpoint, const char *text)
{
    size_t count = text ? strlen(text) + 1 : 0;
    text = carry_block(checkpoint, text, &count);
    if (!checkpoint->is_loaded)
        return (char *)text;
    return count ? og_format("%.*s", (int)count - 1, text) : NULL;
}

void og_carry_bytes(og_checkpoint *checkpoint, og_bytes *bytes)
{
    size_t count = bytes->count;
    const void *block = carry_block(checkpoint, bytes->items, &count);
    if (!checkpoint->is_loaded)
        return;
    bytes->count = 0;
    og_bytes_append(bytes, block, count);
}

static og_id_slot carry_slot(og_checkpoint *self, og_id_slot slot, og_id_slot last)
{
    slot.id = og_carry_number(self, slot.id, last.id);
    slot.value = (uint32_t)og_carry_number(self, slot.value, last.value);
    return slot;
}

void og_carry_id_map(og_checkpoint *checkpoint, og_id_map *map)
{
    og_id_slot last = {0};
    const size_t count = og_carry_count(checkpoint, map->count);
    if (checkpoint->is_loaded) {
        og_id_map_free(map);
        for (size_t i = 0; i < count; i++) {
            last = carry_slot(checkpoint, last, last);
            og_id_map_intern(map, last.id, last.value);
        }
        return;
    }
    og_id_slot slot;
    for (size_t at = 0; og_id_map_next(map, &at, &slot);)
        last = carry_slot(checkpoint, slot, last);
}
