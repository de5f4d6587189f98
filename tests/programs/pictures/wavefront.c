/* Each cell needs the one above it and the one to its left. With an argument, the cells lie on the
 * heap, where they have no name. */
#include "work.h"

#include <stdlib.h>

enum {
    SIDE = 5
};

static int grid[SIDE + 1][SIDE + 1];

int main(int argc, char **argv)
{
    (void)argv;
    int(*heap)[SIDE + 1] = calloc(1, sizeof grid);
    int(*cell)[SIDE + 1] = argc > 1 && heap ? heap : grid;
#pragma omp parallel
#pragma omp single
    for (int i = 1; i <= SIDE; i++) {
        for (int j = 1; j <= SIDE; j++) {
#pragma omp task depend(in : cell[i - 1][j], cell[i][j - 1]) depend(out : cell[i][j])
            {
                work(10000);
                cell[i][j] = cell[i - 1][j] + cell[i][j - 1] + 1;
            }
        }
    }
    free(heap);
    return 0;
}
