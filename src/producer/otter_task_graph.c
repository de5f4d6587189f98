/* Otter's task-graph interface, in its forms of 2023 and 2024. The program names the task of every
 * event, and that need not be the one that runs on the thread. */
#include "base/text.h"
#include "producer/otter.h"

typedef struct {
    OG_ARRAY(uint64_t) started; /* on this thread; the last one has it */
    og_id_map ended_out_of_turn;
} task_graph;

static const char root_prefix[] = "OTTER ROOT TASK";
static const char phase_prefix[] = "OTTER PHASE: \"";

static char *recognise(const og_definitions *definitions)
{
    const char *model = og_property(definitions, "OTTER::EVENT_MODEL");
    if (model && strcmp(model, "TASKGRAPH") != 0)
        return NULL;
    if (!model && !otter_process_is(definitions, "Task-graph Process"))
        return NULL;
    return og_copy("Otter task graph");
}

/* The name in: OTTER PHASE: "name" (function:line) */
static uint32_t add_phase_name(og_string_table *strings, const char *label)
{
    char *name = og_copy(label + strlen(phase_prefix));
    char *end = strrchr(name, '"');
    if (end)
        *end = '\0';
    const uint32_t added = og_string_add(strings, name, strlen(name));
    free(name);
    return added;
}

static void prepare(og_archive *archive)
{
    otter_prepare(archive);
    otter_shared *shared = archive->shared;
    og_string_table *strings = &archive->definitions->strings;
    const size_t defined = strings->starts.count;
    for (uint32_t label = 0; label < defined; label++)
        if (og_starts_with(og_string_at(strings, label), phase_prefix))
            og_id_map_intern(&shared->phase_names, label,
                             add_phase_name(strings, og_string_at(strings, label)));
}

static bool is_root(const og_translator *out, uint64_t task, uint32_t label)
{
    return task == 0 ||
           og_starts_with(og_string_at(&out->archive->definitions->strings, label), root_prefix);
}

static void create(og_translator *out, const og_event *event, uint64_t parent)
{
    const otter_shared *shared = out->archive->shared;
    const uint64_t task = otter_id(event, OTTER_UNIQUE_ID);
    og_site site = otter_site(event, otter_string(event, OTTER_LABEL));
    const uint32_t phase = og_id_map_get(&shared->phase_names, site.label);
    if (parent == OG_NO_TASK && is_root(out, task, site.label)) {
        site.label = OG_NONE;
        og_emit_at(out, &site, OG_INITIAL, task, OG_NO_TASK, 0);
    } else if (phase != OG_NONE) {
        site.label = phase;
        og_emit_at(out, &site, OG_CREATE, parent, task, OG_IS_PHASE);
    } else {
        og_emit_at(out, &site, OG_CREATE, parent, task, 0);
    }
}

static void begin_task(og_translator *out, uint64_t task)
{
    task_graph *self = out->state;
    OG_PUSH(self->started, task);
    og_switch_to(out, task);
}

static void end_task(og_translator *out, uint64_t task)
{
    task_graph *self = out->state;
    if (self->started.count && OG_LAST(self->started) == task)
        self->started.count--;
    else
        og_id_map_add(&self->ended_out_of_turn, task);
    while (self->started.count &&
           og_id_map_get(&self->ended_out_of_turn, OG_LAST(self->started)) != OG_NONE)
        self->started.count--;
    uint64_t next = OG_NO_TASK;
    if (self->started.count)
        next = OG_LAST(self->started);
    og_end_task(out, task, next, false);
}

/* 2023 has no create event: a task's start names its parent. */
static void switch_task(og_translator *out, const og_event *event, otter_word endpoint)
{
    const bool names_parent = og_event_has(event, OTTER_PARENT_TASK);
    uint64_t task = otter_id(event, OTTER_ENCOUNTERING_TASK);
    if (names_parent)
        task = otter_id(event, OTTER_UNIQUE_ID);
    if (endpoint == WORD_LEAVE) {
        end_task(out, task);
    } else if (endpoint == WORD_ENTER) {
        if (names_parent)
            create(out, event, otter_id(event, OTTER_PARENT_TASK));
        begin_task(out, task);
    }
}

static void begin_wait(og_translator *out, const og_event *event, otter_word endpoint)
{
    const uint64_t task = otter_id(event, OTTER_ENCOUNTERING_TASK);
    const og_site site = otter_site(event, OG_NONE);
    og_emit_at(out, &site, OG_WAIT_BEGIN, task, OG_NO_TASK, otter_taskwait_kind(event));
    if (endpoint != WORD_ENTER)
        og_emit(out, OG_WAIT_END, task, OG_NO_TASK);
}

static void translate(og_translator *out, const og_event *event)
{
    const uint64_t task = otter_id(event, OTTER_ENCOUNTERING_TASK);
    const otter_word endpoint = otter_word_of(out, event, OTTER_ENDPOINT);
    switch (otter_event_type(out, event)) {
    case WORD_TASK_CREATE:
        create(out, event, task);
        break;
    case WORD_TASK_ENTER:
        begin_task(out, task);
        break;
    case WORD_TASK_LEAVE:
        end_task(out, task);
        break;
    case WORD_TASK_SWITCH:
        switch_task(out, event, endpoint);
        break;
    case WORD_SYNC_BEGIN:
        begin_wait(out, event, endpoint);
        break;
    case WORD_SYNC_END:
        og_emit(out, OG_WAIT_END, task, OG_NO_TASK);
        break;
    case WORD_TASK_DEPENDENCY:
        og_emit(out, OG_DEPEND, otter_id(event, OTTER_PRIOR_TASK),
                otter_id(event, OTTER_NEXT_TASK));
        break;
    default:
        break;
    }
}

static void free_state(void *state)
{
    task_graph *self = state;
    free(self->started.items);
    og_id_map_free(&self->ended_out_of_turn);
}

const og_producer og_otter_task_graph = {
    .recognise = recognise,
    .needs = {.attributes = otter_attributes,
              .attribute_count = OTTER_ATTRIBUTE_COUNT,
              .uses_undefined_region = true},
    .numbers_from_initial_task = true,
    .lacks_teams = true,
    .blind_spots = "locks, loops or preemption",
    .prepare = prepare,
    .release = otter_release,
    .state_bytes = sizeof(task_graph),
    .event = translate,
    .free_state = free_state,
};
