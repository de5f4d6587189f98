/* Loaded into otter-graph-mpi, it counts what each analyser hands to MPI, and appends that to the
 * file "traffic": collective calls, messages, and bytes sent. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t collectives, messages, bytes;

static uint64_t size_of(int count, MPI_Datatype type)
{
    int size = 0;
    PMPI_Type_size(type, &size);
    return (uint64_t)count * (uint64_t)size;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    messages++;
    bytes += size_of(count, datatype);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    collectives++;
    bytes += size_of(count, datatype);
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    int peers = 0;
    PMPI_Comm_size(comm, &peers);
    collectives++;
    bytes += size_of(sendcount * (peers - 1), sendtype);
    return PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

/* In a ring, each passes on about all that is gathered. */
int MPI_Allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm)
{
    int peers = 0;
    PMPI_Comm_size(comm, &peers);
    collectives++;
    bytes += size_of(displs[peers - 1] + recvcounts[peers - 1], recvtype);
    return PMPI_Allgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype,
                           comm);
}

int MPI_Finalize(void)
{
    FILE *file = fopen("traffic", "a");
    if (file) {
        (void)fprintf(file, "%ju %ju %ju\n", (uintmax_t)collectives, (uintmax_t)messages,
                      (uintmax_t)bytes);
        (void)fclose(file);
    }
    return PMPI_Finalize();
}
