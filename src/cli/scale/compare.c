/* Reads the runs one at a time, and writes the answer. */
#include "app/scaling.h"
#include "base/io/output_file.h"
#include "cli/loading.h"
#include "cli/scale/run_file.h"
#include "cli/scale/scale.h"

#include <strings.h>
#include <unistd.h>

typedef struct {
    const og_scale_settings *settings;
    og_operands traces;
    og_series series;
    og_run run; /* the one that was loaded last */
    size_t loaded;
} comparison;

bool og_is_page(const char *output)
{
    const char *dot = strrchr(output, '.');
    return dot && (strcasecmp(dot, ".html") == 0 || strcasecmp(dot, ".htm") == 0);
}

/* The warnings of a trace go to `text`, and so do its errors. */
static bool load(comparison *self, const og_input *inputs, size_t index, og_writer *text)
{
    const og_loading loading = {self->settings->options.recovers,
                                .build = {.divides_thread_time = true, .times_calls = true},
                                .needs_no_tasks = true};
    og_run_free(&self->run);
    self->loaded = index;
    return og_load_or_refuse(&self->run, &inputs[index], loading, text);
}

static og_exit add_run(comparison *self, const og_input *inputs, size_t index, og_writer *text)
{
    const char *path = self->traces.items[index];
    og_writer faults = {0};
    const bool has_graph = load(self, inputs, index, &faults);
    /* The last run stands for all in what their producer lacks. */
    if (!has_graph || og_has_errors(&self->run.diagnosis) || index + 1 == self->traces.count)
        og_put(text, og_writer_text(&faults));
    og_writer_finish(&faults);
    if (!has_graph)
        return OG_EXIT_INVALID;
    if (self->run.diagnosis.facts.samples_machine) {
        og_put_message(text, "%s has samples of a whole machine, and no run of a program", path);
        return OG_EXIT_TROUBLE;
    }
    og_run_facts told;
    og_read_run_file(path, &told);
    og_add_run(&self->series, path, &self->run.dag, &self->run.diagnosis, told);
    if (!OG_LAST(self->series.runs).is_cut_short || self->settings->options.recovers)
        return OG_EXIT_DONE;
    og_put_message(text,
                   "%s is only a part of its run, so its time says nothing about the speed-up; "
                   "leave it out, or give --recover to compare it all the same",
                   path);
    return OG_EXIT_INVALID;
}

static bool is_efficient(const comparison *self, og_writer *text)
{
    bool passes = true;
    OG_EACH (size, self->series.sizes) {
        if (size->efficiency >= self->settings->min_efficiency)
            continue;
        og_put_message(text,
                       "check failed: the efficiency on %s cores is %.3g%%, less than "
                       "--min-efficiency %g%%%s",
                       og_grouped(size->cores).text, 100 * size->efficiency,
                       100 * self->settings->min_efficiency,
                       og_spoils(size->median, size->median->load_ns)
                           ? "; but the machine was too loaded to tell"
                           : "");
        passes = false;
    }
    return passes;
}

static bool write_plots(const char *path, const og_scaling *scaling, og_writer *text)
{
    og_output_file file;
    int error = og_output_open(&file, path);
    if (!error) {
        (og_is_page(path) ? og_write_scaling_html : og_write_scaling_svg)(&file.writer, scaling);
        error = og_output_commit(&file);
    }
    if (error)
        og_put_message(text, "cannot write %s: %s", path, strerror(error));
    return !error;
}

static og_exit answer(const comparison *self, og_writer *text)
{
    const og_scale_settings *settings = self->settings;
    og_scaling scaling =
        og_analyse_series(&self->series, &self->run, settings->options.conversion.source_folder);
    og_writer out = og_writer_to(STDOUT_FILENO);
    if (settings->writes_json)
        og_write_scaling_json(&out, &scaling);
    else if (settings->writes_csv)
        og_write_scaling_csv(&out, &scaling, (og_scaling_rows)settings->csv_rows);
    else
        og_write_scaling_text(&out, &scaling);
    bool is_written = og_finish_output(&out, text);
    if (settings->output)
        is_written &= write_plots(settings->output, &scaling, text);
    /* A table has no room for them. */
    og_strings warnings =
        settings->writes_csv ? og_list_scaling_warnings(&scaling) : (og_strings){0};
    OG_EACH (warning, warnings)
        og_put_message(text, "%s", *warning);
    og_strings_free(&warnings);
    og_scaling_free(&scaling);
    if (!is_written)
        return OG_EXIT_TROUBLE;
    return is_efficient(self, text) ? OG_EXIT_DONE : OG_EXIT_INVALID;
}

static og_exit read_and_answer(comparison *self, const og_input *inputs, og_writer *text)
{
    for (size_t i = 0; i < self->traces.count; i++) {
        const og_exit status = add_run(self, inputs, i, text);
        if (status)
            return status;
    }
    char *mistake = og_compare_runs(&self->series, self->settings->counts.count);
    if (mistake) {
        og_put_message(text, "%s", mistake);
        free(mistake);
        return OG_EXIT_TROUBLE;
    }
    const size_t largest = (size_t)(OG_LAST(self->series.sizes).median - self->series.runs.items);
    og_writer faults = {0};
    const bool has_graph = largest == self->loaded || load(self, inputs, largest, &faults);
    og_put(text, has_graph ? "" : og_writer_text(&faults));
    og_writer_finish(&faults);
    return has_graph ? answer(self, text) : OG_EXIT_INVALID;
}

static og_exit work(void *data, const og_input *inputs, og_writer *text)
{
    comparison *self = data;
    const og_exit status = read_and_answer(self, inputs, text);
    og_run_free(&self->run);
    og_series_free(&self->series);
    return status;
}

og_exit og_compare_series(const og_scale_settings *settings, og_operands traces)
{
    comparison self = {settings, traces, .series = {traces.count, .is_weak = settings->is_weak}};
    return og_run_on_traces(traces, ", for each run", false, settings->options.jobs, work, &self);
}
