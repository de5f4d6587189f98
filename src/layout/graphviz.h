/* Layout by Graphviz's dot, which must run in an isolated job. */
#pragma once

#include "layout/isolate.h"
#include "view/view.h"

/* A view to draw, which must be whole or store its edges, and the direction to draw it in. */
typedef struct {
    og_view *view;
    bool runs_rightwards;
    bool is_reduced;      /* it was folded further, to limit the cost of its layout */
    uint32_t asked_nodes; /* its nodes before it was fitted to one page, or 0 */
} og_picture;

/* Writes a picture as DOT for Graphviz. It is the DOT that users get, so both look the same. */
typedef struct {
    /* It must name node 7 "n7". */
    void (*write_dot)(og_writer *out, const og_picture *picture, const void *style);
    const void *style;
    unsigned seconds; /* the time limit of a layout; 0 for the default */
    /* Writes a graph whose label is to stand beside the picture; or NULL. */
    void (*write_caption)(og_writer *out, const og_picture *picture, const void *style);
} og_dot_writer;

/* In inches. Shrunk to a screen of 1920 by 1080 pixels, text on such a page can still be read. */
#define OG_PAGE_WIDTH 30.0
#define OG_PAGE_HEIGHT 17.5

/* In inches, from the top left. */
typedef struct {
    double x, y, width, height;
} og_rectangle;

/* For use inside a job. `nodes` has room for each of the view's, or is NULL. False on failure. */
bool og_position_nodes(const og_dot_writer *dot_writer, const og_picture *picture,
                       og_rectangle *whole, og_rectangle *nodes);

typedef struct {
    const og_picture *picture;
    const og_dot_writer *dot_writer;
    const char *format; /* as Graphviz names it, such as "svg" */
} og_render_request;

/* A job whose result is the rendered picture. The request must outlive it. */
og_isolated_job og_render_job(const og_render_request *request);
