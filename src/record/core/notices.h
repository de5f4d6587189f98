/* The recorder's notices to the user. Under `otter-graph record` they go to that command's mailbox,
 * a file in memory, and not into the program's streams. Otherwise they go to standard error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if `otter-graph record` cannot be reached, as from another node. */
bool og_has_mailbox(void);
bool og_send_notice(char kind, const char *text);
/* Remembers which file standard error is, since the program may put another in its place. */
void og_note_standard_error(void);
__attribute__((format(printf, 1, 2))) void og_report_failure(const char *format, ...);
/* For a process that is not recorded because the recording has reached its size limit. */
__attribute__((format(printf, 1, 2))) void og_report_limit(const char *format, ...);
/* For a problem despite which the process is recorded. */
__attribute__((format(printf, 1, 2))) void og_report_warning(const char *format, ...);
/* For a wrapper that has no real function to call. Ends the process, as the loader would. */
__attribute__((format(printf, 1, 2))) _Noreturn void og_exit_with_failure(const char *format, ...);
/* Whether ulimit -f allows a file of that size. A write beyond it would kill the program. */
bool og_may_grow_to(uint64_t size);
