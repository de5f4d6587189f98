/* Rules out a cycle without building the DAG, where that is possible. */
#pragma once

#include "model/model.h"

/* False if the DAG is sure to have no cycle. Linear in the links and the points. */
bool og_may_have_cycle(const og_model *model);
