/* Rank 0 sends its boundary only after all its tasks, though none of them changes it. Rank 1 can do
 * nothing until it has that. Sleep stands for work. */
#include <mpi.h>
#include <unistd.h>

static void work(int milliseconds)
{
    usleep(milliseconds * 1000);
}

int main(int argc, char **argv)
{
    int level = 0;
    int rank = 0;
    double boundary = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(4)
#pragma omp single
    {
        if (rank == 1)
            MPI_Recv(&boundary, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int block = 0; block < 4; block++) {
#pragma omp task
            work(200);
        }
#pragma omp taskwait
        if (rank == 0)
            MPI_Send(&boundary, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
