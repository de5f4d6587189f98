/* Tasks that exclude each other by mutexinoutset.
 * compilers: clang
 * gain: 350 */
#include "nap.h"

int total, own[40];

int main(int argc, char **argv)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 40; i++) {
        int *sum = argc > 1 ? &own[i] : &total; /* NOLINT(*DeadStores): the clause reads it */
#pragma omp task depend(mutexinoutset : sum[0]) /* CAUSE lock-contention */
        nap_ms(10);
    }
    return 0;
}
