#include "layout/isolate.h"

#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEFAULT_SECONDS = 30,
    BLOCK_BYTES = 1 << 16
};

static _Noreturn void be_child(const og_isolated_job *job, unsigned seconds, int pipe_to_parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The parent's signal handlers remove its scratch files, so they must not run here. What the
     * parent ignores, as under nohup, must not end the drawing. */
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction inherited = {0};
        sigaction(number, NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN || number == SIGALRM)
            (void)signal(number, SIG_DFL);
    }
    og_on_out_of_memory(NULL);
    og_set_threads(1);
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    alarm(seconds ? seconds : DEFAULT_SECONDS);
    og_writer result = {0};
    const bool is_done = job->work(job->data, &result);
    /* The time limit is for the work only. The parent may be busy before it reads the result. */
    alarm(0);
    og_writer out = og_writer_to(pipe_to_parent);
    og_put_block(&out, og_writer_text(&result), result.count);
    _exit(og_writer_finish(&out) == 0 && is_done ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void start_child(og_isolated_job *job, unsigned seconds)
{
    job->has_started = true;
    job->outcome = OG_DRAWING_FAILED;
    job->child = -1;
    int ends[2];
    if (pipe(ends) != 0)
        return;
    job->child = fork();
    if (job->child == 0)
        be_child(job, seconds, ends[1]);
    close(ends[1]);
    job->pipe_from_child = ends[0];
    if (job->child < 0)
        close(ends[0]);
}

static og_draw_status outcome_of(pid_t child)
{
    int ending = -1;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (ending == 0)
        return OG_DRAWN;
    const bool is_late = WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM;
    return is_late ? OG_DRAWING_TOO_SLOW : OG_DRAWING_FAILED;
}

static void finish_child(og_isolated_job *job)
{
    if (job->child < 0)
        return;
    char block[BLOCK_BYTES];
    for (ssize_t got; (got = read(job->pipe_from_child, block, sizeof block)) != 0;) {
        if (got > 0)
            og_put_bytes(&job->result, block, (size_t)got);
        else if (errno != EINTR)
            break;
    }
    close(job->pipe_from_child);
    job->outcome = outcome_of(job->child);
}

void og_start_isolated(og_isolated_job *job, unsigned seconds)
{
    if (og_threads() > 1)
        start_child(job, seconds);
}

void og_run_isolated(og_isolated_job *jobs, size_t count, unsigned seconds)
{
    for (size_t done = 0; done < count; done++) {
        for (size_t i = done; i < OG_MIN(count, done + og_threads()); i++)
            if (!jobs[i].has_started)
                start_child(&jobs[i], seconds);
        finish_child(&jobs[done]);
    }
}

bool og_take_result(og_isolated_job *job, void *into, size_t size)
{
    const bool is_whole = job->outcome == OG_DRAWN && job->result.count == size;
    if (is_whole)
        memcpy(into, job->result.bytes, size);
    og_writer_finish(&job->result);
    return is_whole;
}
