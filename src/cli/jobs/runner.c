/* The runner for one machine. It does the work on each trace in a forked worker process. If the
 * system kills a worker for its memory, that trace gets a message, and the others are still done.
 */
#include "cli/jobs/runner.h"

#include "base/io/scratch.h"
#include "base/text.h"
#include "base/threads.h"
#include "cli/jobs/progress_line.h"
#include "cli/options.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Exit codes that no library and no sanitizer uses. */
enum {
    WORKER_EXIT_BASE = 40,
    WORKER_OUT_OF_MEMORY = 50
};

enum {
    MAX_WORKERS = 1024,
    MAX_WORKERS_BY_DEFAULT = 4
};

static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGTERM,
                                     SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};

static volatile pid_t running[MAX_WORKERS];
static bool is_worker;

typedef struct {
    og_writer text;
    og_exit status;
    bool is_finished;
} result;

typedef struct {
    const og_jobs *jobs;
    result *results;
    size_t slots;
    struct pollfd *pipes;
    size_t *job_in_slot;
    og_progress_line line;
} pool;

static void clean_up(void)
{
    for (size_t i = 0; i < MAX_WORKERS && !is_worker; i++)
        if (running[i] > 0 && kill(running[i], SIGTERM) == 0)
            waitpid(running[i], NULL, 0);
    og_scratch_remove_at_exit();
}

