/* The lines of "Where it stopped". Threads of a process that stand alike share a line. So do ranks,
 * if there would be too many lines otherwise. */
#pragma once

#include "format/stats/stops/words.h"

enum {
    OG_MAX_STOP_LINES = 16,
    OG_MAX_CYCLE_NAMED = 6
};

typedef struct {
    const og_stop *first, *last; /* the threads of its first process */
    og_indices processes;
    size_t stop_count;
    og_detail detail; /* in which its processes are alike */
} og_stop_group;

typedef struct {
    OG_ARRAY(og_stop_group) list; /* those of a deadlock's cycle come first */
    og_relation *relations;
    bool groups_ranks;
} og_stop_groups;

og_stop_groups og_group_stops(const og_dag *dag);
void og_stop_groups_free(og_stop_groups *groups);
void og_put_stop_group(og_writer *out, const og_dag *dag, const og_stop_groups *groups,
                       const og_stop_group *group);
