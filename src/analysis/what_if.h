/* The changes that a user asks about, by the names that the output gives to things. */
#pragma once

#include "analysis/weights.h"

/* Divides the work of a construct, a region, a loop, a task or a process by `factor`. False if
 * nothing has that name. */
OG_MUST_CHECK bool og_speed_up(og_weights *weights, const char *name, double factor);

/* Adds the edits that take out the waits or the dependences of that name. False if there are none.
 */
OG_MUST_CHECK bool og_remove_order(og_edits *edits, const og_dag *dag, const char *name);
/* The same for the locks that are taken there. */
bool og_remove_locks(og_weights *weights, const char *name);
