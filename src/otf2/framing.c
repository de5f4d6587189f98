#include "otf2/framing.h"

#include "base/files.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <otf2/OTF2_GeneralDefinitions.h>
#include <unistd.h>

enum {
    END_OF_CHUNK = 0,
    END_OF_BUFFER = 1,
    END_OF_FILE = 2,
    CHUNK_HEADER = 3,
    FIRST_RECORD_TYPE = 5,
    TIMESTAMP = 5,
    ATTRIBUTE_LIST = 6,
    PROGRAM_BEGIN = 83,
    MAPPING_TABLE = 5,
    GROUP = 18,
    LITTLE_ENDIAN_MARK = 0x42,
    BIG_ENDIAN_MARK = 0x23,
    FIRST_EVENT_AT = 2,
    LAST_EVENT_AT = 10,
    HEADER_BYTES = 18,
    ESCAPE = 0xFF, /* a length of eight bytes follows, or an integer is "undefined" */
};

/* Events of OTF2 1.0 that hold one integer have no length: Enter, Leave, four MPI requests,
 * OmpFork and the three OmpTask events. */
static const bool has_no_length[256] = {
    [12] = true, [13] = true, [16] = true, [17] = true, [20] = true,
    [21] = true, [24] = true, [28] = true, [29] = true, [30] = true,
};

typedef struct {
    const uint8_t *at, *end;
    uint8_t byte_order;
    og_file_state state; /* cut where the bytes ran out */
} cursor;

uint64_t og_decode_integer(const uint8_t *bytes, size_t size, uint8_t byte_order)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[byte_order == BIG_ENDIAN_MARK ? i : size - 1 - i];
    return value;
}

bool og_starts_chunk(const uint8_t *bytes)
{
    return bytes[0] == CHUNK_HEADER &&
           (bytes[1] == LITTLE_ENDIAN_MARK || bytes[1] == BIG_ENDIAN_MARK);
}

static inline bool skip(cursor *in, uint64_t count)
{
    if (!in->state && count > (uint64_t)(in->end - in->at))
        in->state = OG_FILE_CUT;
    if (!in->state)
        in->at += count;
    return !in->state;
}

static inline uint8_t take_byte(cursor *in)
{
    return skip(in, 1) ? in->at[-1] : 0;
}

static inline uint64_t take_integer(cursor *in, size_t size)
{
    return skip(in, size) ? og_decode_integer(in->at - size, size, in->byte_order) : 0;
}

static inline uint64_t take_compressed(cursor *in)
{
    const uint8_t size = take_byte(in);
    if (size == ESCAPE)
        return UINT64_MAX;
    if (size > sizeof(uint64_t))
        in->state = OG_FILE_CORRUPT;
    return take_integer(in, size);
}

/* The length of the array in the few records that have a long one; else 0. */
static inline uint64_t take_array_length(cursor *in, og_file_kind kind, uint8_t type)
{
    if (kind == OG_EVENT_FILE && type == PROGRAM_BEGIN) {
        take_compressed(in); /* name */
    } else if (kind != OG_EVENT_FILE && type == GROUP) {
        take_compressed(in); /* id */
        take_compressed(in); /* name */
        take_byte(in);       /* type */
    } else if (kind == OG_LOCAL_DEFINITION_FILE && type == MAPPING_TABLE) {
        take_byte(in); /* what it maps */
    } else {
        return 0;
    }
    return take_compressed(in);
}

static inline void skip_body(cursor *in, og_file_kind kind, uint8_t type)
{
    if (kind == OG_EVENT_FILE && has_no_length[type]) {
        take_compressed(in);
        return;
    }
    uint64_t length = take_byte(in);
    if (length == ESCAPE)
        length = take_integer(in, sizeof length);
    if (!skip(in, length))
        return;
    cursor body = {in->at - length, in->at, in->byte_order, OG_FILE_WHOLE};
    if (take_array_length(&body, kind, type) > length || body.state)
        in->state = OG_FILE_CORRUPT;
}

