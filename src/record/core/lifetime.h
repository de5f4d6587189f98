/* How a process of the run begins and ends. */
#pragma once

#include <stdbool.h>

/* Makes og_is_exiting true as early as can be. */
void og_watch_for_exit(void);
bool og_is_exiting(void);
