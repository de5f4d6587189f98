/* The critical path of the whole run, which may lead through many shards. */
#pragma once

#include "analysis/stats.h"

/* Fills in the path of the stats. `sink` is OG_NONE in all shards but the one that has it. */
void og_list_path(og_stats *stats, uint32_t sink);

/* A segment of the path, with all that outputs say of it. It may come from another shard, so the
 * numbers of tasks and nodes in it mean nothing here. */
typedef struct {
    uint64_t position; /* on the path */
    uint64_t start_ns, length_ns;
    og_node node;
    og_task task;
    uint32_t row;         /* among the constructs */
    uint32_t region_site; /* of a team node */
} og_path_step;

/* An iterator over the path. Set the first two fields, and zero the rest. */
typedef struct {
    const og_stats *stats;
    uint64_t min_ns; /* shorter steps are passed over */
    OG_ARRAY(og_path_step) batch;
    size_t taken, next_segment;
    uint64_t next_position;
} og_path_reader;

/* NULL after the last. All shards get every step, and must take equally many. */
const og_path_step *og_next_path_step(og_path_reader *reader);
void og_path_reader_free(og_path_reader *reader);
/* The length of the nth longest segment, counted from 1; 0 if there are fewer. */
uint64_t og_length_of_nth_longest(const og_stats *stats, size_t n);
