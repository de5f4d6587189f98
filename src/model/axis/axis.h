/* Lays all processes of a run on one time axis. */
#pragma once

#include "model/model.h"

/* Notes that a process could go on only after another had sent. It does nothing for processes that
 * surely share a clock. */
void og_note_delay(og_model *model, og_route route, og_delay delay);

/* Sets `model->axis`, and the place of each process in its clock, and frees the delays. All shards
 * get the same. */
void og_settle_axis(og_model *model);

/* Whether a wait is longer than the uncertainty between the clocks of two processes, which is half
 * the range that the messages leave open. */
bool og_clocks_resolve(const og_model *model, const og_clock *a, const og_clock *b,
                       uint64_t wait_ns);
