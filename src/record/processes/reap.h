/* The calls that wait for a child, and those that end one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Tells `record` how a child has ended. If its pid is unknown, that is 0, and `start_time` is from
 * before it was started. */
void og_report_reaping(uint64_t pid, int status, uint64_t start_time);
/* Whether this thread's last poll for a child has found none, and it has not slept since. */
bool og_take_failed_poll(void);
