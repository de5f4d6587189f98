/* Runs a program under the recorder, and finishes what that has written. */
#include "base/io/scratch.h"
#include "base/text.h"
#include "cli/jobs/runner.h"
#include "cli/options.h"
#include "cli/record/launch.h"
#include "cli/record/trace_folder.h"
#include "input/recordings.h"
#include "journal/environment.h"
#include "journal/head.h"
#include "journal/record_format.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    MAX_FAILURES_SHOWN = 3,
    MIN_MAX_SIZE = 256 * 1024
};

static const og_command command = {
    "otter-graph record",
    "Usage: otter-graph record [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs an OpenMP or MPI program unchanged, and writes a trace of its tasks, their\n"
    "dependences and its messages into DIR; by default ./trace, or ./trace-2 if that\n"
    "is taken. A run that crashes or is killed leaves its trace too. Unless\n"
    "--max-size is given, the recording leaves half of the free space on the disk.\n",
    "Examples:\n"
    "  otter-graph record -- ./solver input.dat\n"
    "  mpirun otter-graph record -o run -- ./solver\n"
    "\n"
    "Exit status: the program's; 2 for wrong usage.\n",
};

/* Prints the property's text, but only for the first few archives. Returns whether the property
 * exists. */
static bool tell_property(const og_strings *properties, const char *name, const char *cure)
{
    static size_t told;
    const char *text = og_anchor_property(properties, name);
    if (text && told++ < MAX_FAILURES_SHOWN)
        og_trouble("%s%s", text, cure);
    return text;
}

static void tell_of_missing_module(const char *folder)
{
    og_strings properties = og_properties_of_recording(folder);
    tell_property(&properties, OG_RECORD_MISSING_MODULE_PROPERTY,
                  "; the journal is kept, and gives the source lines once that is back");
    og_strings_free(&properties);
}

/* If it fails, it tells the user why. */
static bool finish_process(const char *folder)
{
    char *place = NULL;
    const int error = og_finish_journal(folder, OG_FINISH_IN_PLACE, &place);
    if (error == EBUSY)
        og_trouble("the process of %s is still running; its trace can be read at any time", folder);
    else if (error && place)
        og_trouble("cannot write the archive into %s: %s; its journal is kept, and every command "
                   "reads that",
                   folder, strerror(error));
    else if (error)
        og_trouble("cannot finish %s: %s; it is kept, and otter-graph validate says more", folder,
                   og_describe_failure(error));
    else
        tell_of_missing_module(folder);
    free(place);
    return !error;
}

og_exit og_finish_recording(const char *folder)
{
    /* The recorder starts this from a program that may ignore its children. */
    (void)signal(SIGCHLD, SIG_DFL);
    og_sources sources = og_list_sources(folder);
    og_exit status = OG_EXIT_DONE;
    if (!sources.count)
        status = og_trouble("%s holds no recording", folder);
    OG_EACH (source, sources)
        if (source->journal && !finish_process(source->journal))
            status = OG_EXIT_TROUBLE;
    og_sources_free(&sources);
    return status;
}

/* Returns whether the recording has a proper end. */
static bool tell_of_losses(const char *folder)
{
    og_strings properties = og_properties_of_recording(folder);
    tell_property(&properties, OG_RECORD_GAP_PROPERTY, "");
    const bool is_cut =
        tell_property(&properties, OG_RECORD_LIMIT_PROPERTY,
                      ", so the recording ended early; --max-size sets the limit") ||
        tell_property(&properties, OG_RECORD_STOP_PROPERTY, "");
    og_strings_free(&properties);
    return !is_cut;
}

/* Returns whether every process that has a journal got to its end, and has an archive now. */
static bool finish_launch(const og_launch *launch)
{
    for (size_t i = launch->journals.count; i-- > 0;)
        if (og_note_end(launch->journals.items[i], launch->pid, launch->status))
            break;
    if (launch->failures.count && launch->journals.count)
        og_note_lost_processes(launch->journals.items[0], launch->failures.count,
                               launch->beyond_limit);
    bool is_whole = true;
    OG_EACH (folder, launch->journals)
        if (!finish_process(*folder) || !tell_of_losses(*folder))
            is_whole = false;
    return is_whole;
}

