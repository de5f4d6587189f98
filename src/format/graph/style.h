/* How nodes and edges look, in every format that draws them. */
#pragma once

#include "format/format.h"

typedef struct {
    const char *shape, *yed_shape;
    const char *fill, *border;
    enum {
        OG_BOX,
        OG_ROUNDED,
        OG_POLYGON
    } outline;
    const char *meaning; /* for the legend, or NULL */
} og_node_style;

typedef struct {
    const char *colour;
    const char *line, *yed_line;
    const char *arrow, *yed_arrow;
    const char *key; /* the line as text, for a legend */
    int weight;      /* how hard dot tries to keep it short and straight */
} og_edge_style;

extern const og_edge_style og_edge_styles[OG_EDGE_KIND_COUNT];

bool og_shows_only_dependences(const og_view *view);
const og_edge_style *og_edge_style_in(const og_view *view, og_edge_kind kind);

enum {
    OG_MAX_COLOURS = 8
};

typedef struct {
    const og_view *view;
    og_colouring colouring;
    uint64_t max_work_ns;
    /* The constructs with the most work, which get a colour each. */
    size_t construct_count;
    uint64_t construct_keys[OG_MAX_COLOURS];
    uint32_t construct_sites[OG_MAX_COLOURS];
} og_palette;

og_palette og_palette_of(const og_view *view, og_colouring colouring);
og_node_style og_style_of(const og_palette *palette, const og_view_node *shown);
/* Calls `entry` for each colour that the palette gives a meaning. */
void og_list_colours(const og_palette *palette,
                     void (*entry)(void *data, const char *fill, const char *meaning), void *data);
