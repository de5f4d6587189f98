/* The library when the n-th allocation fails, in the caller's process or in a worker, for many n.
 * OG_TEST_FAILURES sets how many. */
#include "api_unit.h"
#include "base/hash.h"
#include "base/text.h"
#include "failing_worker.h"
#include "scarce_memory.h"
#include "shapes.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "libotter-graph"
#define HELPER "otter-graph-helper"

enum {
    USUAL_FAILURES = 16
};

/* A use of the library from opening to closing, which stops at its first failure. */
typedef struct {
    const char *path;
    const char *const *view;
    const char *format; /* or NULL for an igraph_t */
    bool seeks_findings;
    otter_graph_status status; /* with enough memory */
} use;

typedef struct {
    otter_graph_status status;
    uint64_t digest; /* of all that it gave */
} outcome;

static uint64_t add_text(uint64_t digest, const char *text)
{
    return og_hash(digest, og_hash_text(text, false));
}

static otter_graph_status add_table(uint64_t *digest, otter_graph_trace *trace, const char *name)
{
    const otter_graph_table *table = NULL;
    const otter_graph_status status = otter_graph_list(trace, name, &table);
    for (size_t row = 0; row < otter_graph_rows(table); row++)
        *digest = add_text(*digest, otter_graph_text(table, row, "message"));
    return status;
}

static otter_graph_status add_graph(uint64_t *digest, const otter_graph_view *view)
{
    igraph_t graph;
    const otter_graph_status status = otter_graph_to_igraph(view, NULL, &graph);
    if (status != OTTER_GRAPH_OK)
        return status;
    for (igraph_integer_t i = 0; i < igraph_vcount(&graph); i++)
        *digest = og_hash(add_text(*digest, VAS(&graph, "label", i)),
                          (uint64_t)VAN(&graph, "work_ns", i));
    for (igraph_integer_t i = 0; i < igraph_ecount(&graph); i++)
        *digest =
            og_hash(add_text(*digest, EAS(&graph, "kind", i)), (uint64_t)IGRAPH_TO(&graph, i));
    igraph_destroy(&graph);
    return status;
}

static otter_graph_status add_file(uint64_t *digest, const otter_graph_view *view,
                                   const char *format)
{
    const otter_graph_status status = otter_graph_write(view, format, "out/graph", NULL);
    const int file = open("out/graph", O_RDONLY);
    assert_int_equal(file >= 0, status == OTTER_GRAPH_OK);
    if (file < 0)
        return status;
    uint64_t words[512] = {0};
    while (read(file, words, sizeof words) > 0)
        for (size_t i = 0; i < OG_COUNT(words); i++)
            *digest = og_hash(*digest, words[i]);
    close(file);
    unlink("out/graph");
    return status;
}

static outcome use_open_trace(const use *given, otter_graph_trace *trace)
{
    outcome result = {0};
    otter_graph_view *view = NULL;
    result.status = otter_graph_figure(trace, "span_ns", &result.digest);
    if (!result.status && given->seeks_findings)
        result.status = add_table(&result.digest, trace, "findings");
    if (!result.status)
        result.status = otter_graph_choose_view(trace, given->view, &view);
    if (!result.status && given->format)
        result.status = add_file(&result.digest, view, given->format);
    else if (!result.status)
        result.status = add_graph(&result.digest, view);
    otter_graph_close_view(view);
    return result;
}

static otter_graph_status open_on_threads(const use *given, otter_graph_trace **trace)
{
    return otter_graph_open(given->path, OPTIONS("jobs=4"), trace);
}

static outcome go_through(const use *given)
{
    otter_graph_trace *trace = NULL;
    outcome result = {.status = open_on_threads(given, &trace)};
    if (!result.status)
        result = use_open_trace(given, trace);
    if (result.status != OTTER_GRAPH_OUT_OF_MEMORY &&
        add_table(&result.digest, trace, "diagnostics") == OTTER_GRAPH_OUT_OF_MEMORY)
        result.status = OTTER_GRAPH_OUT_OF_MEMORY;
    otter_graph_close(trace);
    return result;
}

static size_t count_descriptors(void)
{
    return count_entries("/proc/self/fd");
}

static void assert_nothing_is_left(size_t descriptors_before)
{
    assert_int_equal(count_descriptors(), descriptors_before);
    assert_int_equal(count_entries("scratch"), 0);
    assert_int_equal(count_entries("out"), 0);
}

