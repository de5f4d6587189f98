/* The table of parallel regions and worksharing loops. */
#pragma once

#include "analysis/stats.h"

/* The rows' names where the producer records no source locations. */
#define OG_UNNAMED_REGIONS "(parallel regions)"
#define OG_UNNAMED_LOOPS "(loops)"

typedef enum {
    OG_REGION_ROW,
    OG_LOOP_ROW,
    OG_SECTIONS_ROW,
    OG_COMBINED_LOOP_ROW, /* a region and a loop on one line */
} og_region_kind;

/* A row's work is that of the implicit tasks. A region's work includes that of its loops. */
typedef struct {
    char *name;
    uint32_t site;
    og_region_kind kind;
    uint64_t runs, work_ns, span_ns;
    /* Summed over the intervals in which no thread creates a task: the longest thread's work, and
     * by how much it exceeds the mean. */
    uint64_t longest_ns, imbalance_ns;
    uint32_t pooled_callers; /* how many it stands for, if each costs too little for a row */
    uint64_t iterations;     /* of all runs; 0 if unknown */
} og_region_row;

typedef OG_ARRAY(og_region_row) og_region_rows;

extern const char *const og_region_kind_names[];

/* The most work first. The stats must have their spans. */
og_region_rows og_tabulate_regions(const og_stats *stats);
void og_region_rows_free(og_region_rows *rows);
