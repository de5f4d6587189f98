/* Converts every trace below the operands into a folder. */
#include "base/io/files.h"
#include "base/text.h"
#include "cli/convert/convert.h"
#include "cli/jobs/runner.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* File systems allow 255 bytes; this leaves room for a hash and an extension. */
enum {
    MAX_STEM_BYTES = 200
};

typedef struct {
    const og_source *source;
    char *output;
    bool replaces_input;
} item;

typedef struct {
    const og_convert_settings *settings;
    char *working_folder;
    og_id_map outputs, traces; /* by the hashes of their names */
    og_input_files inputs;
    OG_ARRAY(item) items;
    size_t converted, failed, skipped;
    og_exit worst;
} batch;

/* An output is named after the trace's whole path, with "__" for each slash. The name then depends
 * on no other trace, so a batch can be resumed, or split over the tasks of a job array. */
static void put_stem(og_writer *stem, const batch *self, const char *name)
{
    const char *here = self->working_folder;
    if (here && og_starts_with(name, here) && name[strlen(here)] == '/')
        name += strlen(here);
    for (const char *part = name; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (strspn(part, ".") < length) {
            if (stem->count)
                og_put(stem, "__");
            og_put_bytes(stem, part, length);
        }
        part += length;
    }
    if (og_ends_with(og_writer_text(stem), ".otf2"))
        stem->count -= strlen(".otf2");
}

static bool is_new(og_id_map *seen, const char *name)
{
    return og_id_map_add(seen, og_hash_text(name, false));
}

static char *name_output(batch *self, const char *name)
{
    og_writer stem = {0};
    put_stem(&stem, self, name);
    const bool is_too_long = stem.count > MAX_STEM_BYTES;
    const size_t first = og_saturating_sub(stem.count, MAX_STEM_BYTES);
    if (is_too_long || !is_new(&self->outputs, og_writer_text(&stem)))
        og_put_format(&stem, "-%016" PRIx64, og_hash_text(name, false));
    og_put_format(&stem, ".%s", self->settings->options.conversion.format->extension);
    const char *file = og_writer_text(&stem) + first;
    while (is_too_long && (*file & 0xC0) == 0x80)
        file++;
    char *path = og_join_path(self->settings->folder, file);
    og_writer_finish(&stem);
    return path;
}

static og_exit convert(void *data, size_t job, og_writer *text)
{
    const batch *self = data;
    const item *each = &self->items.items[job];
    if (each->replaces_input) {
        og_put_message(text, "%s is a file of the input, and would be lost; give -d another folder",
                       each->output);
        return OG_EXIT_TROUBLE;
    }
    const og_input input = {each->source->name, each->source, 1};
    return og_convert_trace(self->settings, &input, each->output, text);
}

static og_exit refuse(void *data, size_t job, const og_diagnosis *diagnosis, og_writer *text)
{
    const batch *self = data;
    return og_refuse_trace(self->items.items[job].source->name, diagnosis, false, text);
}

static void finish(void *data, size_t job, og_exit status, const char *text)
{
    batch *self = data;
    self->converted += status == OG_EXIT_DONE;
    self->failed += status != OG_EXIT_DONE;
    self->worst = OG_MAX(self->worst, status);
    if (!*text)
        return;
    og_writer heading = {0};
    og_put_text(&heading, self->items.items[job].source->name, OG_TEXT_TERMINAL);
    og_put_format(&heading, ":\n%s", text);
    og_print_to_stderr(og_writer_text(&heading));
    og_writer_finish(&heading);
}

static void convert_all(void *data, const og_sources *sources)
{
    batch *self = data;
    OG_EACH (source, *sources) {
        if (source->is_helper || !is_new(&self->traces, source->name))
            continue;
        item added = {source, .output = name_output(self, source->name)};
        if (self->settings->skips_existing && access(added.output, F_OK) == 0) {
            self->skipped++;
            free(added.output);
        } else {
            added.replaces_input = og_is_input_file(&self->inputs, added.output);
            OG_PUSH(self->items, added);
        }
    }
    og_current_runner.run_jobs(
        &(og_jobs){self, convert, refuse, finish, .prints_to_terminal = false}, self->items.count,
        self->settings->options.jobs);
    OG_EACH (each, self->items)
        free(each->output);
    self->items.count = 0;
}

/* Returns 0 or an errno. */
static int make_folder(const char *folder)
{
    char *path = og_format("%s/", folder);
    int error = 0;
    for (char *slash = strchr(path + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            error = errno;
        *slash = '/';
    }
    if (!error && access(path, W_OK | X_OK) != 0)
        error = errno;
    free(path);
    return error;
}

og_exit og_convert_batch(const og_convert_settings *settings, og_operands operands)
{
    const int error = make_folder(settings->folder);
    if (error)
        return og_trouble("cannot write into %s: %s", settings->folder, strerror(error));
    batch self = {settings, .working_folder = getcwd(NULL, 0), .inputs.operands = operands};
    const bool has_all = og_for_all_sources(operands, convert_all, &self);
    og_writer totals = {0};
    if (self.skipped)
        og_put_format(&totals, "%zu there already, ", self.skipped);
    og_put_format(&totals, "%zu converted, %zu failed\n", self.converted, self.failed);
    if (self.traces.count)
        og_print_to_stderr(og_writer_text(&totals));
    og_writer_finish(&totals);
    og_id_map_free(&self.outputs);
    og_id_map_free(&self.traces);
    og_id_map_free(&self.inputs.files);
    OG_FREE(self.items.items, self.working_folder);
    return has_all ? self.worst : OG_EXIT_TROUBLE;
}
