/* write-trace SHAPE SIZE FOLDER: a trace of a regular shape, for tests of the command. */
#include "shapes.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc == 4 && write_shape(argv[1], strtoull(argv[2], NULL, 10), argv[3]))
        return 0;
    (void)fprintf(stderr, "usage: write-trace SHAPE SIZE FOLDER\n");
    return 2;
}
