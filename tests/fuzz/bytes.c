/* libFuzzer target: any bytes in place of one event file of a real trace give a DAG or an error.
 *
 * An input's first byte chooses the file, and the rest replace it. The files themselves are the
 * seeds. */
#include "pipeline.h"
#include "raw_events.h"

#include <glob.h>
#include <sys/stat.h>

typedef struct {
    char *path, *run;
    og_bytes original;
} event_file;

static OG_ARRAY(event_file) files;

/* `path` is in the folder of traces. Returns that of the copy, for the caller to free. */
static char *copy_in(const char *path, const char *traces)
{
    char *copy = og_format("%s%s", fuzzing_folder(), path + strlen(traces));
    if (path[strlen(path) - 1] == '/') {
        mkdir(copy, 0700);
        return copy;
    }
    const og_bytes bytes = load_bytes(path);
    save_bytes(copy, bytes.items, bytes.count);
    free(bytes.items);
    return copy;
}

static void add_event_file(const char *path, const char *seeds)
{
    event_file added = {og_copy(path), og_copy(path), load_bytes(path)};
    *strchr(added.run + strlen(fuzzing_folder()) + 1, '/') = '\0';
    og_bytes seed = {0};
    OG_PUSH(seed, (uint8_t)files.count);
    OG_EACH (byte, added.original)
        OG_PUSH(seed, *byte);
    char *seed_path = og_format("%s/%zu", seeds, files.count);
    save_bytes(seed_path, seed.items, seed.count);
    free(seed_path);
    free(seed.items);
    OG_PUSH(files, added);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static OG_ARRAY(char *) arguments;
    const char *traces = getenv("OG_TEST_TRACES");
    if (!traces)
        abort();
    char *seeds = og_format("%s/seeds", fuzzing_folder());
    char *pattern = og_format("%s/{*,*/*,*/*/*,*/*/*/*}", traces);
    glob_t paths;
    if (mkdir(seeds, 0700) != 0 || glob(pattern, GLOB_BRACE | GLOB_MARK, NULL, &paths) != 0)
        abort();
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char *copy = copy_in(paths.gl_pathv[i], traces);
        if (strcmp(copy + strlen(copy) - strlen(".evt"), ".evt") == 0)
            add_event_file(copy, seeds);
        free(copy);
    }
    globfree(&paths);
    free(pattern);
    for (int i = 0; i < *argc; i++)
        OG_PUSH(arguments, (*argv)[i]);
    OG_PUSH(arguments, seeds);
    *argc = (int)arguments.count;
    *argv = arguments.items;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    const event_file *file = &files.items[data[0] % files.count];
    save_bytes(file->path, data + 1, size - 1);
    run_pipeline(file->run, data, size);
    save_bytes(file->path, file->original.items, file->original.count);
    return 0;
}
