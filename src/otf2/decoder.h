/* Decodes the events of one chunk, and checks their references.
 *
 * Chunks are independent, so several threads can decode one file. tests/unit/decoder.c compares the
 * result with libotf2's. */
#pragma once

#include "otf2/attributes.h"
#include "otf2/framing.h"

/* What holds for all the chunks of a trace. */
typedef struct {
    const og_definitions *definitions;
    og_event_needs needs;
    og_attribute_slots attributes;
} og_decoder;

typedef struct {
    uint64_t event; /* counted from 0 in the batch */
    og_reference missing;
} og_undefined_use;

/* The events of a chunk. Starts zeroed, and serves for one chunk after another. */
typedef struct {
    og_bytes events;        /* their times are still local */
    uint64_t count;         /* less than the chunk's records if one is malformed */
    uint64_t untimed_count; /* first events, which lack a timestamp of their own */
    OG_ARRAY(og_undefined_use) undefined;
    og_layout_cache cache;
} og_batch;

void og_decoder_init(og_decoder *decoder, const og_definitions *definitions,
                     const og_event_needs *needs);
void og_decoder_free(og_decoder *decoder);

/* Decodes from the chunk's cursor on, and sets the chunk's count of records and its marker. */
void og_decode_chunk(const og_decoder *decoder, const og_local_definitions *local, og_chunk *chunk,
                     og_batch *batch);
void og_batch_free(og_batch *batch);
