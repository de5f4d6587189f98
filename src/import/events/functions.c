/* Where a trace has the program's own calls: marks the function that takes most of each long
 * stretch between two other events. A function's time excludes that of its callees. */
#include "import/event_reader.h"
#include "import/events/mpi_calls.h"

#include <otf2/OTF2_Definitions.h>

enum {
    SHORTEST_PER_SECOND = 50000 /* 20 microseconds */
};

typedef struct {
    uint64_t ticks; /* in the present stretch */
    uint32_t region;
} function_time;

typedef struct {
    og_reader_base base;
    uint64_t time;
    og_id_map numbers; /* from regions to indices in `functions` */
    OG_ARRAY(function_time) functions;
    og_indices stack; /* of calls */
    og_indices used;  /* the functions that have run in the present stretch */
} reader;

static uint8_t is_function(const og_archive *archive, const og_region *region)
{
    return archive->producer->dialect->has_true_roles &&
           region->role == OTF2_REGION_ROLE_FUNCTION && !og_is_mpi_call(archive, region) &&
           (region->paradigm == OTF2_PARADIGM_COMPILER || region->paradigm == OTF2_PARADIGM_USER ||
            region->paradigm == OTF2_PARADIGM_SAMPLING);
}

static bool has_functions(void *state, unsigned classes)
{
    (void)state;
    return classes;
}

static void end_stretch(reader *self)
{
    function_time heaviest = {0};
    OG_EACH (number, self->used) {
        if (self->functions.items[*number].ticks > heaviest.ticks)
            heaviest = self->functions.items[*number];
        self->functions.items[*number].ticks = 0;
    }
    self->used.count = 0;
    const og_definitions *definitions = self->base.out->archive->definitions;
    if (heaviest.ticks <= definitions->ticks_per_second / SHORTEST_PER_SECOND)
        return;
    og_site site = OG_NO_SITE;
    site.label = og_name_of_region(definitions, heaviest.region);
    og_emit_mark(self->base.out, &site, OG_MARK_FUNCTION, heaviest.ticks);
}

static void pass_time(reader *self, uint64_t now)
{
    if (self->stack.count && now > self->time) {
        function_time *running = &self->functions.items[OG_LAST(self->stack)];
        if (!running->ticks)
            OG_PUSH(self->used, OG_LAST(self->stack));
        running->ticks += now - self->time;
    }
    self->time = now;
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    if (event->type == OG_EVENT_METRIC)
        return;
    pass_time(self, event->time);
    if (!og_class_of(&self->base, event)) {
        end_stretch(self);
    } else if (event->direction == OG_ENTERS) {
        OG_PUSH(self->stack, og_id_map_number(&self->numbers, event->region));
        if (OG_LAST(self->stack) >= self->functions.count)
            OG_PUSH(self->functions, (function_time){0, event->region});
    } else if (self->stack.count) {
        self->stack.count--;
    }
}

static void close_location(void *state, bool is_whole)
{
    (void)is_whole;
    reader *self = state;
    end_stretch(self);
    free(self->stack.items);
    og_id_map_free(&self->numbers);
    OG_FREE(self->functions.items, self->used.items);
}

const og_event_reader og_function_reader = {
    .classify = is_function,
    .takes_all_events = true,
    .state_bytes = sizeof(reader),
    .open = has_functions,
    .event = take_event,
    .close = close_location,
};
