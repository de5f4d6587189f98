/* busy ROUNDS [pauses]: a rank that uses a little of everything in each round, and is killed with
 * a request open. */
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>

static volatile int sink;

int main(int argc, char **argv)
{
    const long rounds = strtol(argv[1], NULL, 10);
    const int pauses = argc > 2;
    int data = 0;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &data);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_name(comm, "mine");
    for (int round = 0; round < rounds; round++) {
        MPI_Irecv(&data, 1, MPI_INT, 0, round, comm, &request);
#pragma omp parallel num_threads(2)
        {
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < 8; i++)
                sink = i;
            for (int i = 0; i < 20; i++) {
                if (pauses && omp_get_thread_num() == 0 && round % 8 < 2 && i == round % 19)
                    MPI_Pcontrol(round % 8);
#pragma omp task depend(inout : sink) if (0)
#pragma omp critical
                for (int j = 0; j < 2000; j++)
                    sink = j;
            }
        }
        MPI_Ssend(&round, 1, MPI_INT, 0, round, comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &data, 1, MPI_INT, MPI_SUM, comm);
    }
    MPI_Irecv(&data, 1, MPI_INT, 0, 0, comm, &request);
    return raise(SIGKILL);
}
