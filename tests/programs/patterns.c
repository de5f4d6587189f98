/* patterns NAME COUNT: about that many tasks, regions or locks, which do next to nothing. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static volatile long last;
static int shared;

static void flat(long tasks)
{
    while (tasks-- > 0) {
#pragma omp task
        last = tasks;
    }
}

/* Splits two to three, so that few subtrees are alike. */
static void split(long tasks)
{
    if (tasks < 2)
        return;
    const long smaller = (tasks - 2) * 2 / 5;
#pragma omp task
    split(smaller);
#pragma omp task
    split(tasks - 2 - smaller);
#pragma omp taskwait
}

/* Every task of the second half depends on all of the first. */
static void two_sets(long tasks)
{
    for (long i = 0; i < tasks / 2; i++) {
#pragma omp task depend(mutexinoutset : shared)
        shared++;
    }
    for (long i = 0; i < tasks / 2; i++) {
#pragma omp task depend(in : shared)
        last = shared;
    }
}

static void start_regions(long count)
{
    while (count-- > 0) {
#pragma omp parallel for
        for (int i = 0; i < 2; i++)
            last = i;
    }
}

/* Each thread has a lock of its own, so that only the operations cost. */
static void take_locks(long count)
{
#pragma omp parallel
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
        for (long i = 0; i < count / omp_get_num_threads(); i++) {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        }
    }
}

static void create_tasks(const char *pattern, long tasks)
{
#pragma omp parallel
#pragma omp single
    if (strcmp(pattern, "fan") == 0)
        flat(tasks);
    else if (strcmp(pattern, "tree") == 0)
        split(tasks);
    else
        two_sets(tasks);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const long count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "regions") == 0)
        start_regions(count);
    else if (strcmp(argv[1], "locks") == 0)
        take_locks(count);
    else
        create_tasks(argv[1], count);
    return 0;
}
