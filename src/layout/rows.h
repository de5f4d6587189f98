/* The rows of a layered picture. */
#pragma once

#include "view/view.h"

/* Each node's row, which is below the rows of its predecessors; edges that close a cycle are
 * ignored. The view must be whole or store its edges. The caller frees the array. */
uint32_t *og_rows_of(const og_view *view);
