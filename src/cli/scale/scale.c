/* The options of otter-graph scale, and its two forms. */
#include "cli/scale/scale.h"

#include "base/io/files.h"
#include "base/io/output_file.h"
#include "cli/inputs.h"
#include "cli/jobs/runner.h"
#include "cli/scale/run_file.h"
#include "input/recordings.h"

#include <strings.h>
#include <unistd.h>

enum {
    MAX_REPEATS = 1000
};

static const og_command command = {
    "otter-graph scale",
    "Usage: otter-graph scale --threads LIST [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "       otter-graph scale TRACE... [OPTION...]\n"
    "\n"
    "Measures how much faster a program is on more cores, says where efficiency is\n"
    "lost and which lines to change, and predicts the speed-up on still more cores.\n"
    "The first form records the program once for each number in LIST. The number\n"
    "replaces {} in the arguments; without {}, it is put into OMP_NUM_THREADS. The\n"
    "second form compares existing traces.\n",
    "Examples:\n"
    "  otter-graph scale --threads 1,2,4,8 -- ./solver input.dat\n"
    "  otter-graph scale --threads 1,2,4 --repeat 3 -- pigz -k -f -p {} big.tar\n"
    "  otter-graph scale --threads 2,4,8 -- mpirun -n {} ./solver\n"
    "  otter-graph scale runs/* -o scaling.html\n"
    "  otter-graph scale runs/* --min-efficiency 70%\n"
    "\n"
    "Exit status: 0 done, 1 invalid trace or failed check, 2 wrong usage or traces\n"
    "that cannot be compared; if a run fails, the program's own status.\n",
};

