/* Signals from a ghost node to its twin in another shard, in no order that is known beforehand. */
#pragma once

#include "distributed/exchange.h"
#include "graph/whole_run.h"

typedef struct {
    const og_dag *dag;
    og_exchange exchange;
    uint32_t *first_ghosts; /* by peer: its first out-ghost; and then, by peer again, its first
                               in-ghost */
} og_signals;

og_signals og_signals_of(const og_dag *dag);
void og_signals_free(og_signals *signals);

/* After og_exchange_run, the twin's shard gets the twin from og_next_signal. */
void og_signal_twin(og_signals *signals, uint32_t ghost);
bool og_next_signal(og_signals *signals, uint32_t *ghost);
/* The same with a number. */
void og_signal_twin_with(og_signals *signals, uint32_t ghost, uint64_t value);
bool og_next_signal_with(og_signals *signals, uint32_t *ghost, uint64_t *value);
/* `values` is by ghost, from the first. Each is replaced by the value of the ghost's twin. */
void og_swap_with_twins(const og_dag *dag, uint64_t *values);
