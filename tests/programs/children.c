/* Starts children that each sleep for 40 ms, and waits for them, in the way that its argument
 * names. It prints what it sees, which must be the same when it is recorded. */
/* NOLINTBEGIN(cert-env33-c,cert-sig30-c,bugprone-signal-handler,clang-analyzer-*fork): as shells do
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

static char *words[] = {"sleep", "0.04", NULL};
static const char *mode;
static volatile sig_atomic_t reaped, is_done;
static sigjmp_buf escape;

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static pid_t start(void)
{
    pid_t child = 0;
    int terminal = 0;
    if (is("posix_spawn"))
        posix_spawn(&child, "/bin/sleep", NULL, NULL, words, environ);
    else if (is("posix_spawnp"))
        posix_spawnp(&child, "sleep", NULL, NULL, words, environ);
    else if (is("forkpty"))
        child = forkpty(&terminal, NULL, NULL, NULL);
    else if (is("_Fork"))
        child = _Fork();
    else
        child = fork();
    if (!child)
        execvp("sleep", words);
    return child;
}

/* Only the child of a true vfork can write into its parent's memory. */
static pid_t start_by_vfork(void)
{
    static volatile int is_shared;
    const pid_t child = vfork();
    if (!child) {
        is_shared = 1;
        execvp("sleep", words);
        _exit(1);
    }
    printf("shared %d\n", is_shared);
    return child;
}

static void reap_all(int number)
{
    const int error = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        reaped++;
    errno = error;
    if (number == SIGCHLD && is("longjmp"))
        siglongjmp(escape, 1);
}

static void jump(int number)
{
    siglongjmp(escape, number);
}

/* The child holds the pipe open until it ends. */
static void block_on_pipe(void)
{
    int ends[2];
    if (pipe(ends) != 0)
        exit(1);
    start();
    close(ends[1]);
    char byte;
    fd_set files;
    FD_ZERO(&files);
    FD_SET(ends[0], &files);
    const int set = epoll_create1(0);
    struct epoll_event event = {EPOLLIN};
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    struct pollfd polled[1] = {{ends[0], POLLIN}};
    volatile size_t one = 1; /* so that _FORTIFY_SOURCE checks at run time */
    errno = EDOM;
    long result = 0;
    if (is("read"))
        result = read(ends[0], &byte, one);
    else if (is("poll"))
        result = poll(polled, one, -1);
    else if (is("pselect"))
        result = pselect(ends[0] + 1, &files, NULL, NULL, NULL, NULL);
    else
        result = epoll_wait(set, &event, 1, -1);
    printf("%ld %d\n", result, errno);
    wait(NULL);
}

static void wait_for_signal(void)
{
    sigset_t child, none;
    sigemptyset(&none);
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    (void)signal(SIGCHLD, reap_all);
    start();
    if (is("sigwaitinfo")) {
        reap_all(sigwaitinfo(&child, NULL));
    } else if (!sigsetjmp(escape, 1)) {
        const int result = sigsuspend(&none);
        printf("%d %d\n", result, errno);
    }
    printf("reaped %d\n", reaped);
}

static void *lock_and_allocate(void *data)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    while (!is_done) {
        pthread_mutex_lock(&lock);
        free(strdup(mode));
        pthread_mutex_unlock(&lock);
        usleep(50);
    }
    return data;
}

/* The handler comes at any moment: inside fork, malloc, a lock or a write of the recorder's. */
static void storm(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, lock_and_allocate, NULL);
    (void)signal(SIGCHLD, reap_all);
    for (int i = 0; i < 60; i++)
        if (fork() == 0)
            _exit(0);
    while (wait(NULL) > 0) {
    }
    is_done = 1;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void reap(pid_t child)
{
    int status = -1;
    siginfo_t about;
    errno = EDOM;
    if (is("wait"))
        wait(&status);
    else if (is("wait3"))
        wait3(&status, 0, NULL);
    else if (is("wait4"))
        wait4(child, &status, 0, NULL);
    else if (is("waitid"))
        status =
            waitid(P_PID, child, &about, WEXITED | WNOWAIT) + waitid(P_ALL, 0, &about, WEXITED);
    else if (is("polling"))
        while (!waitpid(child, &status, WNOHANG))
            usleep(1000);
    else
        waitpid(child, &status, 0);
    printf("%d %d\n", status, errno);
}

int main(int argc, char **argv)
{
    mode = argv[argc - 1];
    for (int round = 0; round < 2; round++) {
        if (is("system")) {
            printf("%d\n", system("exec sleep 0.04"));
        } else if (is("popen")) {
            printf("%d\n", pclose(popen("exec sleep 0.04", "r")));
        } else if (is("read") || is("poll") || is("pselect") || is("epoll_wait")) {
            block_on_pipe();
        } else if (is("sigsuspend") || is("sigwaitinfo") || is("longjmp")) {
            wait_for_signal();
        } else if (is("interrupted")) {
            const pid_t child = start();
            (void)signal(SIGALRM, jump);
            if (!sigsetjmp(escape, 1)) {
                ualarm(5000, 0);
                waitpid(child, NULL, 0);
            }
            waitpid(child, NULL, 0);
            ualarm(0, 0);
        } else if (is("storm")) {
            storm();
        } else {
            reap(is("vfork") ? start_by_vfork() : start());
        }
    }
    return 0;
}
/* NOLINTEND(cert-env33-c,cert-sig30-c,bugprone-signal-handler,clang-analyzer-*fork) */
