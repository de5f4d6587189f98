/* A clause on a counter chains tasks that are otherwise independent.
 * gain: 245
 * says: tally */
#include "nap.h"

int cell[32], own[32], tally;

int main(int argc, char **argv)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 32; i++) {
        int *counter = argc > 1 ? &own[i] : &tally; /* NOLINT(*DeadStores): the clause reads it */
#pragma omp task depend(out : cell[i]) depend(inout : counter[0]) /* CAUSE dependence-chain */
        nap_ms(10);

#pragma omp task depend(in : cell[i])
        nap_ms(10);
    }
    return 0;
}
