#include "record/core/kernel_times.h"

#include "journal/environment.h"
#include "record/core/modules.h"

#include <fcntl.h>

enum {
    START_AFTER_NAME = 20, /* the field of /proc/self/stat */
    RUN_DELAY = 1          /* the field of schedstat */
};

/* A number in a file of /proc, counted in spaces from the last bracket, if any. */
static uint64_t read_field(const char *path, int spaces)
{
    char text[1024] = "";
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    const char *at = strrchr(text, ')');
    if (!at)
        at = text;
    for (int i = 0; i < spaces && at; i++)
        at = strchr(at + 1, ' ');
    return length > 0 && at ? strtoull(at, NULL, 10) : 0;
}

/* The kernel's start time is coarse, and is that of the fork even after an exec. So it is used only
 * if the OpenMP runtime has loaded the recorder, which may be long after the start. */
uint64_t og_find_start_time(void)
{
    const uint64_t now = og_now();
    if (og_is_preloaded())
        return now;
    const uint64_t tick = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    const uint64_t ticks = read_field("/proc/self/stat", START_AFTER_NAME);
    struct timespec boot = {0};
    clock_gettime(CLOCK_BOOTTIME, &boot);
    const uint64_t age =
        (uint64_t)boot.tv_sec * 1000000000 + (uint64_t)boot.tv_nsec - (ticks + 1) * tick;
    return ticks && age < now ? now - age : now;
}

uint64_t og_preempted_time(void)
{
    return read_field("/proc/thread-self/schedstat", RUN_DELAY);
}
