/* write-trace SHAPE SIZE FOLDER: a trace of a regular shape, for tests of the command. The shape
 * halo-N has N ranks, and SIZE steps. */
#include "base/text.h"
#include "ranks.h"
#include "shapes.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    uint64_t size = 0;
    uint64_t ranks = 0;
    const bool has_size = argc == 4 && og_parse_number(argv[2], &size);
    if (has_size && og_starts_with(argv[1], "halo-") &&
        og_parse_number(argv[1] + strlen("halo-"), &ranks)) {
        write_halo(argv[3], (uint32_t)ranks, size);
        return 0;
    }
    if (has_size && write_shape(argv[1], size, argv[3]))
        return 0;
    (void)fprintf(stderr, "usage: write-trace SHAPE SIZE FOLDER\n");
    return 2;
}
