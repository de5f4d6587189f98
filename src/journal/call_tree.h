/* Turns stacks of addresses into a tree of the program's functions: OTF2's calling contexts. */
#pragma once

#include "journal/sampled_functions.h"

/* In place of one of the journal's modules. Module 0 is OG_NO_MODULE. */
#define OG_IN_RECORDER OG_NONE

typedef struct {
    uint32_t module;
    uint64_t return_address;
} og_stack_frame;

typedef struct {
    uint32_t parent, function, line; /* the first and the last may be OG_NONE */
} og_context;

typedef enum {
    OG_CODE_OF_START, /* libc's, before the program's first frame */
    OG_CODE_OF_PROGRAM,
    OG_CODE_OF_OPENMP,
    OG_CODE_OF_RECORDER
} og_code_kind;

/* A stack of addresses, as far as one of its frames. */
typedef struct {
    uint32_t context;
    uint8_t caller; /* the og_code_kind of the frame */
} og_stack_node;

/* Starts zeroed, but for the journal of `names`. */
typedef struct {
    og_function_table names;
    OG_ARRAY(og_context) contexts;
    OG_ARRAY(og_source_line) lines;
    OG_ARRAY(og_stack_node) nodes;
    og_id_map context_numbers, line_numbers, node_numbers;
    og_named_frames scratch;
} og_call_tree;

/* Both give the node of a stack, whose outermost frame comes first. Its context is OG_NONE if it
 * has none of the program's frames. The second only finds what the first has added, and threads may
 * share it. */
og_stack_node og_add_stack(og_call_tree *tree, const og_stack_frame *frames, size_t count);
og_stack_node og_find_stack(const og_call_tree *tree, const og_stack_frame *frames, size_t count);
void og_call_tree_free(og_call_tree *tree);
