/* otter-graph-helper: the process that keeps the library's open traces. api/protocol.h has the
 * rest.
 *
 * The helper itself does nothing that can fail. It forks a worker for each call, waits, and says
 * how the worker has ended. A worker that has opened a trace has the new trace and all the old
 * ones, so it takes over as the helper, and the old helper ends. Thus one process keeps any number
 * of traces, and a failure to open one does not harm the others. */
#include "api/helper/worker.h"
#include "base/io/files.h"
#include "base/io/remove_tree.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* The child that finishes a journal exits with an errno, so it can use the same status. */
    EXIT_OUT_OF_MEMORY = ENOMEM
};

static og_kept_trace *traces;

static _Noreturn void exit_for_lack_of_memory(void)
{
    _exit(EXIT_OUT_OF_MEMORY);
}

/* When one of their own allocations fails, libotf2 may crash, and libarchive may exit. So
 * a crash, like an exit, first looks at errno; for ENOMEM that leads only to _exit. */
static void on_crash(int number)
{
    og_check_for_lack_of_memory();
    (void)raise(number);
}

static void set_signals(void)
{
    /* A batch system sends these to all processes of a job, and the caller may go on afterwards.
     * The helper ends when the caller does. A failed write must only return an error. */
    static const int ignored[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < OG_COUNT(ignored); i++)
        (void)signal(ignored[i], SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);
    const struct sigaction crash = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
    sigaction(SIGSEGV, &crash, NULL);
    sigaction(SIGABRT, &crash, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A pipe that stayed open here would keep its reader from ever seeing the end. */
static void close_inherited_descriptors(void)
{
    og_strings names = {0};
    og_list_folder("/proc/self/fd", &names);
    uint64_t number = 0;
    OG_EACH (name, names)
        if (og_parse_number(*name, &number) && number > OG_CONTROL_DESCRIPTOR)
            close((int)number);
    og_strings_free(&names);
}

static void set_soft_limit(int resource, rlim_t wanted)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){OG_MIN(wanted, limit.rlim_max), limit.rlim_max});
}

/* The link of the list that points to the trace. It holds NULL if there is no such trace. */
static og_kept_trace **link_to(uint64_t id)
{
    og_kept_trace **link = &traces;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

static void close_trace(uint64_t id)
{
    og_kept_trace **link = link_to(id);
    og_kept_trace *trace = *link;
    if (!trace)
        return;
    *link = trace->next;
    og_run_free(&trace->run);
    og_strings_free(&trace->files);
    OG_FREE(trace->name, trace);
    og_return_memory();
}

/* One call in progress. Of each pair of descriptors, the first is the helper's and the second the
 * worker's. */
typedef struct {
    og_request request;
    bool has_scratch_folder;
    int handover[2]; /* the worker sends a byte to take over, and the helper agrees by closing */
    int errors[2];   /* the worker's standard error */
    pid_t worker;
} call;

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void set_temporary_folder(const char *folder)
{
    if (setenv("TMPDIR", folder, true) != 0)
        exit_for_lack_of_memory();
}

/* Returns only if it has opened a trace, and is the helper now. */
static void be_worker(call *self, pid_t helper)
{
    og_request *request = &self->request;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != helper)
        _exit(EXIT_FAILURE);
    setpgid(0, 0);
    close_end(&self->handover[0]);
    close_end(&self->errors[0]);
    close_end(&request->descriptors[OG_END_SOCKET]);
    dup2(self->errors[1], STDERR_FILENO);
    close_end(&self->errors[1]);
    sched_setaffinity(0, sizeof request->cores, &request->cores);
    for (size_t i = 0; i < OG_COUNT(og_passed_limits); i++)
        set_soft_limit(og_passed_limits[i], request->limits[i]);
    errno = 0;
    if (request->kind != OG_CALL_OPEN) {
        og_serve_call(request, *link_to(request->trace_id));
        _exit(EXIT_SUCCESS);
    }

    char *callers_folder = og_parent_path(request->temporary);
    set_temporary_folder(self->has_scratch_folder ? request->temporary : callers_folder);
    og_kept_trace *opened = og_serve_call(request, NULL);
    set_temporary_folder(callers_folder);
    free(callers_folder);
    opened->next = traces;
    traces = opened;
    for (size_t i = 0; i < OG_COUNT(og_passed_limits); i++)
        set_soft_limit(og_passed_limits[i], RLIM_INFINITY);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, 0);
    char byte = 0;
    if (write(self->handover[1], &byte, 1) == 1)
        (void)!read(self->handover[1], &byte, 1);
}

