#include "analysis/what_if.h"
#include "app/analysis.h"
#include "base/text.h"
#include "cli/loading.h"

#include <unistd.h>

enum {
    JSON,
    CSV,
    SOURCE,
    TASK,
    PHASE,
    PROCESS,
    FROM,
    TO,
    CORES,
    THREADS,
    WHAT_IF,
    MIN_PARALLELISM,
    MAX_SPAN,
    EXPECT_TASKS,
    RECOVER,
    JOBS,
    OPTION_COUNT
};

enum {
    MAX_CORES = 1 << 20,
    MAX_CORE_COUNTS = 32
};

typedef struct {
    bool is_given[OPTION_COUNT];
    uint64_t cores[MAX_CORE_COUNTS];
    og_analysis_options analysis_options;
    og_focus focus;
    bool lists_regions;
    double min_parallelism;
    uint64_t max_span_ns, expected_tasks;
    og_options options;
} stats_settings;

static const og_option options[] = {
    [JSON] = {"json", 0, NULL, "print everything as JSON"},
    [CSV] = {"csv", 0, "[=ROWS]", "print a table of tasks (the default) or regions"},
    [SOURCE] = {OG_SOURCE_OPTION},
    [TASK] = {"task", 0, "ID", "look at one task and what is below it"},
    [PHASE] = {"phase", 0, "NAME", "look at one phase"},
    [PROCESS] = {"process", 0, "N", "look at one process"},
    [FROM] = {"from", 0, "TIME", "leave out the run's first, say, 1.5s"},
    [TO] = {"to", 0, "TIME", "leave out all after that time"},
    [THREADS] = {"threads", 0, "N", "give the findings for N threads, not those traced"},
    [CORES] = {"cores", 0, "LIST", "predict for 4,12,48; or for 1, 2, 4 up to one number"},
    [WHAT_IF] = {"what-if", 0, "NAME=HOW", "as if NAME were HOW times as fast; or NAME=remove"},
    [MIN_PARALLELISM] = {"min-parallelism", 0, "X", "fail if the parallelism is less"},
    [MAX_SPAN] = {"max-span", 0, "TIME", "fail if the span is longer than, say, 250ms"},
    [EXPECT_TASKS] = {"expect-tasks", 0, "N", "fail unless there are N tasks"},
    [RECOVER] = {"recover", 0, NULL, "use what the events of an invalid trace allow"},
    [JOBS] = {OG_JOBS_OPTION},
};

static void double_up_to(stats_settings *self, uint64_t max)
{
    self->analysis_options.core_count = 0;
    for (uint64_t cores = 1; cores < max; cores *= 2)
        self->cores[self->analysis_options.core_count++] = cores;
    self->cores[self->analysis_options.core_count++] = max;
}

static bool take_cores(stats_settings *self, const char *list)
{
    char *numbers = og_copy(list);
    bool is_right = true;
    self->analysis_options.core_count = 0;
    for (char *rest = numbers; rest && is_right;) {
        if (self->analysis_options.core_count == MAX_CORE_COUNTS) {
            og_trouble("--cores takes at most %d numbers", MAX_CORE_COUNTS);
            is_right = false;
        } else {
            is_right = og_accept(og_read_number("--cores", strsep(&rest, ","), 1, MAX_CORES,
                                                &self->cores[self->analysis_options.core_count++]));
        }
    }
    if (is_right && self->analysis_options.core_count == 1)
        double_up_to(self, self->cores[0]);
    free(numbers);
    return is_right;
}

static bool take_duration(const char *option, const char *value, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},  {"us", 1e3},   {"µs", 1e3},  {"ms", 1e6},
                 {"s", 1e9}, {"min", 6e10}, {"h", 3.6e12}};
    char *unit = NULL;
    const double amount = strtod(value, &unit);
    for (size_t i = 0; i < OG_COUNT(units) && unit != value; i++) {
        if ((strcmp(unit + strspn(unit, " "), units[i].name) == 0 || (amount == 0 && !*unit)) &&
            amount >= 0 && amount * units[i].ns < 0x1p63) {
            *ns = (uint64_t)(amount * units[i].ns);
            return true;
        }
    }
    og_trouble("--%s takes a time with its unit, such as 250ms or 1.5s, not \"%s\"", option, value);
    return false;
}

static bool take_what_if(stats_settings *self, const char *value)
{
    OG_PUSH(self->analysis_options.what_ifs, og_copy(value));
    if (og_factor_in(value) > 0 || og_is_removal(value))
        return true;
    og_trouble("--what-if takes a name and a factor above 0, such as solve.c:40=2, or NAME=remove; "
               "not \"%s\"",
               value);
    return false;
}

static bool take_rows(stats_settings *self, const char *value)
{
    static const char *const tables[] = {"tasks", "regions", NULL};
    size_t table = 0;
    char *mistake = og_read_choice("--csv", og_text_or(value, tables[0]), tables, &table);
    self->lists_regions = table == 1;
    return og_accept(mistake);
}

