/* Otter's task-graph interface, in its forms of 2023 and 2024. The program names the task of every
 * event, and that need not be the one that runs on the thread. */
#include "base/text.h"
#include "producer/otter.h"

typedef struct {
    otter_common common;
    OG_ARRAY(uint64_t) started; /* on this thread; the last one has it */
    og_id_map ended_out_of_turn;
    og_id_map phase_names; /* by label */
} task_graph;

static const char root_prefix[] = "OTTER ROOT TASK";
static const char phase_prefix[] = "OTTER PHASE: \"";

static char *recognise(const og_definitions *definitions)
{
    const char *model = og_property(definitions, "OTTER::EVENT_MODEL");
    const bool is_mine = model ? strcmp(model, "TASKGRAPH") == 0
                               : otter_process_is(definitions, "Task-graph Process");
    return is_mine ? og_copy("Otter task graph") : NULL;
}

/* The name in: OTTER PHASE: "name" (function:line) */
static uint32_t add_phase_name(og_string_table *strings, const char *label)
{
    char *name = og_copy(label + strlen(phase_prefix));
    const char *end = strrchr(name, '"');
    const uint32_t added = og_string_add(strings, name, end ? (size_t)(end - name) : strlen(name));
    free(name);
    return added;
}

static void *start(og_translator *out)
{
    task_graph *self = og_alloc(1, sizeof *self);
    og_string_table *strings = &out->definitions->names->strings;
    const size_t defined = strings->starts.count;
    for (uint32_t label = 0; label < defined; label++)
        if (og_starts_with(og_string_at(strings, label), phase_prefix))
            og_id_map_intern(&self->phase_names, label,
                             add_phase_name(strings, og_string_at(strings, label)));
    otter_common_init(&self->common, out);
    return self;
}

static void create(og_translator *out, const og_event *event, uint64_t parent)
{
    task_graph *self = out->state;
    const uint64_t task = otter_id(event, OTTER_UNIQUE_ID);
    const uint32_t label = otter_string(event, OTTER_LABEL);
    const uint32_t phase = og_id_map_get(&self->phase_names, label);
    const char *text = og_string_at(&out->definitions->names->strings, label);
    if (parent == OG_NO_TASK && (task == 0 || og_starts_with(text, root_prefix))) {
        self->common.has_initial_task = true;
        og_emit(out, OG_INITIAL, task, OG_NO_TASK, otter_site(out, event, OG_NONE), 0);
    } else if (phase != OG_NONE) {
        og_emit(out, OG_CREATE, parent, task, otter_site(out, event, phase), OG_IS_PHASE);
    } else {
        og_emit(out, OG_CREATE, parent, task, otter_site(out, event, label), 0);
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
        og_id_map_intern(&self->ended_out_of_turn, task, 0);
    while (self->started.count &&
           og_id_map_get(&self->ended_out_of_turn, OG_LAST(self->started)) != OG_NONE)
        self->started.count--;
    og_end_task(out, task, self->started.count ? OG_LAST(self->started) : OG_NO_TASK, 0);
}

/* 2023 has no create event: a task's start names its parent. */
static void switch_task(og_translator *out, const og_event *event, otter_word endpoint)
{
    const bool names_parent = otter_has(event, OTTER_PARENT_TASK);
    const uint64_t task = otter_id(event, names_parent ? OTTER_UNIQUE_ID : OTTER_ENCOUNTERING_TASK);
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
    og_emit(out, OG_WAIT_BEGIN, task, OG_NO_TASK, otter_site(out, event, OG_NONE),
            otter_number(event, OTTER_SYNCS_DESCENDANTS) ? OG_WAIT_DESCENDANTS : OG_WAIT_CHILDREN);
    if (endpoint != WORD_ENTER)
        og_emit_step(out, OG_WAIT_END, task);
}

static void translate(og_translator *out, const og_event *event)
{
    task_graph *self = out->state;
    const uint64_t task = otter_id(event, OTTER_ENCOUNTERING_TASK);
    const otter_word endpoint = otter_word_of(&self->common, out, event, OTTER_ENDPOINT);
    switch (otter_event_type(&self->common, out, event)) {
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
        og_emit_step(out, OG_WAIT_END, task);
        break;
    case WORD_TASK_DEPENDENCY:
        og_emit(out, OG_DEPEND, otter_id(event, OTTER_PRIOR_TASK), otter_id(event, OTTER_NEXT_TASK),
                OG_NONE, 0);
        break;
    default:
        break;
    }
}

static void end_location(og_translator *out, bool is_whole)
{
    (void)is_whole;
    task_graph *self = out->state;
    self->started.count = 0;
    og_id_map_free(&self->ended_out_of_turn);
}

static void finish(og_translator *out)
{
    task_graph *self = out->state;
    otter_common_finish(&self->common, out);
    free(self->started.items);
    og_id_map_free(&self->phase_names);
    free(self);
}

const og_dialect og_otter_task_graph = {
    .recognise = recognise,
    .needs = {.attributes = otter_attributes,
              .attribute_count = OTTER_ATTRIBUTE_COUNT,
              .uses_undefined_region = true},
    .start = start,
    .event = translate,
    .end_location = end_location,
    .finish = finish,
};
