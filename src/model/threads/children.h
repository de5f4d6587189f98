/* What a recording says about child processes, until it is linked. */
#pragma once

#include "model/paradigm.h"

/* Calls with less time between them follow each other at once. */
#define OG_MOMENT_NS 1000000U

typedef struct {
    uint64_t begin, end; /* it ends at 0 if the run stops in it */
    uint64_t reaped;     /* as the `other` of OG_CHILD_WAIT_END */
    uint32_t process, task, call;
    uint32_t child; /* the last process of the child that it waits for, or OG_NONE */
    uint8_t kind;   /* an og_child_wait_kind */
    bool takes_any; /* it does not ask for one child */
    bool is_wait;   /* otherwise it is blocked time, which is work */
    uint64_t asked; /* the child that it asks for, or 0 */
} og_child_wait;

/* In the order of their processes, threads and times. */
typedef OG_ARRAY(og_child_wait) og_child_waits;

/* Given the children of the calls that reap, finds the other calls that wait for them, and links
 * each child to the call that it has held up. The remaining calls become blocked time. */
void og_join_children(og_model *model, const og_child_waits *waits);
