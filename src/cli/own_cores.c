#include "cli/own_cores.h"

#include <sched.h>

enum {
    MAX_CORES = 16384
};

static cpu_set_t at_start[MAX_CORES / CPU_SETSIZE];

static void save_cores(void)
{
    sched_getaffinity(0, sizeof at_start, at_start);
}

/* The loader calls this before the constructor of any library. */
__attribute__((used, section(".preinit_array"))) static void (*const save)(void) = save_cores;

void og_restore_cores(void)
{
    cpu_set_t now[MAX_CORES / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof now, now) == 0 && !CPU_EQUAL_S(sizeof now, now, at_start))
        sched_setaffinity(0, sizeof at_start, at_start);
}
