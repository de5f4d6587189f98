/* A view is a graph to show: the whole DAG, or a smaller graph that is made from another view, its
 * base, by selecting, collapsing or folding.
 *
 * Each node of a view stands for a set of the base's nodes, its members, and has the sums of their
 * tasks and work. Every view is acyclic, except the view of constructs.
 *
 * A small view stores its edges. The whole view streams them from the DAG, and so does a large view
 * that only serves as the base of a smaller one. view/edges.h reads them either way. */
#pragma once

#include "analysis/critical_path.h"
#include "view/frames.h"

/* What the members of a node add up to. */
typedef struct {
    uint64_t min_ns, max_ns;   /* the least and the most work among the `count`; 0 for a group */
    uint64_t after_regions_ns; /* of a group of regions: the work that follows their ends */
    uint32_t tasks;
    uint32_t count; /* how many nodes of one shape it merges */
    /* The most and the fewest repeats: siblings for the head of a strand, and iterations for any
     * other node. */
    uint32_t times, min_times;
    uint32_t branches, steps; /* of a group: its whole strands, or else its nodes on one strand */
    uint32_t regions;         /* of a group whose steps are whole parallel regions: how many */
    /* Of a group: og_nearest_place of its heaviest member, plus one; and that member's kind. */
    uint32_t heaviest_site;
    uint8_t heaviest_kind;
    bool has_loops;       /* some of a group's steps repeat within it */
    bool differs_by_rank; /* a group of one step, for which ranks run different lines */
    bool has_many_tasks, has_many_labels;
} og_summary;

static inline bool og_is_one_step_of_ranks(const og_summary *sum)
{
    return sum->steps == 1 && sum->differs_by_rank;
}

/* The bits of og_marks_of. */
enum {
    OG_COUNTS_TASK = 1,
    OG_IS_CRITICAL = 2
};

typedef struct {
    uint64_t offset_ns;
    uint32_t from, to;
    uint32_t count;    /* how many edges of the DAG it stands for */
    uint32_t variable; /* of a dependence, as og_variable_name takes it; or 0 */
    uint8_t kind;
    bool is_tree_edge, is_critical;
} og_view_edge;

typedef OG_ARRAY(og_view_edge) og_edge_array;

/* How the edges of the base become those of the view. */
typedef struct {
    bool keeps_only_spawns, keeps_only_dependences, may_have_cycles;
    og_column first_members; /* by node, if it keeps only spawns */
} og_edge_rule;

/* What the members of a node spend in one function. */
typedef struct {
    uint32_t node, function;
    uint64_t samples, ns;
    uint64_t measured_ns; /* the part that is not sampled, but instrumented */
} og_function_time;

typedef OG_ARRAY(og_function_time) og_function_times;

typedef struct og_view {
    _Atomic unsigned references;
    const og_dag *dag;
    const og_critical_paths *paths;
    struct og_view *base; /* NULL for the whole view, which reads the DAG */
    og_column node_of;    /* by node of the base; OG_NONE if it is left out */
    og_edge_rule rule;
    char *recipe; /* the operations that made it, as view/fold/fold_names.h spells them */

    const og_forest *forest; /* the DAG's, or else `own_forest` */
    const og_frames *frames; /* the base's, or else `own_frames` */
    og_forest own_forest;
    og_frames own_frames;
    og_column marks;
    og_column preempted_ns;  /* by node, sparse; see og_preempted_in */
    og_column code_examples; /* by node, sparse: og_code_example plus one */
    /* By node: an index into `summaries`, or OG_NONE. Most nodes have one member, and need no
     * summary. */
    og_column summary_index;
    OG_ARRAY(og_summary) summaries;
    og_function_times *_Atomic function_times; /* NULL until view/functions.h is asked */
    bool is_of_constructs;
    bool is_subgraph; /* of the DAG: it merges nothing, so the DAG's order holds for it */
    /* It, or a base of it, merges ranks that are only similar, and lacks the edges among those; or
     * merges a loop's steps by their lines. */
    bool merges_ranks, merges_lines;
    bool has_links;      /* edges that the forest does not imply: dependences, messages, ... */
    bool has_task_links; /* some of the links are not of MPI */

    og_edge_array edges;
    bool stores_edges;      /* or else they stream from the base */
    uint64_t dropped_edges; /* left out because they would close a cycle */
} og_view;

/* The DAG and the paths must outlive all views. */
og_view *og_whole_view(const og_dag *dag, const og_critical_paths *paths);
/* Adds a reference, which og_view_free drops, and returns the view. */
og_view *og_view_keep(og_view *view);
/* Roughly the memory that the view takes, without its base. */
size_t og_view_bytes(const og_view *view);
/* Frees the nodes of the large views between `view`, which must store its edges, and `kept`. They
 * can then only map nodes from the DAG to the views that are made from them. */
void og_trim_bases(og_view *view, const og_view *kept);
/* NULL is ignored. */
void og_view_free(og_view *view);

/* A view, its base, the base of that, and so on, without the whole view. */
typedef OG_ARRAY(const og_view *) og_view_chain;

/* The caller frees the array. */
og_view_chain og_view_chain_of(const og_view *view);

/* The view's node that stands for a node of the DAG, or OG_NONE. */
static OG_INLINE uint32_t og_node_in_view(const og_view_chain *views, uint32_t node)
{
    for (size_t i = views->count; i-- > 0 && node != OG_NONE;)
        node = og_get_index(&views->items[i]->node_of, node);
    return node;
}

/* The same for a single node, which may be OG_NONE. */
uint32_t og_node_holding(const og_view *view, uint32_t member);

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

/* The part of a node's work in which its threads had no core. */
static OG_INLINE uint64_t og_preempted_in(const og_view *view, uint32_t node)
{
    return og_get_sparse(view->base ? &view->preempted_ns : &view->dag->preempted_ns, node);
}

/* NULL if the node has no summary of its own. */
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
    uint64_t mpi_ns, lock_wait_ns;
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
                          og_get_sparse(&view->forest->mpi_ns, node),
                          og_get_sparse(&view->forest->lock_wait_ns, node),
                          og_get_sparse(&view->forest->device_ns, node),
                          node,
                          og_marks_of(view, node) & OG_IS_CRITICAL};
}
