#include "analysis/what_if.h"
#include "app/analysis.h"
#include "base/text.h"
#include "cli/loading.h"

#include <unistd.h>

enum {
    MAX_CORES = 1 << 20,
    MAX_CORE_COUNTS = 32
};

enum {
    TASK_ROWS,
    REGION_ROWS,
    MESSAGE_ROWS
};

typedef struct {
    bool writes_json, writes_csv, has_end, has_max_span, expects_tasks;
    uint64_t cores[MAX_CORE_COUNTS];
    og_analysis_options analysis_options;
    og_focus focus;
    size_t csv_rows;
    double min_parallelism;
    uint64_t max_span_ns, expected_tasks;
    og_options options;
} stats_settings;

static void double_up_to(stats_settings *self, uint64_t max)
{
    self->analysis_options.core_count = 0;
    for (uint64_t cores = 1; cores < max; cores *= 2)
        self->cores[self->analysis_options.core_count++] = cores;
    self->cores[self->analysis_options.core_count++] = max;
}

static char *read_core_count(void *to, const char *option, const char *value)
{
    return og_read_number(option, value, 1, MAX_CORES, to);
}

static char *read_cores(void *to, const char *option, const char *list)
{
    stats_settings *self = to;
    char *numbers = og_copy(list);
    char *mistake = NULL;
    size_t count = 0;
    for (char *rest = numbers; rest && !mistake;)
        mistake = count < MAX_CORE_COUNTS
                      ? read_core_count(&self->cores[count++], option, strsep(&rest, ","))
                      : og_format("%s takes at most %d numbers", option, MAX_CORE_COUNTS);
    self->analysis_options.core_count = count;
    if (!mistake && count == 1)
        double_up_to(self, self->cores[0]);
    free(numbers);
    return mistake;
}

static char *read_duration(void *to, const char *option, const char *value)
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
            *(uint64_t *)to = (uint64_t)(amount * units[i].ns);
            return NULL;
        }
    }
    return og_format("%s takes a time with its unit, such as 250ms or 1.5s, not \"%s\"", option,
                     value);
}

static char *read_what_if(void *to, const char *option, const char *value)
{
    og_strings_add(to, "%s", value);
    if (og_factor_in(value) > 0 || og_is_removal(value))
        return NULL;
    return og_format("%s takes a name and a factor above 0, such as solve.c:40=2, or NAME=remove; "
                     "not \"%s\"",
                     option, value);
}

static char *read_rows(void *to, const char *option, const char *value)
{
    static const char *const tables[] = {"tasks", "regions", "messages", NULL};
    return og_read_choice(option, og_text_or(value, tables[0]), tables, to);
}

static char *read_ratio(void *to, const char *option, const char *value)
{
    return og_read_real(option, value, "", to);
}

static char *read_count(void *to, const char *option, const char *value)
{
    return og_read_number(option, value, 0, UINT64_MAX, to);
}

static const og_command command = {
    "otter-graph stats",
    "Usage: otter-graph stats TRACE [OPTION...]\n"
    "\n"
    "Says where the time of a run went, which lines to change, how much time each\n"
    "change would gain, and how far the program can scale.\n",
    "Examples:\n"
    "  otter-graph stats trace.otf2 --source src/\n"
    "  otter-graph stats trace.otf2 --from 2s --what-if solve.c:52=remove\n"
    "  otter-graph stats trace.otf2 --what-if solve.c:40=2 --cores 128\n"
    "  otter-graph stats trace.otf2 --what-if sort_cells=4\n"
    "  otter-graph stats trace.otf2 --min-parallelism 8 --max-span 250ms\n"
    "\n"
    "Exit status: 0 done, 1 invalid trace or failed check, 2 wrong usage or no such\n"
    "input.\n",
};

