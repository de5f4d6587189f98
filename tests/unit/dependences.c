/* Depend clauses, as the recorder writes them, against the rules of OpenMP. */
#include "graph_checks.h"
#include "journal/record_format.h"
#include "program.h"
#include "unit.h"

enum {
    ADDRESSES = 3,
    UNNAMED = OG_DEPEND_TYPE_COUNT,
    MAX_DIRECT_EDGES = 1000
};

/* A task, or a taskwait with depend clauses. */
typedef struct {
    bool is_wait;
    uint8_t types[ADDRESSES];
} sibling;

typedef OG_ARRAY(sibling) siblings;

static void add_siblings(siblings *all, size_t count, sibling each)
{
    for (size_t i = 0; i < count; i++)
        OG_PUSH(*all, each);
}

static sibling naming(og_depend_type type)
{
    return (sibling){false, {type, UNNAMED, UNNAMED}};
}

/* A task's source line is its place plus one. */
static void write_sibling(archive *out, const sibling *each, uint32_t place)
{
    OTF2_EvtWriter *events = archive_events(out, 0);
    const uint64_t time = 100 * (uint64_t)place;
    const uint32_t region =
        each->is_wait
            ? archive_add_region(out, "!$omp taskwait depend", OTF2_REGION_ROLE_TASK_WAIT, "", 0)
            : archive_add_region(out, "task", OTF2_REGION_ROLE_TASK_CREATE, "a.c", place + 1);
    OTF2_EvtWriter_Enter(events, NULL, time, region);
    if (!each->is_wait)
        OTF2_EvtWriter_ThreadTaskCreate(events, NULL, time, OTF2_UNDEFINED_COMM, 0, place + 1);
    for (uint64_t address = 0; address < ADDRESSES; address++)
        if (each->types[address] != UNNAMED)
            OTF2_EvtWriter_ParameterUnsignedInt(events, NULL, time, each->types[address],
                                                0x7ffc0000 + 8 * address);
    OTF2_EvtWriter_Leave(events, NULL, time, region);
    if (each->is_wait)
        return;
    OTF2_EvtWriter_ThreadTaskSwitch(events, NULL, time + 10, OTF2_UNDEFINED_COMM, 0, place + 1);
    OTF2_EvtWriter_ThreadTaskComplete(events, NULL, time + 90, OTF2_UNDEFINED_COMM, 0, place + 1);
}

static loaded load_siblings(const siblings *all)
{
    char *folder = make_folder();
    archive *out = archive_open(folder);
    OTF2_Archive_SetProperty(out->otf2, OG_RECORD_VERSION_PROPERTY, "1", true);
    for (uint32_t type = 0; type < OG_DEPEND_TYPE_COUNT; type++)
        OTF2_GlobalDefWriter_WriteParameter(out->definitions, type, 0, OTF2_PARAMETER_TYPE_UINT64);
    for (uint32_t place = 0; place < all->count; place++)
        write_sibling(out, &all->items[place], place);
    archive_close(out);
    const loaded trace = load(folder);
    remove_folder(folder);
    assert_string_equal(codes_of(&trace), "no-parallel-region");
    assert_null(shape_fault(&trace.graph));
    return trace;
}

static bool conflict(const sibling *a, const sibling *b)
{
    for (size_t address = 0; address < ADDRESSES; address++)
        if (a->types[address] != UNNAMED && b->types[address] != UNNAMED &&
            (a->types[address] != b->types[address] || a->types[address] == OG_DEPEND_OUT))
            return true;
    return false;
}

/* Whether sibling a must end before b starts is at [a * count + b]. */
static bool *order_by_brute_force(const siblings *all)
{
    const size_t count = all->count;
    bool *precedes = og_alloc(count * count, sizeof *precedes);
    for (size_t a = count; a-- > 0;)
        for (size_t via = a + 1; via < count; via++)
            if (all->items[a].is_wait || conflict(&all->items[a], &all->items[via]))
                for (size_t b = via; b < count; b++)
                    precedes[a * count + b] |= b == via || precedes[via * count + b];
    return precedes;
}

