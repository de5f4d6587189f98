/* How a process of the run begins and ends. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Registers an exit handler, so that og_is_exiting becomes true as early as possible. */
void og_watch_for_exit(void);
bool og_is_exiting(void);

/* All of these are signal-safe, and keep errno. */

/* Before a fork, and after it in the child. They are its handlers. */
void og_announce_fork(void);
void og_start_child(void);
/* Tells `record` that a process is to run a program. `pid` is 0 if it is unknown. */
void og_announce_program(const char *path, char *const *environment, uint64_t pid, uint64_t time);
void og_before_exec(const char *path, char *const *environment);
/* Returns `result`. */
int og_after_failed_exec(int result);
void og_note_exit(void);
