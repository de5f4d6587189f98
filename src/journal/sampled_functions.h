/* Names the functions at the addresses of samples. */
#pragma once

#include "journal/modules.h"

typedef struct {
    char *name;
    const char *module; /* its file's name */
    og_source_line declaration;
} og_sampled_function;

/* A function, which may be inlined, and the line that it has come to. */
typedef struct {
    /* For the body of an OpenMP construct, the function that holds it. OG_NONE if that is unknown.
     */
    uint32_t function;
    og_source_line line;
    bool is_outlined;
} og_named_frame;

typedef OG_ARRAY(og_named_frame) og_named_frames;

/* Starts zeroed, but for `modules.journal`. */
typedef struct {
    OG_ARRAY(og_sampled_function) functions;
    og_id_map by_name, by_symbol;
    og_modules modules;
    og_id_map runtime_numbers; /* of the modules that are opened without their lines */
    OG_ARRAY(og_debug_info *) runtime_infos;
    og_id_map holders; /* by the bodies of constructs */
} og_function_table;

/* Call this first. It finds the function that holds the body of each site. */
void og_name_bodies(og_function_table *table);
/* Replaces `frames` by those at an address of one of the journal's modules, outermost first. */
void og_name_frames(og_function_table *table, uint32_t module, uint64_t address,
                    og_named_frames *frames);
/* The function called MODULE+0xOFFSET. For module 0, the kernel or generated code. */
uint32_t og_nameless_function(og_function_table *table, uint32_t module, uint64_t address);
void og_function_table_free(og_function_table *table);
