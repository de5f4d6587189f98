/* Runs a program under the recorder, and finishes what that has written. */
#include "base/io/scratch.h"
#include "base/text.h"
#include "cli/jobs/runner.h"
#include "cli/options.h"
#include "cli/record/finishing.h"
#include "cli/record/launch.h"
#include "cli/record/trace_folder.h"
#include "journal/environment.h"
#include "journal/head.h"
#include "journal/sample_rate.h"
#include "journal/window_settings.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    MIN_MAX_SIZE = 256 * 1024
};

static const og_command command = {
    "otter-graph record",
    "Usage: otter-graph record [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs a program or script unchanged, and writes a trace of its threads, tasks,\n"
    "processes and messages into DIR; by default ./trace, or ./trace-2 if that is\n"
    "taken. A run that crashes or is killed leaves its trace too. Unless\n"
    "--max-size is given, the recording leaves half of the free space on the disk.\n",
    "Examples:\n"
    "  otter-graph record -- ./solver input.dat\n"
    "  otter-graph record -o build-trace -- make -j8\n"
    "  otter-graph record --from 10min --to 610s -- ./solver\n"
    "  mpirun otter-graph record -o run -- ./solver\n"
    "\n"
    "Exit status: the program's; 2 for wrong usage.\n",
};

/* A process that failed to record its OpenMP or MPI is missed in any run. */
static bool is_lost(const og_followed_process *process, bool uses_mpi)
{
    const og_notice_kind kind = process->failure_kind;
    return process->failure && (!uses_mpi || kind == OG_NOTICE_FAILED || kind == OG_NOTICE_LIMIT);
}

static og_losses count_losses(const og_process_table *table, bool uses_mpi)
{
    og_losses losses = {0};
    OG_EACH (process, table->processes) {
        if (!is_lost(process, uses_mpi))
            continue;
        losses.count++;
        losses.beyond_limit += process->failure_kind == OG_NOTICE_LIMIT ||
                               process->failure_kind == OG_NOTICE_SKIPPED_AT_LIMIT;
    }
    return losses;
}

static void tell_of_failures(const og_process_table *table, bool uses_mpi)
{
    for (size_t i = 0; i < OG_MIN(table->warnings.count, (size_t)OG_MAX_FAILURES_SHOWN); i++)
        og_trouble("%s", table->warnings.items[i]);
    size_t told = 0;
    OG_EACH (process, table->processes)
        if (is_lost(process, uses_mpi) && told++ < OG_MAX_FAILURES_SHOWN)
            og_trouble("%s", process->failure);
}

static const char *explain(const og_followed_process *process)
{
    if (process->lacks_recorder)
        return "it was started without the recorder's variables; pass on LD_PRELOAD and those "
               "that begin with OTTER_GRAPH_";
    return og_text_or(
        og_explain_no_trace(process->program),
        "it ended before the recorder was loaded, or ran in a container or a sandbox");
}

/* A child that is killed while it is being loaded is nothing to tell of. */
static bool was_killed_at_once(const og_process_table *table, const og_followed_process *process)
{
    return process != table->processes.items && process->is_reaped &&
           WIFSIGNALED(process->status) && !process->lacks_recorder &&
           !og_explain_no_trace(process->program);
}

/* Returns whether there are such programs. */
static bool tell_of_unseen_programs(const og_process_table *table)
{
    const og_followed_process *first = NULL;
    size_t count = 0;
    OG_EACH (process, table->processes)
        if (og_has_left_recorder(process) && !was_killed_at_once(table, process) && !count++)
            first = process;
    if (count == 1)
        og_trouble("no trace of %s: %s", first->program, explain(first));
    else if (count)
        og_trouble("no trace of %s processes, such as %s: %s", og_grouped(count).text,
                   first->program, explain(first));
    return count;
}

