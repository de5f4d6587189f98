/* The loops that a sequence of steps goes through, one inside another.
 *
 * The statements of the steps are numbered in the order that they have in an iteration, and a loop
 * is a range of them. */
#pragma once

#include "view/collapse/iterations.h"

/* How often something happens in one run of a loop, at least and at most. */
typedef struct {
    uint32_t min, max;
} og_times;

typedef struct {
    og_range statements;
    uint32_t outer; /* an earlier loop, or OG_NONE */
    og_times iterations;
} og_nested_loop;

typedef OG_ARRAY(og_nested_loop) og_nested_loops;

typedef struct {
    uint32_t loop; /* the innermost around it, or OG_NONE */
    og_times visits;
} og_statement;

typedef struct {
    uint32_t *statement_of; /* by step */
    OG_ARRAY(og_statement) statements;
    og_nested_loops loops; /* by their first statements */
} og_loop_nest;

/* False if nothing repeats, and there is nothing to free then. If `is_loose`, iterations may differ
 * in how often their inner loops run, and may lack steps. Takes linear time. */
bool og_find_loop_nest(og_loop_nest *nest, og_steps steps, bool is_loose);
void og_loop_nest_free(og_loop_nest *nest);
