/* The graph of tasks and waits. docs/graph.md says what it means. */
#pragma once

#include "graph/tasks.h"
#include "otf2/sources.h"

typedef enum {
    OG_NODE_TASK,
    OG_NODE_TASK_BEGIN,
    OG_NODE_TASK_END,
    OG_NODE_TASKWAIT,
    OG_NODE_TASKGROUP_BEGIN,
    OG_NODE_TASKGROUP_END,
    OG_NODE_RESUME,
    OG_NODE_PARALLEL_BEGIN,
    OG_NODE_BARRIER,
    OG_NODE_PARALLEL_END,
    OG_NODE_THREAD,
    OG_NODE_TEAM,
    OG_NODE_GROUP,
    OG_NODE_KIND_COUNT,
} og_node_kind;

typedef enum {
    OG_EDGE_SPAWN,
    OG_EDGE_CONTINUE,
    OG_EDGE_JOIN,
    OG_EDGE_DEPEND,
    OG_EDGE_KIND_COUNT,
} og_edge_kind;

typedef struct {
    uint64_t work_ns;
    uint64_t longest_ns; /* of a team: its longest thread */
    uint32_t task;       /* for a point that a team shares, the task that started the team */
    uint32_t site;
    uint32_t scope;
    /* The node before it on its task or, if it begins one, the node that starts that. It has a
     * lower index; OG_NONE at the top. */
    uint32_t up;
    uint32_t threads; /* of a team or parallel_begin: how many; of a thread: which */
    uint8_t kind;
    bool begins_strand : 1, waits_for_descendants : 1, is_incomplete : 1, is_critical : 1;
} og_node;

typedef struct {
    uint64_t offset_ns;
    uint32_t from, to;
    uint32_t more; /* the other edges that it stands for */
    uint8_t kind;
    bool is_critical;
} og_edge;

/* What a node of a view stands for. */
typedef struct {
    uint64_t min_ns, max_ns; /* the work of one of `count`; 0 for a group */
    uint32_t tasks;
    uint32_t count; /* the nodes of one shape that it merges */
    /* The siblings of a first node, at most and at least, or the rounds of another's loop. */
    uint32_t times, min_times;
    uint32_t branches, steps; /* of a group: whole tasks or threads, or a part of one */
    bool has_many_tasks, has_many_labels, is_construct;
} og_summary;

typedef enum {
    OG_SCOPE_PROCESS,
    OG_SCOPE_PHASE,
    OG_SCOPE_PARALLEL,
    OG_SCOPE_LOOP
} og_scope_kind;

/* A frame around nodes. Scopes nest; in the whole graph a parent comes first. */
typedef struct {
    uint32_t parent;
    uint32_t phase; /* the name of the innermost phase, this one included, or OG_NONE */
    uint32_t process;
    uint32_t times; /* the rounds of a loop, or the processes that look alike */
    uint8_t kind;
} og_scope;

typedef struct {
    uint64_t time; /* in ticks */
    uint32_t timeline;
    bool is_known;
} og_moment;

/* How the traced run used its threads. */
typedef struct {
    uint64_t threads, elapsed_ns;
    uint64_t in_waits_ns, in_barriers_ns; /* with no other task to run */
    uint64_t estimated_waits;
} og_usage;

/* Starts zeroed. */
typedef struct {
    og_usage usage;
    OG_ARRAY(og_node) nodes;
    OG_ARRAY(og_edge) edges;
    OG_ARRAY(og_scope) scopes;
    og_indices order; /* the nodes, each after all that lead to it */
    og_tasks tasks;
    og_names names;
    /* Set before loading, this keeps the tasks' steps, and says when each wait or end was passed.
     */
    bool keeps_times;
    og_moment *moments; /* by node */
    /* Of a view: */
    og_summary *summaries;  /* by node */
    uint64_t dropped_edges; /* that would have closed a cycle */
    enum {
        OG_BORROWS_NOTHING,
        OG_BORROWS_TASKS,
        OG_BORROWS_ALL
    } borrows;
} og_graph;

typedef enum {
    OG_LOAD_TO_CHECK, /* only the report counts */
    OG_LOAD_IF_VALID,
    OG_LOAD_WHAT_IS_THERE,
} og_load_mode;

/* Reads and checks a trace. Returns whether `graph` now holds its DAG; free it either way. */
bool og_graph_load(og_graph *graph, const og_source *source, og_load_mode mode,
                   og_diagnosis *diagnosis);
/* The same from records, which it uses up. Their names must be in `graph` already. */
bool og_graph_from_records(og_graph *graph, og_records *records, og_load_mode mode,
                           og_diagnosis *diagnosis);
void og_graph_free(og_graph *graph);

/* Fills `order`. False if there is a cycle. */
OG_MUST_CHECK bool og_graph_sort(og_graph *graph);

/* The edges that leave node n are edges[first[n]] up to edges[first[n + 1]]. */
typedef struct {
    uint32_t *first, *edges;
    uint32_t *targets; /* of those edges */
} og_adjacency;

og_adjacency og_edges_by_source(const og_graph *graph);
void og_adjacency_free(og_adjacency *adjacency);

static inline const og_task *og_task_of(const og_graph *graph, const og_node *node)
{
    return &graph->tasks.tasks.items[node->task];
}

og_summary og_summary_of(const og_graph *graph, size_t node);
/* NULL outside any phase. */
const char *og_phase_of(const og_graph *graph, const og_node *node);
const char *og_node_kind_name(og_node_kind kind);
const char *og_edge_kind_name(og_edge_kind kind);
