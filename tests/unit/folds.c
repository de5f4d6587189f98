/* Opening every fold of a graph, and theirs in turn, comes to each node once. */
#include "graph_checks.h"
#include "shapes.h"
#include "tracers.h"
#include "unit.h"
#include "view/fold/fold_names.h"

enum {
    PROGRAMS = 30,
    BUDGET = 12
};

typedef struct {
    const loaded *trace;
    og_view_request request;
    uint32_t *times_found; /* by node of the DAG */
    og_strings unopened;
} explorer;

static size_t count_view_edges(const og_view *view)
{
    size_t count = 0;
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);)
        count += edge.count;
    return count;
}

/* It has every edge between two of its nodes, and no other. */
static void assert_order_is_kept(const plain_graph *whole, const og_view *opened)
{
    size_t inner = 0;
    OG_EACH (edge, whole->edges)
        inner += og_get_index(&opened->node_of, edge->from) != OG_NONE &&
                 og_get_index(&opened->node_of, edge->to) != OG_NONE;
    assert_int_equal(count_view_edges(opened), inner);
}

static og_view *open_fold(const explorer *self, const char *name)
{
    og_view *opened = NULL;
    assert_null(og_open_fold(&opened, self->trace->graph.view, name));
    return opened;
}

static void list_nodes(explorer *self, og_view *shown)
{
    og_view *view = og_make_view(shown, &self->request);
    assert_in_range(og_view_size(view), 1, BUDGET);
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const og_view_node each = og_view_node_at(view, node);
        const og_ranges members = og_members_of(view, node);
        og_writer name = {0};
        og_put_fold_name(&name, view, node);
        og_view *opened = og_can_be_opened(&each) ? open_fold(self, og_writer_text(&name)) : NULL;
        uint32_t count = 0;
        OG_EACH (range, members) {
            for (uint32_t member = range->first; member < range->end; member++, count++) {
                if (opened)
                    assert_int_equal(og_get_index(&opened->node_of, member), count);
                else
                    self->times_found[member]++;
            }
        }
        if (opened) {
            assert_int_equal(og_view_size(opened), count);
            assert_true(count < og_view_size(shown));
            assert_order_is_kept(&self->trace->graph, opened);
            OG_PUSH(self->unopened, og_copy(og_writer_text(&name)));
        }
        og_view_free(opened);
        og_writer_finish(&name);
        free(members.items);
    }
    og_view_free(view);
}

static void open_all(const char *folder, og_view_request request)
{
    loaded trace = load(folder);
    /* With a line of its own for each task, nothing would merge. */
    OG_EACH (site, trace.run->dag.names.sites)
        site->line %= 2;
    explorer self = {&trace, request,
                     .times_found = og_alloc(trace.graph.nodes.count, sizeof(uint32_t))};
    self.request.max_nodes = BUDGET;
    list_nodes(&self, trace.graph.view);
    for (size_t i = 0; i < self.unopened.count; i++) {
        self.request.fold = self.unopened.items[i];
        og_view *opened = open_fold(&self, self.request.fold);
        list_nodes(&self, opened);
        og_view_free(opened);
    }
    for (size_t node = 0; node < trace.graph.nodes.count; node++)
        assert_int_equal(self.times_found[node], 1);
    og_strings_free(&self.unopened);
    free(self.times_found);
    loaded_free(&trace);
}

static void folds_of_random_programs_open(void **state)
{
    (void)state;
    const trace_form forms[] = {FORM_OTTER_02, FORM_OTTER_SERIAL, FORM_GRAPH_2024};
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        const trace_form form = forms[seed % OG_COUNT(forms)];
        char *folder = make_folder();
        write_random_trace(folder, form, seed);
        open_all(folder, (og_view_request){.collapsing = seed % OG_COLLAPSING_COUNT,
                                           .depth = seed % 5 == 0});
        open_all(folder, (og_view_request){.kind = OG_VIEW_TREE});
        remove_folder(folder);
    }
}

static void folds_of_regular_shapes_open(void **state)
{
    (void)state;
    static const char *const shapes[] = {"fan", "chain", "recursion", "stencil", "processes"};
    for (size_t i = 0; i < OG_COUNT(shapes); i++) {
        char *folder = make_folder();
        assert_true(write_shape(shapes[i], 100, folder));
        open_all(folder, (og_view_request){0});
        remove_folder(folder);
    }
}

static void any_other_name_is_refused(void **state)
{
    assert_true(write_shape("recursion", 60, *state));
    loaded trace = load(*state);
    dice random = dice_from(1);
    static const char letters[] = "TKQCSDRXFPNNNZ012239z";
    for (int tries = 0; tries < 3000; tries++) {
        char name[16] = {0};
        for (uint32_t i = roll(&random, sizeof name - 1); i-- > 0;)
            name[i] = letters[roll(&random, sizeof letters - 1)];
        name[strlen(name)] = '!';
        og_view *opened = NULL;
        char *message = og_open_fold(&opened, trace.graph.view, name);
        assert_non_null(message);
        free(message);
    }
    loaded_free(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_of_random_programs_open),
        cmocka_unit_test(folds_of_regular_shapes_open),
        IN_FOLDER(any_other_name_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
