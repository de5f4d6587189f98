/* Layout by Graphviz's dot. All of these belong in an isolated job, and return false on failure. */
#pragma once

#include "layout/isolate.h"
#include "view/view.h"

/* A view that is complete, and which way it is drawn. */
typedef struct {
    og_view *view;
    bool runs_rightwards;
    bool is_reduced;      /* it would have more nodes, but for the cost of their layout */
    uint32_t asked_nodes; /* that it would have, but for the size of a picture, or 0 */
} og_picture;

/* How a view is put to Graphviz: as the DOT that users get, so that it looks the same. */
typedef struct {
    /* It must name node 7 "n7". */
    void (*write_dot)(og_writer *out, const og_picture *picture, const void *style);
    const void *style;
    unsigned seconds; /* for a job; 0 for the usual */
} og_dot_writer;

/* In inches, from the top left. */
typedef struct {
    double x, y, width, height;
} og_rectangle;

/* Appends the picture in one of Graphviz's formats. */
bool og_render(og_writer *out, const og_dot_writer *dot_writer, const og_picture *picture,
               const char *format);
/* `nodes` has room for each of the view's, or is NULL. */
bool og_position_nodes(const og_dot_writer *dot_writer, const og_picture *picture,
                       og_rectangle *whole, og_rectangle *nodes);
