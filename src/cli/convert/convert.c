#include "cli/convert/convert.h"

#include "base/text.h"

#include <strings.h>
#include <unistd.h>

static char *read_format(void *to, const char *option, const char *value)
{
    return og_read_format(option, value, to);
}

static const og_command command = {
    "otter-graph",
    "Usage: otter-graph TRACE [-o FILE] [OPTION...]\n"
    "       otter-graph TRACE... -d DIR [OPTION...]\n"
    "       otter-graph validate TRACE...   check that traces are complete and sound\n"
    "       otter-graph stats TRACE         where the time went, and what to change\n"
    "       otter-graph diff OLD NEW        compare two runs\n"
    "       otter-graph scale TRACE...      compare runs on several numbers of cores\n"
    "       otter-graph explore TRACE       browse the whole graph interactively\n"
    "       otter-graph record -- PROGRAM   trace a program or a script\n"
    "\n"
    "Without a command, otter-graph converts an OTF2 trace to a graph of its tasks\n"
    "and waits. Without -o, it writes DOT to standard output. TRACE is an .otf2\n"
    "file, a folder, or a tar or zip file; - reads such a file from standard input.\n",
    "Examples:\n"
    "  otter-graph trace.otf2 -o out.dot              the whole graph\n"
    "  otter-graph trace.otf2 -o out.svg              a picture that fits one page\n"
    "  otter-graph trace.otf2 --open FOLD -o out.svg  the inside of a folded node\n"
    "  otter-graph trace.otf2 -o report.html          a self-contained report\n"
    "  otter-graph trace.otf2 -o out.folded           stacks, for a flame graph\n"
    "  otter-graph runs/ -T graphml -d out/           every trace, for yEd\n"
    "  otter-graph stats --help                       the help of one command\n"
    "\n"
    "Exit status: 0 done, 1 invalid trace, 2 wrong usage, no such input or no output.\n",
};

static bool has_extension(const char *name, size_t length, const char *extension)
{
    const size_t size = strlen(extension);
    return length > size && name[length - size - 1] == '.' &&
           strncasecmp(name + length - size, extension, size) == 0;
}

/* NULL if the extension is no format's. */
static const og_output_format *format_of_file(const char *name, size_t length)
{
    if (!memchr(name, '.', length) || has_extension(name, length, "gv"))
        return og_output_formats[0];
    for (size_t i = 0; i < og_output_format_count; i++)
        if (has_extension(name, length, og_output_formats[i]->name))
            return og_output_formats[i];
    return NULL;
}

/* Returns NULL, or what is wrong with the output's name. */
static char *choose_format(og_convert_settings *self)
{
    const og_output_format **format = &self->options.conversion.format;
    const char *name = og_base_name(og_text_or(self->output, ""));
    const size_t length = strlen(name);
    if (has_extension(name, length, "otf2") || has_extension(name, length, "def") ||
        has_extension(name, length, "evt"))
        return og_format("%s is named like part of a trace; -o names the graph to write",
                         self->output);
    const bool is_gzip = has_extension(name, length, "gz");
    const og_output_format *named = format_of_file(name, is_gzip ? length - strlen(".gz") : length);
    if (!*format)
        *format = named;
    if (!*format)
        return og_format("no format has the extension %s; see -T in otter-graph --help",
                         strrchr(name, '.'));
    self->compresses = is_gzip || (*format)->is_compressed || (named && named->is_compressed);
    return NULL;
}

static const char *find_conflict(og_convert_settings *self)
{
    const bool is_binary = self->compresses || self->options.conversion.format->is_binary;
    if (self->output && self->folder)
        return "-o names one file and -d a folder; give one of them";
    if (self->skips_existing && !self->folder)
        return "--skip-existing needs -d DIR";
    const char *conflict = og_check_conversion(&self->options.conversion).for_command;
    if (conflict)
        return conflict;
    if (is_binary && !self->output && !self->folder && isatty(STDOUT_FILENO))
        return "this format is not for a terminal; give -o FILE";
    return NULL;
}

bool og_parse_conversion(int argc, char **argv, og_convert_settings *self, og_operands *operands,
                         og_exit *status)
{
    *self = (og_convert_settings){0};
    const og_option options[] = {
        {"output", 'o', "FILE", "write to FILE; the extension chooses the format",
         .read = og_read_text, &self->output},
        {"directory", 'd', "DIR", "write one file for each trace into DIR", .read = og_read_text,
         &self->folder},
        {"format", 'T', "FORMAT", "dot graphml(z) svg png pdf html json perfetto folded sqlite",
         .read = read_format, &self->options.conversion.format},
        {"recover", 0, NULL, .help = "use the readable part of an invalid trace"},
        {"collapse", 0, "[=HOW]", .help = "merge: siblings, all (default), loose, ranks or lines"},
        {"depth", 0, "N", .help = "fold each task at depth N and its descendants"},
        {"max-nodes", 0, "N", .help = "fold the parts with least work until N nodes are left"},
        {"task", 0, "ID", .help = "show only one task and its descendants"},
        {"phase", 0, "NAME", .help = "show only one phase"},
        {"process", 0, "N", .help = "show only one process"},
        {"open", 0, "FOLD", .help = "show the inside of the folded or merged node FOLD"},
        {"view", 0, "VIEW", .help = "graph (default), tree, constructs or dependences"},
        {"only", 0, "TIME", .help = "with -T folded, keep only critical or serial time"},
        {"color", 0, "BY", .help = "colour by kind, work or construct, and not by share"},
        {"groups", 0, NULL, .help = "in GraphML, nest tasks as groups that yEd can fold"},
        {"plain", 0, NULL, .help = "omit yEd's graphics in GraphML, or the legend in DOT"},
        {OG_SOURCE_OPTION},
        {"layout-timeout", 0, "S", .help = "stop Graphviz after S seconds (default 30)"},
        {OG_JOBS_OPTION},
        {"skip-existing", 0, NULL, "with -d, do not overwrite existing files",
         .is_given = &self->skips_existing},
        {"verbose", 'v', NULL, "also show notes about the trace", .is_given = &self->shows_notes},
        {0},
    };
    if (!og_parse_options(&command, options, &self->options, argc, argv, operands, status))
        return false;
    if (self->output && strcmp(self->output, "-") == 0)
        self->output = NULL;
    if (!og_accept(og_check_operands(command.name, *operands)) || !og_accept(choose_format(self)))
        return false;
    const char *conflict = find_conflict(self);
    if (conflict)
        og_trouble("%s", conflict);
    return !conflict;
}

static og_exit convert(void *data, const og_input *input, og_writer *text)
{
    const og_convert_settings *settings = data;
    return og_convert_trace(settings, input, settings->output, text);
}

og_exit og_run_conversion(og_convert_settings *settings, og_operands operands)
{
    if (settings->folder)
        return og_convert_batch(settings, operands);
    if (operands.count > 1)
        return og_trouble("%zu traces are named; give one, or convert them all with -d DIR",
                          operands.count);
    if (settings->output && og_would_replace_input(operands, settings->output))
        return og_trouble("%s is a file of the input, and would be lost; give -o another name",
                          settings->output);
    return og_run_on_traces(operands, ", or convert them all with -d DIR", !settings->output,
                            settings->options.jobs, convert, settings);
}

og_exit og_convert_command(int argc, char **argv)
{
    og_convert_settings settings;
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_conversion(argc, argv, &settings, &operands, &status))
        return status;
    return og_run_conversion(&settings, operands);
}
