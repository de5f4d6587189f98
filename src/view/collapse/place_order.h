/* Puts the places of a route in the order that a program would have them in. */
#pragma once

#include "view/collapse/rounds.h"

/* By step, its place when those are numbered anew: a step that only some rounds have stands between
 * its neighbours, however late it first comes, and the places of a loop stand together. The caller
 * frees it. */
uint32_t *og_order_places(const og_route *route);
