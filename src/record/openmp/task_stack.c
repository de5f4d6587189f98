#include "record/openmp/task_stack.h"

#include "record/core/own_stack.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    BYTES_OF_WRAPPERS = 640,
    HARMLESS_DEPTH = 2,
    HARMLESS_SHARE = 16, /* a sixteenth of the stack */
    MIN_STACK_BYTES = 1 << 20
};

/* The stack that the thread is on. Its size is 0 until it is needed. */
typedef struct {
    uintptr_t lowest;
    size_t size;
    unsigned depth; /* of the tasks on it */
} extent;

/* A call on an extra stack. This record lies at the top of that stack. */
typedef struct {
    ucontext_t inside, outside;
    void (*body)(void *);
    void *data;
    fenv_t arithmetic; /* as the body has left it, which a change of context would undo */
} call;

static OG_THREAD_LOCAL extent present;
static OG_THREAD_LOCAL call *starting;

static void find_extent(void *unused)
{
    (void)unused;
    pthread_attr_t attributes;
    void *lowest = NULL;
    present.size = SIZE_MAX;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &lowest, &present.size);
    present.lowest = (uintptr_t)lowest;
    pthread_attr_destroy(&attributes);
}

static bool is_short_of_room(void)
{
    if (!present.size)
        og_on_own_stack(find_extent, NULL);
    return (size_t)present.depth * BYTES_OF_WRAPPERS > present.size / HARMLESS_SHARE &&
           (uintptr_t)__builtin_frame_address(0) - present.lowest < present.size / 2;
}

static void make_call(void)
{
    call *self = starting;
    self->body(self->data);
    (void)fegetenv(&self->arithmetic);
    pthread_sigmask(SIG_SETMASK, NULL, &self->outside.uc_sigmask);
}

static void prepare(call *self, void *lowest, size_t size)
{
    getcontext(&self->inside);
    self->inside.uc_stack = (stack_t){.ss_sp = lowest, .ss_size = size};
    self->inside.uc_link = &self->outside;
    makecontext(&self->inside, make_call, 0);
}

/* False if there is no memory for the stack. Its lowest page is a guard page. */
__attribute__((noinline)) static bool run_on_extra_stack(void (*body)(void *), void *data)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size =
        present.size > MIN_STACK_BYTES ? present.size / page * page : MIN_STACK_BYTES;
    const size_t bytes = page + size + sizeof(call);
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    mprotect(memory, page, PROT_NONE);
    call *self = starting = (call *)(memory + page + size);
    self->body = body;
    self->data = data;
    prepare(self, memory + page, size);
    const extent outer = present;
    present = (extent){(uintptr_t)memory + page, size, 1};
    og_jump(&self->outside, &self->inside);
    present = outer;
    (void)fesetenv(&self->arithmetic);
    munmap(memory, bytes);
    return true;
}

void og_run_task_body(void (*body)(void *), void *data)
{
    if (++present.depth <= HARMLESS_DEPTH || !is_short_of_room() || !run_on_extra_stack(body, data))
        body(data);
    present.depth--;
}
