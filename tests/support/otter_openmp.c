/* As Otter does, this keeps a stack of regions for each thread, and a Leave writes the top one. */
#include "tracers.h"

enum {
    MAX_THREADS = 128
};

typedef struct {
    const char *type, *begin_event, *end_event;
    uint64_t encountering, id;
    bool is_deep;
} region;

typedef struct {
    archive *out;
    trace_form form;
    const program *code;
    const happening *now;
    const char **statuses;
    OG_ARRAY(region) stacks[MAX_THREADS];
} otter;

static void cross(otter *self, const region *crossed, bool enters)
{
    archive_text(self->out, "event_type", enters ? crossed->begin_event : crossed->end_event);
    archive_text(self->out, "region_type", crossed->type);
    archive_number(self->out, "encountering_task_id", crossed->encountering);
    archive_number(self->out, "unique_id", crossed->id);
    archive_number(self->out, "sync_descendant_tasks", crossed->is_deep);
    if (strcmp(crossed->type, "explicit_task") == 0 && self->statuses[crossed->id])
        archive_text(self->out, "prior_task_status", self->statuses[crossed->id]);
    (enters ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(
        archive_events(self->out, self->now->thread), self->out->attributes, self->now->time, 0);
}

static void enter(otter *self, region entered)
{
    OG_PUSH(self->stacks[self->now->thread], entered);
    cross(self, &entered, true);
}

static void leave(otter *self)
{
    const uint32_t thread = self->now->thread;
    if (self->stacks[thread].count)
        cross(self, &self->stacks[thread].items[--self->stacks[thread].count], false);
}

static region task_region(const otter *self, uint32_t task)
{
    static const char *const types[] = {"initial_task", "implicit_task", "explicit_task"};
    const program_task *code = &self->code->tasks.items[task];
    return (region){types[code->role],
                    "task_enter",
                    "task_leave",
                    task ? code->parent : OG_NO_TASK,
                    task,
                    false};
}

static void create(otter *self, uint32_t task)
{
    const program_task *code = &self->code->tasks.items[task];
    const bool is_marked =
        self->form != FORM_OTTER_SERIAL && (code->is_undeferred || code->team_size < 2);
    archive_text(self->out, "event_type", "task_create");
    archive_number(self->out, "encountering_task_id", code->parent);
    archive_number(self->out, "unique_id", task);
    archive_number(self->out, "task_flags", 4 | (is_marked ? 0x08000000 : 0));
    archive_text(self->out, "source_file_name", "program.c");
    archive_number(self->out, "source_line_number", task + 1);
    OTF2_EvtWriter_ThreadTaskCreate(archive_events(self->out, self->now->thread),
                                    self->out->attributes, self->now->time, OTF2_UNDEFINED_COMM,
                                    OTF2_UNDEFINED_UINT32, 0);
}

static void switch_task(otter *self, uint32_t prior, uint32_t next, const char *status)
{
    if (self->form == FORM_OTTER_2021) {
        self->statuses[prior] = status;
        if (self->code->tasks.items[prior].role == TASK_EXPLICIT)
            leave(self);
        if (self->code->tasks.items[next].role == TASK_EXPLICIT) {
            self->statuses[prior] = "";
            enter(self, task_region(self, next));
        }
        return;
    }
    archive_text(self->out, "event_type", "task_switch");
    archive_text(self->out, "prior_task_status", status);
    archive_number(self->out, "encountering_task_id", prior);
    archive_number(self->out, "prior_task_id", prior);
    archive_number(self->out, "next_task_id", next);
    OTF2_EvtWriter_ThreadTaskSwitch(archive_events(self->out, self->now->thread),
                                    self->out->attributes, self->now->time, OTF2_UNDEFINED_COMM,
                                    OTF2_UNDEFINED_UINT32, 0);
}

/* From 0.2 on, a task takes its open regions with it. */
static void cross_wait(otter *self, uint32_t task, op_kind kind, bool enters)
{
    const char *type = kind == OP_GROUP_END ? "taskgroup" : "taskwait";
    if (self->form == FORM_OTTER_2024)
        type = "barrier";
    else if (kind == OP_BARRIER)
        type = "barrier_implicit";
    const bool is_deep = kind == OP_GROUP_END || kind == OP_WAIT_DESCENDANTS;
    const region wait = {type, "sync_begin", "sync_end", task, 0, is_deep};
    if (self->form != FORM_OTTER_2021)
        cross(self, &wait, enters);
    else if (enters)
        enter(self, wait);
    else
        leave(self);
}

static void write_happening(otter *self, const happening *what)
{
    const program_task *task = &self->code->tasks.items[what->task];
    switch (what->kind) {
    case HOST_BEGINS:
        if (task->role == TASK_IMPLICIT)
            enter(self, (region){"parallel", "parallel_begin", "parallel_end", task->parent,
                                 task->team, false});
        enter(self, task_region(self, what->task));
        break;
    case HOST_ENDS:
        leave(self);
        if (task->role == TASK_IMPLICIT)
            leave(self);
        break;
    case TASK_CREATES:
        create(self, what->other);
        break;
    case TASK_YIELDS:
    case TASK_ENDS:
        switch_task(self, what->task, what->other, what->kind == TASK_ENDS ? "complete" : "switch");
        break;
    case WAIT_BEGINS:
    case WAIT_ENDS:
        cross_wait(self, what->task, what->other, what->kind == WAIT_BEGINS);
        break;
    case SINGLE_PASSES:
        enter(self,
              (region){"single_other", "workshare_begin", "workshare_end", what->task, 0, false});
        leave(self);
        break;
    }
}

void write_otter_openmp(archive *out, trace_form form, const program *code, const execution *result)
{
    otter self = {out, form, code, .statuses = og_alloc(code->tasks.count, sizeof(char *))};
    archive_string(out, form == FORM_OTTER_2021 ? "System Tree" : "0.2.0");
    archive_add_region(out, "region", OTF2_REGION_ROLE_TASK, "", 0);
    if (form == FORM_OTTER_2024)
        OTF2_Archive_SetProperty(out->otf2, "OTTER::EVENT_MODEL", "OMP", true);
    OG_EACH (what, result->happenings) {
        self.now = what;
        write_happening(&self, what);
    }
    for (size_t i = 0; i < MAX_THREADS; i++)
        free(self.stacks[i].items);
    free(self.statuses);
}
