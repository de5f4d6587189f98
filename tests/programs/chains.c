/* In each of five regions: a task, a chain of 60, and a task. With WITH_MPI, in every rank. */
#ifdef WITH_MPI
#include <mpi.h>
#endif

static int value;

static void run_chain(void)
{
#pragma omp task depend(out : value) /* first */
    value = 0;
    for (int i = 0; i < 60; i++) {
#pragma omp task depend(inout : value) /* link */
        value++;
    }
#pragma omp task depend(inout : value) /* last */
    value = -value;
}

int main(void)
{
#ifdef WITH_MPI
    int provided = 0;
    MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &provided);
#endif
    for (int step = 0; step < 5; step++) {
#pragma omp parallel num_threads(2)
#pragma omp master
        run_chain();
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
