/* Three ranks run the case that the argument names, until they are killed. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGE = 1 << 20
};

static char buffer[LARGE];
static int rank;
static const char *name;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static bool is(const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

static void *sleep_for_ever(void *unused)
{
    while (!unused)
        usleep(100000);
    return unused;
}

static void receive(int source, int tag, MPI_Comm comm)
{
    MPI_Recv(buffer, LARGE, MPI_CHAR, source, tag, comm, MPI_STATUS_IGNORE);
}

static void *lock_and_receive(void *unused)
{
    pthread_mutex_lock(&mutex);
    receive(1, 0, MPI_COMM_WORLD);
    return unused;
}

static void wait_for_requests(MPI_Comm world)
{
    MPI_Request requests[2];
    if (is("wrong_tag")) {
        MPI_Irecv(buffer, LARGE / 2, MPI_CHAR, (rank + 2) % 3, 1, world, &requests[0]);
        MPI_Isend(buffer + LARGE / 2, 1, MPI_CHAR, (rank + 1) % 3, 2, world, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    if (is("posted_in_vain") && rank == 1)
        MPI_Irecv(buffer, LARGE, MPI_CHAR, 0, 1, world, &requests[0]);
    if (is("posted_in_vain") && rank == 0)
        MPI_Ssend(buffer, 1, MPI_CHAR, 1, 2, world);
    if (is("too_few_messages") && rank == 0) {
        for (int i = 0; i < 2; i++)
            MPI_Irecv(buffer + i, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &requests[i]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    if (is("too_few_messages") && rank == 1)
        MPI_Send(buffer, 1, MPI_CHAR, 0, 5, world);
    if (is("nonblocking_barrier") && rank) {
        MPI_Ibarrier(world, &requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    /* In these three, rank 1 waits for rank 0, which waits for rank 2 or for both. */
    if (!is("all_of_two") && !is("any_of_two") && !is("buffered_send"))
        return;
    if (rank == 2)
        sleep_for_ever(NULL);
    if (rank == 1)
        receive(0, 1, world);
    MPI_Irecv(buffer, 1, MPI_CHAR, 2, 0, world, &requests[0]);
    if (is("buffered_send"))
        MPI_Isend(buffer + 1, 1, MPI_CHAR, 1, 0, world, &requests[1]);
    else
        MPI_Irecv(buffer + 1, 1, MPI_CHAR, 1, 0, world, &requests[1]);
    if (is("any_of_two"))
        MPI_Waitany(2, requests, &(int){0}, MPI_STATUS_IGNORE);
    else
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void use_threads(MPI_Comm world)
{
    pthread_t thread;
    if (is("helper_thread") || is("helper_may_send")) {
        pthread_create(&thread, NULL, sleep_for_ever, NULL);
        receive((rank + 1) % 3, 0, world);
    }
    if (!is("team_and_finalize") || rank)
        return;
#pragma omp parallel num_threads(2)
    lock_and_receive(NULL);
}

int main(int argc, char **argv)
{
    name = argv[argc - 1];
    MPI_Init_thread(NULL, NULL, is("helper_may_send") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED,
                    &(int){0});
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm reversed;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_split(world, 0, -rank, &reversed);
    MPI_Barrier(reversed);
    if (is("sends"))
        MPI_Send(buffer, LARGE, MPI_CHAR, (rank + 1) % 3, 7, world);
    if (is("other_communicator") && rank == 0)
        receive(0, 0, reversed);
    if (is("other_communicator") && rank == 2)
        MPI_Ssend(buffer, 1, MPI_CHAR, 0, 0, world);
    if (is("probes"))
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
    if (is("different_roots"))
        MPI_Bcast(buffer, 1, MPI_CHAR, (rank + 1) % 3, world);
    if (is("late_member") && rank == 1)
        sleep_for_ever(NULL);
    if (is("late_member"))
        MPI_Barrier(world);
    wait_for_requests(world);
    use_threads(world);
    return MPI_Finalize();
}
