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

static bool take_view_option(og_view_request *view, size_t index, const char *value)
{
    const char *name = options[index].name;
    switch (index) {
    case COLLAPSE:
        view->collapsing = OG_COLLAPSE_ALL;
        if (value)
            view->collapsing =
                1 + og_take_choice(name, value, og_collapsing_names, OG_COLLAPSING_COUNT - 1);
        return view->collapsing != OG_COLLAPSING_COUNT;
    case DEPTH:
        return og_take_number(name, value, 1, UINT64_MAX, &view->depth);
    case MAX_NODES:
        return og_take_number(name, value, OG_MIN_BUDGET, UINT64_MAX, &view->max_nodes);
    case OPEN:
        view->fold = value;
        return true;
    case TASK:
    case PHASE:
    case PROCESS:
        return og_take_selection(name, value, &view->selection);
    default:
        view->kind = og_take_choice(name, value, og_view_kind_names, OG_VIEW_KIND_COUNT);
        return view->kind < OG_VIEW_KIND_COUNT;
    }
}

static bool take_format(og_conversion *conversion, const char *value)
{
    const char **names = og_alloc(og_output_format_count, sizeof *names);
    for (size_t i = 0; i < og_output_format_count; i++)
        names[i] = og_output_formats[i]->name;
    og_take_choice(options[FORMAT].name, value, names, og_output_format_count);
    free(names);
    conversion->format = og_format_named(value);
    return conversion->format;
}

static bool take(void *settings, size_t index, const char *value)
{
    og_convert_settings *self = settings;
    const char *name = options[index].name;
    uint64_t seconds = 0;
    switch (index) {
    case OUTPUT:
        self->output = value;
        if (strcmp(value, "-") == 0)
            self->output = NULL;
        return true;
    case DIRECTORY:
        self->folder = value;
        return true;
    case FORMAT:
        return take_format(&self->conversion, value);
    case RECOVER:
        return self->recovers = true;
    case COLOR:
        self->conversion.style.colouring =
            og_take_choice(name, value, og_colouring_names, OG_COLOURING_COUNT);
        return self->conversion.style.colouring < OG_COLOURING_COUNT;
    case GROUPS:
        return self->conversion.style.nests_tasks = true;
    case PLAIN:
        return self->conversion.style.is_plain = true;
    case SOURCE:
        return og_take_source(value, &self->conversion.source_folder);
    case LAYOUT_TIMEOUT:
        if (!og_take_number(name, value, 1, OG_MAX_LAYOUT_SECONDS, &seconds))
            return false;
        self->conversion.style.layout_seconds = (unsigned)seconds;
        return true;
    case JOBS:
        return og_take_jobs(value, &self->jobs);
    case SKIP_EXISTING:
        return self->skips_existing = true;
    case VERBOSE:
        return self->shows_notes = true;
    default:
        return take_view_option(&self->conversion.view, index, value);
    }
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
    if (!self->conversion.format)
        self->conversion.format = named;
    if (!self->conversion.format) {
        og_trouble("no format has the extension %s; see -T in otter-graph --help",
                   strrchr(name, '.'));
        return false;
    }
    if (self->conversion.format->is_compressed || (named && named->is_compressed))
        self->compresses = true;
    return true;
}

static const char *find_conflict(const og_convert_settings *self)
{
    const og_output_format *format = self->conversion.format;
    const og_view_request *view = &self->conversion.view;
    const og_style_options *look = &self->conversion.style;
    const bool is_binary = self->compresses || format->is_binary;
    if (self->output && self->folder)
        return "-o names one file and -d a folder; give one of them";
    if (self->skips_existing && !self->folder)
        return "--skip-existing needs -d DIR";
    if (look->nests_tasks && !format->is_for_yed)
        return "--groups is for GraphML; write a .graphml file, or give -T graphml";
    if (look->is_plain && !format->has_plain_form)
        return "--plain is for GraphML and DOT; write one of those, or leave it out";
    if (self->conversion.source_folder && format->content != OG_SHOWS_REPORT)
        return "--source is for the findings of a report; write an .html file, or use stats";
    if (look->nests_tasks && look->is_plain)
        return "groups are part of yEd's graphics, so --groups cannot go with --plain";
    if (view->kind == OG_VIEW_CONSTRUCTS && view->depth)
        return "constructs have no depth; leave out --depth, or give --view tree";
    if (format->content == OG_SHOWS_TIMELINE &&
        (view->kind || view->collapsing || view->depth || view->max_nodes))
        return "a timeline cannot be folded; narrow it with --task, --phase or --process";
    if (view->fold && (format->content == OG_SHOWS_TIMELINE || format->content == OG_SHOWS_REPORT))
        return "--open is for a graph or a picture; narrow a report or a timeline with --task, "
               "--phase or --process";
    if (format->content == OG_SHOWS_REPORT && view->kind == OG_VIEW_CONSTRUCTS)
        return "a report has the view of constructs already; leave out --view";
    if (!OG_HAS_GRAPHVIZ && format->needs_graphviz)
        return "this otter-graph was built without Graphviz; write DOT with --max-nodes 200, and "
               "run dot on that";
    if (is_binary && !self->output && !self->folder && isatty(STDOUT_FILENO))
        return "this format is not for a terminal; give -o FILE";
    return NULL;
}

bool og_parse_conversion(int argc, char **argv, og_convert_settings *settings,
                         og_operands *operands, og_exit *status)
{
    *settings = (og_convert_settings){0};
    if (!og_parse_options(&command, argc, argv, settings, operands, status) ||
        !og_check_operands(command.name, *operands) || !choose_format(settings))
        return false;
    og_settle_request(&settings->conversion.view);
    const char *conflict = find_conflict(settings);
    if (conflict)
        og_trouble("%s", conflict);
    return !conflict;
}
