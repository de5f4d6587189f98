/* Two ranks. Rank 1 waits for rank 0 in several ways. Each is repeated, so that some of the waits
 * occur on a busy machine too. */
#include <mpi.h>
#include <unistd.h>

enum {
    COUNT = 1 << 17,
    ROUNDS = 5
};

static double part[COUNT], whole[2 * COUNT];

static void be_late(int rank)
{
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(rank == 0 ? 50000 : 0);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double *cells;
    MPI_Win window;
    MPI_Group world, other;
    MPI_Win_allocate(sizeof *cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &other);
    for (int round = 0; round < ROUNDS; round++) {
        be_late(rank);
        if (rank == 0)
            MPI_Recv(part, COUNT, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Send(part, COUNT, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);

        be_late(rank);
        MPI_Gather(part, COUNT, MPI_DOUBLE, whole, COUNT, MPI_DOUBLE, 0, MPI_COMM_WORLD);

        be_late(rank);
        if (rank == 0) {
            MPI_Send(part, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        } else {
            MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Recv(part, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }

        be_late(rank);
        if (rank == 0) {
            MPI_Win_start(other, 0, window);
            MPI_Win_complete(window);
        } else {
            MPI_Win_post(other, 0, window);
            MPI_Win_wait(window);
        }
    }
    MPI_Win_free(&window);
    return MPI_Finalize();
}
