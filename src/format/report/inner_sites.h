/* What has a line of code but no node of its own: loops, locks that threads wait for, and MPI calls
 * such as MPI_Irecv. A search finds the nodes that they lie in. */
#pragma once

#include "graph/dag.h"

typedef enum {
    OG_INNER_LOOP,
    OG_INNER_SECTIONS,
    OG_INNER_LOCK,
    OG_INNER_CALL,
    OG_INNER_KIND_COUNT
} og_inner_kind;

typedef struct {
    uint32_t node, site;
    og_inner_kind kind;
} og_inner_site;

/* "lock"; for a call, the site's label says more. */
extern const char *const og_inner_kind_names[OG_INNER_KIND_COUNT];

void og_each_inner_site(const og_dag *dag, void (*take)(void *data, og_inner_site each),
                        void *data);