static size_t stride_for(size_t allocations)
{
    uint64_t failures = is_malloc_sanitized ? USUAL_FAILURES / 2 : USUAL_FAILURES;
    const char *asked = getenv("OG_TEST_FAILURES");
    assert_true(!asked || (og_parse_number(asked, &failures) && failures));
    return allocations / failures + 1;
}

static void assert_same(outcome found, outcome expected)
{
    assert_int_equal(found.status, expected.status);
    assert_int_equal(found.digest, expected.digest);
}

/* For a library that may leak its own memory. */
static void try_in_child(bool (*succeeds)(const void *data), const void *data)
{
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the tests */
        _exit(!succeeds(data));
    }
    int ending = -1;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

typedef struct {
    const use *given;
    outcome expected;
    shortage planned;
    size_t spare_bytes; /* under a real limit */
    size_t *refusals;   /* shared with children */
} trial;

/* A result must be right, or else be refused. */
static bool is_sound(const trial *self, outcome found)
{
    *self->refusals += found.status == OTTER_GRAPH_OUT_OF_MEMORY;
    return found.status == OTTER_GRAPH_OUT_OF_MEMORY ||
           (found.status == self->expected.status && found.digest == self->expected.digest);
}

static bool survives_shortage(const void *data)
{
    const trial *self = data;
    begin_shortage(self->planned);
    const outcome found = go_through(self->given);
    end_shortage();
    const size_t leaked = count_leaked_blocks();
    if (!leaked && is_sound(self, found))
        return true;
    print_error("allocation %zu of %s: status %d, %zu blocks leak\n", self->planned.failing,
                self->planned.library, found.status, leaked);
    return false;
}

static size_t *new_shared_counter(void)
{
    size_t *counter =
        mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(counter != MAP_FAILED);
    return counter;
}

static void fail_in_caller(shortage planned, use given)
{
    /* This one stays open meanwhile, and must come to no harm. */
    otter_graph_trace *other = NULL;
    assert_int_equal(open_on_threads(&given, &other), given.status);
    const outcome expected_of_other = use_open_trace(&given, other);
    const size_t before = count_descriptors();

    begin_shortage(planned);
    trial each = {&given, go_through(&given), planned, .refusals = new_shared_counter()};
    const size_t allocations = end_shortage();
    count_leaked_blocks();
    assert_int_equal(each.expected.status, given.status);

    size_t tried = 0;
    for (size_t n = 1; n <= allocations; n += stride_for(allocations), tried++) {
        each.planned.failing = n;
        each.planned.is_lasting = tried % 2;
        if (planned.owner)
            try_in_child(survives_shortage, &each);
        else
            assert_true(survives_shortage(&each));
        assert_nothing_is_left(before);
    }
    print_message("%zu of %zu allocations of %s failed in turn\n", tried, allocations,
                  planned.library);
    assert_true(*each.refusals > tried / 2);
    assert_same(use_open_trace(&given, other), expected_of_other);
    otter_graph_close(other);
}