static int compare_counts(const void *a, const void *b)
{
    return OG_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static char *read_counts(void *to, const char *option, const char *list)
{
    og_scale_settings *self = to;
    char *numbers = og_copy(list);
    char *mistake = NULL;
    self->counts.count = 0;
    for (char *rest = numbers; rest && !mistake;) {
        OG_PUSH(self->counts, 0);
        mistake = og_read_number(option, strsep(&rest, ","), 1, OG_MAX_CORES_ASKED,
                                 &OG_LAST(self->counts));
    }
    free(numbers);
    OG_SORT(self->counts, compare_counts);
    for (size_t i = 1; i < self->counts.count && !mistake; i++)
        if (self->counts.items[i] == self->counts.items[i - 1])
            mistake = og_format("%s has %s twice; --repeat runs each count several times", option,
                                og_grouped(self->counts.items[i]).text);
    if (!mistake && self->counts.count < 2)
        mistake = og_format("%s takes two counts or more, such as 1,2,4: a speed-up compares sizes",
                            option);
    return mistake;
}

static char *read_repeats(void *to, const char *option, const char *value)
{
    return og_read_number(option, value, 1, MAX_REPEATS, to);
}

static char *read_rows(void *to, const char *option, const char *value)
{
    static const char *const tables[] = {"runs", "constructs", "functions", "predicted", NULL};
    return og_read_choice(option, og_text_or(value, tables[0]), tables, to);
}

/* 0.7, 70 and 70% are the same. */
static char *read_efficiency(void *to, const char *option, const char *value)
{
    double *share = to;
    char *mistake = og_read_real(option, value, "%", share);
    if (*share > 1 || og_ends_with(value, "%"))
        *share /= 100;
    return mistake;
}

static bool has_extension(const char *path, const char *const *extensions)
{
    const char *dot = strrchr(path, '.');
    while (dot && *extensions && strcasecmp(dot + 1, *extensions) != 0)
        extensions++;
    return dot && *extensions;
}

/* It is tried at once, so that no long run is made in vain. */
static char *check_output(const og_scale_settings *self)
{
    if (!self->output)
        return NULL;
    if (!og_is_page(self->output) && !has_extension(self->output, (const char *[]){"svg", NULL}))
        return og_format("-o takes a file that ends in .html or .svg, not %s; --json and --csv "
                         "print to standard output",
                         self->output);
    char *parent = og_parent_path(self->output);
    const bool is_made_later =
        self->counts.count && !og_may_exist(parent) && og_is_within(self->folder, parent);
    free(parent);
    og_output_file file;
    const int error = is_made_later ? 0 : og_output_open(&file, self->output);
    if (!error && !is_made_later)
        og_output_discard(&file);
    return error ? og_format("cannot write %s: %s", self->output, strerror(error)) : NULL;
}

/* Whether a folder has several runs, as the one that -d names has. */
static bool holds_runs(const char *path)
{
    if (!og_is_folder(path))
        return false;
    og_strings names = {0};
    og_list_folder(path, &names);
    bool has_own_run = false;
    OG_EACH (name, names) {
        char *inner = og_join_path(path, *name);
        has_own_run |= og_read_run_file(inner, &(og_run_facts){0}) != OG_NOT_OF_SCALE;
        free(inner);
    }
    og_strings_free(&names);
    return has_own_run;
}

/* A pattern of the shell may also match logs, plots and runs that have failed. */
static void add_trace(og_strings *paths, const char *path)
{
    static const char *const others[] = {"log", "out", "err",  "txt", "html",
                                         "htm", "svg", "json", "csv", NULL};
    if (og_is_regular(path) && has_extension(path, others))
        return;
    if (og_read_run_file(path, &(og_run_facts){0}) == OG_RUN_BEGUN) {
        og_trouble("%s is left out, since that run has failed or has not ended", path);
        return;
    }
    char *real = realpath(path, NULL);
    bool is_new = true;
    OG_EACH (other, *paths) {
        char *other_real = real ? realpath(*other, NULL) : NULL;
        is_new &= !other_real || strcmp(real, other_real) != 0;
        free(other_real);
    }
    free(real);
    if (is_new)
        og_strings_add(paths, "%s", path);
}

static og_exit find_traces(const og_scale_settings *self, og_operands operands, og_strings *paths)
{
    if (operands.count && og_is_regular(operands.items[0]) &&
        access(operands.items[0], X_OK) == 0 && !strchr(og_base_name(operands.items[0]), '.'))
        return og_trouble("%s is a program; to run it, give the counts, as in --threads 1,2,4",
                          operands.items[0]);
    if (!og_accept(og_check_operands(command.name, operands)))
        return OG_EXIT_TROUBLE;
    for (size_t i = 0; i < operands.count; i++) {
        og_strings names = {0};
        if (holds_runs(operands.items[i]))
            og_list_folder(operands.items[i], &names);
        else
            add_trace(paths, operands.items[i]);
        OG_EACH (name, names) {
            char *inner = og_join_path(operands.items[i], *name);
            add_trace(paths, inner);
            free(inner);
        }
        og_strings_free(&names);
    }
    if (!paths->count)
        return og_trouble("no trace given; see %s --help", command.name);
    if (self->output &&
        og_would_replace_input((og_operands){paths->items, paths->count}, self->output))
        return og_trouble("%s is a file of the input; give -o another name", self->output);
    return OG_EXIT_DONE;
}

/* `ends_in_program` says whether all options have come before the operands. */
static char *check_usage(og_scale_settings *self, og_operands operands, bool ends_in_program)
{
    if (self->writes_json && self->writes_csv)
        return og_copy("give --json or --csv, not both");
    if (!self->counts.count && (self->folder || self->repeats))
        return og_copy("-d and --repeat are for running a program, which needs --threads too; "
                       "traces of one size count as repeats by themselves");
    if (self->counts.count && !operands.count)
        return og_copy("no program given; see otter-graph scale --help");
    if (self->counts.count && !ends_in_program)
        return og_copy("put the options first, and -- before the program");
    self->folder = og_text_or(self->folder, "runs");
    self->repeats = OG_MAX(self->repeats, 1U);
    return check_output(self);
}

static og_exit scale(og_scale_settings *self, og_operands operands, bool ends_in_program)
{
    if (!og_accept(check_usage(self, operands, ends_in_program)))
        return OG_EXIT_TROUBLE;
    og_strings paths = {0};
    og_exit status = OG_EXIT_DONE;
    if (self->counts.count)
        status = og_record_series(self, operands, &paths);
    og_install_handlers();
    if (!self->counts.count)
        status = find_traces(self, operands, &paths);
    if (!status)
        status = og_compare_series(self, (og_operands){paths.items, paths.count});
    og_strings_free(&paths);
    return status;
}

og_exit og_scale_command(int argc, char **argv)
{
    og_scale_settings self = {0};
    const og_option options[] = {
        {"threads", 0, "LIST", "the numbers of threads to run with, such as 1,2,4",
         .read = read_counts, &self},
        {"directory", 'd', "DIR", "keep the runs in DIR; by default ./runs", .read = og_read_text,
         &self.folder},
        {"repeat", 0, "N", "repeat each run N times, and take the median", .read = read_repeats,
         &self.repeats},
        {"weak", 0, NULL, "weak scaling: the input grows with the cores",
         .is_given = &self.is_weak},
        {"min-efficiency", 0, "PCT", "fail if an efficiency is below PCT, such as 70%",
         .read = read_efficiency, &self.min_efficiency},
        {"output", 'o', "FILE", "also write the plots, as .html or .svg", .read = og_read_text,
         &self.output},
        {"json", 0, NULL, "print everything as JSON", .is_given = &self.writes_json},
        {"csv", 0, "[=ROWS]", "CSV: runs (default), constructs, functions, predicted",
         &self.writes_csv, read_rows, &self.csv_rows},
        {OG_SOURCE_OPTION},
        {"recover", 0, NULL, .help = "also compare traces that are invalid or cut short"},
        {OG_JOBS_OPTION},
        {0},
    };
    /* The parser moves the operands to the front. */
    char **words = memcpy(og_alloc((size_t)argc, sizeof *argv), argv, (size_t)argc * sizeof *argv);
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (og_parse_options(&command, options, &self.options, argc, argv, &operands, &status))
        status = scale(&self, operands,
                       operands.count && words[(size_t)argc - operands.count] == operands.items[0]);
    OG_FREE(words, self.counts.items);
    return status;
}
