/* What stats says of the processes of a run. */
#pragma once

#include "analysis/ranks.h"
#include "format/json.h"

/* `lead`, and then "rank 2" or "process 2". */
void og_put_process_name(og_writer *out, const char *lead, const og_dag *dag, uint32_t process);
/* True if, for instance, only some ranks were recorded. A bare number would then be ambiguous. */
bool og_ranks_differ_from_processes(const og_dag *dag);
/* These three write nothing where they have nothing to say. */
void og_put_efficiencies(og_writer *out, const og_stats *stats, const og_ranks *ranks);
void og_put_process_table(og_writer *out, const og_stats *stats, const og_ranks *ranks);
void og_put_call_waits(og_writer *out, const og_dag *dag, const og_ranks *ranks);
/* Lists at most `max` processes. */
void og_put_processes_json(og_json *json, const og_stats *stats, const og_ranks *ranks, size_t max);
