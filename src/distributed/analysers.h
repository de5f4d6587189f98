/* Collective operations among the analysers: the processes of otter-graph-mpi, which each read some
 * of a trace's ranks.
 *
 * All analysers run the same code, and call these functions in the same order, from their main
 * threads. On one node `analysers` is NULL, and the functions leave their arguments as they are. */
#pragma once

#include "base/containers/varint.h"

typedef enum {
    OG_SUM,
    OG_GREATEST
} og_reduction;

/* The transport: MPI, or threads in the tests. */
typedef struct og_analysers og_analysers;
struct og_analysers {
    uint32_t own, count;
    void (*reduce)(const og_analysers *self, uint64_t *values, size_t count, og_reduction how);
    /* All-to-all: sends values[n] to analyser n, and replaces it by the value from that
     * analyser. */
    void (*transpose)(const og_analysers *self, uint64_t *values);
    /* All-gather. `sizes` is by analyser, and `all` has room for their sum. */
    void (*gather)(const og_analysers *self, const void *own, const uint64_t *sizes, void *all);
    /* Sends out[n] to analyser n, and receives in[n], whose count and room are set. It waits only
     * for the analysers that it sends to or receives from. */
    void (*swap)(const og_analysers *self, const og_bytes *out, const og_bytes *in);
};

static inline uint32_t og_own_number(const og_analysers *analysers)
{
    return analysers ? analysers->own : 0;
}

static inline uint32_t og_analyser_count(const og_analysers *analysers)
{
    return analysers ? analysers->count : 1;
}

/* Each of these functions gives all analysers the same result. */

void og_reduce(const og_analysers *analysers, uint64_t *values, size_t count, og_reduction how);
uint64_t og_sum(const og_analysers *analysers, uint64_t own);
uint64_t og_greatest(const og_analysers *analysers, uint64_t own);
bool og_any(const og_analysers *analysers, bool own);
/* The same for numbers that are not in one array. */
void og_reduce_each(const og_analysers *analysers, uint64_t *const *values, size_t count,
                    og_reduction how);
#define OG_REDUCE(analysers, how, ...)                                                             \
    og_reduce_each(analysers, (uint64_t *const[]){__VA_ARGS__},                                    \
                   OG_COUNT(((uint64_t *const[]){__VA_ARGS__})), how)
/* The sum of the earlier analysers' numbers. `total`, which may be NULL, gets that of all. */
uint64_t og_sum_before(const og_analysers *analysers, uint64_t own, uint64_t *total);

/* The first analyser for which `holds` is true, or OG_NONE. */
uint32_t og_first_with(const og_analysers *analysers, bool holds);

/* Takes over `items`, and returns the items of all analysers, in their order. */
void *og_gather(const og_analysers *analysers, void *items, size_t *count, size_t size);
/* The same for an OG_ARRAY, whose items hold no pointers. */
#define OG_GATHER(analysers, array)                                                                \
    do {                                                                                           \
        (array).items = og_gather(analysers, (array).items, &(array).count,                        \
                                  sizeof(__typeof__(*(array).items)));                             \
        (array).capacity = (array).count;                                                          \
    } while (0)
/* Completes an array in which each analyser has filled in its `own` range. The ranges must follow
 * each other. */
void og_complete_rows(const og_analysers *analysers, void *items, og_range own, size_t size);
/* Takes over `own`, and returns the first text that is not NULL, for the caller to free. */
char *og_first_text(const og_analysers *analysers, char *own);
/* Replaces the strings by those of all analysers, in their order. */
void og_gather_strings(const og_analysers *analysers, og_strings *strings);

/* Divides weighted items into one range for each analyser, of about equal weight, and returns this
 * analyser's. If there are enough items, no range is empty. */
og_range og_share_out(const og_analysers *analysers, const uint64_t *weights, size_t count);
/* The same for items of equal weight. */
og_range og_share_evenly(const og_analysers *analysers, size_t count);