static void assert_paths_are_the_order(const siblings *all, const plain_graph *graph)
{
    bool *precedes = order_by_brute_force(all);
    bool *leads = paths_of(graph);
    const og_names *names = &graph->view->dag->names;
    for (size_t a = 0; a < graph->nodes.count; a++) {
        for (size_t b = 0; b < graph->nodes.count; b++) {
            const og_node *first = &graph->nodes.items[a].node;
            const og_node *second = &graph->nodes.items[b].node;
            if (first->kind == OG_NODE_TASK && second->kind == OG_NODE_TASK)
                assert_int_equal(leads[a * graph->nodes.count + b],
                                 precedes[(og_site_at(names, first->site).line - 1) * all->count +
                                          og_site_at(names, second->site).line - 1]);
        }
    }
    free(leads);
    free(precedes);
}

static siblings random_siblings(uint64_t seed)
{
    dice random = dice_from(seed);
    siblings all = {0};
    for (int run = 0; run < 10; run++) {
        sibling each = {.is_wait = run && roll(&random, 6) == 0};
        for (size_t address = 0; address < ADDRESSES; address++)
            each.types[address] =
                roll(&random, 2) ? UNNAMED : roll(&random, each.is_wait ? 2 : OG_DEPEND_OTHER);
        add_siblings(&all, roll(&random, 3) ? 25 + roll(&random, 25) : 1, each);
    }
    return all;
}

static void assert_views_are_dags(const loaded *trace)
{
    for (unsigned choice = 0; choice < 2 * 4 * 2; choice++) {
        plain_graph view = view_of(trace, (og_view_request){.kind = choice % 2,
                                                            .collapsing = choice / 2 % 4,
                                                            .max_nodes = choice / 8 ? 20 : 0});
        assert_int_equal(view.order.count, view.nodes.count);
        uint64_t tasks = 0;
        OG_EACH (shown, view.nodes)
            tasks += shown->summary.tasks;
        assert_int_equal(tasks, trace->diagnosis->facts.tasks);
        plain_graph_free(&view);
    }
}

static void a_path_leads_to_a_task_exactly_from_those_that_it_must_follow(void **state)
{
    (void)state;
    size_t sets = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        const siblings all = random_siblings(seed);
        loaded trace = load_siblings(&all);
        assert_paths_are_the_order(&all, &trace.graph);
        assert_views_are_dags(&trace);
        sets += count_nodes(&trace.graph, OG_NODE_DEPENDENCE_SET);
        loaded_free(&trace);
        free(all.items);
    }
    assert_true(sets > 20);
}

static void expect_counts(siblings all, size_t sets, size_t edges)
{
    loaded trace = load_siblings(&all);
    assert_int_equal(count_nodes(&trace.graph, OG_NODE_DEPENDENCE_SET), sets);
    assert_int_equal(count_edges(&trace.graph, OG_EDGE_DEPEND), edges);
    loaded_free(&trace);
    free(all.items);
}

static siblings two_sets(size_t first, size_t second)
{
    siblings all = {0};
    add_siblings(&all, first, naming(OG_DEPEND_INOUTSET));
    add_siblings(&all, second, naming(OG_DEPEND_IN));
    return all;
}

static void edges_between_two_sets_meet_once_they_are_over_a_thousand(void **state)
{
    (void)state;
    expect_counts(two_sets(25, 40), 0, MAX_DIRECT_EDGES);
    expect_counts(two_sets(13, 77), 1, 13 + 77);
    expect_counts(two_sets(5000, 5000), 1, 10000);
}

static void one_task_before_or_after_many_needs_no_join_point(void **state)
{
    (void)state;
    expect_counts(two_sets(5000, 1), 0, 5000);
    expect_counts(two_sets(1, 5000), 0, 5000);
}

static void waits_for_a_growing_set_take_linear_edges(void **state)
{
    (void)state;
    enum {
        ROUNDS = 3000
    };
    siblings all = {0};
    for (int round = 0; round < ROUNDS; round++) {
        add_siblings(&all, 1, naming(OG_DEPEND_IN));
        add_siblings(&all, 1, (sibling){true, {OG_DEPEND_OUT, UNNAMED, UNNAMED}});
    }
    loaded trace = load_siblings(&all);
    assert_in_range(count_edges(&trace.graph, OG_EDGE_DEPEND), ROUNDS, ROUNDS + MAX_DIRECT_EDGES);
    loaded_free(&trace);
    free(all.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_leads_to_a_task_exactly_from_those_that_it_must_follow),
        cmocka_unit_test(edges_between_two_sets_meet_once_they_are_over_a_thousand),
        cmocka_unit_test(one_task_before_or_after_many_needs_no_join_point),
        cmocka_unit_test(waits_for_a_growing_set_take_linear_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
