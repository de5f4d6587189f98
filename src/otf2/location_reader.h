/* Checks the files of one location after another, and reads what is whole in them. */
#pragma once

#include "otf2/event_reader.h"
#include "otf2/open_trace.h"

/* What holds for all the locations of a trace. */
typedef struct {
    const og_trace *trace;
    const og_event_needs *needs;
    bool has_real_counts;         /* Otter's task-graph interface declares no events anywhere */
    bool needs_local_definitions; /* some location has ids or a clock to correct */
} og_reading_plan;

og_reading_plan og_plan_reading(const og_trace *trace, const og_event_needs *needs);

/* One thread's, since a reader of libotf2 must not be shared. */
typedef struct {
    og_reading_plan plan;
    og_event_reader events;
    OTF2_Reader *archive; /* open for one batch of locations, or NULL */
    size_t batch;
} og_location_reader;

typedef enum {
    OG_LOCATION_WHOLE,
    OG_LOCATION_CUT, /* its last events are lost */
    OG_LOCATION_ABSENT,
} og_location_state;

void og_location_reader_init(og_location_reader *self, const og_reading_plan *plan);
/* `index` is its place among the definitions. */
og_location_state og_read_location(og_location_reader *self, size_t index, og_outlet outlet);
void og_location_reader_free(og_location_reader *self);