/* Preloads failing_worker.c into the helper that the returned trace starts. */
static otter_graph_trace *open_with_plan(const use *given, worker_plan **plan)
{
    /* A sanitizer's malloc would come before the module's. */
    if (is_malloc_sanitized)
        skip();
    const int file = open("plan", O_CREAT | O_TRUNC | O_RDWR, 0600);
    assert_int_equal(ftruncate(file, sizeof **plan), 0);
    *plan = mmap(NULL, sizeof **plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert_true(*plan != MAP_FAILED);
    close(file);
    setenv(WORKER_PLAN_VARIABLE, "plan", true);
    setenv("LD_PRELOAD", OG_FAILING_WORKER, true);
    otter_graph_trace *trace = NULL;
    const otter_graph_status status = open_on_threads(given, &trace);
    unsetenv("LD_PRELOAD");
    assert_int_equal(status, given->status);
    return trace;
}

static void fail_in_workers(const char *library, use given)
{
    /* This one shares the helper meanwhile, and must come to no harm. */
    worker_plan *plan = NULL;
    otter_graph_trace *other = open_with_plan(&given, &plan);
    const outcome expected_of_other = use_open_trace(&given, other);
    const size_t before = count_descriptors();

    (void)snprintf(plan->library, sizeof plan->library, "%s", library);
    size_t refusals = 0;
    const trial each = {&given, go_through(&given), .refusals = &refusals};
    const size_t allocations = plan->counted;
    assert_int_equal(each.expected.status, given.status);

    size_t tried = 0;
    for (size_t n = 1; n <= allocations; n += stride_for(allocations), tried++) {
        plan->counted = 0;
        plan->failing = n;
        plan->is_lasting = tried % 2;
        const outcome found = go_through(&given);
        if (!is_sound(&each, found))
            fail_msg("allocation %zu of %s: status %d, %s", n, library, found.status,
                     otter_graph_message());
        assert_nothing_is_left(before);
    }
    print_message("%zu of %zu allocations of %s failed in turn\n", tried, allocations, library);
    assert_true(refusals > tried / 2);
    plan->failing = 0;
    assert_same(use_open_trace(&given, other), expected_of_other);
    otter_graph_close(other);
    assert_no_child();
}

/* The same trace must answer in full after each call that has failed, though its files are gone. */
static void a_handle_outlives_its_failures(void **state)
{
    (void)state;
    shell("cp -r traces/otter-0.2-timed run");
    const use given = {"run", OPTIONS("depth=1"), .seeks_findings = true};
    const outcome expected = go_through(&given);
    worker_plan *plan = NULL;
    otter_graph_trace *trace = open_with_plan(&given, &plan);
    shell("rm -r run");
    outcome found = {.status = OTTER_GRAPH_OUT_OF_MEMORY};
    size_t tried = 0;
    for (size_t n = 1; found.status == OTTER_GRAPH_OUT_OF_MEMORY; n += n / 8 + 1, tried++) {
        *plan = (worker_plan){HELPER, .failing = n, .is_lasting = true};
        begin_shortage((shortage){LIBRARY, .failing = tried % 2 * n, .is_lasting = true});
        found = use_open_trace(&given, trace);
        end_shortage();
        count_leaked_blocks();
        if (found.status == OTTER_GRAPH_OUT_OF_MEMORY)
            assert_non_null(strstr(otter_graph_message(), "out of memory"));
    }
    assert_true(tried > 20);
    assert_ok(add_table(&found.digest, trace, "diagnostics"));
    assert_same(found, expected);
    otter_graph_close(trace);
}

static void a_bug_is_returned_and_ends_nothing(void **state)
{
    (void)state;
    worker_plan *plan = NULL;
    otter_graph_trace *trace = open_with_plan(&(use){.path = NESTED}, &plan);
    uint64_t span = 0;
    *plan = (worker_plan){HELPER, .failing = 9, .is_bug = true};
    assert_refused(otter_graph_figure(trace, "span_ns", &span), OTTER_GRAPH_INTERNAL_ERROR,
                   "internal error (" PLANTED_BUG "); please report");
    assert_ok(otter_graph_figure(trace, "span_ns", &span));
    otter_graph_close(trace);
}

/* Takes all that the limit and the heap allow, and gives `spare_bytes` back. */
static bool survives_limit(const void *data)
{
    const trial *self = data;
    char text[64] = "";
    const int file = open("/proc/self/statm", O_RDONLY);
    if (file < 0 || read(file, text, sizeof text - 1) <= 0)
        return false;
    close(file);
    struct rlimit limit = {strtoul(text, NULL, 10) * (size_t)getpagesize(), RLIM_INFINITY};
    limit.rlim_max = limit.rlim_cur + self->spare_bytes;
    if (setrlimit(RLIMIT_AS, &limit) != 0)
        return false;
    static void *volatile ballast;
    while ((ballast = malloc(4096))) {
    }
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_AS, &limit) == 0 && is_sound(self, go_through(self->given));
}

static void reading_and_folding_give_all_back(void **state)
{
    (void)state;
    fail_in_workers(HELPER, (use){"traces/otter-0.2-depend", .view = OPTIONS("collapse")});
    fail_in_workers(HELPER,
                    (use){"traces/scorep-8.4-ompt-mpi-tasks", .view = OPTIONS("max-nodes=20")});
}

static void findings_give_all_back(void **state)
{
    (void)state;
    fail_in_workers(HELPER,
                    (use){"traces/record-format-2-mpi", .format = "json", .seeks_findings = true});
    fail_in_workers(HELPER,
                    (use){"traces/otter-0.2-timed", .format = "perfetto", .seeks_findings = true});
}

/* Its chunks are read, and its text is made, by threads that wait for each other. */
static void threads_of_a_large_trace_all_stop(void **state)
{
    (void)state;
    assert_true(write_shape("fan", 9000, "large"));
    fail_in_workers(HELPER, (use){"large", .format = "dot"});
}

static void a_packed_trace_leaves_no_folder(void **state)
{
    (void)state;
    shell("tar czf packed.tgz -C traces/ scorep-9.0-ompt-timed");
    fail_in_workers(HELPER, (use){"packed.tgz", .view = OPTIONS("view=tree")});
}

