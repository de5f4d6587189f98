#include "layout/page.h"

#include "layout/effort.h"
#include "view/attributes.h"
#include "view/fold/fold.h"
#include "view/partition.h"

/* In inches. Shrunk to a screen of 1920 by 1080 pixels, text on such a page can still be read. */
static const double page_width = 30;
static const double page_height = 17.5;

enum {
    MAX_NODES_TO_CHOOSE_FROM = 1000,
    MAX_TRIES = 8,
    MIN_ROOM = 3
};

/* More than fits, for a picture that runs downwards and for one that runs rightwards. */
static const og_extent ample_room[] = {{24, 18}, {16, 20}};

typedef struct {
    og_view *view;
    const og_drawer *drawer;
    bool runs_rightwards;
} question;

typedef struct {
    size_t nodes; /* 0 if nothing fits */
    og_extent room;
    bool runs_rightwards, is_reduced;
} answer;

/* The size of a picture in pages, along its edges and across them. */
typedef struct {
    double along, across;
} size;

static size measure(const question *asked, og_view *view)
{
    og_rectangle whole;
    og_complete_view(view);
    if (!og_place_nodes(asked->drawer, &(og_page){view, .runs_rightwards = asked->runs_rightwards},
                        &whole, NULL))
        return (size){2, 2};
    if (asked->runs_rightwards)
        return (size){whole.width / page_width, whole.height / page_height};
    return (size){whole.height / page_height, whole.width / page_width};
}

static bool takes_long(og_view *view)
{
    return og_effort_of(view) > OG_USUAL_EFFORT;
}

static bool fits(size pages)
{
    return pages.along <= 1 && pages.across <= 1;
}

static bool give(og_writer *out, answer found)
{
    og_put_bytes(out, (const char *)&found, sizeof found);
    return true;
}

static bool try_whole(const void *data, og_writer *out)
{
    question asked = *(const question *)data;
    for (int turned = 0; turned < 2; turned++) {
        asked.runs_rightwards = turned;
        if (fits(measure(&asked, asked.view)))
            return give(out, (answer){og_view_size(asked.view), .runs_rightwards = turned});
    }
    return false;
}

static uint32_t shrink(uint32_t count, double pages)
{
    if (pages <= 1)
        return count;
    return OG_MAX((uint32_t)(count / pages), (uint32_t)MIN_ROOM);
}

/* The room may be more than the fold has used, or processes may wait for each other and so take
 * more rows than any one has. It shrinks until that makes a difference. */
static og_extent shrink_room(og_view *view, og_extent room, size pages, size_t nodes)
{
    for (;;) {
        const og_extent less = {shrink(room.rows, pages.along), shrink(room.columns, pages.across)};
        if (less.rows == room.rows && less.columns == room.columns)
            return room;
        room = less;
        og_view *folded = og_fold(view, (og_budget){OG_MAX_NODES_ON_PAGE, .max_room = room});
        const bool differs = og_view_size(folded) != nodes;
        og_view_free(folded);
        if (differs)
            return room;
    }
}

static bool try_folding(const void *data, og_writer *out)
{
    const question *asked = data;
    og_extent room = ample_room[asked->runs_rightwards];
    bool is_reduced = false;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        og_view *folded = og_fold(asked->view, (og_budget){OG_MAX_NODES_ON_PAGE, .max_room = room});
        const answer found = {og_view_size(folded), room, asked->runs_rightwards, is_reduced};
        is_reduced = takes_long(folded);
        size pages = {1.25, 1.25};
        if (!is_reduced)
            pages = measure(asked, folded);
        og_view_free(folded);
        if (fits(pages))
            return give(out, found);
        room = shrink_room(asked->view, room, pages, found.nodes);
    }
    return false;
}

static answer answer_of(og_isolated_job *job)
{
    answer found = {.room = ample_room[0]};
    if (job->outcome == OG_DRAWN && job->result.count == sizeof found)
        memcpy(&found, job->result.bytes, sizeof found);
    og_writer_finish(&job->result);
    return found;
}

/* `data` is a question, which is left with the way that the view fits. */
static bool fits_whole(void *data, og_view *view)
{
    question *asked = data;
    asked->view = view;
    if (takes_long(view))
        return false;
    og_isolated_job job = {try_whole, .data = asked};
    og_run_isolated(&job, 1, asked->drawer->seconds);
    const answer found = answer_of(&job);
    asked->runs_rightwards = found.runs_rightwards;
    return found.nodes;
}

static void fold_to_page(og_page *page, const og_drawer *drawer)
{
    if (og_view_size(page->view) > MAX_NODES_TO_CHOOSE_FROM)
        og_fold_in_place(&page->view, (og_budget){.max_nodes = MAX_NODES_TO_CHOOSE_FROM});
    og_isolated_job jobs[] = {{try_folding, .data = &(question){page->view, drawer, false}},
                              {try_folding, .data = &(question){page->view, drawer, true}}};
    og_run_isolated(jobs, OG_COUNT(jobs), drawer->seconds);
    answer best = answer_of(&jobs[0]);
    const answer turned = answer_of(&jobs[1]);
    if (turned.nodes > best.nodes)
        best = turned;
    og_fold_in_place(&page->view, (og_budget){OG_MAX_NODES_ON_PAGE, .max_room = best.room});
    page->runs_rightwards = best.runs_rightwards;
    page->is_reduced = best.is_reduced;
}

og_page og_choose_page(og_candidates *candidates, const og_drawer *drawer)
{
    question asked = {.drawer = drawer};
    const og_fit fit = {OG_COLLAPSE_ALL, OG_COLLAPSE_LOOSELY, OG_MAX_NODES_ON_PAGE, fits_whole,
                        &asked};
    bool does_fit = false;
    og_page page = {.view = og_choose_collapsing(candidates, &fit, &does_fit)};
    page.runs_rightwards = asked.runs_rightwards;
    page.asked_nodes = og_view_size(candidates->made[candidates->request.collapsing]);
    if (!does_fit)
        fold_to_page(&page, drawer);
    og_complete_view(page.view);
    return page;
}

static og_page page_of_constructs(og_view *selected, const og_drawer *drawer)
{
    og_page page = {.view = og_construct_graph(selected, 0)};
    page.asked_nodes = og_view_size(page.view);
    if (page.asked_nodes > OG_MAX_CONSTRUCTS_ON_PAGE) {
        og_view_free(page.view);
        page.view = og_construct_graph(selected, OG_MAX_CONSTRUCTS_ON_PAGE);
    }
    og_complete_view(page.view);
    question asked = {page.view, .drawer = drawer};
    fits_whole(&asked, page.view);
    page.runs_rightwards = asked.runs_rightwards;
    return page;
}

og_page og_make_page(og_view *selected, const og_view_request *request, const og_drawer *drawer)
{
    if (request->kind == OG_VIEW_CONSTRUCTS)
        return page_of_constructs(selected, drawer);
    og_candidates candidates = og_candidates_of(selected, request);
    const og_page page = og_choose_page(&candidates, drawer);
    og_candidates_free(&candidates);
    return page;
}
