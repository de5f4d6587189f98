/* MPI ignores some arguments at some members, and programs pass anything there. So only those are
 * read that count at this member. */
#include "record/mpi/data_flow.h"

#include "record/mpi/arguments.h"

typedef enum {
    NO_DATA,
    ONE_BLOCK,
    BLOCK_FOR_EACH,
    COUNT_FOR_EACH,
    TYPE_FOR_EACH, /* and a count */
} layout;

/* The positions of a buffer's count and type. */
typedef struct {
    uint8_t layout, count, type;
} buffer;

static const struct {
    buffer out, in;
} buffers[] = {
    [OTF2_COLLECTIVE_OP_BCAST] = {{BLOCK_FOR_EACH, 1, 2}, {ONE_BLOCK, 1, 2}},
    [OTF2_COLLECTIVE_OP_SCATTER] = {{BLOCK_FOR_EACH, 1, 2}, {ONE_BLOCK, 4, 5}},
    [OTF2_COLLECTIVE_OP_SCATTERV] = {{COUNT_FOR_EACH, 1, 3}, {ONE_BLOCK, 5, 6}},
    [OTF2_COLLECTIVE_OP_GATHER] = {{ONE_BLOCK, 1, 2}, {BLOCK_FOR_EACH, 4, 5}},
    [OTF2_COLLECTIVE_OP_GATHERV] = {{ONE_BLOCK, 1, 2}, {COUNT_FOR_EACH, 4, 6}},
    [OTF2_COLLECTIVE_OP_REDUCE] = {{ONE_BLOCK, 2, 3}, {BLOCK_FOR_EACH, 2, 3}},
    [OTF2_COLLECTIVE_OP_ALLGATHER] = {{BLOCK_FOR_EACH, 1, 2}, {BLOCK_FOR_EACH, 4, 5}},
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = {{BLOCK_FOR_EACH, 1, 2}, {COUNT_FOR_EACH, 4, 6}},
    [OTF2_COLLECTIVE_OP_ALLTOALL] = {{BLOCK_FOR_EACH, 1, 2}, {BLOCK_FOR_EACH, 4, 5}},
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = {{COUNT_FOR_EACH, 1, 3}, {COUNT_FOR_EACH, 5, 7}},
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = {{TYPE_FOR_EACH, 1, 3}, {TYPE_FOR_EACH, 5, 7}},
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = {{BLOCK_FOR_EACH, 2, 3}, {BLOCK_FOR_EACH, 2, 3}},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = {{COUNT_FOR_EACH, 2, 3}, {COUNT_FOR_EACH, 2, 3}},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = {{BLOCK_FOR_EACH, 2, 3}, {BLOCK_FOR_EACH, 2, 3}},
    [OTF2_COLLECTIVE_OP_SCAN] = {{BLOCK_FOR_EACH, 2, 3}, {BLOCK_FOR_EACH, 2, 3}},
    [OTF2_COLLECTIVE_OP_EXSCAN] = {{BLOCK_FOR_EACH, 2, 3}, {BLOCK_FOR_EACH, 2, 3}},
};

/* Those to whom, or from whom, the blocks of a buffer go. */
typedef struct {
    int count;
    const int *ranks; /* NULL if block i is that of rank i */
} peers;

static uint64_t count_of_block(const og_mpi_call *call, buffer of, int block)
{
    if (of.layout < COUNT_FOR_EACH)
        return og_count_at(call, of.count);
    if (call->signature->has_large_counts)
        return (uint64_t)((const int64_t *)call->words[of.count])[block];
    return (uint64_t)((const int *)call->words[of.count])[block];
}

static uint64_t bytes_of_block(const og_mpi_call *call, buffer of, int block)
{
    const uint64_t count = count_of_block(call, of, block);
    if (count && of.layout == TYPE_FOR_EACH)
        return og_bytes_of(count, og_load_handle((const void *)call->words[of.type], block));
    return og_bytes_of(count, og_handle_at(call, of.type));
}

