#include "otf2/framing.h"

#include "base/io/files.h"
#include "base/text.h"
#include "otf2/markers.h"

#include <ctype.h>
#include <errno.h>
#include <otf2/OTF2_GeneralDefinitions.h>
#include <unistd.h>

enum {
    FIRST_DEFINITION_TYPE = 5,
    MAPPING_TABLE = 5,
    STRING = 10,
    REGION = 15,
    GROUP = 18,
};

uint64_t og_decode_integer(const uint8_t *bytes, size_t size, uint8_t byte_order)
{
    uint8_t word[sizeof(uint64_t)] = {0};
    memcpy(word, bytes, size);
    og_cursor in = {word, word + size, .is_big_endian = byte_order == OG_BIG_ENDIAN_MARK};
    return og_take_integer(&in, (unsigned)size);
}

bool og_starts_chunk(const uint8_t *bytes)
{
    const uint8_t order = bytes[BYTE_ORDER_AT];
    return bytes[0] == CHUNK_HEADER &&
           (order == OG_LITTLE_ENDIAN_MARK || order == OG_BIG_ENDIAN_MARK);
}

og_framing og_failed_to_open(int error)
{
    if (error == ENOENT || error == ENOTDIR)
        return (og_framing){.state = OG_FILE_MISSING, .error = error};
    return (og_framing){.state = OG_FILE_UNREADABLE, .error = error};
}

og_framing og_open_chunked(og_chunked_file *file, const char *path, uint64_t chunk_bytes)
{
    *file = (og_chunked_file){.chunk_bytes = chunk_bytes};
    file->descriptor = og_open_regular(path, &file->size);
    if (file->descriptor < 0)
        return og_failed_to_open(errno);
    if (!file->size)
        return (og_framing){.state = OG_FILE_EMPTY};
    file->chunk_count = (file->size - 1) / chunk_bytes + 1;
    return (og_framing){.state = OG_FILE_WHOLE};
}

