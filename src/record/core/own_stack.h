/* A stack for the recorder's slow paths. A thread of the program may have only 16 KiB, and opening
 * a file or asking the loader can take more than that. */
#pragma once

#include <stdatomic.h>
#include <ucontext.h>

/* The recorder's thread-local variables are small enough for the static TLS reserve of a library
 * that is loaded by dlopen. So no access to them calls the loader. */
#define OG_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Above 0 while this thread is inside the recorder. The wrappers of libc then record nothing: the
 * call comes from the recorder, or from a signal handler that has interrupted it. */
extern OG_THREAD_LOCAL volatile unsigned og_busy_depth;

static inline void og_begin_busy(void)
{
    og_busy_depth = og_busy_depth + 1;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void og_end_busy(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    og_busy_depth = og_busy_depth - 1;
}

/* Runs job(data) in this thread, on a stack of the recorder's. Meanwhile the thread takes no signal
 * and cannot be cancelled, and errno is left as it was. Calls may nest. */
void og_on_own_stack(void (*job)(void *data), void *data);
/* Does what swapcontext does, for which AddressSanitizer would print a warning. */
void og_jump(ucontext_t *from, const ucontext_t *to);
