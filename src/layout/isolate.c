#include "layout/isolate.h"

#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    USUAL_SECONDS = 30,
    BLOCK_BYTES = 1 << 16
};

static _Noreturn void be_child(const og_isolated_job *job, unsigned seconds, int pipe_to_parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The parent's scratch files are not ours to remove, so its handlers must not run here. */
    for (int number = 1; number < SIGSYS; number++)
        (void)signal(number, SIG_DFL);
    og_on_out_of_memory(NULL);
    og_set_threads(1);
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    alarm(seconds);
    og_writer out = og_writer_to(pipe_to_parent);
    const bool is_done = job->work(job->data, &out);
    if (og_writer_finish(&out) == 0 && is_done)
        _exit(EXIT_SUCCESS);
    _exit(EXIT_FAILURE);
}

/* Returns the child, and sets the pipe from it; -1 on failure. */
static pid_t start_child(const og_isolated_job *job, unsigned seconds,
                         struct pollfd *pipe_from_child)
{
    int ends[2];
    if (pipe(ends) != 0)
        return -1;
    const pid_t child = fork();
    if (child == 0)
        be_child(job, seconds, ends[1]);
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    else
        *pipe_from_child = (struct pollfd){.fd = ends[0], .events = POLLIN};
    return child;
}

/* Returns whether the child has more to say. */
static bool listen_to(int descriptor, og_isolated_job *job)
{
    char block[BLOCK_BYTES];
    const ssize_t got = read(descriptor, block, sizeof block);
    if (got > 0)
        og_put_bytes(&job->result, block, (size_t)got);
    return got > 0 || (got < 0 && errno == EINTR);
}

static og_drawing outcome_of(pid_t child)
{
    int ending = -1;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (ending == 0)
        return OG_DRAWN;
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM)
        return OG_DRAWING_TOO_SLOW;
    return OG_DRAWING_FAILED;
}

void og_run_isolated(og_isolated_job *jobs, size_t count, unsigned seconds)
{
    if (!seconds)
        seconds = USUAL_SECONDS;
    pid_t *children = og_alloc(count, sizeof *children);
    struct pollfd *pipes = og_alloc(count, sizeof *pipes);
    for (size_t started = 0, running = 0; started < count || running;) {
        if (started < count && running < og_threads()) {
            pipes[started].fd = -1;
            jobs[started].outcome = OG_DRAWING_FAILED;
            children[started] = start_child(&jobs[started], seconds, &pipes[started]);
            running += children[started++] > 0;
            continue;
        }
        if (poll(pipes, started, -1) <= 0)
            continue;
        for (size_t i = 0; i < started; i++) {
            if (pipes[i].fd < 0 || !pipes[i].revents || listen_to(pipes[i].fd, &jobs[i]))
                continue;
            close(pipes[i].fd);
            pipes[i].fd = -1;
            jobs[i].outcome = outcome_of(children[i]);
            running--;
        }
    }
    free(children);
    free(pipes);
}
