/* Holds analysers that share a run to one that has it whole. */
#include "app/analysis.h"
#include "app/convert.h"
#include "format/verdict.h"
#include "input/recordings.h"
#include "random_ranks.h"
#include "thread_analysers.h"
#include "unit.h"
#include "waiting_ranks.h"

static const uint32_t counts[] = {2, 3, 8};

/* What some of the runs with waits must have in their output. */
static const char *const signs_of_waits[] = {"late-receiver", "no-progress", "receive-order",
                                             "\"lock\"",      "\"origin\"",  "\"root\""};

typedef struct {
    const og_source *sources;
    size_t count;
    og_focus focus;
    og_strings what_ifs;
    const char *functions[2]; /* for the tasks of even and odd processes to run */
} question;

typedef struct {
    const question *asked;
    char *text;
    uint32_t most_nodes; /* of any analyser */
    bool has_cut_cycle, has_late_sender, has_uneven_ranks, names_function;
    unsigned signs; /* a bit for each of `signs_of_waits` */
} outcome;

/* Drops what says that gains are estimates, and the commas that it brings. */
static void put_comparable(og_writer *out, og_writer *json)
{
    for (char *rest = (char *)og_writer_text(json); rest;) {
        char *line = strsep(&rest, "\n");
        const char *text = line + strspn(line, " ");
        if (!strstr(line, "are_estimates") && !strstr(line, "are estimates") && *text != ']')
            og_put_format(out, "%.*s\n", (int)(strlen(line) - og_ends_with(line, ",")), line);
    }
}

static void put_stats(og_writer *out, og_run *run, const question *asked)
{
    static const uint64_t cores[] = {1, 4};
    const bool is_exact = og_has_one_thread_each(&run->dag);
    og_analysis *analysis = NULL;
    char *mistake = og_analyse(&analysis, run, "trace",
                               &(og_analysis_options){cores, 2, .what_ifs = asked->what_ifs});
    og_put(out, og_text_or(mistake, ""));
    if (!mistake) {
        og_writer json = {0};
        og_write_stats_json(&json, analysis);
        put_comparable(out, &json);
        og_writer_finish(&json);
        if (is_exact)
            og_write_stats_text(out, analysis);
        og_write_tasks_csv(out, analysis->stats);
        og_write_regions_csv(out, analysis);
        if (!og_selects_part(&asked->focus.selection) && !asked->what_ifs.count)
            og_write_messages_csv(out, &run->dag);
    }
    free(mistake);
    og_analysis_free(analysis);
}

static void put_constructs(og_writer *out, og_run *run, uint64_t max_nodes)
{
    const og_conversion conversion = {og_output_formats[0],
                                      .view = {.kind = OG_VIEW_CONSTRUCTS, .max_nodes = max_nodes}};
    og_converted result = og_convert(out, run, "trace", &conversion);
    og_strings_free(&result.messages);
    free(result.mistake);
}

/* Puts all explicit tasks on one line, too. */
static void plant_functions(og_dag *dag, const char *const functions[2])
{
    uint32_t sites[2];
    for (size_t i = 0; i < 2; i++) {
        const uint32_t name =
            og_string_add(&dag->names.strings, functions[i], strlen(functions[i]));
        sites[i] = og_site_intern(&dag->names, og_site_named(name));
    }
    og_site place = og_site_named(OG_NONE);
    place.file = og_string_add(&dag->names.strings, "blas.c", strlen("blas.c"));
    place.line = 1;
    const uint32_t construct = og_site_intern(&dag->names, place);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const uint32_t task = og_get_index(&dag->forest.task, node);
        if (og_type_of(dag, task) != OG_TASK_EXPLICIT)
            continue;
        og_set_index(&dag->tasks.site, task, construct);
        og_set_sparse(&dag->function, node, sites[og_get_index(&dag->tasks.process, task) % 2] + 1);
    }
}

