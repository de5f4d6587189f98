/* Otter's task-graph interface, in its forms of 2023, 2024 and May 2024. The program names the task
 * of every event, and that need not be the one that runs on the thread. */
#include "base/text.h"
#include "import/tracers/otter.h"

typedef struct {
    uint64_t task; /* OG_NO_TASK once the task has been pushed again */
    bool is_waiting;
} stack_entry;

typedef struct {
    OG_ARRAY(stack_entry) stack; /* the tasks on this thread; the last one is running */
    og_id_map ended_out_of_turn;
    /* `covered` numbers the tasks that another task was pushed on top of. By that number,
     * `positions` has each one's last position on the stack. */
    og_id_map covered;
    og_indices positions;
    OG_ARRAY(uint64_t) foreign_waits; /* open waits of tasks that do not run on this thread */
    uint64_t last_phase;              /* that this thread has created */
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
        task_graph *self = out->state;
        self->last_phase = task;
        site.label = phase;
        og_emit_at(out, &site, OG_CREATE, parent, task, OG_IS_PHASE);
    } else {
        og_emit_at(out, &site, OG_CREATE, parent, task, 0);
    }
}

static stack_entry *entry_on_top(const task_graph *self, uint64_t task)
{
    if (self->stack.count && OG_LAST(self->stack).task == task)
        return &OG_LAST(self->stack);
    return NULL;
}

static void cover_top(og_translator *out, uint64_t by)
{
    task_graph *self = out->state;
    const stack_entry *top = &OG_LAST(self->stack);
    if (!top->is_waiting && by != self->last_phase && otter_has_sync_modes(out->archive))
        og_add_caveat(out->diagnosis,
                      "a lower bound if Otter takes a task to wait for its children when another "
                      "interrupts it; this trace records no wait there");
    if (!top->is_waiting && !otter_has_sync_modes(out->archive))
        return;
    const uint32_t number = og_id_map_number(&self->covered, top->task);
    if (number == self->positions.count)
        OG_PUSH(self->positions, 0);
    self->positions.items[number] = (uint32_t)self->stack.count - 1;
}

static void give_thread(og_translator *out, uint64_t task)
{
    task_graph *self = out->state;
    if (self->stack.count)
        cover_top(out, task);
    OG_PUSH(self->stack, (stack_entry){.task = task});
    og_switch_to(out, task);
}

/* NULL unless the task is on the stack, below another. */
static stack_entry *covered_entry(const task_graph *self, uint64_t task)
{
    const uint32_t number = og_id_map_get(&self->covered, task);
    const uint32_t position = number == OG_NONE ? OG_NONE : self->positions.items[number];
    if (position >= self->stack.count || self->stack.items[position].task != task)
        return NULL;
    return &self->stack.items[position];
}

/* Takes a waiting task off the stack, with the waiting tasks above it. Those have migrated to other
 * threads, or else come back when their own waits end. */
static void uncover(task_graph *self, uint64_t task)
{
    stack_entry *entry = covered_entry(self, task);
    if (!entry)
        return;
    const size_t position = (size_t)(entry - self->stack.items);
    entry->task = OG_NO_TASK;
    size_t count = self->stack.count;
    while (count > position && self->stack.items[count - 1].is_waiting)
        count--;
    if (count == position)
        self->stack.count = count;
}

static bool is_gone(const task_graph *self, uint64_t task)
{
    return task == OG_NO_TASK || og_id_map_get(&self->ended_out_of_turn, task) != OG_NONE;
}

static void end_task(og_translator *out, uint64_t task)
{
    task_graph *self = out->state;
    if (entry_on_top(self, task))
        self->stack.count--;
    else
        og_id_map_add(&self->ended_out_of_turn, task);
    while (self->stack.count && is_gone(self, OG_LAST(self->stack).task))
        self->stack.count--;
    const uint64_t next = self->stack.count ? OG_LAST(self->stack).task : OG_NO_TASK;
    og_end_task(out, task, next, false);
}

