/* What tasks are called in tables and in advice. */
#pragma once

#include "analysis/stats.h"

#define OG_UNNAMED_LOCKS "(locks)"

/* The name of a wait's, lock's or region's site, or `unnamed` for OG_NONE. The caller frees it. */
char *og_name_of_site(const og_names *names, uint32_t site, const char *unnamed);
/* Whether such a task has a row for its site, and not the row of its type. The initial task of a
 * process without OpenMP has its command as its site. */
static OG_INLINE bool og_has_own_row(const og_names *names, og_task_type type, uint32_t site)
{
    return site != OG_NONE &&
           (og_task_types[type].has_construct ||
            (type == OG_TASK_INITIAL && og_has_fixed_label(&names->sites.items[site])));
}

/* The name of the row that such a task counts for. The caller frees it. */
char *og_name_of_construct(const og_names *names, og_task_type type, uint32_t site);
/* The same for all callers of the construct together. */
char *og_name_of_place(const og_names *names, og_task_type type, uint32_t site);
char *og_name_of_process(const og_dag *dag, uint32_t process);
/* The name of a task's construct, or "task 7" where the producer names none; or, where
 * og_stands_for_its_work, the name of its process. */
char *og_name_for_advice(const og_stats *stats, uint32_t task);
/* The same for a task that may be another shard's. */
char *og_advised_name_of(const og_stats *stats, const og_task *task);

/* Whether advice names a process, and not its constructs. For a rank without tasks, "rank 3" says
 * more than a row that all ranks share. */
static OG_INLINE bool og_stands_for_its_work(const og_stats *stats, uint32_t process)
{
    return stats->dag->has_messages && !stats->processes.items[process].tasks;
}
