/* sleepers SHAPE: programs of threads whose work is sleep, so that a small machine can run them as
 * a large one would. OMP_NUM_THREADS gives the number of threads. */
#include "sleep.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

/* Serial steps between parallel loops. */
static void steps(void)
{
    sleep_ms(60);
    for (int step = 0; step < 4; step++) {
#pragma omp parallel for
        for (int i = 0; i < 64; i++)
            sleep_ms(8);
        sleep_ms(15);
    }
}

/* A loop whose iterations grow, and one with too few of them. */
static void uneven(void)
{
#pragma omp parallel for
    for (int i = 0; i < 256; i++)
        sleep_ms(i / 20.0);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 10; i++)
        sleep_ms(60);
}

/* Each thread adds its result under a lock, so the run ends up slower on more threads. */
static void merge(void)
{
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < 128; i++)
            sleep_ms(14);
#pragma omp critical
        sleep_ms(6);
    }
}

/* As a merge sort: the merges near the root are long. */
static void sort(int depth)
{
    if (depth) {
#pragma omp task
        sort(depth - 1);
#pragma omp task
        sort(depth - 1);
#pragma omp taskwait
    }
    sleep_ms(depth ? 1 << depth : 24);
}

static void tree(void)
{
#pragma omp parallel
#pragma omp single
    sort(6);
}

static void wavefront(void)
{
    static char cells[15][15];
    (void)cells;
#pragma omp parallel
#pragma omp single
    for (int i = 1; i < 15; i++)
        for (int j = 1; j < 15; j++)
#pragma omp task depend(in : cells[i - 1][j], cells[i][j - 1]) depend(out : cells[i][j])
            sleep_ms(10);
}

static pthread_mutex_t output = PTHREAD_MUTEX_INITIALIZER;
static int jobs_left = 192;

static void *take_jobs(void *unused)
{
    while (__atomic_sub_fetch(&jobs_left, 1, __ATOMIC_RELAXED) >= 0) {
        sleep_ms(10);
        pthread_mutex_lock(&output);
        sleep_ms(0.8);
        pthread_mutex_unlock(&output);
    }
    return unused;
}

/* Pthreads that write each result under one mutex. */
static void pool(void)
{
    pthread_t threads[256];
    const int count = omp_get_max_threads() < 256 ? omp_get_max_threads() : 256;
    sleep_ms(50);
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, take_jobs, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } shapes[] = {{"steps", steps}, {"uneven", uneven},       {"merge", merge},
                  {"tree", tree},   {"wavefront", wavefront}, {"pool", pool}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes && argc == 2; i++) {
        if (strcmp(argv[1], shapes[i].name) == 0) {
            shapes[i].run();
            return 0;
        }
    }
    return 2;
}
