/* MPI in all its kinds, on four ranks; the arguments name cases. A message leads from the line
 * with "> name" to the line with "< name", and "= name" is both. Each rank prints what it has got.
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum {
    MANY = 40
};

static int rank, got;

static void blocking(void)
{
    int pair[2] = {7, 8};
    MPI_Status status;
    MPI_Message message;
    if (rank == 0) {
        MPI_Send(pair, 2, MPI_INT, 1, 5, WORLD);             /* > plain */
        MPI_Ssend(pair, 1, MPI_INT, 2, 0, WORLD);            /* > synchronous */
        MPI_Send(pair, 0, MPI_INT, 3, 9, WORLD);             /* > probed */
        MPI_Send(pair, 1, MPI_INT, 3, 8, WORLD);             /* > matched */
        MPI_Send(pair, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD); /* nowhere */
    } else if (rank == 1) {
        MPI_Recv(pair, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status); /* < plain */
        got = status.MPI_TAG;
        MPI_Recv(pair, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE);
    } else if (rank == 2) {
        MPI_Recv(&got, 1, MPI_INT, 0, 0, WORLD, IGNORE); /* < synchronous */
    } else {
        MPI_Probe(0, 9, WORLD, IGNORE);
        MPI_Recv(pair, 2, MPI_INT, 0, 9, WORLD, IGNORE); /* < probed */
        MPI_Mprobe(0, 8, WORLD, &message, IGNORE);       /* < matched */
        MPI_Mrecv(&got, 1, MPI_INT, &message, IGNORE);
    }
    MPI_Barrier(WORLD);
    const int left = (rank + 3) % 4;
    const int right = (rank + 1) % 4;
    MPI_Sendrecv(&got, 1, MPI_INT, right, 0, pair, 1, MPI_INT, left, 0, WORLD, IGNORE); /* = ring */
    MPI_Sendrecv_replace(pair, 1, MPI_INT, left, 1, right, 1, WORLD, IGNORE);           /* = back */
    got += pair[0];
}

static void send_many(void)
{
    int values[MANY];
    MPI_Request all[MANY];
    for (int i = 0; i < MANY; i++) {
        values[i] = i;
        MPI_Isend(&values[i], 1, MPI_INT, 1, i, WORLD, &all[i]); /* > many */
    }
    MPI_Waitall(MANY, all, MPI_STATUSES_IGNORE);
}

static void receive_many(void)
{
    int values[MANY];
    MPI_Request all[MANY];
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, MANY - 1 - i, WORLD, &all[i]);
    MPI_Waitall(MANY, all, MPI_STATUSES_IGNORE); /* < many */
    got = values[0];
}

static void receive_in_every_way(void)
{
    MPI_Request some[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int indices[3];
    int done = 0;
    MPI_Irecv(&got, 1, MPI_INT, 2, 99, WORLD, &some[0]);
    MPI_Cancel(&some[0]);
    MPI_Wait(&some[0], IGNORE);
    MPI_Irecv(&got, 1, MPI_INT, 2, 0, WORLD, &some[1]);
    MPI_Waitany(3, some, indices, IGNORE); /* < any */
    MPI_Irecv(&got, 1, MPI_INT, 2, 0, WORLD, &some[2]);
    MPI_Waitsome(3, some, &done, indices, MPI_STATUSES_IGNORE); /* < some */
    MPI_Irecv(&got, 1, MPI_INT, 2, 0, WORLD, &some[1]);
    for (done = 0; !done;)
        MPI_Testall(3, some, &done, MPI_STATUSES_IGNORE); /* < tested */
    MPI_Irecv(&got, 1, MPI_INT, 2, 0, WORLD, &some[1]);
    for (done = 0; !done;)
        MPI_Request_get_status(some[1], &done, IGNORE); /* < seen */
    MPI_Request_free(&some[1]);
}

static void requests(void)
{
    static const int values[] = {1, 2, 3, 4};
    MPI_Request request;
    if (rank == 0) {
        send_many();
    } else if (rank == 1) {
        receive_many();
    } else if (rank == 2) {
        MPI_Send(&values[0], 1, MPI_INT, 3, 0, WORLD);            /* > any */
        MPI_Send(&values[1], 1, MPI_INT, 3, 0, WORLD);            /* > some */
        MPI_Send(&values[2], 1, MPI_INT, 3, 0, WORLD);            /* > tested */
        MPI_Isend(&values[3], 1, MPI_INT, 3, 0, WORLD, &request); /* > seen */
        MPI_Request_free(&request);
    } else {
        receive_in_every_way();
    }
    MPI_Barrier(WORLD);
}

static void persistent(void)
{
    MPI_Request request;
    if (rank % 2)
        MPI_Recv_init(&got, 1, MPI_INT, rank - 1, 0, WORLD, &request);
    else
        MPI_Ssend_init(&rank, 1, MPI_INT, rank + 1, 0, WORLD, &request);
    for (int round = 0; round < 3; round++) {
        MPI_Start(&request);        /* > again */
        MPI_Wait(&request, IGNORE); /* < again */
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
}

/* The same tag on each, received in another order than it is sent. */
static void comms(void)
{
    MPI_Comm half;
    MPI_Comm copy;
    MPI_Comm late_copy;
    MPI_Request all[3];
    int values[3] = {1, 2, 3};
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Comm_dup(half, &copy);
    MPI_Comm_idup(half, &late_copy, all);
    MPI_Wait(all, IGNORE);
    if (rank < 2) {
        MPI_Isend(&values[0], 1, MPI_INT, 0, 0, half, &all[0]);      /* > half */
        MPI_Isend(&values[1], 1, MPI_INT, 0, 0, copy, &all[1]);      /* > copy */
        MPI_Isend(&values[2], 1, MPI_INT, 0, 0, late_copy, &all[2]); /* > late */
        MPI_Waitall(3, all, MPI_STATUSES_IGNORE);
    } else {
        MPI_Recv(&got, 1, MPI_INT, 1, 0, late_copy, IGNORE); /* < late */
        MPI_Recv(&got, 1, MPI_INT, 1, 0, copy, IGNORE);      /* < copy */
        MPI_Recv(&got, 1, MPI_INT, 1, 0, half, IGNORE);      /* < half */
    }
    MPI_Comm_free(&copy);
    MPI_Barrier(late_copy);
    MPI_Barrier(MPI_COMM_SELF);
}

static void bridges(void)
{
    MPI_Comm side;
    MPI_Comm bridge;
    MPI_Comm merged;
    MPI_Comm pair;
    MPI_Group all;
    MPI_Group two;
    static const int roots[] = {1, MPI_PROC_NULL, MPI_ROOT, MPI_PROC_NULL};
    MPI_Comm_split(WORLD, rank > 0, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 7, &bridge);
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 2, 0, bridge); /* > across */
    if (rank == 3)
        MPI_Recv(&got, 1, MPI_INT, 0, 0, bridge, IGNORE); /* < across */
    got = rank;
    MPI_Bcast(&got, 1, MPI_INT, roots[rank], bridge);
    MPI_Intercomm_merge(bridge, rank == 0, &merged);
    MPI_Barrier(merged);
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 2, (const int[]){2, 1}, &two);
    if (rank == 1 || rank == 2) {
        MPI_Comm_create_group(WORLD, two, 0, &pair);
        MPI_Barrier(pair);
    }
    /* All must still agree on what the next copy of the world is. */
    MPI_Comm_dup(WORLD, &merged);
    MPI_Barrier(merged);
}

