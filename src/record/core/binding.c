#include "record/core/binding.h"

#include "record/core/kernel_times.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CORES = 16384,
    MAX_LIST_BYTES = 4096
};

og_core_set og_own_cores(void)
{
    cpu_set_t allowed[MAX_CORES / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return (og_core_set){0};
    const uint32_t count = (uint32_t)CPU_COUNT_S(sizeof allowed, allowed);
    og_core_set found = {0};
    for (uint32_t core = 0; found.count < count; core++) {
        if (!CPU_ISSET_S(core, sizeof allowed, allowed))
            continue;
        if (!found.count++)
            found.first = core;
        found.last = core;
    }
    return found;
}

/* The file has a list such as "0-3,8". */
static uint32_t count_listed(const char *path)
{
    char list[MAX_LIST_BYTES];
    og_read_first_line(path, list, sizeof list);
    uint32_t count = 0;
    for (char *at = list; *at >= '0' && *at <= '9'; at += *at == ',') {
        const unsigned long first = strtoul(at, &at, 10);
        count += 1 + (*at == '-' ? (uint32_t)(strtoul(at + 1, &at, 10) - first) : 0);
    }
    return count;
}

/* A container may see its own cpuset as the root. */
static uint32_t find_available_cores(void)
{
    char own[PATH_MAX / 2];
    char path[PATH_MAX];
    og_read_first_line("/proc/self/cpuset", own, sizeof own);
    const char *const cpusets[] = {own, ""};
    uint32_t count = 0;
    for (size_t i = 0; i < 2 && !count; i++) {
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpuset.cpus.effective", cpusets[i]);
        count = count_listed(path);
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup/cpuset%s/cpuset.effective_cpus",
                       cpusets[i]);
        count = count ? count : count_listed(path);
    }
    /* A cpuset that cannot be read may be any part of the machine. */
    return count || strlen(own) > 1 ? count : count_listed("/sys/devices/system/cpu/online");
}

uint32_t og_count_available_cores(void)
{
    static atomic_uint known; /* plus one */
    if (!known)
        known = find_available_cores() + 1;
    return known - 1;
}
