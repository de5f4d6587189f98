/* Where each thread was when a run was cut short. For a run that ended, these write nothing. */
#pragma once

#include "format/json.h"
#include "graph/dag.h"

void og_put_stops_text(og_writer *out, const og_dag *dag);
/* At most `max` threads, and as many waiting tasks. */
void og_put_stops_json(og_json *json, const og_dag *dag, size_t max);
