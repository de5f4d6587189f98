/* What tasks are called in tables and in advice. */
#pragma once

#include "store/store.h"

/* The name of the row that such a task counts for. The caller frees it. */
char *og_name_of_construct(const og_names *names, og_task_type type, uint32_t site);
/* The same, or "task 7" where the producer names no construct. */
char *og_name_of_task(const og_store *store, uint32_t task);
