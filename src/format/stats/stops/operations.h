/* The MPI operations that a stopped thread has open: their peers, tags and communicators. */
#pragma once

#include "format/json.h"
#include "format/stats/stops/words.h"

/* " on MPI_COMM_WORLD for a message from rank 1 with tag 7". */
void og_put_awaited_operations(og_writer *out, const og_wording *how, const og_stop *stop);
/* Clauses on what it has only posted, and on a message that fits none of its receives. */
void og_put_other_operations(og_writer *out, const og_wording *how, const og_stop *stop);
/* No list has more than `max` entries. */
void og_put_operations_json(og_json *json, const og_dag *dag, const og_stop *stop, size_t max);

/* "ranks 0 to 5, 9 and 12". The processes ascend. */
void og_put_ranks(og_writer *out, const og_dag *dag, const og_indices *processes);
void og_put_ranks_json(og_json *json, const char *key, const og_dag *dag,
                       const og_indices *processes, size_t max);
