/* How much of the disk the recording may take.
 *
 * While a journal is finished, its archive lies beside it. So room is taken for both as the journal
 * grows. Without a limit from the user, the processes of a run together take at most half of what
 * was free, and they stop as soon as less than that half is left. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Once the process has its folder. False if there is no room even for an empty trace. */
bool og_open_room(void);
/* For bytes that are written now, and for those that the archive will need. False at the limit. */
bool og_take_room(uint64_t now, uint64_t later);
/* For files that are made now or for the archive, since those can run out before bytes do. */
bool og_take_files(unsigned count);
/* For a file that the processes share, and that the recording can do without. */
bool og_may_spare_room(uint64_t bytes);
bool og_take_shared_room(uint64_t bytes, bool is_first);
/* All that has been taken, and the part of it that is on the disk. */
uint64_t og_room_taken(void);
uint64_t og_room_written(void);
/* The user's limit, or 0. */
uint64_t og_max_size(void);
/* For a process that is finished by itself. If it has taken much, the run's account outlasts its
 * journal, or each later process would take half of what is left. */
void og_leave_account_open(void);
