/* Whether two runs have graphs of one shape. */
#pragma once

#include "graph/dag.h"

/* NULL if they have; else where they first differ, for the caller to free. */
char *og_first_difference(const og_dag *old, const og_dag *new);
