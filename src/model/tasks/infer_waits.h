/* Tells barriers from taskwaits where the trace gives both one name. */
#pragma once

#include "model/paradigm.h"

/* Renames the unnamed waits that are barriers. The tasks must have been checked. */
void og_infer_waits(og_model *model, og_diagnosis *diagnosis);
