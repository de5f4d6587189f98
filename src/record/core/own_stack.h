/* A stack for the recorder's slow paths. A thread of the program may have only 16 KiB, and opening
 * a file or asking the loader can take more than that. */
#pragma once

#include <ucontext.h>

/* Few bytes are thread-local, so they fit the reserve that a library opened late can use, and no
 * access needs the loader. */
#define OG_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Runs job(data) in this thread, on a stack of the recorder's. Meanwhile the thread takes no signal
 * and cannot be cancelled, and errno is left as it was. Calls may nest. */
void og_on_own_stack(void (*job)(void *data), void *data);
/* As swapcontext, for which AddressSanitizer would print a warning. */
void og_jump(ucontext_t *from, const ucontext_t *to);
