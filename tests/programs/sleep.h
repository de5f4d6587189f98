#pragma once

#include <time.h>

static inline void sleep_ms(double ms)
{
    const long ns = (long)(ms * 1e6);
    struct timespec span = {ns / 1000000000, ns % 1000000000};
    while (nanosleep(&span, &span) != 0) {
    }
}
