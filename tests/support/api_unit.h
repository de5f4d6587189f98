/* For tests of the installed library. Each works in a folder of its own, which has the test traces
 * in "traces", $TMPDIR in "scratch", and an empty "out". */
#pragma once

#include "base/io/files.h"
#include "base/text.h"
#include "unit.h"

#include <errno.h>
#include <otter-graph.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define IN_OWN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)
#define NESTED "traces/otter-0.2-nested"

#define assert_ok(call) assert_int_equal(call, OTTER_GRAPH_OK)
#define assert_refused(call, status, words)                                                        \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_non_null(strstr(otter_graph_message(), words));                                     \
    } while (0)

/* The view keeps its trace open. */
static inline otter_graph_view *view_of(const char *path, const char *const *options)
{
    otter_graph_trace *trace = NULL;
    otter_graph_view *view = NULL;
    assert_ok(otter_graph_open(path, OPTIONS("jobs=3"), &trace));
    assert_ok(otter_graph_choose_view(trace, options, &view));
    otter_graph_close(trace);
    return view;
}

static inline void assert_no_child(void)
{
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

/* Sets a group of tests up. */
static inline int find_traces(void **state)
{
    (void)state;
    char *traces = realpath(og_text_or(getenv("OG_TEST_TRACES"), "tests/traces"), NULL);
    const bool is_set = traces && setenv("OG_TEST_TRACES", traces, 1) == 0;
    free(traces);
    return !is_set;
}

static inline size_t count_entries(const char *folder)
{
    og_strings names = {0};
    assert_int_equal(og_list_folder(folder, &names), 0);
    const size_t count = names.count;
    og_strings_free(&names);
    return count;
}

static inline int enter_folder(void **state)
{
    set_up_folder(state);
    char *scratch = og_join_path(*state, "scratch");
    const bool is_ready = chdir(*state) == 0 && mkdir("out", 0700) == 0 &&
                          mkdir(scratch, 0700) == 0 && setenv("TMPDIR", scratch, 1) == 0 &&
                          symlink(og_text_or(getenv("OG_TEST_TRACES"), ""), "traces") == 0;
    free(scratch);
    return !is_ready;
}

static inline int leave_folder(void **state)
{
    unsetenv("TMPDIR");
    return chdir("/") != 0 || tear_down_folder(state);
}

static inline void shell(const char *command)
{
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
}