/* Passes a record with what leads up to it, and returns its type, or that of a marker. */
static inline uint8_t skip_record(cursor *in, og_file_kind kind)
{
    uint8_t type = take_byte(in);
    uint8_t least_type = FIRST_RECORD_TYPE;
    if (kind == OG_EVENT_FILE) {
        least_type = ATTRIBUTE_LIST + 1;
        if (type == TIMESTAMP && skip(in, sizeof(uint64_t)))
            type = take_byte(in);
        if (type == ATTRIBUTE_LIST) {
            skip_body(in, kind, type);
            type = take_byte(in);
        }
    }
    if (type >= least_type)
        skip_body(in, kind, type);
    else if (!in->state && type != END_OF_CHUNK && type != END_OF_FILE)
        in->state = OG_FILE_CORRUPT;
    return type;
}

/* Counts the records up to a marker, which it returns. It works on copies, which stay in registers.
 */
static uint8_t skip_records(cursor *in, og_file_kind kind, uint64_t *records)
{
    cursor own = *in;
    for (uint64_t count = 0;; count++) {
        const uint8_t type = skip_record(&own, kind);
        if (own.state || type < FIRST_RECORD_TYPE) {
            *in = own;
            *records = count;
            return type;
        }
    }
}

static bool is_padding(const cursor *in)
{
    for (const uint8_t *at = in->at; at < in->end; at++)
        if (*at != END_OF_CHUNK)
            return false;
    return true;
}

/* Git and editors add a line end to a file; nothing else may follow the marks. */
static void skip_ending(cursor *in)
{
    if (take_byte(in) != END_OF_BUFFER && !in->state)
        in->state = OG_FILE_CORRUPT;
    while (!in->state && in->at < in->end)
        if (!isspace(take_byte(in)))
            in->state = OG_FILE_CORRUPT;
}

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_last;
} chunk;

/* Adds a chunk to `framing`. Returns whether the file goes on. */
static bool check_chunk(const chunk *piece, og_file_kind kind, og_framing *framing)
{
    const uint8_t order = piece->bytes[1];
    if (kind == OG_EVENT_FILE &&
        og_decode_integer(piece->bytes + FIRST_EVENT_AT, 8, order) != framing->records + 1) {
        framing->state = OG_FILE_CORRUPT;
        return false;
    }
    cursor in = {piece->bytes + HEADER_BYTES, piece->bytes + piece->size, order, OG_FILE_WHOLE};
    uint64_t records = 0;
    const uint8_t type = skip_records(&in, kind, &records);

    const uint64_t last = og_decode_integer(piece->bytes + LAST_EVENT_AT, 8, order);
    const bool is_as_announced = kind != OG_EVENT_FILE || last == framing->records + records;
    if (kind == OG_EVENT_FILE && last - framing->records < OTF2_CHUNK_SIZE_MAX)
        framing->announced = last;

    if (in.state == OG_FILE_CUT) {
        in.state = piece->is_last ? OG_FILE_CUT : OG_FILE_CORRUPT;
    } else if (!in.state && type == END_OF_FILE) {
        skip_ending(&in);
        if (!in.state && (!is_as_announced || !piece->is_last))
            in.state = OG_FILE_CORRUPT;
    } else if (!in.state && !is_padding(&in)) {
        in.state = OG_FILE_CORRUPT;
    } else if (!in.state && !is_as_announced) {
        /* A crash can leave zeros in place of a file's end, from inside its last record. */
        in.state = piece->is_last ? OG_FILE_CUT : OG_FILE_CORRUPT;
        records -= records > 0;
    } else if (!in.state && piece->is_last) {
        in.state = OG_FILE_CUT;
    }

    framing->state = in.state;
    /* A fault shows some way after its cause, so no record of a corrupt chunk is trusted. */
    if (in.state != OG_FILE_CORRUPT)
        framing->records += records;
    const bool is_at_fault = in.state == OG_FILE_CORRUPT;
    framing->offset += is_at_fault ? (size_t)(in.at - piece->bytes) : piece->size;
    return !in.state && !piece->is_last;
}

