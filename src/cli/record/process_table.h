/* The processes of a run, as `record` knows them from their notices. It tells each journal what
 * only other processes have seen: how its process ended, and whether that was on purpose. */
#pragma once

#include "base/containers/id_map.h"
#include "journal/mailbox.h"

typedef struct {
    int number; /* 0 if there is none */
    uint32_t sender;
    uint64_t time;
} og_sent_signal;

typedef struct {
    uint64_t pid, parent;
    uint32_t parent_index; /* or OG_NONE */
    uint64_t load_time;    /* of its last image that had the recorder; 0 if none had */
    uint32_t journal;      /* that image's, or OG_NONE */
    bool is_reaped;
    int status; /* as waitpid gives it */
    uint64_t end_time;
    og_sent_signal received;      /* the last one that a process of the run has sent to it */
    og_sent_signal sent_to_group; /* the last one that it has sent to a process group */
    /* The last program that it was to run, or NULL. */
    char *program;
    uint64_t exec_time;
    bool lacks_recorder; /* in that program's environment */
    /* Why it has no journal, or NULL; and the kind of the notice that said so. */
    char *failure;
    og_notice_kind failure_kind;
} og_followed_process;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_followed_process) processes;
    og_strings journals; /* their folders, in the order in which they were opened */
    og_strings warnings;
    int64_t pending_forks; /* children that have not yet sent a notice */
    og_id_map pids;        /* numbers them */
    og_indices latest;     /* by those numbers: the last process with that pid */
} og_process_table;

void og_take_notice(og_process_table *table, const og_notice *notice);
/* After the last notice. */
void og_settle_endings(const og_process_table *table);
/* Whether the process went on to a program in which the recorder did not start. */
bool og_has_left_recorder(const og_followed_process *process);
void og_process_table_free(og_process_table *table);
