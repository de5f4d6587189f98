/* Runs a program as an OpenMP runtime would, with every free choice made at random. */
#pragma once

#include "program.h"

typedef enum {
    HOST_BEGINS, /* an initial or implicit task */
    HOST_ENDS,
    TASK_CREATES,
    TASK_YIELDS, /* to `other`, which starts or goes on */
    TASK_ENDS,   /* and `other` goes on */
    WAIT_BEGINS, /* `other` is the operation */
    WAIT_ENDS,
    SINGLE_PASSES,
} happening_kind;

typedef struct {
    happening_kind kind;
    uint32_t thread;
    uint64_t time;
    uint32_t task, other; /* OG_NONE for a thread with nothing to do */
} happening;

typedef struct {
    OG_ARRAY(happening) happenings; /* in the order of time */
    uint64_t *work;                 /* the ticks that each task ran, without its waits */
    uint32_t *thread_of;            /* each task's first thread */
} execution;

execution random_run(const program *code, uint64_t seed);
void run_free(execution *result);
