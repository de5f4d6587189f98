/* A graph to show: the whole run, or a smaller one that is selected, collapsed or folded from it.
 *
 * Each view puts the nodes of its base into supernodes, and has one node for each. It keeps the
 * sums of tasks and work of what it shows, and all but the view of constructs are DAGs.
 *
 * A view is an igraph_t, which has its edges and their attributes, and sorts it. igraph takes some
 * 200 bytes a node, so the whole graph streams from the DAG instead; so do the edges of a large
 * view that is only a stage on the way to a smaller one. */
#pragma once

#include "analysis/critical_path.h"
#include "view/frames.h"

/* What a node stands for. */
typedef struct {
    uint64_t min_ns, max_ns;   /* the work of one of `count`; 0 for a group */
    uint64_t after_regions_ns; /* of a group of regions: the work that follows their ends */
    uint32_t tasks;
    uint32_t count; /* the nodes of one shape that it merges */
    /* The siblings of a head, at most and at least, or the iterations of another node's loop. */
    uint32_t times, min_times;
    uint32_t branches, steps; /* of a group: whole tasks or threads, or a part of one */
    uint32_t regions;         /* of a group whose steps are whole parallel regions: how many */
    bool has_loops;           /* some of a group's steps repeat within it */
    bool has_many_tasks, has_many_labels;
} og_summary;

/* A node's marks. */
enum {
    OG_COUNTS_TASK = 1,
    OG_IS_CRITICAL = 2
};

typedef struct {
    uint64_t offset_ns;
    uint32_t from, to;
    uint32_t count;    /* the edges that it stands for */
    uint32_t variable; /* as a link has it */
    uint8_t kind;
    bool is_tree_edge, is_critical;
} og_view_edge;

typedef OG_ARRAY(og_view_edge) og_edge_array;

/* How the edges of the base become those of the view. */
typedef struct {
    bool keeps_only_spawns, keeps_only_dependences, may_have_cycles;
    og_column first_members; /* by node, if it keeps only spawns */
} og_edge_rule;

typedef struct og_view {
    _Atomic unsigned references;
    const og_dag *dag;
    const og_critical_paths *paths;
    struct og_view *base; /* NULL for the whole graph, which needs none of the rest */
    og_column node_of;    /* by node of the base; OG_NONE if it is left out */
    og_edge_rule rule;
    char *recipe; /* how it is made from what the user has selected, as view/fold/fold_names.h
                     spells it */

    const og_forest *forest; /* the DAG's, or else its own */
    const og_frames *frames; /* the base's, or else its own */
    og_forest own_forest;
    og_frames own_frames;
    og_column marks;
    og_column code_examples; /* by node, sparse: as view/code.h has them, plus one */
    /* Most nodes stand for one, and need no summary. The others have the place of theirs. */
    og_column summary_index;
    OG_ARRAY(og_summary) summaries;
    bool is_of_constructs;
    bool has_links;      /* edges that the forest does not imply: dependences, messages, ... */
    bool has_task_links; /* some of the links are not of MPI */

    og_edge_array edges;
    bool stores_edges;      /* or else they stream from the base */
    uint64_t dropped_edges; /* that would have closed a cycle */
} og_view;

/* The DAG and the paths must outlive all views. */
og_view *og_whole_view(const og_dag *dag, const og_critical_paths *paths);
/* Returns the view, which then takes one more og_view_free to go. */
og_view *og_view_keep(og_view *view);
/* About what it takes, without its base. */
size_t og_view_bytes(const og_view *view);
/* NULL is ignored. */
void og_view_free(og_view *view);

/* A view and those that it is made from, the last first, without the whole graph. */
typedef OG_ARRAY(const og_view *) og_view_chain;

/* The caller frees the array. */
og_view_chain og_view_chain_of(const og_view *view);

/* The node that stands for one of the DAG, or OG_NONE. */
static OG_INLINE uint32_t og_node_in_view(const og_view_chain *views, uint32_t node)
{
    for (size_t i = views->count; i-- > 0 && node != OG_NONE;)
        node = og_get_index(&views->items[i]->node_of, node);
    return node;
}

typedef OG_ARRAY(og_range) og_ranges;

/* The nodes of the DAG that a node stands for, in order. The caller frees them. */
og_ranges og_members_of(const og_view *view, uint32_t node);

static OG_INLINE uint32_t og_view_size(const og_view *view)
{
    return og_node_count(view->forest);
}

static OG_INLINE unsigned og_marks_of(const og_view *view, uint32_t node)
{
    if (view->base)
        return (unsigned)og_get(&view->marks, node);
    return og_counts_task(view->dag, node) * OG_COUNTS_TASK +
           og_is_critical(view->paths, node) * OG_IS_CRITICAL;
}

/* NULL if it needs none. */
static OG_INLINE og_summary *og_own_summary(const og_view *view, uint32_t node)
{
    if (!view->summaries.items || og_get_index(&view->summary_index, node) == OG_NONE)
        return NULL;
    return &view->summaries.items[og_get(&view->summary_index, node)];
}

static OG_INLINE og_summary og_summary_of(const og_view *view, uint32_t node)
{
    const og_summary *own = og_own_summary(view, node);
    if (own)
        return *own;
    const uint64_t work = og_get(&view->forest->work_ns, node);
    return (og_summary){work,       work,       .tasks = og_marks_of(view, node) & OG_COUNTS_TASK,
                        .count = 1, .times = 1, .min_times = 1};
}

/* All that is known of a node. */
typedef struct {
    og_node node;
    og_task task;
    og_summary summary;
    uint64_t device_ns; /* a part of its work */
    uint32_t index;     /* in the view */
    bool is_critical;
} og_view_node;

static OG_INLINE og_view_node og_view_node_at(const og_view *view, uint32_t node)
{
    const og_node own = og_node_at(view->forest, node);
    return (og_view_node){own,
                          og_task_at(view->dag, own.task),
                          og_summary_of(view, node),
                          og_get_sparse(&view->forest->device_ns, node),
                          node,
                          og_marks_of(view, node) & OG_IS_CRITICAL};
}