static void a_damaged_trace_leaves_no_folder(void **state)
{
    (void)state;
    shell("cp -r traces/otter-0.2-nested damaged && rm damaged/*.otf2");
    fail_in_workers(HELPER, (use){"damaged", .status = OTTER_GRAPH_INVALID_TRACE});
}

static void a_recording_is_finished_or_left_alone(void **state)
{
    (void)state;
    if (!OG_HAS_LIBDW)
        skip();
    shell("tar cf journal.tar -C traces/../recordings format-2-journal");
    fail_in_workers(HELPER, (use){"journal.tar", .format = "dot"});
}

static void drawing_leaves_no_child(void **state)
{
    (void)state;
    fail_in_workers(HELPER, (use){"traces/otter-0.2-nested", .format = "graphmlz"});
    fail_in_workers(HELPER, (use){"traces/otter-0.2-nested", .format = "html"});
}

static void the_callers_process_may_run_out(void **state)
{
    (void)state;
    const use graph = {"traces/otter-0.2-timed", OPTIONS("collapse"), .seeks_findings = true};
    fail_in_caller((shortage){.library = LIBRARY}, graph);
    fail_in_caller((shortage){.library = LIBRARY}, (use){NESTED, .format = "json"});
    fail_in_caller((shortage){"libigraph", .owner = LIBRARY}, graph);
}

static void igraph_may_run_out_in_a_worker(void **state)
{
    (void)state;
    fail_in_workers("libigraph", (use){"traces/otter-0.2-depend", .view = OPTIONS("collapse")});
}

/* Debian has its own name for it. */
static const char *name_of_libotf2(void)
{
    Dl_info found = {0};
    assert_true(dladdr(OTF2_Error_GetName(OTF2_SUCCESS), &found));
    return found.dli_fname;
}

static void libotf2_may_run_out(void **state)
{
    (void)state;
    fail_in_workers(name_of_libotf2(), (use){"traces/scorep-8.4-ompt-mpi-tasks", .format = "json"});
}

static void decompressors_and_libc_may_run_out(void **state)
{
    (void)state;
    shell("tar czf packed.tgz -C traces/ scorep-9.0-ompt-timed");
    fail_in_workers("libz.", (use){"packed.tgz", .format = "graphmlz"});
    fail_in_workers("libc.", (use){"packed.tgz", .format = "json"});
    fail_in_workers("libarchive", (use){"packed.tgz", .format = "json"});
    shell("tar cJf packed.txz -C traces/ scorep-9.0-ompt-timed");
    fail_in_workers("liblzma", (use){"packed.txz", .format = "json"});
}

/* As under "ulimit -v", where the allocation that fails may be any library's. */
static void a_real_limit_ends_nothing(void **state)
{
    (void)state;
    if (is_malloc_sanitized)
        skip();
    shell("tar cJf packed.txz -C traces/ scorep-9.0-ompt-timed");
    const use given = {"packed.txz", OPTIONS("collapse"), .seeks_findings = true};
    trial each = {&given, go_through(&given), .refusals = new_shared_counter()};
    const size_t before = count_descriptors();
    size_t tried = 0;
    const size_t enough = 256 << 20;
    for (size_t room = 0; room < enough; room += stride_for(enough), tried++) {
        each.spare_bytes = room;
        try_in_child(survives_limit, &each);
        assert_nothing_is_left(before);
    }
    assert_in_range(*each.refusals, 1, tried - 1);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    igraph_set_attribute_table(&igraph_cattribute_table);
    const struct CMUnitTest tests[] = {
        IN_OWN_FOLDER(reading_and_folding_give_all_back),
        IN_OWN_FOLDER(findings_give_all_back),
        IN_OWN_FOLDER(threads_of_a_large_trace_all_stop),
        IN_OWN_FOLDER(a_packed_trace_leaves_no_folder),
        IN_OWN_FOLDER(a_damaged_trace_leaves_no_folder),
        IN_OWN_FOLDER(a_recording_is_finished_or_left_alone),
        IN_OWN_FOLDER(drawing_leaves_no_child),
        IN_OWN_FOLDER(a_handle_outlives_its_failures),
        IN_OWN_FOLDER(a_real_limit_ends_nothing),
        IN_OWN_FOLDER(a_bug_is_returned_and_ends_nothing),
        IN_OWN_FOLDER(the_callers_process_may_run_out),
        IN_OWN_FOLDER(igraph_may_run_out_in_a_worker),
        IN_OWN_FOLDER(libotf2_may_run_out),
        IN_OWN_FOLDER(decompressors_and_libc_may_run_out),
    };
    return cmocka_run_group_tests(tests, find_traces, NULL);
}
