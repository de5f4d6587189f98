/* Sleep stands for work, so that a recording looks the same on any number of cores. */
#pragma once

#include <unistd.h>

static inline void work(int microseconds)
{
    usleep(microseconds);
}
