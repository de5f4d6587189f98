/* Four ranks use the calls whose edges depend on their arguments. A comment "FLOW" lists the pairs
 * of ranks, as giver and getter, that the call on its line must connect. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if defined(OPEN_MPI) && !defined(MPI_SESSION_NULL)
#define MPI_Bcast_init MPIX_Bcast_init
#define MPI_Reduce_init MPIX_Reduce_init
#define MPI_Neighbor_alltoall_init MPIX_Neighbor_alltoall_init
#endif

#define WORLD MPI_COMM_WORLD

static int rank, out[64], in[64];
static const int at[] = {0, 8, 16, 24}, none[4], ones[] = {1, 1, 1, 1};

static void empty(void)
{
    MPI_Datatype nothing;
    MPI_Type_contiguous(0, MPI_INT, &nothing);
    MPI_Type_commit(&nothing);
    MPI_Bcast(in, 0, MPI_INT, 0, WORLD);                                 /* FLOW */
    MPI_Bcast(in, 5, nothing, 1, WORLD);                                 /* FLOW */
    MPI_Allreduce(out, in, 0, MPI_INT, MPI_SUM, WORLD);                  /* FLOW */
    MPI_Scan(out, in, 0, MPI_INT, MPI_SUM, WORLD);                       /* FLOW */
    MPI_Gather(out, 0, MPI_INT, in, 0, MPI_INT, 2, WORLD);               /* FLOW */
    MPI_Alltoallv(out, none, at, MPI_INT, in, none, at, MPI_INT, WORLD); /* FLOW */
    MPI_Barrier(WORLD);                                                  /* FLOW all */
}

/* Arguments that MPI ignores are invalid on purpose. */
static void uneven(void)
{
    const int odd[] = {0, 1, 0, 1};
    const int own = odd[rank];
    const int *counts = rank == 0 ? odd : NULL;
    MPI_Datatype type = rank == 0 ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Gatherv(out, own, MPI_INT, in, counts, at, type, 0, WORLD);  /* FLOW 10 30 */
    MPI_Scatterv(out, counts, at, type, in, own, MPI_INT, 0, WORLD); /* FLOW 01 03 */
    void *whole = MPI_IN_PLACE;
    type = MPI_DATATYPE_NULL;
    MPI_Allgatherv(whole, 0, type, in, odd, at, MPI_INT, WORLD); /* FLOW 10 12 13 30 31 32 */
    MPI_Reduce_scatter(out, in, odd, MPI_INT, MPI_SUM, WORLD);   /* FLOW 01 21 31 03 13 23 */
    MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, WORLD);             /* FLOW 01 02 03 12 13 23 */
    void *part = rank == 2 ? MPI_IN_PLACE : out;
    type = rank == 2 ? MPI_DATATYPE_NULL : MPI_INT;
    MPI_Gather(part, 1, type, in, 1, MPI_INT, 2, WORLD);  /* FLOW 02 12 32 */
    MPI_Scatter(in, 1, MPI_INT, part, 1, type, 2, WORLD); /* FLOW 20 21 23 */
}

static void sparse(void)
{
    int to[4] = {0}, from[4] = {0}, pair[4] = {0};
    const int bytes_at[] = {0, 32, 64, 96};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    MPI_Request request;
    to[(rank + 1) % 4] = from[(rank + 3) % 4] = pair[rank ^ 2] = 1;
    MPI_Alltoallv(out, to, at, MPI_INT, in, from, at, MPI_INT, WORLD); /* FLOW 01 12 23 30 */
    const int *b = bytes_at;
    MPI_Alltoallw(out, from, b, types, in, to, b, types, WORLD); /* FLOW 10 21 32 03 */
    void *both = MPI_IN_PLACE;
    MPI_Ialltoallv(both, NULL, NULL, MPI_INT, in, pair, at, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* FLOW 02 20 13 31 */
    const int *n = ones;
    MPI_Datatype t = MPI_INT;
    MPI_Alltoallv(out, n, at, t, in, n, at, t, WORLD); /* FLOW all */

    MPI_Comm half, bridge;
    MPI_Comm_split(WORLD, rank / 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 0, &bridge);
    const int facing[] = {rank % 2 == 0, rank % 2 == 1};
    MPI_Alltoallv(out, facing, at, t, in, facing, at, t, bridge); /* FLOW 02 20 13 31 */
}

static void neighbours(void)
{
    MPI_Comm line, star, ring;
    MPI_Request request;
    MPI_Cart_create(WORLD, 1, (int[]){4}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line); /* FLOW 01 10 12 21 23 32 */
    const int up[] = {0, 1}, below[] = {1, 0};
    MPI_Neighbor_alltoallv(out, up, at, MPI_INT, in, below, at, MPI_INT, line); /* FLOW 01 12 23 */
    MPI_Cart_sub(line, (int[]){0}, &star);                                      /* FLOW */
    MPI_Cart_sub(line, (int[]){1}, &star);                                      /* FLOW all */
    MPI_Graph_create(WORLD, 4, (int[]){3, 4, 5, 6}, (int[]){1, 2, 3, 0, 0, 0}, 0, &star);
    MPI_Ineighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, star, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* FLOW 01 02 03 10 20 30 */
    MPI_Dist_graph_create_adjacent(WORLD, 1, (int[]){(rank + 1) % 4}, ones, 1,
                                   (int[]){(rank + 3) % 4}, ones, MPI_INFO_NULL, 0, &ring);
    MPI_Neighbor_alltoall_init(out, 1, MPI_INT, in, 1, MPI_INT, ring, MPI_INFO_NULL, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* FLOW 10 21 32 03 */
    }
    MPI_Request_free(&request);
}

/* The ranks start the two in different orders. */
static void persistent(void)
{
    MPI_Request both[2];
    MPI_Bcast_init(out + 8, 1, MPI_INT, 1, WORLD, MPI_INFO_NULL, &both[0]);
    MPI_Reduce_init(out, in, 1, MPI_INT, MPI_SUM, 2, WORLD, MPI_INFO_NULL, &both[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&both[rank % 2]);
        MPI_Start(&both[1 - rank % 2]);
        MPI_Wait(&both[0], MPI_STATUS_IGNORE); /* FLOW 10 12 13 */
        MPI_Wait(&both[1], MPI_STATUS_IGNORE); /* FLOW 02 12 32 */
    }
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
}

static void fences(void)
{
    MPI_Win window;
    int *shared;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &shared, &window);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window); /* FLOW */
    MPI_Win_fence(0, window);                  /* FLOW all */
    MPI_Win_free(&window);                     /* FLOW */
}

