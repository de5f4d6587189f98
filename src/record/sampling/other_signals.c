#include "record/sampling/other_signals.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>

static bool is_running(__itimer_which_t which)
{
    struct itimerval timer;
    return getitimer(which, &timer) == 0 && timerisset(&timer.it_value);
}

/* Schedulers of user-level threads take the virtual timer. */
og_profiler og_find_profiler(void)
{
    struct sigaction action;
    if (is_running(ITIMER_VIRTUAL))
        return OG_LOOKING_PROFILER;
    if (!is_running(ITIMER_PROF) || sigaction(SIGPROF, NULL, &action) != 0)
        return OG_NO_PROFILER;
    return action.sa_flags & SA_SIGINFO ? OG_LOOKING_PROFILER : OG_COUNTING_PROFILER;
}

#ifdef __x86_64__

enum {
    SYSCALL_BYTES = 2
};

/* Other calls, such as fork, are restarted whatever a handler asks for. */
static bool may_fail_with_eintr(const greg_t *registers)
{
    static const int calls[] = {
        SYS_read,     SYS_readv,   SYS_pread64,  SYS_preadv,       SYS_preadv2,
        SYS_write,    SYS_writev,  SYS_pwrite64, SYS_pwritev,      SYS_pwritev2,
        SYS_open,     SYS_openat,  SYS_ioctl,    SYS_flock,        SYS_fcntl,
        SYS_wait4,    SYS_waitid,  SYS_accept,   SYS_accept4,      SYS_connect,
        SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg, SYS_mq_timedsend, SYS_mq_timedreceive,
        SYS_sendto,   SYS_sendmsg, SYS_sendmmsg, SYS_sendfile,     SYS_splice};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (registers[REG_RAX] == calls[i])
            return true;
    const int operation = (int)registers[REG_RSI] & FUTEX_CMD_MASK;
    return registers[REG_RAX] == SYS_futex &&
           (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

static bool next_handler_interrupts(const sigset_t *blocked)
{
    sigset_t pending;
    if (sigpending(&pending) != 0)
        return false;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(&pending, number) == 1 && !sigismember(blocked, number) &&
            sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
            action.sa_handler != SIG_IGN)
            return !(action.sa_flags & SA_RESTART);
    }
    return false;
}

/* To restart a call, the kernel steps back to the syscall instruction, which has left its return
 * address in rcx. */
void og_keep_interruption(ucontext_t *interrupted)
{
    greg_t *registers = interrupted->uc_mcontext.gregs;
    if (registers[REG_RCX] != registers[REG_RIP] + SYSCALL_BYTES ||
        memcmp((const void *)registers[REG_RIP], "\x0f\x05", SYSCALL_BYTES) != 0 ||
        !may_fail_with_eintr(registers) || !next_handler_interrupts(&interrupted->uc_sigmask))
        return;
    registers[REG_RAX] = -EINTR;
    registers[REG_RIP] += SYSCALL_BYTES;
}

#else

void og_keep_interruption(ucontext_t *interrupted)
{
    (void)interrupted;
}

#endif
