/* A first pass over all threads of a journal, for what must be known before any event is written,
 * such as how far the process got. */
#pragma once

#include "journal/bindings.h"
#include "journal/record_format.h"
#include "journal/samples.h"
#include "journal/variables.h"
#include "journal/windows.h"

typedef struct {
    uint64_t key;
    og_comm_kind kind;
    uint32_t rank, size;
    uint64_t number; /* in the journal */
} og_journal_comm;

/* What tells a user which comm it is. */
typedef struct {
    uint32_t origin;                       /* a site, or OG_NONE */
    char name[OG_MAX_COMM_NAME_BYTES + 1]; /* may be empty */
} og_comm_title;

typedef struct {
    uint64_t start_time, end_time; /* of the archive */
    uint64_t last_entry_time;      /* that is read; it may lie after the last window */
    char *stop_cause;              /* what the process did, in words; NULL after a proper end */
    og_id_map locks;               /* numbers their addresses */
    og_id_map joined_teams;
    og_column join_times; /* by their numbers there */
    og_id_map comm_numbers;
    OG_ARRAY(og_journal_comm) comms; /* by their numbers there */
    og_id_map title_numbers;         /* by the comms' numbers in the journal */
    OG_ARRAY(og_comm_title) titles;
    og_id_map completed_requests; /* of receives and collectives */
    bool has_sizes;               /* of collectives */
    bool has_epochs;              /* of windows */
    og_journal_windows windows;
    og_bindings bindings;
    og_variables variables;
    og_journal_samples samples;
} og_survey;

/* It reads the sites too, and notes any damage in the journal. Returns 0 or an errno. Free the
 * survey either way. */
int og_survey_journal(og_survey *survey, og_journal *journal, og_liveness state);
/* Notes damage that the sizes of the files show. */
void og_check_counts(og_journal *journal);
/* These two are in saved_survey.c, which must list every field that the archive needs. The second
 * takes the place of og_survey_journal. */
int og_save_survey(og_survey *survey, og_journal *journal);
int og_load_survey(og_survey *survey, og_journal *journal);
/* UINT64_MAX if the team is never joined. */
uint64_t og_join_time_of(const og_survey *survey, uint64_t team);
void og_survey_free(og_survey *survey);
