#include "app/report.h"

#include "app/analysis.h"
#include "base/progress.h"
#include "format/graph/dot.h"
#include "layout/cost.h"
#include "layout/graphviz.h"
#include "view/fold/fold.h"
#include "view/fold/surroundings.h"
#include "view/partition.h"

/* These keep the file small, whatever the trace. */
enum {
    OUTLINE_NODES = 24,
    DETAIL_NODES = 400,
    MAX_CONSTRUCTS = 60,
    MAX_CLOSEUPS = 8
};

enum {
    OUTLINE,
    ONE_PAGE,
    DETAIL,
    CONSTRUCTS,
    LEVEL_COUNT,
    MAX_PICTURES = LEVEL_COUNT + MAX_CLOSEUPS
};

typedef struct {
    og_report report; /* first, so that og_report_free can find the rest */
    og_run *run;
    og_view *selected;
    const og_view_request *request;
    og_selected_analysis measured;
    og_activity *activity;
    og_subjects subjects;
    og_report_level levels[MAX_PICTURES]; /* and then the closeups */
    og_render_request requests[MAX_PICTURES];
    og_isolated_job jobs[MAX_PICTURES];
    char *titles[MAX_CLOSEUPS];
    size_t closeup_count;
} contents;

/* The least collapsed view that is small enough or, if none is, the smallest, folded. */
static og_view *make_detail(og_candidates *candidates)
{
    const uint64_t max_nodes = candidates->request.max_nodes;
    return max_nodes ? og_fit_budget(candidates, OG_COLLAPSE_ALL, max_nodes)
                     : og_fit_budget(candidates, OG_COLLAPSE_LOOSELY, DETAIL_NODES);
}

static void start_drawing(contents *self, size_t level, const og_dot_writer *dot_writer)
{
    const uint64_t limit =
        level == DETAIL ? og_max_layout_cost(self->request, dot_writer) : OG_DEFAULT_LAYOUT_COST;
    og_limit_layout_cost(&self->levels[level].picture, self->selected, limit);
    self->requests[level] = (og_render_request){&self->levels[level].picture, dot_writer, "svg"};
    self->jobs[level] = og_render_job(&self->requests[level]);
    og_start_isolated(&self->jobs[level], dot_writer->seconds);
}

/* The outline is folded from the one-page level, which may be collapsed further than the detail. */
static og_view *make_outline(const contents *self)
{
    uint64_t nodes = OUTLINE_NODES;
    if (self->request->max_nodes)
        nodes = OG_MIN(nodes, self->request->max_nodes);
    return og_fold(self->levels[ONE_PAGE].picture.view, (og_budget){.max_nodes = nodes});
}

/* Folding may leave the detail with fewer nodes than the one-page level. */
static void keep_levels_in_order(contents *self)
{
    og_report_level *detail = &self->levels[DETAIL];
    const og_report_level *page = &self->levels[ONE_PAGE];
    if (self->request->max_nodes || !page->svg ||
        og_view_size(detail->picture.view) >= og_view_size(page->picture.view))
        return;
    og_view_free(detail->picture.view);
    detail->picture.view = og_view_keep(page->picture.view);
    detail->svg = page->svg;
}

char *og_describe_loss(const char *subject, const og_picture *picture, og_draw_status outcome,
                       bool has_budget)
{
    if (outcome == OG_DRAWING_TOO_SLOW)
        return og_format(
            "%s has no picture, as its layout takes too long; %sraise --layout-timeout", subject,
            has_budget ? "lower --max-nodes, or " : "");
    if (outcome == OG_DRAWING_FAILED)
        return og_format(
            "%s has no picture, as Graphviz cannot draw it; check its plugins with dot -v",
            subject);
    if (picture->is_reduced)
        return og_describe_reduction(subject, picture, has_budget);
    return NULL;
}

static void note_losses(contents *self)
{
    for (size_t i = 0; i < LEVEL_COUNT; i++) {
        og_report_level *level = &self->levels[i];
        const og_draw_status outcome = level->svg ? OG_DRAWN : self->jobs[i].outcome;
        const bool has_budget = !self->report.is_served && (i == DETAIL || !level->svg);
        char *subject = og_format("the report's level \"%s\"", level->name);
        level->note = og_describe_loss(subject, &level->picture, outcome, has_budget);
        free(subject);
    }
}

/* Graphviz draws a picture on one thread, and the detail takes longest. So that is started first,
 * and all else is done beside it. A large view takes almost as much memory as the DAG, so each is
 * trimmed before the next step, unless the explorer will read it again. */
