/* Graphviz and igraph read back what is written. */
#include "graph_checks.h"
#include "layout/isolate.h"
#include "tracers.h"
#include "unit.h"

#include <cgraph.h>
#include <igraph.h>
#include <signal.h>

static const char *const hard_labels[] = {
    "solve<std::vector<double>>(a && b)",
    "say \"hi\"",
    "</script><b>bold</b> ]]>",
    "<html>x",
    "Größe ∂u/∂t",
    "node",
    "&amp;",
};

static char *long_label(void)
{
    enum {
        LENGTH = 40000
    };
    return memset(og_alloc(LENGTH + 1, 1), '"', LENGTH);
}

static loaded load_hard_labels(const char *folder)
{
    annotator run = annotate_root(folder);
    char *longest = long_label();
    uint64_t task = (1ULL << 63) + 1;
    for (size_t i = 0; i < OG_COUNT(hard_labels); i++)
        annotate_create(&run, 0, task++, hard_labels[i], 0);
    annotate_create(&run, 0, task++, longest, 0);
    annotate_create(&run, 0, task++, "C:\\New\\", 0);
    annotate_create(&run, 0, task++, "caf\xE9\x1B\n", 0);
    annotate_finish(&run);
    free(longest);
    return load(folder);
}

static Agraph_t *read_dot(const loaded *trace)
{
    const plain_graph *graph = &trace->graph;
    char *text = convert_to(trace, "dot", (og_view_request){0}, (og_style_options){0});
    Agraph_t *read = agmemread(text);
    free(text);
    assert_non_null(read);
    assert_int_equal(agnnodes(read), graph->nodes.count);
    assert_int_equal(agnedges(read), graph->edges.count);
    return read;
}

static const char *dot_value(Agraph_t *read, size_t node, const char *attribute)
{
    char *name = og_format("n%zu", node);
    const char *value = agget(agnode(read, name, 0), (char *)attribute);
    free(name);
    return value;
}

static igraph_t read_graphml(const loaded *trace)
{
    const plain_graph *graph = &trace->graph;
    char *text = convert_to(trace, "graphml", (og_view_request){0}, (og_style_options){0});
    FILE *stream = fmemopen(text, strlen(text), "r");
    igraph_t read;
    igraph_set_attribute_table(&igraph_cattribute_table);
    assert_int_equal(igraph_read_graph_graphml(&read, stream, 0), IGRAPH_SUCCESS);
    assert_int_equal(fclose(stream), 0);
    free(text);
    assert_int_equal(igraph_vcount(&read), graph->nodes.count);
    assert_int_equal(igraph_ecount(&read), graph->edges.count);
    return read;
}

/* The initial task's two nodes come first. */
enum {
    FIRST_TASK = 2,
    AFTER_HARD = FIRST_TASK + OG_COUNT(hard_labels)
};

static void dot_keeps_text_and_ids(void **state)
{
    loaded trace = load_hard_labels(*state);
    Agraph_t *read = read_dot(&trace);
    for (size_t i = 0; i < OG_COUNT(hard_labels); i++)
        assert_string_equal(dot_value(read, FIRST_TASK + i, "construct"), hard_labels[i]);
    char *longest = long_label();
    assert_string_equal(dot_value(read, AFTER_HARD, "task_label"), longest);
    assert_in_range(strlen(dot_value(read, AFTER_HARD, "label")), 30, 80);
    assert_string_equal(dot_value(read, AFTER_HARD + 1, "task_label"), "C:\\\\New\\\\");
    assert_string_equal(dot_value(read, FIRST_TASK, "task"), "9223372036854775809");
    free(longest);
    agclose(read);
    loaded_free(&trace);
}

static void graphml_keeps_text_and_ids(void **state)
{
    loaded trace = load_hard_labels(*state);
    igraph_t read = read_graphml(&trace);
    for (size_t i = 0; i < OG_COUNT(hard_labels); i++)
        assert_string_equal(VAS(&read, "construct", FIRST_TASK + i), hard_labels[i]);
    assert_string_equal(VAS(&read, "task_label", AFTER_HARD + 1), "C:\\New\\");
    assert_string_equal(VAS(&read, "task_label", AFTER_HARD + 2), "caf\\xE9\\x1B\n");
    assert_string_equal(VAS(&read, "task", FIRST_TASK), "9223372036854775809");
    igraph_destroy(&read);
    loaded_free(&trace);
}

static void both_formats_hold_the_same_graph(void **state)
{
    (void)state;
    for (trace_form form = 0; form < FORM_COUNT; form++) {
        char *folder = make_folder();
        program code = random_program(form + 1, form_features[form]);
        execution result = random_run(&code, 1);
        write_run(folder, form, &code, &result);
        loaded trace = load(folder);
        Agraph_t *dot = read_dot(&trace);
        igraph_t graphml = read_graphml(&trace);
        for (uint32_t n = 0; n < trace.graph.nodes.count; n++) {
            const og_node *node = &trace.graph.nodes.items[n].node;
            assert_string_equal(dot_value(dot, n, "kind"), og_node_kinds[node->kind].name);
            assert_string_equal(VAS(&graphml, "kind", n), og_node_kinds[node->kind].name);
            assert_int_equal(strtoull(dot_value(dot, n, "work_ns"), NULL, 10), node->work_ns);
            assert_int_equal((uint64_t)VAN(&graphml, "work_ns", n), node->work_ns);
        }
        for (uint32_t e = 0; e < trace.graph.edges.count; e++) {
            const og_view_edge *edge = &trace.graph.edges.items[e];
            assert_int_equal(IGRAPH_FROM(&graphml, e), edge->from);
            assert_int_equal(IGRAPH_TO(&graphml, e), edge->to);
            assert_string_equal(EAS(&graphml, "kind", e), og_edge_kinds[edge->kind].name);
        }
        igraph_destroy(&graphml);
        agclose(dot);
        loaded_free(&trace);
        run_free(&result);
        program_free(&code);
        remove_folder(folder);
    }
}

static bool raise_hangup(const void *data, og_writer *result)
{
    (void)data, (void)result;
    return raise(SIGHUP) == 0;
}

static void a_signal_that_is_ignored_ends_no_drawing(void **state)
{
    (void)state;
    for (int is_ignored = 1; is_ignored >= 0; is_ignored--) {
        (void)signal(SIGHUP, is_ignored ? SIG_IGN : SIG_DFL);
        og_isolated_job job = {.work = raise_hangup};
        og_run_isolated(&job, 1, 0);
        assert_int_equal(job.outcome, is_ignored ? OG_DRAWN : OG_DRAWING_FAILED);
        og_writer_finish(&job.result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(dot_keeps_text_and_ids),
        IN_FOLDER(graphml_keeps_text_and_ids),
        cmocka_unit_test(a_signal_that_is_ignored_ends_no_drawing),
        cmocka_unit_test(both_formats_hold_the_same_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
