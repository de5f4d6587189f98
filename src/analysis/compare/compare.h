/* Whether two runs have graphs of the same shape. */
#pragma once

#include "graph/dag.h"

/* NULL if they do. Otherwise a text on where they first differ, for the caller to free. */
char *og_first_difference(const og_dag *old, const og_dag *new);
