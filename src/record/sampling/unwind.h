/* Reads the calling thread's stack by its .eh_frame, so programs need no frame pointers. */
#pragma once

#include <stddef.h>

/* Fills `frames` with up to `max` return addresses, from `first` outwards, and returns how many.
 * `first` is always among them, and is alone if the stack does not have it. An instruction that a
 * signal has interrupted counts as its address plus one, so a handler passes that as `first`.
 *
 * It may be called anywhere: it takes no lock and never calls malloc or the loader. It needs about
 * 2 KiB of stack. */
size_t og_unwind(const void *first, const void **frames, size_t max);
