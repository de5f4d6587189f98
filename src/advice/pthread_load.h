/* How many pthreads work at each moment, if every node starts as early as it can. */
#pragma once

#include "analysis/weights.h"

/* A time at which a pthread starts or stops working. */
typedef struct {
    uint64_t ns, work_before_ns;
    int64_t working; /* from then on */
    uint32_t pool;
} og_load_change;

typedef struct {
    const og_dag *dag;
    og_column start_ns; /* by node */
    OG_ARRAY(og_load_change) changes;
} og_pthread_load;

static inline bool og_is_of_pthread(const og_dag *dag, uint32_t node)
{
    return dag->has_pthreads && og_kind_of(&dag->forest, node) != OG_NODE_TEAM &&
           og_type_of(dag, og_get_index(&dag->forest.task, node)) == OG_TASK_THREAD;
}

og_pthread_load og_find_pthread_load(const og_weights *weights);
void og_pthread_load_free(og_pthread_load *load);

/* Whether pthreads work for most of the time from `from_ns` to `to_ns` after the start of the node.
 */
bool og_has_company(const og_pthread_load *load, uint32_t node, uint64_t from_ns, uint64_t to_ns);
