/* A sweep replays the supersteps in which the nodes were sorted. So each shard knows what it will
 * receive, and waits only for its neighbours. */
#include "graph/shard/sweep.h"

#include "distributed/exchange.h"

typedef struct {
    const og_dag *dag;
    const og_sweep *sweep;
    og_exchange exchange;
} sweeper;

/* A range in a list of ghosts. */
typedef struct {
    const og_column *list;
    uint32_t first, end;
} ghost_range;

static void carry(sweeper *self, ghost_range from, ghost_range to)
{
    const og_sweep *sweep = self->sweep;
    uint64_t value[OG_MAX_GHOST_BYTES / sizeof(uint64_t)] = {0};
    for (uint32_t i = from.first; i < from.end; i++) {
        sweep->load(sweep->data, og_get_index(from.list, i), value);
        og_exchange_put(&self->exchange, og_peer_of(self->dag, og_get_index(from.list, i)), value,
                        sweep->size);
    }
    for (uint32_t i = to.first; i < to.end; i++)
        og_exchange_expect(&self->exchange, og_peer_of(self->dag, og_get_index(to.list, i)),
                           sweep->size);
    og_exchange_run_expected(&self->exchange);
    for (uint32_t i = to.first; og_exchange_next(&self->exchange, value, sweep->size); i++)
        sweep->unload(sweep->data, og_get_index(to.list, i), value);
}

static og_superstep superstep_before(const og_shard *shard, size_t index)
{
    return index ? shard->supersteps.items[index - 1] : (og_superstep){0};
}

void og_sweep_forwards(const og_dag *dag, const og_sweep *sweep)
{
    const og_shard *shard = &dag->shard;
    sweeper self = {dag, sweep, og_exchange_new(shard->analysers)};
    for (size_t i = 0; i < shard->supersteps.count; i++) {
        const og_superstep first = superstep_before(shard, i);
        const og_superstep end = shard->supersteps.items[i];
        if (sweep->pass)
            sweep->pass(sweep->data, (og_range){first.order, end.order});
        carry(&self, (ghost_range){&shard->sent, first.sent, end.sent},
              (ghost_range){&shard->received, first.received, end.received});
    }
    og_exchange_free(&self.exchange);
}

void og_sweep_backwards(const og_dag *dag, const og_sweep *sweep)
{
    const og_shard *shard = &dag->shard;
    sweeper self = {dag, sweep, og_exchange_new(shard->analysers)};
    for (size_t i = shard->supersteps.count; i-- > 0;) {
        const og_superstep first = superstep_before(shard, i);
        const og_superstep end = shard->supersteps.items[i];
        carry(&self, (ghost_range){&shard->received, first.received, end.received},
              (ghost_range){&shard->sent, first.sent, end.sent});
        sweep->pass(sweep->data, (og_range){first.order, end.order});
    }
    og_exchange_free(&self.exchange);
}

static void load_time(void *data, uint32_t end, void *value)
{
    *(uint64_t *)value = (*(uint64_t **)data)[end];
}

static void unload_time(void *data, uint32_t end, const void *value)
{
    (*(uint64_t **)data)[end] = *(const uint64_t *)value;
}

og_sweep og_sweep_of_times(void *data, void (*pass)(void *data, og_range positions))
{
    return (og_sweep){data, pass, sizeof(uint64_t), load_time, unload_time};
}
