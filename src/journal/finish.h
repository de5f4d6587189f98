/* Turns the journal in a process's folder into its archive.
 *
 * Nothing is lost by that. A journal is removed only once its archive has all that it can give. One
 * that is damaged gets an archive only in scratch, and a better archive is never replaced. */
#pragma once

#include "base/memory.h"

typedef enum {
    OG_FINISH_IN_SCRATCH,    /* the folder stays as it is */
    OG_FINISH_IF_ENDED,      /* in place if the process is known to be gone, and else in scratch */
    OG_FINISH_ONLY_IF_ENDED, /* in place if it is known to be gone, and else not at all */
    OG_FINISH_IN_PLACE,      /* on the caller's word, unless the process is seen to run */
} og_finish_mode;

/* Whether the folder has a journal that may hold more than its archive, if it has any. */
bool og_has_open_journal(const char *folder);

/* Returns 0 or an errno, and sets `place` to the folder that has the archive or, after a failure,
 * to NULL or the folder that could not be written. The caller frees that. EBUSY means that the
 * process runs or may, EBADMSG that the journal is damaged, and ENOTSUP that it is of a later
 * version. */
int og_finish_journal(const char *folder, og_finish_mode mode, char **place);
/* Whether such an errno is one that the journal itself is to blame for. */
bool og_is_fault_of_journal(int error);
/* Such an errno in words. */
const char *og_describe_failure(int error);
