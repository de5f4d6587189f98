/* The work of a team in one barrier interval. */
#pragma once

#include "analysis/weights.h"
#include "journal/record_format.h"

/* The interval in which a thread's node or a team node lies; NULL for any other node. */
const og_interval *og_interval_around(const og_dag *dag, uint32_t node);
/* The work of the threads' own code, without that of the tasks which they run. */
uint64_t og_work_in(const og_weights *weights, const og_interval *interval);
void og_scale_interval(og_weights *weights, const og_interval *interval, double factor);

static inline uint32_t og_site_of_region_at(const og_dag *dag, const og_interval *interval)
{
    return og_get_index(&dag->forest.site, interval->region);
}

static inline uint64_t og_team_size_of(const og_dag *dag, const og_interval *interval)
{
    return og_get(&dag->forest.threads, interval->region);
}

typedef struct {
    uint64_t longest_ns, work_ns; /* of the slowest thread, and of all */
} og_shared_work;

/* The traced work of a team node that is taken for loops which the trace cannot show. gcc makes no
 * call for a static loop, and a program may divide its work by hand. */
og_shared_work og_unseen_loops_in(const og_dag *dag, const og_interval *interval);
/* Whether the team would be as small on more cores. */
bool og_has_fixed_team(const og_dag *dag, const og_interval *interval);
/* Whether the team node is mostly serial code: one thread has nearly all its work, and an uneven
 * loop is not the reason. */
bool og_is_serial(const og_weights *weights, const og_interval *interval);

#define OG_EACH_LOOP(loop, dag, interval)                                                          \
    for (const og_loop_run *(loop) = og_loop_at(dag, (interval)->first_loop); (loop);              \
         (loop) = og_loop_at(dag, (loop)->next))

static inline const og_loop_run *og_loop_at(const og_dag *dag, uint32_t index)
{
    return index == OG_NONE ? NULL : &dag->loops.items[index];
}

/* Whether each thread takes a further chunk when it has done one. */
static inline bool og_is_dynamic(const og_loop_run *loop)
{
    return loop->schedule == OG_DYNAMIC_SCHEDULE || loop->schedule == OG_GUIDED_SCHEDULE;
}

/* How much longer its longest thread works than the mean. */
static inline uint64_t og_imbalance_of(const og_loop_run *loop)
{
    return og_saturating_sub(loop->longest_ns, loop->work_ns / OG_MAX(loop->threads, 1U));
}
