/* The rows of the tables of tasks and of messages, which CSV and SQLite both write. */
#pragma once

#include "analysis/stats.h"
#include "analysis/traffic.h"
#include "view/attributes.h"

enum {
    OG_TASK_COLUMN_COUNT = 10,
    OG_MESSAGE_COLUMN_COUNT = 9,
};

extern const og_attribute og_task_columns[OG_TASK_COLUMN_COUNT];
extern const og_attribute og_message_columns[OG_MESSAGE_COLUMN_COUNT];

/* Starts zeroed, and can be reused for row after row. */
typedef struct {
    unsigned count;
    uint32_t present; /* a bit for each value that is known */
    og_value values[OG_TASK_COLUMN_COUNT];
    og_writer construct;
} og_table_row;

/* `first_node` is one for which og_counts_task holds. */
void og_describe_task(og_table_row *row, const og_stats *stats, uint32_t first_node);
void og_describe_pair(og_table_row *row, const og_dag *dag, const og_pair *pair);
void og_table_row_free(og_table_row *row);
