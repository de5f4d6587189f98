/* These are raw system calls, since libc refuses the signal, and its timers may need librt. */
#include "record/sampling/timer_signal.h"

#include "record/core/kernel_times.h"
#include "record/processes/libc.h"
#include "record/sampling/other_signals.h"

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

enum {
    HAS_RESTORER = 0x04000000,
    NS_PER_SECOND = 1000000000
};

/* The kernel's struct sigaction. */
typedef struct {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} action;

static void (*take_sample)(const ucontext_t *interrupted);
static _Atomic uint64_t handler_mask = UINT64_MAX;
/* The handler that ours has replaced: glibc's, SIG_DFL or SIG_IGN. */
static void (*_Atomic replaced)(int, siginfo_t *, void *);

#ifdef __x86_64__

void return_from_signal(void) __asm__("og_return_from_signal")
    __attribute__((visibility("hidden")));

/* Cancellation unwinds through this frame. Its table says where the ucontext_t at rsp has the stack
 * pointer, and then each register by its DWARF number. */
__asm__(".pushsection .text\n"
        ".macro og_saved number, offset\n"
        "    .cfi_escape 0x10, \\number, 3, 0x77, (\\offset & 0x7f) | 0x80, \\offset >> 7\n"
        ".endm\n"
        ".cfi_startproc simple\n"
        ".cfi_signal_frame\n"
        ".cfi_escape 0x0f, 4, 0x77, 0xa0, 0x01, 0x06\n"
        "og_saved 0, 144; og_saved 1, 136; og_saved 2, 152; og_saved 3, 128\n"
        "og_saved 4, 112; og_saved 5, 104; og_saved 6, 120; og_saved 7, 160\n"
        "og_saved 8, 40; og_saved 9, 48; og_saved 10, 56; og_saved 11, 64\n"
        "og_saved 12, 72; og_saved 13, 80; og_saved 14, 88; og_saved 15, 96\n"
        "og_saved 16, 168\n"
        "    nop\n"
        "og_return_from_signal:\n"
        "    movq $15, %rax\n"
        "    syscall\n"
        ".cfi_endproc\n"
        ".purgem og_saved\n"
        ".popsection");

static const void *thread_pointer(void)
{
    const void *pointer = NULL;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

#else

static void (*const return_from_signal)(void) = NULL;

static const void *thread_pointer(void)
{
    return NULL;
}

#endif

static bool change_action(const action *wanted, action *old)
{
    og_begin_busy();
    const long result =
        syscall(SYS_rt_sigaction, OG_TIMER_SIGNAL, wanted, old, sizeof wanted->mask);
    og_end_busy();
    return result == 0;
}

/* The child of a vfork is busy too. It has no timer, and must not change its parent's memory. */
bool og_change_action_behind_timers(const void *wanted, void *old)
{
    if (!take_sample || og_busy_depth)
        return false;
    const action before = {.handler = replaced};
    if (wanted)
        replaced = ((const action *)wanted)->handler;
    if (old)
        memcpy(old, &before, sizeof before);
    return true;
}

/* Does what would have happened without the recorder. */
static void pass_on(siginfo_t *about, ucontext_t *context)
{
    void (*handler)(int, siginfo_t *, void *) = replaced;
    if ((uintptr_t)handler == (uintptr_t)SIG_DFL) {
        change_action(&(action){0}, NULL);
        syscall(SYS_tgkill, getpid(), og_thread_id(), OG_TIMER_SIGNAL);
    } else if ((uintptr_t)handler != (uintptr_t)SIG_IGN) {
        uint64_t mask = 0;
        memcpy(&mask, &context->uc_sigmask, sizeof mask);
        mask |= (uint64_t)1 << (OG_TIMER_SIGNAL - 1);
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
        handler(OG_TIMER_SIGNAL, about, context);
    }
}

/* libc's own timers send the signal only to a thread that waits for it. */
static void handle(int signal, siginfo_t *about, void *context)
{
    (void)signal;
    const og_timer_owner *owner = about->si_value.sival_ptr;
    if (about->si_code != SI_TIMER) {
        pass_on(about, context);
    } else if (owner && owner->thread_pointer == thread_pointer()) {
        const int error = errno;
        if (handler_mask != UINT64_MAX)
            syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){UINT64_MAX}, NULL,
                    sizeof(uint64_t));
        take_sample(context);
        og_keep_interruption(context);
        errno = error;
    }
}

static bool install(void)
{
    action old;
    if (!change_action(NULL, &old))
        return false;
    if (old.handler != handle)
        replaced = old.handler;
    return change_action(&(action){handle, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
                                   return_from_signal, handler_mask},
                         NULL);
}

bool og_handle_timer_signal(void (*handler)(const ucontext_t *interrupted))
{
    if (!thread_pointer())
        return false;
    take_sample = handler;
    return install();
}

void og_let_sigprof_go_first(void)
{
    if (atomic_exchange(&handler_mask, ~((uint64_t)1 << (SIGPROF - 1))) == UINT64_MAX)
        install();
}

/* At the first call glibc installs its handler, which ignores a timer's signal. */
OG_TYPED_WRAPPER(int, pthread_cancel, pthread_t thread)
{
    const int result = OG_NEXT(pthread_cancel)(thread);
    if (take_sample)
        install();
    return result;
}

int og_create_timer(og_timer_owner *owner)
{
    owner->thread_pointer = thread_pointer();
    struct sigevent event = {.sigev_value.sival_ptr = owner,
                             .sigev_signo = OG_TIMER_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = og_thread_id();
    int timer = -1;
    return syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 ? timer : -1;
}

void og_set_timer(int timer, long first_ns, long period_ns)
{
    const struct itimerspec times = {
        .it_interval = {period_ns / NS_PER_SECOND, period_ns % NS_PER_SECOND},
        .it_value = {first_ns / NS_PER_SECOND, first_ns % NS_PER_SECOND}};
    syscall(SYS_timer_settime, timer, 0, &times, NULL);
}

void og_delete_timer(int timer)
{
    syscall(SYS_timer_delete, timer);
}
