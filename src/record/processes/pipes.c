#include "record/processes/pipes.h"

#include "journal/environment.h"
#include "record/processes/libc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

enum {
    /* A child that blocks briefly before its exec is not worth an archive. */
    MAX_EARLY_NS = 20000000,
    MIN_UNEXPLAINED_NS = 1000000,
    HALF_A_PIPE_BYTES = 32 * 1024
};

static atomic_bool is_input_a_pipe, is_output_a_pipe, has_other_pipe_stream;
/* The sleep of a thread that has no state yet. Only the main thread's is ever taken. */
static OG_THREAD_LOCAL og_sleep_causes early;

bool og_is_pipe_or_socket(int file)
{
    const int error = errno;
    struct stat status;
    const bool is =
        fstat(file, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    errno = error;
    return is;
}

void og_look_at_standard_streams(void)
{
    early = (og_sleep_causes){0};
    is_input_a_pipe = og_is_pipe_or_socket(STDIN_FILENO);
    is_output_a_pipe = og_is_pipe_or_socket(STDOUT_FILENO);
}

FILE *og_note_stream(FILE *stream)
{
    if (stream && !has_other_pipe_stream && og_has_open_journal() &&
        og_is_pipe_or_socket(stream->_fileno))
        has_other_pipe_stream = true;
    return stream;
}

OG_TYPED_WRAPPER(FILE *, fopen, const char *path, const char *mode)
{
    return og_note_stream(OG_NEXT(fopen)(path, mode));
}

OG_TYPED_WRAPPER(FILE *, fopen64, const char *path, const char *mode)
{
    return og_note_stream(OG_NEXT(fopen64)(path, mode));
}

OG_TYPED_WRAPPER(FILE *, fdopen, int file, const char *mode)
{
    return og_note_stream(OG_NEXT(fdopen)(file, mode));
}

static og_sleep_causes *own_causes(void)
{
    return og_own_state ? &og_own_state->sleep_causes : &early;
}

void og_note_explained_sleep(uint64_t ns)
{
    own_causes()->explained_ns += ns;
}

/* A process that only passes data on has no entries, and may die of SIGPIPE. So it is sampled
 * here. */
void og_note_pipe_sleep(uint64_t ns)
{
    own_causes()->pipe_ns += ns;
    if (og_own_state ? og_now() < og_own_state->next_sample : early.pipe_ns < MAX_EARLY_NS)
        return;
    og_thread_state *thread = og_has_started_mpi() ? NULL : og_claim_thread();
    if (!thread)
        return;
    og_sample_preemption(thread);
    og_release_thread();
}

/* A stream gets its buffer when it is first used. Many programs close it before their exit. */
static bool has_been_used(const FILE *stream)
{
    return stream->_IO_buf_base || stream->_fileno < 0;
}

/* Once all writers are gone, reading no longer blocks. */
static bool may_have_waited_for_input(void)
{
    if (!has_been_used(stdin))
        return false;
    const bool was_a_pipe = atomic_exchange(&is_input_a_pipe, false);
    struct pollfd input = {.fd = STDIN_FILENO};
    if (og_is_pipe_or_socket(STDIN_FILENO) && poll(&input, 1, 0) == 0)
        is_input_a_pipe = true;
    return was_a_pipe || is_input_a_pipe;
}

static uint64_t counter_in(const char *text, const char *name)
{
    const char *line = strstr(text, name);
    return line ? strtoull(line + strlen(name), NULL, 10) : 0;
}

/* A few lines of output fit into the pipe. The kernel counts the bytes of all writes, and those
 * that went to a disk. */
static bool may_have_waited_to_write(void)
{
    if (!has_been_used(stdout) || !(is_output_a_pipe || og_is_pipe_or_socket(STDOUT_FILENO)))
        return false;
    char text[512] = "";
    const int file = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    const bool is_read = pread(file, text, sizeof text - 1, 0) > 0;
    close(file);
    return !is_read ||
           counter_in(text, "wchar:") >= counter_in(text, "\nwrite_bytes:") + HALF_A_PIPE_BYTES;
}

uint64_t og_take_pipe_share(og_thread_state *thread, uint64_t asleep_ns)
{
    og_sleep_causes causes = thread->sleep_causes;
    if (thread == og_own_state) {
        causes.pipe_ns += early.pipe_ns;
        causes.explained_ns += early.explained_ns;
        early = (og_sleep_causes){0};
    }
    if (og_has_started_mpi())
        return 0;
    const uint64_t unexplained = og_saturating_sub(asleep_ns, causes.pipe_ns + causes.explained_ns);
    if (unexplained >= MIN_UNEXPLAINED_NS && !thread->is_in_wait &&
        thread->role != OG_RUNTIME_THREAD &&
        (has_other_pipe_stream || may_have_waited_for_input() || may_have_waited_to_write()))
        causes.pipe_ns += unexplained;
    return OG_MIN(causes.pipe_ns, asleep_ns);
}
