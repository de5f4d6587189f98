#include "app/run.h"
#include "cli/inputs.h"
#include "cli/jobs/runner.h"
#include "format/verdict.h"
#include "input/recordings.h"

#include <unistd.h>

enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_JUNIT,
    FORMAT_COUNT
};

typedef struct {
    og_policy policy;
    size_t format;
    og_options options;
    const char *explained;
    const og_sources *sources;
    og_sources *ranks;  /* from og_group_ranks */
    og_writer document; /* JSON and JUnit begin with totals, so they are collected first */
    size_t passed, failed;
    bool has_trouble;
} validation;

static char *check_code(const char *name)
{
    if (og_code_named(name) != OG_CODE_COUNT)
        return NULL;
    return og_format("there is no code \"%s\"; otter-graph validate --explain all lists them",
                     name);
}

static char *read_allowed(void *to, const char *option, const char *list)
{
    (void)option;
    og_policy *policy = to;
    char *names = og_copy(list);
    char *mistake = NULL;
    for (char *rest = names; rest && !mistake;) {
        const char *name = strsep(&rest, ",");
        mistake = check_code(name);
        if (!mistake)
            policy->is_allowed[og_code_named(name)] = true;
    }
    free(names);
    return mistake;
}

static char *read_format(void *to, const char *option, const char *value)
{
    static const char *const formats[FORMAT_COUNT + 1] = {"text", "json", "junit"};
    return og_read_choice(option, value, formats, to);
}

static char *read_explained(void *to, const char *option, const char *value)
{
    og_read_text(to, option, value);
    return strcmp(value, "all") == 0 ? NULL : check_code(value);
}

static const og_command command = {
    "otter-graph validate",
    "Usage: otter-graph validate TRACE... [OPTION...]\n"
    "       otter-graph validate --explain CODE\n"
    "\n"
    "Checks OTF2 traces, and says where each fault is and what to do about it.\n"
    "TRACE is an .otf2 file, a folder with traces below it, or a tar or zip file;\n"
    "- reads a tar or zip file from standard input.\n",
    "Examples:\n"
    "  otter-graph validate trace.otf2\n"
    "  otter-graph validate runs/ --strict --allow no-tasks\n"
    "  otter-graph validate runs/ --format junit > traces.xml\n"
    "\n"
    "Exit status: 0 all traces pass, 1 a trace fails, 2 wrong usage or no such input.\n",
};

static og_exit explain(const char *name)
{
    og_writer text = {0};
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        if (strcmp(name, "all") != 0 && code != og_code_named(name))
            continue;
        if (text.count)
            og_put(&text, "\n");
        og_write_explanation(&text, code);
    }
    return og_print_collected(&text);
}

static og_exit write_verdict(void *data, size_t job, const og_diagnosis *diagnosis, og_writer *text)
{
    static void (*const writers[FORMAT_COUNT])(og_writer *, const char *, const og_diagnosis *,
                                               const og_policy *) = {
        og_write_verdict_text, og_write_verdict_json, og_write_verdict_junit};
    const validation *self = data;
    writers[self->format](text, self->sources->items[job].name, diagnosis, &self->policy);
    return og_passes(diagnosis, &self->policy) ? OG_EXIT_DONE : OG_EXIT_INVALID;
}

static void load(og_run *run, const og_source *sources, size_t count)
{
    og_current_runner.load_run(run, sources, count, &(og_load_request){.mode = OG_LOAD_TO_CHECK});
}

static void move_fault(og_diagnosis *to, og_diagnosis *from, og_code code)
{
    og_forget_fault(to, code);
    to->faults[code] = from->faults[code];
    from->faults[code] = (og_fault){0};
}

/* Faults between the archives of a recording, such as unmatched messages, are reported with the
 * first archive. */
static void match_ranks(og_diagnosis *first, const og_sources *ranks)
{
    og_run run;
    load(&run, ranks->items, ranks->count);
    if (og_has_fault(&run.diagnosis, OG_UNMATCHED_MESSAGE))
        move_fault(first, &run.diagnosis, OG_UNMATCHED_MESSAGE);
    if (run.diagnosis.is_beyond_analysers)
        move_fault(first, &run.diagnosis, OG_LIMIT_EXCEEDED);
    og_run_free(&run);
}

