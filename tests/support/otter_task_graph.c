#include "tracers.h"

#define NO_TEAM OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_UINT32, 0

static annotator annotate_in(archive *out)
{
    OTF2_Archive_SetProperty(out->otf2, "OTTER::EVENT_MODEL", "TASKGRAPH", true);
    out->process_name = archive_string(out, "Task-graph Process");
    return (annotator){out, 0, 1};
}

annotator annotate(const char *folder)
{
    return annotate_in(archive_open(folder));
}

annotator annotate_root(const char *folder)
{
    annotator self = annotate(folder);
    annotate_create(&self, OG_NO_TASK, 0, "OTTER ROOT TASK (main:1)", 1);
    annotate_start(&self, 0);
    return self;
}

static OTF2_EvtWriter *begin(annotator *self, const char *type, uint64_t task, const char *endpoint)
{
    archive_text(self->out, "event_type", type);
    archive_text(self->out, "endpoint", endpoint);
    archive_number(self->out, "encountering_task_id", task);
    return archive_events(self->out, self->thread);
}

void annotate_create(annotator *self, uint64_t parent, uint64_t task, const char *label,
                     uint32_t line)
{
    OTF2_EvtWriter *events = begin(self, "task_create", parent, "discrete");
    archive_number(self->out, "unique_id", task);
    archive_text(self->out, "task_label", label);
    archive_text(self->out, "source_file", line ? "program.c" : "");
    archive_number(self->out, "source_line", line);
    OTF2_EvtWriter_ThreadTaskCreate(events, self->out->attributes, self->time++, NO_TEAM);
}

void annotate_start(annotator *self, uint64_t task)
{
    OTF2_EvtWriter_ThreadTaskSwitch(begin(self, "task_enter", task, "enter"), self->out->attributes,
                                    self->time++, NO_TEAM);
}

void annotate_end(annotator *self, uint64_t task)
{
    OTF2_EvtWriter_ThreadTaskSwitch(begin(self, "task_leave", task, "leave"), self->out->attributes,
                                    self->time++, NO_TEAM);
}

void annotate_wait(annotator *self, uint64_t task, bool is_deep, const char *endpoint)
{
    const bool leaves = strcmp(endpoint, "leave") == 0;
    OTF2_EvtWriter *events = begin(self, leaves ? "sync_end" : "sync_begin", task, endpoint);
    archive_number(self->out, "sync_descendant_tasks", is_deep);
    (leaves ? OTF2_EvtWriter_Leave : OTF2_EvtWriter_Enter)(events, self->out->attributes,
                                                           self->time++, OTF2_UNDEFINED_REGION);
}

void annotate_mode(annotator *self, uint64_t task, uint64_t mode)
{
    archive_number(self->out, "sync_mode", mode);
    /* The older attribute must not count, so it says the opposite. */
    annotate_wait(self, task, mode != 1, "enter");
}

void annotate_dependence(annotator *self, uint64_t before, uint64_t after)
{
    archive_text(self->out, "event_type", "task_dependency");
    archive_number(self->out, "prior_task_id", before);
    archive_number(self->out, "next_task_id", after);
    OTF2_EvtWriter_Enter(archive_events(self->out, self->thread), self->out->attributes,
                         self->time++, OTF2_UNDEFINED_REGION);
}

void annotate_leaf(annotator *self, uint64_t parent, uint64_t task, uint32_t line, uint64_t ticks)
{
    annotate_create(self, parent, task, "", line);
    annotate_start(self, task);
    self->time += ticks - 1;
    annotate_end(self, task);
}

void annotate_finish(annotator *self)
{
    self->thread = 0;
    annotate_end(self, 0);
    archive_close(self->out);
}

static void switch_2023(annotator *self, const program *code, uint32_t task, const char *endpoint)
{
    const uint64_t parent = task ? code->tasks.items[task].parent : OG_NO_TASK;
    OTF2_EvtWriter *events =
        begin(self, "task_switch", endpoint[0] == 'e' ? parent : task, endpoint);
    archive_number(self->out, "unique_id", task);
    archive_number(self->out, "parent_task_id", parent);
    archive_text(self->out, "task_init_file", "program.c");
    archive_number(self->out, "task_init_line", task + 1);
    OTF2_EvtWriter_ThreadTaskSwitch(events, self->out->attributes, self->time, NO_TEAM);
}

static void write_creation(annotator *self, const program *code, const happening *what)
{
    const bool is_root = what->kind == HOST_BEGINS;
    const uint32_t task = is_root ? 0 : what->other;
    annotate_create(self, is_root ? OG_NO_TASK : what->task, task, is_root ? "OTTER ROOT TASK" : "",
                    task + 1);
    self->time = what->time;
    if (code->tasks.items[task].depends_on != OG_NONE)
        annotate_dependence(self, code->tasks.items[task].depends_on, task);
    self->time = what->time;
}

void write_otter_task_graph(archive *out, trace_form form, const program *code,
                            const execution *result)
{
    annotator self = annotate_in(out);
    OG_EACH (what, result->happenings) {
        self.thread = what->thread;
        self.time = what->time;
        const bool starts = what->kind == HOST_BEGINS || what->kind == TASK_YIELDS;
        const bool ends = what->kind == HOST_ENDS || what->kind == TASK_ENDS;
        const uint32_t task = what->kind == TASK_YIELDS ? what->other : what->task;
        if (form != FORM_GRAPH_2023 && (what->kind == HOST_BEGINS || what->kind == TASK_CREATES))
            write_creation(&self, code, what);
        if (what->kind == WAIT_BEGINS && form == FORM_GRAPH_MODES)
            annotate_mode(&self, task,
                          what->other == OP_YIELD ? 2 : what->other == OP_WAIT_DESCENDANTS);
        else if (what->kind == WAIT_BEGINS || what->kind == WAIT_ENDS)
            annotate_wait(&self, task, what->other == OP_WAIT_DESCENDANTS,
                          what->kind == WAIT_BEGINS ? "enter" : "leave");
        else if (form == FORM_GRAPH_2023 && (starts || ends))
            switch_2023(&self, code, task, starts ? "enter" : "leave");
        else if (starts || ends)
            (starts ? annotate_start : annotate_end)(&self, task);
    }
}
