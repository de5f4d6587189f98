/* Samples of call stacks, as otter-graph record and Score-P write them. */
#include "import/events/stacks.h"

#include <otf2/OTF2_Definitions.h>

/* The fields of the event. */
enum {
    CONTEXT,
    GENERATOR = 2
};

enum {
    MAX_DEPTH = 4096 /* a damaged trace may have a cycle of callers */
};

typedef struct {
    og_reader_base base;
    og_id_map frames; /* by calling context, plus one */
    og_indices path;
    uint64_t last_time, last_ticks;
} reader;

/* Score-P gives the stack with which each thread enters a parallel region. */
static uint8_t classify(const og_archive *archive, const og_region *region)
{
    return !archive->traits.is_recorded && region->role == OTF2_REGION_ROLE_PARALLEL;
}

static bool has_samples(void *state, unsigned classes)
{
    (void)classes;
    const reader *self = state;
    return self->base.out->archive->definitions->sample_periods.count;
}

/* OG_NONE if the stack has none of the program's functions. */
static uint32_t frame_of(reader *self, uint64_t id)
{
    const og_archive *archive = self->base.out->archive;
    const og_definitions *definitions = archive->definitions;
    uint32_t at = og_defined(definitions, OG_DEF_CALLING_CONTEXT, id);
    for (; at != OG_NONE && og_id_map_get(&self->frames, at) == OG_NONE &&
           self->path.count < MAX_DEPTH;
         at = og_defined(definitions, OG_DEF_CALLING_CONTEXT,
                         definitions->calling_contexts.items[at].parent))
        OG_PUSH(self->path, at);
    uint32_t frame = OG_NONE;
    if (at != OG_NONE && og_id_map_get(&self->frames, at) != OG_NONE)
        frame = og_id_map_get(&self->frames, at) - 1;
    while (self->path.count) {
        at = self->path.items[--self->path.count];
        const og_calling_context *context = &definitions->calling_contexts.items[at];
        const uint32_t line =
            og_defined(definitions, OG_DEF_SOURCE_CODE_LOCATION, context->source_location);
        if (archive->sampled_functions[at].label != OG_NONE)
            frame =
                og_add_frame(self->base.out, frame, archive->sampled_functions[at],
                             line == OG_NONE ? NULL : &definitions->source_locations.items[line]);
        og_id_map_intern(&self->frames, at, frame + 1);
    }
    return frame;
}

/* A timer's sample stands for its period. A counter's stands for the time since the sample before,
 * unless that is far longer than usual, since the thread has then been asleep. */
static uint64_t ticks_of(reader *self, const og_event *event)
{
    const og_definitions *definitions = self->base.out->archive->definitions;
    if (self->base.out->archive->traits.is_recorded)
        return og_attributes_of(&self->base, event).cpu_ns;
    const uint32_t generator =
        og_defined(definitions, OG_DEF_INTERRUPT_GENERATOR, event->fields[GENERATOR]);
    const uint64_t gap = event->time - self->last_time;
    const double period = generator == OG_NONE ? 0 : definitions->sample_periods.items[generator];
    if (period > 0)
        self->last_ticks =
            (uint64_t)OG_MIN(period * (double)definitions->ticks_per_second, (double)gap);
    else if (self->last_time)
        self->last_ticks = self->last_ticks ? OG_MIN(gap, 2 * self->last_ticks) : gap;
    self->last_time = event->time;
    return OG_MAX(self->last_ticks, 1U);
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    og_translator *out = self->base.out;
    if (event->type == OG_EVENT_CALLING_CONTEXT_SAMPLE) {
        const uint32_t frame = frame_of(self, event->fields[CONTEXT]);
        og_emit_sample(out, frame, OG_MARK_SAMPLE, ticks_of(self, event));
    } else if (event->type == OG_EVENT_CALLING_CONTEXT_ENTER) {
        og_emit_sample(out, frame_of(self, event->fields[CONTEXT]), OG_MARK_TEAM_STACK, 0);
    }
}

static void close_location(void *state, bool is_whole)
{
    (void)is_whole;
    reader *self = state;
    og_id_map_free(&self->frames);
    free(self->path.items);
}

const og_event_reader og_sample_reader = {
    .event_types = (const uint8_t[]){OG_EVENT_CALLING_CONTEXT_SAMPLE, 0},
    .classify = classify,
    .state_bytes = sizeof(reader),
    .open = has_samples,
    .event = take_event,
    .close = close_location,
};
