/* sleeping_ranks SHAPE: programs of MPI ranks whose work is sleep. */
#include "sleep.h"

#include <mpi.h>
#include <string.h>

/* Rank 0 reads, all exchange halos, and rank 0 writes each one's result in turn. */
static void halo(int rank, int ranks)
{
    double own = 0;
    double other = 0;
    if (rank == 0)
        sleep_ms(200);
    MPI_Bcast(&own, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int step = 0; step < 4; step++) {
        sleep_ms(800.0 / ranks);
        MPI_Sendrecv(&own, 1, MPI_DOUBLE, (rank + 1) % ranks, 0, &other, 1, MPI_DOUBLE,
                     (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank)
        MPI_Send(&own, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
    for (int from = 1; from < ranks && rank == 0; from++) {
        MPI_Recv(&other, 1, MPI_DOUBLE, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sleep_ms(15);
    }
}

static void hand_out(int jobs, int workers)
{
    for (int job = 0; job < jobs + workers; job++) {
        MPI_Status status;
        const int has_job = job < jobs;
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        MPI_Send(&has_job, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
}

/* Rank 0 hands out jobs, which it does itself only if it is alone. */
static void farm(int rank, int ranks)
{
    const int jobs = 48;
    const double job_ms = 100;
    if (rank == 0)
        sleep_ms(300);
    if (ranks == 1)
        sleep_ms(jobs * job_ms);
    else if (rank == 0)
        hand_out(jobs, ranks - 1);
    for (int has_job = rank; has_job;) {
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&has_job, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sleep_ms(has_job * job_ms);
    }
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    (argc > 1 && strcmp(argv[1], "farm") == 0 ? farm : halo)(rank, ranks);
    MPI_Finalize();
    return 0;
}
