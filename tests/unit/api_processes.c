/* The library's helper and workers: when they are killed, and when the caller forks or dies. */
#include "api_unit.h"
#include "shapes.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* A child of `parent` that is running the helper's program, or 0. */
static pid_t helper_below(pid_t parent)
{
    og_strings names = {0};
    og_list_folder("/proc", &names);
    pid_t found = 0;
    OG_EACH (name, names) {
        char *path = og_format("/proc/%s/stat", *name);
        char text[256] = "";
        og_read_start(path, text, sizeof text - 1);
        free(path);
        static const char command[] = "(otter-graph-hel) ";
        const char *rest = strstr(text, command);
        if (rest && rest[strlen(command)] != 'Z' &&
            strtol(rest + strlen(command) + 1, NULL, 10) == parent)
            found = (pid_t)strtol(text, NULL, 10);
    }
    og_strings_free(&names);
    return found;
}

/* The caller's child only reaps. Its child keeps the traces, and is the workers' parent. */
static pid_t find_helper(void)
{
    const pid_t first = helper_below(getpid());
    pid_t helper = helper_below(first);
    /* For a moment, a helper that has handed over is still there, as its successor's parent. */
    while (helper && (helper_below(helper) || helper_below(first) != helper))
        helper = helper_below(first);
    assert_true(helper > 1);
    return helper;
}

/* Waits until a worker has begun to write into the pipe, which it then fills, and sends a signal.
 */
typedef struct {
    pid_t helper;
    bool aims_at_helper;
    int signal_number;
} killing;

static void *kill_during_write(void *data)
{
    const killing *plan = data;
    const int pipe = open("pipe", O_RDONLY | O_CLOEXEC);
    char bytes[4096];
    if (read(pipe, bytes, 1) == 1) {
        const pid_t target = plan->aims_at_helper ? plan->helper : helper_below(plan->helper);
        if (target > 1)
            kill(target, plan->signal_number);
    }
    while (read(pipe, bytes, sizeof bytes) > 0) {
    }
    close(pipe);
    return NULL;
}

static otter_graph_status write_and_kill(const otter_graph_view *view, bool aims_at_helper,
                                         int signal_number)
{
    killing plan = {find_helper(), aims_at_helper, signal_number};
    pthread_t killer;
    assert_int_equal(pthread_create(&killer, NULL, kill_during_write, &plan), 0);
    const otter_graph_status status = otter_graph_write(view, "dot", "pipe", NULL);
    pthread_join(killer, NULL);
    return status;
}

static otter_graph_view *open_large_trace(void)
{
    assert_true(write_shape("fan", 9000, "large"));
    otter_graph_view *view = view_of("large", NULL);
    assert_ok(otter_graph_write(view, "perfetto", "expected", NULL));
    shell("mkfifo pipe");
    return view;
}

static bool works_as_before(const otter_graph_view *view)
{
    return otter_graph_write(view, "perfetto", "again", NULL) == OTTER_GRAPH_OK &&
           system("cmp expected again") == 0; /* NOLINT(cert-env33-c) */
}

static void a_worker_that_is_killed_or_crashes_loses_no_trace(void **state)
{
    (void)state;
    otter_graph_view *view = open_large_trace();
    shell("rm -r large");
    assert_refused(write_and_kill(view, false, SIGKILL), OTTER_GRAPH_OUT_OF_MEMORY, "was killed");
    assert_true(works_as_before(view));
    assert_refused(write_and_kill(view, false, SIGABRT), OTTER_GRAPH_INTERNAL_ERROR, "Abort");
    assert_true(works_as_before(view));
    otter_graph_close_view(view);
    assert_no_child();
}

static void a_batch_systems_warning_ends_no_call(void **state)
{
    (void)state;
    otter_graph_view *view = open_large_trace();
    assert_ok(write_and_kill(view, false, SIGUSR1));
    assert_ok(write_and_kill(view, true, SIGTERM));
    otter_graph_close_view(view);
}