static og_exit check(void *data, size_t job, og_writer *text)
{
    const validation *self = data;
    og_run run;
    load(&run, &self->sources->items[job], 1);
    if (self->ranks[job].count > 1)
        match_ranks(&run.diagnosis, &self->ranks[job]);
    const og_exit status = write_verdict(data, job, &run.diagnosis, text);
    og_run_free(&run);
    return status;
}

/* An archive of a recording has one process. */
static bool is_small(void *data, size_t job)
{
    const validation *self = data;
    return self->sources->items[job].run && self->ranks[job].count <= 1;
}

static void print(validation *self, const char *text)
{
    self->has_trouble = self->has_trouble || og_print(text) != OG_EXIT_DONE;
}

static void collect(void *data, size_t job, og_exit status, const char *text)
{
    (void)job;
    validation *self = data;
    if (self->format == FORMAT_JSON && self->document.count)
        og_put(&self->document, ",");
    if (self->format == FORMAT_TEXT)
        print(self, text);
    else
        og_put(&self->document, text);
    self->passed += status == OG_EXIT_DONE;
    self->failed += status != OG_EXIT_DONE;
}

static void check_all(void *data, const og_sources *sources)
{
    validation *self = data;
    self->sources = sources;
    self->ranks = og_group_ranks(sources);
    og_current_runner.run_jobs(
        &(og_jobs){self, check, write_verdict, collect, .is_small = is_small}, sources->count,
        self->options.jobs);
    for (size_t i = 0; i < sources->count; i++)
        free(self->ranks[i].items);
    free(self->ranks);
}

static void print_totals(validation *self)
{
    const char *body = og_writer_text(&self->document);
    const size_t total = self->passed + self->failed;
    og_writer text = {0};
    if (self->format == FORMAT_JSON)
        og_put_format(&text,
                      "{\n  \"version\": 1, \"passed\": %zu, \"failed\": %zu,\n"
                      "  \"traces\": [%s\n  ]\n}\n",
                      self->passed, self->failed, body);
    else if (self->format == FORMAT_JUNIT)
        og_put_format(&text,
                      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                      "  <testsuite name=\"otter-graph validate\" tests=\"%zu\" failures=\"%zu\" "
                      "errors=\"0\">\n%s  </testsuite>\n</testsuites>\n",
                      total, self->failed, body);
    else if (total > 1)
        og_put_format(&text, "%zu traces: %zu passed, %zu failed\n", total, self->passed,
                      self->failed);
    print(self, og_writer_text(&text));
    og_writer_finish(&text);
    og_writer_finish(&self->document);
}

og_exit og_validate_command(int argc, char **argv)
{
    validation self = {0};
    const og_option options[] = {
        {"strict", 0, NULL, "fail on warnings too", .is_given = &self.policy.is_strict},
        {"allow", 0, "CODE", "do not fail on this fault; may be a list with commas",
         .read = read_allowed, &self.policy},
        {"format", 0, "FORMAT", "text (the default), json or junit", .read = read_format,
         &self.format},
        {"explain", 0, "CODE", "say what a code means; \"all\" lists every code",
         .read = read_explained, &self.explained},
        {OG_JOBS_OPTION},
        {"verbose", 'v', NULL, "also show notes and allowed faults",
         .is_given = &self.policy.shows_notes},
        {0},
    };
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_options(&command, options, &self.options, argc, argv, &operands, &status))
        return status;
    if (self.explained && operands.count)
        return og_trouble("--explain takes a code, and no trace");
    if (self.explained)
        return explain(self.explained);
    if (!og_accept(og_check_operands(command.name, operands)))
        return OG_EXIT_TROUBLE;
    self.policy.uses_colour = self.format == FORMAT_TEXT && og_wants_colour(STDOUT_FILENO);
    const bool has_all = og_for_all_sources(operands, check_all, &self);
    print_totals(&self);
    if (!has_all || self.has_trouble)
        return OG_EXIT_TROUBLE;
    return self.failed ? OG_EXIT_INVALID : OG_EXIT_DONE;
}
