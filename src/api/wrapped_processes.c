/* The ends of the process, and the children that run Graphviz or finish a recording. */

/* Or else the header would not declare what a failed assert calls. */
#undef NDEBUG

#include "api/attempt.h"
#include "api/message.h"
#include "api/wrap.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static og_release release_child;
static bool is_child;

static void *as_resource(pid_t child)
{
    return (void *)(intptr_t)child; /* NOLINT(performance-no-int-to-ptr) */
}

static void end_at_once(void)
{
    _exit(ECANCELED);
}

/* The child is a copy of the caller's program, none of whose code may run in it. */
static void become_child(void)
{
    is_child = true;
    og_disown_attempt();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    /* Graphviz may call exit, which would flush the caller's streams a second time. */
    if (atexit(end_at_once) != 0)
        _exit(ENOMEM);
}

WRAP(fork, pid_t, void)
{
    og_stop_if_failed();
    const pid_t child = real_fork();
    if (child == 0)
        become_child();
    else if (child > 0)
        og_acquire(as_resource(child), release_child);
    else if (errno == ENOMEM)
        og_give_up(OG_LACK_OF_MEMORY);
    return child;
}

WRAP(waitpid, pid_t, pid_t child, int *ending, int options)
{
    /* The caller's signal handlers may interrupt it. */
    pid_t ended = real_waitpid(child, ending, options);
    while (ended < 0 && errno == EINTR)
        ended = real_waitpid(child, ending, options);
    if (ended != 0)
        og_let_go(as_resource(child), release_child);
    if (ended > 0 && ending && WIFEXITED(*ending) && WEXITSTATUS(*ending) == ENOMEM)
        og_give_up(OG_LACK_OF_MEMORY);
    return ended;
}

static void release_child(void *resource)
{
    const pid_t child = (pid_t)(intptr_t)resource;
    /* If the caller has reaped it, its number may be another process's by now. */
    if (real_waitpid(child, NULL, WNOHANG) != 0)
        return;
    kill(child, SIGKILL);
    while (real_waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
}

WRAP(abort, void, void)
{
    if (og_is_attempting() || is_child)
        og_give_up(OG_BROKEN_RULE);
    real_abort();
}

WRAP(__assert_fail, void, const char *rule, const char *file, unsigned line, const char *function)
{
    if (og_is_attempting() || is_child)
        og_break_rule(rule, file, line);
    real___assert_fail(rule, file, line, function);
}
