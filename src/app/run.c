#include "app/run.h"

#include "app/excerpts.h"
#include "base/progress.h"
#include "base/threads.h"
#include "import/import.h"
#include "model/collector.h"

static bool is_graph_wanted(og_load_mode mode, const og_diagnosis *diagnosis)
{
    if (mode == OG_LOAD_IF_VALID)
        return !og_has_errors(diagnosis);
    return mode == OG_LOAD_WHAT_IS_THERE;
}

typedef struct {
    og_run *run;
    const og_build_request *request;
    og_builder *builder;
} first_build;

/* The walk has one thread, so the model is written to its file meanwhile. */
static void add_nodes_or_spill(void *data, size_t job)
{
    first_build *self = data;
    og_run *run = self->run;
    if (job == 0)
        self->builder = og_add_nodes(&run->dag, &run->timeline, run->model, self->request);
    else
        og_spill_write(&run->model->spill);
}

static void build_first_dag(og_run *run, const og_build_request *request)
{
    og_model *model = run->model;
    const bool keeps_model =
        request->times || request->divides_thread_time || og_is_narrowed(&request->focus);
    if (keeps_model)
        og_prepare_spill(model);
    first_build self = {run, request, NULL};
    og_parallel_for(1 + keeps_model, 2, add_nodes_or_spill, &self);
    og_spill_switch(&model->spill);
    /* From here on, only a cycle needs the actions. */
    if (!keeps_model && !model->has_stated_links)
        og_history_free(&model->history);
    og_add_links(self.builder, &run->diagnosis);
    if (keeps_model)
        return;
    const og_names names = model->names;
    model->names = (og_names){0};
    og_model_free(model);
    model->names = names;
    og_return_memory();
}

static bool is_too_large_to_divide(const og_build_request *build, const og_diagnosis *diagnosis)
{
    return build->max_events_to_divide && diagnosis->facts.events > build->max_events_to_divide;
}

/* `excerpt` may be NULL. Returns whether a graph can be built. */
static bool read_model(og_run *run, const og_source *sources, size_t count,
                       const og_load_request *request, og_excerpt *excerpt)
{
    og_model *model = og_alloc(1, sizeof *model);
    og_diagnosis *diagnosis = &run->diagnosis;
    *run = (og_run){.model = model};
    model->analysers = request->analysers;
    model->fits_clocks = request->mode != OG_LOAD_TO_CHECK;
    model->divides_calls = model->fits_clocks && request->build.divides_thread_time;
    /* Each call has an event, so this only spares work whose result would be dropped below. */
    model->max_calls_to_divide = request->build.max_events_to_divide;
    model->times_messages = request->build.lists_traffic && og_is_narrowed(&request->build.focus);
    const og_record_sink sink = og_model_sink_new(model, request->extra_paradigm);
    const og_record_sink first = excerpt ? og_excerpt_sink_new(excerpt, &sink) : sink;
    og_run_outline outline;
    const bool is_usable =
        og_import(sources, count, request->analysers, &first, &outline, diagnosis) &&
        !(excerpt && (excerpt->has_grown || excerpt->is_unfit));
    if (excerpt)
        og_excerpt_sink_free(&first);
    model->divides_calls &= !is_too_large_to_divide(&request->build, diagnosis);
    if (is_usable) {
        og_current_progress->stage = OG_BUILDING;
        og_finish_model(&sink, &outline, diagnosis);
    }
    og_model_sink_free(&sink);
    return is_usable;
}

/* Returns false, with nothing in `run`, if the whole trace must be read after all. */
static bool read_excerpt(og_run *run, const og_source *sources, size_t count,
                         const og_load_request *request)
{
    const int max_tries = 4;
    const og_focus *focus = &request->build.focus;
    og_excerpt excerpt = {focus->from_ns, .to_ns = focus->to_ns};
    og_excerpt_verdict verdict = OG_NEEDS_SURVEY;
    for (int tries = 0; tries < max_tries && verdict < OG_EXCERPT_SERVES; tries++) {
        if (verdict == OG_NEEDS_SURVEY && !og_survey_trace(&excerpt, sources, count))
            break;
        const bool is_usable = read_model(run, sources, count, request, &excerpt);
        verdict = og_judge_excerpt(&excerpt, is_usable ? run->model : NULL, &run->diagnosis);
        if (verdict != OG_EXCERPT_SERVES)
            og_run_free(run);
    }
    og_excerpt_free(&excerpt);
    return verdict == OG_EXCERPT_SERVES;
}

void og_load_run(og_run *run, const og_source *sources, size_t count,
                 const og_load_request *request)
{
    const bool may_take_excerpt = request->takes_excerpt && request->mode == OG_LOAD_IF_VALID &&
                                  !request->analysers &&
                                  og_is_worth_excerpt(&request->build.focus, sources, count);
    const bool is_usable = (may_take_excerpt && read_excerpt(run, sources, count, request)) ||
                           read_model(run, sources, count, request, NULL);
    og_model *model = run->model;
    og_diagnosis *diagnosis = &run->diagnosis;
    og_build_request build = request->build;
    build.divides_thread_time &= !is_too_large_to_divide(&build, diagnosis);
    /* All that a DAG can add to the diagnosis is a cycle of links that the trace states. */
    const bool needs_dag =
        is_usable && (is_graph_wanted(request->mode, diagnosis) || og_may_have_cycle(model));
    if (needs_dag)
        build_first_dag(run, &build);
    diagnosis->is_recoverable &= !diagnosis->is_beyond_analysers;
    run->has_graph =
        needs_dag && !diagnosis->is_beyond_analysers && is_graph_wanted(request->mode, diagnosis);
    /* Ranks, pthreads, teams and devices are parallelism to show, with tasks or without. */
    if (run->has_graph && (run->dag.usage.threads > 1 || run->dag.device_tasks))
        diagnosis->faults[OG_NO_TASKS].count = 0;
    og_diagnosis_finish(diagnosis);
}

void og_derive_run(og_run *derived, const og_run *run, const og_build_request *build)
{
    *derived = (og_run){run->diagnosis, .has_graph = true};
    og_diagnosis reported_before = {0};
    og_add_links(og_add_nodes(&derived->dag, &derived->timeline, run->dag.model, build),
                 &reported_before);
    og_diagnosis_free(&reported_before);
}

void og_run_free(og_run *run)
{
    og_dag_free(&run->dag);
    og_timeline_free(&run->timeline);
    if (!run->model)
        return;
    og_diagnosis_free(&run->diagnosis);
    og_model_free(run->model);
    free(run->model);
    run->model = NULL;
}
