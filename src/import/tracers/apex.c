/* APEX, the tracer of HPX. It writes each slice of a task as an Enter and a Leave, and nothing of
 * its creation, its waits or its end. */
#include "base/text.h"
#include "import/events/device_calls.h"
#include "import/translator.h"

enum {
    GUID,
    PARENT_GUID,
    ATTRIBUTE_COUNT
};

static const og_wanted_attribute attributes[ATTRIBUTE_COUNT] = {
    [GUID] = {.name = "GUID"}, [PARENT_GUID] = {.name = "Parent GUID"}};

typedef struct {
    uint64_t task;
    bool is_wait;
} slice;

typedef struct {
    OG_ARRAY(slice) open; /* the last one is running */
    uint64_t unnamed_count;
} thread;

/* The creator's later lines say how APEX was built. */
static char *recognise(const og_definitions *definitions)
{
    const char *creator = definitions->creator;
    if (!og_starts_with(creator, "APEX version"))
        return NULL;
    return og_format("%.*s", (int)strcspn(creator, "\n"), creator);
}

static void prepare(og_archive *archive)
{
    og_add_caveat(archive->diagnosis, "only a lower bound: APEX records no waits, nor when a task "
                                      "is created");
    if (!og_has_attribute(archive->definitions, attributes[GUID].name))
        og_add_advice(archive->diagnosis, OG_NO_TASKS,
                      "this APEX gives tasks no ids, so there is work by region and no tree; use "
                      "a later one, or validate with --allow no-tasks");
}

/* A GUID is a count, with its thread's number in the highest bits. */
static uint64_t name_unnamed(const og_translator *out, const og_event *event)
{
    thread *self = out->state;
    const og_definitions *definitions = out->archive->definitions;
    const uint64_t number = self->unnamed_count++ * definitions->locations.count +
                            (uint64_t)(out->location - definitions->locations.items) + 1;
    return og_event_has(event, GUID) ? INT64_MAX - number : number;
}

/* APEX records calls of libraries as tasks. Returns the kind of wait in such a call, or
 * OG_WAIT_KIND_COUNT if it is work. */
static og_wait_kind wait_in(const char *name)
{
    if (og_starts_with(name, "MPI_") || og_starts_with(name, "int MPI_"))
        return OG_WAIT_MPI;
    if (og_traits_of_device_call(name) & OG_WAITS_FOR_DEVICE)
        return OG_WAIT_DEVICE;
    return OG_WAIT_KIND_COUNT;
}

static void enter(og_translator *out, const og_event *event)
{
    thread *self = out->state;
    const og_definitions *definitions = out->archive->definitions;
    const uint32_t name = og_name_of_region(definitions, event->region);
    const og_site site = og_site_named(name);
    uint64_t task = og_attribute_or(event, GUID, 0);
    const bool is_unnamed = task == 0 || task == OG_NO_TASK;
    if (is_unnamed)
        task = name_unnamed(out, event);
    og_emit_at(out, &site, OG_SLICE, task, og_attribute_or(event, PARENT_GUID, OG_NO_TASK),
               is_unnamed * OG_IS_UNNAMED_SLICE);
    og_switch_to(out, task);
    const og_wait_kind wait = wait_in(og_string_at(&definitions->strings, name));
    OG_PUSH(self->open, (slice){task, wait != OG_WAIT_KIND_COUNT});
    if (OG_LAST(self->open).is_wait)
        og_emit_at(out, &site, OG_WAIT_BEGIN, task, OG_NO_TASK, wait);
}

static void leave(og_translator *out)
{
    thread *self = out->state;
    if (!self->open.count)
        return;
    const slice left = self->open.items[--self->open.count];
    if (left.is_wait)
        og_emit(out, OG_WAIT_END, left.task, OG_NO_TASK);
    og_switch_to(out, self->open.count ? OG_LAST(self->open).task : OG_NO_TASK);
}

static void translate(og_translator *out, const og_event *event)
{
    if (event->direction == OG_ENTERS)
        enter(out, event);
    else if (event->direction == OG_LEAVES)
        leave(out);
    else if (event->type == OG_EVENT_MPI_SEND)
        og_emit(out, OG_UNATTRIBUTED_MESSAGE, OG_NO_TASK, OG_NO_TASK);
}

static void free_state(void *state)
{
    thread *self = state;
    free(self->open.items);
}

const og_producer og_apex = {
    .recognise = recognise,
    /* A task that is renamed while it runs leaves by its other name. */
    .needs = {attributes, ATTRIBUTE_COUNT, .leaves_innermost = true},
    .traits = {.lacks_waits = true},
    .blind_spots = "waits, locks or preemption",
    .prepare = prepare,
    .state_bytes = sizeof(thread),
    .event = translate,
    .free_state = free_state,
};
