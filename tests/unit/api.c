/* The installed library, as a guest in another program. cli/test_library.py holds its results to
 * the command's. */
#include "api_unit.h"
#include "base/hash.h"
#include "shapes.h"

#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

static void a_graph_is_the_callers_own(void **state)
{
    (void)state;
    otter_graph_view *view = view_of(NESTED, OPTIONS("collapse"));
    igraph_t first;
    igraph_t second;
    assert_ok(otter_graph_to_igraph(view, NULL, &first));
    const igraph_integer_t nodes = igraph_vcount(&first);
    igraph_delete_vertices(&first, igraph_vss_1(0));
    assert_ok(otter_graph_to_igraph(view, OPTIONS("work_ns", "offset_ns"), &second));
    otter_graph_close_view(view);

    assert_int_equal(igraph_vcount(&second), nodes);
    assert_true(VAN(&first, "work_ns", 0) == VAN(&second, "work_ns", 1));
    assert_true(isnan(VAN(&first, "device_ns", 0)));
    assert_string_equal(EAS(&first, "variable", 0), "");
    assert_false(igraph_cattribute_has_attr(&second, IGRAPH_ATTRIBUTE_VERTEX, "label"));
    assert_true(igraph_cattribute_has_attr(&second, IGRAPH_ATTRIBUTE_EDGE, "offset_ns"));
    igraph_destroy(&first);
    igraph_destroy(&second);
}

/* Graphviz, left to itself, orders frames by the addresses of their names. Traces that come and go
 * leave holes in the helper's heap. */
static void a_picture_does_not_depend_on_the_heap(void **state)
{
    (void)state;
    otter_graph_view *view = view_of("traces/record-format-2-mpi", OPTIONS("max-nodes=100"));
    assert_ok(otter_graph_write(view, "svg", "out/first", NULL));
    otter_graph_view *others[8] = {0};
    for (uint64_t round = 0; round < 2 * OG_COUNT(others); round++) {
        otter_graph_view **other = &others[og_hash(round, 0) % OG_COUNT(others)];
        otter_graph_close_view(*other);
        *other = view_of(round % 2 ? NESTED : "traces/scorep-8.4-ompt-mpi-tasks", NULL);
        if (round % 4 == 3) {
            assert_ok(otter_graph_write(view, "svg", "out/again", NULL));
            shell("cmp out/first out/again");
        }
    }
    for (size_t i = 0; i < OG_COUNT(others); i++)
        otter_graph_close_view(others[i]);
    otter_graph_close_view(view);
}

static void packed_traces_leave_no_files_and_close_in_any_order(void **state)
{
    (void)state;
    shell("tar cf a.tar -C traces/ otter-0.2-nested && tar cf b.tar -C traces/ otter-0.2-timed");
    otter_graph_view *first = view_of("a.tar", NULL);
    otter_graph_view *second = view_of("b.tar", NULL);
    assert_int_equal(count_entries("scratch"), 0);
    otter_graph_close_view(first);
    assert_ok(otter_graph_write(second, "perfetto", "out/timeline", NULL));
    otter_graph_close_view(second);
    assert_no_child();
}

static void write_results(otter_graph_trace *trace, const char *folder)
{
    otter_graph_view *view = NULL;
    assert_true(mkdir(folder, 0700) == 0 && chdir(folder) == 0);
    assert_ok(otter_graph_choose_view(trace, NULL, &view));
    assert_ok(otter_graph_write(view, "html", "report", NULL));
    assert_ok(otter_graph_write(view, "perfetto", "timeline", NULL));
    otter_graph_close_view(view);
    const otter_graph_table *findings = NULL;
    assert_ok(otter_graph_list(trace, "findings", &findings));
    assert_true(otter_graph_rows(findings) > 0);
    const int file = open("findings", O_CREAT | O_WRONLY, 0600);
    for (size_t row = 0; row < otter_graph_rows(findings); row++)
        dprintf(file, "%s\n", otter_graph_text(findings, row, "message"));
    close(file);
    assert_int_equal(chdir(".."), 0);
}

static void a_traces_files_may_be_removed_once_it_is_open(void **state)
{
    (void)state;
    shell("cp -r traces/otter-0.2-timed run");
    otter_graph_trace *traces[2];
    for (size_t i = 0; i < OG_COUNT(traces); i++)
        assert_ok(otter_graph_open("run", NULL, &traces[i]));
    write_results(traces[0], "before");
    shell("rm -r run");
    write_results(traces[1], "after");
    shell("diff -r before after");
    otter_graph_close(traces[0]);
    otter_graph_close(traces[1]);
}

