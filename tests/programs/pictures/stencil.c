/* MPI with OpenMP: the ranks stand in a row, exchange halos, update, and agree on a residual. */
#include "work.h"

#include <mpi.h>

enum {
    STEPS = 20,
    BLOCKS = 4
};

static void exchange_halos(int rank, int ranks)
{
    const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    double edges[2] = {0};
    double halos[2];
    MPI_Request requests[4];
    MPI_Irecv(&halos[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&halos[1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&edges[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&edges[1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    int level = 0;
    int rank = 0;
    int ranks = 0;
    double residual = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++) {
        exchange_halos(rank, ranks);
#pragma omp parallel for schedule(dynamic) num_threads(2)
        for (int block = 0; block < BLOCKS; block++)
            work(4000);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
