#include "app/convert.h"

#include "app/analysis.h"
#include "app/report.h"
#include "base/progress.h"
#include "format/graph/dot.h"
#include "format/graph/style.h"
#include "layout/cost.h"
#include "view/fold/fold_names.h"
#include "view/gathered_constructs.h"
#include "view/topology.h"

/* A picture of a larger trace has no findings, which would take as long as the picture itself. */
enum {
    MAX_EVENTS_TO_MARK = 2000000
};

/* The view of constructs has none, so that it is the same from one node and from several. */
static bool marks_findings(const og_conversion *conversion)
{
    if (conversion->view.kind == OG_VIEW_CONSTRUCTS)
        return false;
    return conversion->format->content == OG_SHOWS_PICTURE ||
           (conversion->format->is_for_yed && !conversion->style.is_plain);
}

og_build_request og_build_request_for(const og_conversion *conversion)
{
    const og_output_format *format = conversion->format;
    if (marks_findings(conversion))
        return (og_build_request){.divides_thread_time = true,
                                  .max_events_to_divide = MAX_EVENTS_TO_MARK};
    if (format->content == OG_SHOWS_TIMELINE)
        return (og_build_request){.times = OG_KEEP_MOMENTS};
    if (format->content == OG_SHOWS_REPORT)
        return (og_build_request){OG_KEEP_ACTIONS, .divides_thread_time = true};
    const bool is_analysed =
        format->content == OG_SHOWS_STACKS || format->content == OG_SHOWS_TABLES;
    return (og_build_request){OG_KEEP_NO_TIMES, .divides_thread_time = is_analysed};
}

static og_converted write_timeline(og_writer *out, const og_run *run,
                                   const og_conversion *conversion)
{
    og_choice choice;
    og_converted result = {.mistake = og_choose(&choice, &run->dag, &conversion->view.selection)};
    if (result.mistake)
        return result;
    og_current_progress->stage = OG_WRITING;
    const og_document document = {conversion->format, conversion->style, .timeline = &run->timeline,
                                  .choice = &choice};
    result.drawing = conversion->format->write(out, &document);
    free(choice.has_scope);
    return result;
}

static og_converted write_profile(og_writer *out, const og_run *run,
                                  const og_conversion *conversion)
{
    static const char *const if_empty[OG_TIME_SHOWN_COUNT] = {"no sample lies in this work",
                                                              "no sample lies on the critical path",
                                                              "no sample lies in serial time"};
    og_analysis *analysis = NULL;
    og_converted result = {.mistake = og_analyse(&analysis, run, "", &(og_analysis_options){0})};
    if (result.mistake)
        return result;
    og_current_progress->stage = OG_WRITING;
    const og_document document = {conversion->format, conversion->style,
                                  .profile = &analysis->advice->profile, .names = &run->dag.names};
    result.drawing = conversion->format->write(out, &document);
    if (!og_shown_ns(&document.profile->whole, document.style.time_shown))
        OG_PUSH(result.messages,
                og_format("%s, so the output is empty", if_empty[document.style.time_shown]));
    og_analysis_free(analysis);
    return result;
}

/* A part of the run has a critical path of its own, as in stats. */
static og_converted write_stacks(og_writer *out, const og_run *run, const og_conversion *conversion)
{
    if (!run->dag.has_samples)
        return (og_converted){
            .mistake = og_copy("the trace has no call stacks; trace the program with otter-graph "
                               "record, which samples them unless --sample-rate is 0")};
    if (run->dag.lacks_waits && conversion->style.time_shown == OG_CRITICAL_TIME)
        return (og_converted){
            .mistake = og_copy("the trace has no waits, so its critical path is unknown")};
    const og_focus focus = {.selection = conversion->view.selection};
    if (!og_is_narrowed(&focus))
        return write_profile(out, run, conversion);
    og_run part;
    og_derive_run(&part, run, &(og_build_request){.divides_thread_time = true, .focus = focus});
    og_converted result = {.mistake = og_check_focus(&part)};
    if (!result.mistake)
        result = write_profile(out, &part, conversion);
    og_run_free(&part);
    return result;
}

static og_picture picture_for(og_view *selected, const og_conversion *conversion)
{
    const og_dot_writer dot_writer = og_dot_writer_for(&conversion->style);
    const bool is_drawn = conversion->format->content == OG_SHOWS_PICTURE;
    og_picture picture = {0};
    if (is_drawn && !conversion->view.max_nodes)
        picture = og_make_one_page(selected, &conversion->view, &dot_writer);
    else
        picture.view = og_make_view(selected, &conversion->view);
    if (is_drawn)
        og_limit_layout_cost(&picture, selected,
                             og_max_layout_cost(&conversion->view, &dot_writer));
    else
        og_store_edges(picture.view);
    return picture;
}