static void paths_start_from_the_present_working_folder(void **state)
{
    (void)state;
    shell("cp -r " NESTED " run");
    otter_graph_view *view = view_of("run", NULL);
    assert_int_equal(chdir("out"), 0);
    otter_graph_close_view(view_of("../run", NULL));
    const mode_t mask = umask(077);
    assert_ok(otter_graph_write(view, "dot", "graph", NULL));
    umask(mask);
    shell("test $(stat -c %a graph) = 600 && cp ../run/*.def before && ln -s ../run/*.def link");
    assert_refused(otter_graph_write(view, "dot", "link", NULL), OTTER_GRAPH_BAD_ARGUMENT,
                   "a file of the trace");
    shell("cmp link before");
    otter_graph_close_view(view);
}

/* The helper has descriptors with the low numbers too. */
static void a_path_may_name_any_descriptor_of_the_caller(void **state)
{
    (void)state;
    shell("tar cf a.tar -C traces/ otter-0.2-nested");
    otter_graph_view *first = view_of(NESTED, NULL);
    assert_ok(otter_graph_write(first, "json", "expected", NULL));
    int files[12];
    for (size_t i = 0; i < OG_COUNT(files); i++) {
        files[i] = open("a.tar", O_RDONLY | O_CLOEXEC);
        char *path = og_format("/dev/fd/%d", files[i]);
        otter_graph_close_view(view_of(path, NULL));
        free(path);
    }
    for (size_t i = 0; i < OG_COUNT(files); i++)
        close(files[i]);
    otter_graph_trace *trace = NULL;
    assert_refused(otter_graph_open("/dev/fd/99", NULL, &trace), OTTER_GRAPH_FILE_ERROR, "no such");
    /* One of these numbers is that of the socket on which the worker must send its refusal. */
    for (int number = 3; number < 16; number++) {
        char *path = og_format("/dev/fd/%d/absent", number);
        assert_refused(otter_graph_open(path, NULL, &trace), OTTER_GRAPH_FILE_ERROR, "/dev/fd/");
        free(path);
    }

    FILE *from_tar = popen("cat a.tar", "r"); /* NOLINT(cert-env33-c) */
    const int standard_input = dup(STDIN_FILENO);
    dup2(fileno(from_tar), STDIN_FILENO);
    otter_graph_view *piped = view_of("/dev/stdin", NULL);
    dup2(standard_input, STDIN_FILENO);
    close(standard_input);
    pclose(from_tar);

    FILE *to_file = popen("cat >through-pipe", "w"); /* NOLINT(cert-env33-c) */
    char *path = og_format("/dev/fd/%d", fileno(to_file));
    assert_ok(otter_graph_write(piped, "json", path, NULL));
    free(path);
    assert_int_equal(pclose(to_file), 0);

    shell("echo first >appended");
    assert_int_equal(fflush(NULL), 0);
    const int standard_output = dup(STDOUT_FILENO);
    const int appended = open("appended", O_WRONLY | O_APPEND);
    dup2(appended, STDOUT_FILENO);
    const otter_graph_status status = otter_graph_write(piped, "json", "/dev/stdout", NULL);
    dup2(standard_output, STDOUT_FILENO);
    close(standard_output);
    close(appended);
    assert_ok(status);
    shell("cmp expected through-pipe && (echo first; cat expected) | cmp - appended");
    otter_graph_close_view(piped);
    otter_graph_close_view(first);
}

static void an_invalid_trace_has_only_its_diagnostics(void **state)
{
    (void)state;
    shell("cp -r " NESTED " run && truncate -s 100 run/*/1.evt");
    otter_graph_trace *trace = NULL;
    assert_refused(otter_graph_open("run", NULL, &trace), OTTER_GRAPH_INVALID_TRACE, "1.evt");
    const otter_graph_table *table = NULL;
    assert_ok(otter_graph_list(trace, "diagnostics", &table));
    assert_string_equal(otter_graph_text(table, 0, "code"), "damaged-file");
    uint64_t number = 7;
    otter_graph_view *view = NULL;
    assert_refused(otter_graph_figure(trace, "work_ns", &number), OTTER_GRAPH_INVALID_TRACE,
                   "recover");
    assert_int_equal(number, 7);
    assert_int_equal(otter_graph_choose_view(trace, NULL, &view), OTTER_GRAPH_INVALID_TRACE);
    assert_int_equal(otter_graph_list(trace, "findings", &table), OTTER_GRAPH_INVALID_TRACE);
    assert_true(!view && !table);
    otter_graph_close(trace);

    assert_refused(otter_graph_open("run", OPTIONS("recover"), &trace), OTTER_GRAPH_OK, "invalid");
    assert_refused(otter_graph_figure(trace, "span_ns", &number), OTTER_GRAPH_OK, "incomplete");
    assert_refused(otter_graph_figure(trace, "work_ns", &number), OTTER_GRAPH_OK, "not whole");
    otter_graph_close(trace);
}

