/* The recorder's notices to the user. Under `otter-graph record` they go to that command's mailbox,
 * a file in memory, and not into the program's streams. Otherwise they go to standard error. */
#pragma once

#include "journal/environment.h"
#include "journal/mailbox.h"

/* At the start. Remembers where the mailbox is and which file standard error is, since the program
 * may change its environment and its streams. */
void og_prepare_notices(void);
/* False if `otter-graph record` cannot be reached, as from another node or after its end. */
bool og_has_mailbox(void);
uint64_t og_pid_of_record(void);
/* Whether a program with this environment would reach the same mailbox. */
bool og_leads_to_mailbox(char *const *environment);

/* These three need the recorder's own stack. og_send adds the pid, and the time unless it is set.
 */
bool og_send(const og_notice *notice);
bool og_send_notice(og_notice_kind kind, const char *text);
/* The last notice that this process has sent, or its parent about it, if that is recent. Its text
 * lasts until the next call. */
bool og_find_last_notice(og_notice *notice);
/* As og_send, from any stack. */
void og_post(og_notice notice);

/* `kind` is OG_NOTICE_FAILED; OG_NOTICE_LIMIT if the size limit keeps a process from being
 * recorded; or OG_NOTICE_WARNS for a problem despite which the process is recorded. */
__attribute__((format(printf, 2, 3))) void og_tell_user(og_notice_kind kind, const char *format,
                                                        ...);
/* For a wrapper that has no real function to call. Ends the process, with the loader's status. */
#define OG_EXIT_WITH_FAILURE(...) (og_tell_user(OG_NOTICE_FAILED, __VA_ARGS__), _exit(127))
/* Whether ulimit -f allows a file of that size. A write beyond it would kill the program. */
bool og_may_grow_to(uint64_t size);