static void start_pictures(contents *self, const og_dot_writer *dot_writer)
{
    og_report_level *levels = self->levels;
    og_candidates candidates = og_candidates_of(self->selected, self->request);
    levels[DETAIL].picture.view = make_detail(&candidates);
    start_drawing(self, DETAIL, dot_writer);
    levels[ONE_PAGE].picture = og_fit_to_page(&candidates, dot_writer);
    og_candidates_free(&candidates);
    og_current_progress->stage = OG_WRITING;
    start_drawing(self, ONE_PAGE, dot_writer);
    levels[OUTLINE].picture.view = make_outline(self);
    start_drawing(self, OUTLINE, dot_writer);
    for (size_t i = ONE_PAGE; i <= DETAIL && !self->report.is_served; i++)
        og_trim_bases(levels[i].picture.view, self->selected);
    levels[CONSTRUCTS].picture.view = og_construct_graph(self->selected, MAX_CONSTRUCTS);
    start_drawing(self, CONSTRUCTS, dot_writer);
    if (!self->report.is_served)
        og_trim_bases(levels[CONSTRUCTS].picture.view, self->selected);
}

static bool is_shown(const contents *self, og_subject subject)
{
    for (size_t i = 0; i < LEVEL_COUNT + self->closeup_count; i++)
        if (og_shows_subject(self->levels[i].picture.view, subject))
            return true;
    return false;
}

/* Gives the links at the top of the page a picture each, unless another shows their subject. */
static void start_closeups(contents *self, const og_dot_writer *dot_writer)
{
    const og_subjects *subjects = &self->subjects;
    for (uint32_t i = 0; i < subjects->lists[OG_OF_CONSTRUCTS].first; i++) {
        const uint32_t member = subjects->all.items[i].node;
        if (self->closeup_count == MAX_CLOSEUPS ||
            og_node_holding(self->selected, member) == OG_NONE ||
            is_shown(self, subjects->all.items[i]))
            continue;
        const size_t index = LEVEL_COUNT + self->closeup_count;
        self->levels[index].name = self->titles[self->closeup_count++] =
            og_title_around(self->selected, member);
        self->levels[index].picture.view =
            og_surroundings_of(self->selected, member, self->request->kind).view;
        start_drawing(self, index, dot_writer);
        og_trim_bases(self->levels[index].picture.view, self->selected);
    }
}

static void analyse_and_draw(contents *self, const og_report_request *request)
{
    og_analysis_options options = og_default_analysis_options();
    options.source_folder = request->source_folder;
    options.paths = self->selected->paths;
    og_analyse_selected(&self->measured, self->run, request->name, &self->request->selection,
                        options);
    *request->marked = self->measured.analysis;
    self->activity = og_activity_of(self->measured.analysis->stats->dag, &self->run->timeline);
    if (!self->report.is_served)
        og_timeline_free(&self->run->timeline);
    og_return_memory();
    start_pictures(self, request->dot_writer);
    self->subjects = og_list_subjects(self->measured.analysis);
    if (!self->report.is_served)
        start_closeups(self, request->dot_writer);
    og_run_isolated(self->jobs, LEVEL_COUNT + self->closeup_count, request->dot_writer->seconds);
    for (size_t i = 0; i < LEVEL_COUNT + self->closeup_count; i++)
        if (self->jobs[i].outcome == OG_DRAWN)
            self->levels[i].svg = og_writer_text(&self->jobs[i].result);
    keep_levels_in_order(self);
}

og_report *og_make_report(og_run *run, const og_report_request *request)
{
    contents *self = og_alloc(1, sizeof *self);
    *self = (contents){.report.is_served = request->is_served,
                       .run = run,
                       .selected = request->selected,
                       .request = request->view,
                       .levels = {[OUTLINE].name = "Outline",
                                  [ONE_PAGE].name = "One page",
                                  [DETAIL].name = "Detail",
                                  [CONSTRUCTS].name = "Constructs"}};
    analyse_and_draw(self, request);
    note_losses(self);

    self->report = (og_report){
        *self->measured.analysis, self->activity, self->levels,        LEVEL_COUNT,
        self->closeup_count,      self->subjects, request->view->kind, request->is_served};
    return &self->report;
}

void og_report_free(og_report *report)
{
    contents *self = (contents *)report;
    for (size_t i = 0; i < self->closeup_count; i++)
        free(self->titles[i]);
    for (size_t i = 0; i < LEVEL_COUNT + self->closeup_count; i++) {
        og_writer_finish(&self->jobs[i].result);
        og_view_free(self->levels[i].picture.view);
        free(self->levels[i].note);
    }
    OG_FREE(self->activity, self->subjects.all.items);
    og_selected_analysis_free(&self->measured);
    free(self);
}

og_converted og_write_report(og_writer *out, og_run *run, const char *name, og_view *selected,
                             const og_conversion *conversion)
{
    og_style_options style = conversion->style;
    const og_dot_writer dot_writer = og_dot_writer_for(&style);
    const og_report_request request = {name,
                                       selected,
                                       &conversion->view,
                                       &dot_writer,
                                       .source_folder = conversion->source_folder,
                                       .marked = &style.analysis};
    og_report *report = og_make_report(run, &request);
    const og_document document = {conversion->format, conversion->style, .report = report};
    og_converted result = {.drawing = conversion->format->write(out, &document)};
    for (size_t i = 0; i < report->level_count; i++)
        if (report->levels[i].note)
            OG_PUSH(result.messages, og_copy(report->levels[i].note));
    og_report_free(report);
    return result;
}