static void mistakes_in_opening_name_their_cure(void **state)
{
    (void)state;
    const otter_graph_status bad = OTTER_GRAPH_BAD_ARGUMENT;
    otter_graph_trace *trace = NULL;
    assert_refused(otter_graph_open("absent\n", NULL, &trace), OTTER_GRAPH_FILE_ERROR, "no such");
    assert_null(strchr(otter_graph_message(), '\n'));
    assert_refused(otter_graph_open("out", NULL, &trace), OTTER_GRAPH_FILE_ERROR, "no trace in it");
    assert_refused(otter_graph_open("traces", NULL, &trace), bad, "name one, such as");
    assert_refused(otter_graph_open(NULL, NULL, &trace), bad, "NULL");
    assert_refused(otter_graph_open(NESTED, OPTIONS("fast"), &trace), bad, "one of recover, jobs");
    assert_refused(otter_graph_open(NESTED, OPTIONS("jobs=0"), &trace), bad, "from 1 to");
    assert_refused(otter_graph_open(NESTED, OPTIONS("jobs"), &trace), bad, "needs a value");
    assert_refused(otter_graph_open(NESTED, OPTIONS("recover=no"), &trace), bad, "takes no value");
    assert_null(trace);
}

static void mistakes_in_asking_name_their_cure(void **state)
{
    (void)state;
    const otter_graph_status bad = OTTER_GRAPH_BAD_ARGUMENT;
    otter_graph_trace *trace = NULL;
    assert_ok(otter_graph_open("traces/record-format-2-mpi", NULL, &trace));
    uint64_t number = 0;
    const otter_graph_table *table = NULL;
    assert_refused(otter_graph_figure(trace, "work", &number), bad, "one of work_ns");
    assert_refused(otter_graph_list(trace, "errors", &table), bad, "one of diagnostics");
    assert_string_not_equal(otter_graph_message(), "");
    assert_ok(otter_graph_list(trace, "notes", &table));
    assert_string_equal(otter_graph_message(), "");
    assert_null(otter_graph_text(table, 0, "colour"));
    assert_null(otter_graph_text(table, otter_graph_rows(table), "message"));
    assert_refused(otter_graph_number(table, 99, "count", &number), bad, "no such row");

    otter_graph_view *view = NULL;
    assert_refused(otter_graph_choose_view(trace, OPTIONS("view=wood"), &view), bad, "graph, tree");
    assert_refused(otter_graph_choose_view(trace, OPTIONS("task=987654"), &view), bad, "987654");
    assert_refused(otter_graph_choose_view(trace, OPTIONS("view=constructs", "depth=1"), &view),
                   bad, "leave out depth");
    assert_ok(otter_graph_choose_view(trace, OPTIONS("open=nothing"), &view));
    igraph_t graph;
    assert_refused(otter_graph_to_igraph(view, NULL, &graph), bad, "nothing");
    assert_refused(otter_graph_to_igraph(view, OPTIONS("weight"), &graph), bad, "no attribute");
    assert_refused(otter_graph_write(view, "gif", "out/a", NULL), bad, "dot, graphml");
    assert_refused(otter_graph_write(view, "json", "out/a", OPTIONS("plain")), bad, "for GraphML");
    assert_refused(otter_graph_write(view, "perfetto", "out/a", NULL), bad, "cannot be folded");
    assert_refused(otter_graph_write(view, "dot", "out/a", NULL), bad, "nothing");
    assert_refused(otter_graph_write(view, "dot", "absent/a", NULL), OTTER_GRAPH_FILE_ERROR,
                   "cannot write absent/a");
    assert_int_equal(count_entries("out"), 0);
    otter_graph_close_view(view);
    otter_graph_close(trace);
}

static unsigned calls_of_handlers;

static void on_igraph_error(const char *reason, const char *file, int line, igraph_error_t error)
{
    (void)reason, (void)file, (void)line, (void)error;
    calls_of_handlers++;
}

static void on_igraph_warning(const char *reason, const char *file, int line)
{
    on_igraph_error(reason, file, line, IGRAPH_SUCCESS);
}

