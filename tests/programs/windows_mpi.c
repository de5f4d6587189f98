/* Ranks in a ring, each of which switches its recording on and off at random. No two nearby
 * messages have the same length, so a wrong match shows. Nor have two collectives in a row one
 * kind.
 *
 * Each rank prints the sends that it starts and the receives that it completes while it is
 * recorded.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 6,
    MAX_BYTES = 8192
};

static unsigned seed;
static int switches, is_on, rank;
static FILE *log_file;

static void maybe_switch(void)
{
    if (switches && rand_r(&seed) % 12 == 0)
        MPI_Pcontrol(is_on = !is_on);
    MPI_Pcontrol(2);
}

static void note_receive(const MPI_Status *status)
{
    int bytes = 0;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    if (is_on)
        (void)fprintf(log_file, "receive %d %d\n", status->MPI_SOURCE, bytes);
    maybe_switch();
}

/* The receives are completed in any order. */
static void exchange(int round, int next, int last)
{
    static char out[MAX_BYTES], in[BATCH + 1][MAX_BYTES];
    MPI_Request sends[BATCH + 1], receives[BATCH];
    MPI_Status status;
    for (int i = 0; i < BATCH; i++) {
        MPI_Irecv(in[i], MAX_BYTES, MPI_BYTE, i % 2 ? last : MPI_ANY_SOURCE,
                  i % 3 ? i / 4 : MPI_ANY_TAG, MPI_COMM_WORLD, &receives[i]);
        maybe_switch();
    }
    for (int i = 0; i <= BATCH; i++) {
        const int bytes = (round * (BATCH + 1) + i) % MAX_BYTES;
        (i == 2 ? MPI_Issend : MPI_Isend)(out, bytes, MPI_BYTE, next, i / 4, MPI_COMM_WORLD,
                                          &sends[i]);
        if (is_on)
            (void)fprintf(log_file, "send %d %d\n", rank, bytes);
        maybe_switch();
    }
    MPI_Recv(in[BATCH], MAX_BYTES, MPI_BYTE, last, BATCH / 4, MPI_COMM_WORLD, &status);
    note_receive(&status);
    for (int left = BATCH; left; left--) {
        MPI_Request *chosen = &receives[rand_r(&seed) % left];
        for (int is_done = 0; !is_done && round % 5 == 0;)
            MPI_Test(chosen, &is_done, &status);
        if (round % 5)
            MPI_Wait(chosen, &status);
        *chosen = receives[left - 1];
        note_receive(&status);
    }
    MPI_Waitall(BATCH + 1, sends, MPI_STATUSES_IGNORE);
}

static void meet(int round)
{
    int value = 0, sum = 0;
    MPI_Request request;
    MPI_Iallreduce(&round, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    maybe_switch();
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    maybe_switch();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    maybe_switch();
    if (round % 7 == 0) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        maybe_switch();
        MPI_Barrier(copy);
        MPI_Comm_free(&copy);
    }
}

int main(int argc, char **argv)
{
    int size = 0;
    char name[32];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    switches = strcmp(argv[2], "never") != 0;
    seed = (unsigned)((int)strtol(argv[2], NULL, 10) * size + rank);
    (void)snprintf(name, sizeof name, "rank%d.log", rank);
    log_file = fopen(name, "w");
    for (int round = 0; round < (int)strtol(argv[1], NULL, 10); round++) {
        exchange(round, (rank + 1) % size, (rank + size - 1) % size);
        meet(round);
    }
    (void)fclose(log_file);
    return MPI_Finalize();
}
