#include "cli/scale/run_file.h"

#include "base/io/files.h"
#include "base/io/output_file.h"

static const char file_name[] = "scale.txt";

int og_write_run_file(const char *folder, og_run_state state, og_run_facts facts)
{
    char *path = og_join_path(folder, file_name);
    og_output_file file;
    const int error = og_output_open(&file, path);
    free(path);
    if (error)
        return error;
    og_put_number_after(&file.writer, "cores ", facts.cores);
    og_put_number_after(&file.writer, "\ndone ", state == OG_RUN_DONE);
    og_put_number_after(&file.writer, "\nunrecorded_ns ", facts.alone_ns);
    og_put(&file.writer, "\n");
    return og_output_commit(&file);
}

/* 0 if the text lacks it. */
static uint64_t number_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

og_run_state og_read_run_file(const char *folder, og_run_facts *facts)
{
    char text[256] = {0};
    char *path = og_join_path(folder, file_name);
    og_read_start(path, text, sizeof text - 1);
    free(path);
    *facts = (og_run_facts){0};
    const uint64_t cores = number_after(text, "cores ");
    if (!og_starts_with(text, "cores ") || !cores || cores > OG_MAX_CORES_ASKED)
        return OG_NOT_OF_SCALE;
    if (!number_after(text, "\ndone "))
        return OG_RUN_BEGUN;
    *facts = (og_run_facts){cores, number_after(text, "\nunrecorded_ns ")};
    return OG_RUN_DONE;
}
