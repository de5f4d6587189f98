/* Ranks that go on with other tasks while one task waits for a message. */
#include "planted/nap.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    int level, rank, size, in = 0, out = 0, parts[6];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#pragma omp parallel num_threads(3)
#pragma omp single
    for (int step = 0; step < 10; step++) {
#pragma omp task depend(out : in)
        MPI_Recv(&in, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < 6; i++) {
#pragma omp task depend(out : parts[i])
            nap_ms(i == rank ? 12 : 2);
        }
#pragma omp task depend(in : parts[0], parts[1])
        MPI_Send(&out, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
#pragma omp task depend(in : in)
        nap_ms(5);
#pragma omp taskwait
    }
    return MPI_Finalize();
}
