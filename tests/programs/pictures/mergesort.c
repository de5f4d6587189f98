/* A merge sort in outline, whose merge is recursive too. */
#include "work.h"

enum {
    LEAF = 1024
};

static void merge(int length)
{
    if (length <= 2 * LEAF) {
        work(length / 8);
        return;
    }
#pragma omp task
    merge(length / 2);
#pragma omp task
    merge(length / 2);
#pragma omp taskwait
}

static void sort(int length)
{
    if (length <= LEAF) {
        work(length);
        return;
    }
    for (int half = 0; half < 2; half++) {
#pragma omp task
        sort(length / 2);
    }
#pragma omp taskwait
    merge(length);
}

int main(void)
{
#pragma omp parallel
#pragma omp single
    sort(64 * LEAF);
    return 0;
}
