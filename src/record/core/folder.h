/* The folder of this process, and the files of its journal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Makes a new folder below the run's, with a journal's folder in it. Returns 0 or an errno. */
int og_claim_folder(const char *run_folder);
/* Undoes that, after a failure. */
void og_give_up_folder(void);
/* Gives the folder the name that belongs to this rank of MPI, unless it has that already. */
void og_rename_folder(uint32_t rank);
/* Its absolute path. */
const char *og_own_folder(void);

/* The head is written under this name, so that no reader and no kill finds half of one. */
#define OG_NEW_HEAD_FILE "new-head"
/* Gives it its own name. False, with errno, on failure. */
bool og_publish_head(void);

/* Work on the journal's files goes between these two. Threads may do that together, unless one asks
 * to be alone. */
void og_begin_file_work(bool is_alone);
void og_end_file_work(void);

/* Opens a file of the journal that is to grow to `size`. -1, with errno, on failure. */
int og_open_in_journal(const char *name, int flags, uint64_t size);
void og_remove_from_journal(const char *name);
/* Opens a file that the processes of the run share, and links it into the journal. `is_new` says
 * whether this call has made it. -1 on failure. */
int og_open_shared_file(const char *name, bool *is_new);
/* In a forked child. */
void og_forget_folder(void);
