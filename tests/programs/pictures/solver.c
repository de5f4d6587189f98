/* One parallel region of worksharing loops. Each time step solves in another number of iterations.
 */
#include "work.h"

enum {
    STEPS = 12,
    BLOCKS = 8
};

int main(void)
{
#pragma omp parallel
    for (int step = 0; step < STEPS; step++) {
#pragma omp for schedule(dynamic)
        for (int block = 0; block < BLOCKS; block++)
            work(2000);
        for (int iteration = 0; iteration < 2 + step * step % 7; iteration++) {
#pragma omp for schedule(dynamic)
            for (int block = 0; block < BLOCKS; block++)
                work(1000);
#pragma omp for schedule(dynamic)
            for (int block = 0; block < BLOCKS; block++)
                work(300);
        }
#pragma omp for schedule(dynamic) nowait
        for (int block = 0; block < BLOCKS; block++)
            work(500);
#pragma omp for schedule(dynamic)
        for (int block = 0; block < BLOCKS; block++)
            work(800);
    }
    return 0;
}
