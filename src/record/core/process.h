/* The journal of this process. The recorder runs inside the user's program, so no failure may stop
 * that: each one only ends the recording. It keeps no descriptor open. */
#pragma once

#include "journal/layout.h"
#include "record/core/own_stack.h"

#include <stdbool.h>

#define OG_EXPORTED __attribute__((visibility("default")))

/* At the start of an image, on the recorder's own stack. A process that `record` follows opens its
 * journal at once. Any other does so when it first uses OpenMP or MPI, or creates a thread. */
void og_start_journal(void);
/* Whether `record` has started this process, on this node, and was still there at its start. */
bool og_is_followed(void);
/* The same, unless it is a rank: an MPI run leaves plain processes out. */
bool og_follows_children(void);
bool og_has_started_mpi(void);
/* False without a journal, and in the child of a vfork, which shares its parent's memory. */
bool og_owns_journal(void);
/* Opens the journal if need be. False if there is none, or the recording has ended. */
bool og_is_recording(void);
/* The same, but it opens nothing, and is safe anywhere. */
bool og_has_open_journal(void);
uint64_t og_start_time(void);
/* After og_note_ending. */
uint64_t og_end_time(void);
/* Moves the run's start later, to leave out time that the recorder has taken. Call it only before
 * the first construct. */
void og_start_later(uint64_t ns);

/* Ends the recording; what has been written stays. False if it had ended already. */
bool og_stop_recording(og_ending ending, int cause);
void og_stop_at_limit(void);
/* Undoes a stop that has cost the trace no event. */
void og_resume_recording(void);
/* Once the recording has stopped: the trace is to end at this time at the latest. */
void og_end_earlier(uint64_t time);
/* Notes how the process is about to end, or with OG_NO_ENDING that it has not. Signal-safe. */
void og_note_ending(og_ending ending);

void og_note_discarded_tasks(void);
/* The program has switched its recording on or off. */
void og_note_switch(void);
/* A depend clause lies in a pause. */
void og_note_skipped_clause(void);
/* Names something that the program may use and the recorder cannot see. At any time. */
void og_note_gap(const char *what);
/* Says why samples are missing, in words that follow the program's name. Signal-safe. */
void og_note_unsampled(const char *reason);
/* The process uses OpenMP or MPI. The caller must not hold og_lock_files. */
void og_note_runtime(void);
/* The first is called before MPI_Init, and the second after it. */
void og_note_mpi(void);
void og_note_rank(uint32_t rank, uint32_t size);
/* These update the counts by which a reader knows that a copied journal is complete. Only one
 * thread may call them at a time. */
void og_count_thread_files(unsigned files, int64_t bytes);
void og_count_site(void);
/* The same for an entry that is about to be written, from any thread. */
void og_note_entry_time(uint64_t time);
/* The process still ran at that time. From any thread, while the journal is open. */
void og_note_alive_time(uint64_t time);
/* Whether it is a plain process that has outlived the recorded command. */
bool og_is_daemon(void);

/* At exit: sees that the journal becomes an archive. */
void og_close_journal(void);
/* In a forked child, which gets a journal of its own unless it was forked inside a construct. */
void og_restart_journal(bool is_in_construct);
/* The process was allowed at least so many cores at its start. */
void og_note_cores(uint64_t count);