static bool is_absent(peers all, int block)
{
    return all.ranks && all.ranks[block] == og_abi.proc_null;
}

static uint64_t total_of(const og_mpi_call *call, buffer of, peers all)
{
    if (of.layout == ONE_BLOCK)
        return bytes_of_block(call, of, 0);
    if (of.layout == BLOCK_FOR_EACH && !all.ranks)
        return all.count ? (uint64_t)all.count * bytes_of_block(call, of, 0) : 0;
    uint64_t sum = 0;
    for (int i = 0; i < all.count; i++)
        if (!is_absent(all, i))
            sum += of.layout == TYPE_FOR_EACH ? bytes_of_block(call, of, i)
                                              : count_of_block(call, of, i);
    return of.layout == TYPE_FOR_EACH ? sum : og_bytes_of(sum, og_handle_at(call, of.type));
}

static bool has_data(const og_mpi_call *call, buffer of, int block)
{
    return of.layout == TYPE_FOR_EACH ? bytes_of_block(call, of, block)
                                      : count_of_block(call, of, block);
}

static void list_sources(og_data_flow *flow, const og_mpi_call *call, buffer in, peers all)
{
    flow->has_sources = true;
    flow->sources = og_mpi_alloc((size_t)all.count, sizeof *flow->sources);
    og_rank_range *last = NULL;
    for (int i = 0; flow->sources && i < all.count; i++) {
        if (is_absent(all, i) || !has_data(call, in, i))
            continue;
        const uint32_t rank = (uint32_t)(all.ranks ? all.ranks[i] : i);
        if (!last || last->first + last->count != rank) {
            last = &flow->sources[flow->range_count++];
            last->first = rank;
        }
        last->count++;
    }
}

/* Returns the memory of both lists, for the caller to free. */
static int *find_neighbours(og_handle comm, int rank, peers *from, peers *to)
{
    int topology = -1;
    int is_weighted = false;
    OG_PMPI(Topo_test)(comm, &topology);
    if (topology == og_abi.dist_graph) {
        OG_PMPI(Dist_graph_neighbors_count)(comm, &from->count, &to->count, &is_weighted);
    } else if (topology == og_abi.graph) {
        OG_PMPI(Graph_neighbors_count)(comm, rank, &from->count);
    } else if (topology == og_abi.cart) {
        OG_PMPI(Cartdim_get)(comm, &from->count);
        from->count *= 2;
    }
    const size_t both = (size_t)from->count + (size_t)to->count;
    int *ranks = og_mpi_alloc(2 * both + 1, sizeof *ranks);
    from->ranks = ranks;
    if (!ranks) {
        *from = *to = (peers){0};
    } else if (topology == og_abi.dist_graph) {
        int *weights = ranks + both;
        OG_PMPI(Dist_graph_neighbors)
        (comm, from->count, ranks, weights, to->count, ranks + from->count, weights + from->count);
        to->ranks = ranks + from->count;
    } else {
        if (topology == og_abi.graph)
            OG_PMPI(Graph_neighbors)(comm, rank, from->count, ranks);
        for (int i = 0; topology == og_abi.cart && i < from->count; i += 2)
            OG_PMPI(Cart_shift)(comm, i / 2, 1, &ranks[i], &ranks[i + 1]);
        *to = *from;
    }
    return ranks;
}

/* One call of a collective, at one member. */
typedef struct {
    const og_mpi_call *call;
    buffer out, in;
    og_handle comm;
    int rank, is_inter;
    peers all; /* the other group, in an inter-communicator */
} member;

static og_data_flow flow_among_neighbours(const member *self)
{
    peers from = {0};
    peers to = {0};
    int *ranks = find_neighbours(self->comm, self->rank, &from, &to);
    og_data_flow flow = {total_of(self->call, self->out, to),
                         .received = total_of(self->call, self->in, from)};
    if (flow.received)
        list_sources(&flow, self->call, self->in, from);
    free(ranks);
    return flow;
}