/* 2023 has no create event: a task's start names its parent. */
static void switch_task(og_translator *out, const og_event *event)
{
    const otter_word endpoint = otter_known_word(out, event, OTTER_ENDPOINT);
    const bool names_parent = og_event_has(event, OTTER_PARENT_TASK);
    uint64_t task = otter_id(event, OTTER_ENCOUNTERING_TASK);
    if (names_parent)
        task = otter_id(event, OTTER_UNIQUE_ID);
    if (endpoint == WORD_LEAVE) {
        end_task(out, task);
    } else if (endpoint == WORD_ENTER) {
        if (names_parent)
            create(out, event, otter_id(event, OTTER_PARENT_TASK));
        give_thread(out, task);
    }
}

static void begin_wait(og_translator *out, const og_event *event, uint64_t task)
{
    task_graph *self = out->state;
    const og_site site = otter_site(event, OG_NONE);
    og_emit_at(out, &site, OG_WAIT_BEGIN, task, OG_NO_TASK, otter_taskwait_kind(out, event));
    stack_entry *top = entry_on_top(self, task);
    /* If the top task is in a wait, it may have migrated, so that the task below it is running
     * again. */
    if (!top && self->stack.count && OG_LAST(self->stack).is_waiting)
        top = covered_entry(self, task);
    if (otter_known_word(out, event, OTTER_ENDPOINT) != WORD_ENTER)
        og_emit(out, OG_WAIT_END, task, OG_NO_TASK);
    else if (top)
        top->is_waiting = true;
    else
        OG_PUSH(self->foreign_waits, task);
}

/* A task continues on the thread where its wait ends, unless this thread only waited on its
 * behalf. */
static void end_wait(og_translator *out, uint64_t task)
{
    task_graph *self = out->state;
    if (task == OG_NO_TASK || (self->foreign_waits.count && OG_LAST(self->foreign_waits) == task)) {
        self->foreign_waits.count = og_saturating_sub(self->foreign_waits.count, 1);
        og_emit(out, OG_WAIT_END, task, OG_NO_TASK);
        return;
    }
    stack_entry *top = entry_on_top(self, task);
    if (top) {
        top->is_waiting = false;
    } else {
        uncover(self, task);
        give_thread(out, task);
    }
    og_emit_at(out, NULL, OG_WAIT_END, task, OG_NO_TASK, OG_MIGRATES_HERE);
}

static void translate(og_translator *out, const og_event *event)
{
    const uint64_t task = otter_id(event, OTTER_ENCOUNTERING_TASK);
    switch (otter_event_type(out, event)) {
    case WORD_TASK_CREATE:
        create(out, event, task);
        break;
    case WORD_TASK_ENTER:
        give_thread(out, task);
        break;
    case WORD_TASK_LEAVE:
        end_task(out, task);
        break;
    case WORD_TASK_SWITCH:
        switch_task(out, event);
        break;
    case WORD_SYNC_BEGIN:
        begin_wait(out, event, task);
        break;
    case WORD_SYNC_END:
        end_wait(out, task);
        break;
    case WORD_TASK_DEPENDENCY:
        og_emit(out, OG_DEPEND, otter_id(event, OTTER_PRIOR_TASK),
                otter_id(event, OTTER_NEXT_TASK));
        break;
    case WORD_ABSENT:
    case WORD_UNKNOWN:
    case WORD_THREAD_BEGIN:
    case WORD_THREAD_END:
        break;
    default: /* a word of Otter's other interfaces */
        otter_report_unknown(out, event, OTTER_EVENT_TYPE);
    }
}

static void free_state(void *state)
{
    task_graph *self = state;
    OG_FREE(self->stack.items, self->foreign_waits.items, self->positions.items);
    og_id_map_free(&self->covered);
    og_id_map_free(&self->ended_out_of_turn);
}

const og_producer og_otter_task_graph = {
    .recognise = recognise,
    .needs = {.attributes = otter_attributes,
              .attribute_count = OTTER_ATTRIBUTE_COUNT,
              .uses_undefined_region = true},
    .traits = {.initial_task_has_id_0 = true, .lacks_teams = true},
    .blind_spots = "locks, loops or preemption",
    .prepare = prepare,
    .release = otter_release,
    .state_bytes = sizeof(task_graph),
    .event = translate,
    .free_state = free_state,
};
