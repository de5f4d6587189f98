/* Lays all processes of a run on one time axis. */
#pragma once

#include "model/model.h"

/* Sets `model->axis`, and the place of each process in its clock. All shards get the same. */
void og_settle_axis(og_model *model);
