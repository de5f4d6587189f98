/* A hydrodynamics code in outline: 30 parallel loops in a time step, and output now and then.
 * Usage: hydro [STEPS [output]] */
#include "work.h"

#include <stdlib.h>

enum {
    BLOCKS = 4
};

static void forces(void)
{
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(300);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(2400);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(300);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(5200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(3900);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(300);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(300);
}

static void move_nodes(void)
{
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(500);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(500);
}

static void kinematics(void)
{
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(4400);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(300);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(1900);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(900);
}

static void equation_of_state(void)
{
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(300);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(1500);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(700);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(300);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
}

static void time_constraints(void)
{
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(600);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(400);
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(200);
}

static void write_output(void)
{
#pragma omp parallel for
    for (int block = 0; block < BLOCKS; block++)
        work(3000);
}

int main(int argc, char **argv)
{
    const long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 40;
    long next_output = 3;
    for (long step = 1; step <= steps; step++) {
        forces();
        move_nodes();
        kinematics();
        equation_of_state();
        time_constraints();
        if (argc > 2 && step == next_output) {
            write_output();
            next_output += next_output / 2 + 1;
        }
    }
    return 0;
}
