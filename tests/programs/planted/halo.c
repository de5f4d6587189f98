/* Rank 1 has four times the work, and holds up a ring of messages.
 * compilers: gcc
 * ranks: 4
 * gain: 360
 * says: rank 1 */
#include "nap.h"
#include <mpi.h>

int main(int argc, char **argv)
{
    int fixed = argc > 1, rank, in, out = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 8; step++) {
        MPI_Request both[2];
        nap_ms(fixed ? 35 : rank == 1 ? 80 : 20);
        MPI_Irecv(&in, 1, MPI_INT, (rank + 3) % 4, 0, MPI_COMM_WORLD, &both[0]);
        MPI_Isend(&out, 1, MPI_INT, (rank + 1) % 4, 0, MPI_COMM_WORLD, &both[1]);
        MPI_Waitall(2, both, MPI_STATUSES_IGNORE); /* CAUSE rank-imbalance */
    }
    return MPI_Finalize();
}
