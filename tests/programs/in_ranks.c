/* Runs a planted program, whose main is renamed, twice in every rank. Another rank is late each
 * time, so the critical path leads through several. */
#include "planted/nap.h"

#include <mpi.h>

int planted_main(int argc, char **argv);

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 2; round++) {
        nap_ms(rank == round ? 10 : 0);
        planted_main(argc, argv);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
