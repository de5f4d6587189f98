#include "app/analysis.h"

#include "analysis/what_if.h"
#include "base/threads.h"
#include "view/select.h"

/* An analysis, and all that it points to. */
typedef struct {
    og_analysis analysis; /* first, so that it leads back to the rest */
    og_analysis_options options;
    og_dag edited; /* if a what-if takes out a wait or a dependence */
    og_weights weights;
    og_critical_paths paths;
    og_stats stats;
    og_advice advice;
} owner;

char *og_check_focus(const og_run *run)
{
    const og_dag *dag = &run->dag;
    og_choice choice;
    char *mistake = og_choose(&choice, dag, &dag->focus.selection);
    free(choice.has_scope);
    if (!mistake && dag->axis.window.is_cut && !dag->axis.window.count)
        return og_copy("the recording is empty, as its window has never opened");
    if (mistake || !dag->is_narrowed || dag->usage.elapsed_ns)
        return mistake;
    return og_format("nothing runs in the part that is asked for; the whole run takes %s",
                     og_duration(dag->axis.length_ns).text);
}

og_analysis_options og_default_analysis_options(void)
{
    static const uint64_t cores[] = {1, 2, 4, 8, 16, 32, 64};
    return (og_analysis_options){cores, .core_count = OG_COUNT(cores)};
}

static char *check_options(const og_dag *dag, const og_analysis_options *options)
{
    if (dag->lacks_waits && (options->what_ifs.count || options->threads))
        return og_copy("the trace has no waits, so no other run can be worked out from it; leave "
                       "out --what-if and --threads");
    return NULL;
}

static void find_paths_or_count(void *data, size_t job)
{
    owner *self = data;
    if (job == 1)
        self->stats = og_count(&self->weights);
    else if (!self->options.paths)
        self->paths = og_find_critical_paths(&self->weights);
}

static void measure(owner *self, size_t max_threads)
{
    og_parallel_for(2, max_threads, find_paths_or_count, self);
    og_add_spans(&self->stats, self->options.paths ? self->options.paths : &self->paths);
}

/* Both need the predicted time on the traced threads. */
static void add_ranks_and_findings(owner *self)
{
    const og_analysis_options *options = &self->options;
    og_advice *advice = &self->advice;
    advice->ranks = og_measure_ranks(&self->stats, advice->predictions.on_traced_threads_ns);
    advice->heaviest = og_find_heaviest(&self->stats);
    og_baseline baseline = {&self->stats,
                            &advice->ranks,
                            &advice->heaviest,
                            options->threads,
                            advice->predictions.on_traced_threads_ns,
                            &options->what_ifs,
                            self->analysis.diagnosis,
                            options->growth,
                            options->threads ? 0 : advice->predictions.unpreempted_ns};
    if (options->threads != OG_TRACED_THREADS)
        baseline.simulated_ns = og_predict_time(&self->weights, options->threads, NULL);
    advice->findings = og_list_findings(&baseline);
}

static void add_findings_or_gains(void *data, size_t job)
{
    owner *self = data;
    if (job == 0)
        add_ranks_and_findings(self);
    else
        self->advice.gains = og_rank_gains(&self->stats);
}

static void predict_or_measure(void *data, size_t job)
{
    owner *self = data;
    if (job == 0) {
        self->advice.predictions =
            og_predict(&self->weights, self->options.cores, self->options.core_count);
        return;
    }
    /* Beside a prediction, a further thread would add to the peak of memory. */
    measure(self, 1);
    self->advice.gains = og_rank_gains(&self->stats);
}

