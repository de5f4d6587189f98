/* One rank polls for a message in several loops, which differ in what they do between two polls.
 * After each it sends that message to itself. Its argument is a file to write. */
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    SLEEP,
    YIELD,
    CLOCK,
    TWO_PLACES,
    WORK,
    WRITE,
    STREAM,
    LONG_SLEEP,
    GAP_COUNT
};

static void work_for(clock_t microseconds)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
           microseconds);
}

static void pass_gap(int gap, FILE *log)
{
    int is_there;
    if (gap == YIELD)
        sched_yield();
    if (gap == CLOCK)
        (void)clock();
    if (gap == TWO_PLACES)
        MPI_Iprobe(0, GAP_COUNT, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
    if (gap == WORK)
        work_for(60);
    if (gap == WRITE && write(fileno(log), ".", 1) != 1)
        perror("log");
    if (gap == STREAM && (fputc('.', log) == EOF || fflush(log) != 0))
        perror("log");
    if (gap == SLEEP || gap == TWO_PLACES || gap == STREAM)
        usleep(1000);
    if (gap == LONG_SLEEP)
        usleep(60000);
}

int main(int argc, char **argv)
{
    FILE *log = fopen(argv[1], "w");
    MPI_Init(&argc, &argv);
    for (int gap = 0; gap < GAP_COUNT; gap++) {
        MPI_Request request;
        int value, is_there;
        MPI_Irecv(&value, 1, MPI_INT, 0, gap, MPI_COMM_WORLD, &request);
        for (int i = 0; i < (gap == LONG_SLEEP ? 3 : 40); i++) {
            MPI_Test(&request, &is_there, MPI_STATUS_IGNORE);
            pass_gap(gap, log);
        }
        MPI_Send(&gap, 1, MPI_INT, 0, gap, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
