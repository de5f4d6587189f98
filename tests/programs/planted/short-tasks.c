/* Tasks that cost more to create than to run.
 * threads: 2 */
#include "nap.h"

volatile int sink;

int main(int argc, char **argv)
{
    int tasks = argc > 1 ? 2 : 4000;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < tasks; i++) {
#pragma omp task /* CAUSE short-tasks */
        {
            sink = i;
            if (argc > 1)
                nap_ms(10);
        }
    }
    return 0;
}
