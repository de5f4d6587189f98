/* The graph as text, and as a picture. */
#pragma once

#include "base/writer.h"
#include "format/stats_output.h"
#include "view/view.h"

typedef enum {
    OG_COLOUR_BY_KIND,
    OG_COLOUR_BY_WORK,
    OG_COLOUR_BY_CONSTRUCT
} og_colouring;

/* Zeroed, it asks for the usual. */
typedef struct {
    og_colouring colouring;
    bool is_plain;                        /* GraphML with no graphics */
    bool nests_tasks;                     /* GraphML with yEd's groups */
    bool runs_rightwards, marks_tooltips; /* DOT that is about to be drawn */
    bool has_no_tooltips;
    unsigned layout_seconds;
} og_look;

void og_write_dot(og_writer *out, const og_graph *graph, const og_look *look);
void og_write_graphml(og_writer *out, const og_graph *graph, const og_look *look);

void og_write_node_link(og_writer *out, const og_graph *graph, const og_look *look);

/* These two need a graph that keeps its times, and return as og_make_view. */
OG_MUST_CHECK char *og_write_perfetto(og_writer *out, const og_graph *graph,
                                      const og_selection *selection);
OG_MUST_CHECK char *og_write_html(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                                  og_graph *graph, const og_view_request *request,
                                  const og_look *look);

typedef enum {
    OG_DRAWN,
    OG_DRAWING_TOO_SLOW,
    OG_DRAWING_FAILED
} og_drawing;

/* Draws in one of Graphviz's formats. */
OG_MUST_CHECK og_drawing og_write_picture(og_writer *out, const og_graph *graph,
                                          const og_look *look, const char *format);

enum {
    OG_MAX_NODES_ON_PAGE = 200
};

/* As og_make_view, but collapses and folds further until the text can be read on one page, and
 * turns `look` on its side if that helps. */
OG_MUST_CHECK char *og_make_page(og_graph *view, const og_graph *graph,
                                 const og_view_request *request, og_look *look);
