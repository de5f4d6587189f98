/* patterns NAME TASKS: about that many tasks that do next to nothing. */
#include <stdlib.h>
#include <string.h>

static volatile long last;
static char shared;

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

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const long tasks = strtol(argv[2], NULL, 10);
#pragma omp parallel
#pragma omp single
    if (strcmp(argv[1], "fan") == 0)
        flat(tasks);
    else if (strcmp(argv[1], "tree") == 0)
        split(tasks);
    else
        two_sets(tasks);
    return 0;
}
