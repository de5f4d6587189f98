/* Checks each task's life, waits and ancestry. */
#pragma once

#include "model/paradigm.h"

/* Orders each task's actions, gives it its parent, team and end time, and counts the tasks. A task
 * that no initial task leads to is adopted. */
void og_check_tasks(og_model *model, og_diagnosis *diagnosis);

/* Every task, parents first. Only after og_check_tasks. The caller frees it. */
uint32_t *og_order_tasks(const og_model *model);
