/* Four busy threads share one core, as after a wrong binding. The fix stands in for more cores.
 * threads: 4 */
#define _GNU_SOURCE /* NOLINT(*reserved-identifier,cert-dcl*) */
#include "nap.h"
#include <sched.h>

volatile double sink;

int main(int argc, char **argv)
{
    int core = sched_getcpu();
#pragma omp parallel /* CAUSE oversubscribed */
    {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        if (argc > 1)
            nap_ms(200);
        else if (sched_setaffinity(0, sizeof one, &one) == 0)
            for (long i = 0; i < 40000000; i++)
                sink += 1;
    }
    return 0;
}
