#include "cluster/world.h"

#include "base/threads.h"

#include <limits.h>
#include <mpi.h>
#include <unistd.h>

/* MPI counts in int. */
enum {
    MAX_BYTES_AT_ONCE = 1 << 30
};

static void reduce(const og_analysers *self, uint64_t *values, size_t count, og_reduction how)
{
    (void)self;
    const size_t max = MAX_BYTES_AT_ONCE / sizeof *values;
    /* Some releases of MPICH compare unsigned numbers as signed, so the sign bit is flipped and a
     * signed maximum is used. */
    const uint64_t sign = how == OG_GREATEST ? (uint64_t)1 << 63 : 0;
    for (size_t i = 0; i < count; i++)
        values[i] ^= sign;
    for (size_t first = 0; first < count; first += max)
        MPI_Allreduce(MPI_IN_PLACE, values + first, (int)OG_MIN(count - first, max),
                      sign ? MPI_INT64_T : MPI_UINT64_T, sign ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD);
    for (size_t i = 0; i < count; i++)
        values[i] ^= sign;
}

static void transpose(const og_analysers *self, uint64_t *values)
{
    uint64_t *own = memcpy(og_alloc(self->count, sizeof *own), values, self->count * sizeof *own);
    MPI_Alltoall(own, 1, MPI_UINT64_T, values, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    free(own);
}

/* Only summaries are gathered, so more bytes than an int can count are treated as a lack of
 * memory. */
static void gather(const og_analysers *self, const void *own, const uint64_t *sizes, void *all)
{
    int *counts = og_alloc(2 * (size_t)self->count, sizeof *counts);
    int *firsts = counts + self->count;
    uint64_t total = 0;
    for (uint32_t i = 0; i < self->count; total += sizes[i++]) {
        if (total + sizes[i] > INT_MAX)
            og_out_of_memory();
        counts[i] = (int)sizes[i];
        firsts[i] = (int)total;
    }
    MPI_Allgatherv(own, counts[self->own], MPI_BYTE, all, counts, firsts, MPI_BYTE, MPI_COMM_WORLD);
    free(counts);
}

typedef OG_ARRAY(MPI_Request) requests;

static void start_transfers(requests *started, const og_bytes *batches, uint32_t count, bool sends)
{
    for (uint32_t peer = 0; peer < count; peer++) {
        for (size_t first = 0; first < batches[peer].count; first += MAX_BYTES_AT_ONCE) {
            uint8_t *bytes = batches[peer].items + first;
            const int size = (int)OG_MIN(batches[peer].count - first, (size_t)MAX_BYTES_AT_ONCE);
            OG_PUSH(*started, MPI_REQUEST_NULL);
            if (sends)
                MPI_Isend(bytes, size, MPI_BYTE, (int)peer, 0, MPI_COMM_WORLD, &OG_LAST(*started));
            else
                MPI_Irecv(bytes, size, MPI_BYTE, (int)peer, 0, MPI_COMM_WORLD, &OG_LAST(*started));
        }
    }
}

static void swap(const og_analysers *self, const og_bytes *out, const og_bytes *in)
{
    requests started = {0};
    start_transfers(&started, in, self->count, false);
    start_transfers(&started, out, self->count, true);
    OG_EACH (request, started)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    free(started.items);
}

og_analysers og_analysers_of_world(void)
{
    int own = 0;
    int count = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return (og_analysers){(uint32_t)own, (uint32_t)count, reduce, transpose, gather, swap};
}

size_t og_share_of_cores(void)
{
    MPI_Comm node = MPI_COMM_NULL;
    int neighbours = 1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    const long share = sysconf(_SC_NPROCESSORS_ONLN) / neighbours;
    return OG_MIN(og_usable_cores(), (size_t)OG_MAX(share, 1));
}
