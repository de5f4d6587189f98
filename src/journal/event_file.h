/* Writes one thread's file of events, a few chunks at a time.
 *
 * A large journal is consumed meanwhile, so that it and its archive never both take their full
 * room. The events then grow in the journal's folder. Now and then a checkpoint says how far they
 * have come, and only then is the room of their entries given back, as a hole in the thread's file.
 * So the journal is complete at every moment. */
#pragma once

#include "journal/survey.h"

typedef struct {
    const og_journal *journal;
    const og_survey *survey;
    const char *folder; /* of the archive */
    bool goes_on;       /* from the checkpoints */
    bool consumes;      /* otherwise the journal stays as it is */
} og_event_files;

bool og_is_worth_consuming(const og_journal *journal);
/* Whether some entries are gone, so that only the checkpoints lead to an archive. */
bool og_is_partly_consumed(const og_journal *journal);
/* Returns 0 or an errno. */
int og_write_event_file(const og_event_files *files, uint32_t thread, uint64_t *event_count);
