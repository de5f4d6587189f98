/* A lock and handlers for calling igraph. Unless it is built thread-safe, igraph keeps global
 * state, and its default error handler aborts. */
#pragma once

#include "base/memory.h"

#include <igraph.h>

/* Any call that may allocate or fail belongs between these two. Reading a graph does not. */
void og_enter_igraph(void);
void og_leave_igraph(void);
/* For a call that can fail only for lack of memory. */
void og_check_igraph(igraph_error_t status);
