#include "layout/one_page.h"

#include "analysis/stats.h"
#include "layout/cost.h"
#include "view/fold/fold.h"
#include "view/partition.h"

enum {
    MAX_NODES_TO_CHOOSE_FROM = 1000,
    MAX_NODES_OF_RANKS_APART = 30,
    MAX_RANKS_APART = 8,
    MAX_TRIES = 8,
    MIN_EXTENT = 3
};

/* The first extents to try, for a picture that runs downwards and for one that runs rightwards.
 * Both are more than fits. */
static const og_extent ample_extent[] = {{24, 18}, {16, 20}};

typedef struct {
    og_view *view;
    const og_dot_writer *dot_writer;
    bool runs_rightwards;
} layout_input;

typedef struct {
    size_t nodes; /* 0 if nothing fits */
    og_extent extent;
    bool runs_rightwards, is_reduced;
} fit_result;

/* The size of a picture in pages, along its edges and across them. */
typedef struct {
    double along, across;
} size;

static size measure(const layout_input *input, og_view *view)
{
    og_rectangle whole;
    og_store_edges(view);
    if (!og_position_nodes(input->dot_writer,
                           &(og_picture){view, .runs_rightwards = input->runs_rightwards}, &whole,
                           NULL))
        return (size){2, 2};
    if (input->runs_rightwards)
        return (size){whole.width / OG_PAGE_WIDTH, whole.height / OG_PAGE_HEIGHT};
    return (size){whole.height / OG_PAGE_HEIGHT, whole.width / OG_PAGE_WIDTH};
}

static bool fits(size pages)
{
    return pages.along <= 1 && pages.across <= 1;
}

static bool put_result(og_writer *out, fit_result found)
{
    og_put_bytes(out, (const char *)&found, sizeof found);
    return true;
}

static bool try_whole(const void *data, og_writer *out)
{
    layout_input input = *(const layout_input *)data;
    for (int turned = 0; turned < 2; turned++) {
        input.runs_rightwards = turned;
        if (fits(measure(&input, input.view)))
            return put_result(out,
                              (fit_result){og_view_size(input.view), .runs_rightwards = turned});
    }
    return false;
}

static uint32_t shrink(uint32_t count, double pages)
{
    return pages <= 1 ? count : OG_MAX((uint32_t)(count / pages), (uint32_t)MIN_EXTENT);
}

/* Shrinks the extent in proportion to `pages`, until the folded view no longer has `nodes` nodes.
 * Once may not be enough: the fold may not have used the whole extent, or processes may wait for
 * each other, and so take more rows than any one of them has. */
static og_extent shrink_extent(og_view *view, og_extent extent, size pages, size_t nodes)
{
    for (;;) {
        const og_extent less = {shrink(extent.rows, pages.along),
                                shrink(extent.columns, pages.across)};
        if (less.rows == extent.rows && less.columns == extent.columns)
            return extent;
        extent = less;
        og_view *folded = og_fold(view, (og_budget){OG_MAX_NODES_ON_PAGE, .max_extent = extent});
        const bool differs = og_view_size(folded) != nodes;
        og_view_free(folded);
        if (differs)
            return extent;
    }
}

static bool try_folding(const void *data, og_writer *out)
{
    const layout_input *input = data;
    og_extent extent = ample_extent[input->runs_rightwards];
    bool is_reduced = false;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        og_view *folded =
            og_fold(input->view, (og_budget){OG_MAX_NODES_ON_PAGE, .max_extent = extent});
        const fit_result found = {og_view_size(folded), extent, input->runs_rightwards, is_reduced};
        is_reduced = og_layout_cost(folded) > OG_DEFAULT_LAYOUT_COST;
        const size pages = is_reduced ? (size){1.25, 1.25} : measure(input, folded);
        og_view_free(folded);
        if (fits(pages))
            return put_result(out, found);
        extent = shrink_extent(input->view, extent, pages, found.nodes);
    }
    return false;
}

static fit_result result_of(og_isolated_job *job)
{
    fit_result found = {.extent = ample_extent[0]};
    og_take_result(job, &found, sizeof found);
    return found;
}

/* `data` is a layout_input. Its `runs_rightwards` is set to the direction in which the view
 * fits. */
static bool fits_whole(void *data, og_view *view)
{
    layout_input *input = data;
    input->view = view;
    if (og_layout_cost(view) > OG_DEFAULT_LAYOUT_COST)
        return false;
    og_isolated_job job = {try_whole, .data = input};
    og_run_isolated(&job, 1, input->dot_writer->seconds);
    const fit_result found = result_of(&job);
    input->runs_rightwards = found.runs_rightwards;
    return found.nodes;
}

static void fold_to_page(og_picture *picture, const og_dot_writer *dot_writer)
{
    if (og_view_size(picture->view) > MAX_NODES_TO_CHOOSE_FROM)
        og_fold_in_place(&picture->view, (og_budget){.max_nodes = MAX_NODES_TO_CHOOSE_FROM});
    og_isolated_job jobs[] = {
        {try_folding, .data = &(layout_input){picture->view, dot_writer, false}},
        {try_folding, .data = &(layout_input){picture->view, dot_writer, true}}};
    og_run_isolated(jobs, OG_COUNT(jobs), dot_writer->seconds);
    const fit_result upright = result_of(&jobs[0]);
    const fit_result turned = result_of(&jobs[1]);
    const fit_result best = turned.nodes > upright.nodes ? turned : upright;
    og_fold_in_place(&picture->view, (og_budget){OG_MAX_NODES_ON_PAGE, .max_extent = best.extent});
    picture->runs_rightwards = best.runs_rightwards;
    picture->is_reduced = best.is_reduced;
}

