/* Encodes one location's events as the chunks of its file.
 *
 * libotf2 can only write a file from its start, and this can go on with one. */
#pragma once

#include "base/containers/varint.h"
#include "otf2/event.h"

enum {
    OG_ENCODED_CHUNK_BYTES = 256 * 1024,
    OG_MAX_ENCODED_ATTRIBUTES = 8
};

typedef struct {
    uint32_t id;
    uint8_t type; /* OTF2's, for a number or a reference */
    uint64_t value;
} og_encoded_attribute;

/* Starts zeroed. */
typedef struct {
    og_bytes bytes;     /* whole chunks, and then the open one */
    size_t whole_bytes; /* of those chunks */
    uint64_t events;
    uint64_t time; /* of the last event */
    size_t attribute_count;
    og_encoded_attribute attributes[OG_MAX_ENCODED_ATTRIBUTES];
} og_encoder;

/* For the next event. */
static inline void og_encode_attribute(og_encoder *encoder, og_encoded_attribute attribute)
{
    if (encoder->attribute_count < OG_MAX_ENCODED_ATTRIBUTES)
        encoder->attributes[encoder->attribute_count++] = attribute;
}

/* The fields are those of events.inc. A metric has one unsigned value, and there are no strings. */
void og_encode_event(og_encoder *encoder, uint64_t time, og_event_type type,
                     const uint64_t *fields);
/* Ends the file, so that its last chunk is whole. */
void og_encode_end(og_encoder *encoder);
/* Moves the whole chunks to `chunks`, in place of what that has held. */
void og_take_whole_chunks(og_encoder *encoder, og_bytes *chunks);
