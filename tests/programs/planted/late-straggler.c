/* The long task is created last, so that a runtime with one queue starts it last.
 * compilers: gcc
 * gain: 210 */
#include "nap.h"

int main(int argc, char **argv)
{
    int parts = argc > 1 ? 24 : 1;
#pragma omp parallel
#pragma omp single
    {
        for (int i = 0; i < 48; i++) {
#pragma omp task
            nap_ms(10);
        }
        for (int i = 0; i < parts; i++) {
#pragma omp task /* CAUSE straggler */
            nap_ms(240 / parts);
        }
    }
    return 0;
}
