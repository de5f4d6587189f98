/* Marks the function that takes most of each long stretch, where a trace has the program's calls. A
 * function's time is its own, without that of those which it calls. */
#include "model/mpi_calls.h"
#include "model/paradigm.h"

#include <otf2/OTF2_Definitions.h>

enum {
    SHORTEST_PER_SECOND = 50000 /* 20 microseconds */
};

typedef struct {
    bool *is_function; /* by region */
    bool has_functions;
} functions_state;

typedef struct {
    uint64_t ticks;
    uint32_t region;
} tally;

typedef struct {
    og_translator *out;
    const bool *is_function;
    uint64_t time;
    og_indices stack; /* of tallies */
    og_id_map numbers;
    OG_ARRAY(tally) tallies;
    og_indices used; /* the tallies of this stretch */
} reader;

static bool is_function(const og_archive *archive, const og_region *region)
{
    return region->role == OTF2_REGION_ROLE_FUNCTION && !og_traits_of_call(archive, region) &&
           (region->paradigm == OTF2_PARADIGM_COMPILER || region->paradigm == OTF2_PARADIGM_USER ||
            region->paradigm == OTF2_PARADIGM_SAMPLING);
}

static void begin_archive(void *state, const og_archive *archive)
{
    functions_state *self = state;
    const og_definitions *definitions = archive->definitions;
    self->has_functions = false;
    if (!archive->producer->threads || !archive->producer->threads->has_true_roles)
        return;
    self->is_function = og_resize(self->is_function, definitions->regions.count, sizeof(bool));
    for (size_t i = 0; i < definitions->regions.count; i++) {
        self->is_function[i] = is_function(archive, &definitions->regions.items[i]);
        self->has_functions |= self->is_function[i];
    }
}

static void *open_location(const void *state, og_translator *out, og_record_kind own_kind)
{
    (void)own_kind;
    const functions_state *functions = state;
    if (!functions->has_functions)
        return NULL;
    reader *self = og_alloc(1, sizeof *self);
    *self = (reader){out, .is_function = functions->is_function};
    return self;
}

static void end_stretch(reader *self)
{
    tally heaviest = {0};
    OG_EACH (number, self->used) {
        if (self->tallies.items[*number].ticks > heaviest.ticks)
            heaviest = self->tallies.items[*number];
        self->tallies.items[*number].ticks = 0;
    }
    self->used.count = 0;
    const og_definitions *definitions = self->out->archive->definitions;
    if (heaviest.ticks <= definitions->ticks_per_second / SHORTEST_PER_SECOND)
        return;
    og_site site = OG_NO_SITE;
    site.label =
        og_defined(definitions, OG_DEF_STRING, definitions->regions.items[heaviest.region].name);
    og_emit_mark(self->out, &site, OG_MARK_FUNCTION, heaviest.ticks);
}

static void pass_time(reader *self, uint64_t now)
{
    if (self->stack.count && now > self->time) {
        tally *running = &self->tallies.items[OG_LAST(self->stack)];
        if (!running->ticks)
            OG_PUSH(self->used, OG_LAST(self->stack));
        running->ticks += now - self->time;
    }
    self->time = now;
}

static void take_event(void *data, const og_event *event)
{
    reader *self = data;
    if (event->type == OG_EVENT_METRIC)
        return;
    pass_time(self, event->time);
    if (event->region == OG_NONE || !self->is_function[event->region]) {
        end_stretch(self);
    } else if (event->direction == OG_ENTERS) {
        OG_PUSH(self->stack, og_id_map_number(&self->numbers, event->region));
        if (OG_LAST(self->stack) >= self->tallies.count)
            OG_PUSH(self->tallies, (tally){0, event->region});
    } else if (self->stack.count) {
        self->stack.count--;
    }
}

static void close_location(void *data, bool is_whole)
{
    (void)is_whole;
    reader *self = data;
    end_stretch(self);
    free(self->stack.items);
    og_id_map_free(&self->numbers);
    free(self->tallies.items);
    free(self->used.items);
    free(self);
}

static void free_state(void *state)
{
    functions_state *self = state;
    free(self->is_function);
}

const og_paradigm og_functions_paradigm = {
    .state_bytes = sizeof(functions_state),
    .begin_archive = begin_archive,
    .open = open_location,
    .event = take_event,
    .close = close_location,
    .free_state = free_state,
};