/* Such a program looks like one with pthreads, and the spinning of its runtime like work. */
static void note_unseen_openmp(const og_process_table *table)
{
    const char *last_program = "";
    const char *cause = NULL;
    bool is_told = false;
    OG_EACH (process, table->processes) {
        const char *folder =
            process->journal == OG_NONE ? NULL : table->journals.items[process->journal];
        og_journal_head head;
        if (!folder || !process->program || og_has_left_recorder(process) ||
            og_read_head(folder, &head) != 0 || !head.is_plain || head.thread_files < 2)
            continue;
        if (strcmp(process->program, last_program) != 0)
            cause = og_explain_unseen_openmp(last_program = process->program);
        if (cause && !*head.gaps)
            og_note_unseen_calls(folder, "an OpenMP runtime that the recorder cannot see");
        if (cause && !is_told)
            og_trouble("the trace lacks the OpenMP constructs of %s: %s", process->program, cause);
        is_told |= cause != NULL;
    }
}

static void say_what_next(const og_launch *launch, const char *folder)
{
    const og_process_table *table = &launch->table;
    const bool uses_mpi = og_uses_mpi(&table->journals);
    const og_losses lost = count_losses(table, uses_mpi);
    note_unseen_openmp(table);
    const og_finished_run run = og_finish_run(&table->journals, uses_mpi, lost);
    tell_of_failures(table, uses_mpi);
    /* Processes on other nodes, or in containers, record OpenMP and MPI without a word to this one.
     */
    const size_t traces = og_launcher_rank() ? 0 : og_count_traces(folder);
    const bool has_strangers = traces > run.processes;
    const bool has_trace = run.processes || has_strangers;
    const bool has_unseen = !uses_mpi && !has_strangers && tell_of_unseen_programs(table);
    const char *quote = strpbrk(folder, " \t\"$&()*;<>?[\\]`|") ? "'" : "";
    if (lost.count && run.processes)
        og_trouble("the trace in %s lacks %s process%s", folder, og_grouped(lost.count).text,
                   og_one_or_many(lost.count, "", "es"));
    else if (lost.count)
        og_trouble("no trace was written; give -o a folder that you can write to, with room");
    else if (run.removed)
        og_trouble("the trace in %s lacks %s process%s, whose folders were removed during the run",
                   folder, og_grouped(run.removed).text, og_one_or_many(run.removed, "", "es"));
    else if (traces && traces < run.world_size)
        og_trouble("the trace in %s has only %zu of the job's %s ranks; to record those on other "
                   "nodes, put otter-graph record after the launcher",
                   folder, traces, og_grouped(run.world_size).text);
    else if (run.misses_window && !has_strangers && og_is_told_to_pause())
        og_trouble("nothing was recorded: no window was opened. With --paused, the program must "
                   "call omp_control_tool or MPI_Pcontrol(1)");
    else if (run.misses_window && !has_strangers)
        og_trouble("nothing was recorded: the program ended before the window opened; give an "
                   "earlier --from");
    else if (!run.is_whole)
        og_trouble("the trace has the run so far. Next: otter-graph stats %s%s%s", quote, folder,
                   quote);
    else if (og_launcher_rank() && has_trace)
        og_trouble("rank %s is recorded. Next: otter-graph %s%s%s -o graph.svg", og_launcher_rank(),
                   quote, folder, quote);
    else if (has_trace)
        og_trouble("recorded. Next: otter-graph %s%s%s -o graph.svg", quote, folder, quote);
    else if (!has_unseen)
        og_trouble("no trace was written");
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
        say_what_next(&launch, folder);
    og_launch_free(&launch);
    free(folder);
    return has_ended ? end_like(launch.status) : OG_EXIT_TROUBLE;
}

static bool takes_next_word(const char *option)
{
    return strcmp(option, "-o") == 0 || strcmp(option, "--output") == 0 ||
           strcmp(option, "--finish") == 0 || strcmp(option, "--max-size") == 0 ||
           strcmp(option, "--sample-rate") == 0 || strcmp(option, "--add-mpi") == 0 ||
           strcmp(option, "--from") == 0 || strcmp(option, "--to") == 0;
}