/* Whether to draw similar ranks once, though `view` fits. A small picture of ranks that are all
 * apart says more as it is, as of a pipeline. */
static bool reads_better_merged(const og_view *view, og_candidates *candidates)
{
    if (!og_has_merged_processes(view->frames) && og_view_size(view) <= MAX_NODES_OF_RANKS_APART)
        return false;
    og_view *merged = og_candidate(candidates, OG_COLLAPSE_RANKS);
    const bool is_better =
        og_has_merged_processes(view->frames) || og_has_merged_processes(merged->frames);
    og_view_free(merged);
    return is_better;
}

/* The share of the work in groups of several steps, without tasks, that are not one region. */
static double share_in_mixed_groups(const og_view *view)
{
    uint64_t all = 0;
    uint64_t mixed = 0;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const og_summary sum = og_summary_of(view, node);
        const uint64_t work = og_get(&view->forest->work_ns, node);
        all += work;
        mixed += sum.steps > 1 && sum.regions != 1 && !sum.tasks ? work : 0;
    }
    return og_ratio(mixed, all);
}

static og_picture page_of(og_candidates *candidates, og_collapsing collapsing,
                          const og_dot_writer *dot_writer)
{
    layout_input input = {.dot_writer = dot_writer};
    og_picture picture = {.view = og_candidate(candidates, collapsing)};
    if (og_view_size(picture.view) <= OG_MAX_NODES_ON_PAGE && fits_whole(&input, picture.view))
        picture.runs_rightwards = input.runs_rightwards;
    else
        fold_to_page(&picture, dot_writer);
    return picture;
}

/* Gives up the order within loops, if that brings much more of the work out of mixed groups. */
static void try_merging_lines(og_picture *picture, og_candidates *candidates,
                              const og_dot_writer *dot_writer)
{
    const double mixed = share_in_mixed_groups(picture->view);
    if (mixed < 1.0 / 3)
        return;
    const og_picture merged = page_of(candidates, OG_COLLAPSE_LINES, dot_writer);
    const bool is_better = share_in_mixed_groups(merged.view) < mixed * 2 / 3;
    og_view_free(is_better ? picture->view : merged.view);
    if (is_better)
        *picture = merged;
}

/* Whoever opens a fold wants to see what it holds apart. */
static bool may_merge(const og_view_request *request)
{
    return request->kind == OG_VIEW_GRAPH && !request->collapsing && !request->fold;
}

static size_t count_ranks_to_merge(const og_candidates *candidates)
{
    const og_dag *dag = candidates->base->dag;
    const og_view_request *request = &candidates->request;
    const bool has_all = !request->selection.has_process && !request->selection.has_task;
    return may_merge(request) && dag->has_messages && has_all ? dag->processes.count : 0;
}

static og_picture least_merged_page(og_candidates *candidates, const og_dot_writer *dot_writer)
{
    const size_t ranks = count_ranks_to_merge(candidates);
    if (ranks > MAX_RANKS_APART)
        return page_of(candidates, OG_COLLAPSE_RANKS, dot_writer);
    layout_input input = {.dot_writer = dot_writer};
    const og_fit fit = {OG_COLLAPSE_ALL, OG_COLLAPSE_LOOSELY, OG_MAX_NODES_ON_PAGE, fits_whole,
                        &input};
    bool does_fit = false;
    og_picture picture = {.view = og_choose_collapsing(candidates, &fit, &does_fit)};
    picture.runs_rightwards = input.runs_rightwards;
    if (ranks > 1 && (!does_fit || reads_better_merged(picture.view, candidates))) {
        og_view_free(picture.view);
        return page_of(candidates, OG_COLLAPSE_RANKS, dot_writer);
    }
    if (!does_fit)
        fold_to_page(&picture, dot_writer);
    return picture;
}

og_picture og_fit_to_page(og_candidates *candidates, const og_dot_writer *dot_writer)
{
    og_picture picture = least_merged_page(candidates, dot_writer);
    if (may_merge(&candidates->request))
        try_merging_lines(&picture, candidates, dot_writer);
    og_view *asked = og_candidate(candidates, candidates->request.collapsing);
    picture.asked_nodes = og_view_size(asked);
    og_view_free(asked);
    og_store_edges(picture.view);
    return picture;
}

static og_picture page_of_constructs(og_view *selected, const og_dot_writer *dot_writer)
{
    og_picture picture = {.view = og_construct_graph(selected, 0)};
    picture.asked_nodes = og_view_size(picture.view);
    if (picture.asked_nodes > OG_MAX_CONSTRUCTS_ON_PAGE) {
        og_view_free(picture.view);
        picture.view = og_construct_graph(selected, OG_MAX_CONSTRUCTS_ON_PAGE);
    }
    layout_input input = {.dot_writer = dot_writer};
    fits_whole(&input, picture.view);
    picture.runs_rightwards = input.runs_rightwards;
    return picture;
}

og_picture og_make_one_page(og_view *selected, const og_view_request *request,
                            const og_dot_writer *dot_writer)
{
    if (request->kind == OG_VIEW_CONSTRUCTS)
        return page_of_constructs(selected, dot_writer);
    og_candidates candidates = og_candidates_of(selected, request);
    og_picture picture = og_fit_to_page(&candidates, dot_writer);
    if (request->fold && !request->collapsing && !request->depth &&
        og_split_if_lopsided(&picture.view, candidates.base))
        picture.is_reduced = false;
    og_candidates_free(&candidates);
    return picture;
}
