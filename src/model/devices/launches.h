/* Matches the kernels and copies of one process with the calls that launch them and wait for
 * them. */
#pragma once

#include "import/records/devices.h"
#include "model/paradigm.h"

/* A call on the host. */
typedef struct {
    uint64_t begin, end;
    uint64_t stream; /* the location that it names, plus one; or 0 */
    uint64_t callsite;
    uint32_t task, thread, site;
    uint32_t point;     /* the first of the call, if it waits; or 0 */
    uint32_t operation; /* that it launches, or OG_NONE */
    uint8_t traits;
} og_device_call;

/* A kernel or a copy. */
typedef struct {
    uint64_t begin, end;
    uint64_t callsite;
    uint64_t issued; /* the latest known launch time on its stream, up to this operation */
    uint32_t task, thread, site;
    uint32_t launch; /* among the calls, or OG_NONE */
    bool is_copy;
} og_device_operation;

typedef struct {
    uint64_t unknown_launches, guessed_launches, guessed_waits;
} og_device_totals;

/* Starts zeroed. */
typedef struct {
    og_device_totals totals; /* of all processes so far */
    OG_ARRAY(og_device_call) calls;
    OG_ARRAY(og_device_operation) operations; /* by stream, and then in order */
} og_device_log;

/* Adds the creations and links, and empties the two lists. */
void og_match_launches(og_device_log *log, og_model *model);
