/* Reads and updates a journal's head file from outside the recorded process. Each function takes
 * the folder of that process. */
#pragma once

#include "base/memory.h"
#include "journal/layout.h"

typedef enum {
    OG_RUNS,
    OG_MAY_RUN, /* some shared file systems have no locks, or none between nodes */
    OG_HAS_ENDED
} og_liveness;

/* Gives the numbers in this machine's byte order. Returns 0 or an errno: EBADMSG for damage, and
 * ENOTSUP for a later version. */
int og_read_head(const char *folder, og_journal_head *head);
og_liveness og_find_liveness(const char *folder, const og_journal_head *head);
/* Whether `record` still runs, and may yet write down how a process that is gone has ended. */
bool og_may_learn_ending(const og_journal_head *head);
/* Records how the process has ended, as another has seen it. `signal` is 0 for an exit. */
void og_note_end(const char *folder, og_ending ending, int signal, uint64_t time);
/* Notes that the recorded command has ended at that time, and this process has not. */
void og_note_cutoff(const char *folder, uint64_t time);
/* Names what the process may use and the recorder cannot see, in place of any other such thing. */
void og_note_unseen_calls(const char *folder, const char *what);
/* Notes that other processes of the run have no journal. */
void og_note_lost_processes(const char *folder, uint64_t count, uint64_t beyond_limit);

/* The caller frees it. */
char *og_path_in_journal(const char *folder, const char *name);
/* Opens a file of the journal, but no link and no pipe. -1 with errno on failure. */
int og_open_journal_file(const char *folder, const char *name, int flags);

/* Whether the head says how much the other files hold. */
static inline bool og_has_counts(const og_journal_head *head)
{
    return head->version >= 3;
}
/* Whether only a part of the process was to be recorded. */
bool og_is_windowed(const og_journal_head *head);
/* True only if that part is surely empty. */
bool og_misses_window(const og_journal_head *head);
