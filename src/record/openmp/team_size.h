/* Why a team is smaller than a parallel region's default at the start of the run. */
#pragma once

#include "record/openmp/wrapper.h"

/* What is known before a team starts. */
typedef struct {
    unsigned threads; /* that it is asked to have; 0 if nothing is to be noted */
    og_team_limit limit;
} og_team_request;

/* `requested` may be 0 for a region without a num_threads clause. */
og_team_request og_examine_request(const og_wrapped_call *in, unsigned requested);
/* For a master that has just begun its implicit task. */
void og_note_team_size(og_thread_state *thread, og_team_request request, unsigned size);

/* In a team of one, only this tells serial code from work that more threads would share. */
static inline void og_note_single(og_thread_state *thread, bool begins)
{
    if (thread->implicit_task.is_alone)
        og_write_entry(thread, OG_ENTRY_SINGLE, og_event_time(), begins, 0, 0);
}
