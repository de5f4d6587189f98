/* The files that a command reads, so that it writes over none of them. */
#pragma once

#include "base/containers/id_map.h"
#include "base/names.h"
#include "cli/options.h"

/* Set `operands`, and zero the rest. */
typedef struct {
    og_operands operands;
    bool is_listed;
    og_id_map files; /* by device and inode, which links and other spellings share */
} og_input_files;

/* A NULL path is standard output. The inputs are listed only once some output exists. */
bool og_is_input_file(og_input_files *inputs, const char *path);
void og_input_files_free(og_input_files *inputs);

/* Whether `path` lies below `folder` and has the name of one of the traced program's source
 * files. */
bool og_is_source_file(const char *path, const char *folder, const og_names *names);
