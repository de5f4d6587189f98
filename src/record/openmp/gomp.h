/* What the wrappers of libgomp share. Its interface is in gcc's libgomp_g.h. */
#pragma once

#include "record/openmp/wrapper.h"

typedef void (*og_body)(void *);

enum {
    OG_GOMP_HAS_DEPEND = 1 << 3
};

/* The iterations of a loop from `first` towards `end`. A downward step is negative. */
static inline uint64_t og_count_iterations(bool is_signed, bool is_upward, uint64_t first,
                                           uint64_t end, uint64_t step)
{
    const bool is_less = is_signed ? (int64_t)first < (int64_t)end : first < end;
    if (first == end || is_less != is_upward || !step)
        return 0;
    if (is_upward)
        return (end - first - 1) / step + 1;
    return (first - end - 1) / (0 - step) + 1;
}

/* Records depend clauses for the task or wait that was recorded last. */
void og_gomp_add_clauses(const og_wrapped_call *in, void *const *depend);
void og_gomp_wait_for(const og_wrapped_call *in, void **depend);
/* Records a task with libgomp's list of clauses, which may be NULL, and returns its id. An
 * undeferred task has waited for its dependences when this returns. */
uint64_t og_gomp_create_task(const og_wrapped_call *in, bool is_undeferred, void **depend);
/* Runs a body as the task with that id. */
void og_gomp_run_task(uint64_t id, unsigned flags, og_body body, void *data);
/* For a task whose work the recorder cannot see, but whose clauses order others. */
void og_gomp_add_unseen_task(const og_wrapped_call *in, void **depend, unsigned flags);
