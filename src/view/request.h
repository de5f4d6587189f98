/* Makes the view that a user asks for. The order is: select, open, collapse, fold by depth, fold by
 * size. */
#pragma once

#include "view/select.h"

typedef enum {
    OG_VIEW_GRAPH,
    OG_VIEW_TREE,
    OG_VIEW_CONSTRUCTS,
    OG_VIEW_DEPENDENCES,
    OG_VIEW_KIND_COUNT
} og_view_kind;

/* From the weakest to the strongest. */
typedef enum {
    OG_COLLAPSE_NOTHING,
    OG_COLLAPSE_SIBLINGS,
    OG_COLLAPSE_ALL,     /* also merges iterations */
    OG_COLLAPSE_LOOSELY, /* also ignores counts: three children of one shape match thirty */
    OG_COLLAPSE_RANKS,   /* also merges ranks that are only similar, except for an outlier */
    OG_COLLAPSE_LINES,   /* also merges the steps of a loop that run the same line */
    OG_COLLAPSING_COUNT,
} og_collapsing;

/* The values of --view and --collapse. Each list ends with NULL; the second begins at
 * OG_COLLAPSE_SIBLINGS. */
extern const char *const og_view_kind_names[OG_VIEW_KIND_COUNT + 1];
extern const char *const og_collapsing_names[OG_COLLAPSING_COUNT];

enum {
    OG_MIN_BUDGET = 20 /* the least value of max_nodes */
};

/* Zeroed, it asks for the whole graph. */
typedef struct {
    og_selection selection;
    og_view_kind kind;
    og_collapsing collapsing;
    uint64_t depth, max_nodes; /* 0 for no limit */
    const char *fold;          /* the name of a node to open, or NULL */
} og_view_request;

/* Call this once all options are read. A construct holds tasks, so an opened construct is shown as
 * a tree. */
void og_settle_request(og_view_request *request);

/* The views that a request gives with each way of collapsing, before its budget is applied. Each is
 * made when it is first needed, since collapsing a large graph takes long. */
typedef struct {
    og_view_request request;
    og_view *base;
    og_view *made[OG_COLLAPSING_COUNT];
} og_candidates;

/* `selected` is what og_select gives for the request. */
og_candidates og_candidates_of(og_view *selected, const og_view_request *request);
void og_candidates_free(og_candidates *candidates);

typedef struct {
    og_collapsing weakest, strongest; /* the ways to try, if the graph does not fit as it is */
    uint64_t max_nodes;
    bool (*fits)(void *data, og_view *view); /* a further test, or NULL */
    void *data;
} og_fit;

/* Returns the least collapsed candidate that fits or, if none fits, the most collapsed. If the
 * request names a way of collapsing, only that one is tried. */
og_view *og_choose_collapsing(og_candidates *candidates, const og_fit *fit, bool *does_fit);

/* The candidate of that way. The caller frees it. */
og_view *og_candidate(og_candidates *candidates, og_collapsing collapsing);

/* Collapses, at most as far as `strongest`, and then folds until the view has at most `max_nodes`
 * nodes. Not for OG_VIEW_CONSTRUCTS. */
og_view *og_fit_budget(og_candidates *candidates, og_collapsing strongest, uint64_t max_nodes);
/* Applies all of a request, except for its selection and its `fold`. */
og_view *og_make_view(og_view *selected, const og_view_request *request);
