#include "app/measurement.h"
#include "base/text.h"
#include "cli/single.h"
#include "format/stats_output.h"

#include <unistd.h>

enum {
    JSON,
    CSV,
    CORES,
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
    size_t core_count;
    og_strings what_ifs;
    double min_parallelism;
    uint64_t max_span_ns, expected_tasks, jobs;
} question;

static const og_option options[] = {
    [JSON] = {"json", 0, NULL, "print everything as JSON"},
    [CSV] = {"csv", 0, NULL, "print one row for each task"},
    [CORES] = {"cores", 0, "LIST", "predict for 4,12,48; or for 1, 2, 4 up to one number"},
    [WHAT_IF] = {"what-if", 0, "NAME=FACTOR",
                 "as if a construct or rank were FACTOR times as fast"},
    [MIN_PARALLELISM] = {"min-parallelism", 0, "X", "fail if work over span is less"},
    [MAX_SPAN] = {"max-span", 0, "TIME", "fail if the span is longer than, say, 250ms"},
    [EXPECT_TASKS] = {"expect-tasks", 0, "N", "fail unless there are N tasks"},
    [RECOVER] = {"recover", 0, NULL, "use what the events of an invalid trace allow"},
    [JOBS] = {OG_JOBS_OPTION},
};

static void double_up_to(question *self, uint64_t max)
{
    self->core_count = 0;
    for (uint64_t cores = 1; cores < max; cores *= 2)
        self->cores[self->core_count++] = cores;
    self->cores[self->core_count++] = max;
}

static bool take_cores(question *self, const char *list)
{
    char *numbers = og_copy(list);
    bool is_right = true;
    self->core_count = 0;
    for (char *rest = numbers; rest && is_right;) {
        if (self->core_count == MAX_CORE_COUNTS) {
            og_trouble("--cores takes at most %d numbers", MAX_CORE_COUNTS);
            is_right = false;
        } else {
            is_right = og_take_number("cores", strsep(&rest, ","), 1, MAX_CORES,
                                      &self->cores[self->core_count++]);
        }
    }
    if (is_right && self->core_count == 1)
        double_up_to(self, self->cores[0]);
    free(numbers);
    return is_right;
}

/* 0 if it is not NAME=FACTOR. */
static double factor_of(const char *what_if)
{
    const char *equals = strrchr(what_if, '=');
    char *end = NULL;
    if (!equals || equals == what_if)
        return 0;
    const double factor = strtod(equals + 1, &end);
    if (factor > 0 && !*end)
        return factor;
    return 0;
}

static bool take_duration(const char *value, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},  {"us", 1e3},   {"µs", 1e3},  {"ms", 1e6},
                 {"s", 1e9}, {"min", 6e10}, {"h", 3.6e12}};
    char *unit = NULL;
    const double amount = strtod(value, &unit);
    for (size_t i = 0; i < OG_COUNT(units) && unit != value; i++) {
        if (strcmp(unit + strspn(unit, " "), units[i].name) == 0 && amount >= 0 &&
            amount * units[i].ns < 0x1p63) {
            *ns = (uint64_t)(amount * units[i].ns);
            return true;
        }
    }
    og_trouble("--max-span takes a time with its unit, such as 250ms or 1.5s, not \"%s\"", value);
    return false;
}

static bool take(void *settings, size_t index, const char *value)
{
    question *self = settings;
    self->is_given[index] = true;
    switch (index) {
    case CORES:
        return take_cores(self, value);
    case WHAT_IF:
        OG_PUSH(self->what_ifs, og_copy(value));
        if (factor_of(value) == 0)
            og_trouble("--what-if takes a construct and a factor above 0, such as solve.c:40=2, "
                       "not \"%s\"",
                       value);
        return factor_of(value) > 0;
    case MIN_PARALLELISM:
        return og_take_real("min-parallelism", value, "", &self->min_parallelism);
    case MAX_SPAN:
        return take_duration(value, &self->max_span_ns);
    case JOBS:
        return og_take_jobs(value, &self->jobs);
    case EXPECT_TASKS:
        return og_take_number("expect-tasks", value, 0, UINT64_MAX, &self->expected_tasks);
    default:
        return true;
    }
}

