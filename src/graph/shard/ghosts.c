#include "graph/shard/ghosts.h"

#include "graph/shard/sweep.h"

static uint32_t *first_ghost_of(const og_signals *self, uint32_t peer, bool is_in_ghost)
{
    return &self->first_ghosts[is_in_ghost * og_analyser_count(self->exchange.analysers) + peer];
}

og_signals og_signals_of(const og_dag *dag)
{
    const og_analysers *analysers = dag->shard.analysers;
    const og_signals self = {dag, og_exchange_new(analysers),
                             og_alloc(2 * (size_t)og_analyser_count(analysers), sizeof(uint32_t))};
    for (uint32_t ghost = og_node_count(&dag->forest); ghost-- > dag->shard.first_ghost;)
        *first_ghost_of(&self, og_peer_of(dag, ghost), og_is_in_ghost(dag, ghost)) = ghost;
    return self;
}

void og_signals_free(og_signals *signals)
{
    og_exchange_free(&signals->exchange);
    free(signals->first_ghosts);
}

/* A signal is twice the ghost's index among those for one peer, plus one from an in-ghost. */
void og_signal_twin(og_signals *signals, uint32_t ghost)
{
    const uint32_t peer = og_peer_of(signals->dag, ghost);
    const bool is_in_ghost = og_is_in_ghost(signals->dag, ghost);
    const uint32_t signal = 2 * (ghost - *first_ghost_of(signals, peer, is_in_ghost)) + is_in_ghost;
    og_exchange_put(&signals->exchange, peer, &signal, sizeof signal);
}

bool og_next_signal(og_signals *signals, uint32_t *ghost)
{
    uint32_t signal = 0;
    if (!og_exchange_next(&signals->exchange, &signal, sizeof signal))
        return false;
    *ghost = *first_ghost_of(signals, signals->exchange.sender, signal % 2 == 0) + signal / 2;
    return true;
}

void og_signal_twin_with(og_signals *signals, uint32_t ghost, uint64_t value)
{
    og_signal_twin(signals, ghost);
    og_exchange_put(&signals->exchange, og_peer_of(signals->dag, ghost), &value, sizeof value);
}

bool og_next_signal_with(og_signals *signals, uint32_t *ghost, uint64_t *value)
{
    return og_next_signal(signals, ghost) &&
           og_exchange_next(&signals->exchange, value, sizeof *value);
}

static void send_values(const og_dag *dag, og_range from, const uint64_t *values, og_range to,
                        uint64_t *results)
{
    const uint32_t first = dag->shard.first_ghost;
    og_exchange exchange = og_exchange_new(dag->shard.analysers);
    for (uint32_t ghost = from.first; ghost < from.end; ghost++)
        og_exchange_put(&exchange, og_peer_of(dag, ghost), &values[ghost - first], sizeof *values);
    og_exchange_run(&exchange, false);
    for (uint64_t value; og_exchange_next(&exchange, &value, sizeof value);)
        results[to.first++ - first] = value;
    og_exchange_free(&exchange);
}

void og_swap_with_twins(const og_dag *dag, uint64_t *values)
{
    const og_range out_ghosts = {dag->shard.first_ghost, dag->shard.first_in_ghost};
    const og_range in_ghosts = {out_ghosts.end, og_node_count(&dag->forest)};
    const size_t count = in_ghosts.end - out_ghosts.first;
    uint64_t *results = og_alloc(count, sizeof *results);
    send_values(dag, out_ghosts, values, in_ghosts, results);
    send_values(dag, in_ghosts, values, out_ghosts, results);
    memcpy(values, results, count * sizeof *results);
    free(results);
}
