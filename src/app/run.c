#include "app/run.h"

#include "base/progress.h"
#include "graph/build.h"
#include "model/collect.h"

static bool is_graph_wanted(og_load_mode mode, const og_diagnosis *diagnosis)
{
    if (mode == OG_LOAD_IF_VALID)
        return !og_has_errors(diagnosis);
    return mode == OG_LOAD_WHAT_IS_THERE;
}

static void load(og_run *run, const og_source *sources, size_t count,
                 const og_load_request *request)
{
    *run = (og_run){.sources = sources, .source_count = count, .request = *request};
    og_model model = {.analysers = request->analysers,
                      .omits_rare_orders = request->omits_rare_orders,
                      .omits_messages = request->omits_messages,
                      .edits = request->edits};
    og_collection *collection = og_collection_new(&model, request->extra_paradigm);
    if (og_collect(collection, sources, count, &run->diagnosis)) {
        og_current_progress->stage = OG_BUILDING;
        og_check_model(collection, &run->diagnosis);
        /* All that nodes can add to the diagnosis is a cycle of links that the trace states. */
        if (model.may_have_cycle || model.has_call_links ||
            is_graph_wanted(request->mode, &run->diagnosis)) {
            og_link_model(collection);
            og_build_dag(&run->dag, &run->timeline, &request->build, &model, &run->diagnosis);
        }
        run->diagnosis.is_recoverable &= !run->diagnosis.is_beyond_analysers;
        run->has_graph =
            !run->diagnosis.is_beyond_analysers && is_graph_wanted(request->mode, &run->diagnosis);
    }
    /* Ranks, pthreads, teams and devices are parallelism to show, with tasks or without. */
    if (run->has_graph && (run->dag.usage.threads > 1 || run->dag.device_tasks))
        run->diagnosis.faults[OG_NO_TASKS].count = 0;
    og_collection_free(collection);
    og_model_free(&model);
    og_diagnosis_finish(&run->diagnosis);
}

void og_load_run(og_run *run, const og_source *sources, size_t count,
                 const og_load_request *request)
{
    load(run, sources, count, request);
    if (!run->has_graph || !og_lacks_windows(&request->build.focus))
        return;
    const og_windows windows = run->dag.windows;
    run->dag.windows = (og_windows){0};
    og_run_free(run);
    og_load_request with_windows = *request;
    with_windows.build.focus.windows = &windows;
    load(run, sources, count, &with_windows);
    run->request.build.focus.windows = &run->dag.windows;
    free(windows.items);
}

void og_load_again(og_run *again, const og_run *run, const og_build_request *build, og_edits *edits)
{
    og_load_request request = run->request;
    og_add_edits(edits, &request.edits);
    request.mode = OG_LOAD_WHAT_IS_THERE;
    request.build = *build;
    request.edits = *edits;
    /* A count of the events that went past their total would only puzzle. */
    const uint64_t events = og_current_progress->events;
    og_load_run(again, run->sources, run->source_count, &request);
    og_current_progress->events = events;
    /* A run that is still being recorded may have grown. */
    again->has_graph &= again->diagnosis.events == run->diagnosis.events;
}

void og_run_free(og_run *run)
{
    og_diagnosis_free(&run->diagnosis);
    og_dag_free(&run->dag);
    og_timeline_free(&run->timeline);
}