static void answer_among(void *data, const og_analysers *analysers)
{
    outcome *result = data;
    const question *asked = result->asked;
    og_run run;
    og_load_run(&run, asked->sources, asked->count,
                &(og_load_request){
                    OG_LOAD_WHAT_IS_THERE,
                    {.divides_thread_time = true, .focus = asked->focus, .lists_traffic = true},
                    .analysers = analysers});
    if (asked->functions[0])
        plant_functions(&run.dag, asked->functions);
    /* On one node the DAG borrows the model's names, which planting has moved. */
    if (asked->functions[0] && !analysers)
        run.model->names = run.dag.names;
    og_writer out = {0};
    og_write_verdict_json(&out, "trace", &run.diagnosis, &(og_policy){.shows_notes = true});
    if (run.has_graph)
        put_stats(&out, &run, asked);
    if (run.has_graph && !run.dag.is_narrowed) {
        put_constructs(&out, &run, 0);
        put_constructs(&out, &run, 2);
    }
    const uint64_t most_nodes = og_greatest(analysers, og_node_count(&run.dag.forest));
    if (!og_own_number(analysers)) {
        result->text = og_copy(og_writer_text(&out));
        result->most_nodes = (uint32_t)most_nodes;
        result->has_cut_cycle = strstr(result->text, "would close a cycle");
        result->has_late_sender = strstr(result->text, "late-sender");
        result->has_uneven_ranks = strstr(result->text, "rank-imbalance");
        result->names_function = strstr(result->text, "\\nruns dgemm");
        for (size_t i = 0; i < OG_COUNT(signs_of_waits); i++)
            result->signs |= (strstr(result->text, signs_of_waits[i]) != NULL) << i;
    }
    og_writer_finish(&out);
    og_run_free(&run);
}

static void fail_at_difference(const char *name, uint32_t count, const char *one, const char *many)
{
    size_t at = 0;
    while (one[at] && one[at] == many[at])
        at++;
    if (one[at] == many[at])
        return;
    at = og_saturating_sub(at, 200);
    fail_msg("%s, with %u analysers:\n%.400s\nin place of\n%.400s", name, count, many + at,
             one + at);
}

static outcome compare(const question *asked)
{
    outcome alone = {.asked = asked};
    answer_among(&alone, NULL);
    for (size_t i = 0; i < OG_COUNT(counts); i++) {
        outcome shared = {.asked = asked};
        run_analysers(counts[i], answer_among, &shared);
        fail_at_difference(asked->sources->name, counts[i], alone.text, shared.text);
        free(shared.text);
    }
    free(alone.text);
    return alone;
}

static outcome compare_folder(const char *folder, question asked)
{
    og_sources sources = og_list_sources(folder);
    asked.sources = sources.items;
    asked.count = sources.count;
    const outcome result = compare(&asked);
    og_sources_free(&sources);
    return result;
}

static uint64_t count_programs(void)
{
    const char *wanted = getenv("OG_TEST_PROGRAMS");
    return wanted ? OG_MAX(strtoull(wanted, NULL, 10), 20U) : 30; /* fewer lack some findings */
}

static void random_programs_give_the_same(void **state)
{
    (void)state;
    char what_if[] = "rank 1=3";
    const question variants[] = {{0}, {.focus = {.from_ns = 5000, .to_ns = 40000}},
                                 {0}, {.focus.selection = {.has_process = true, .process = 1}},
                                 {0}, {.what_ifs = {(char *[]){what_if}, 1, 1}},
                                 {0}};
    bool has_late_sender = false;
    bool has_uneven_ranks = false;
    for (uint64_t seed = 0; seed < count_programs(); seed++) {
        char *folder = make_folder();
        world_free(
            write_random_ranks(folder, seed, (const uint32_t[]){2, 1000, 1000000}[seed % 3]));
        const outcome result = compare_folder(folder, variants[seed % OG_COUNT(variants)]);
        has_late_sender |= result.has_late_sender;
        has_uneven_ranks |= result.has_uneven_ranks;
        remove_folder(folder);
    }
    assert_true(has_late_sender && has_uneven_ranks);
}

static void waits_without_edges_give_the_same(void **state)
{
    (void)state;
    unsigned signs = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        char *folder = make_folder();
        write_waiting_ranks(folder, seed);
        signs |= compare_folder(folder, (question){0}).signs;
        remove_folder(folder);
    }
    assert_int_equal(signs, (1U << OG_COUNT(signs_of_waits)) - 1);
}

