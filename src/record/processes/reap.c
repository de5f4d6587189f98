#include "record/processes/reap.h"

#include "record/core/notices.h"
#include "record/processes/children.h"
#include "record/processes/libc.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    PEEKED_SLOTS = 64
};

/* Children whose end has been seen with WNOWAIT. That was the wait for them. */
static _Atomic pid_t peeked[PEEKED_SLOTS];
static OG_THREAD_LOCAL bool has_polled;

void og_report_reaping(uint64_t pid, int status, uint64_t start_time)
{
    if (og_is_followed())
        og_post((og_notice){OG_NOTICE_REAPED, .numbers = {pid, (unsigned)status, start_time}});
}

bool og_take_failed_poll(void)
{
    const bool has = has_polled;
    has_polled = false;
    return has;
}

static void begin(og_child_wait *wait, pid_t wanted, int options)
{
    wait->child = wanted > 0 ? (uint64_t)wanted : 0;
    if (!(options & WNOHANG))
        og_begin_child_wait(wait);
}

static bool was_peeked_at(pid_t child, int options)
{
    _Atomic pid_t *slot = &peeked[child % PEEKED_SLOTS];
    const bool was = *slot == child;
    if (was || options & WNOWAIT)
        *slot = options & WNOWAIT ? child : 0;
    return was;
}

/* A child that has only been stopped or continued is still there. */
static pid_t end(og_child_wait *wait, pid_t result, const int *status, int options)
{
    has_polled = result == 0;
    const bool has_ended = result > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)) &&
                           !was_peeked_at(result, options);
    if (has_ended)
        og_report_reaping((uint64_t)result, *status, 0);
    og_end_child_wait(wait, has_ended ? (uint64_t)result : 0);
    return result;
}

/* The wrapper needs the status even if the program does not. */
#define WAIT(name, wanted, options, ...)                                                           \
    int own_status = 0;                                                                            \
    if (!status)                                                                                   \
        status = &own_status;                                                                      \
    og_child_wait self = {.call = OG_LIBC_CALL(name, OG_SITE_CHILD_WAIT)};                         \
    begin(&self, wanted, options);                                                                 \
    return end(&self, OG_NEXT(name)(__VA_ARGS__), status, options)

OG_TYPED_WRAPPER(pid_t, wait, int *status)
{
    WAIT(wait, 0, 0, status);
}

OG_TYPED_WRAPPER(pid_t, waitpid, pid_t pid, int *status, int options)
{
    WAIT(waitpid, pid, options, pid, status, options);
}

OG_TYPED_WRAPPER(pid_t, wait3, int *status, int options, struct rusage *usage)
{
    WAIT(wait3, 0, options, status, options, usage);
}

OG_TYPED_WRAPPER(pid_t, wait4, pid_t pid, int *status, int options, struct rusage *usage)
{
    WAIT(wait4, pid, options, pid, status, options, usage);
}

static int status_of(const siginfo_t *child)
{
    if (child->si_code == CLD_EXITED)
        return W_EXITCODE(child->si_status, 0);
    if (child->si_code == CLD_KILLED || child->si_code == CLD_DUMPED)
        return W_EXITCODE(0, child->si_status);
    return W_STOPCODE(SIGSTOP);
}

OG_TYPED_WRAPPER(int, waitid, idtype_t type, id_t id, siginfo_t *child, int options)
{
    siginfo_t own;
    if (!child)
        child = &own;
    og_child_wait self = {.call = OG_LIBC_CALL(waitid, OG_SITE_CHILD_WAIT)};
    begin(&self, type == P_PID ? (pid_t)id : 0, options);
    const int result = OG_NEXT(waitid)(type, id, child, options);
    const int status = result == 0 ? status_of(child) : 0;
    end(&self, result == 0 ? child->si_pid : -1, &status, options);
    return result;
}

/* `target` is 0 for a group. Other signals are for the program's own use, and may be very many. */
static void report_signal(pid_t target, int signal)
{
    if (og_is_followed() && target != getpid() &&
        (signal == SIGTERM || signal == SIGKILL || signal == SIGINT || signal == SIGHUP ||
         signal == SIGQUIT))
        og_post((og_notice){OG_NOTICE_KILLS, .numbers = {(uint64_t)target, (uint64_t)signal}});
}

OG_TYPED_WRAPPER(int, kill, pid_t pid, int signal)
{
    report_signal(pid > 0 ? pid : 0, signal);
    return OG_NEXT(kill)(pid, signal);
}

OG_TYPED_WRAPPER(int, killpg, pid_t group, int signal)
{
    report_signal(0, signal);
    return OG_NEXT(killpg)(group, signal);
}
