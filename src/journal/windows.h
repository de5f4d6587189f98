/* The windows in which a process was recorded, and what its threads must know of each other to be
 * cut at their edges. */
#pragma once

#include "base/containers/id_map.h"
#include "journal/journal.h"

/* It has the times from `from` up to just before `to`. */
typedef struct {
    uint64_t from, to;
} og_recorded_window;

/* A barrier that some thread of its team enters or leaves in a pause. */
typedef struct {
    uint64_t team, number;
    uint32_t site;
} og_edge_barrier;

/* Where a task from a pause runs first. */
typedef struct {
    uint64_t time;
    uint32_t thread;
} og_first_run;

/* The entries of an untied task's taskgroups. */
typedef struct {
    int64_t open;
    uint64_t first_time;
    bool starts_with_end;
} og_untied_groups;

/* Starts zeroed. saved_survey.c lists its fields too. */
typedef struct {
    bool is_windowed;
    OG_ARRAY(og_recorded_window) windows;
    bool ends_in_window; /* the last one, whose `to` is then just after the process's end */
    og_id_map teams;     /* whose masters have entries */

    /* The rest is what a first pass of the cutter learns. */
    OG_ARRAY(og_edge_barrier) barriers; /* sorted, and each only once */
    og_id_map earlier_tasks;
    OG_ARRAY(og_first_run) first_runs; /* by their numbers there */
    OG_ARRAY(og_bytes) has_run;        /* by thread: a bit for each generation */
    og_id_map untied_tasks;
    OG_ARRAY(og_untied_groups) untied_groups; /* by their numbers there */
} og_journal_windows;

/* Does nothing for a process that was recorded as a whole. The journal's sites must be read.
 * Returns 0 or an errno. */
int og_find_windows(og_journal_windows *found, const og_journal *journal, uint64_t end_time);
/* The first window that is open at that time or later; their count if there is none. */
size_t og_window_from(const og_journal_windows *all, uint64_t time);
bool og_is_recorded_at(const og_journal_windows *all, uint64_t time);
/* "COUNT from NS to NS", counted from the start of `record`. The caller frees it. */
char *og_describe_windows(const og_journal_windows *all, const og_journal_head *head);
void og_journal_windows_free(og_journal_windows *all);
