#include "convert.h"

#include "otter-graph/scratch.h"
#include "workers.h"

#include <unistd.h>

typedef struct {
    og_conversion settings;
    og_source source;
    og_exit status;
} single;

static og_exit convert(void *data, size_t job, og_writer *text)
{
    (void)job;
    const single *self = data;
    return og_convert_trace(&self->settings, &self->source, self->settings.output, text);
}

static og_exit refuse(void *data, size_t job, const og_report *report, og_writer *text)
{
    (void)job;
    const single *self = data;
    return og_refuse_trace(&self->settings, self->source.name, report, text);
}

static void finish(void *data, size_t job, og_exit status, const char *text)
{
    (void)job;
    single *self = data;
    og_print_to_stderr(text);
    self->status = status;
}

og_exit og_convert_command(int argc, char **argv)
{
    single self = {0};
    og_operands operands;
    if (!og_parse_conversion(argc, argv, &self.settings, &operands, &self.status))
        return self.status;
    if (self.settings.folder)
        return og_convert_batch(&self.settings, operands);
    og_sources sources = {0};
    bool has_all = true;
    for (size_t i = 0; i < operands.count && has_all; i++)
        has_all = og_add_sources(operands.items[i], &sources);
    if (has_all && sources.count > 1) {
        og_trouble("there are %zu traces; name one, or convert them all with -d DIR",
                   sources.count);
    } else if (has_all && sources.count) {
        self.source = sources.items[0];
        const bool prints = !self.settings.output && isatty(STDOUT_FILENO);
        og_run_jobs(&(og_jobs){&self, convert, refuse, finish, prints}, 1, 1);
    }
    og_sources_free(&sources);
    og_scratch_remove(0);
    return self.status;
}
