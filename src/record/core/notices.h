/* The recorder's notices to the user. Under `otter-graph record` they go to that command's mailbox,
 * a file in memory, and not into the program's streams. Otherwise they go to standard error. */
#pragma once

#include "journal/environment.h"

/* False if `otter-graph record` cannot be reached, as from another node. */
bool og_has_mailbox(void);
bool og_send_notice(char kind, const char *text);
/* Remembers which file standard error is, since the program may put another in its place. */
void og_note_standard_error(void);
/* `kind` is OG_NOTICE_FAILED; OG_NOTICE_LIMIT if the size limit keeps a process from being
 * recorded; or OG_NOTICE_WARNS for a problem despite which the process is recorded. */
__attribute__((format(printf, 2, 3))) void og_tell_user(char kind, const char *format, ...);
/* For a wrapper that has no real function to call. Ends the process, with the loader's status. */
#define OG_EXIT_WITH_FAILURE(...) (og_tell_user(OG_NOTICE_FAILED, __VA_ARGS__), _exit(127))
/* Whether ulimit -f allows a file of that size. A write beyond it would kill the program. */
bool og_may_grow_to(uint64_t size);