static void collectives(void)
{
    int all[4];
    int others[4];
    int sum = 0;
    const int ones[] = {1, 1, 1, 1};
    const int places[] = {0, 1, 2, 3};
    MPI_Request request;
    MPI_Win window;
    MPI_Gather(&rank, 1, MPI_INT, all, 1, MPI_INT, 2, WORLD);
    MPI_Scatterv(all, ones, places, MPI_INT, &got, 1, MPI_INT, 2, WORLD);
    MPI_Allgatherv(&got, 1, MPI_INT, all, ones, places, MPI_INT, WORLD);
    MPI_Alltoallv(all, ones, places, MPI_INT, others, ones, places, MPI_INT, WORLD);
    MPI_Reduce_scatter(others, &got, ones, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(&got, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Ireduce(&sum, &got, 1, MPI_INT, MPI_SUM, 1, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Wait(&request, IGNORE);
    int *exposed = NULL;
    /* MPICH 4.0 misplaces windows that are not a multiple of 16 bytes. */
    MPI_Win_allocate(16, sizeof got, MPI_INFO_NULL, WORLD, &exposed, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&got, 1, MPI_INT, (rank + 1) % 4, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    got = *exposed;
    MPI_Win_free(&window);
}

static void errors(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    got = MPI_Send(&rank, 1, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS;
    got += MPI_Send(&rank, 1, MPI_DATATYPE_NULL, 0, 0, WORLD) != MPI_SUCCESS;
    got += MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_NULL) != MPI_SUCCESS;
    MPI_Barrier(WORLD);
}

/* It ends in a tail call. */
__attribute__((noinline)) static void send_late(void)
{
    usleep(300000);
    MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD); /* > polled */
}

static void spin(void)
{
    MPI_Request request;
    if (rank == 0) {
        send_late();
        got = 1;
    } else if (rank == 1) {
        MPI_Irecv(&got, 1, MPI_INT, 0, 0, WORLD, &request);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, IGNORE); /* < polled */
    }
}

static void lost(void)
{
    if (rank == 2)
        MPI_Send(&rank, 1, MPI_INT, 3, 4, WORLD); /* LOST */
    MPI_Barrier(WORLD);
}

static void aborts(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1) {
        usleep(500000);
        MPI_Abort(WORLD, 3);
    }
    MPI_Recv(&got, 1, MPI_INT, 1, 0, WORLD, IGNORE); /* STUCK */
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"blocking", blocking}, {"requests", requests}, {"persistent", persistent},
                 {"comms", comms},       {"bridges", bridges},   {"collectives", collectives},
                 {"errors", errors},     {"spin", spin},         {"lost", lost},
                 {"aborts", aborts}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (int given = 1; given < argc; given++)
            if (strcmp(argv[given], cases[i].name) == 0)
                cases[i].run();
    printf("rank %d has %d\n", rank, got);
    return MPI_Finalize();
}