/* `given` is the option's value, or NULL. Returns false, after a message, if the time is none. */
static bool pass_time_on(const char *option, const char *given, const char *variable, uint64_t *ns)
{
    const char *text = og_text_or(given, og_variable(variable));
    if (!given && !*text)
        return true;
    *ns = og_parse_duration(text);
    if (*ns == OG_NO_DURATION)
        og_trouble("%s takes a time with its unit, such as 250ms, 1.5s or 10min, and not \"%s\"",
                   given ? option : variable, text);
    else if (given)
        setenv(variable, given, 1);
    return *ns != OG_NO_DURATION;
}

/* Returns false, after a message, if there can be no such window. */
static bool pass_window_on(const char *from, const char *to, bool is_paused)
{
    uint64_t from_ns = 0;
    uint64_t to_ns = UINT64_MAX;
    if (!pass_time_on("--from", from, OG_FROM_VARIABLE, &from_ns) ||
        !pass_time_on("--to", to, OG_TO_VARIABLE, &to_ns))
        return false;
    if (to_ns <= from_ns) {
        og_trouble("--to must be later than --from; both count from the start of record");
        return false;
    }
    if (is_paused)
        setenv(OG_PAUSED_VARIABLE, "1", 1);
    char *now = og_format("%" PRIu64, og_read_clock(CLOCK_REALTIME));
    setenv(OG_ORIGIN_VARIABLE, now, !*og_variable(OG_ORIGIN_VARIABLE));
    free(now);
    return true;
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
    const char *sample_rate = NULL;
    const char *finish = NULL;
    const char *add_mpi = NULL;
    const char *from = NULL;
    const char *to = NULL;
    bool is_paused = false;
    const og_option options[] = {
        {"output", 'o', "DIR", "write into DIR, which must be new or empty", .read = og_read_text,
         &output},
        {"from", 0, "TIME", "start recording at TIME, such as 10min", .read = og_read_text, &from},
        {"to", 0, "TIME", "stop recording at TIME", .read = og_read_text, &to},
        {"paused", 0, NULL, "start recording at omp_control_tool or MPI_Pcontrol(1)",
         .is_given = &is_paused},
        {"max-size", 0, "SIZE", "stop recording a process after SIZE, such as 2G",
         .read = og_read_text, &max_size},
        {"sample-rate", 0, "HZ", "samples per second per thread (default 250; 0: none)",
         .read = og_read_text, &sample_rate},
        {"finish", 0, "DIR", "run nothing; turn a killed job's files into a trace",
         .read = og_read_text, &finish},
        {"add-mpi", 0, "MPICC", "run nothing; add support for the MPI of this compiler",
         .read = og_read_text, &add_mpi},
        {0},
    };
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_options(&command, options, NULL, own, argv, &operands, &status))
        return status;
    if (add_mpi && (words[0] || own > 3))
        return og_trouble("--add-mpi takes a compiler, and no other option and no program");
    if (add_mpi)
        return og_add_mpi(add_mpi);
    if (finish && (words[0] || output || max_size || sample_rate || from || to || is_paused))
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
    const char *rate = og_text_or(sample_rate, og_variable(OG_SAMPLE_RATE_VARIABLE));
    if ((sample_rate || *rate) && og_parse_sample_rate(rate) < 0)
        return og_trouble("%s takes a whole number from 0 to %d, and not \"%s\"",
                          sample_rate ? "--sample-rate" : OG_SAMPLE_RATE_VARIABLE,
                          OG_MAX_SAMPLE_RATE, rate);
    if (sample_rate)
        setenv(OG_SAMPLE_RATE_VARIABLE, rate, 1);
    return pass_window_on(from, to, is_paused) ? record(output, words) : OG_EXIT_TROUBLE;
}