static void wrong_matches_and_cycles_give_the_same(void **state)
{
    (void)state;
    unsigned with_cycles = 0;
    for (uint64_t seed = 0; seed < count_programs(); seed++) {
        char *folder = make_folder();
        write_confused_ranks(folder, seed);
        with_cycles += compare_folder(folder, (question){0}).has_cut_cycle;
        remove_folder(folder);
    }
    assert_true(with_cycles > 0);
}

static void compare_archive(const og_source *source)
{
    compare(&(question){source, .count = 1});
    compare(&(question){source, 1, .focus.selection = {true, true, .task = 2, .process = 1}});
}

/* Those of one process too, which leave all analysers but one with nothing. */
static void traces_at_hand_give_the_same(void **state)
{
    (void)state;
    og_sources sources = og_list_sources(getenv("OG_TEST_TRACES"));
    og_sources *ranks = og_group_ranks(&sources);
    unsigned recordings = 0;
    for (size_t i = 0; i < sources.count; i++) {
        /* Opening one without an anchor takes scratch space, which threads cannot share. */
        if (sources.items[i].anchor && !sources.items[i].journal)
            compare_archive(&sources.items[i]);
        if (ranks[i].count > 1)
            compare(&(question){ranks[i].items, .count = ranks[i].count});
        recordings += ranks[i].count > 1;
        free(ranks[i].items);
    }
    print_message("%zu archives and %u recordings\n", sources.count, recordings);
    assert_true(sources.count > 0);
    free(ranks);
    og_sources_free(&sources);
}

static void a_construct_names_a_function_only_if_all_ranks_run_it(void **state)
{
    (void)state;
    char *folder = og_format("%s/scorep-8.4-ompt-mpi-tasks", getenv("OG_TEST_TRACES"));
    assert_true(compare_folder(folder, (question){.functions = {"dgemm", "dgemm"}}).names_function);
    assert_false(
        compare_folder(folder, (question){.functions = {"dgemm", "dtrsm"}}).names_function);
    free(folder);
}

/* The pipeline has more nodes than one round takes. */
static void each_has_only_its_part(void **state)
{
    (void)state;
    void (*const writers[])(const char *, uint32_t, uint64_t) = {write_halo, write_pipeline};
    for (size_t i = 0; i < OG_COUNT(writers); i++) {
        char *folder = make_folder();
        writers[i](folder, 128, i ? 1100 : 20);
        og_sources sources = og_list_sources(folder);
        const question asked = {sources.items, .count = 1};
        outcome alone = {.asked = &asked};
        outcome shared = alone;
        answer_among(&alone, NULL);
        run_analysers(2, answer_among, &shared);
        fail_at_difference(folder, 2, alone.text, shared.text);
        assert_true(shared.most_nodes < alone.most_nodes * 0.51);
        free(alone.text);
        free(shared.text);
        og_sources_free(&sources);
        remove_folder(folder);
    }
}

static void assert_shares(const uint64_t *weights, size_t count, uint32_t analysers,
                          const uint32_t *ends)
{
    for (uint32_t own = 0; own < analysers; own++) {
        const og_range share =
            og_share_out(&(og_analysers){own, .count = analysers}, weights, count);
        assert_int_equal(share.first, own ? ends[own - 1] : 0);
        assert_int_equal(share.end, ends[own]);
    }
}

static void ranks_are_shared_out_by_size_and_stay_neighbours(void **state)
{
    (void)state;
    assert_shares((const uint64_t[]){5, 5, 5, 5, 5, 5}, 6, 3, (const uint32_t[]){2, 4, 6});
    assert_shares((const uint64_t[]){100, 5, 5, 5, 5}, 5, 3, (const uint32_t[]){1, 3, 5});
    assert_shares((const uint64_t[]){1, 1, 1, 100}, 4, 3, (const uint32_t[]){2, 3, 4});
    assert_shares((const uint64_t[]){7, 7}, 2, 4, (const uint32_t[]){1, 2, 2, 2});
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_shared_out_by_size_and_stay_neighbours),
        cmocka_unit_test(random_programs_give_the_same),
        cmocka_unit_test(waits_without_edges_give_the_same),
        cmocka_unit_test(wrong_matches_and_cycles_give_the_same),
        cmocka_unit_test(traces_at_hand_give_the_same),
        cmocka_unit_test(a_construct_names_a_function_only_if_all_ranks_run_it),
        cmocka_unit_test(each_has_only_its_part)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
