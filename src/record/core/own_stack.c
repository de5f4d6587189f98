#include "record/core/own_stack.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 * 1024
};

/* A coroutine that runs jobs. There are as many as have ever been needed at once. */
typedef struct stack {
    _Alignas(64) char bytes[STACK_BYTES];
    ucontext_t inside, outside;
    void (*job)(void *data);
    void *data;
    atomic_bool is_taken;
    struct stack *older;
} stack;

OG_THREAD_LOCAL volatile unsigned og_busy_depth;

static stack *_Atomic newest;
static OG_THREAD_LOCAL stack *in_use;

void og_jump(ucontext_t *from, const ucontext_t *to)
{
    volatile bool is_back = false;
    getcontext(from);
    if (is_back)
        return;
    is_back = true;
    setcontext(to);
}

static void serve(void)
{
    /* Read once, since the next job may come from another thread. */
    stack *self = in_use;
    for (;;) {
        self->job(self->data);
        og_jump(&self->inside, &self->outside);
    }
}

static void prepare(stack *made)
{
    getcontext(&made->inside);
    made->inside.uc_stack = (stack_t){.ss_sp = made->bytes, .ss_size = sizeof made->bytes};
    memset(&made->inside.uc_sigmask, UCHAR_MAX, sizeof made->inside.uc_sigmask);
    makecontext(&made->inside, serve, 0);
}

/* NULL if memory has run out. */
static stack *take_stack(void)
{
    for (stack *each = newest; each; each = each->older)
        if (!each->is_taken && !atomic_exchange(&each->is_taken, true))
            return each;
    stack *made =
        mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (made == MAP_FAILED)
        return NULL;
    prepare(made);
    made->is_taken = true;
    made->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &made->older, made)) {
    }
    return made;
}

/* A jump sets the mask before it changes the stack. A signal in between would find the thread off
 * its alternate stack, and overwrite any handler that runs there. libc's own functions would leave
 * out the signal of samples. */
static void run_on(stack *taken)
{
    sigset_t mask;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &taken->inside.uc_sigmask, &mask, _NSIG / 8);
    in_use = taken;
    og_jump(&taken->outside, &taken->inside);
    in_use = NULL;
    taken->is_taken = false;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, _NSIG / 8);
}

void og_on_own_stack(void (*job)(void *data), void *data)
{
    const int error = errno;
    int cancel_state = 0;
    og_begin_busy();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    stack *taken = in_use ? NULL : take_stack();
    if (taken) {
        taken->job = job;
        taken->data = data;
        run_on(taken);
    } else {
        job(data);
    }
    errno = error;
    og_end_busy();
    pthread_setcancelstate(cancel_state, NULL);
}
