/* The words on nodes and frames, as plain text. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

/* A node's label, of a few short lines. */
void og_put_label(og_writer *out, const og_view *view, const og_view_node *shown);
/* file:line without the folders, else the label's pattern, else "task". */
void og_put_construct_name(og_writer *out, const og_names *names, uint32_t site);
/* The last line of a group's label, which says how to open it. */
void og_put_open_hint(og_writer *out, const char *fold);
/* "process 0" or, where ranks are left out of a recording, "process 0 (rank 1)". */
void og_put_numbered_process(og_writer *out, const og_dag *dag, uint32_t process);
/* A sentence, without a full stop, on the edges that a view has dropped. The caller frees it. */
char *og_describe_dropped_edges(uint64_t count);
void og_put_frame_label(og_writer *out, const og_dag *dag, const og_frame *frame);
/* The name of an MPI node's call and, after `between`, its line if that is known. */
void og_put_call(og_writer *out, const og_names *names, const og_node *node, const char *between);
