/* The words on nodes and frames, as plain text. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

/* A few short lines. */
void og_put_label(og_writer *out, const og_view *view, const og_view_node *shown);
/* file:line without the folders, else the label's pattern, else "task". */
void og_put_construct_name(og_writer *out, const og_names *names, uint32_t site);
/* The last line of a group's label. */
void og_put_opening(og_writer *out, const char *fold);
void og_put_scope_label(og_writer *out, const og_store *store, const og_scope *scope);
/* The name of an MPI node's call and, after `between`, its line if that is known. */
void og_put_call(og_writer *out, const og_names *names, const og_node *node, const char *between);
