/* What the name of a call to CUDA, HIP or OpenCL says about it. */
#pragma once

#include <stdint.h>

enum {
    OG_LAUNCHES_KERNEL = 1,
    OG_LAUNCHES_COPY = 2,
    OG_OFFLOADS = 4, /* a region of the same name runs on the device */
    OG_WAITS_FOR_DEVICE = 8,
    OG_WAITS_FOR_ALL = 16,    /* the streams of its device */
    OG_MAY_RETURN_EARLY = 32, /* a copy that blocks for some kinds of memory, or by an argument */
};

/* 0 for a call that neither gives a device work nor waits for it. */
uint8_t og_traits_of_device_call(const char *name);
