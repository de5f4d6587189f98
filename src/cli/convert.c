#include "inputs.h"
#include "otter-graph/analysis.h"
#include "otter-graph/output.h"
#include "otter-graph/output_file.h"
#include "otter-graph/scratch.h"
#include "otter-graph/text.h"
#include "otter-graph/verdict.h"
#include "workers.h"

#include <strings.h>
#include <unistd.h>

typedef enum {
    FORMAT_DOT,
    FORMAT_GRAPHML,
    FORMAT_COUNT
} graph_format;

static const char *const format_names[FORMAT_COUNT] = {"dot", "graphml"};

typedef struct {
    const char *output;
    graph_format format;
    bool recovers;
    og_policy policy;
    og_sources sources;
    og_exit status;
} conversion;

enum {
    OUTPUT,
    FORMAT,
    RECOVER,
    VERBOSE
};

static const og_option options[] = {
    [OUTPUT] = {"output", 'o', "FILE", "write to FILE, in the format of its extension"},
    [FORMAT] = {"format", 'T', "FORMAT", "dot or graphml, whatever the extension"},
    [RECOVER] = {"recover", 0, NULL, "build what the events of an invalid trace allow"},
    [VERBOSE] = {"verbose", 'v', NULL, "show notes about the trace too"},
};

static bool take(void *settings, size_t index, const char *value)
{
    conversion *self = settings;
    switch (index) {
    case OUTPUT:
        self->output = strcmp(value, "-") == 0 ? NULL : value;
        return true;
    case FORMAT:
        self->format = og_take_choice("format", value, format_names, FORMAT_COUNT);
        return self->format != FORMAT_COUNT;
    case RECOVER:
        self->recovers = true;
        return true;
    default:
        self->policy.shows_notes = true;
        return true;
    }
}

static const og_command command = {
    "otter-graph",
    "Usage: otter-graph TRACE [-o FILE] [OPTION...]\n"
    "       otter-graph validate TRACE... [OPTION...]\n"
    "\n"
    "Writes the graph of tasks and waits of an OTF2 trace; with no -o, as DOT to\n"
    "standard output. TRACE is an anchor file, a tar or zip file, or a folder.\n",
    "Examples:\n"
    "  otter-graph trace.otf2 -o out.dot && dot -Tsvg out.dot -o out.svg\n"
    "  otter-graph run.tar.gz -o out.graphml\n"
    "  otter-graph half-copied/ --recover -o out.dot\n"
    "  otter-graph validate --help\n"
    "\n"
    "Exit status: 0 done, 1 invalid trace, 2 wrong usage, no such input or no output.\n",
    options,
    OG_COUNT(options),
    take,
};

static bool choose_format(conversion *self)
{
    const char *dot = self->output ? strrchr(og_base_name(self->output), '.') : NULL;
    if (dot && (!strcmp(dot, ".otf2") || !strcmp(dot, ".def") || !strcmp(dot, ".evt"))) {
        og_trouble("%s is named like part of a trace; -o names the graph to write", self->output);
        return false;
    }
    if (self->format == FORMAT_COUNT && (!dot || strcasecmp(dot, ".gv") == 0))
        self->format = FORMAT_DOT;
    for (graph_format format = 0; format < FORMAT_COUNT && self->format == FORMAT_COUNT; format++)
        if (strcasecmp(dot + 1, format_names[format]) == 0)
            self->format = format;
    if (self->format == FORMAT_COUNT)
        og_trouble("no format has the extension %s; use .dot or .graphml, or give -T", dot);
    return self->format != FORMAT_COUNT;
}

static og_exit refuse(void *data, size_t job, const og_report *report, og_writer *text)
{
    const conversion *self = data;
    const char *name = self->sources.items[job].name;
    if (og_write_if_no_trace(text, name, report, &self->policy))
        return OG_EXIT_INVALID;
    og_write_findings(text, report, &self->policy);
    og_put_message(text, "%s: nothing written; %s", name,
                   report->is_recoverable ? "--recover builds what the events allow"
                                          : "not even --recover can build a graph");
    return OG_EXIT_INVALID;
}

static void say_what_was_saved(const og_report *report, og_writer *text)
{
    char *lost = og_format(" (at least %s more are lost)", og_grouped(report->events_lost).text);
    const char *loss = report->losses & OG_LOST_EVENTS ? " (more are lost)" : "";
    og_put_message(text, "recovered %s task%s, %s of them incomplete, from %s event%s%s",
                   og_grouped(report->tasks).text, og_plural(report->tasks),
                   report->incomplete_tasks ? og_grouped(report->incomplete_tasks).text : "none",
                   og_grouped(report->events).text, og_plural(report->events),
                   report->events_lost ? lost : loss);
    free(lost);
}

static og_exit cannot_write(const conversion *self, int error, og_writer *text)
{
    og_put_message(text, "cannot write %s: %s", self->output ? self->output : "to standard output",
                   strerror(error));
    return OG_EXIT_TROUBLE;
}

static og_exit convert(void *data, size_t job, og_writer *text)
{
    const conversion *self = data;
    /* First, so that a wrong path costs no reading. */
    og_output_file file;
    int error = og_output_open(&file, self->output);
    if (error)
        return cannot_write(self, error, text);

    og_graph graph = {0};
    og_report own = {0};
    bool has_graph = false;
    const og_report *report = og_load_source(
        &self->sources.items[job], self->recovers ? OG_LOAD_WHAT_IS_THERE : OG_LOAD_IF_VALID,
        &graph, &own, &has_graph);
    og_exit status = OG_EXIT_DONE;
    if (has_graph) {
        og_write_findings(text, report, &self->policy);
        og_mark_critical_path(&graph);
        (self->format == FORMAT_DOT ? og_write_dot : og_write_graphml)(&file.writer, &graph);
        error = og_output_commit(&file);
        if (error)
            status = cannot_write(self, error, text);
        else if (og_report_has_errors(report))
            say_what_was_saved(report, text);
    } else {
        og_output_discard(&file);
        status = refuse(data, job, report, text);
    }
    og_graph_free(&graph);
    og_report_free(&own);
    return status;
}

static void finish(void *data, size_t job, og_exit status, const char *text)
{
    (void)job;
    conversion *self = data;
    og_print_to_stderr(text);
    self->status = status;
}

og_exit og_convert_command(int argc, char **argv)
{
    conversion self = {.format = FORMAT_COUNT,
                       .policy.uses_colour = og_wants_colour(STDERR_FILENO)};
    og_operands operands;
    if (!og_parse_options(&command, argc, argv, &self, &operands, &self.status))
        return self.status;
    if (!og_check_operands(command.name, operands) || !choose_format(&self))
        return OG_EXIT_TROUBLE;
    bool has_all = true;
    for (size_t i = 0; i < operands.count && has_all; i++)
        has_all = og_add_sources(operands.items[i], &self.sources);
    if (has_all && self.sources.count > 1)
        og_trouble("there are %zu traces; name one, such as %s", self.sources.count,
                   self.sources.items[0].name);
    else if (has_all)
        og_run_jobs(&(og_jobs){&self, convert, refuse, finish}, 1, 1);
    og_sources_free(&self.sources);
    og_scratch_remove(0);
    return self.status;
}
