#include "cli/jobs/progress_line.h"

#include "base/text.h"
#include "cli/cli.h"
#include "journal/environment.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    QUIET_MS = 1000,
    INTERVAL_MS = 200,
    LOG_INTERVAL_MS = 10000,
    WIDTH = 60
};

static int64_t elapsed_ms(void)
{
    static int64_t start;
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (!start)
        start = ms;
    return ms - start;
}

og_progress_line og_progress_line_new(size_t jobs, size_t workers, bool is_terminal_in_use)
{
    og_progress_line line = {.worker_count = workers, .jobs = jobs};
    (void)elapsed_ms();
    if (workers) {
        void *shared = mmap(NULL, workers * sizeof(og_progress), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (shared != MAP_FAILED)
            line.workers = shared;
    }
    line.is_wanted = line.workers && !is_terminal_in_use && isatty(STDERR_FILENO);
    return line;
}

void og_progress_line_attach(const og_progress_line *line, size_t worker)
{
    if (line->workers) {
        og_current_progress = &line->workers[worker];
        og_current_progress->stage = OG_READING;
        og_current_progress->ranks = 0;
    }
}

uint64_t og_ranks_seen_by(const og_progress_line *line, size_t worker)
{
    return line->workers ? line->workers[worker].ranks : 0;
}

/* Spaces wipe the line, since not every terminal knows a command for that. */
static void print_over(const char *text)
{
    char *line = og_format("\r%-*s\r", WIDTH, text);
    og_print_to_stderr(line);
    free(line);
}

int og_progress_line_show(og_progress_line *line)
{
    static const char *const stages[] = {"reading", "building the graph", "folding", "writing"};
    if (!line->is_wanted || elapsed_ms() < QUIET_MS)
        return line->is_wanted ? INTERVAL_MS : -1;
    uint64_t events = 0;
    for (size_t i = 0; i < line->worker_count; i++)
        events += line->workers[i].events;
    char *stage = line->jobs > 1 ? og_format("%zu of %zu traces done", line->done, line->jobs)
                                 : og_copy(stages[line->workers[0].stage]);
    char *text = og_format("%s (%s events, %d s)", stage, og_grouped(events).text,
                           (int)(elapsed_ms() / 1000));
    print_over(text);
    line->is_shown = true;
    OG_FREE(stage, text);
    return INTERVAL_MS;
}

void og_progress_line_clear(og_progress_line *line)
{
    if (line->is_shown)
        print_over("");
    line->is_shown = false;
}

void og_progress_line_free(og_progress_line *line)
{
    if (line->workers)
        munmap(line->workers, line->worker_count * sizeof(og_progress));
}

/* A batch job's log gets lines of its own, from one rank. */
void og_show_finishing(uint64_t done, uint64_t bytes)
{
    static int64_t due_ms;
    static bool is_shown;
    if (!bytes) {
        if (is_shown)
            print_over("");
        is_shown = false;
        due_ms = 0;
        return;
    }
    const bool is_terminal = isatty(STDERR_FILENO);
    const bool is_first_rank = strcmp(og_text_or(og_launcher_rank(), "0"), "0") == 0;
    if (!due_ms)
        due_ms = elapsed_ms() + (is_terminal ? QUIET_MS : LOG_INTERVAL_MS);
    if (elapsed_ms() < due_ms || !is_first_rank)
        return;
    char *text = og_format("finishing the recording (%d%% of %s MB)", (int)(99 * done / bytes),
                           og_grouped(bytes / 1000000 + 1).text);
    is_shown = is_terminal;
    if (is_terminal) {
        print_over(text);
    } else {
        og_trouble("%s", text);
        due_ms = 0;
    }
    free(text);
}
