/* Divides the work of a run into parts that can be found again in a run on other cores. */
#pragma once

#include "analysis/stats.h"

typedef enum {
    OG_CODE_PART,    /* of a main thread or a rank, from one region, MPI call or join to the next */
    OG_PROCESS_PART, /* the main threads of one command */
    OG_THREADS_PART,
    OG_TASKS_PART,
    OG_REGION_PART, /* without its loops and its tasks */
    OG_LOOP_PART,
    OG_KERNEL_PART,
    OG_CALL_PART, /* the time in an MPI call, which is no work */
    OG_PART_KIND_COUNT
} og_part_kind;

extern const char *const og_part_kind_names[OG_PART_KIND_COUNT];

/* Times leave out preemption. */
typedef enum {
    OG_WORK_NS, /* of all threads; for a function or a line, its own CPU time */
    /* The least that the run can take for it: the longest of its time on the critical path, that of
     * its busiest thread, and its work over the cores. Waits for locks count. */
    OG_TIME_NS,
    OG_RUNTIME_NS, /* what starting and ending teams, and their barriers, add to that */
    OG_UNEVEN_NS,  /* the part of its time that is there because threads do not divide iterations */
    OG_SERIAL_NS,  /* the part of its time in which only one thread or rank has anything of it */
    OG_HELD_NS,    /* the longest that it holds one lock */
    OG_PREEMPTED_NS,
    OG_TOTAL_NS, /* of a function: with its callees */
    OG_PIECES,   /* tasks, iterations, or the stretches between calls; of a line, its samples */
    OG_MEASURE_COUNT
} og_measure;

typedef struct {
    uint64_t of[OG_MEASURE_COUNT];
} og_measures;

/* Keys are equal in all runs of one program. A construct is what a user is told of. It has several
 * parts if it has barriers, since the work between those may scale in different ways. */
typedef struct {
    uint64_t key, construct_key;
    og_part_kind kind;
    uint32_t site;
    bool ends_at_site; /* for code at the start of the program; other code begins at its site */
    og_measures measures;
} og_part;

typedef struct {
    OG_ARRAY(og_part) list;
    og_column of_node;
    og_id_map by_key;
} og_parts;

/* The parts have no measures yet. The DAG must be no shard. */
og_parts og_divide_into_parts(const og_dag *dag);
/* Also adds the parts for MPI calls. The stats must have their spans. */
void og_measure_parts(og_parts *parts, const og_stats *stats, uint64_t cores);
void og_parts_free(og_parts *parts);

static inline og_part *og_part_at(const og_parts *parts, uint32_t node)
{
    return &parts->list.items[og_get(&parts->of_node, node)];
}

/* A key for a site's line, which does not depend on the folder that the program was built in. */
uint64_t og_line_key(const og_names *names, uint32_t site);
/* "solve.c:40", "code after solve.c:52" or "MPI_Wait at halo.c:9". The caller frees it. */
char *og_name_of_part(const og_names *names, const og_part *part);