static void measure_and_advise(owner *self)
{
    const og_dag *dag = self->weights.dag;
    const og_analysis_options *options = &self->options;
    const size_t threads = og_threads_for(dag, 2);
    if (!options->core_count) {
        measure(self, threads);
    } else if (og_has_one_thread_each(dag)) {
        measure(self, threads);
        self->advice.predictions = og_predict_for_one_thread_each(
            &self->weights, self->stats.span_ns, options->cores, options->core_count);
        og_parallel_for(2, threads, add_findings_or_gains, self);
    } else {
        og_parallel_for(2, threads, predict_or_measure, self);
        add_ranks_and_findings(self);
    }
    self->advice.regions = og_tabulate_regions(&self->stats);
    self->advice.profile = og_profile_of(&self->stats);
}

static void forget_figures(owner *self)
{
    og_stats_free(&self->stats);
    og_critical_paths_free(&self->paths);
    self->paths = (og_critical_paths){0};
    self->options.paths = NULL;
}

/* Notes the traced figures, and leaves the weights that the what-ifs give. */
static char *apply_what_ifs(owner *self)
{
    const og_strings *what_ifs = &self->options.what_ifs;
    const og_dag *traced = self->weights.dag;
    measure(self, og_threads_for(traced, 2));
    self->analysis.traced_work_ns = self->stats.work_ns;
    self->analysis.traced_span_ns = self->stats.span_ns;
    self->analysis.traced_simulated_ns = og_predict_time(&self->weights, OG_TRACED_THREADS, NULL);
    og_edits edits = {0};
    char *mistake = og_edits_for(&edits, traced, what_ifs);
    if (!mistake && og_has_edits(&edits)) {
        self->edited = og_edit_dag(traced, &edits);
        self->weights = og_traced_weights(&self->edited);
    }
    const char *unknown = mistake ? NULL : og_reweigh_for(&self->weights, what_ifs);
    if (unknown)
        mistake = og_explain_unknown_name(&self->stats, unknown);
    og_edits_free(&edits);
    forget_figures(self);
    return mistake;
}

char *og_analyse(og_analysis **analysis, const og_run *run, const char *name,
                 const og_analysis_options *options)
{
    owner *self = og_alloc(1, sizeof *self);
    *self = (owner){{name, &run->diagnosis, &self->stats, &self->advice,
                     .what_ifs = options->what_ifs, .focus = run->dag.focus,
                     .threads = options->threads, .source_folder = options->source_folder},
                    *options,
                    .weights = og_traced_weights(&run->dag)};
    *analysis = NULL;
    char *mistake = check_options(&run->dag, options);
    if (!mistake && options->what_ifs.count)
        mistake = apply_what_ifs(self);
    if (mistake) {
        og_analysis_free(&self->analysis);
        return mistake;
    }
    measure_and_advise(self);
    if (options->what_ifs.count) {
        /* The ranks' waits are those of the trace, which the what-ifs would change. */
        og_ranks_free(&self->advice.ranks);
        self->advice.ranks = (og_ranks){0};
    } else {
        self->analysis.traced_work_ns = self->stats.work_ns;
        self->analysis.traced_span_ns = self->stats.span_ns;
    }
    *analysis = &self->analysis;
    return NULL;
}

void og_analysis_free(og_analysis *analysis)
{
    owner *self = (owner *)analysis;
    if (!self)
        return;
    og_advice_free(&self->advice);
    forget_figures(self);
    og_weights_free(&self->weights);
    og_dag_free(&self->edited);
    free(self);
}

void og_analyse_selected(og_selected_analysis *into, const og_run *run, const char *name,
                         const og_selection *selection, og_analysis_options options)
{
    const og_focus focus = {.selection = *selection};
    *into = (og_selected_analysis){0};
    if (og_is_narrowed(&focus)) {
        og_derive_run(&into->part, run,
                      &(og_build_request){.divides_thread_time = true, .focus = focus});
        run = &into->part;
        options.paths = NULL;
    }
    free(og_analyse(&into->analysis, run, name, &options));
}

void og_selected_analysis_free(og_selected_analysis *selected)
{
    og_analysis_free(selected->analysis);
    og_run_free(&selected->part);
}