/* A reduction has one count for both buffers. Any other buffer comes just before its own count. */
static bool is_in_place(const member *self, buffer of)
{
    return self->out.count != self->in.count && self->call->words[of.count - 1] == og_abi.in_place;
}

static og_data_flow flow_with_root(const member *self)
{
    const uint32_t root = og_root_of(self->call);
    const bool is_root =
        self->is_inter ? root == OTF2_COLLECTIVE_ROOT_SELF : root == (uint32_t)self->rank;
    const bool gathers = self->out.layout == ONE_BLOCK;
    const buffer own = gathers ? self->out : self->in;
    uint64_t of_own = 0;
    uint64_t of_all = 0;
    if (root <= INT32_MAX && !(is_root && is_in_place(self, own)))
        of_own = total_of(self->call, own, self->all);
    if (is_root)
        of_all = total_of(self->call, gathers ? self->in : self->out, self->all);
    return (og_data_flow){gathers ? of_own : of_all, .received = gathers ? of_all : of_own};
}

static og_data_flow flow_among_all(const member *self)
{
    const og_mpi_call *call = self->call;
    const uint8_t operation = call->signature->operation;
    const uint64_t count = (uint64_t)self->all.count;
    peers from = self->all;
    peers to = self->all;
    if (operation == OTF2_COLLECTIVE_OP_REDUCE_SCATTER) {
        OG_PMPI(Comm_size)(self->comm, &to.count);
        return (og_data_flow){total_of(call, self->out, to),
                              .received = count * bytes_of_block(call, self->in, self->rank)};
    }
    if (operation == OTF2_COLLECTIVE_OP_SCAN || operation == OTF2_COLLECTIVE_OP_EXSCAN) {
        const bool has_own = operation == OTF2_COLLECTIVE_OP_SCAN;
        from.count = self->rank + has_own;
        to.count -= self->rank + !has_own;
    }
    og_data_flow flow = {.received = total_of(call, self->in, from)};
    if (!is_in_place(self, self->out))
        flow.sent = total_of(call, self->out, to);
    else if (operation == OTF2_COLLECTIVE_OP_ALLGATHERV)
        flow.sent = count * bytes_of_block(call, self->in, self->rank);
    else
        flow.sent = flow.received;
    /* Elsewhere, a member that sends to one sends to all. */
    for (int i = 0;
         self->out.layout >= COUNT_FOR_EACH && flow.received && !flow.has_sources && i < from.count;
         i++)
        if ((self->is_inter || i != self->rank) && !has_data(call, self->in, i))
            list_sources(&flow, call, self->in, from);
    return flow;
}

og_data_flow og_read_data_flow(const og_mpi_call *call)
{
    const og_mpi_signature *signature = call->signature;
    member self = {call, buffers[signature->operation].out, buffers[signature->operation].in,
                   .comm = og_handle_at(call, signature->comm)};
    if (self.in.layout == NO_DATA)
        return (og_data_flow){0};
    OG_PMPI(Comm_rank)(self.comm, &self.rank);
    if (signature->is_among_neighbours)
        return flow_among_neighbours(&self);
    OG_PMPI(Comm_test_inter)(self.comm, &self.is_inter);
    if (self.is_inter)
        OG_PMPI(Comm_remote_size)(self.comm, &self.all.count);
    else
        OG_PMPI(Comm_size)(self.comm, &self.all.count);
    return signature->has_root ? flow_with_root(&self) : flow_among_all(&self);
}

void og_write_data_flow(const og_mpi_call *call, const og_data_flow *flow)
{
    for (uint32_t i = 0; i < flow->range_count; i++)
        OG_WRITE_OPERATION(call, OG_ENTRY_SOURCES, flow->sources[i].first, flow->sources[i].count);
    if (flow->has_sources && !flow->range_count)
        OG_WRITE_OPERATION(call, OG_ENTRY_SOURCES, 0, 0);
    if (flow->sent || flow->received)
        OG_WRITE_OPERATION(call, OG_ENTRY_SIZES, flow->sent, flow->received);
}
