#include "base/text.h"
#include "cli/convert/convert.h"

#include <strings.h>
#include <unistd.h>

enum {
    OUTPUT,
    DIRECTORY,
    FORMAT,
    RECOVER,
    COLLAPSE,
    DEPTH,
    MAX_NODES,
    TASK,
    PHASE,
    PROCESS,
    OPEN,
    VIEW,
    COLOR,
    GROUPS,
    PLAIN,
    SOURCE,
    LAYOUT_TIMEOUT,
    JOBS,
    SKIP_EXISTING,
    VERBOSE,
};

static const og_option options[] = {
    [OUTPUT] = {"output", 'o', "FILE", "write to FILE, in the format of its extension"},
    [DIRECTORY] = {"directory", 'd', "DIR", "write one file for each trace into DIR"},
    [FORMAT] = {"format", 'T', "FORMAT", "dot, graphml(z), svg, png, pdf, html, json, perfetto"},
    [RECOVER] = {"recover", 0, NULL, "build what the events of an invalid trace allow"},
    [COLLAPSE] = {"collapse", 0, "[=HOW]", "merge what repeats: siblings, all (default) or loose"},
    [DEPTH] = {"depth", 0, "N", "fold each task at depth N with all below it"},
    [MAX_NODES] = {"max-nodes", 0, "N", "fold the lightest parts until N nodes are left"},
    [TASK] = {"task", 0, "ID", "show one task and what is below it"},
    [PHASE] = {"phase", 0, "NAME", "show one phase"},
    [PROCESS] = {"process", 0, "N", "show one process"},
    [OPEN] = {"open", 0, "FOLD", "show what a folded or merged node holds"},
    [VIEW] = {"view", 0, "VIEW", "graph (default), tree, constructs or dependences"},
    [COLOR] = {"color", 0, "BY", "kind (the default), work or construct"},
    [GROUPS] = {"groups", 0, NULL, "GraphML: nest tasks as groups that yEd folds"},
    [PLAIN] = {"plain", 0, NULL, "leave out yEd's graphics, or the legend of DOT"},
    [SOURCE] = {OG_SOURCE_OPTION},
    [LAYOUT_TIMEOUT] = {"layout-timeout", 0, "S", "give Graphviz S seconds, not 30"},
    [JOBS] = {OG_JOBS_OPTION},
    [SKIP_EXISTING] = {"skip-existing", 0, NULL, "with -d, leave files that are there already"},
    [VERBOSE] = {"verbose", 'v', NULL, "show notes about the trace too"},
};

static bool take(void *settings, size_t index, const char *value)
{
    og_convert_settings *self = settings;
    if (index == FORMAT)
        return og_accept(og_read_format("--format", value, &self->options.conversion.format));
    if (index == OUTPUT)
        self->output = strcmp(value, "-") == 0 ? NULL : value;
    if (index == DIRECTORY)
        self->folder = value;
    self->skips_existing |= index == SKIP_EXISTING;
    self->shows_notes |= index == VERBOSE;
    return true;
}

static const og_command command = {
    "otter-graph",
    "Usage: otter-graph TRACE [-o FILE] [OPTION...]\n"
    "       otter-graph TRACE... -d DIR [OPTION...]\n"
    "       otter-graph validate TRACE...   check traces\n"
    "       otter-graph stats TRACE         work, span, and what to change\n"
    "       otter-graph diff OLD NEW        compare two runs\n"
    "       otter-graph explore TRACE       open any fold in a browser\n"
    "       otter-graph record -- PROGRAM   trace an OpenMP or MPI program\n"
    "\n"
    "Writes the graph of tasks and waits of an OTF2 trace; with no -o, as DOT to\n"
    "standard output. TRACE is an anchor file, a tar or zip file, or a folder;\n"
    "- is a tar or zip file on standard input.\n",
    "Examples:\n"
    "  otter-graph trace.otf2 -o out.dot              the whole graph\n"
    "  otter-graph trace.otf2 -o out.svg              one page, at any size\n"
    "  otter-graph trace.otf2 --open FOLD -o out.svg  what a folded node holds\n"
    "  otter-graph trace.otf2 -o report.html          a report to send\n"
    "  otter-graph runs/ -T graphml -d out/           every trace, for yEd\n"
    "  otter-graph stats --help                       each command has its own\n"
    "\n"
    "Exit status: 0 done, 1 invalid trace, 2 wrong usage, no such input or no output.\n",
    options,
    OG_COUNT(options),
    take,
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

static bool choose_format(og_convert_settings *self)
{
    const char *name = "";
    if (self->output)
        name = og_base_name(self->output);
    size_t length = strlen(name);
    if (has_extension(name, length, "otf2") || has_extension(name, length, "def") ||
        has_extension(name, length, "evt")) {
        og_trouble("%s is named like part of a trace; -o names the graph to write", self->output);
        return false;
    }
    self->compresses = has_extension(name, length, "gz");
    if (self->compresses)
        length -= strlen(".gz");
    const og_output_format *named = format_of_file(name, length);
    if (!self->options.conversion.format)
        self->options.conversion.format = named;
    if (!self->options.conversion.format) {
        og_trouble("no format has the extension %s; see -T in otter-graph --help",
                   strrchr(name, '.'));
        return false;
    }
    if (self->options.conversion.format->is_compressed || (named && named->is_compressed))
        self->compresses = true;
    return true;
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

bool og_parse_conversion(int argc, char **argv, og_convert_settings *settings,
                         og_operands *operands, og_exit *status)
{
    *settings = (og_convert_settings){0};
    if (!og_parse_options(&command, argc, argv, &settings->options, settings, operands, status) ||
        !og_check_operands(command.name, *operands) || !choose_format(settings))
        return false;
    const char *conflict = find_conflict(settings);
    if (conflict)
        og_trouble("%s", conflict);
    return !conflict;
}
