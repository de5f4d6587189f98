/* Decodes the events of one chunk, in the pass that finds its records, and checks their references.
 *
 * A chunk needs nothing from those before it, so threads decode the chunks of a file together.
 * tests/unit/decoder.c holds the result to libotf2's. */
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
    uint64_t count;         /* fewer than the chunk's records, if the next one makes no sense */
    uint64_t untimed_count; /* those at the start, which have the time of the chunk before */
    OG_ARRAY(og_undefined_use) undefined;
    og_layout_cache cache;
} og_batch;

void og_decoder_init(og_decoder *decoder, const og_definitions *definitions,
                     const og_event_needs *needs);
void og_decoder_free(og_decoder *decoder);

/* Passes all the records from the chunk's cursor on. */
void og_decode_chunk(const og_decoder *decoder, const og_local_definitions *local, og_chunk *chunk,
                     og_batch *batch);
void og_batch_free(og_batch *batch);
