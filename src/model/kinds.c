#include "model/kinds.h"

const og_task_traits og_task_types[OG_TASK_TYPE_COUNT] = {
    [OG_TASK_INITIAL] = {"initial", "(initial task)", .joins_all = true},
    [OG_TASK_IMPLICIT] = {"implicit", .row_name = "(implicit tasks)"},
    [OG_TASK_EXPLICIT] = {"explicit", "(explicit tasks)", .is_requested = true,
                          .has_construct = true},
    [OG_TASK_PHASE] = {"phase", "(phase tasks)", .is_requested = true},
    [OG_TASK_THREAD] = {"thread", "(pthreads)", .joins_all = true, .has_construct = true,
                        .is_detached = true},
    [OG_TASK_DEVICE] = {"device", "(kernels)", .has_construct = true, .is_detached = true},
    [OG_TASK_SLICE] = {"slice", "(slices)", .has_construct = true},
};

#define OF_MPI .is_link = true, .is_of_mpi = true, .is_between_peers = true

const og_edge_traits og_edge_kinds[OG_EDGE_KIND_COUNT] = {
    [OG_EDGE_SPAWN] = {"spawn", .strength = 2},
    [OG_EDGE_CONTINUE] = {"continue", .strength = 3},
    [OG_EDGE_JOIN] = {"join", .strength = 1},
    [OG_EDGE_DEPEND] = {"depend", .is_link = true},
    [OG_EDGE_MESSAGE] = {"message", OF_MPI, .leaves_at_start = true},
    [OG_EDGE_RENDEZVOUS] = {"rendezvous", OF_MPI, .leaves_at_start = true},
    [OG_EDGE_COLLECTIVE] = {"collective", OF_MPI, .leaves_at_start = true},
    [OG_EDGE_ARRIVE] = {"arrive", OF_MPI},
    [OG_EDGE_WAKE] = {"wake", .is_link = true, .is_between_peers = true, .leaves_at_start = true},
    [OG_EDGE_MEET] = {"meet", .is_link = true, .is_between_peers = true},
};

#define OF_TASK .entry = OG_EDGE_SPAWN, .begins_task = true
#define OF_THREAD .entry = OG_EDGE_CONTINUE

const og_node_traits og_node_kinds[OG_NODE_KIND_COUNT] = {
    [OG_NODE_TASK] = {"task", "", OF_TASK, .ends_task = true, .is_stretch = true},
    [OG_NODE_TASK_BEGIN] = {"task_begin", "", OF_TASK, .is_stretch = true},
    [OG_NODE_TASK_END] = {"task_end", "end ", .ends_task = true},
    [OG_NODE_TASKWAIT] = {"taskwait", "taskwait", .removal = OG_REMOVE_TASKWAIT,
                          .unnamed = "(taskwaits)"},
    [OG_NODE_TASKGROUP_BEGIN] = {"taskgroup_begin", .title = "taskgroup"},
    [OG_NODE_TASKGROUP_END] = {"taskgroup_end", "end taskgroup", .removal = OG_REMOVE_TASKGROUP,
                               .unnamed = "(taskgroups)"},
    [OG_NODE_RESUME] = {"resume", .title = "resume"},
    [OG_NODE_PARALLEL_BEGIN] = {"parallel_begin", "parallel", .starts_stretches = true},
    [OG_NODE_BARRIER] = {"barrier", "barrier", .starts_stretches = true,
                         .removal = OG_REMOVE_BARRIER, .unnamed = "(barriers)"},
    [OG_NODE_PARALLEL_END] = {"parallel_end", .title = "end parallel"},
    [OG_NODE_THREAD] = {"thread", "thread", OF_THREAD, .is_stretch = true},
    [OG_NODE_TEAM] = {"team", "", OF_THREAD, .is_stretch = true, .is_borrowed = true},
    [OG_NODE_DEPENDENCE_SET] = {"dependence_set", "dependence set", OG_NO_EDGE,
                                .is_borrowed = true},
    [OG_NODE_GROUP] = {"group", .title = ""},
    [OG_NODE_SEND] = {"send", "send", .is_of_mpi = true},
    [OG_NODE_SEND_END] = {"send_end", "end send", .is_of_mpi = true},
    [OG_NODE_POST] = {"post", "post", .is_of_mpi = true},
    [OG_NODE_RECEIVE] = {"receive", "receive", .is_of_mpi = true},
    [OG_NODE_COLLECTIVE] = {"collective", "collective", .is_of_mpi = true},
    [OG_NODE_JOIN_POINT] = {"meeting", "meet", OG_NO_EDGE, .is_borrowed = true, .is_of_mpi = true},
    [OG_NODE_THREAD_JOIN] = {"thread_join", "join pthread", .removal = OG_MOVE_JOIN,
                             .unnamed = "(joins of pthreads)"},
    [OG_NODE_DEVICE] = {"device", "", OF_TASK, .ends_task = true, .is_stretch = true},
    [OG_NODE_DEVICE_WAIT] = {"device_wait", .title = "wait for device"},
    [OG_NODE_SIGNAL] = {"signal", .title = "signal"},
    [OG_NODE_WAKE] = {"condition_wait", .title = "wait for signal"},
    [OG_NODE_THREAD_BARRIER] = {"thread_barrier", .title = "barrier"},
    [OG_NODE_PROCESS_SPAWN] = {"process_spawn", .title = "start process"},
    [OG_NODE_PROCESS_JOIN] = {"process_join", "wait for process", .removal = OG_MOVE_JOIN,
                              .unnamed = "(waits for processes)"},
};