static const og_command command = {
    "otter-graph stats",
    "Usage: otter-graph stats TRACE [OPTION...]\n"
    "\n"
    "Says how far a program can scale, and what to change: its work, its span, the\n"
    "critical path, and the speed-up to expect on more cores.\n",
    "Examples:\n"
    "  otter-graph stats trace.otf2\n"
    "  otter-graph stats trace.otf2 --what-if solve.c:40=2 --cores 128\n"
    "  otter-graph stats trace.otf2 --min-parallelism 8 --max-span 250ms\n"
    "\n"
    "Exit status: 0 done, 1 invalid trace or failed check, 2 wrong usage or no such input.\n",
    options,
    OG_COUNT(options),
    take,
};

static bool apply_what_ifs(const question *self, og_weights *weights, const og_stats *traced,
                           og_writer *text)
{
    bool is_found = true;
    OG_EACH (what_if, self->what_ifs) {
        char *name = og_format("%.*s", (int)(strrchr(*what_if, '=') - *what_if), *what_if);
        if (is_found && !og_speed_up(weights, name, factor_of(*what_if))) {
            og_put_message(text,
                           "nothing is called \"%s\"; name a row of the table, such as \"%.80s\", "
                           "or \"task ID\"",
                           name, traced->constructs.items[0].name);
            is_found = false;
        }
        free(name);
    }
    return is_found;
}

static bool passes_checks(const question *self, const og_stats *stats, og_writer *text)
{
    const double parallelism = og_ratio(stats->work_ns, stats->span_ns);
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

static void write_answer(og_writer *out, const question *self, const og_study *study)
{
    if (self->is_given[CSV])
        og_write_tasks_csv(out, study->stats);
    else if (self->is_given[JSON])
        og_write_stats_json(out, study);
    else
        og_write_stats_text(out, study);
}

static og_measurement *measure(const question *self, og_weights weights, bool is_final)
{
    if (!is_final || self->is_given[CSV])
        return og_measurement_of(weights, NULL, 0);
    return og_measurement_of(weights, self->cores, self->core_count);
}

static og_exit study_run(const question *self, const char *name, const og_run *run, og_writer *text)
{
    og_weights weights = og_traced_weights(&run->store);
    og_measurement *measured = measure(self, weights, !self->what_ifs.count);
    og_study study = {name, &run->diagnosis, .traced_work_ns = measured->stats.work_ns,
                      .traced_span_ns = measured->stats.span_ns, .what_ifs = self->what_ifs};
    const bool has_all = apply_what_ifs(self, &weights, &measured->stats, text);
    if (self->what_ifs.count) {
        og_measurement_free(measured);
        measured = measure(self, weights, has_all);
    }
    study.stats = &measured->stats;
    study.advice = &measured->advice;
    og_writer out = og_writer_to(STDOUT_FILENO);
    if (has_all)
        write_answer(&out, self, &study);
    og_exit status = OG_EXIT_DONE;
    if (!og_finish_output(&out, text) || !has_all)
        status = OG_EXIT_TROUBLE;
    else if (!passes_checks(self, study.stats, text))
        status = OG_EXIT_INVALID;
    og_measurement_free(measured);
    return status;
}

static og_exit answer(void *data, const og_input *input, og_writer *text)
{
    const question *self = data;
    og_run run;
    og_exit status = OG_EXIT_INVALID;
    if (og_load_or_refuse(&run, input, (og_loading){.recovers = self->is_given[RECOVER]}, text))
        status = study_run(self, input->name, &run, text);
    og_run_free(&run);
    return status;
}

og_exit og_stats_command(int argc, char **argv)
{
    question self = {0};
    double_up_to(&self, 64);
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (og_parse_options(&command, argc, argv, &self, &operands, &status) &&
        og_check_operands(command.name, operands)) {
        if (operands.count > 1)
            status = og_trouble("stats takes one trace; otter-graph diff compares two");
        else if (self.is_given[JSON] && self.is_given[CSV])
            status = og_trouble("give --json or --csv, not both");
        else
            status = og_run_on_traces(operands, "", false, self.jobs, answer, &self);
    }
    og_strings_free(&self.what_ifs);
    return status;
}
