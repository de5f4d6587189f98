/* Turns the journal in a process's folder into an OTF2 archive.
 *
 * No data is ever lost. A journal is removed only when the archive has everything that it holds,
 * and gives up entries only for their events. A damaged journal gets an archive only in scratch
 * space, and a better archive is never replaced. */
#pragma once

#include "base/memory.h"

typedef enum {
    OG_FINISH_IN_SCRATCH,    /* the folder stays as it is */
    OG_FINISH_IF_ENDED,      /* in place if the process is known to be gone, and else in scratch */
    OG_FINISH_ONLY_IF_ENDED, /* in place if it is known to be gone, and else not at all */
    OG_FINISH_IN_PLACE,      /* in place, unless the process is known to be running */
} og_finish_mode;

/* Whether the folder has a journal that may hold more than its archive, if it has any. */
bool og_has_open_journal(const char *folder);

/* Returns 0 or an errno. On success, `*result` is the folder that has the archive; on failure, it
 * is NULL or the folder that could not be written. The caller frees it. EBUSY means that the
 * process may still be running, EBADMSG that the journal is damaged, and ENOTSUP that it is of a
 * later version. */
int og_finish_journal(const char *folder, og_finish_mode mode, char **result);
/* A build leaves thousands of small journals, and an MPI job many large ones. This finishes them on
 * all cores, without a fork or a new look at the debug information for each. The mode is one that
 * never works in scratch. It only saves time: og_finish_journal does the rest, and tells of
 * failures. */
void og_finish_together(const og_strings *folders, og_finish_mode mode);
/* Removes the folder of a process that is no part of its run. */
void og_discard_recording(const char *folder);
/* Whether an errno of og_finish_journal is caused by the journal, and not by the file system. */
bool og_is_fault_of_journal(int error);
/* An errno of og_finish_journal, in words. */
const char *og_describe_failure(int error);
