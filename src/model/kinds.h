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
    OG_EDGE_WAKE,
    OG_EDGE_MEET,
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
    OG_NODE_SIGNAL,
    OG_NODE_WAKE,
    OG_NODE_THREAD_BARRIER,
    OG_NODE_PROCESS_SPAWN,
    OG_NODE_PROCESS_JOIN,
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
    /* A removal also applies to waits whose kind is only inferred from their times. A user may ask
     * for that, but no finding rests on it. */
    OG_ALSO_INFERRED = 64,
    OG_MOVE_JOIN = 128, /* of a pthread or a process, to the end of the task that joins */
} og_edit;

typedef struct {
    const char *name;
    const char *row_name; /* of the table row for all such tasks */
    bool joins_all;       /* its end waits for all its descendants */
    bool is_requested;    /* created by a construct, and not by the runtime */
    bool has_construct;   /* tables have a row for each of its sites */
    bool is_detached;     /* only a link, or the end of the initial task, joins it */
} og_task_traits;

typedef struct {
    const char *name;
    uint8_t strength; /* of several edges between two merged nodes, the strongest is shown */
    bool is_link;     /* it does not follow from the tree, so it is stored */
    bool is_of_mpi;
    bool is_between_peers; /* so it is no part of the shape of a rank or a pthread */
    bool leaves_at_start;  /* the edge leaves before its source's work, and not after */
} og_edge_traits;

typedef struct {
    const char *name;
    const char *title; /* the start of its label */
    uint8_t entry;     /* if it begins a strand, the kind of the edge from the origin */
    bool begins_task, ends_task;
    bool is_stretch; /* it stands for work, and not for a point that work follows */
    /* It is filed under a task whose code it does not run. A team node, for example, belongs to the
     * task that starts the team. */
    bool is_borrowed;
    bool is_of_mpi;
    bool starts_stretches; /* it begins a stretch on each thread of a team */
    uint8_t removal;       /* the og_edit that takes its wait out, if any */
    const char *unnamed;   /* the name of all such waits together */
} og_node_traits;

typedef struct {
    const char *name; /* in a timeline */
    uint8_t node;     /* the kind of node that follows the wait */
    uint8_t removal;  /* the og_edit that takes it out, if any */
    bool joins_children, joins_descendants;
    bool is_barrier; /* of a team */
    bool is_for_lock, is_in_mpi;
    bool keeps_thread; /* the thread's time has a category of its own, and is not idle time */
    bool is_unnamed;   /* taken for a taskwait, unless it is found to be a barrier */
} og_wait_traits;

extern const og_task_traits og_task_types[OG_TASK_TYPE_COUNT];
extern const og_edge_traits og_edge_kinds[OG_EDGE_KIND_COUNT];
extern const og_node_traits og_node_kinds[OG_NODE_KIND_COUNT];
extern const og_wait_traits og_wait_kinds[OG_WAIT_KIND_COUNT];

static inline bool og_is_end_of_task(og_node_kind kind)
{
    return og_node_kinds[kind].begins_task || og_node_kinds[kind].ends_task;
}
