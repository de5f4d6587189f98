/* The checks of the tasks' paradigm, in the order that they run. Its state is an og_task_totals. */
#pragma once

#include "model/paradigm.h"

typedef struct {
    uint64_t explicit_tasks, teams, plain_processes;
} og_task_totals;

/* Sorts each task's actions, and reports a task that is not created, started and ended. */
void og_check_lives(void *state, og_model *model, og_diagnosis *faults);
/* Reports unbalanced waits and taskgroups, and gives each task its parent and its end time. */
void og_check_actions(void *state, og_model *model, og_diagnosis *faults);
void og_check_forks(void *state, og_model *model, og_diagnosis *faults);
/* Gives each task its team. The initial task adopts a task that does not descend from it. */
void og_check_ancestry(void *state, og_model *model, og_diagnosis *faults);
/* Also reports the tasks outside any parallel region, and threads whose clocks are far apart. */
void og_count_tasks(void *state, og_model *model, og_diagnosis *faults);
/* Words the warnings for a run without tasks, or without parallel regions. */
void og_explain_tasks(void *state, og_model *model, og_diagnosis *diagnosis);

/* Every task, parents first. Only after og_check_ancestry. The caller frees the result. */
uint32_t *og_tasks_top_down(const og_model *model);
