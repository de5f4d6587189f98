/* Writes a journal as an OTF2 archive. */
#pragma once

#include "journal/places.h"
#include "journal/survey.h"

#include <otf2/otf2.h>

/* The definitions that events name by a fixed number. */
enum {
    OG_ALL_THREADS_COMM = 0,
    OG_FIRST_MPI_COMM = 1,
    OG_SAMPLE_TIMER = 0,
    OG_STOP_CAUSE_STRING = 1
};

/* The names of the variables follow the strings above. */
static inline uint32_t og_string_of_variable(const og_survey *survey, uint32_t variable)
{
    return OG_STOP_CAUSE_STRING + (survey->stop_cause != NULL) + variable;
}

typedef struct {
    og_liveness state;
    bool needs_whole_journal; /* otherwise a damaged journal gives a partial archive */
    const char *folder;
    bool may_consume; /* the journal, as event_file.h describes */
} og_archive_request;

/* Call this in a child process. If libotf2 fails, the process exits with an errno, since libotf2
 * may crash when it is closed after a failure. Otherwise returns 0 or an errno. */
int og_write_archive(og_journal *journal, const og_archive_request *request);

/* Region n is site n. */
void og_write_definitions(OTF2_GlobalDefWriter *writer, const og_journal *journal,
                          const og_survey *survey, const og_place *places,
                          const uint64_t *event_counts);
