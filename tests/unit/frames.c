/* What the frames of a collapsed view say of the nodes in them is true. */
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"
#include "view/fold/fold_names.h"

#include <glob.h>

enum {
    PROGRAMS = 40,
    MAX_FOLDS_OPENED = 12
};

static uint32_t scope_of(const og_view *view, uint32_t node)
{
    return og_get_index(&view->forest->scope, node);
}

/* A node has a member for each iteration of each frame around it, unless iterations may skip it,
 * and no more than its siblings explain. */
static void check_iterations(const og_view *view, uint32_t node, bool may_skip, const char *name)
{
    uint64_t least = 1;
    uint64_t most = 1;
    for (uint32_t at = scope_of(view, node); at != OG_NONE; at = view->frames->items[at].parent) {
        const og_frame *scope = &view->frames->items[at];
        if (scope->kind == OG_FRAME_LOOP) {
            least *= scope->min_times;
            most *= scope->times;
        }
    }
    for (uint32_t at = node; at != OG_NONE; at = og_up_of(view->forest, at))
        if (og_begins_strand(view->forest, at))
            most *= og_summary_of(view, at).times;
    const uint64_t count = og_summary_of(view, node).count;
    if ((count < least && !may_skip) || count > most)
        fail_msg("%s, %s: node %u has %u members, where its frames say %u to %u", name,
                 view->recipe, node, (unsigned)count, (unsigned)least, (unsigned)most);
}

/* The frame of a process holds nodes of no more processes than it says. */
static void check_processes(const og_view *view, const char *name)
{
    const og_dag *dag = view->dag;
    const og_view_chain stages = og_view_chain_of(view);
    og_id_map seen = {0};
    uint32_t *counts = og_alloc(view->frames->count, sizeof *counts);
    for (uint32_t member = 0; member < og_node_count(&dag->forest); member++) {
        const uint32_t node = og_node_in_view(&stages, member);
        if (node == OG_NONE || og_kind_of(view->forest, node) == OG_NODE_JOIN_POINT)
            continue;
        const uint64_t process = og_process_of(dag, member);
        for (uint32_t at = scope_of(view, node); at != OG_NONE;
             at = view->frames->items[at].parent) {
            const og_frame *scope = &view->frames->items[at];
            if (scope->kind == OG_FRAME_PROCESS &&
                og_id_map_intern(&seen, process << 32 | at, member) == member &&
                ++counts[at] > scope->times)
                fail_msg("%s, %s: the frame of process %u holds more than %u", name, view->recipe,
                         scope->process, scope->times);
        }
    }
    free(counts);
    og_id_map_free(&seen);
    free((void *)stages.items);
}

static void check_views_of(og_view *selected, const char *name)
{
    static const og_view_kind kinds[] = {OG_VIEW_GRAPH, OG_VIEW_TREE, OG_VIEW_DEPENDENCES};
    for (size_t i = 0; i < OG_COUNT(kinds); i++) {
        for (og_collapsing how = OG_COLLAPSE_SIBLINGS; how < OG_COLLAPSING_COUNT; how++) {
            og_view *view =
                og_make_view(selected, &(og_view_request){.kind = kinds[i], .collapsing = how});
            check_processes(view, name);
            /* The stronger ways have the first rank's counts, or none. */
            for (uint32_t node = 0; how <= OG_COLLAPSE_LOOSELY && node < og_view_size(view); node++)
                check_iterations(view, node, how == OG_COLLAPSE_LOOSELY, name);
            og_view_free(view);
        }
    }
}

static void check_trace(const char *path)
{
    loaded trace = load(path);
    og_view *whole = trace.graph.view;
    if (whole) {
        check_views_of(whole, path);
        og_view *view = og_make_view(whole, &(og_view_request){.collapsing = OG_COLLAPSE_LOOSELY});
        for (uint32_t node = 0; node < og_view_size(view);
             node += 1 + og_view_size(view) / MAX_FOLDS_OPENED) {
            og_writer name = {0};
            og_put_fold_name(&name, view, node);
            og_view *opened = NULL;
            assert_null(og_open_fold(&opened, whole, og_writer_text(&name)));
            check_views_of(opened, path);
            og_view_free(opened);
            og_writer_finish(&name);
        }
        og_view_free(view);
    }
    loaded_free(&trace);
}

static void frames_of_random_programs_are_true(void **state)
{
    (void)state;
    const trace_form forms[] = {FORM_OTTER_02, FORM_OTTER_SERIAL, FORM_GRAPH_2024};
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        const trace_form form = forms[seed % OG_COUNT(forms)];
        char *folder = make_folder();
        write_random_trace(folder, form, seed);
        check_trace(folder);
        remove_folder(folder);
    }
}

static void frames_of_traces_at_hand_are_true(void **state)
{
    (void)state;
    char *pattern = og_format("%s/*/", getenv("OG_TEST_TRACES"));
    glob_t folders;
    assert_int_equal(glob(pattern, 0, NULL, &folders), 0);
    for (size_t i = 0; i < folders.gl_pathc; i++)
        check_trace(folders.gl_pathv[i]);
    globfree(&folders);
    free(pattern);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(frames_of_random_programs_are_true),
                                       cmocka_unit_test(frames_of_traces_at_hand_are_true)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
