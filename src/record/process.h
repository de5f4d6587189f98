/* The journal of this process. The recorder runs inside the user's program, so no failure may stop
 * that: each one only ends the recording. It keeps no descriptor open, and handles no signal. */
#pragma once

#include "journal/layout.h"

#include <stdbool.h>

/* Few bytes are thread-local, so they fit the reserve that a library opened late can use, and no
 * access needs the loader. */
#define OG_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define OG_EXPORTED __attribute__((visibility("default")))

/* What work on files must leave as it was. */
typedef struct {
    int error, cancel_state;
} og_thread_state;

og_thread_state og_save_thread_state(void);
void og_restore_thread_state(og_thread_state saved);

/* Opens the journal if need be. False if there is none, or the recording has ended. */
bool og_is_recording(void);
uint64_t og_start_time(void);
/* Opens a file of the journal that is to grow to `size`. -1, with errno, on failure. */
int og_open_in_journal(const char *name, int flags, uint64_t size);
/* Does nothing where no hard link can be made. */
void og_link_into_journal(const char *path, const char *build_id);
/* Ends the recording; what has been written stays. */
void og_stop_recording(og_ending ending, int cause);
/* Notes how the process is about to end, or with OG_NO_ENDING that it has not. Signal-safe. */
void og_note_ending(og_ending ending);
void og_note_discarded_tasks(void);
/* At exit: sees that the journal becomes an archive. */
void og_close_journal(void);
/* In a forked child, which gets a journal of its own. */
void og_forget_journal(void);
