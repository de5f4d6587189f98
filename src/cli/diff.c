#include "analysis/compare/compare.h"
#include "app/analysis.h"
#include "base/text.h"
#include "cli/loading.h"
#include "format/stats/stats_output.h"

#include <unistd.h>

typedef struct {
    bool has_tolerance, ignores_shape, writes_json;
    double tolerance;
    og_options options;
} comparison;

static char *read_percent(void *to, const char *option, const char *value)
{
    return og_read_real(option, value, "%", to);
}

static const og_command command = {
    "otter-graph diff",
    "Usage: otter-graph diff OLD NEW [OPTION...]\n"
    "\n"
    "Compares two runs. Says whether their graphs have the same shape, ignoring ids,\n"
    "times and scheduling, and how the elapsed time, the findings, each construct and\n"
    "each function changed.\n",
    "Examples:\n"
    "  otter-graph diff before/ after/\n"
    "  otter-graph diff baseline.tar.gz trace/ --tolerance 10\n"
    "  otter-graph diff baseline.tar.gz trace/ --tolerance 10 --ignore-shape\n"
    "\n"
    "Exit status: 0 same, 1 different or invalid, 2 wrong usage or no such input.\n",
};

static bool is_too_slow(const comparison *self, const char *figure, uint64_t old_ns,
                        uint64_t new_ns, og_writer *text)
{
    if (!self->has_tolerance || (double)new_ns <= (double)old_ns * (1 + self->tolerance / 100))
        return false;
    og_put_message(text, "check failed: the %s grew from %s to %s, by more than --tolerance %g%%",
                   figure, og_duration(old_ns).text, og_duration(new_ns).text, self->tolerance);
    return true;
}

/* Edits that leave out of a trace the synchronisation that the other trace does not record, and the
 * waits that block only by chance. */
static og_edits edits_to_match(const og_run *run, const og_run *other_run)
{
    const og_trace_facts *own = &run->diagnosis.facts;
    const og_trace_facts *other = &other_run->diagnosis.facts;
    const bool sees_more =
        own->records_threads && !other->records_threads && !og_is_plain(&run->dag);
    return (og_edits){
        .drops_rare_sync = own->states_every_order && !other->states_every_order,
        .drops_messages = own->has_mpi_calls &&
                          (!other->has_mpi_calls || own->has_mpi_gaps != other->has_mpi_gaps),
        .drops_pthreads = sees_more && run->dag.has_pthreads && !other_run->dag.has_pthreads,
        .drops_processes = sees_more && run->dag.processes.count > 1,
        .drops_wakes = run->dag.has_wakes};
}

static void report_omissions(const og_edits *edits, const char *name, og_writer *text)
{
    if (edits->drops_rare_sync)
        og_put_message(text,
                       "the shapes are compared without omp_all_memory, and without undeferred "
                       "tasks on one thread, which only %s records",
                       name);
    if (edits->drops_pthreads || edits->drops_processes)
        og_put_message(
            text, "the shapes are compared without the pthreads and processes that only %s records",
            name);
    if (edits->drops_messages)
        og_put_message(text,
                       "the shapes are compared without the messages of %s, since the two traces "
                       "do not record MPI alike",
                       name);
}

/* Not every trace records every kind of synchronisation, so a difference counts only if it stays
 * once both are without those kinds. `inputs` and `runs` are the old and the new. */
static char *find_difference(const og_input *inputs, const og_run *runs, og_writer *text)
{
    const og_dag *dags[] = {&runs[0].dag, &runs[1].dag};
    char *difference = og_first_difference(dags[0], dags[1]);
    const og_edits edits[] = {edits_to_match(&runs[0], &runs[1]),
                              edits_to_match(&runs[1], &runs[0])};
    if (!difference || !(og_has_edits(&edits[0]) || og_has_edits(&edits[1])))
        return difference;
    og_dag plain[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        if (og_has_edits(&edits[i])) {
            plain[i] = og_edit_dag(dags[i], &edits[i]);
            dags[i] = &plain[i];
        }
    }
    free(difference);
    difference = og_first_difference(dags[0], dags[1]);
    for (size_t i = 0; i < 2; i++) {
        if (!difference)
            report_omissions(&edits[i], inputs[i].name, text);
        og_dag_free(&plain[i]);
    }
    return difference;
}

static bool passes(const comparison *self, const og_comparison *found, og_writer *text)
{
    const og_stats *old = found->sides[0]->stats;
    const og_stats *new = found->sides[1]->stats;
    const bool is_span_too_long = is_too_slow(self, "span", old->span_ns, new->span_ns, text);
    if (!self->ignores_shape)
        return !is_span_too_long && !found->difference;
    return !is_too_slow(self, "elapsed time", old->dag->usage.elapsed_ns,
                        new->dag->usage.elapsed_ns, text) &&
           !is_span_too_long;
}

static og_exit compare_runs(const comparison *self, const og_input *inputs, const og_run *runs,
                            og_writer *text)
{
    static const uint64_t one_core = 1;
    char *difference = find_difference(inputs, runs, text);
    og_analysis *analyses[2];
    /* Only a what-if can make an analysis fail, and there is none. */
    for (size_t i = 0; i < 2; i++)
        free(og_analyse(&analyses[i], &runs[i], inputs[i].name,
                        &(og_analysis_options){&one_core, .core_count = 1}));
    og_comparison found = {{analyses[0], analyses[1]}, difference, false};
    found.has_passed = passes(self, &found, text);
    og_writer out = og_writer_to(STDOUT_FILENO);
    if (self->writes_json)
        og_write_comparison_json(&out, &found);
    else
        og_write_comparison(&out, &found);
    free(difference);
    og_analysis_free(analyses[0]);
    og_analysis_free(analyses[1]);
    if (!og_finish_output(&out, text))
        return OG_EXIT_TROUBLE;
    return found.has_passed ? OG_EXIT_DONE : OG_EXIT_INVALID;
}

static og_exit compare(void *data, const og_input *inputs, og_writer *text)
{
    const comparison *self = data;
    const og_loading loading = {self->options.recovers, .build.divides_thread_time = true,
                                .needs_no_tasks = true};
    og_run runs[2] = {0};
    og_exit status = OG_EXIT_INVALID;
    if (og_load_or_refuse(&runs[0], &inputs[0], loading, text) &&
        og_load_or_refuse(&runs[1], &inputs[1], loading, text))
        status = compare_runs(self, inputs, runs, text);
    og_run_free(&runs[0]);
    og_run_free(&runs[1]);
    return status;
}

og_exit og_diff_command(int argc, char **argv)
{
    comparison self = {0};
    const og_option options[] = {
        {"tolerance", 0, "PCT", "also fail if the span grows by more than PCT percent",
         &self.has_tolerance, read_percent, &self.tolerance},
        {"ignore-shape", 0, NULL, "allow any shape; apply --tolerance to elapsed time too",
         .is_given = &self.ignores_shape},
        {"json", 0, NULL, "print everything as JSON", .is_given = &self.writes_json},
        {"recover", 0, NULL, .help = "use the readable part of an invalid trace"},
        {OG_JOBS_OPTION},
        {0},
    };
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_options(&command, options, &self.options, argc, argv, &operands, &status))
        return status;
    if (operands.count != 2)
        return og_trouble(
            "diff takes two traces, the old and the new; see otter-graph diff --help");
    if (!og_accept(og_check_operands(command.name, operands)))
        return OG_EXIT_TROUBLE;
    return og_run_on_traces(operands, "", false, self.options.jobs, compare, &self);
}
