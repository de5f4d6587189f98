#include "format/graphviz.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    USUAL_SECONDS = 30
};

static _Noreturn void be_child(bool (*job)(const void *, og_writer *), const void *data,
                               unsigned seconds, int pipe_to_parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The parent's scratch files are not ours to remove, so its handlers must not run here. */
    for (int number = 1; number < SIGSYS; number++)
        (void)signal(number, SIG_DFL);
    og_on_out_of_memory(NULL);
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    alarm(seconds ? seconds : USUAL_SECONDS);
    og_writer out = og_writer_to(pipe_to_parent);
    const bool is_done = job(data, &out);
    _exit(og_writer_finish(&out) == 0 && is_done ? 0 : 1);
}

og_drawing og_run_isolated(bool (*job)(const void *data, og_writer *out), const void *data,
                           unsigned seconds, og_writer *result)
{
    int ends[2];
    if (pipe(ends) != 0)
        return OG_DRAWING_FAILED;
    const pid_t child = fork();
    if (child == 0)
        be_child(job, data, seconds, ends[1]);
    close(ends[1]);
    char block[1 << 16];
    for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR);)
        if ((got = read(ends[0], block, sizeof block)) > 0)
            og_put_bytes(result, block, (size_t)got);
    close(ends[0]);
    int ending = -1;
    while (child > 0 && waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (ending == 0)
        return OG_DRAWN;
    return WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM ? OG_DRAWING_TOO_SLOW
                                                              : OG_DRAWING_FAILED;
}

#if OG_HAS_GRAPHVIZ
#include <gvc.h>

bool og_render(og_writer *out, const og_graph *graph, const og_look *look, const char *format)
{
    static GVC_t *context;
    if (!context)
        context = gvContext();
    og_writer dot = {0};
    og_write_dot(&dot, graph, look);
    Agraph_t *parsed = agmemread(og_writer_text(&dot));
    og_writer_finish(&dot);
    if (!parsed)
        return false;
    /* A stream, since the type of gvRenderData's length differs between versions. */
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return false;
    bool is_drawn = gvLayout(context, parsed, "dot") == 0;
    if (is_drawn) {
        is_drawn = gvRender(context, parsed, format, stream) == 0;
        gvFreeLayout(context, parsed);
    }
    is_drawn = fclose(stream) == 0 && is_drawn && size;
    if (is_drawn)
        og_put_bytes(out, bytes, size);
    free(bytes);
    agclose(parsed);
    return is_drawn;
}
#else
bool og_render(og_writer *out, const og_graph *graph, const og_look *look, const char *format)
{
    (void)out, (void)graph, (void)look, (void)format;
    return false;
}
#endif

char *og_read_plain_size(const char *plain, double *width, double *height)
{
    char *at = NULL;
    (void)strtod(plain + strcspn(plain, " "), &at); /* graph SCALE WIDTH HEIGHT */
    *width = strtod(at, &at);
    *height = strtod(at, &at);
    return at;
}
