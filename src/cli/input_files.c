#include "cli/input_files.h"

#include "base/io/files.h"
#include "base/text.h"
#include "input/sources.h"

#include <sys/stat.h>
#include <unistd.h>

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

void og_input_files_free(og_input_files *inputs)
{
    og_id_map_free(&inputs->files);
}

bool og_is_source_file(const char *path, const char *folder, const og_names *names)
{
    char *file = realpath(path, NULL);
    char *root = realpath(folder, NULL);
    bool is_source = false;
    if (file && root && og_is_within(file, root))
        for (uint32_t site = 0; site < names->sites.count && !is_source; site++)
            is_source = strcmp(og_base_name(og_file_of(names, site)), og_base_name(file)) == 0;
    free(root);
    free(file);
    return is_source;
}
