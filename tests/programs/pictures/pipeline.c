/* Each rank takes a block from the one before, works on it, and hands it on. */
#include "work.h"

#include <mpi.h>

enum {
    BLOCKS = 16
};

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    double data = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int block = 0; block < BLOCKS; block++) {
        if (rank > 0)
            MPI_Recv(&data, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        work(5000);
        if (rank + 1 < ranks)
            MPI_Send(&data, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
