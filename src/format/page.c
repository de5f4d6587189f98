/* Chooses how much of a graph one page can show. */
#include "format/page.h"

#include "format/graphviz.h"

/* In inches. Shrunk to a screen of 1920 by 1080 pixels, text on such a page can still be read. */
static const double page_width = 30;
static const double page_height = 17.5;

enum {
    MAX_CONSTRUCTS = 40,
    MAX_NODES_TO_CHOOSE_FROM = 1000,
    MAX_TRIES = 8
};

/* More than fits, for a picture that runs downwards and for one that runs rightwards. */
static const og_extent ample_room[] = {{24, 18}, {16, 20}};

typedef struct {
    const og_graph *graph;
    og_look look;
} question;

typedef struct {
    size_t nodes; /* 0 if nothing fits */
    og_extent room;
    bool runs_rightwards;
} answer;

/* The size of a picture in pages, along its edges and across them. */
typedef struct {
    double along, across;
} size;

static size measure(const og_graph *graph, og_look look, bool runs_rightwards)
{
    og_writer plain = {0};
    size found = {2, 2};
    look.runs_rightwards = runs_rightwards;
    if (og_render(&plain, graph, &look, "plain")) {
        double width = 0;
        double height = 0;
        og_read_plain_size(og_writer_text(&plain), &width, &height);
        width /= page_width;
        height /= page_height;
        found = runs_rightwards ? (size){width, height} : (size){height, width};
    }
    og_writer_finish(&plain);
    return found;
}

static bool fits(size pages)
{
    return pages.along <= 1 && pages.across <= 1;
}

static bool try_whole(const void *data, og_writer *out)
{
    const question *asked = data;
    answer found = {0};
    for (int turned = 0; turned < 2 && !found.nodes; turned++)
        if (fits(measure(asked->graph, asked->look, turned)))
            found = (answer){asked->graph->nodes.count, .runs_rightwards = turned};
    og_put_bytes(out, (const char *)&found, sizeof found);
    return true;
}

static uint32_t shrink(uint32_t count, double pages)
{
    return pages <= 1 ? count : OG_MAX((uint32_t)(count / pages), 3U);
}

static answer fit_by_folding(const question *asked, bool runs_rightwards)
{
    og_extent room = ample_room[runs_rightwards];
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        og_graph folded =
            og_fold(asked->graph, (og_budget){OG_MAX_NODES_ON_PAGE, .max_room = room});
        const size pages = measure(&folded, asked->look, runs_rightwards);
        const answer found = {folded.nodes.count, room, runs_rightwards};
        og_graph_free(&folded);
        if (fits(pages))
            return found;
        room = (og_extent){shrink(room.rows, pages.along), shrink(room.columns, pages.across)};
    }
    return (answer){0};
}

static bool try_folding(const void *data, og_writer *out)
{
    const answer upright = fit_by_folding(data, false);
    const answer turned = fit_by_folding(data, true);
    og_put_bytes(out, (const char *)(turned.nodes > upright.nodes ? &turned : &upright),
                 sizeof(answer));
    return true;
}

static answer ask(bool (*job)(const void *, og_writer *), const og_graph *graph,
                  const og_look *look)
{
    answer found = {0};
    og_writer bytes = {0};
    if (og_run_isolated(job, &(question){graph, *look}, look->layout_seconds, &bytes) == OG_DRAWN &&
        bytes.count == sizeof found)
        memcpy(&found, bytes.bytes, sizeof found);
    og_writer_finish(&bytes);
    return found;
}

static void fold(og_graph *view, og_budget budget)
{
    const og_graph folded = og_fold(view, budget);
    og_graph_free(view);
    *view = folded;
}

static bool fits_whole(const og_graph *view, og_look *look)
{
    const answer found =
        view->nodes.count <= OG_MAX_NODES_ON_PAGE ? ask(try_whole, view, look) : (answer){0};
    look->runs_rightwards = found.runs_rightwards;
    return found.nodes;
}

static void fold_to_page(og_graph *view, og_look *look)
{
    if (view->nodes.count > MAX_NODES_TO_CHOOSE_FROM)
        fold(view, (og_budget){.max_nodes = MAX_NODES_TO_CHOOSE_FROM});
    const answer found = ask(try_folding, view, look);
    fold(view,
         (og_budget){OG_MAX_NODES_ON_PAGE, .max_room = found.nodes ? found.room : ample_room[0]});
    look->runs_rightwards = found.runs_rightwards;
}

char *og_candidates_init(og_candidates *self, const og_graph *graph, const og_view_request *request)
{
    *self = (og_candidates){.graph = graph, .request = *request};
    self->request.max_nodes = request->kind == OG_VIEW_CONSTRUCTS ? MAX_CONSTRUCTS : 0;
    return og_make_view(&self->made[request->collapsing], graph, &self->request);
}

const og_graph *og_candidate(og_candidates *self, og_collapsing collapsing)
{
    og_view_request request = self->request;
    request.collapsing = collapsing;
    /* The selection is known to name something. */
    if (!self->made[collapsing].nodes.count)
        free(og_make_view(&self->made[collapsing], self->graph, &request));
    return &self->made[collapsing];
}

bool og_may_collapse_more(const og_candidates *self)
{
    return !self->request.collapsing && self->request.kind != OG_VIEW_CONSTRUCTS;
}

void og_candidates_free(og_candidates *self)
{
    for (size_t i = 0; i < OG_COUNT(self->made); i++)
        og_graph_free(&self->made[i]);
}

static og_graph take(og_candidates *self, og_collapsing collapsing)
{
    const og_graph view = *og_candidate(self, collapsing);
    self->made[collapsing] = (og_graph){0};
    return view;
}

og_graph og_choose_page(og_candidates *self, og_look *look)
{
    og_collapsing collapsing = self->request.collapsing;
    if (fits_whole(og_candidate(self, collapsing), look) ||
        self->request.kind == OG_VIEW_CONSTRUCTS)
        return take(self, collapsing);
    if (og_may_collapse_more(self)) {
        collapsing = OG_COLLAPSE_LOOSELY;
        const og_graph *loose = og_candidate(self, collapsing);
        /* The exact one is no smaller, so for a large graph it need not be made. */
        if (loose->nodes.count <= OG_MAX_NODES_ON_PAGE &&
            fits_whole(og_candidate(self, OG_COLLAPSE_ALL), look))
            return take(self, OG_COLLAPSE_ALL);
        if (fits_whole(loose, look))
            return take(self, collapsing);
    }
    og_graph view = take(self, collapsing);
    fold_to_page(&view, look);
    return view;
}

char *og_make_page(og_graph *view, const og_graph *graph, const og_view_request *request,
                   og_look *look)
{
    og_candidates candidates;
    char *mistake = og_candidates_init(&candidates, graph, request);
    if (!mistake)
        *view = og_choose_page(&candidates, look);
    og_candidates_free(&candidates);
    return mistake;
}
