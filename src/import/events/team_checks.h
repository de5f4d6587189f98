/* Refuses an archive whose teams cannot be told apart. That shows only across locations. */
#pragma once

#include "import/producer.h"

typedef struct {
    uint32_t requested, members;
    bool is_forked;
} og_team_size;

/* One process's. Starts zeroed. */
typedef struct {
    og_id_map numbers; /* of the teams, by name */
    OG_ARRAY(og_team_size) sizes;
} og_team_checks;

/* Takes an OG_TEAM_SIZE or an OG_OBSOLETE_TASK_EVENT. */
void og_check_team_record(og_team_checks *checks, og_archive *archive, const og_location *location,
                          const og_record *record);
/* Leaves the checks ready for the next process. */
void og_team_checks_free(og_team_checks *checks);
