/* A program with three reasons not to scale. `three-faults N` has the first N of them mended.
 *
 * It sleeps in place of computing, so that eight threads behave like eight cores on any machine. */
#include <omp.h>
#include <stdlib.h>
#include <time.h>

static void compute(long ms)
{
    struct timespec span = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&span, &span) != 0) {
    }
}

static void read_input(int is_mended)
{
    if (!is_mended) {
        compute(200);
        return;
    }
#pragma omp parallel for
    for (int block = 0; block < 8; block++)
        compute(25);
}

static void assemble(int is_mended)
{
#pragma omp parallel
#pragma omp single
    for (int element = 0; element < 64; element++) {
#pragma omp task
        {
            compute(is_mended ? 10 : 2);
#pragma omp critical
            compute(is_mended ? 0 : 8);
        }
    }
}

static void solve(int is_mended)
{
    omp_set_schedule(is_mended ? omp_sched_dynamic : omp_sched_static, 0);
#pragma omp parallel for schedule(runtime)
    for (int row = 0; row < 128; row++)
        compute(row < 16 ? 25 : 3);
}

int main(int argc, char **argv)
{
    const long mended = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    read_input(mended >= 3);
    assemble(mended >= 1);
    solve(mended >= 2);
    return 0;
}
