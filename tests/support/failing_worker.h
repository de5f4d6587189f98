/* A module for LD_PRELOAD that makes an allocation fail in the library's workers. The test steers
 * it through a file that both map, whose path is in this variable. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define WORKER_PLAN_VARIABLE "OG_TEST_WORKER_PLAN"
#define PLANTED_BUG "a planted bug at dag.c:7"

typedef struct {
    char library[256]; /* part of the path of the program or library whose allocations count */
    size_t failing;    /* which of them fails, from 1; 0 for none */
    bool is_lasting;   /* the later ones fail too */
    bool is_bug;       /* it does not fail, but prints PLANTED_BUG and aborts */
    _Atomic size_t counted;
} worker_plan;
