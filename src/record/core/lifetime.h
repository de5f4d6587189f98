/* How a process of the run begins and ends. */
#pragma once

#include <stdbool.h>

/* Registers an exit handler, so that og_is_exiting becomes true as early as possible. */
void og_watch_for_exit(void);
bool og_is_exiting(void);
