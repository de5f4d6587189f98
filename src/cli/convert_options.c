#include "base/text.h"
#include "cli/convert.h"

#include <strings.h>
#include <unistd.h>

const char *const og_format_names[OG_FORMAT_COUNT] = {
    "dot", "graphml", "graphmlz", "svg", "png", "pdf", "html", "json", "perfetto"};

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
    VIEW,
    COLOR,
    GROUPS,
    PLAIN,
    LAYOUT_TIMEOUT,
    JOBS,
    SKIP_EXISTING,
    VERBOSE,
};

enum {
    MIN_NODES = 20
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
    [VIEW] = {"view", 0, "VIEW", "graph (the default), tree or constructs"},
    [COLOR] = {"color", 0, "BY", "kind (the default), work or construct"},
    [GROUPS] = {"groups", 0, NULL, "GraphML: nest tasks as groups that yEd folds"},
    [PLAIN] = {"plain", 0, NULL, "GraphML: leave out yEd's graphics"},
    [LAYOUT_TIMEOUT] = {"layout-timeout", 0, "S", "give Graphviz S seconds, not 30"},
    [JOBS] = {OG_JOBS_OPTION},
    [SKIP_EXISTING] = {"skip-existing", 0, NULL, "with -d, leave files that are there already"},
    [VERBOSE] = {"verbose", 'v', NULL, "show notes about the trace too"},
};

static bool take_view_option(og_view_request *view, size_t index, const char *value)
{
    static const char *const collapsings[] = {"siblings", "all", "loose"};
    static const char *const views[] = {"graph", "tree", "constructs"};
    const char *name = options[index].name;
    switch (index) {
    case COLLAPSE:
        view->collapsing = value
                               ? 1 + og_take_choice(name, value, collapsings, OG_COUNT(collapsings))
                               : OG_COLLAPSE_ALL;
        return view->collapsing <= OG_COLLAPSE_LOOSELY;
    case DEPTH:
        return og_take_number(name, value, 1, UINT64_MAX, &view->depth);
    case MAX_NODES:
        return og_take_number(name, value, MIN_NODES, UINT64_MAX, &view->max_nodes);
    case TASK:
        view->selection.has_task = true;
        return og_take_number(name, value, 0, UINT64_MAX, &view->selection.task);
    case PHASE:
        view->selection.phase = value;
        return true;
    case PROCESS:
        view->selection.has_process = true;
        return og_take_number(name, value, 0, UINT64_MAX, &view->selection.process);
    default:
        view->kind = og_take_choice(name, value, views, OG_COUNT(views));
        return view->kind < OG_COUNT(views);
    }
}

static bool take(void *settings, size_t index, const char *value)
{
    static const char *const colourings[] = {"kind", "work", "construct"};
    og_conversion *self = settings;
    const char *name = options[index].name;
    uint64_t seconds = 0;
    switch (index) {
    case OUTPUT:
        self->output = strcmp(value, "-") == 0 ? NULL : value;
        return true;
    case DIRECTORY:
        self->folder = value;
        return true;
    case FORMAT:
        self->format = og_take_choice(name, value, og_format_names, OG_FORMAT_COUNT);
        return self->format != OG_FORMAT_COUNT;
    case RECOVER:
        return self->recovers = true;
    case COLOR:
        self->look.colouring = og_take_choice(name, value, colourings, OG_COUNT(colourings));
        return self->look.colouring < OG_COUNT(colourings);
    case GROUPS:
        return self->look.nests_tasks = true;
    case PLAIN:
        return self->look.is_plain = true;
    case LAYOUT_TIMEOUT:
        if (!og_take_number(name, value, 1, 86400, &seconds))
            return false;
        self->look.layout_seconds = (unsigned)seconds;
        return true;
    case JOBS:
        return og_take_jobs(value, &self->jobs);
    case SKIP_EXISTING:
        return self->skips_existing = true;
    case VERBOSE:
        return self->shows_notes = true;
    default:
        return take_view_option(&self->view, index, value);
    }
}

