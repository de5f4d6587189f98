/* Signals from one end of a wire to the other, while the DAG is being built. */
#pragma once

#include "distributed/exchange.h"
#include "graph/dag.h"

typedef struct {
    const og_dag *dag;
    og_exchange exchange;
    uint32_t *first_ends; /* by peer: its first outlet here, and after all those its first inlet */
} og_wiring;

og_wiring og_wiring_of(const og_dag *dag);
void og_wiring_free(og_wiring *wiring);

/* After og_exchange_run, the other end gets the signal from og_next_signal. */
void og_signal_wire(og_wiring *wiring, uint32_t end);
bool og_next_signal(og_wiring *wiring, uint32_t *end);
/* `values` is by wire end, from the first outlet. Each is replaced by that of the other end. */
void og_swap_along_wires(const og_dag *dag, uint64_t *values);