static igraph_error_t on_igraph_progress(const char *message, igraph_real_t percent, void *data)
{
    (void)message, (void)percent, (void)data;
    calls_of_handlers++;
    return IGRAPH_INTERRUPTED;
}

static OTF2_ErrorCode count_otf2_error(void *data, const char *file, uint64_t line,
                                       const char *function, OTF2_ErrorCode code,
                                       const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    ++*(unsigned *)data;
    return code;
}

static void on_signal(int number)
{
    (void)number;
    calls_of_handlers++;
}

static void use_everything(void)
{
    otter_graph_view *view = view_of("traces/otter-0.2-depend", OPTIONS("collapse"));
    assert_ok(otter_graph_write(view, "svg", "out/picture", NULL));
    igraph_t graph;
    const igraph_attribute_table_t *table = igraph_set_attribute_table(&igraph_cattribute_table);
    assert_ok(otter_graph_to_igraph(view, NULL, &graph));
    igraph_destroy(&graph);
    igraph_set_attribute_table(table);
    otter_graph_close_view(view);
    /* libotf2 fails on a property whose name has no "::". */
    shell("rm -rf run && cp -r traces/scorep-9.0-ompt-timed run && sed -i s/::/__/ run/*.otf2");
    otter_graph_trace *trace = NULL;
    assert_int_equal(otter_graph_open("run", NULL, &trace), OTTER_GRAPH_INVALID_TRACE);
    otter_graph_close(trace);
}

static void igraphs_handlers_and_table_stay_the_callers(void **state)
{
    (void)state;
    calls_of_handlers = 0;
    igraph_set_attribute_table(NULL);
    igraph_error_handler_t *on_error = igraph_set_error_handler(on_igraph_error);
    igraph_set_warning_handler(on_igraph_warning);
    igraph_set_fatal_handler(on_igraph_warning);
    igraph_set_progress_handler(on_igraph_progress);
    use_everything();
    otter_graph_view *view = view_of(NESTED, NULL);
    igraph_t graph;
    assert_refused(otter_graph_to_igraph(view, NULL, &graph), OTTER_GRAPH_BAD_ARGUMENT,
                   "call igraph_set_attribute_table");
    otter_graph_close_view(view);
    assert_null(igraph_set_attribute_table(&igraph_cattribute_table));
    assert_true(igraph_set_error_handler(on_error) == on_igraph_error);
    assert_true(igraph_set_warning_handler(NULL) == on_igraph_warning);
    assert_true(igraph_set_fatal_handler(NULL) == on_igraph_warning);
    assert_true(igraph_set_progress_handler(NULL) == on_igraph_progress);
    assert_int_equal(calls_of_handlers, 0);
}

static void libotf2s_handler_keeps_its_data(void **state)
{
    (void)state;
    unsigned errors[2] = {0};
    for (size_t i = 0; i < OG_COUNT(errors); i++) {
        OTF2_Error_RegisterCallback(count_otf2_error, &errors[i]);
        use_everything();
        assert_int_equal(errors[i], 0);
        assert_null(OTF2_Reader_Open("absent.otf2"));
        assert_true(errors[i] > 0);
    }
    OTF2_Error_RegisterCallback(NULL, NULL);
}