/* Says why a worker has ended early. A failed check says on standard error where it is. */
static og_call_end explain_exit(const call *self, int wait_status)
{
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL)
        return (og_call_end){OTTER_GRAPH_OUT_OF_MEMORY, OG_KILLED_MESSAGE};
    if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == EXIT_OUT_OF_MEMORY)
        return (og_call_end){OTTER_GRAPH_OUT_OF_MEMORY, OG_OUT_OF_MEMORY_MESSAGE};
    char printed[300] = "";
    (void)!read(self->errors[0], printed, sizeof printed - 1);
    const char *reason = printed + strspn(printed, "\n");
    int length = 0;
    while (reason[length] >= ' ' && reason[length] <= '~')
        length++;
    if (!length) {
        reason =
            WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "a library has exited";
        length = (int)strlen(reason);
    }
    og_call_end end = {OTTER_GRAPH_INTERNAL_ERROR, ""};
    (void)snprintf(end.message, sizeof end.message,
                   "internal error (%.*s); please report it, with the trace", length, reason);
    return end;
}

/* Ends the worker, unless it has ended, and any process that it has forked. */
static og_call_end reap_worker(const call *self)
{
    kill(-self->worker, SIGKILL);
    int wait_status = 0;
    waitpid(self->worker, &wait_status, 0);
    while (waitpid(-self->worker, NULL, 0) > 0) {
    }
    return wait_status ? explain_exit(self, wait_status) : (og_call_end){OTTER_GRAPH_OK, ""};
}

/* Waits until the worker ends, or takes over, or the caller dies. Returns whether it takes over. */
static bool await_worker(const call *self, og_call_end *end)
{
    setpgid(self->worker, self->worker);
    struct pollfd watched[] = {{self->handover[0], POLLIN, 0},
                               {self->request.descriptors[OG_END_SOCKET], POLLIN, 0}};
    TEMP_FAILURE_RETRY(poll(watched, OG_COUNT(watched), -1));
    const bool has_caller_died = watched[1].revents;
    char byte = 0;
    if (!has_caller_died && read(self->handover[0], &byte, 1) == 1)
        return true;
    *end = reap_worker(self);
    if (has_caller_died && self->request.kind == OG_CALL_WRITE)
        unlink(self->request.temporary);
    return false;
}

/* Returns whether this process is the helper afterwards. */
static bool serve(call *self)
{
    og_request *request = &self->request;
    const pid_t helper = getpid();
    (void)!fchdir(request->descriptors[OG_WORKING_FOLDER]);
    self->has_scratch_folder =
        request->kind == OG_CALL_OPEN && mkdir(request->temporary, 0700) == 0;
    og_call_end end = {OTTER_GRAPH_OK, ""};
    if (request->kind != OG_CALL_OPEN && !*link_to(request->trace_id))
        end.status = OG_TRACE_IS_LOST;
    else if (socketpair(AF_UNIX, SOCK_STREAM, 0, self->handover) != 0 ||
             pipe2(self->errors, O_NONBLOCK) != 0 || (self->worker = fork()) < 0)
        end = (og_call_end){OTTER_GRAPH_OUT_OF_MEMORY, OG_OUT_OF_PROCESSES_MESSAGE};
    if (self->worker == 0)
        be_worker(self, helper);
    close_end(&self->handover[1]);
    close_end(&self->errors[1]);
    close_end(&request->descriptors[OG_DATA_SOCKET]);
    close_end(&request->descriptors[OG_FILE]);
    const bool is_replaced = self->worker > 0 && await_worker(self, &end);
    if (self->worker != 0 && self->has_scratch_folder)
        og_remove_tree(request->temporary);
    (void)!chdir("/");
    close_end(&request->descriptors[OG_WORKING_FOLDER]);
    if (self->worker != 0)
        send(request->descriptors[OG_END_SOCKET], &end, sizeof end, 0);
    close_end(&request->descriptors[OG_END_SOCKET]);
    close_end(&self->handover[0]);
    close_end(&self->errors[0]);
    return !is_replaced;
}

int main(void)
{
    const pid_t first_helper = getpid();
    og_tune_allocator();
    og_on_out_of_memory(exit_for_lack_of_memory);
    if (atexit(og_check_for_lack_of_memory) != 0)
        exit_for_lack_of_memory();
    set_signals();
    close_inherited_descriptors();
    set_soft_limit(RLIMIT_CORE, 0);
    set_soft_limit(RLIMIT_NOFILE, RLIM_INFINITY);
    if (send(OG_CONTROL_DESCRIPTOR, OG_HELPER_GREETING, sizeof OG_HELPER_GREETING, 0) < 0) {
        (void)fputs(OG_HELPER_NAME ": only libotter-graph runs this program\n", stderr);
        _exit(EXIT_FAILURE);
    }
    for (bool is_helper = true; is_helper;) {
        /* Orphaned processes become children of this one and not of init, which in a container may
         * reap none. */
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        call next = {.handover = {-1, -1}, .errors = {-1, -1}, .worker = -1};
        if (!og_receive_request(OG_CONTROL_DESCRIPTOR, &next.request))
            break;
        if (next.request.kind == OG_CALL_CLOSE)
            close_trace(next.request.trace_id);
        else
            is_helper = serve(&next);
    }
    /* The first helper is the caller's child. It reaps its successors, and ends after the last. */
    close(OG_CONTROL_DESCRIPTOR);
    while (getpid() == first_helper && wait(NULL) > 0) {
    }
    _exit(EXIT_SUCCESS);
}
