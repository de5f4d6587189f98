/* Puts the statements of a control flow in the order that a program's source would have them in. */
#pragma once

#include "view/collapse/iterations.h"

/* Renumbers the statements, and returns the new statement of each step, for the caller to free. The
 * statements of a loop get consecutive numbers. A statement that only some iterations run stands
 * between its neighbours, however late it first runs. */
uint32_t *og_order_statements(const og_control_flow *flow);
