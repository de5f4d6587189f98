/* Where a trace has the program's own calls and no samples: the time in each call stack, between
 * one event that is no call and the next. */
#include "import/events/stacks.h"

enum {
    PIECES_PER_SECOND = 250, /* a long stretch is cut, since only a part of it may be serial */
    MAX_PIECES = 64,
    MAX_DEPTH = 256
};

typedef struct {
    uint64_t ticks; /* since the last records */
    uint32_t region;
} frame;

typedef struct {
    og_reader_base base;
    uint64_t time, last_record;
    og_id_map numbers; /* of frames, by caller and region */
    OG_ARRAY(frame) frames;
    og_indices stack; /* a frame for each open call */
    og_indices used;  /* the frames that have ticks */
} reader;

static uint8_t classify(const og_archive *archive, const og_region *region)
{
    return archive->producer->dialect->has_true_roles &&
           !archive->definitions->sample_periods.count && og_is_function(archive, region);
}

static bool has_functions(void *state, unsigned classes)
{
    (void)state;
    return classes;
}

static void flush(reader *self)
{
    og_translator *out = self->base.out;
    const uint64_t now = out->time;
    out->time = self->last_record = self->time;
    OG_EACH (number, self->used) {
        og_emit_sample(out, *number, OG_MARK_CALLS, self->frames.items[*number].ticks);
        self->frames.items[*number].ticks = 0;
    }
    self->used.count = 0;
    out->time = now;
}

static void pass_time(reader *self, uint64_t now)
{
    const uint64_t piece =
        OG_MAX(self->base.out->archive->definitions->ticks_per_second / PIECES_PER_SECOND,
               (now - self->time) / MAX_PIECES + 1);
    /* The time of a buffer flush is no task's. */
    self->time = OG_MIN(OG_MAX(self->time, self->base.out->flush_end), now);
    while (self->stack.count && self->time < now) {
        frame *running = &self->frames.items[OG_LAST(self->stack)];
        const uint64_t ticks = OG_MIN(now - self->time, piece);
        if (!running->ticks)
            OG_PUSH(self->used, OG_LAST(self->stack));
        running->ticks += ticks;
        self->time += ticks;
        if (self->time - self->last_record >= piece)
            flush(self);
    }
    self->time = now;
}

/* A function that calls itself stays in its frame. */
static void enter(reader *self, uint32_t region)
{
    uint32_t caller = self->stack.count ? OG_LAST(self->stack) : OG_NONE;
    if (caller != OG_NONE && self->frames.items[caller].region == region) {
        OG_PUSH(self->stack, caller);
        return;
    }
    if (self->stack.count > MAX_DEPTH)
        caller = self->stack.items[MAX_DEPTH - 1];
    const uint32_t number = og_id_map_number(&self->numbers, (uint64_t)caller << 32 | region);
    if (number == self->frames.count) {
        flush(self); /* records must be in the order of time */
        og_add_frame(self->base.out, caller,
                     og_function_of_region(self->base.out->archive->definitions, region), NULL);
        OG_PUSH(self->frames, (frame){0, region});
    }
    OG_PUSH(self->stack, number);
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    if (event->type == OG_EVENT_METRIC)
        return;
    pass_time(self, event->time);
    if (!og_class_of(&self->base, event))
        flush(self);
    else if (event->direction == OG_ENTERS)
        enter(self, event->region);
    else if (self->stack.count)
        self->stack.count--;
    if (event->type == OG_EVENT_THREAD_FORK && self->stack.count)
        og_emit_sample(self->base.out, OG_LAST(self->stack), OG_MARK_CALLS, 0);
}

static void close_location(void *state, bool is_whole)
{
    (void)is_whole;
    reader *self = state;
    flush(self);
    og_id_map_free(&self->numbers);
    OG_FREE(self->stack.items, self->frames.items, self->used.items);
}

const og_event_reader og_function_reader = {
    .classify = classify,
    .takes_all_events = true,
    .state_bytes = sizeof(reader),
    .open = has_functions,
    .event = take_event,
    .close = close_location,
};
