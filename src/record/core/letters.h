/* What the recorder has to say. Under `record` it goes there, and not into the program's streams.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if `record` is not there, as on another node. */
bool og_has_mailbox(void);
bool og_send_letter(char kind, const char *text);
/* Remembers which file standard error is, since the program may put another in its place. */
void og_note_standard_error(void);
__attribute__((format(printf, 1, 2))) void og_tell_failure(const char *format, ...);
/* The same, where the cause is the limit on the recording's size. */
__attribute__((format(printf, 1, 2))) void og_tell_of_limit(const char *format, ...);
/* The process is recorded all the same. */
__attribute__((format(printf, 1, 2))) void og_tell_warning(const char *format, ...);
/* For a call that cannot be handed on. Ends the process, as the loader would. */
__attribute__((format(printf, 1, 2))) _Noreturn void og_give_up(const char *format, ...);
/* A write beyond ulimit -f would kill the program. */
bool og_may_grow_to(uint64_t size);
