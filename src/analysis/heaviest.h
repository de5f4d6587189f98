/* The functions that take most of the time of each construct. */
#pragma once

#include "analysis/profile.h"

enum {
    OG_MAX_HEAVIEST = 3
};

typedef enum {
    OG_IN_RUN,       /* all work; the subject is 0 */
    OG_IN_ROW,       /* of the table of constructs; the subject is the row's number */
    OG_IN_CONSTRUCT, /* a task, a thread, a region, a loop, or what a lock protects */
    OG_BEFORE_CALL,  /* the work that ends in a call or a wait */
} og_work_part;

/* Starts zeroed. */
typedef struct {
    uint64_t ns; /* of all functions */
    uint32_t count;
    uint32_t functions[OG_MAX_HEAVIEST]; /* the heaviest first */
    uint64_t function_ns[OG_MAX_HEAVIEST];
} og_heaviest;

/* Starts zeroed. All shards have the same. */
typedef struct {
    OG_ARRAY(og_heaviest) list;
    og_id_map by_key;
} og_heaviest_table;

og_heaviest_table og_find_heaviest(const og_stats *stats);
/* The subject is a site, except for the run and a row. None are named if there are too few samples
 * to tell. */
og_heaviest og_heaviest_of(const og_heaviest_table *table, const og_names *names, og_work_part part,
                           uint32_t subject);
void og_heaviest_table_free(og_heaviest_table *table);

/* Puts a function in its place, if it is among the heaviest. `heaviest->ns` must be set. */
void og_rank_function(og_heaviest *heaviest, uint32_t function, uint64_t ns);
