#include "otf2/anchor.h"

#include "base/io/files.h"
#include "base/io/output_file.h"

#include <errno.h>
#include <otf2/OTF2_GeneralDefinitions.h>

enum {
    BYTE_ORDER_AT = 1,
    MAGIC_AT = 2,
    VERSION_AT = 7,
    FORMAT_AT = 8,
    EVENT_CHUNK_AT = 12,
    DEFINITION_CHUNK_AT = 20,
    SUBSTRATE_AT = 28,
    COMPRESSION_AT = 29,
    LOCATIONS_AT = 30,
    DEFINITIONS_AT = 38,
    STRINGS_AT = 46,
    MAX_BYTES = OTF2_CHUNK_SIZE_MIN,
    ZLIB_COMPRESSION = 2,
};

static const char magic[] = "OTF2";

static bool has_magic(const uint8_t *bytes)
{
    return og_starts_chunk(bytes) && memcmp(bytes + MAGIC_AT, magic, sizeof magic) == 0;
}

bool og_looks_like_anchor(const char *path)
{
    uint8_t start[VERSION_AT];
    return og_read_start(path, start, sizeof start) == sizeof start && has_magic(start);
}

/* The offset after `count` strings; beyond `size` if they are not all there. */
static size_t skip_strings(const uint8_t *bytes, size_t size, size_t at, uint64_t count)
{
    for (; count && at <= size; count--)
        at += strnlen((const char *)bytes + at, size - at) + 1;
    return at;
}

/* Machine, creator and description; from version 2 the properties and the trace's id; from
 * version 3 two counts. Later versions may add more before the closing marks. */
static og_file_state check_tail(const uint8_t *bytes, size_t size)
{
    static const uint8_t marks[] = {2, 1, 0};
    const uint8_t version = bytes[VERSION_AT];
    size_t at = skip_strings(bytes, size, STRINGS_AT, 3);
    if (version >= 2) {
        if (at + 4 > size)
            return OG_FILE_CUT;
        const uint64_t properties = og_decode_integer(bytes + at, 4, bytes[BYTE_ORDER_AT]);
        at = skip_strings(bytes, size, at + 4, properties * 2) + 8;
    }
    if (version >= 3)
        at += 8;
    if (at + sizeof marks > size)
        return OG_FILE_CUT;
    const size_t searched = version > 3 ? size - at : sizeof marks;
    if (memmem(bytes + at, searched, marks, sizeof marks))
        return OG_FILE_WHOLE;
    return OG_FILE_CORRUPT;
}

static bool is_chunk_size(uint64_t bytes)
{
    return bytes >= OTF2_CHUNK_SIZE_MIN && bytes <= OTF2_CHUNK_SIZE_MAX;
}

static og_file_state parse(const uint8_t *bytes, size_t size, og_anchor *anchor)
{
    if (size == 0)
        return OG_FILE_EMPTY;
    if (size < VERSION_AT && og_starts_chunk(bytes))
        return OG_FILE_CUT;
    if (size < VERSION_AT || !has_magic(bytes))
        return OG_FILE_FOREIGN;
    if (size < STRINGS_AT)
        return OG_FILE_CUT;
    const uint8_t order = bytes[BYTE_ORDER_AT];
    anchor->format = bytes[FORMAT_AT];
    anchor->is_plain_files = bytes[SUBSTRATE_AT] == OTF2_SUBSTRATE_POSIX &&
                             bytes[COMPRESSION_AT] == OTF2_COMPRESSION_NONE;
    anchor->event_chunk_bytes = og_decode_integer(bytes + EVENT_CHUNK_AT, 8, order);
    anchor->definition_chunk_bytes = og_decode_integer(bytes + DEFINITION_CHUNK_AT, 8, order);
    anchor->location_count = og_decode_integer(bytes + LOCATIONS_AT, 8, order);
    anchor->definition_count = og_decode_integer(bytes + DEFINITIONS_AT, 8, order);
    if (!is_chunk_size(anchor->event_chunk_bytes) ||
        !is_chunk_size(anchor->definition_chunk_bytes) || size == MAX_BYTES ||
        bytes[SUBSTRATE_AT] > OTF2_SUBSTRATE_NONE || bytes[COMPRESSION_AT] > ZLIB_COMPRESSION)
        return OG_FILE_CORRUPT;
    return check_tail(bytes, size);
}

og_anchor og_check_anchor(const char *path)
{
    og_anchor anchor = {0};
    uint8_t *bytes = og_alloc(MAX_BYTES, 1);
    const ssize_t size = og_read_start(path, bytes, MAX_BYTES);
    if (size < 0) {
        anchor.framing = og_failed_to_open(errno);
    } else {
        anchor.framing.state = parse(bytes, (size_t)size, &anchor);
        anchor.framing.offset = (uint64_t)size;
    }
    free(bytes);
    return anchor;
}

og_strings og_read_anchor_properties(const char *path)
{
    uint8_t *bytes = og_alloc(MAX_BYTES + 1, 1);
    const ssize_t size = og_read_start(path, bytes, MAX_BYTES);
    og_strings properties = {0};
    if (size > 0 && parse(bytes, (size_t)size, &(og_anchor){0}) == OG_FILE_WHOLE &&
        bytes[VERSION_AT] >= 2) {
        size_t at = skip_strings(bytes, (size_t)size, STRINGS_AT, 3);
        uint64_t left = 2 * og_decode_integer(bytes + at, 4, bytes[BYTE_ORDER_AT]);
        for (at += 4; left; left--, at = skip_strings(bytes, (size_t)size, at, 1))
            OG_PUSH(properties, og_copy((const char *)bytes + at));
    }
    free(bytes);
    return properties;
}

int og_write_stand_in_anchor(const char *path, const og_anchor *anchor)
{
    enum {
        MARKS_AT = STRINGS_AT + 3 + 4 + 8 + 8
    };
    uint8_t bytes[MARKS_AT + 3] = {3, 0x42, 'O', 'T', 'F', '2', 0, 3, OG_NEWEST_FORMAT, 3};
    for (int i = 0; i < 8; i++) {
        bytes[EVENT_CHUNK_AT + i] = (uint8_t)(anchor->event_chunk_bytes >> 8 * i);
        bytes[DEFINITION_CHUNK_AT + i] = (uint8_t)(anchor->definition_chunk_bytes >> 8 * i);
    }
    bytes[SUBSTRATE_AT] = OTF2_SUBSTRATE_POSIX;
    bytes[COMPRESSION_AT] = OTF2_COMPRESSION_NONE;
    bytes[MARKS_AT] = 2;
    bytes[MARKS_AT + 1] = 1;

    og_output_file file;
    const int error = og_output_open(&file, path);
    if (error)
        return error;
    og_put_bytes(&file.writer, (const char *)bytes, sizeof bytes);
    return og_output_commit(&file);
}
