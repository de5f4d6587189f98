/* What the name of a call to CUDA, HIP or OpenCL says about the call. */
#pragma once

#include "import/records/devices.h"

#include <stdint.h>

/* Flags such as OG_LAUNCHES_KERNEL; 0 if the call neither gives a device work nor waits for it. */
uint8_t og_traits_of_device_call(const char *name);
