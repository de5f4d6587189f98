/* The rows of a layered picture. */
#pragma once

#include "view/view.h"

/* Each node's row: below all that lead to it, but for edges that close a cycle. The view must be
 * whole or have its graph. The caller frees them. */
uint32_t *og_rows_of(const og_view *view);
