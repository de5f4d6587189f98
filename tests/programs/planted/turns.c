/* Each thread ends its share of a loop with a long critical section.
 * compilers: clang
 * gain: 210 */
#include "nap.h"

int main(int argc, char **argv)
{
#pragma omp parallel
    {
#pragma omp for nowait
        for (int i = 0; i < 64; i++)
            nap_ms(10);
        nap_ms(argc > 1 ? 30 : 0);
#pragma omp critical /* CAUSE lock-contention */
        nap_ms(argc > 1 ? 0 : 30);
    }
    return 0;
}
