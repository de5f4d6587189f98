/* igraph may bring libgomp with it. If OMP_PROC_BIND or OMP_PLACES is set, libgomp binds the
 * command to one core while it loads, and a recorded program would inherit that. */
#pragma once

/* Gives the command back the cores that it was started with. Call it first in main. */
void og_restore_cores(void);
