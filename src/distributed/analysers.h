/* The processes that analyse one trace together, each with some of its ranks.
 *
 * All run the same code, and call these functions in the same order, from their main threads. NULL
 * stands for one that works alone, for which they do nothing. So every rule exists once. */
#pragma once

#include "base/containers/varint.h"

typedef enum {
    OG_SUM,
    OG_GREATEST
} og_reduction;

/* What must carry the data: MPI, or threads in the tests. */
typedef struct og_analysers og_analysers;
struct og_analysers {
    uint32_t own, count;
    void (*reduce)(const og_analysers *self, uint64_t *values, size_t count, og_reduction how);
    /* Sends one value to each, and puts what comes from that in its place. */
    void (*transpose)(const og_analysers *self, uint64_t *values);
    /* `all` has room for the sum of the sizes, which are by analyser. */
    void (*gather)(const og_analysers *self, const void *own, const uint64_t *sizes, void *all);
    /* Both are by analyser, and `in` has the counts and the room of what comes. It waits only for
     * those that it has to do with. */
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

/* Each of these gives all the same result. */

void og_reduce(const og_analysers *analysers, uint64_t *values, size_t count, og_reduction how);
uint64_t og_sum(const og_analysers *analysers, uint64_t own);
uint64_t og_greatest(const og_analysers *analysers, uint64_t own);
bool og_any(const og_analysers *analysers, bool own);
/* For numbers that lie apart. */
void og_reduce_each(const og_analysers *analysers, uint64_t *const *values, size_t count,
                    og_reduction how);
#define OG_REDUCE(analysers, how, ...)                                                             \
    og_reduce_each(analysers, (uint64_t *const[]){__VA_ARGS__},                                    \
                   OG_COUNT(((uint64_t *const[]){__VA_ARGS__})), how)
/* The sum of the earlier analysers' numbers. `total`, which may be NULL, gets that of all. */
uint64_t og_sum_before(const og_analysers *analysers, uint64_t own, uint64_t *total);

/* The first analyser for which it holds, or OG_NONE. */
uint32_t og_first_with(const og_analysers *analysers, bool holds);

/* Uses up `items`, and returns those of all analysers, in their order. */
void *og_gather(const og_analysers *analysers, void *items, size_t *count, size_t size);
/* The same for an OG_ARRAY, whose items hold no pointers. */
#define OG_GATHER(analysers, array)                                                                \
    do {                                                                                           \
        (array).items = og_gather(analysers, (array).items, &(array).count,                        \
                                  sizeof(__typeof__(*(array).items)));                             \
        (array).capacity = (array).count;                                                          \
    } while (0)
/* Fills in the items that are not one's own. The analysers' ranges follow each other. */
void og_complete_rows(const og_analysers *analysers, void *items, og_range own, size_t size);
/* Uses up `own`, and returns the first text that is not NULL, for the caller to free. */
char *og_first_text(const og_analysers *analysers, char *own);
/* Replaces them with those of all analysers, in their order. */
void og_gather_strings(const og_analysers *analysers, og_strings *strings);

/* This analyser's run of the items, of about the same weight as those of the others. While there
 * are enough, each gets one at least. */
og_range og_share_out(const og_analysers *analysers, const uint64_t *weights, size_t count);
/* The same for items that weigh alike. */
og_range og_share_evenly(const og_analysers *analysers, size_t count);
