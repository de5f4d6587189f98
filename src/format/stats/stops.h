/* Where a run that was cut short had got to. These write nothing for any other. */
#pragma once

#include "format/json.h"
#include "graph/dag.h"

void og_put_stops_text(og_writer *out, const og_dag *dag);
/* At most `max` threads, and as many waiting tasks. */
void og_put_stops_json(og_json *json, const og_dag *dag, size_t max);
