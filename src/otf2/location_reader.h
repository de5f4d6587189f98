/* Reads one location: its chunks are decoded in any order, and then checked one after another. */
#pragma once

#include "otf2/decoder.h"
#include "otf2/nesting.h"

#include <pthread.h>

/* What the readers of all the locations of a trace share. */
typedef struct {
    const og_trace *trace;
    const og_event_sink *sink;
    og_decoder decoder;
    /* Whether any location has local definitions. That is looked up once, when it is first
     * needed. */
    pthread_mutex_t lock;
    bool knows_local_definitions, has_local_definitions;
} og_reading;

/* One thread's. Starts zeroed. */
typedef struct {
    og_local_reader local_reader;
    og_chunk chunk;
    og_batch batch;
} og_workspace;

/* Its fields point at each other, so it must not be moved. */
typedef struct {
    og_reading *reading;
    const og_location *location;
    og_chunked_file file;
    og_local_definitions local;
    void *sink_state;

    og_framing framing, local_framing;
    uint64_t local_records_read;
    bool is_mapped;      /* its ids can be mapped to those of the global definitions */
    bool is_well_formed; /* all records so far are */
    uint64_t position;   /* the events so far */
    uint64_t local_time, global_time, latest_time;
    uint64_t max_pause;       /* in ticks */
    uint64_t jumped_to, jump; /* the last wild timestamp, and its distance */
    size_t clock_interval;

    /* The results. */
    og_bytes output;
    og_diagnosis sink_diagnosis, diagnosis;
    og_dangling dangling;
    og_nesting nesting;
    uint64_t topics[OG_TOPIC_COUNT];
} og_location_reader;

/* `index` is the location's, among the definitions. Close the reader before freeing it. */
void og_open_location(og_location_reader *reader, og_reading *reading, size_t index,
                      og_workspace *workspace);
/* Several threads may decode chunks of one location at once, each in its own workspace. */
void og_decode_in(og_workspace *workspace, const og_location_reader *reader, uint64_t chunk);
/* Checks the next chunk, and gives the sink its events. False if the rest of the file is of no
 * use. */
bool og_take_chunk(og_location_reader *reader, og_workspace *workspace);
void og_close_location(og_location_reader *reader);
void og_location_reader_free(og_location_reader *reader);
void og_workspace_free(og_workspace *workspace);
