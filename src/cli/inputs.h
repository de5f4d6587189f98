/* From a command's operands to archives. */
#pragma once

#include "base/containers/id_map.h"
#include "cli/options.h"
#include "input/sources.h"

/* Replaces "-" by /dev/stdin. Returns a mistake for og_accept if there is no operand, one does not
 * exist, or standard output would overwrite one. */
OG_MUST_CHECK char *og_check_operands(const char *command, og_operands operands);
/* Appends the archives of one operand. False, after a message, if there are none. */
OG_MUST_CHECK bool og_add_sources(const char *operand, og_sources *sources);

/* Calls `run` on a few operands' archives at a time, so that only one packed file is unpacked at
 * once. Returns false if some operand gave none. */
OG_MUST_CHECK bool og_for_all_sources(og_operands operands,
                                      void (*run)(void *data, const og_sources *sources),
                                      void *data);

/* The files that a command reads, so that it writes over none of them. Set `operands`, and zero the
 * rest. The caller frees `files`. */
typedef struct {
    og_operands operands;
    bool is_listed;
    og_id_map files; /* by device and inode, which links and other spellings share */
} og_input_files;

/* A NULL path is standard output. The inputs are listed only once some output exists. */
bool og_is_input_file(og_input_files *inputs, const char *path);
/* The same, for a command that has one output. */
bool og_would_replace_input(og_operands operands, const char *path);
