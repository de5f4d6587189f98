/* Reads the kernels and copies of a stream, and a thread's calls that start or wait for those. */
#pragma once

#include "import/translator.h"

/* The detail of its records. */
typedef enum {
    OG_DEVICE_CALL,   /* the task begins one, whose traits are `other` */
    OG_DEVICE_WAITED, /* and ends it */
    OG_KERNEL_BEGINS,
    OG_COPY_TO_DEVICE_BEGINS,
    OG_COPY_FROM_DEVICE_BEGINS,
    OG_DEVICE_DONE,
    OG_NAMES_STREAM,   /* the last call is about location `other` */
    OG_NAMES_CALLSITE, /* `other` is that of the last call, or on a stream of the last kernel */
} og_device_step;

typedef struct {
    uint8_t traits; /* as a call of the host's */
    bool is_mpi_call;
    bool is_construct; /* of OpenMP or pthreads, which may wait in its own way */
    bool is_idle;      /* it fills the gaps of a stream */
} og_device_region;

void *og_open_device_reader(og_translator *out, const og_device_region *regions,
                            og_record_kind own_kind);
void og_read_device_event(void *data, const og_event *event);
void og_close_device_reader(void *data, bool is_whole);
