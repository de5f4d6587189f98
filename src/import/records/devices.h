/* The records of GPUs and other devices. All have the kind OG_DEVICE. */
#pragma once

/* The record's detail. */
typedef enum {
    OG_DEVICE_CALL,   /* `task` begins a call on the host, whose flags are `other` */
    OG_DEVICE_WAITED, /* the call that waits for a device returns */
    OG_KERNEL_BEGINS,
    OG_COPY_TO_DEVICE_BEGINS,
    OG_COPY_FROM_DEVICE_BEGINS,
    OG_DEVICE_DONE,    /* the kernel or copy ends */
    OG_NAMES_STREAM,   /* the last call is about the stream at location `other` */
    OG_NAMES_CALLSITE, /* `other` is the call site of the last call or, on a stream, kernel */
} og_device_step;

/* What a call to CUDA, HIP or OpenCL does. */
enum {
    OG_LAUNCHES_KERNEL = 1,
    OG_LAUNCHES_COPY = 2,
    OG_OFFLOADS = 4, /* a region of the same name runs on the device */
    OG_WAITS_FOR_DEVICE = 8,
    OG_WAITS_FOR_ALL = 16,    /* streams of the device */
    OG_MAY_RETURN_EARLY = 32, /* a copy that blocks only for some kinds of memory, or arguments */
};
