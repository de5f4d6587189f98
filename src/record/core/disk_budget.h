/* How much of the disk the recording may take.
 *
 * While a journal is turned into an archive, both may be on the disk. So space for both is reserved
 * as the journal grows. Without a limit from the user, the processes of a run together take at most
 * half of the space that was free, and they stop as soon as less than that half is left. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Call it once the process has its folder. False if there is no space even for an empty trace. */
bool og_open_budget(void);
/* Reserves the bytes that are written `now`, and those that the archive will need `later`. False at
 * the limit. */
bool og_reserve_bytes(uint64_t now, uint64_t later);
/* Reserves inodes, which can run out before bytes do. */
bool og_reserve_files(unsigned count);
/* These two are for an optional file that the run's processes share, such as a module's copy. */
bool og_can_spare_bytes(uint64_t bytes);
bool og_reserve_shared_bytes(uint64_t bytes, bool is_first);
/* The bytes that are reserved, and how many of them are written. */
uint64_t og_reserved_bytes(void);
uint64_t og_written_bytes(void);
/* The user's limit, or 0. */
uint64_t og_max_size(void);
/* For a process that finishes its own journal. If it has taken much space, the run's account is
 * kept after the journal is gone. Otherwise each later process would take half of what is left. */
void og_leave_account_open(void);
