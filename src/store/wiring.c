#include "store/wiring.h"

#include "store/sweep.h"

static uint32_t *first_end_of(const og_wiring *self, uint32_t peer, bool is_inlet)
{
    return &self->first_ends[is_inlet * og_analyser_count(self->mail.analysers) + peer];
}

og_wiring og_wiring_of(const og_store *store)
{
    const og_analysers *analysers = store->part.analysers;
    const og_wiring self = {store, og_mail_new(analysers),
                            og_alloc(2 * (size_t)og_analyser_count(analysers), sizeof(uint32_t))};
    for (uint32_t end = og_node_count(&store->forest); end-- > store->part.first_outlet;)
        *first_end_of(&self, og_peer_of(store, end), og_is_inlet(store, end)) = end;
    return self;
}

void og_wiring_free(og_wiring *wiring)
{
    og_mail_free(&wiring->mail);
    free(wiring->first_ends);
}

/* A signal is twice the wire's number among those of two analysers, plus one from an inlet. */
void og_signal_wire(og_wiring *wiring, uint32_t end)
{
    const uint32_t peer = og_peer_of(wiring->store, end);
    const bool is_inlet = og_is_inlet(wiring->store, end);
    const uint32_t signal = 2 * (end - *first_end_of(wiring, peer, is_inlet)) + is_inlet;
    og_post(&wiring->mail, peer, &signal, sizeof signal);
}

bool og_next_signal(og_wiring *wiring, uint32_t *end)
{
    uint32_t signal = 0;
    if (!og_next_letter(&wiring->mail, &signal, sizeof signal))
        return false;
    *end = *first_end_of(wiring, wiring->mail.sender, signal % 2 == 0) + signal / 2;
    return true;
}

static void send_values(const og_store *store, og_range from, const uint64_t *values, og_range to,
                        uint64_t *results)
{
    const uint32_t first = store->part.first_outlet;
    og_mail mail = og_mail_new(store->part.analysers);
    for (uint32_t end = from.first; end < from.end; end++)
        og_post(&mail, og_peer_of(store, end), &values[end - first], sizeof *values);
    og_deliver(&mail, false);
    for (uint64_t value; og_next_letter(&mail, &value, sizeof value);)
        results[to.first++ - first] = value;
    og_mail_free(&mail);
}

void og_swap_along_wires(const og_store *store, uint64_t *values)
{
    const og_range outlets = {store->part.first_outlet, store->part.first_inlet};
    const og_range inlets = {outlets.end, og_node_count(&store->forest)};
    const size_t count = inlets.end - outlets.first;
    uint64_t *results = og_alloc(count, sizeof *results);
    send_values(store, outlets, values, inlets, results);
    send_values(store, inlets, values, outlets, results);
    memcpy(values, results, count * sizeof *results);
    free(results);
}