static void traces_are_read_again_if_the_helper_is_killed(void **state)
{
    (void)state;
    otter_graph_view *view = open_large_trace();
    shell("cp -r " NESTED " changing");
    otter_graph_view *changed = view_of("changing", NULL);
    assert_refused(write_and_kill(view, true, SIGKILL), OTTER_GRAPH_OUT_OF_MEMORY, "was killed");
    shell("touch -d 2001-01-01 changing/*.def && cp expected out");
    assert_int_equal(chdir("out"), 0);
    assert_true(works_as_before(view));
    assert_refused(otter_graph_write(changed, "dot", "graph", NULL), OTTER_GRAPH_FILE_ERROR,
                   "open it again");
    assert_false(og_may_exist("graph"));
    otter_graph_close_view(changed);

    /* Between two calls, it costs no failure. */
    const pid_t helper = find_helper();
    kill(helper, SIGKILL);
    while (kill(helper, 0) == 0)
        usleep(1000);
    assert_true(works_as_before(view));
    otter_graph_close_view(view);
    assert_no_child();
}

static void assert_succeeds(pid_t child)
{
    int wait_status = -1;
    assert_int_equal(waitpid(child, &wait_status, 0), child);
    assert_int_equal(wait_status, 0);
}

static void a_forked_child_may_use_and_close_its_handles(void **state)
{
    (void)state;
    otter_graph_view *view = open_large_trace();
    shell("rm -r large");
    const pid_t child = fork();
    if (child == 0) {
        otter_graph_trace *own = NULL;
        const bool works = works_as_before(view) && !otter_graph_open(NESTED, NULL, &own);
        otter_graph_close_view(view);
        otter_graph_close(own);
        _exit(!works);
    }
    assert_succeeds(child);
    assert_true(works_as_before(view));
    otter_graph_close_view(view);
    assert_no_child();
}

static void *write_into_pipe(void *view)
{
    return otter_graph_write(view, "dot", "pipe", NULL) == OTTER_GRAPH_OK ? view : NULL;
}

static void a_child_may_be_forked_while_another_thread_is_in_a_call(void **state)
{
    (void)state;
    otter_graph_view *view = open_large_trace();
    shell("rm -f pipe && mkfifo pipe");
    pthread_t writer;
    assert_int_equal(pthread_create(&writer, NULL, write_into_pipe, view), 0);
    const int pipe = open("pipe", O_RDONLY | O_CLOEXEC);
    char bytes[4096];
    assert_int_equal(read(pipe, bytes, 1), 1);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        otter_graph_trace *own = NULL;
        const otter_graph_status status = otter_graph_open(NESTED, NULL, &own);
        otter_graph_close(own);
        _exit(status);
    }
    assert_succeeds(child);
    while (read(pipe, bytes, sizeof bytes) > 0) {
    }
    close(pipe);
    void *result = NULL;
    assert_int_equal(pthread_join(writer, &result), 0);
    assert_ptr_equal(result, view);
    otter_graph_close_view(view);
}

static void a_forked_child_keeps_a_trace_that_its_parent_closes(void **state)
{
    (void)state;
    otter_graph_view *view = open_large_trace();
    int go[2];
    assert_int_equal(pipe(go), 0);
    const pid_t child = fork();
    if (child == 0) {
        char byte = 0;
        const bool works = read(go[0], &byte, 1) == 1 && works_as_before(view);
        otter_graph_close_view(view);
        _exit(!works);
    }
    otter_graph_close_view(view);
    assert_int_equal(write(go[1], "", 1), 1);
    assert_succeeds(child);
    close(go[0]);
    close(go[1]);
    assert_no_child();
}

/* This process adopts the orphans, so it returns only once every process of the library has ended.
 */
