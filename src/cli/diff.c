#include "base/text.h"
#include "cli/single.h"
#include "format/stats_output.h"

#include <unistd.h>

typedef struct {
    bool has_tolerance, recovers;
    double tolerance;
    uint64_t jobs;
} comparison;

enum {
    TOLERANCE,
    RECOVER,
    JOBS
};

static const og_option options[] = {
    [TOLERANCE] = {"tolerance", 0, "PCT", "also fail if the span grows by more percent"},
    [RECOVER] = {"recover", 0, NULL, "use what the events of an invalid trace allow"},
    [JOBS] = {OG_JOBS_OPTION},
};

static bool take(void *settings, size_t index, const char *value)
{
    comparison *self = settings;
    if (index == RECOVER)
        return self->recovers = true;
    if (index == JOBS)
        return og_take_jobs(value, &self->jobs);
    self->has_tolerance = true;
    return og_take_real("tolerance", value, "%", &self->tolerance);
}

static const og_command command = {
    "otter-graph diff",
    "Usage: otter-graph diff OLD NEW [OPTION...]\n"
    "\n"
    "Says whether two traces have the same graph, whatever their ids, schedule or\n"
    "producer, and how the count, work and span of each construct changed.\n",
    "Examples:\n"
    "  otter-graph diff before/ after/\n"
    "  otter-graph diff baseline.tar.gz trace/ --tolerance 10\n"
    "\n"
    "Exit status: 0 same, 1 different or invalid, 2 wrong usage or no such input.\n",
    options,
    OG_COUNT(options),
    take,
};

static og_exit compare_graphs(const comparison *self, og_graph *old_graph, og_graph *new_graph,
                              og_writer *text)
{
    char *difference = og_first_difference(old_graph, new_graph);
    og_stats old = og_measure(old_graph);
    og_stats new = og_measure(new_graph);
    og_writer out = og_writer_to(STDOUT_FILENO);
    og_write_comparison(&out, &old, &new, difference);
    const bool is_slower = self->has_tolerance &&
                           (double)new.span_ns > (double)old.span_ns *(1 + self->tolerance / 100);
    if (is_slower)
        og_put_message(
            text, "check failed: the span grew from %s to %s, by more than --tolerance %g%%",
            og_duration(old.span_ns).text, og_duration(new.span_ns).text, self->tolerance);
    const og_exit status = difference || is_slower ? OG_EXIT_INVALID : OG_EXIT_DONE;
    free(difference);
    og_stats_free(&old);
    og_stats_free(&new);
    return og_finish_output(&out, text) ? status : OG_EXIT_TROUBLE;
}

static og_exit compare(void *data, const og_source *sources, og_writer *text)
{
    const comparison *self = data;
    og_loaded old = {0};
    og_loaded new = {0};
    og_exit status = OG_EXIT_INVALID;
    if (og_load_or_refuse(&old, &sources[0], self->recovers, false, text) &&
        og_load_or_refuse(&new, &sources[1], self->recovers, false, text))
        status = compare_graphs(self, &old.graph, &new.graph, text);
    og_loaded_free(&old);
    og_loaded_free(&new);
    return status;
}

og_exit og_diff_command(int argc, char **argv)
{
    comparison self = {0};
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_options(&command, argc, argv, &self, &operands, &status))
        return status;
    if (operands.count != 2)
        return og_trouble(
            "diff takes two traces, the old and the new; see otter-graph diff --help");
    if (!og_check_operands(command.name, operands))
        return OG_EXIT_TROUBLE;
    return og_run_on_traces(operands, "", false, self.jobs, compare, &self);
}