static bool passes_checks(const stats_settings *self, const og_stats *stats, og_writer *text)
{
    const double parallelism = og_parallelism(stats);
    const bool is_too_serial = parallelism < self->min_parallelism;
    const bool is_too_long = self->has_max_span && stats->span_ns > self->max_span_ns;
    const bool is_miscounted = self->expects_tasks && stats->tasks != self->expected_tasks;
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
    if (self->csv_rows == MESSAGE_ROWS)
        og_write_messages_csv(out, analysis->stats->dag);
    else if (self->csv_rows == REGION_ROWS)
        og_write_regions_csv(out, analysis);
    else if (self->writes_csv)
        og_write_tasks_csv(out, analysis->stats);
    else if (self->writes_json)
        og_write_stats_json(out, analysis);
    else
        og_write_stats_text(out, analysis);
}

static og_exit analyse_run(const stats_settings *self, const char *name, const og_run *run,
                           og_writer *text)
{
    og_analysis_options analysis_options = self->analysis_options;
    analysis_options.cores = self->cores;
    if (self->writes_csv)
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
                                .build = {.divides_thread_time = true,
                                          .focus = self->focus,
                                          .lists_traffic = self->csv_rows == MESSAGE_ROWS},
                                .needs_no_tasks = true, .takes_excerpt = true};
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
    const og_option options[] = {
        {"json", 0, NULL, "print everything as JSON", .is_given = &self.writes_json},
        {"csv", 0, "[=ROWS]", "print CSV of tasks (default), regions or messages", &self.writes_csv,
         read_rows, &self.csv_rows},
        {OG_SOURCE_OPTION},
        {"task", 0, "ID", .help = "analyse only one task and its descendants"},
        {"phase", 0, "NAME", .help = "analyse only one phase"},
        {"process", 0, "N", .help = "analyse only one process"},
        {"from", 0, "TIME", "ignore the run before TIME, such as 1.5s", .read = read_duration,
         &self.focus.from_ns},
        {"to", 0, "TIME", "ignore the run after TIME", &self.has_end, read_duration,
         &self.focus.to_ns},
        {"cores", 0, "LIST", "predict speed-ups for a list (4,12,48) or up to (128)",
         .read = read_cores, &self},
        {"threads", 0, "N", "give the findings as if the run had N threads",
         .read = read_core_count, &self.analysis_options.threads},
        {"what-if", 0, "NAME=HOW", "predict a change: NAME=2 (twice as fast), NAME=remove",
         .read = read_what_if, &self.analysis_options.what_ifs},
        {"min-parallelism", 0, "X", "fail if the parallelism is below X", .read = read_ratio,
         &self.min_parallelism},
        {"max-span", 0, "TIME", "fail if the span is longer than TIME, such as 250ms",
         &self.has_max_span, read_duration, &self.max_span_ns},
        {"expect-tasks", 0, "N", "fail unless there are N tasks", &self.expects_tasks, read_count,
         &self.expected_tasks},
        {"recover", 0, NULL, .help = "use the readable part of an invalid trace"},
        {OG_JOBS_OPTION},
        {0},
    };
    double_up_to(&self, 64);
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (og_parse_options(&command, options, &self.options, argc, argv, &operands, &status) &&
        og_accept(og_check_operands(command.name, operands))) {
        self.focus.selection = self.options.conversion.view.selection;
        self.analysis_options.source_folder = self.options.conversion.source_folder;
        if (operands.count > 1)
            status = og_trouble("stats takes one trace; otter-graph diff compares two");
        else if (self.writes_json && self.writes_csv)
            status = og_trouble("give --json or --csv, not both");
        else if (self.csv_rows == MESSAGE_ROWS &&
                 (og_selects_part(&self.focus.selection) || self.analysis_options.what_ifs.count))
            status = og_trouble("--csv=messages has all pairs of ranks, as they were traced; leave "
                                "out --process, --task, --phase and --what-if");
        else if (self.has_end && self.focus.to_ns <= self.focus.from_ns)
            status =
                og_trouble("--to must be later than --from; both count from the start of the run");
        else
            status =
                og_run_on_traces(operands, "", false, self.options.jobs, load_and_analyse, &self);
    }
    og_strings_free(&self.analysis_options.what_ifs);
    return status;
}
