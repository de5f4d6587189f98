/* The nested loops that a sequence of steps runs through.
 *
 * Statements are numbered in the order that they have within an iteration, so a loop is a range of
 * statements. */
#pragma once

#include "view/collapse/iterations.h"

/* How often something happens in one run of a loop, at least and at most. */
typedef struct {
    uint32_t min, max;
} og_times;

typedef struct {
    og_range statements;
    uint32_t outer; /* an earlier loop of the nest, or OG_NONE */
    og_times iterations;
} og_nested_loop;

typedef OG_ARRAY(og_nested_loop) og_nested_loops;

typedef struct {
    uint32_t loop; /* the innermost loop around the statement, or OG_NONE */
    og_times visits;
} og_statement;

typedef struct {
    uint32_t *statement_of; /* by step */
    OG_ARRAY(og_statement) statements;
    og_nested_loops loops; /* sorted by their first statements */
} og_loop_nest;

/* Returns false if nothing repeats; there is nothing to free then. If `is_loose`, iterations may
 * differ in how often their inner loops run, and may skip steps. Takes linear time. */
bool og_find_loop_nest(og_loop_nest *nest, og_steps steps, bool is_loose);
/* For a first step, `count` steps with those keys in no particular order, and a last step: a loop
 * with a statement for each key, in the order of the keys. `hash` gets a hash of the set of keys.
 * Returns false if no key repeats. */
bool og_make_unordered_loop(og_loop_nest *nest, const uint64_t *keys, uint32_t count,
                            uint64_t *hash);

typedef struct {
    uint64_t key;    /* equal for the steps of one line */
    uint32_t region; /* the earlier step that starts its parallel region, or OG_NONE */
    bool is_tied;    /* it counts as being in the loop of that step */
} og_line_of_step;

/* Leaves only the outermost loops, with a statement for each key and no count of iterations. */
void og_merge_same_lines(og_loop_nest *nest, const og_line_of_step *steps, uint32_t count);
void og_loop_nest_free(og_loop_nest *nest);
