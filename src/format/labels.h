/* The words on nodes and frames, as plain text. */
#pragma once

#include "base/writer.h"
#include "graph/graph.h"

/* A few short lines. */
void og_put_label(og_writer *out, const og_graph *graph, size_t index);
/* file:line without the folders, else the label's pattern, else "task". */
void og_put_construct_name(og_writer *out, const og_names *names, uint32_t site);
void og_put_scope_label(og_writer *out, const og_graph *graph, const og_scope *scope);

/* `lead`, and then "1 task" or "1,024 tasks". */
void og_put_counted(og_writer *out, const char *lead, uint64_t count, const char *noun);
