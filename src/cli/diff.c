#include "analysis/compare.h"
#include "app/measurement.h"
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

static bool is_too_slow(const comparison *self, uint64_t old_ns, uint64_t new_ns, og_writer *text)
{
    if (!self->has_tolerance || (double)new_ns <= (double)old_ns * (1 + self->tolerance / 100))
        return false;
    og_put_message(text, "check failed: the span grew from %s to %s, by more than --tolerance %g%%",
                   og_duration(old_ns).text, og_duration(new_ns).text, self->tolerance);
    return true;
}

static og_exit compare_stores(const comparison *self, const og_store *old_store,
                              const og_store *new_store, og_writer *text)
{
    char *difference = og_first_difference(old_store, new_store);
    og_measurement *old = og_measurement_of(og_traced_weights(old_store), NULL, 0);
    og_measurement *new = og_measurement_of(og_traced_weights(new_store), NULL, 0);
    og_writer out = og_writer_to(STDOUT_FILENO);
    og_write_comparison(&out, &old->stats, &new->stats, difference);
    og_exit status = OG_EXIT_DONE;
    if (is_too_slow(self, old->stats.span_ns, new->stats.span_ns, text) || difference)
        status = OG_EXIT_INVALID;
    if (!og_finish_output(&out, text))
        status = OG_EXIT_TROUBLE;
    free(difference);
    og_measurement_free(old);
    og_measurement_free(new);
    return status;
}

static og_exit compare(void *data, const og_source *sources, og_writer *text)
{
    const comparison *self = data;
    const og_loading loading = {.recovers = self->recovers};
    og_run old = {0};
    og_run new = {0};
    og_exit status = OG_EXIT_INVALID;
    if (og_load_or_refuse(&old, &sources[0], loading, text) &&
        og_load_or_refuse(&new, &sources[1], loading, text))
        status = compare_stores(self, &old.store, &new.store, text);
    og_run_free(&old);
    og_run_free(&new);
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
