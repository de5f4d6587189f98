/* The tasks are alike, but one has to share its core with threads that are no part of the team.
 * compilers: gcc
 * threads: 4 */
#define _GNU_SOURCE /* NOLINT(*reserved-identifier,cert-dcl*) */
#include "nap.h"
#include <pthread.h>
#include <sched.h>

static _Atomic int is_done;

static void *spin(void *unused)
{
    while (!is_done) {
    }
    return unused;
}

static void work_beside_others(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t other;
    for (int i = 0; i < 7; i++)
        pthread_create(&other, NULL, spin, NULL);
    struct timespec used = {0};
    while (used.tv_nsec < 40000000)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    is_done = 1;
}

int main(int argc, char **argv)
{
#pragma omp parallel /* CAUSE oversubscribed */
#pragma omp single
    for (int i = 0; i < 4; i++) {
#pragma omp task
        if (i == 0 && argc == 1)
            work_beside_others();
        else
            nap_ms(40);
    }
    return 0;
}
