/* The folder of this process, and the files of its journal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Makes a folder for a plain process below the run's, with a journal's folder in it. It takes over
 * the folder `handed_over` instead, unless that is "". Returns 0 or an errno. */
int og_claim_folder(const char *run_folder, const char *command, const char *handed_over);
/* Removes the new folder again, after a failure. */
void og_remove_folder(void);
/* For a process that uses OpenMP or MPI. Names the folder for the program and the rank, which may
 * be NULL, unless it has that name already. */
void og_rename_folder(const char *rank);
/* The folder's absolute path. */
const char *og_own_folder(void);

/* The journal's head is first written under this name, so that no reader finds half of one, even
 * after a kill. */
#define OG_NEW_HEAD_FILE "new-head"
/* Renames the head to its final name. False, with errno, on failure. */
bool og_publish_head(void);

/* A read-write lock, to be held during any work on the journal's files. An exclusive holder may
 * rename or cut them. */
void og_lock_files(bool is_exclusive);
void og_unlock_files(void);

/* Opens a file of the journal that is to grow to `size`. -1, with errno, on failure. */
int og_open_in_journal(const char *name, int flags, uint64_t size);
void og_remove_from_journal(const char *name);
/* Opens a file that the processes of the run share, and links it into the journal. `is_new` says
 * whether this call has made it. -1 on failure. */
int og_open_shared_file(const char *name, bool *is_new);
/* In a forked child. */
void og_forget_folder(void);
