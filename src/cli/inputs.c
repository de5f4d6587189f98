#include "cli/inputs.h"

#include "base/scratch.h"

#include <errno.h>
#include <unistd.h>

bool og_check_operands(const char *command, og_operands operands)
{
    if (!operands.count) {
        og_trouble("no trace given; see %s --help", command);
        return false;
    }
    for (size_t i = 0; i < operands.count; i++) {
        if (access(operands.items[i], F_OK) != 0 && errno != EACCES) {
            og_trouble("%s: %s", operands.items[i],
                       errno == ENOENT ? "no such file or folder" : strerror(errno));
            return false;
        }
    }
    return true;
}

bool og_add_sources(const char *operand, og_sources *sources)
{
    const size_t before = sources->count;
    char *error = og_find_sources(operand, sources);
    if (error)
        og_trouble("%s", error);
    else if (sources->count == before)
        og_trouble("%s: no trace in it; a trace is an .otf2 file with a .def file and a folder",
                   operand);
    free(error);
    return sources->count > before;
}

bool og_for_all_sources(og_operands operands, void (*run)(void *data, const og_sources *sources),
                        void *data)
{
    const size_t mark = og_scratch_mark();
    og_sources sources = {0};
    bool has_all = true;
    for (size_t i = 0; i < operands.count; i++) {
        has_all = og_add_sources(operands.items[i], &sources) && has_all;
        if (og_scratch_mark() > mark || i + 1 == operands.count) {
            run(data, &sources);
            og_sources_free(&sources);
            og_scratch_remove(mark);
        }
    }
    return has_all;
}
