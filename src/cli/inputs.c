#include "cli/inputs.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "cli/input_files.h"
#include "cli/jobs/runner.h"
#include "input/packed_sources.h"

#include <errno.h>
#include <unistd.h>

static bool exists(const char *path)
{
    /* After ENOTDIR, the path may go on into a packed file. */
    if (access(path, F_OK) == 0 || errno == EACCES || errno == ENOTDIR)
        return true;
    og_trouble("%s: %s", path, errno == ENOENT ? "no such file or folder" : strerror(errno));
    return false;
}

static bool can_read_standard_input(size_t uses)
{
    if (uses && og_current_runner.why_no_standard_input)
        og_trouble("%s", og_current_runner.why_no_standard_input);
    else if (uses > 1)
        og_trouble("standard input can be read only once; give the other trace as a file");
    else if (uses && isatty(STDIN_FILENO))
        og_trouble("standard input is a terminal; pipe a tar or zip file into it, or name a trace");
    else
        return true;
    return false;
}

static bool output_is_no_input(og_operands operands)
{
    og_input_files inputs = {.operands = operands};
    const bool is_input = og_is_input_file(&inputs, NULL);
    og_input_files_free(&inputs);
    if (is_input)
        og_trouble("standard output is a file of the input; send it to another");
    return !is_input;
}

bool og_check_operands(const char *command, og_operands operands)
{
    static char standard_input[] = OG_STANDARD_INPUT;
    if (!operands.count) {
        og_trouble("no trace given; see %s --help", command);
        return false;
    }
    size_t uses_of_input = 0;
    for (size_t i = 0; i < operands.count; i++) {
        if (strcmp(operands.items[i], "-") == 0)
            operands.items[i] = standard_input;
        uses_of_input += og_is_within(operands.items[i], standard_input);
        if (!exists(operands.items[i]))
            return false;
    }
    return can_read_standard_input(uses_of_input) && output_is_no_input(operands);
}

static void report_no_trace(const char *operand)
{
    char *packed = og_first_packed_file(operand);
    if (packed)
        og_trouble("%s: no trace in it, but packed files, which a search does not open; name "
                   "those, such as %s",
                   operand, packed);
    else
        og_trouble("%s: no trace in it; a trace is an .otf2 file with a .def file and a folder",
                   operand);
    free(packed);
}

bool og_add_sources(const char *operand, og_sources *sources)
{
    const size_t before = sources->count;
    if (og_current_runner.find_sources(operand, sources) && sources->count == before)
        report_no_trace(operand);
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
        if (og_current_runner.holds_anywhere(og_scratch_mark() > mark) || i + 1 == operands.count) {
            run(data, &sources);
            og_sources_free(&sources);
            og_scratch_remove(mark);
        }
    }
    return has_all;
}
