/* Without the taskwait, a dependence still orders half of the tasks.
 * compilers: gcc
 * gain: 160 */
#include "nap.h"

int state;

int main(int argc, char **argv)
{
#pragma omp parallel
#pragma omp single
    for (int round = 0; round < 8; round++) {
#pragma omp task depend(inout : state)
        nap_ms(20);
#pragma omp task
        nap_ms(40);
        if (argc == 1) {
#pragma omp taskwait /* CAUSE costly-wait */
        }
    }
    return 0;
}
