/* The ./program of the manual's examples: a serial start, a tree of tasks and a loop. With RANKS
 * defined, it also passes a message round a ring. */
#ifdef RANKS
#include <mpi.h>
#endif
#include <time.h>

static void compute(double ms)
{
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((double)(now.tv_sec - start.tv_sec) * 1e3 + (double)(now.tv_nsec - start.tv_nsec) / 1e6 <
           ms);
}

static void divide(int depth)
{
    if (depth == 0) {
        compute(0.5);
        return;
    }
#pragma omp task
    divide(depth - 1);
#pragma omp task
    divide(depth - 1);
#pragma omp taskwait
}

static void solve(void)
{
    compute(10);
#pragma omp parallel
    {
#pragma omp single
        divide(5);
#pragma omp for
        for (int row = 0; row < 16; row++)
            compute(1);
    }
}

int main(void)
{
#ifdef RANKS
    int rank = 0;
    int size = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    solve();
    MPI_Sendrecv_replace(&rank, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
#else
    solve();
    return 0;
#endif
}
