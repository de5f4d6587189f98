/* The rows of a timeline. A row is one thread or stream. But a build runs thousands of short
 * processes, so there the processes of one command share a row if they do not overlap. */
#pragma once

#include "graph/dag.h"

/* A chart draws several rows together as one lane, so as to have no more lanes than this. */
enum {
    OG_MAX_LANES = 48
};

typedef struct {
    uint32_t thread; /* the first in it */
    uint32_t thread_count;
} og_thread_row;

typedef struct {
    OG_ARRAY(og_thread_row) list; /* threads come before streams */
    uint32_t *of_thread; /* OG_NONE for one that does nothing, or whose process is out of focus */
} og_thread_rows;

og_thread_rows og_thread_rows_of(const og_dag *dag);
void og_thread_rows_free(og_thread_rows *rows);
/* Such as "rank 2, thread 1", "gzip, process 3" or "cc1, 16 processes". */
void og_put_row_name(og_writer *out, const og_dag *dag, og_thread_row row);
