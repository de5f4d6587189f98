/* The report's data on who sends to whom. */
#pragma once

#include "format/json.h"
#include "graph/dag.h"

/* Writes the key "matrix", unless the run has no messages or the DAG is of a part of it. */
void og_put_matrix(og_json *json, const og_dag *dag);