static bool take(void *settings, size_t index, const char *value)
{
    stats_settings *self = settings;
    const char *name = options[index].name;
    self->is_given[index] = true;
    switch (index) {
    case CSV:
        return take_rows(self, value);
    case FROM:
        return take_duration(name, value, &self->focus.from_ns);
    case TO:
        return take_duration(name, value, &self->focus.to_ns);
    case CORES:
        return take_cores(self, value);
    case THREADS:
        return og_accept(
            og_read_number("--threads", value, 1, MAX_CORES, &self->analysis_options.threads));
    case WHAT_IF:
        return take_what_if(self, value);
    case MIN_PARALLELISM:
        return og_take_real("min-parallelism", value, "", &self->min_parallelism);
    case MAX_SPAN:
        return take_duration(name, value, &self->max_span_ns);
    case EXPECT_TASKS:
        return og_accept(
            og_read_number("--expect-tasks", value, 0, UINT64_MAX, &self->expected_tasks));
    default:
        return true;
    }
}

static const og_command command = {
    "otter-graph stats",
    "Usage: otter-graph stats TRACE [OPTION...]\n"
    "\n"
    "Says where the time of a run went, which lines to change and what each would\n"
    "gain, and how far the program can scale.\n",
    "Examples:\n"
    "  otter-graph stats trace.otf2 --source src/\n"
    "  otter-graph stats trace.otf2 --from 2s --what-if solve.c:52=remove\n"
    "  otter-graph stats trace.otf2 --what-if solve.c:40=2 --cores 128\n"
    "  otter-graph stats trace.otf2 --min-parallelism 8 --max-span 250ms\n"
    "\n"
    "Exit status: 0 done, 1 invalid trace or failed check, 2 wrong usage or no such input.\n",
    options,
    OG_COUNT(options),
    take,
};

static bool passes_checks(const stats_settings *self, const og_stats *stats, og_writer *text)
{
    const double parallelism = og_parallelism(stats);
    const bool is_too_serial = parallelism < self->min_parallelism;
    const bool is_too_long = self->is_given[MAX_SPAN] && stats->span_ns > self->max_span_ns;
    const bool is_miscounted = self->is_given[EXPECT_TASKS] && stats->tasks != self->expected_tasks;
    if (is_too_serial)
        og_put_message(text,
                       "check failed: the parallelism is %.4g, less than --min-parallelism %g",
                       parallelism, self->min_parallelism);
    if (is_too_long)
        og_put_message(text, "check failed: the span is %s, %s more than --max-span %s",
                       og_duration(stats->span_ns).text,
                       og_duration(stats->span_ns - self->max_span_ns).text,
                       og_duration(self->max_span_ns).text);
    if (is_miscounted)
        og_put_message(text, "check failed: there are %s tasks, not --expect-tasks %s",
                       og_grouped(stats->tasks).text, og_grouped(self->expected_tasks).text);
    return !is_too_serial && !is_too_long && !is_miscounted;
}

static void write_analysis(og_writer *out, const stats_settings *self, const og_analysis *analysis)
{
    if (self->lists_regions)
        og_write_regions_csv(out, analysis);
    else if (self->is_given[CSV])
        og_write_tasks_csv(out, analysis->stats);
    else if (self->is_given[JSON])
        og_write_stats_json(out, analysis);
    else
        og_write_stats_text(out, analysis);
}

static og_exit analyse_run(const stats_settings *self, const char *name, const og_run *run,
                           og_writer *text)
{
    og_analysis_options analysis_options = self->analysis_options;
    analysis_options.cores = self->cores;
    if (self->is_given[CSV])
        analysis_options.core_count = 0;
    og_analysis *analysis = NULL;
    char *mistake = og_check_focus(run);
    if (!mistake)
        mistake = og_analyse(&analysis, run, name, &analysis_options);
    og_writer out = og_writer_to(STDOUT_FILENO);
    if (mistake)
        og_put_message(text, "%s", mistake);
    else
        write_analysis(&out, self, analysis);
    og_exit status = OG_EXIT_DONE;
    if (!og_finish_output(&out, text) || mistake)
        status = OG_EXIT_TROUBLE;
    else if (!passes_checks(self, analysis->stats, text))
        status = OG_EXIT_INVALID;
    free(mistake);
    og_analysis_free(analysis);
    return status;
}

static og_exit load_and_analyse(void *data, const og_input *input, og_writer *text)
{
    const stats_settings *self = data;
    const og_loading loading = {self->options.recovers,
                                .build = {.divides_thread_time = true, .focus = self->focus}};
    og_run run;
    og_exit status = OG_EXIT_INVALID;
    if (og_load_or_refuse(&run, input, loading, text))
        status = analyse_run(self, input->name, &run, text);
    og_run_free(&run);
    return status;
}

og_exit og_stats_command(int argc, char **argv)
{
    stats_settings self = {0};
    double_up_to(&self, 64);
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (og_parse_options(&command, argc, argv, &self.options, &self, &operands, &status) &&
        og_check_operands(command.name, operands)) {
        self.focus.selection = self.options.conversion.view.selection;
        self.analysis_options.source_folder = self.options.conversion.source_folder;
        if (operands.count > 1)
            status = og_trouble("stats takes one trace; otter-graph diff compares two");
        else if (self.is_given[JSON] && self.is_given[CSV])
            status = og_trouble("give --json or --csv, not both");
        else if (self.is_given[TO] && self.focus.to_ns <= self.focus.from_ns)
            status =
                og_trouble("--to must be later than --from; both count from the start of the run");
        else
            status =
                og_run_on_traces(operands, "", false, self.options.jobs, load_and_analyse, &self);
    }
    og_strings_free(&self.analysis_options.what_ifs);
    return status;
}