static const og_command command = {
    "otter-graph",
    "Usage: otter-graph TRACE [-o FILE] [OPTION...]\n"
    "       otter-graph TRACE... -d DIR [OPTION...]\n"
    "       otter-graph validate TRACE...   check traces\n"
    "       otter-graph stats TRACE         work, span, and what to change\n"
    "       otter-graph diff OLD NEW        compare two runs\n"
    "       otter-graph record -- PROGRAM   trace an OpenMP program\n"
    "\n"
    "Writes the graph of tasks and waits of an OTF2 trace; with no -o, as DOT to\n"
    "standard output. TRACE is an anchor file, a tar or zip file, or a folder.\n",
    "Examples:\n"
    "  otter-graph trace.otf2 -o out.dot              the whole graph\n"
    "  otter-graph trace.otf2 -o out.svg              one page, at any size\n"
    "  otter-graph trace.otf2 --task 17 -o out.svg    what a folded node holds\n"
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

static bool choose_format(og_conversion *self)
{
    const char *name = self->output ? og_base_name(self->output) : "";
    size_t length = strlen(name);
    if (has_extension(name, length, "otf2") || has_extension(name, length, "def") ||
        has_extension(name, length, "evt")) {
        og_trouble("%s is named like part of a trace; -o names the graph to write", self->output);
        return false;
    }
    self->compresses = has_extension(name, length, "gz");
    length -= self->compresses ? strlen(".gz") : 0;
    og_graph_format named = 0;
    while (named < OG_FORMAT_COUNT && !has_extension(name, length, og_format_names[named]))
        named++;
    if (!memchr(name, '.', length) || has_extension(name, length, "gv"))
        named = OG_FORMAT_DOT;
    self->format = self->format == OG_FORMAT_COUNT ? named : self->format;
    self->compresses =
        self->compresses || self->format == OG_FORMAT_GRAPHMLZ || named == OG_FORMAT_GRAPHMLZ;
    if (self->format == OG_FORMAT_COUNT)
        og_trouble("no format has the extension %s; see -T in otter-graph --help",
                   strrchr(name, '.'));
    return self->format != OG_FORMAT_COUNT;
}

static const char *find_conflict(const og_conversion *self)
{
    const bool is_graphml = self->format == OG_FORMAT_GRAPHML || self->format == OG_FORMAT_GRAPHMLZ;
    const bool is_binary =
        self->compresses || self->format == OG_FORMAT_PNG || self->format == OG_FORMAT_PDF;
    if (self->output && self->folder)
        return "-o names one file and -d a folder; give one of them";
    if (self->skips_existing && !self->folder)
        return "--skip-existing needs -d DIR";
    if ((self->look.nests_tasks || self->look.is_plain) && !is_graphml)
        return "--groups and --plain are for GraphML; write a .graphml file, or give -T graphml";
    if (self->look.nests_tasks && self->look.is_plain)
        return "groups are part of yEd's graphics, so --groups cannot go with --plain";
    if (self->view.kind == OG_VIEW_CONSTRUCTS && self->view.depth)
        return "constructs have no depth; leave out --depth, or give --view tree";
    if (self->format == OG_FORMAT_PERFETTO &&
        (self->view.kind || self->view.collapsing || self->view.depth || self->view.max_nodes))
        return "a timeline cannot be folded; narrow it with --task, --phase or --process";
    if (self->format == OG_FORMAT_HTML && self->view.kind == OG_VIEW_CONSTRUCTS)
        return "a report has the view of constructs already; leave out --view";
    if (!OG_HAS_GRAPHVIZ && self->format >= OG_FORMAT_SVG && self->format <= OG_FORMAT_HTML)
        return "this otter-graph was built without Graphviz; write DOT with --max-nodes 200, and "
               "run dot on that";
    if (is_binary && !self->output && !self->folder && isatty(STDOUT_FILENO))
        return "this format is not for a terminal; give -o FILE";
    return NULL;
}

bool og_parse_conversion(int argc, char **argv, og_conversion *settings, og_operands *operands,
                         og_exit *status)
{
    *settings = (og_conversion){.format = OG_FORMAT_COUNT};
    if (!og_parse_options(&command, argc, argv, settings, operands, status) ||
        !og_check_operands(command.name, *operands) || !choose_format(settings))
        return false;
    const char *conflict = find_conflict(settings);
    if (conflict)
        og_trouble("%s", conflict);
    return !conflict;
}
