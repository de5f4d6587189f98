/* How nodes and edges look, in every format that draws them. */
#pragma once

#include "format/format.h"
#include "view/emphasis.h"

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

#define OG_FINDING_COLOUR "#12357F"
#define OG_WAIT_COLOUR "#5A2A8A"
#define OG_FAINT_COLOUR "#666666"
#define OG_DEADLOCK_COLOUR "#C00000"

/* How heavy the nodes of a tier look. */
typedef struct {
    const char *fill;
    unsigned share_points, name_points; /* the sizes of the percentage, and of functions' names */
} og_tier_style;

extern const og_tier_style og_tiers[OG_TIER_COUNT];

enum {
    OG_MAX_COLOURS = 8
};

typedef struct {
    const og_view *view;
    og_colouring colouring;
    og_emphasis emphasis;
    bool shows_shares; /* nodes have their og_remarks, which DOT for users lacks */
    bool shows_fold_names;
    /* The constructs with the most work, which get a colour each. */
    size_t construct_count;
    uint64_t construct_keys[OG_MAX_COLOURS];
    uint32_t construct_sites[OG_MAX_COLOURS];
} og_palette;

og_palette og_palette_of(const og_view *view, const og_style_options *options);
void og_palette_free(og_palette *palette);
og_node_style og_style_of(const og_palette *palette, const og_view_node *shown);
/* Calls `entry` for each colour that the palette gives a meaning. */
void og_list_colours(const og_palette *palette,
                     void (*entry)(void *data, const char *fill, const char *meaning), void *data);
