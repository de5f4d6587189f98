/* Three ranks hang, each in another communicator. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, value = 0;
    MPI_Comm halo, pair, spare;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &halo);
    MPI_Comm_dup(MPI_COMM_WORLD, &spare);
    MPI_Comm_set_name(halo, "a name that is longer than the one which replaces it");
    MPI_Comm_set_name(halo, "the halo of the pressure solver");
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
    if (rank == 0) {
        MPI_Send(&value, 1, MPI_INT, 2, 4, spare);
        MPI_Recv(&value, 1, MPI_INT, 1, 0, halo, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Barrier(pair);
    } else {
        MPI_Recv(&value, 1, MPI_INT, 0, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
