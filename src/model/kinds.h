/* The kinds of task, wait, node and edge, and the traits of each. docs/graph.md says what they
 * mean. */
#pragma once

#include "import/records/records.h"

typedef enum {
    OG_TASK_INITIAL,
    OG_TASK_IMPLICIT,
    OG_TASK_EXPLICIT,
    OG_TASK_PHASE,
    OG_TASK_THREAD,
    OG_TASK_DEVICE,
    OG_TASK_SLICE,
    OG_TASK_TYPE_COUNT,
} og_task_type;

typedef enum {
    OG_EDGE_SPAWN,
    OG_EDGE_CONTINUE,
    OG_EDGE_JOIN,
    OG_EDGE_DEPEND,
    OG_EDGE_MESSAGE,
    OG_EDGE_RENDEZVOUS,
    OG_EDGE_COLLECTIVE,
    OG_EDGE_ARRIVE,
    OG_EDGE_KIND_COUNT,
    OG_NO_EDGE = OG_EDGE_KIND_COUNT,
} og_edge_kind;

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
    OG_NODE_DEPENDENCE_SET,
    OG_NODE_GROUP,
    OG_NODE_SEND,
    OG_NODE_SEND_END,
    OG_NODE_POST,
    OG_NODE_RECEIVE,
    OG_NODE_COLLECTIVE,
    OG_NODE_JOIN_POINT,
    OG_NODE_THREAD_JOIN,
    OG_NODE_DEVICE,
    OG_NODE_DEVICE_WAIT,
    OG_NODE_KIND_COUNT,
    OG_NO_NODE = OG_NODE_KIND_COUNT,
} og_node_kind;

/* What can be changed at a site; see edits.h. */
typedef enum {
    OG_NO_EDIT = 0,
    OG_REMOVE_TASKWAIT = 1,
    OG_REMOVE_TASKGROUP = 2,
    OG_REMOVE_BARRIER = 4,
    OG_DEFER_TASKS = 8,
    OG_REMOVE_DEPENDENCES = 16, /* of a task construct */
    OG_REMOVE_VARIABLE = 32,    /* the site is that of its name */
} og_edit;

typedef struct {
    const char *name;
    const char *row_name; /* of its tasks together, in a table */
    bool joins_all;       /* its end waits for all that it has left running */
    bool is_requested;    /* by a construct of the program, and not made by the runtime */
    bool has_construct;   /* and so a row, by its site */
    bool is_detached; /* unless a link leads from it, only the end of its initial task waits for it
                       */
} og_task_traits;

typedef struct {
    const char *name;
    uint8_t strength; /* of several edges between two merged nodes, the strongest kind is shown */
    bool is_link;     /* it may lead anywhere, and so is stored */
    bool is_of_mpi;
    bool leaves_at_start; /* of its source, and not after that's work */
} og_edge_traits;

typedef struct {
    const char *name;
    const char *title; /* that its label begins with */
    uint8_t entry;     /* where it begins a strand, the edge from the strand's origin */
    bool begins_task, ends_task;
    bool is_stretch;  /* it stands for its work, and not for a point that work follows */
    bool is_borrowed; /* it begins a strand that is no part of its task's own code */
    bool is_of_mpi;
    bool starts_stretches; /* of a team's threads */
    uint8_t removal;       /* the og_edit that takes its wait out, if any */
    const char *unnamed;   /* what all those waits are called together */
} og_node_traits;

typedef struct {
    const char *name; /* in a timeline */
    uint8_t node;     /* that it ends in */
    uint8_t removal;  /* the og_edit that takes it out, if any */
    bool joins_children, joins_descendants;
    bool is_barrier, is_for_lock, is_in_mpi;
    bool is_unnamed; /* it is a taskwait, unless it is found to be a barrier */
} og_wait_traits;

extern const og_task_traits og_task_types[OG_TASK_TYPE_COUNT];
extern const og_edge_traits og_edge_kinds[OG_EDGE_KIND_COUNT];
extern const og_node_traits og_node_kinds[OG_NODE_KIND_COUNT];
extern const og_wait_traits og_wait_kinds[OG_WAIT_KIND_COUNT];

static inline bool og_is_end_of_task(og_node_kind kind)
{
    return og_node_kinds[kind].begins_task || og_node_kinds[kind].ends_task;
}
