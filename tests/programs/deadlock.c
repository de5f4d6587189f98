/* Two tasks take two locks in opposite orders. It says "stuck", and waits to be killed. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static omp_lock_t left, right;
static _Atomic int holders;
static int value;

static void take_both(omp_lock_t *first, omp_lock_t *second)
{
    omp_set_lock(first); /* FIRST */
    if (++holders == 2) {
        puts("stuck");
        (void)fflush(stdout);
    }
    while (holders < 2)
        usleep(1000);
    omp_set_lock(second); /* SECOND */
}

int main(void)
{
    omp_init_lock(&left);
    omp_init_lock(&right);
#pragma omp parallel num_threads(4)
#pragma omp master
    {
#pragma omp task depend(out : value)
        take_both(&left, &right);
#pragma omp task
        take_both(&right, &left);
#pragma omp task depend(in : value) /* SUCCESSOR */
        value++;
        while (holders < 2)
            usleep(1000);
#pragma omp taskwait /* WAIT */
    }
    return 0;
}
