/* write-trace SHAPE SIZE FOLDER: a trace of a regular shape, for tests of the command. The shapes
 * halo-N and pipeline-N have N ranks, and SIZE steps. For random-ranks, SIZE is the seed. */
#include "base/text.h"
#include "random_ranks.h"
#include "shapes.h"

#include <stdio.h>

static uint32_t ranks_after(const char *prefix, const char *shape)
{
    uint64_t ranks = 0;
    if (og_starts_with(shape, prefix) && og_parse_number(shape + strlen(prefix), &ranks))
        return (uint32_t)ranks;
    return 0;
}

static bool write_any(const char *shape, uint64_t size, const char *folder)
{
    if (ranks_after("halo-", shape))
        write_halo(folder, ranks_after("halo-", shape), size);
    else if (ranks_after("pipeline-", shape))
        write_pipeline(folder, ranks_after("pipeline-", shape), size);
    else if (strcmp(shape, "random-ranks") == 0)
        world_free(write_random_ranks(folder, size, 1000000));
    else if (strcmp(shape, "confused-ranks") == 0)
        write_confused_ranks(folder, size);
    else
        return write_shape(shape, size, folder);
    return true;
}

int main(int argc, char **argv)
{
    uint64_t size = 0;
    if (argc == 4 && og_parse_number(argv[2], &size) && write_any(argv[1], size, argv[3]))
        return 0;
    (void)fprintf(stderr, "usage: write-trace SHAPE SIZE FOLDER\n");
    return 2;
}