og_framing og_failed_to_open(int error)
{
    const bool is_missing = error == ENOENT || error == ENOTDIR;
    return (og_framing){.state = is_missing ? OG_FILE_MISSING : OG_FILE_UNREADABLE, .error = error};
}

og_framing og_check_framing(const char *path, og_file_kind kind, uint64_t chunk_bytes)
{
    uint64_t size = 0;
    const int descriptor = og_open_regular(path, &size);
    if (descriptor < 0)
        return og_failed_to_open(errno);
    og_framing framing = {.state = size ? OG_FILE_WHOLE : OG_FILE_EMPTY};
    const size_t wanted = OG_MIN(size, chunk_bytes);
    uint8_t *bytes = og_resize(NULL, wanted, 1);
    while (!framing.state) {
        const ssize_t got = og_read_at(descriptor, bytes, wanted, framing.offset);
        const chunk piece = {bytes, (size_t)got, framing.offset + (uint64_t)got >= size};
        if (got < 0) {
            framing.state = OG_FILE_UNREADABLE;
            framing.error = errno;
        } else if (got >= 2 && !og_starts_chunk(bytes)) {
            framing.state = framing.offset ? OG_FILE_CORRUPT : OG_FILE_FOREIGN;
        } else if (got < HEADER_BYTES) {
            framing.state = OG_FILE_CUT;
            framing.offset += piece.size;
        } else if (!check_chunk(&piece, kind, &framing)) {
            break;
        }
    }
    free(bytes);
    close(descriptor);
    return framing;
}

uint64_t og_guess_chunk_bytes(const char *path)
{
    uint64_t size = 0;
    const int descriptor = og_open_regular(path, &size);
    if (descriptor < 0)
        return OTF2_CHUNK_SIZE_MAX;
    uint64_t guess = OTF2_CHUNK_SIZE_MIN;
    for (uint8_t seam[3]; guess < OTF2_CHUNK_SIZE_MAX; guess += OTF2_CHUNK_SIZE_MIN)
        if (og_read_at(descriptor, seam, sizeof seam, guess - 1) == sizeof seam &&
            seam[0] == END_OF_CHUNK && og_starts_chunk(seam + 1))
            break;
    close(descriptor);
    return guess;
}

bool og_has_otf2_header(const char *path)
{
    uint8_t start[2];
    return og_read_start(path, start, sizeof start) == sizeof start && og_starts_chunk(start);
}

void og_diagnose_file(og_diagnosis *diagnosis, const char *shown, const og_framing *framing)
{
    const og_code code = framing->state == OG_FILE_MISSING ? OG_MISSING_FILE : OG_DAMAGED_FILE;
    const og_short_text offset = og_grouped(framing->offset);
    const char *advice = og_diagnostics[code].advice;
    switch (framing->state) {
    case OG_FILE_WHOLE:
        return;
    case OG_FILE_MISSING:
        og_diagnose(diagnosis, code, "%s does not exist", shown);
        break;
    case OG_FILE_UNREADABLE:
        og_diagnose(diagnosis, code, "%s: %s", shown,
                    framing->error == ESPIPE ? "not a regular file" : strerror(framing->error));
        if (framing->error == EACCES)
            advice = "ask its owner for read permission (chmod -R g+rX)";
        break;
    case OG_FILE_EMPTY:
        og_diagnose(diagnosis, code, "%s is empty", shown);
        break;
    case OG_FILE_FOREIGN:
        og_diagnose(diagnosis, code, "%s is not an OTF2 file", shown);
        break;
    case OG_FILE_CUT:
        og_diagnose(diagnosis, code, "%s is cut short after %s byte%s", shown, offset.text,
                    og_plural(framing->offset));
        break;
    case OG_FILE_CORRUPT:
        og_diagnose(diagnosis, code, "%s is corrupt at or before byte %s", shown, offset.text);
        advice = "copy it again, in binary mode; if the original is the same, trace again";
        break;
    }
    og_add_advice(diagnosis, code, "%s", advice);
}
