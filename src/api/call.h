/* How a public function runs the code below it: in its turn, with the caller's settings put aside,
 * as an attempt. */
#pragma once

#include "api/host.h"
#include "api/message.h"

typedef struct {
    /* Changes only `data`, and what it makes itself. */
    otter_graph_status (*work)(void *data, const og_host *callers);
    /* Or NULL. Stores what the work made, whatever its status, unless the attempt was given up. It
     * must not allocate. */
    void (*keep)(void *data);
    void *data;
    size_t threads; /* 0 for all usable cores */
} og_api_call;

otter_graph_status og_make_call(og_api_call call);
/* Says that an argument is NULL. `names` are those that must not be. */
#define OG_REFUSE_NULL(names) og_set_message(OTTER_GRAPH_BAD_ARGUMENT, names " must not be NULL")
