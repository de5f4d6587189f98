/* All that the recorder must know of an MPI's binary interface. Each fact has its name, the C
 * expression that gives it with that MPI's mpi.h, and its value in Open MPI, in the MPICH family
 * and in the standard ABI of MPI 5. A value is a number, or the symbol whose address it is.
 * Programs have these compiled in, so no release of an MPI can change them. */

NUMBER(handle_bytes, sizeof(MPI_Comm), 8, 4, 8)
NUMBER(status_bytes, sizeof(MPI_Status), 24, 20, 32)
NUMBER(offset_of_source, offsetof(MPI_Status, MPI_SOURCE), 0, 8, 0)
NUMBER(offset_of_tag, offsetof(MPI_Status, MPI_TAG), 4, 12, 4)
NUMBER(offset_of_error, offsetof(MPI_Status, MPI_ERROR), 8, 16, 8)
/* MPICH, at least up to 5.0, gives an MPI_Isendrecv the status of some earlier request. */
NUMBER(has_status_of_sendrecv, IS_OPEN_MPI, 1, 0, 0)

NUMBER(any_source, MPI_ANY_SOURCE, -1, -2, -1)
NUMBER(any_tag, MPI_ANY_TAG, -1, -1, -2)
NUMBER(proc_null, MPI_PROC_NULL, -2, -1, -3)
NUMBER(root, MPI_ROOT, -4, -3, -4)
NUMBER(cart, MPI_CART, 1, 2, 211)
NUMBER(graph, MPI_GRAPH, 2, 1, 212)
NUMBER(dist_graph, MPI_DIST_GRAPH, 3, 3, 213)
NUMBER(thread_multiple, MPI_THREAD_MULTIPLE, 3, 3, 4096)
NUMBER(lock_shared, MPI_LOCK_SHARED, 2, 235, 302)
NUMBER(mode_noprecede, MPI_MODE_NOPRECEDE, 2, 8192, 2048)
NUMBER(err_truncate, MPI_ERR_TRUNCATE, 15, 14, 15)
NUMBER(err_in_status, MPI_ERR_IN_STATUS, 18, 17, 19)

WORD(comm_world, MPI_COMM_WORLD, ompi_mpi_comm_world, 0x44000000, 0x101)
WORD(comm_null, MPI_COMM_NULL, ompi_mpi_comm_null, 0x4000000, 0x100)
WORD(request_null, MPI_REQUEST_NULL, ompi_request_null, 0x2c000000, 0x180)
WORD(byte, MPI_BYTE, ompi_mpi_byte, 0x4c00010d, 0x247)
WORD(in_place, MPI_IN_PLACE, 0x1, 0xffffffffffffffff, 0x1)
WORD(status_ignore, MPI_STATUS_IGNORE, 0x0, 0x1, 0x0)
WORD(statuses_ignore, MPI_STATUSES_IGNORE, 0x0, 0x1, 0x0)
