/* Makes the models of all analysers agree on what concerns the whole run. Each analyser has the
 * tasks of its own shard. On one node, the shard is the whole run. */
#pragma once

#include "model/model.h"

/* Adds the processes of the other shards, without their tasks. */
void og_list_processes_of_shards(og_model *model);
/* Gives every shard the clocks of all processes. */
void og_pool_clocks(og_model *model);
/* Sets each of the model's flags that is set in any shard. */
void og_pool_flags(og_model *model);
/* Connects the processes that are connected in any shard. */
void og_pool_components(og_model *model);
/* True in the first shard alone, and only if no shard has a task. */
bool og_must_fill_empty_run(const og_model *model);
/* Adds the faults of all shards to the run's diagnosis, and frees `own`. */
void og_add_faults_of_shards(const og_model *model, og_diagnosis *diagnosis, og_diagnosis *own);
void og_sum_over_shards(const og_model *model, uint64_t *totals, size_t count);
