/* The MPI calls that the recorder wraps: all that may wait, and all that make a request or a
 * communicator. Each has its name in C and in Fortran, its role, and more fields of
 * og_mpi_signature. Positions count from 0. A BUFFER call also has a variant for large counts, and
 * an EXTENSION call one that begins with MPIX_. core/known_calls.c lists the calls that need no
 * wrapper. */

CALL(Init, init, OG_INITS)
CALL(Init_thread, init_thread, OG_INITS)
CALL(Session_init, session_init, OG_OPENS_SESSION, .made = 2)
CALL(Session_finalize, session_finalize, OG_CLOSES_SESSION)
CALL(Finalize, finalize, OG_FINALIZES)
CALL(Abort, abort, OG_ONLY_TAKES_TIME)

BUFFER(Send, send, OG_SENDS)
BUFFER(Bsend, bsend, OG_SENDS)
BUFFER(Rsend, rsend, OG_SENDS)
BUFFER(Ssend, ssend, OG_SENDS, .is_synchronous = true)
BUFFER(Isend, isend, OG_SENDS, .request = 6)
BUFFER(Ibsend, ibsend, OG_SENDS, .request = 6)
BUFFER(Irsend, irsend, OG_SENDS, .request = 6)
BUFFER(Issend, issend, OG_SENDS, .request = 6, .is_synchronous = true)
BUFFER(Send_init, send_init, OG_SENDS, .request = 6, .is_persistent = true)
BUFFER(Bsend_init, bsend_init, OG_SENDS, .request = 6, .is_persistent = true)
BUFFER(Rsend_init, rsend_init, OG_SENDS, .request = 6, .is_persistent = true)
BUFFER(Ssend_init, ssend_init, OG_SENDS, .request = 6, .is_persistent = true, .is_synchronous = true)
BUFFER(Recv, recv, OG_RECEIVES, .source = 3, .comm = 5, .status = 6)
BUFFER(Irecv, irecv, OG_POSTS_RECEIVE, .request = 6)
BUFFER(Recv_init, recv_init, OG_POSTS_RECEIVE, .request = 6, .is_persistent = true)
BUFFER(Sendrecv, sendrecv, OG_SENDS_AND_RECEIVES, .source = 8, .comm = 10, .status = 11)
BUFFER(Sendrecv_replace, sendrecv_replace, OG_SENDS_AND_RECEIVES, .source = 5, .comm = 7, .status = 8)
BUFFER(Isendrecv, isendrecv, OG_POSTS_SEND_AND_RECEIVE, .source = 8, .comm = 10, .request = 11)
BUFFER(Isendrecv_replace, isendrecv_replace, OG_POSTS_SEND_AND_RECEIVE, .source = 5, .comm = 7, .request = 8)
BUFFER(Buffer_detach, buffer_detach, OG_ONLY_TAKES_TIME)
CALL(Buffer_flush, buffer_flush, OG_ONLY_TAKES_TIME)
CALL(Buffer_iflush, buffer_iflush, OG_ONLY_TAKES_TIME)
#define BUFFERS_OF(Owner, owner)                                                                   \
    BUFFER(Owner##_detach_buffer, owner##_detach_buffer, OG_ONLY_TAKES_TIME)                       \
    CALL(Owner##_flush_buffer, owner##_flush_buffer, OG_ONLY_TAKES_TIME)                           \
    CALL(Owner##_iflush_buffer, owner##_iflush_buffer, OG_ONLY_TAKES_TIME)
BUFFERS_OF(Comm, comm)
BUFFERS_OF(Session, session)
#undef BUFFERS_OF
CALL(Pready, pready, OG_READIES_PARTS, .request = 1)
CALL(Pready_range, pready_range, OG_READIES_PARTS, .request = 2)
CALL(Pready_list, pready_list, OG_READIES_LISTED_PARTS, .request = 2)
CALL(Parrived, parrived, OG_TESTS_PART, .flag = 2)
CALL(Psend_init, psend_init, OG_SENDS_PARTS, .comm = 6, .request = 8, .is_persistent = true)
CALL(Precv_init, precv_init, OG_RECEIVES_PARTS, .comm = 6, .request = 8, .is_persistent = true)

/* A matched probe takes the message, so the receive that follows has nothing to wait for. */
CALL(Probe, probe, OG_PROBES, .comm = 2)
CALL(Iprobe, iprobe, OG_PROBES, .comm = 2, .flag = 3)
CALL(Mprobe, mprobe, OG_RECEIVES, .comm = 2, .status = 4)
CALL(Improbe, improbe, OG_RECEIVES, .comm = 2, .flag = 3, .status = 5)
BUFFER(Mrecv, mrecv, OG_ONLY_TAKES_TIME)
BUFFER(Imrecv, imrecv, OG_ONLY_TAKES_TIME)

CALL(Start, start, OG_STARTS)
CALL(Startall, startall, OG_STARTS, .request = 1)
CALL(Wait, wait, OG_COMPLETES_ALL, .status = 1)
CALL(Test, test, OG_COMPLETES_ALL, .flag = 1, .status = 2)
CALL(Waitall, waitall, OG_COMPLETES_ALL, .request = 1, .status = 2)
CALL(Testall, testall, OG_COMPLETES_ALL, .request = 1, .flag = 2, .status = 3)
CALL(Waitany, waitany, OG_COMPLETES_ANY, .request = 1, .status = 3)
CALL(Testany, testany, OG_COMPLETES_ANY, .request = 1, .flag = 3, .status = 4)
CALL(Waitsome, waitsome, OG_COMPLETES_SOME, .request = 1, .status = 4)
CALL(Testsome, testsome, OG_COMPLETES_SOME, .request = 1, .flag = 2, .status = 4)
CALL(Request_get_status, request_get_status, OG_GETS_STATUS, .flag = 1, .status = 2)
CALL(Request_get_status_all, request_get_status_all, OG_ONLY_TAKES_TIME, .flag = 2)
CALL(Request_get_status_any, request_get_status_any, OG_ONLY_TAKES_TIME, .flag = 3)
CALL(Request_get_status_some, request_get_status_some, OG_ONLY_TAKES_TIME, .flag = 2)
CALL(Cancel, cancel, OG_CANCELS)
CALL(Request_free, request_free, OG_FREES_REQUEST)

/* The root, if there is one, is just before the communicator. */
#define COLLECTIVE(Name, name, NAME, position, rooted)                                             \
    BUFFER(Name, name, OG_IS_COLLECTIVE, .operation = OTF2_COLLECTIVE_OP_##NAME, .comm = (position),    \
           .has_root = (rooted))                                                                   \
    BUFFER(I##name, i##name, OG_IS_COLLECTIVE, .operation = OTF2_COLLECTIVE_OP_##NAME,                  \
           .comm = (position), .has_root = (rooted), .request = (position) + 1)                    \
    BUFFER(Name##_init, name##_init, OG_IS_COLLECTIVE, .operation = OTF2_COLLECTIVE_OP_##NAME,     \
           .comm = (position), .has_root = (rooted), .request = (position) + 2,                    \
           .is_persistent = true)                                                                  \
    EXTENSION(Name##_init)
COLLECTIVE(Barrier, barrier, BARRIER, 0, false)
COLLECTIVE(Bcast, bcast, BCAST, 4, true)
COLLECTIVE(Gather, gather, GATHER, 7, true)
COLLECTIVE(Gatherv, gatherv, GATHERV, 8, true)
COLLECTIVE(Scatter, scatter, SCATTER, 7, true)
COLLECTIVE(Scatterv, scatterv, SCATTERV, 8, true)
COLLECTIVE(Reduce, reduce, REDUCE, 6, true)
COLLECTIVE(Allgather, allgather, ALLGATHER, 6, false)
COLLECTIVE(Allgatherv, allgatherv, ALLGATHERV, 7, false)
COLLECTIVE(Alltoall, alltoall, ALLTOALL, 6, false)
COLLECTIVE(Alltoallv, alltoallv, ALLTOALLV, 8, false)
COLLECTIVE(Alltoallw, alltoallw, ALLTOALLW, 8, false)
COLLECTIVE(Allreduce, allreduce, ALLREDUCE, 5, false)
COLLECTIVE(Reduce_scatter, reduce_scatter, REDUCE_SCATTER, 5, false)
COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, REDUCE_SCATTER_BLOCK, 5, false)
COLLECTIVE(Scan, scan, SCAN, 5, false)
COLLECTIVE(Exscan, exscan, EXSCAN, 5, false)
#undef COLLECTIVE

#define AMONG_NEIGHBOURS(NAME, position)                                                           \
    OG_IS_COLLECTIVE, .operation = OTF2_COLLECTIVE_OP_##NAME, .comm = (position),                  \
    .is_among_neighbours = true
#define NEIGHBOURLY(name, NAME, position)                                                          \
    BUFFER(Neighbor_##name, neighbor_##name, AMONG_NEIGHBOURS(NAME, position))                     \
    BUFFER(Ineighbor_##name, ineighbor_##name, AMONG_NEIGHBOURS(NAME, position),                   \
           .request = (position) + 1)                                                              \
    BUFFER(Neighbor_##name##_init, neighbor_##name##_init, AMONG_NEIGHBOURS(NAME, position),       \
           .request = (position) + 2, .is_persistent = true)                                       \
    EXTENSION(Neighbor_##name##_init)
NEIGHBOURLY(allgather, ALLGATHER, 6)
NEIGHBOURLY(allgatherv, ALLGATHERV, 7)
NEIGHBOURLY(alltoall, ALLTOALL, 6)
NEIGHBOURLY(alltoallv, ALLTOALLV, 8)
NEIGHBOURLY(alltoallw, ALLTOALLW, 8)
#undef AMONG_NEIGHBOURS
#undef NEIGHBOURLY

CALL(Comm_dup, comm_dup, OG_DUPLICATES_COMM, .made = 1)
CALL(Comm_dup_with_info, comm_dup_with_info, OG_DUPLICATES_COMM, .made = 2)
CALL(Comm_idup, comm_idup, OG_DUPLICATES_COMM, .made = 1, .request = 2)
CALL(Comm_idup_with_info, comm_idup_with_info, OG_DUPLICATES_COMM, .made = 2, .request = 3)
CALL(Comm_create, comm_create, OG_SPLITS_COMM, .made = 2)
CALL(Comm_split, comm_split, OG_SPLITS_COMM, .made = 3)
CALL(Comm_split_type, comm_split_type, OG_SPLITS_COMM, .made = 4)
CALL(Cart_create, cart_create, OG_SPLITS_COMM, .made = 5)
CALL(Cart_sub, cart_sub, OG_SPLITS_COMM, .made = 2, .is_of_subgrid = true)
CALL(Graph_create, graph_create, OG_SPLITS_COMM, .made = 5)
CALL(Dist_graph_create, dist_graph_create, OG_SPLITS_COMM, .made = 8)
CALL(Dist_graph_create_adjacent, dist_graph_create_adjacent, OG_SPLITS_COMM, .made = 9)
CALL(Intercomm_merge, intercomm_merge, OG_SPLITS_COMM, .made = 2)
CALL(Comm_create_group, comm_create_group, OG_MAKES_GROUP_COMM, .made = 3)
CALL(Intercomm_create, intercomm_create, OG_MAKES_INTERCOMM, .made = 5)
CALL(Comm_create_from_group, comm_create_from_group, OG_MAKES_SESSION_COMM, .tag = 1, .made = 4)
CALL(Intercomm_create_from_groups, intercomm_create_from_groups, OG_MAKES_SESSION_COMM, .tag = 4, .made = 7)
CALL(Comm_set_info, comm_set_info, OG_ONLY_TAKES_TIME)
CALL(Comm_set_name, comm_set_name, OG_NAMES_COMM)
CALL(Comm_free, comm_free, OG_ONLY_TAKES_TIME)
CALL(Comm_disconnect, comm_disconnect, OG_ONLY_TAKES_TIME)
CALL(Comm_spawn, comm_spawn, OG_ONLY_TAKES_TIME)
CALL(Comm_spawn_multiple, comm_spawn_multiple, OG_ONLY_TAKES_TIME)
CALL(Comm_accept, comm_accept, OG_ONLY_TAKES_TIME)
CALL(Comm_connect, comm_connect, OG_ONLY_TAKES_TIME)
CALL(Comm_join, comm_join, OG_ONLY_TAKES_TIME)
/* For fault tolerance. mpi4py imports them wherever they exist. */
ONLY_EXTENSION(Comm_agree)
ONLY_EXTENSION(Comm_iagree)
ONLY_EXTENSION(Comm_shrink)
ONLY_EXTENSION(Comm_ishrink)

BUFFER(Win_create, win_create, OG_MAKES_WINDOW, .comm = 4, .made = 5)
BUFFER(Win_allocate, win_allocate, OG_MAKES_WINDOW, .comm = 3, .made = 5)
BUFFER(Win_allocate_shared, win_allocate_shared, OG_MAKES_WINDOW, .comm = 3, .made = 5)
CALL(Win_create_dynamic, win_create_dynamic, OG_MAKES_WINDOW, .comm = 1, .made = 2)
CALL(Win_fence, win_fence, OG_FENCES)
CALL(Win_free, win_free, OG_FREES_WINDOW)
#define EPOCH(Name, name, what, window, ...)                                                       \
    CALL(Name, name, OG_BOUNDS_EPOCH, .operation = (what), .comm = (window), __VA_ARGS__)
EPOCH(Win_start, win_start, OG_OPENS_EPOCH, 2, )
EPOCH(Win_complete, win_complete, OG_CLOSES_EPOCH, 0, )
EPOCH(Win_post, win_post, OG_OPENS_EPOCH, 2, )
EPOCH(Win_wait, win_wait, OG_CLOSES_EPOCH, 0, )
EPOCH(Win_test, win_test, OG_CLOSES_EPOCH, 0, .flag = 1)
EPOCH(Win_lock, win_lock, OG_LOCKS_WINDOW, 3, .has_target = true, .source = 1)
EPOCH(Win_lock_all, win_lock_all, OG_SHARES_WINDOW, 1, )
EPOCH(Win_unlock, win_unlock, OG_UNLOCKS_WINDOW, 1, .has_target = true)
EPOCH(Win_unlock_all, win_unlock_all, OG_UNLOCKS_WINDOW, 0, )
EPOCH(Win_flush, win_flush, OG_FLUSHES_WINDOW, 1, .has_target = true)
EPOCH(Win_flush_all, win_flush_all, OG_FLUSHES_WINDOW, 0, )
EPOCH(Win_flush_local, win_flush_local, OG_FLUSHES_WINDOW, 1, .has_target = true)
EPOCH(Win_flush_local_all, win_flush_local_all, OG_FLUSHES_WINDOW, 0, )
#undef EPOCH
CALL(Win_sync, win_sync, OG_ONLY_TAKES_TIME)
CALL(Win_set_info, win_set_info, OG_ONLY_TAKES_TIME)
BUFFER(Rput, rput, OG_ONLY_TAKES_TIME)
BUFFER(Rget, rget, OG_ONLY_TAKES_TIME)
BUFFER(Raccumulate, raccumulate, OG_ONLY_TAKES_TIME)
BUFFER(Rget_accumulate, rget_accumulate, OG_ONLY_TAKES_TIME)
BUFFER(Put, put, OG_ONLY_TAKES_TIME)
BUFFER(Get, get, OG_ONLY_TAKES_TIME)
BUFFER(Accumulate, accumulate, OG_ONLY_TAKES_TIME)
BUFFER(Get_accumulate, get_accumulate, OG_ONLY_TAKES_TIME)
CALL(Fetch_and_op, fetch_and_op, OG_ONLY_TAKES_TIME)
CALL(Compare_and_swap, compare_and_swap, OG_ONLY_TAKES_TIME)

CALL(File_open, file_open, OG_ONLY_TAKES_TIME)
CALL(File_close, file_close, OG_ONLY_TAKES_TIME)
CALL(File_set_view, file_set_view, OG_ONLY_TAKES_TIME)
CALL(File_set_size, file_set_size, OG_ONLY_TAKES_TIME)
CALL(File_sync, file_sync, OG_ONLY_TAKES_TIME)
CALL(File_delete, file_delete, OG_ONLY_TAKES_TIME)
CALL(File_preallocate, file_preallocate, OG_ONLY_TAKES_TIME)
CALL(File_seek_shared, file_seek_shared, OG_ONLY_TAKES_TIME)
CALL(File_set_atomicity, file_set_atomicity, OG_ONLY_TAKES_TIME)
CALL(File_set_info, file_set_info, OG_ONLY_TAKES_TIME)
#define READ_AND_WRITE(AS, start, how)                                                             \
    AS(File_##start##read##how, file_##start##read##how, OG_ONLY_TAKES_TIME)                       \
    AS(File_##start##write##how, file_##start##write##how, OG_ONLY_TAKES_TIME)
#define AT_ONCE_OR_LATER(how) READ_AND_WRITE(BUFFER, , how) READ_AND_WRITE(BUFFER, i, how)
#define SPLIT(how) READ_AND_WRITE(BUFFER, , how##_begin) READ_AND_WRITE(CALL, , how##_end)
AT_ONCE_OR_LATER()
AT_ONCE_OR_LATER(_at)
AT_ONCE_OR_LATER(_all)
AT_ONCE_OR_LATER(_at_all)
AT_ONCE_OR_LATER(_shared)
READ_AND_WRITE(BUFFER, , _ordered)
SPLIT(_all)
SPLIT(_at_all)
SPLIT(_ordered)
#undef SPLIT
#undef AT_ONCE_OR_LATER
#undef READ_AND_WRITE
