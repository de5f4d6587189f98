/* Reads the calling thread's stack by its .eh_frame, so programs need no frame pointers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

/* Fills `frames` with up to `max` return addresses, from `first` outwards, and returns how many.
 * `first` is always among them, and is alone if the stack does not have it. An instruction that a
 * signal has interrupted counts as its address plus one.
 *
 * It may be called anywhere: it takes no lock and never calls malloc or the loader. It needs about
 * 2 KiB of stack. */
size_t og_unwind(const void *first, const void **frames, size_t max);
/* The same for the code that a signal has interrupted, on x86-64 only. That may be assembly with a
 * wrong table or none, so no address is read unchecked. It changes errno. */
size_t og_unwind_interrupted(const ucontext_t *context, const void **frames, size_t max);
/* True if that code has just been in a system call or a page fault; but also in a `rep`
 * instruction.
 */
bool og_may_return_from_kernel(const ucontext_t *context);
/* Keeps only the innermost of equal frames, so that recursion makes no new stacks. Returns how many
 * are left. */
size_t og_fold_recursion(const void **frames, size_t count);
