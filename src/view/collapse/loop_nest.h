/* The loops that a sequence of steps goes through, one inside another.
 *
 * The places of the steps are numbered in the order that they have in a round, and a loop is a
 * range of them. */
#pragma once

#include "view/collapse/rounds.h"

/* How often something happens in one run of a loop, at least and at most. */
typedef struct {
    uint32_t min, max;
} og_times;

typedef struct {
    og_range places;
    uint32_t outer; /* an earlier loop, or OG_NONE */
    og_times rounds;
} og_nested_loop;

typedef OG_ARRAY(og_nested_loop) og_nested_loops;

typedef struct {
    uint32_t loop; /* the innermost around it, or OG_NONE */
    og_times visits;
} og_place;

typedef struct {
    uint32_t *place_of; /* by step */
    OG_ARRAY(og_place) places;
    og_nested_loops loops; /* by their first places */
} og_loop_nest;

/* False if nothing repeats, and there is nothing to free then. If `is_loose`, rounds may differ in
 * how often their inner loops run, and may lack steps. Takes linear time. */
bool og_find_loop_nest(og_loop_nest *nest, og_steps steps, bool is_loose);
void og_loop_nest_free(og_loop_nest *nest);