static void say_why_no_trace(const og_launch *launch, const char *program)
{
    const char *cause = og_explain_no_trace(program);
    if (cause)
        og_trouble("no trace of %s: %s", program, cause);
    else if (WIFSIGNALED(launch->status))
        og_trouble(
            "no trace: %s died of signal %d (%s) before it ran any OpenMP construct or MPI call",
            program, WTERMSIG(launch->status), strsignal(WTERMSIG(launch->status)));
    else
        og_trouble("no trace: no OpenMP runtime called the recorder. The program ran no OpenMP "
                   "construct and made no MPI call, or only in a process that it started without "
                   "LD_PRELOAD");
}

static void tell_first_few(const og_strings *messages)
{
    for (size_t i = 0; i < OG_MIN(messages->count, (size_t)MAX_FAILURES_SHOWN); i++)
        og_trouble("%s", messages->items[i]);
}

static void say_what_next(const og_launch *launch, const char *folder, const char *program)
{
    const bool is_whole = finish_launch(launch);
    tell_first_few(&launch->warnings);
    tell_first_few(&launch->failures);
    const char *quote = strpbrk(folder, " \t\"$&()*;<>?[\\]`|") ? "'" : "";
    const size_t lost = launch->failures.count;
    if (lost && launch->journals.count)
        og_trouble("the trace in %s lacks %s process%s", folder, og_grouped(lost).text,
                   og_one_or_many(lost, "", "es"));
    else if (lost)
        og_trouble("no trace was written; give -o a folder that you can write to, with room");
    else if (!is_whole)
        og_trouble("the trace has the run so far. Next: otter-graph stats %s%s%s", quote, folder,
                   quote);
    else if (og_launcher_rank() && launch->journals.count)
        og_trouble("rank %s is recorded. Next: otter-graph %s%s%s -o graph.svg", og_launcher_rank(),
                   quote, folder, quote);
    else if (launch->journals.count || (!og_launcher_rank() && og_holds_traces(folder)))
        og_trouble("recorded. Next: otter-graph %s%s%s -o graph.svg", quote, folder, quote);
    else
        say_why_no_trace(launch, program);
}

/* Ends as the program did, but writes no core file of its own. */
static og_exit end_like(int status)
{
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        (void)signal(WTERMSIG(status), SIG_DFL);
        (void)raise(WTERMSIG(status));
    }
    return (og_exit)WEXITSTATUS(status);
}

static og_exit record(const char *named, char **words)
{
    char *folder = og_choose_trace_folder(named);
    og_launch launch = {0};
    const bool has_ended = folder && og_launch_program(&launch, folder, words);
    og_scratch_remove(0);
    if (has_ended && launch.has_run)
        say_what_next(&launch, folder, words[0]);
    og_launch_free(&launch);
    free(folder);
    return has_ended ? end_like(launch.status) : OG_EXIT_TROUBLE;
}

static bool takes_next_word(const char *option)
{
    return strcmp(option, "-o") == 0 || strcmp(option, "--output") == 0 ||
           strcmp(option, "--finish") == 0 || strcmp(option, "--max-size") == 0;
}

og_exit og_record_command(int argc, char **argv)
{
    /* The program's own options are not ours, with or without "--" before it. */
    int own = 1;
    while (own < argc && argv[own][0] == '-' && strcmp(argv[own], "--") != 0)
        own += 1 + (own + 1 < argc && takes_next_word(argv[own]));
    char **words = argv + own + (own < argc && strcmp(argv[own], "--") == 0);
    const char *output = NULL;
    const char *max_size = NULL;
    const char *finish = NULL;
    const og_option options[] = {
        {"output", 'o', "DIR", "write into DIR, which must be new or empty", .read = og_read_text,
         &output},
        {"max-size", 0, "SIZE", "stop recording a process at SIZE, such as 2G",
         .read = og_read_text, &max_size},
        {"finish", 0, "DIR", "only turn what a killed job left in DIR into OTF2",
         .read = og_read_text, &finish},
        {0},
    };
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_options(&command, options, NULL, own, argv, &operands, &status))
        return status;
    if (finish && (words[0] || output || max_size))
        return og_trouble("--finish takes a folder, and no other option and no program");
    if (finish)
        return og_current_runner.finish_recording(finish);
    if (!words[0])
        return og_trouble("no program given; see otter-graph record --help");
    const char *limit = og_text_or(max_size, og_variable(OG_MAX_SIZE_VARIABLE));
    if ((max_size || *limit) && og_parse_size(limit) < MIN_MAX_SIZE)
        return og_trouble("%s takes a size from 256K up, such as 500M or 2G, and not \"%s\"",
                          max_size ? "--max-size" : OG_MAX_SIZE_VARIABLE, limit);
    if (max_size)
        setenv(OG_MAX_SIZE_VARIABLE, limit, 1);
    return record(output, words);
}