static void end_by_signal(int number)
{
    clean_up();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void end_for_lack_of_memory(void)
{
    static const char message[] = "otter-graph: out of memory; raise the limit (ulimit -v)\n";
    clean_up();
    if (is_worker)
        _exit(WORKER_OUT_OF_MEMORY);
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(OG_EXIT_INVALID);
}

static void catch_signal(int number)
{
    struct sigaction action = {.sa_handler = end_by_signal};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void og_install_handlers(void)
{
    og_on_out_of_memory(end_for_lack_of_memory);
    for (size_t i = 0; i < OG_COUNT(ending_signals); i++) {
        struct sigaction before;
        /* A signal that is ignored, as SIGHUP is under nohup, stays ignored. */
        if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            catch_signal(ending_signals[i]);
    }
    /* A write beyond ulimit -f then fails as one to a full disk does. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);
}

static _Noreturn void be_worker(const pool *self, size_t job, int pipe_to_parent, pid_t parent)
{
    catch_signal(SIGTERM);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(OG_EXIT_TROUBLE);
    for (size_t slot = 0; slot < self->slots; slot++)
        if (self->pipes[slot].fd >= 0)
            close(self->pipes[slot].fd);
    og_writer text = og_writer_to(pipe_to_parent);
    const og_exit status = self->jobs->work(self->jobs->data, job, &text);
    og_writer_finish(&text);
    exit(WORKER_EXIT_BASE + (int)status);
}

static bool start_worker(pool *self, size_t slot, size_t job)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    /* Signals are blocked until the child has disowned the parent's scratch files. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const pid_t parent = getpid();
    const pid_t pid = fork();
    running[slot] = OG_MAX(pid, 0);
    is_worker = pid == 0;
    if (is_worker)
        og_scratch_disown();
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (pid <= 0)
        close(ends[0]);
    if (pid == 0) {
        og_progress_line_attach(&self->line, slot);
        be_worker(self, job, ends[1], parent);
    }
    close(ends[1]);
    if (pid > 0) {
        self->pipes[slot] = (struct pollfd){.fd = ends[0], .events = POLLIN};
        self->job_in_slot[slot] = job;
    }
    return pid > 0;
}

static void explain_death(int ending, uint64_t ranks, og_diagnosis *diagnosis)
{
    const int number = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    for (size_t i = 0; i < OG_COUNT(ending_signals); i++)
        if (number == ending_signals[i])
            end_by_signal(number);
    if (number == SIGKILL)
        og_diagnose(diagnosis, OG_OUT_OF_MEMORY, "its reader was killed, most likely for its size");
    else if (number)
        og_diagnose(diagnosis, OG_INTERNAL_ERROR, "its reader ended with: %s", strsignal(number));
    else if (WEXITSTATUS(ending) == WORKER_OUT_OF_MEMORY)
        og_diagnose(diagnosis, OG_OUT_OF_MEMORY, "an allocation failed");
    else
        og_diagnose(diagnosis, OG_INTERNAL_ERROR, "its reader exited with %d", WEXITSTATUS(ending));
    og_diagnosis_finish(diagnosis);
    if (ranks > 1 && og_has_fault(diagnosis, OG_OUT_OF_MEMORY))
        og_add_advice(diagnosis, OG_OUT_OF_MEMORY,
                      "or share its %s ranks among several nodes: mpirun -n N otter-graph-mpi "
                      "validate TRACE, or stats, or TRACE --view constructs",
                      og_grouped(ranks).text);
}

static void finish_worker(pool *self, size_t slot)
{
    const size_t job = self->job_in_slot[slot];
    result *outcome = &self->results[job];
    int ending = 0;
    close(self->pipes[slot].fd);
    self->pipes[slot].fd = -1;
    TEMP_FAILURE_RETRY(waitpid(running[slot], &ending, 0));
    running[slot] = 0;
    outcome->is_finished = true;
    const int status = WEXITSTATUS(ending) - WORKER_EXIT_BASE;
    if (WIFEXITED(ending) && status >= OG_EXIT_DONE && status <= OG_EXIT_TROUBLE) {
        outcome->status = (og_exit)status;
        return;
    }
    og_diagnosis diagnosis = {0};
    explain_death(ending, og_ranks_seen_by(&self->line, slot), &diagnosis);
    outcome->text.count = 0;
    outcome->status = self->jobs->died(self->jobs->data, job, &diagnosis, &outcome->text);
    og_diagnosis_free(&diagnosis);
}

static void wait_for_output(pool *self)
{
    const int interval_ms = og_progress_line_show(&self->line);
    if (poll(self->pipes, self->slots, interval_ms) <= 0)
        return;
    for (size_t slot = 0; slot < self->slots; slot++) {
        if (self->pipes[slot].fd < 0 || !self->pipes[slot].revents)
            continue;
        char bytes[4096];
        const ssize_t got = read(self->pipes[slot].fd, bytes, sizeof bytes);
        if (got > 0)
            og_put_bytes(&self->results[self->job_in_slot[slot]].text, bytes, (size_t)got);
        else if (got == 0 || errno != EINTR)
            finish_worker(self, slot);
    }
}

/* Starts what it can from job `next` on, and returns the first job that is still to start. */
static size_t fill_slots(pool *self, size_t next, size_t count)
{
    bool is_any_running = false;
    for (size_t slot = 0; slot < self->slots; slot++) {
        if (self->pipes[slot].fd < 0 && next < count && start_worker(self, slot, next))
            next++;
        is_any_running = is_any_running || self->pipes[slot].fd >= 0;
    }
    if (is_any_running) {
        wait_for_output(self);
    } else if (next < count) {
        /* Login nodes limit the number of processes. If no worker can be forked, this process does
         * the work itself. */
        result *outcome = &self->results[next];
        outcome->status = self->jobs->work(self->jobs->data, next++, &outcome->text);
        outcome->is_finished = true;
    }
    return next;
}

/* Runs up to `cores` jobs at a time, and gives each its share of the cores for threads. With 0, it
 * uses all usable cores but runs only a few jobs at a time, so that their traces fit in memory. */
static void run_in_workers(const og_jobs *jobs, size_t count, size_t cores)
{
    const size_t max_slots = cores ? MAX_WORKERS : MAX_WORKERS_BY_DEFAULT;
    if (!cores)
        cores = og_usable_cores();
    const size_t slots = OG_MIN(OG_MIN(cores, count), max_slots);
    og_set_threads(cores / OG_MAX(slots, (size_t)1));
    pool self = {jobs,
                 og_alloc(count, sizeof(result)),
                 slots,
                 og_alloc(slots, sizeof(struct pollfd)),
                 og_alloc(slots, sizeof(size_t)),
                 og_progress_line_new(count, slots, jobs->prints_to_terminal)};
    for (size_t slot = 0; slot < slots; slot++)
        self.pipes[slot].fd = -1;
    for (size_t started = 0, reported = 0; reported < count;) {
        started = fill_slots(&self, started, count);
        for (; reported < count && self.results[reported].is_finished; reported++) {
            result *outcome = &self.results[reported];
            og_progress_line_clear(&self.line);
            self.line.done++;
            jobs->done(jobs->data, reported, outcome->status, og_writer_text(&outcome->text));
            og_writer_finish(&outcome->text);
        }
    }
    og_progress_line_free(&self.line);
    OG_FREE(self.results, self.pipes, self.job_in_slot);
}

static bool find_sources(const char *path, og_sources *sources)
{
    return og_accept(og_find_sources(path, sources));
}

static bool holds_anywhere(bool holds_here)
{
    return holds_here;
}

og_runner og_current_runner = {find_sources,        og_load_run,    run_in_workers,
                               og_finish_recording, holds_anywhere, NULL};