static og_converted write_view(og_writer *out, og_view *selected, const og_conversion *conversion)
{
    char *failure = NULL;
    const og_document document = {conversion->format, conversion->style,
                                  .picture = picture_for(selected, conversion),
                                  .failure = &failure};
    og_view *view = document.picture.view;
    og_current_progress->stage = OG_WRITING;
    const og_draw_status drawing = conversion->format->write(out, &document);
    og_converted result = {failure, drawing, og_view_size(view), document.picture.asked_nodes,
                           .dropped_edges = view->dropped_edges};
    if (document.picture.is_reduced)
        OG_PUSH(result.messages, og_describe_reduction("the picture", &document.picture, true));
    if (conversion->view.kind == OG_VIEW_DEPENDENCES && !og_shows_only_dependences(view))
        OG_PUSH(result.messages,
                og_copy("there are no tasks, so this shows who creates whom, as --view tree does"));
    else if (conversion->view.kind == OG_VIEW_DEPENDENCES && !og_has_dependences(view->dag))
        OG_PUSH(result.messages,
                og_copy("the trace has no dependences; if the program has depend clauses, trace it "
                        "with otter-graph record, as most tracers leave them out"));
    og_view_free(view);
    return result;
}

static og_converted write_marked(og_writer *out, const og_run *run, const char *name,
                                 og_view *selected, og_conversion conversion)
{
    og_selected_analysis measured = {0};
    conversion.style.has_caption = conversion.format->content == OG_SHOWS_PICTURE;
    if (run->diagnosis.facts.events <= MAX_EVENTS_TO_MARK) {
        og_analysis_options options = og_default_analysis_options();
        options.paths = selected->paths;
        og_analyse_selected(&measured, run, name, &conversion.view.selection, options);
        conversion.style.analysis = measured.analysis;
    }
    const og_converted result = write_view(out, selected, &conversion);
    og_selected_analysis_free(&measured);
    return result;
}

static og_converted write_tables(og_writer *out, const og_run *run, const char *name,
                                 og_view *selected, og_conversion conversion)
{
    og_analysis_options options = og_default_analysis_options();
    options.paths = selected->paths;
    og_analysis *analysis = NULL;
    og_converted result = {.mistake = og_analyse(&analysis, run, name, &options)};
    conversion.style.analysis = analysis;
    if (analysis)
        result = write_view(out, selected, &conversion);
    og_analysis_free(analysis);
    return result;
}

/* Every shard takes part in gathering the constructs, and the first writes them. */
static og_converted write_gathered(og_writer *out, og_view *whole, const og_conversion *conversion)
{
    og_gathered_constructs *gathered = og_gather_constructs(whole);
    og_converted result = {.drawing = OG_DRAWN};
    if (og_is_first_shard(whole->dag))
        result = write_view(out, gathered->view, conversion);
    og_gathered_constructs_free(gathered);
    return result;
}

og_converted og_convert(og_writer *out, og_run *run, const char *name,
                        const og_conversion *conversion)
{
    if (conversion->format->content == OG_SHOWS_TIMELINE)
        return write_timeline(out, run, conversion);
    if (conversion->format->content == OG_SHOWS_STACKS)
        return write_stacks(out, run, conversion);
    const og_weights weights = og_traced_weights(&run->dag);
    og_critical_paths paths = og_find_critical_paths(&weights);
    og_current_progress->stage = OG_FOLDING;
    og_view *whole = og_whole_view(&run->dag, &paths);
    og_view *selected = NULL;
    og_converted result = {.mistake = og_select(&selected, whole, &conversion->view.selection)};
    if (selected && conversion->view.fold) {
        og_view *around = selected;
        selected = NULL;
        result.mistake = og_open_fold(&selected, around, conversion->view.fold);
        og_view_free(around);
    }
    if (selected && conversion->format->content == OG_SHOWS_REPORT)
        result = og_write_report(out, run, name, selected, conversion);
    else if (selected && conversion->format->content == OG_SHOWS_TABLES)
        result = write_tables(out, run, name, selected, *conversion);
    else if (selected && og_is_shard(&run->dag))
        result = write_gathered(out, selected, conversion);
    else if (selected && marks_findings(conversion))
        result = write_marked(out, run, name, selected, *conversion);
    else if (selected)
        result = write_view(out, selected, conversion);
    og_view_free(selected);
    og_view_free(whole);
    og_critical_paths_free(&paths);
    return result;
}
