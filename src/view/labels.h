/* The words on nodes and frames, as plain text. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

/* A node's label, of a few short lines. `out` must be a writer to memory. */
void og_put_label(og_writer *out, const og_view *view, const og_view_node *shown);
/* Begins the amounts of a node whose work follows a call or a wait. */
#define OG_THEN "then "
/* The two halves of a label: what the node is, and how much work it has. Either may be empty. */
void og_put_title(og_writer *out, const og_view *view, const og_view_node *shown);
void og_put_amounts(og_writer *out, const og_view_node *shown);
/* file:line without the folders, else the label's pattern, else "task". */
void og_put_construct_name(og_writer *out, const og_names *names, uint32_t site);
/* "process 0" or, where ranks are left out of a recording, "process 0 (rank 1)". */
void og_put_numbered_process(og_writer *out, const og_dag *dag, uint32_t process);
/* The same the other way round, for a rank: "rank 0", or "rank 1 (process 0)". */
void og_put_rank(og_writer *out, const og_dag *dag, uint32_t process);
/* A sentence, without a full stop, on the edges that a view has dropped. The caller frees it. */
char *og_describe_dropped_edges(uint64_t count);
void og_put_frame_label(og_writer *out, const og_dag *dag, const og_frame *frame);
/* For the frame of one rank or several: who they are, and their times. Linear in the view. */
void og_put_ranks_label(og_writer *out, const og_view *view, uint32_t frame);
/* The name of an MPI node's call and, if that is known, its line: "MPI_Recv at halo.c:12". */
void og_put_call(og_writer *out, const og_names *names, uint32_t site, og_node_kind kind);