#ifdef MPI_SESSION_NULL
static void both_ways(void)
{
    MPI_Request request;
    const int next = rank < 3 ? rank + 1 : MPI_PROC_NULL;
    const int last = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    MPI_Isendrecv(out, 2, MPI_INT, (rank + 1) % 4, 7, in, 9, MPI_INT, (rank + 3) % 4, 7, WORLD,
                  &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* FLOW 01 12 23 30 */
    MPI_Isendrecv_replace(in, 1, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* FLOW 01 10 23 32 */
    MPI_Sendrecv(out, 1, MPI_INT, next, 7, in, 1, MPI_INT, last, 7, WORLD, MPI_STATUS_IGNORE);
}

/* Rank 0 sends four parts, which rank 1 takes as two. A plain message has the same tag. */
static void partitioned(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 2, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else if (rank == 1)
        MPI_Precv_init(in, 2, 4, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; rank == 0 && i < 2; i++) {
        MPI_Start(&request);
        MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
        MPI_Pready(0, request);                  /* EARLY */
        MPI_Pready_list(1, (int[]){1}, request); /* EARLY */
        MPI_Pready_range(2, 3, request);         /* LATE */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    for (int i = 0; rank == 1 && i < 2; i++) {
        MPI_Start(&request);
        for (int is_there = 0; !is_there;)
            MPI_Parrived(request, 0, &is_there); /* FLOW 01 */
        MPI_Wait(&request, MPI_STATUS_IGNORE);   /* FLOW 01 */
        MPI_Recv(in + 32, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    if (rank < 2)
        MPI_Request_free(&request);
}

static void session(void)
{
    MPI_Session own;
    MPI_Group all, half;
    MPI_Comm whole, part;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
    MPI_Group_from_session_pset(own, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "whole", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &whole);
    MPI_Comm_rank(whole, &rank);
    MPI_Bcast(in, 1, MPI_INT, 3, whole); /* FLOW 30 31 32 */
    MPI_Group_incl(all, 2, (int[]){rank % 2 + 2, rank % 2}, &half);
    MPI_Comm_create_from_group(half, "half", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &part);
    if (rank >= 2)
        MPI_Send(out, 1, MPI_INT, 1, 0, part);
    else
        MPI_Recv(in, 1, MPI_INT, 0, 0, part, MPI_STATUS_IGNORE); /* FLOW 20 31 */
    MPI_Comm_free(&part);
    MPI_Comm_free(&whole);
    MPI_Group_free(&half);
    MPI_Group_free(&all);
    MPI_Session_finalize(&own);
}
#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"empty", empty},           {"uneven", uneven},
                 {"sparse", sparse},         {"neighbours", neighbours},
                 {"persistent", persistent}, {"fences", fences},
#ifdef MPI_SESSION_NULL
                 {"both_ways", both_ways},   {"partitioned", partitioned},
                 {"session", session}
#endif
    };
    const int has_world = argc != 2 || strcmp(argv[1], "session") != 0;
    if (has_world) {
        MPI_Init(&argc, &argv);
        MPI_Comm_rank(WORLD, &rank);
    }
    for (int word = 1; word < argc; word++)
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            if (strcmp(argv[word], cases[i].name) == 0)
                cases[i].run();
    return has_world ? MPI_Finalize() : 0;
}
