/* Reads a thread's entries as those of a run that consists of the windows alone.
 *
 * What is open as a window opens begins at that edge, and what ends in a pause ends at the edge
 * before it. All threads of a team get the same barriers. A task that runs in no window is left
 * out, and one from a pause is created as it first runs. */
#pragma once

#include "journal/windows.h"

/* A team or a region that the thread is in. */
typedef struct {
    uint64_t task;           /* that has entered it; 0 for the implicit one */
    uint64_t team, barriers; /* of a team: how many the thread has come to */
    size_t suspended;        /* of a team: the tasks on the thread's stack before it */
    size_t window;           /* in which it was entered; SIZE_MAX for a pause */
    uint32_t site;
    bool is_team, is_master;
} og_cut_frame;

/* thread_writer.c saves its state in checkpoints. */
typedef struct {
    const og_journal *journal;
    const og_journal_windows *all;
    og_journal_windows *learner; /* the same, in the pass that fills it in; or NULL */
    uint32_t thread, generation;

    OG_ARRAY(og_entry) ready;
    size_t next_ready;
    size_t window; /* the present one, or the one before the present pause */
    uint64_t time;
    bool is_outside; /* the present entry is */
    bool is_unwound, is_exhausted, has_begun;
    bool skips_team, skips_clauses;
    uint64_t current;
    uint64_t skipped_operations; /* of the next one */
    OG_ARRAY(og_cut_frame) frames;
    OG_ARRAY(uint64_t) suspended, held_locks;
    og_id_map created; /* the tasks from pauses that this thread has created */
} og_cutter;

og_cutter og_open_cutter(const og_journal *journal, const og_journal_windows *all, uint32_t thread);
void og_close_cutter(og_cutter *self);
/* For og_next_cut_entry. */
bool og_cut_next(og_cutter *self, og_entry_reader *in, og_entry *entry);

/* `in` reads the thread's file. False after the last. */
static OG_INLINE bool og_next_cut_entry(og_cutter *self, og_entry_reader *in, og_entry *entry)
{
    return self->all->is_windowed ? og_cut_next(self, in, entry) : og_next_entry(in, entry);
}
