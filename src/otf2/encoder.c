#include "otf2/encoder.h"

#include "otf2/cursor.h"
#include "otf2/event_formats.h"
#include "otf2/markers.h"

#include <otf2/OTF2_GeneralDefinitions.h>

enum {
    MAX_EVENT_BYTES = 256,
    MARGIN_BYTES = 4 /* for the markers at a chunk's end */
};

static OG_INLINE uint8_t *put_64_bits(uint8_t *at, uint64_t number)
{
    if (!number) {
        *at = 0;
        return at + 1;
    }
    const unsigned size = (unsigned)(71 - __builtin_clzll(number)) / 8;
    *at = (uint8_t)size;
    og_store_word(at + 1, number);
    return at + 1 + size;
}

static OG_INLINE uint8_t *put_32_bits(uint8_t *at, uint32_t number)
{
    if (number != OTF2_UNDEFINED_UINT32)
        return put_64_bits(at, number);
    *at = OG_ESCAPE;
    return at + 1;
}

static OG_INLINE uint8_t *put_field(uint8_t *at, og_field_format format, uint64_t value)
{
    if (format >= OG_FIELD_ID || format == OG_FIELD_32_BITS)
        return put_32_bits(at, (uint32_t)value);
    if (format == OG_FIELD_BYTE) {
        *at = (uint8_t)value;
        return at + 1;
    }
    if (format == OG_FIELD_METRIC_VALUES) {
        *at++ = 1;
        *at++ = OTF2_TYPE_UINT64;
    }
    return put_64_bits(at, value);
}

static uint8_t *put_attributes(uint8_t *start, const og_encoder *self)
{
    uint8_t *at = put_64_bits(start + 2, self->attribute_count);
    for (size_t i = 0; i < self->attribute_count; i++) {
        at = put_32_bits(at, self->attributes[i].id);
        *at++ = self->attributes[i].type;
        at = put_64_bits(at, self->attributes[i].value);
    }
    start[0] = ATTRIBUTE_LIST;
    start[1] = (uint8_t)(at - start - 2);
    return at;
}

static void open_chunk(og_encoder *self)
{
    uint8_t *header = og_bytes_end(&self->bytes, OG_ENCODED_CHUNK_BYTES + MAX_EVENT_BYTES);
    header[0] = CHUNK_HEADER;
    header[BYTE_ORDER_AT] = OG_LITTLE_ENDIAN_MARK;
    og_store_word(header + FIRST_EVENT_AT, self->events + 1);
    og_store_word(header + LAST_EVENT_AT, 0);
    self->bytes.count += HEADER_BYTES;
}

static void close_chunk(og_encoder *self)
{
    og_store_word(self->bytes.items + self->whole_bytes + LAST_EVENT_AT, self->events);
    self->whole_bytes = self->bytes.count;
}

static void pad_chunk(og_encoder *self)
{
    const size_t rest = self->whole_bytes + OG_ENCODED_CHUNK_BYTES - self->bytes.count;
    memset(og_bytes_end(&self->bytes, rest), END_OF_CHUNK, rest);
    self->bytes.count += rest;
}

/* False, with nothing added, if the open chunk has no room for the event. */
static OG_INLINE bool put_event(og_encoder *self, uint64_t time, bool needs_time,
                                og_event_type type, const uint64_t *fields)
{
    const og_event_format format = og_event_formats[type];
    uint8_t *at = og_bytes_end(&self->bytes, MAX_EVENT_BYTES);
    if (needs_time) {
        *at = TIMESTAMP;
        og_store_word(at + 1, time);
        at += 1 + sizeof time;
    }
    if (self->attribute_count)
        at = put_attributes(at, self);
    *at++ = (uint8_t)type;
    if (format.form == OG_RECORD_IS_ONE_NUMBER) {
        at = put_field(at, format.fields[0], fields[0]);
    } else {
        uint8_t *length = at++;
        for (size_t i = 0; i < OG_MAX_EVENT_FIELDS && format.fields[i]; i++)
            at = put_field(at, format.fields[i], fields[i]);
        *length = (uint8_t)(at - length - 1);
    }
    const size_t end = (size_t)(at - self->bytes.items);
    if (end - self->whole_bytes > OG_ENCODED_CHUNK_BYTES - MARGIN_BYTES)
        return false;
    self->bytes.count = end;
    return true;
}

void og_encode_event(og_encoder *encoder, uint64_t time, og_event_type type, const uint64_t *fields)
{
    bool is_first_of_chunk = !encoder->events;
    if (is_first_of_chunk)
        open_chunk(encoder);
    while (!put_event(encoder, time, is_first_of_chunk || time != encoder->time, type, fields)) {
        pad_chunk(encoder);
        close_chunk(encoder);
        open_chunk(encoder);
        is_first_of_chunk = true;
    }
    encoder->events++;
    encoder->time = time;
    encoder->attribute_count = 0;
}

void og_encode_end(og_encoder *encoder)
{
    if (!encoder->events)
        open_chunk(encoder);
    og_bytes_append(&encoder->bytes, (const uint8_t[]){END_OF_FILE, END_OF_BUFFER}, 2);
    close_chunk(encoder);
}

void og_take_whole_chunks(og_encoder *encoder, og_bytes *chunks)
{
    og_bytes open = *chunks;
    *chunks = encoder->bytes;
    chunks->count = encoder->whole_bytes;
    open.count = 0;
    if (encoder->bytes.count > chunks->count)
        og_bytes_append(&open, chunks->items + chunks->count, encoder->bytes.count - chunks->count);
    encoder->bytes = open;
    encoder->whole_bytes = 0;
}
