/* Signals from one end of a wire to the other, while the DAG is being built. */
#pragma once

#include "distributed/exchange.h"
#include "graph/whole_run.h"

typedef struct {
    const og_dag *dag;
    og_exchange exchange;
    uint32_t
        *first_ends; /* by peer: its first out_ghost here, and after all those its first in_ghost */
} og_signals;

og_signals og_signals_of(const og_dag *dag);
void og_signals_free(og_signals *signals);

/* After og_exchange_run, the other end gets the signal from og_next_signal. */
void og_signal_twin(og_signals *signals, uint32_t end);
bool og_next_signal(og_signals *signals, uint32_t *end);
/* `values` is by wire end, from the first out_ghost. Each is replaced by that of the other end. */
void og_swap_with_twins(const og_dag *dag, uint64_t *values);
