/* exchange ROUNDS: in each round, two ranks send each other one number. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    int got = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int peer = size - 1 - rank;
    for (long round = strtol(argv[argc - 1], NULL, 10); round > 0; round--) {
        MPI_Request both[2];
        MPI_Irecv(&got, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &both[0]);
        MPI_Isend(&rank, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &both[1]);
        MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    }
    return MPI_Finalize();
}
