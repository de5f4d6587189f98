#include "cli/inputs.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "cli/jobs/runner.h"
#include "input/packed_sources.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static char *check_standard_input(size_t uses)
{
    if (!uses)
        return NULL;
    if (og_current_runner.why_no_standard_input)
        return og_copy(og_current_runner.why_no_standard_input);
    if (uses > 1)
        return og_copy("standard input can be read only once; give the other trace as a file");
    if (isatty(STDIN_FILENO))
        return og_copy(
            "standard input is a terminal; pipe a tar or zip file into it, or name a trace");
    return NULL;
}

static void list_inputs(og_input_files *inputs)
{
    for (size_t i = 0; i < inputs->operands.count; i++) {
        og_strings files = og_list_input_files(inputs->operands.items[i]);
        struct stat status;
        OG_EACH (file, files)
            if (stat(*file, &status) == 0)
                og_id_map_add(&inputs->files, og_hash(status.st_dev, status.st_ino));
        og_strings_free(&files);
    }
    inputs->is_listed = true;
}

bool og_is_input_file(og_input_files *inputs, const char *path)
{
    struct stat status;
    const bool exists = path ? stat(path, &status) == 0 : fstat(STDOUT_FILENO, &status) == 0;
    if (!exists || !S_ISREG(status.st_mode))
        return false;
    if (!inputs->is_listed)
        list_inputs(inputs);
    return og_id_map_get(&inputs->files, og_hash(status.st_dev, status.st_ino)) != OG_NONE;
}

bool og_would_replace_input(og_operands operands, const char *path)
{
    og_input_files inputs = {.operands = operands};
    const bool is_input = og_is_input_file(&inputs, path);
    og_id_map_free(&inputs.files);
    return is_input;
}

char *og_check_operands(const char *command, og_operands operands)
{
    static char standard_input[] = OG_STANDARD_INPUT;
    if (!operands.count)
        return og_format("no trace given; see %s --help", command);
    size_t uses_of_input = 0;
    for (size_t i = 0; i < operands.count; i++) {
        if (strcmp(operands.items[i], "-") == 0)
            operands.items[i] = standard_input;
        const char *path = operands.items[i];
        uses_of_input += og_is_within(path, standard_input);
        /* After ENOTDIR, the path may go on into a packed file. */
        if (access(path, F_OK) != 0 && errno != EACCES && errno != ENOTDIR)
            return og_format("%s: %s", path,
                             errno == ENOENT ? "no such file or folder" : strerror(errno));
    }
    char *mistake = check_standard_input(uses_of_input);
    if (!mistake && og_would_replace_input(operands, NULL))
        return og_copy("standard output is a file of the input; send it to another");
    return mistake;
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
