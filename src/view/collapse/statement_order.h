/* Puts the statements of a flow in the order that a program would have them in. */
#pragma once

#include "view/collapse/iterations.h"

/* By step, its statement when those are numbered anew: a step that only some iterations have stands
 * between its neighbours, however late it first comes, and the statements of a loop stand together.
 * The caller frees it. */
uint32_t *og_order_statements(const og_control_flow *flow);