void og_close_chunked(og_chunked_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

bool og_read_chunk(const og_chunked_file *file, uint64_t index, og_chunk *chunk)
{
    const uint64_t offset = index * file->chunk_bytes;
    const size_t wanted = OG_MIN(file->size - offset, file->chunk_bytes);
    uint8_t *bytes =
        og_grow(chunk->bytes.items, &chunk->bytes.capacity, wanted + OG_CURSOR_SLACK, 1);
    const ssize_t got = og_read_at(file->descriptor, bytes, wanted, offset);
    chunk->error = 0;
    if (got < 0)
        chunk->error = errno;
    const size_t size = (size_t)OG_MAX(got, 0);
    memset(bytes + size, 0, OG_CURSOR_SLACK);
    chunk->bytes.items = bytes;
    chunk->bytes.count = size;
    chunk->is_last = index + 1 == file->chunk_count || size < wanted;
    chunk->cursor = (og_cursor){bytes + HEADER_BYTES, bytes + size,
                                .is_big_endian = bytes[BYTE_ORDER_AT] == OG_BIG_ENDIAN_MARK};
    chunk->records = 0;
    return size >= HEADER_BYTES && og_starts_chunk(bytes);
}

static uint64_t header_field(const og_chunk *chunk, size_t offset)
{
    const uint8_t *bytes = chunk->bytes.items;
    return og_decode_integer(bytes + offset, sizeof(uint64_t), bytes[BYTE_ORDER_AT]);
}

static og_file_state judge_header(const og_framing *framing, og_file_kind kind,
                                  const og_chunk *chunk)
{
    if (chunk->error)
        return OG_FILE_UNREADABLE;
    const bool has_wrong_marks = chunk->bytes.count >= 2 && !og_starts_chunk(chunk->bytes.items);
    if (has_wrong_marks && !framing->offset)
        return OG_FILE_FOREIGN;
    if (has_wrong_marks)
        return OG_FILE_CORRUPT;
    if (chunk->bytes.count < HEADER_BYTES)
        return OG_FILE_CUT;
    if (kind == OG_EVENT_FILE && header_field(chunk, FIRST_EVENT_AT) != framing->records + 1)
        return OG_FILE_CORRUPT;
    return OG_FILE_WHOLE;
}

static bool is_padding(const og_cursor *in)
{
    for (const uint8_t *at = in->at; at < in->end; at++)
        if (*at != END_OF_CHUNK)
            return false;
    return true;
}

/* Git and editors add a line end to a file; nothing else may follow the marks. */
static og_file_state take_ending(og_cursor *in)
{
    if (in->at == in->end)
        return OG_FILE_CUT;
    if (og_take_byte(in) != END_OF_BUFFER)
        return OG_FILE_CORRUPT;
    while (in->at < in->end)
        if (!isspace(og_take_byte(in)))
            return OG_FILE_CORRUPT;
    return OG_FILE_WHOLE;
}

/* Checks what follows a chunk's last record. If that is corrupt, `in` is left at the fault. */
static og_file_state judge_end(const og_chunk *chunk, og_cursor *in, bool is_as_announced)
{
    if (og_is_overrun(in) && chunk->is_last)
        return OG_FILE_CUT;
    if (og_has_failed(in))
        return OG_FILE_CORRUPT;
    if (chunk->marker == END_OF_FILE) {
        const og_file_state state = take_ending(in);
        if (state == OG_FILE_WHOLE && (!is_as_announced || !chunk->is_last))
            return OG_FILE_CORRUPT;
        return state;
    }
    if (chunk->marker != END_OF_CHUNK || !is_padding(in))
        return OG_FILE_CORRUPT;
    if (chunk->is_last)
        return OG_FILE_CUT;
    if (!is_as_announced)
        return OG_FILE_CORRUPT;
    return OG_FILE_WHOLE;
}

void og_add_chunk(og_framing *framing, og_file_kind kind, const og_chunk *chunk)
{
    framing->state = judge_header(framing, kind, chunk);
    framing->error = chunk->error;
    if (framing->state == OG_FILE_CUT)
        framing->offset += chunk->bytes.count;
    if (framing->state)
        return;

    bool is_as_announced = true;
    if (kind == OG_EVENT_FILE) {
        const uint64_t last = header_field(chunk, LAST_EVENT_AT);
        is_as_announced = last == framing->records + chunk->records;
        if (last - framing->records < OTF2_CHUNK_SIZE_MAX)
            framing->announced = last;
    }
    og_cursor in = chunk->cursor;
    framing->state = judge_end(chunk, &in, is_as_announced);
    /* Corruption is noticed only some bytes after its cause, so no record of a corrupt chunk is
     * trusted. */
    if (framing->state == OG_FILE_CORRUPT) {
        framing->offset += OG_MIN((size_t)(in.at - chunk->bytes.items), chunk->bytes.count);
        return;
    }
    framing->offset += chunk->bytes.count;
    framing->records += chunk->records;
    /* A crash can leave zeros in place of a file's end, from inside its last record. */
    if (!og_is_overrun(&in) && chunk->marker == END_OF_CHUNK && !is_as_announced && chunk->records)
        framing->records--;
}

/* libotf2 allocates the arrays of groups and mapping tables by their stated length. */
static bool has_impossible_array(og_cursor body, og_file_kind kind, uint8_t type)
{
    const uint64_t bytes = (uint64_t)(body.end - body.at);
    if (type == GROUP) {
        og_take_compressed(&body, sizeof(uint64_t)); /* id */
        og_take_compressed(&body, sizeof(uint64_t)); /* name */
    } else if (kind != OG_LOCAL_DEFINITION_FILE || type != MAPPING_TABLE) {
        return false;
    }
    og_take_byte(&body); /* the type of group, or what is mapped */
    return og_take_compressed(&body, sizeof(uint64_t)) > bytes || og_has_failed(&body);
}

static void pass_definitions(og_chunk *chunk, og_file_kind kind)
{
    og_cursor in = chunk->cursor;
    uint64_t records = 0;
    uint8_t type = og_take_byte(&in);
    bool has_others = false;
    while (type >= FIRST_DEFINITION_TYPE) {
        const og_cursor body = og_take_body(&in);
        if (og_is_overrun(&in))
            break;
        in.is_corrupt = has_impossible_array(body, kind, type);
        if (in.is_corrupt)
            break;
        records++;
        has_others |= type != STRING && type != REGION;
        type = og_take_byte(&in);
    }
    chunk->cursor = in;
    chunk->records = records;
    chunk->marker = type;
    chunk->has_only_strings_and_regions = !has_others;
}

og_definition_check og_begin_check(const char *path, og_file_kind kind, uint64_t chunk_bytes)
{
    og_definition_check check = {.kind = kind};
    check.framing = og_open_chunked(&check.file, path, chunk_bytes);
    og_check_next_chunk(&check);
    return check;
}

void og_check_next_chunk(og_definition_check *check)
{
    if (og_is_check_over(check))
        return;
    if (og_read_chunk(&check->file, check->chunks_done++, &check->chunk))
        pass_definitions(&check->chunk, check->kind);
    og_add_chunk(&check->framing, check->kind, &check->chunk);
}

og_framing og_finish_check(og_definition_check *check)
{
    while (!og_is_check_over(check))
        og_check_next_chunk(check);
    free(check->chunk.bytes.items);
    og_close_chunked(&check->file);
    return check->framing;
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
        if (framing->error == ESPIPE)
            og_diagnose(diagnosis, code, "%s: not a regular file", shown);
        else
            og_diagnose(diagnosis, code, "%s: %s", shown, strerror(framing->error));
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
