#include "journal/writers.h"

#include "base/io/scratch.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    INTERVAL_MS = 200,
    PASSES = 2 /* over each journal: the survey, and the writing */
};

/* In memory that the writers share with their parent. */
typedef struct {
    og_progress progress;
    _Atomic size_t next;
} shared_state;

static bool is_writer;
static void (*watcher)(uint64_t done, uint64_t bytes);

bool og_is_writer(void)
{
    return is_writer;
}

void og_watch_writers(void (*show)(uint64_t done, uint64_t bytes))
{
    watcher = show;
}

static _Noreturn void be_writer(shared_state *shared, size_t count,
                                int (*write)(void *data, size_t index), void *data)
{
    is_writer = true;
    og_current_progress = &shared->progress;
    og_scratch_disown();
    (void)signal(SIGXFSZ, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int error = 0;
    for (size_t index = 0; !error && (index = shared->next++) < count;)
        error = write(data, index);
    _exit(error);
}

/* The pipe ends with the last writer. */
static void watch(int pipe, const og_progress *progress, uint64_t bytes)
{
    while (poll(&(struct pollfd){.fd = pipe}, 1, INTERVAL_MS) == 0)
        watcher(OG_MIN(progress->journal_bytes / PASSES, bytes), bytes);
    watcher(0, 0);
}

static int wait_for(pid_t writer)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(writer, &status, 0)) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : ECANCELED;
}

int og_run_writers(size_t writers, size_t count, uint64_t bytes,
                   int (*write)(void *data, size_t index), void *data)
{
    shared_state *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return errno;
    int ends[2];
    const bool is_watched = watcher && pipe2(ends, O_CLOEXEC) == 0;
    pid_t *children = og_alloc(writers, sizeof *children);
    int error = 0;
    for (size_t i = 0; i < writers; i++) {
        children[i] = fork();
        if (children[i] == 0)
            be_writer(shared, count, write, data);
        if (children[i] < 0)
            error = errno;
    }
    if (is_watched) {
        close(ends[1]);
        watch(ends[0], &shared->progress, bytes);
        close(ends[0]);
    }
    for (size_t i = 0; i < writers; i++) {
        const int failure = children[i] > 0 ? wait_for(children[i]) : 0;
        error = failure ? failure : error;
    }
    free(children);
    munmap(shared, sizeof *shared);
    return error;
}
