/* Writes a run as each producer would. An explicit task's source line is its number plus one. */
#pragma once

#include "archive.h"
#include "schedule.h"

typedef enum {
    FORM_OTTER_2021,
    FORM_OTTER_02,
    FORM_OTTER_2024,
    FORM_OTTER_SERIAL,
    FORM_GRAPH_2023,
    FORM_GRAPH_2024,
    FORM_GRAPH_MODES, /* since May 2024 */
    FORM_SCOREP,
    FORM_COUNT,
} trace_form;

extern const char *const form_names[FORM_COUNT];
extern const features form_features[FORM_COUNT];

/* Writes FOLDER/trace.otf2. */
void write_run(const char *folder, trace_form form, const program *code, const execution *result);
/* The same for a random program and schedule, both from the seed. */
void write_random_trace(const char *folder, trace_form form, uint64_t seed);

void write_otter_openmp(archive *out, trace_form form, const program *code,
                        const execution *result);
void write_otter_task_graph(archive *out, trace_form form, const program *code,
                            const execution *result);
void write_scorep(archive *out, const program *code, const execution *result);

/* The task-graph interface of 2024, call by call. Each call takes one more tick. */
typedef struct {
    archive *out;
    uint32_t thread;
    uint64_t time;
} annotator;

annotator annotate(const char *folder);
/* The same, with root task 0 running. */
annotator annotate_root(const char *folder);
void annotate_create(annotator *self, uint64_t parent, uint64_t task, const char *label,
                     uint32_t line);
void annotate_start(annotator *self, uint64_t task);
void annotate_end(annotator *self, uint64_t task);
/* `endpoint` is "enter", "leave" or "discrete". */
void annotate_wait(annotator *self, uint64_t task, bool is_deep, const char *endpoint);
/* Begins a wait of the interface of May 2024, which annotate_wait ends. */
void annotate_mode(annotator *self, uint64_t task, uint64_t mode);
void annotate_dependence(annotator *self, uint64_t before, uint64_t after);
/* Creates a task, and runs it for `ticks`. */
void annotate_leaf(annotator *self, uint64_t parent, uint64_t task, uint32_t line, uint64_t ticks);
/* Ends the root task, and closes the archive. */
void annotate_finish(annotator *self);