static void nothing_is_printed(void **state)
{
    (void)state;
    assert_int_equal(fflush(NULL), 0);
    const int streams[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    const int file = open("printed", O_CREAT | O_WRONLY, 0600);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    use_everything();
    (void)fflush(NULL);
    dup2(streams[0], STDOUT_FILENO);
    dup2(streams[1], STDERR_FILENO);
    assert_int_equal(lseek(file, 0, SEEK_END), 0);
    close(file);
    close(streams[0]);
    close(streams[1]);
}

static void a_failed_write_raises_no_signal(void **state)
{
    (void)state;
    assert_true(write_shape("fan", 9000, "large"));
    otter_graph_view *view = view_of("large", NULL);
    calls_of_handlers = 0;
    (void)signal(SIGPIPE, on_signal);
    (void)signal(SIGXFSZ, on_signal);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    const otter_graph_status status = otter_graph_write(view, "json", "out/graph", NULL);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_refused(status, OTTER_GRAPH_FILE_ERROR, "too large");
    assert_int_equal(count_entries("out"), 0);
    shell("mkfifo pipe && (head -c 1 pipe >/dev/null &)");
    assert_refused(otter_graph_write(view, "dot", "pipe", NULL), OTTER_GRAPH_FILE_ERROR,
                   "Broken pipe");
    otter_graph_close_view(view);
    assert_int_equal(calls_of_handlers, 0);
    assert_int_equal(raise(SIGPIPE), 0);
    assert_int_equal(calls_of_handlers, 1);
    assert_true(signal(SIGPIPE, SIG_DFL) == on_signal);
    assert_true(signal(SIGXFSZ, SIG_DFL) == on_signal);
}

/* A report has fractions, and is made by several threads. */
static void the_callers_locale_and_rounding_change_nothing_and_stay(void **state)
{
    otter_graph_view *view = view_of(NESTED, NULL);
    assert_ok(otter_graph_write(view, "html", "plain", NULL));
    /* Most categories are left out, which localedef warns of. */
    shell("printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \"\"\\ngrouping -1\\nEND "
          "LC_NUMERIC\\n' >source;"
          "printf '<code_set_name> ASCII\\n<escape_char> /\\nCHARMAP\\n<U002C> /x2c\\nEND "
          "CHARMAP\\n' >map;"
          "localedef -c -f ./map -i ./source ./comma 2>/dev/null; test -f comma/LC_NUMERIC");
    setenv("LOCPATH", *state, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    unsetenv("LOCPATH");
    fesetround(FE_UPWARD);
    assert_ok(otter_graph_write(view, "html", "local", NULL));
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_NUMERIC, "C"));
    shell("cmp plain local");
    otter_graph_close_view(view);
}

typedef struct {
    otter_graph_trace *shared;
    uint64_t shared_span, own_span;
    char wrong_name[3];
    bool has_own_message;
} visitor;

static void *visit(void *data)
{
    visitor *self = data;
    otter_graph_trace *own = NULL;
    otter_graph_open(NESTED, NULL, &own);
    otter_graph_figure(self->shared, "span_ns", &self->shared_span);
    otter_graph_figure(own, "span_ns", &self->own_span);
    otter_graph_figure(own, self->wrong_name, &self->own_span);
    otter_graph_close(own);
    self->has_own_message = strstr(otter_graph_message(), self->wrong_name);
    return NULL;
}

static void threads_may_call_at_once(void **state)
{
    (void)state;
    otter_graph_trace *shared = NULL;
    assert_ok(otter_graph_open(NESTED, NULL, &shared));
    visitor visitors[6];
    pthread_t threads[OG_COUNT(visitors)];
    for (size_t i = 0; i < OG_COUNT(visitors); i++) {
        visitors[i] = (visitor){shared, .wrong_name = {(char)('a' + i), '!'}};
        assert_int_equal(pthread_create(&threads[i], NULL, visit, &visitors[i]), 0);
    }
    uint64_t span = 0;
    assert_ok(otter_graph_figure(shared, "span_ns", &span));
    for (size_t i = 0; i < OG_COUNT(visitors); i++) {
        pthread_join(threads[i], NULL);
        assert_true(span && visitors[i].shared_span == span && visitors[i].own_span == span);
        assert_true(visitors[i].has_own_message);
    }
    otter_graph_close(shared);
}

int main(void)
{
    igraph_set_attribute_table(&igraph_cattribute_table);
    const struct CMUnitTest tests[] = {
        IN_OWN_FOLDER(libotf2s_handler_keeps_its_data),
        IN_OWN_FOLDER(igraphs_handlers_and_table_stay_the_callers),
        IN_OWN_FOLDER(a_graph_is_the_callers_own),
        IN_OWN_FOLDER(a_picture_does_not_depend_on_the_heap),
        IN_OWN_FOLDER(packed_traces_leave_no_files_and_close_in_any_order),
        IN_OWN_FOLDER(a_traces_files_may_be_removed_once_it_is_open),
        IN_OWN_FOLDER(paths_start_from_the_present_working_folder),
        IN_OWN_FOLDER(a_path_may_name_any_descriptor_of_the_caller),
        IN_OWN_FOLDER(an_invalid_trace_has_only_its_diagnostics),
        IN_OWN_FOLDER(mistakes_in_opening_name_their_cure),
        IN_OWN_FOLDER(mistakes_in_asking_name_their_cure),
        IN_OWN_FOLDER(nothing_is_printed),
        IN_OWN_FOLDER(a_failed_write_raises_no_signal),
        IN_OWN_FOLDER(the_callers_locale_and_rounding_change_nothing_and_stay),
        IN_OWN_FOLDER(threads_may_call_at_once),
    };
    return cmocka_run_group_tests(tests, find_traces, NULL);
}