static void await_orphans(void)
{
    while (wait(NULL) > 0) {
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

static void a_caller_that_exits_without_closing_leaves_no_process(void **state)
{
    (void)state;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    otter_graph_trace *trace = NULL;
    const pid_t caller = fork();
    if (caller == 0)
        _exit(otter_graph_open(NESTED, NULL, &trace));
    assert_succeeds(caller);
    await_orphans();
    assert_int_equal(count_entries("scratch"), 0);
}

static void a_caller_that_is_killed_while_it_unpacks_leaves_nothing(void **state)
{
    (void)state;
    shell("mkfifo pipe && cp -r " NESTED " run && head -c 9M /dev/urandom >filler && "
          "tar cf whole.tar run filler");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    otter_graph_trace *trace = NULL;
    const pid_t caller = fork();
    if (caller == 0)
        _exit(otter_graph_open("pipe", NULL, &trace));
    /* While this is open, the worker waits for the rest of the file. */
    const int pipe = open("pipe", O_WRONLY | O_CLOEXEC);
    shell("head -c 8M whole.tar >pipe && find scratch -name '*.evt' | grep -q .");
    kill(caller, SIGKILL);
    await_orphans();
    close(pipe);
    assert_int_equal(count_entries("scratch"), 0);
}

static void more_traces_may_be_open_than_descriptors(void **state)
{
    (void)state;
    const pid_t caller = fork();
    if (caller == 0) {
        otter_graph_trace *traces[80];
        int failures = setrlimit(RLIMIT_NOFILE, &(struct rlimit){40, 40}) != 0;
        for (size_t i = 0; i < OG_COUNT(traces); i++)
            failures += otter_graph_open(NESTED, NULL, &traces[i]) != OTTER_GRAPH_OK;
        for (size_t i = 0; i < OG_COUNT(traces); i++) {
            uint64_t tasks = 0;
            failures += otter_graph_figure(traces[i], "tasks", &tasks) != OTTER_GRAPH_OK || !tasks;
            otter_graph_close(traces[i]);
        }
        _exit(failures);
    }
    assert_succeeds(caller);
}

static void the_helper_keeps_no_descriptor_of_the_caller(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    otter_graph_view *view = view_of(NESTED, NULL);
    close(ends[1]);
    char byte = 0;
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
    otter_graph_close_view(view);
}

static void a_daemon_may_close_every_descriptor_and_ignore_children(void **state)
{
    (void)state;
    const pid_t caller = fork();
    if (caller == 0) {
        (void)signal(SIGCHLD, SIG_IGN);
        otter_graph_trace *trace = NULL;
        otter_graph_view *view = NULL;
        int failures = otter_graph_open(NESTED, NULL, &trace);
        for (int descriptor = 0; descriptor < 100; descriptor++)
            close(descriptor);
        failures += otter_graph_choose_view(trace, NULL, &view);
        failures += otter_graph_write(view, "svg", "out/picture", NULL);
        otter_graph_close_view(view);
        otter_graph_close(trace);
        _exit(failures);
    }
    assert_succeeds(caller);
    shell("grep -q '</svg>' out/picture");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_OWN_FOLDER(a_worker_that_is_killed_or_crashes_loses_no_trace),
        IN_OWN_FOLDER(a_batch_systems_warning_ends_no_call),
        IN_OWN_FOLDER(traces_are_read_again_if_the_helper_is_killed),
        IN_OWN_FOLDER(a_forked_child_may_use_and_close_its_handles),
        IN_OWN_FOLDER(a_child_may_be_forked_while_another_thread_is_in_a_call),
        IN_OWN_FOLDER(a_forked_child_keeps_a_trace_that_its_parent_closes),
        IN_OWN_FOLDER(a_caller_that_exits_without_closing_leaves_no_process),
        IN_OWN_FOLDER(a_caller_that_is_killed_while_it_unpacks_leaves_nothing),
        IN_OWN_FOLDER(more_traces_may_be_open_than_descriptors),
        IN_OWN_FOLDER(the_helper_keeps_no_descriptor_of_the_caller),
        IN_OWN_FOLDER(a_daemon_may_close_every_descriptor_and_ignore_children),
    };
    return cmocka_run_group_tests(tests, find_traces, NULL);
}
