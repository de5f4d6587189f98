#include "graph/wiring.h"

#include "graph/sweep.h"

static uint32_t *first_end_of(const og_wiring *self, uint32_t peer, bool is_inlet)
{
    return &self->first_ends[is_inlet * og_analyser_count(self->exchange.analysers) + peer];
}

og_wiring og_wiring_of(const og_dag *dag)
{
    const og_analysers *analysers = dag->part.analysers;
    const og_wiring self = {dag, og_exchange_new(analysers),
                            og_alloc(2 * (size_t)og_analyser_count(analysers), sizeof(uint32_t))};
    for (uint32_t end = og_node_count(&dag->forest); end-- > dag->part.first_outlet;)
        *first_end_of(&self, og_peer_of(dag, end), og_is_inlet(dag, end)) = end;
    return self;
}

void og_wiring_free(og_wiring *wiring)
{
    og_exchange_free(&wiring->exchange);
    free(wiring->first_ends);
}

/* A signal is twice the wire's number among those of two analysers, plus one from an inlet. */
void og_signal_wire(og_wiring *wiring, uint32_t end)
{
    const uint32_t peer = og_peer_of(wiring->dag, end);
    const bool is_inlet = og_is_inlet(wiring->dag, end);
    const uint32_t signal = 2 * (end - *first_end_of(wiring, peer, is_inlet)) + is_inlet;
    og_exchange_put(&wiring->exchange, peer, &signal, sizeof signal);
}

bool og_next_signal(og_wiring *wiring, uint32_t *end)
{
    uint32_t signal = 0;
    if (!og_exchange_next(&wiring->exchange, &signal, sizeof signal))
        return false;
    *end = *first_end_of(wiring, wiring->exchange.sender, signal % 2 == 0) + signal / 2;
    return true;
}

static void send_values(const og_dag *dag, og_range from, const uint64_t *values, og_range to,
                        uint64_t *results)
{
    const uint32_t first = dag->part.first_outlet;
    og_exchange exchange = og_exchange_new(dag->part.analysers);
    for (uint32_t end = from.first; end < from.end; end++)
        og_exchange_put(&exchange, og_peer_of(dag, end), &values[end - first], sizeof *values);
    og_exchange_run(&exchange, false);
    for (uint64_t value; og_exchange_next(&exchange, &value, sizeof value);)
        results[to.first++ - first] = value;
    og_exchange_free(&exchange);
}

void og_swap_along_wires(const og_dag *dag, uint64_t *values)
{
    const og_range outlets = {dag->part.first_outlet, dag->part.first_inlet};
    const og_range inlets = {outlets.end, og_node_count(&dag->forest)};
    const size_t count = inlets.end - outlets.first;
    uint64_t *results = og_alloc(count, sizeof *results);
    send_values(dag, outlets, values, inlets, results);
    send_values(dag, inlets, values, outlets, results);
    memcpy(values, results, count * sizeof *results);
    free(results);
}
