#include "cli/loading.h"

#include "base/io/scratch.h"
#include "base/text.h"
#include "cli/jobs/runner.h"
#include "graph/whole_run.h"
#include "input/recordings.h"

#include <unistd.h>

typedef struct {
    OG_ARRAY(og_input) inputs;
    og_exit (*work)(void *data, const og_input *inputs, og_writer *text);
    void *data;
    og_exit status;
} one_job;

static og_policy policy_for_stderr(bool shows_notes)
{
    return (og_policy){.shows_notes = shows_notes, .uses_colour = og_wants_colour(STDERR_FILENO)};
}

og_exit og_refuse_trace(const char *name, const og_diagnosis *diagnosis, bool shows_notes,
                        og_writer *text)
{
    const og_policy policy = policy_for_stderr(shows_notes);
    if (og_write_if_no_trace(text, name, diagnosis, &policy))
        return OG_EXIT_INVALID;
    og_write_faults(text, diagnosis, &policy);
    og_put_message(text, "%s: nothing written; %s", name,
                   diagnosis->is_recoverable ? "--recover builds what the events allow"
                                             : "not even --recover can build a graph");
    return OG_EXIT_INVALID;
}

static void report_recovery(const og_diagnosis *diagnosis, og_writer *text)
{
    og_writer loss = {0};
    if (diagnosis->events_lost)
        og_put_format(&loss, " (at least %s more are lost)",
                      og_grouped(diagnosis->events_lost).text);
    else if (diagnosis->losses & OG_LOST_EVENTS)
        og_put(&loss, " (more are lost)");
    const uint64_t incomplete = diagnosis->incomplete_tasks;
    og_put_message(text, "recovered %s task%s, %s of them incomplete, from %s event%s%s",
                   og_grouped(diagnosis->facts.tasks).text, og_plural(diagnosis->facts.tasks),
                   incomplete ? og_grouped(incomplete).text : "none",
                   og_grouped(diagnosis->facts.events).text, og_plural(diagnosis->facts.events),
                   og_writer_text(&loss));
    og_writer_finish(&loss);
}

bool og_load_or_refuse(og_run *run, const og_input *input, og_loading loading, og_writer *text)
{
    const og_load_request request = {loading.recovers ? OG_LOAD_WHAT_IS_THERE : OG_LOAD_IF_VALID,
                                     .build = loading.build,
                                     .takes_excerpt = loading.takes_excerpt};
    og_current_runner.load_run(run, input->sources, input->count, &request);
    if (!run->has_graph) {
        og_refuse_trace(input->name, &run->diagnosis, loading.shows_notes, text);
        return false;
    }
    if (loading.needs_no_tasks &&
        (run->dag.has_samples || og_run_any(&run->dag, run->dag.intervals.count)))
        og_forget_fault(&run->diagnosis, OG_NO_TASKS);
    const og_policy policy = policy_for_stderr(loading.shows_notes);
    og_write_faults(text, &run->diagnosis, &policy);
    if (og_has_errors(&run->diagnosis))
        report_recovery(&run->diagnosis, text);
    return true;
}

bool og_finish_output(og_writer *out, og_writer *text)
{
    const int error = og_writer_finish(out);
    if (error)
        og_put_message(text, "cannot write to standard output: %s", strerror(error));
    return !error;
}

static og_exit start(void *data, size_t job, og_writer *text)
{
    (void)job;
    const one_job *self = data;
    return self->work(self->data, self->inputs.items, text);
}

static og_exit refuse(void *data, size_t job, const og_diagnosis *diagnosis, og_writer *text)
{
    const one_job *self = data;
    return og_refuse_trace(self->inputs.items[job].name, diagnosis, false, text);
}

static void finish(void *data, size_t job, og_exit status, const char *text)
{
    (void)job;
    one_job *self = data;
    og_print_to_stderr(text);
    self->status = status;
}

bool og_find_input(const char *operand, const char *if_many, og_sources *found, og_input *input)
{
    const bool is_found = og_add_sources(operand, found);
    *input =
        (og_input){found->count == 1 ? found->items->name : operand, found->items, found->count};
    if (found->count <= 1 || og_are_one_run(found))
        return is_found;
    og_trouble("%s holds %zu traces; name one, such as %s%s", operand, found->count,
               found->items->name, if_many);
    return false;
}

og_exit og_run_on_traces(og_operands operands, const char *if_many, bool prints_as_it_goes,
                         size_t cores,
                         og_exit (*work)(void *data, const og_input *inputs, og_writer *text),
                         void *data)
{
    one_job self = {.work = work, .data = data, .status = OG_EXIT_TROUBLE};
    og_sources *found = og_alloc(operands.count, sizeof *found);
    bool has_all = true;
    for (size_t i = 0; i < operands.count && has_all; i++) {
        og_input input;
        has_all = og_find_input(operands.items[i], if_many, &found[i], &input);
        OG_PUSH(self.inputs, input);
    }
    if (has_all)
        og_current_runner.run_jobs(
            &(og_jobs){&self, start, refuse, finish,
                       .prints_to_terminal = prints_as_it_goes && isatty(STDOUT_FILENO)},
            1, cores);
    for (size_t i = 0; i < operands.count; i++)
        og_sources_free(&found[i]);
    OG_FREE(found, self.inputs.items);
    og_scratch_remove(0);
    return self.status;
}
