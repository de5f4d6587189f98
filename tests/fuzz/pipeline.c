#include "pipeline.h"

#include "analysis/compare/compare.h"
#include "app/analysis.h"
#include "app/scaling.h"
#include "archive.h"
#include "base/threads.h"
#include "format/stats/stats_output.h"
#include "format/verdict.h"
#include "graph_checks.h"
#include "program.h"

#include <stdio.h>

/* A report starts several processes, and takes as long as this many other runs. */
enum {
    RUNS_PER_REPORT = 200,
    RUNS_PER_SCALING = 4
};

static char *own_folder;

static void remove_own_folder(void)
{
    remove_folder(own_folder);
}

const char *fuzzing_folder(void)
{
    if (!own_folder) {
        own_folder = make_folder();
        og_set_threads(1);
        if (atexit(remove_own_folder) != 0)
            abort();
    }
    return own_folder;
}

static void require(bool holds, const char *fault)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s\n", fault);
    abort();
}

static void write_stats_and_diff(og_writer *text, const og_run *run)
{
    static const uint64_t cores[] = {1, 3};
    og_analysis *analysis = NULL;
    require(!og_analyse(&analysis, run, "trace",
                        &(og_analysis_options){cores, .core_count = OG_COUNT(cores)}),
            "a plain question is mistaken");
    OG_EACH (process, run->dag.processes)
        require(process->mpi_ns == process->set_up_ns + process->wait_ns + og_transfer_ns(process) +
                                       process->file_ns + process->unknown_ns,
                "the time in MPI is not the sum of its parts");
    og_write_stats_text(text, analysis);
    og_write_stats_json(text, analysis);
    og_write_tasks_csv(text, analysis->stats);
    og_write_regions_csv(text, analysis);
    require(!og_first_difference(&run->dag, &run->dag), "a run differs from itself");
    og_write_comparison(text, &(og_comparison){{analysis, analysis}, NULL, true});
    og_analysis_free(analysis);
}

/* The run stands for itself on one core and on three. */
static void write_scaling(og_writer *text, const og_run *run, bool is_weak)
{
    og_series series = {2, .is_weak = is_weak};
    for (uint64_t cores = 1; cores <= 3; cores += 2)
        og_add_run(&series, "trace", &run->dag, &run->diagnosis, (og_run_facts){.cores = cores});
    char *mistake = og_compare_runs(&series, false);
    require(!mistake || !run->dag.usage.elapsed_ns, "a run is of another program than itself");
    if (!mistake) {
        og_scaling scaling = og_analyse_series(&series, run, NULL);
        og_write_scaling_text(text, &scaling);
        og_write_scaling_json(text, &scaling);
        og_write_scaling_svg(text, &scaling);
        og_scaling_free(&scaling);
    }
    free(mistake);
    og_series_free(&series);
}

/* The first graph is kept for all later ones to be compared with. */
static bool compare_with_first(const loaded *trace)
{
    static loaded first;
    if (!first.run) {
        first = *trace;
        return true;
    }
    char *forwards = og_first_difference(&first.run->dag, &trace->run->dag);
    char *backwards = og_first_difference(&trace->run->dag, &first.run->dag);
    require(!forwards == !backwards, "two runs differ one way round only");
    free(forwards);
    free(backwards);
    return false;
}

static void write_formats(const loaded *trace, dice *random)
{
    og_view_request request = {.kind = roll(random, 3)};
    request.collapsing = roll(random, OG_COLLAPSING_COUNT);
    request.depth = roll(random, 3);
    request.max_nodes = 20 * (uint64_t)roll(random, 2);
    plain_graph view = view_of(trace, request);
    require(!request.max_nodes || view.nodes.count <= request.max_nodes, "a view is too large");
    require(request.kind == OG_VIEW_CONSTRUCTS || view.order.count == view.nodes.count,
            "a view has a cycle");
    plain_graph_free(&view);

    static const char *const formats[] = {"dot", "graphml", "json", "perfetto"};
    const og_style_options look = {.colouring = roll(random, OG_COLOURING_COUNT),
                                   .nests_tasks = true};
    free(convert_to(trace, formats[roll(random, OG_COUNT(formats))], request, look));
    if (trace->run->dag.has_samples)
        free(convert_to(trace, "folded", (og_view_request){0}, (og_style_options){0}));
    if (roll(random, RUNS_PER_REPORT) == 0)
        free(convert_to(trace, "html", (og_view_request){0}, (og_style_options){0}));
}

void run_pipeline(const char *folder, const uint8_t *input, size_t size)
{
    dice random = {0};
    for (size_t i = 0; i < size; i++)
        random.state = og_hash(random.state, input[i]);
    loaded trace =
        load_with(folder, (og_load_request){OG_LOAD_WHAT_IS_THERE, .build.times = OG_KEEP_MOMENTS});
    og_writer text = {0};
    og_write_verdict_text(&text, "trace", trace.diagnosis, &(og_policy){.shows_notes = true});
    require(trace.run->has_graph || og_has_errors(trace.diagnosis), "no graph, and no error");
    bool is_kept = false;
    if (trace.run->has_graph) {
        const char *fault = shape_fault(&trace.graph);
        require(!fault, fault);
        write_stats_and_diff(&text, trace.run);
        if (roll(&random, RUNS_PER_SCALING) == 0)
            write_scaling(&text, trace.run, roll(&random, 2));
        is_kept = compare_with_first(&trace);
        write_formats(&trace, &random);
    }
    og_writer_finish(&text);
    if (!is_kept)
        loaded_free(&trace);
}