#define TASKWAIT "taskwait", OG_NODE_TASKWAIT, .joins_children = true

const og_wait_traits og_wait_kinds[OG_WAIT_KIND_COUNT] = {
    [OG_WAIT_CHILDREN] = {TASKWAIT, .removal = OG_REMOVE_TASKWAIT},
    [OG_WAIT_DESCENDANTS] = {TASKWAIT, .removal = OG_REMOVE_TASKWAIT, .joins_descendants = true},
    [OG_WAIT_DEPENDENCES] = {"taskwait", OG_NODE_TASKWAIT, .removal = OG_REMOVE_TASKWAIT},
    [OG_WAIT_TASKGROUP] = {"taskgroup", .node = OG_NO_NODE},
    [OG_WAIT_BARRIER] = {"barrier", OG_NODE_BARRIER, OG_REMOVE_BARRIER, .joins_children = true,
                         .joins_descendants = true, .is_barrier = true},
    [OG_WAIT_UNNAMED] = {TASKWAIT, .removal = OG_REMOVE_TASKWAIT, .is_unnamed = true},
    [OG_WAIT_UNNAMED_AFTER_WORKSHARE] = {TASKWAIT, .removal = OG_REMOVE_TASKWAIT,
                                         .is_unnamed = true},
    [OG_WAIT_LOCK] = {"lock", OG_NO_NODE, .is_for_lock = true},
    [OG_WAIT_RUNTIME] = {"runtime", .node = OG_NO_NODE},
    [OG_WAIT_MPI] = {"mpi", OG_NO_NODE, .is_in_mpi = true},
    [OG_WAIT_MPI_PROBE] = {"mpi", OG_NO_NODE, .is_in_mpi = true},
    [OG_WAIT_MPI_SET_UP] = {"mpi", OG_NO_NODE, .is_in_mpi = true},
    [OG_WAIT_THREAD] = {"join", OG_NO_NODE, .removal = OG_MOVE_JOIN},
    [OG_WAIT_DEVICE] = {"device", OG_NO_NODE, .keeps_thread = true},
    [OG_WAIT_CONDITION] = {"condition", OG_NO_NODE, .keeps_thread = true},
    [OG_WAIT_THREAD_BARRIER] = {"barrier", OG_NO_NODE, .keeps_thread = true},
    [OG_WAIT_PROCESS] = {"child", OG_NO_NODE, .removal = OG_MOVE_JOIN},
    [OG_WAIT_YIELD] = {"yield", .node = OG_NO_NODE},
    [OG_WAIT_UNKNOWN] = {"unknown wait", .node = OG_NO_NODE},
};
