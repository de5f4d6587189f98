/* The stages from records to graph, in the order that they run. */
#pragma once

#include "graph/graph.h"

#include <inttypes.h>

/* Numbers the tasks and teams, and gives each task its steps. Uses up the records. */
OG_MUST_CHECK bool og_collect_tasks(og_tasks *tasks, og_records *records, og_diagnosis *diagnosis);
/* The first initial task of a process, which is made up if the trace has none. */
uint32_t og_initial_task(og_tasks *tasks, uint32_t process);

/* Decides for each unnamed wait whether it is a taskwait or a barrier. */
void og_infer_waits(og_tasks *tasks, og_diagnosis *diagnosis);

/* Reports waits that do not pair up, and counts the barriers of each team. */
void og_check_waits(og_tasks *tasks, og_diagnosis *diagnosis);

/* Adds the dependences that follow from depend clauses. These lead from one sibling to a later one,
 * and so close no cycle. */
void og_derive_dependences(og_tasks *tasks);

/* Makes the nodes and edges from graph->tasks. Only depend edges can close a cycle. */
void og_build_nodes(og_graph *graph);

/* The stretch of a task from its last step in a taskgroup to the group's end. */
typedef struct {
    const og_step *from, *to;
    uint32_t running; /* on how many threads the task is, after `from` */
} og_closing_stretch;

/* The ticks of that stretch in which the task is taken to wait, if the group's last task ended at
 * `last_end`. */
uint64_t og_estimate_group_wait(const og_closing_stretch *stretch, uint64_t last_end);

/* Reports the depend edges that lie on cycles, removes them, and fills `order`. */
void og_break_cycles(og_graph *graph, og_diagnosis *diagnosis);
