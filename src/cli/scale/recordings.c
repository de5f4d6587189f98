/* Runs the program under otter-graph record, once for each count and repeat. */
#include "input/recordings.h"
#include "base/io/files.h"
#include "base/threads.h"
#include "cli/scale/run_file.h"
#include "cli/scale/scale.h"
#include "journal/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_LOG_BYTES = 4096, /* of the end of a log, that are shown */
    MAX_LOG_LINES = 20,
    /* Writing so much a second costs a thread about a hundredth of its time. */
    DENSE_BYTES_PER_SECOND = 2000000,
    MIN_DENSE_BYTES = 100000,
    KILLED = 128 /* plus the signal, as a shell reports it */
};

static const char log_name[] = "output.log", log_name_alone[] = "unrecorded.log";
static const char own_mark[] = "otter-graph: ";

typedef struct {
    const og_scale_settings *settings;
    og_operands words;
    og_strings told; /* the recorder's messages that have been passed on */
    bool is_dense;   /* some run has so many events that the recorder may have slowed it */
    bool uses_mpi;
} recorder;

/* Returns whether the word has a {}. */
static bool put_word(og_writer *out, const char *word, uint64_t count)
{
    const char *rest = word;
    for (const char *mark; (mark = strstr(rest, "{}")); rest = mark + 2) {
        og_put_bytes(out, rest, (size_t)(mark - rest));
        og_put_number(out, count);
    }
    og_put(out, rest);
    return rest != word;
}

/* With a NULL `trace`, the program runs without the recorder. */
_Noreturn static void become_run(og_operands words, uint64_t count, const char *trace, int log)
{
    og_strings all = {0};
    const char *lead[] = {"otter-graph", "record", "-o", trace, "--"};
    for (size_t i = 0; i < OG_COUNT(lead) && trace; i++)
        OG_PUSH(all, og_copy(lead[i]));
    bool has_mark = false;
    for (size_t i = 0; i < words.count; i++) {
        og_writer word = {0};
        has_mark |= put_word(&word, words.items[i], count);
        OG_PUSH(all, og_take_text(&word));
    }
    OG_PUSH(all, NULL);
    if (!has_mark)
        setenv("OMP_NUM_THREADS", og_format("%" PRIu64, count), 1);
    const int nothing = open("/dev/null", O_RDONLY);
    if (dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 &&
        dup2(nothing, STDIN_FILENO) >= 0 && (nothing == STDIN_FILENO || close(nothing) == 0))
        execvp(trace ? "/proc/self/exe" : all.items[0], all.items);
    og_trouble("cannot run %s: %s", all.items[0], strerror(errno));
    _exit(OG_EXIT_TROUBLE);
}

/* Returns a status as waitpid gives it, or -1 with errno. */
static int run(og_operands words, uint64_t count, const char *trace, const char *log_path)
{
    const int log = open(log_path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return -1;
    const pid_t parent = getpid();
    const sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    const pid_t pid = fork();
    if (pid == 0) {
        /* If scale is killed, the program must not run on. */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent)
            _exit(OG_EXIT_TROUBLE);
        (void)signal(SIGCHLD, inherited);
        become_run(words, count, trace, log);
    }
    int status = -1;
    if (pid > 0)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    const int error = errno;
    (void)signal(SIGCHLD, inherited);
    close(log);
    errno = error;
    return status;
}

/* The last lines of a log, but for the one in which record says what to do next. */
static og_strings read_end_of_log(const char *path)
{
    char text[MAX_LOG_BYTES + 1] = {0};
    uint64_t size = 0;
    const int file = og_open_regular(path, &size);
    ssize_t length = 0;
    if (file >= 0) {
        length = og_read_at(file, text, MAX_LOG_BYTES, og_saturating_sub(size, MAX_LOG_BYTES));
        close(file);
    }
    for (ssize_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = '\n';
    og_strings lines = {0};
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n");
        char *own = strstr(line, own_mark);
        if (own && strstr(own, ". Next: otter-graph "))
            *own = '\0';
        if (*line)
            og_strings_add(&lines, "%s", line);
    }
    return lines;
}

static og_exit report_failure(const char *what, int status, const char *log_path)
{
    if (status < 0)
        return og_trouble("cannot start %s, with its output in %s: %s", what, log_path,
                          strerror(errno));
    og_strings lines = read_end_of_log(log_path);
    og_writer text = {0};
    for (size_t i = og_saturating_sub(lines.count, MAX_LOG_LINES); i < lines.count; i++) {
        og_put_text(&text, lines.items[i], OG_TEXT_PLAIN);
        og_put(&text, "\n");
    }
    og_print_to_stderr(og_writer_text(&text));
    og_writer_finish(&text);
    og_strings_free(&lines);
    if (WIFSIGNALED(status)) {
        og_trouble("%s ended with: %s; all its output is in %s", what, strsignal(WTERMSIG(status)),
                   log_path);
        return (og_exit)(KILLED + WTERMSIG(status));
    }
    og_trouble("%s exited with %d; all its output is in %s", what, WEXITSTATUS(status), log_path);
    return (og_exit)WEXITSTATUS(status);
}

static void pass_messages_on(recorder *self, const char *log_path)
{
    og_strings lines = read_end_of_log(log_path);
    OG_EACH (line, lines) {
        bool is_new = og_starts_with(*line, own_mark);
        OG_EACH (told, self->told)
            is_new &= strcmp(*told, *line) != 0;
        if (!is_new)
            continue;
        og_trouble("%s", *line + strlen(own_mark));
        og_strings_add(&self->told, "%s", *line);
    }
    og_strings_free(&lines);
}

static og_exit run_and_report(recorder *self, uint64_t count, const char *folder, bool records)
{
    char *log_path = og_join_path(folder, records ? log_name : log_name_alone);
    char *what = og_format("the run on %s thread%s", og_grouped(count).text, og_plural(count));
    const int status = run(self->words, count, records ? folder : NULL, log_path);
    og_exit result = OG_EXIT_DONE;
    if (status)
        result = report_failure(what, status, log_path);
    else
        pass_messages_on(self, log_path);
    OG_FREE(log_path, what);
    return result;
}

/* Returns whether there is a trace. */
static bool look_at_trace(recorder *self, const char *folder, uint64_t count, uint64_t ns)
{
    og_strings files = og_list_input_files(folder);
    uint64_t bytes = 0;
    OG_EACH (file, files) {
        struct stat status;
        if (og_ends_with(*file, ".evt") && stat(*file, &status) == 0)
            bytes += (uint64_t)status.st_size;
    }
    og_strings_free(&files);
    og_strings names = {0};
    og_list_folder(folder, &names);
    OG_EACH (name, names)
        self->uses_mpi |= og_mark_in_name(*name, OG_RANK_MARK) != NULL;
    og_strings_free(&names);
    self->is_dense |= bytes > MIN_DENSE_BYTES &&
                      og_ratio(bytes, count) > DENSE_BYTES_PER_SECOND * og_ratio(ns, 1000000000);
    og_sources sources = og_list_sources(folder);
    const bool has_trace = sources.count;
    og_sources_free(&sources);
    return has_trace;
}

/* Makes the folder and those above it. Returns 0 or an errno. */
static int make_folders(const char *path)
{
    char *part = og_format("%s/", path);
    int error = 0;
    for (char *slash = part; !error && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        error = mkdir(part, 0777) == 0 || og_is_folder(part) ? 0 : errno;
        *slash = '/';
    }
    free(part);
    return error == EEXIST ? ENOTDIR : error;
}

/* A folder that did not exist, so that no earlier run is touched. NULL with errno on failure. */
static char *make_run_folder(const char *parent, uint64_t count)
{
    errno = make_folders(parent);
    for (unsigned number = 1; !errno || (errno == EEXIST && number > 1); number++) {
        char *name = number == 1 ? og_format("threads-%" PRIu64, count)
                                 : og_format("threads-%" PRIu64 ".%u", count, number);
        char *folder = og_join_path(parent, name);
        free(name);
        if (mkdir(folder, 0777) == 0)
            return folder;
        const int error = errno;
        free(folder);
        errno = error;
    }
    return NULL;
}

static og_exit note(const char *folder, og_run_state state, og_run_facts facts)
{
    const int error = og_write_run_file(folder, state, facts);
    return error ? og_trouble("cannot write into %s: %s", folder, strerror(error)) : OG_EXIT_DONE;
}

static og_exit record_one(recorder *self, uint64_t count, og_strings *paths)
{
    const og_scale_settings *settings = self->settings;
    char *folder = make_run_folder(settings->folder, count);
    if (!folder)
        return og_trouble("cannot write into %s: %s; give -d a folder that you can write to",
                          settings->folder, strerror(errno));
    OG_PUSH(*paths, folder);
    og_trouble("run %zu of %" PRIu64 ", on %s thread%s, into %s", paths->count,
               settings->repeats * settings->counts.count, og_grouped(count).text, og_plural(count),
               folder);
    const uint64_t start = og_now();
    og_exit status = note(folder, OG_RUN_BEGUN, (og_run_facts){count, 0});
    if (!status)
        status = run_and_report(self, count, folder, true);
    if (!status && !look_at_trace(self, folder, count, og_now() - start))
        status =
            og_trouble("the run in %s has left no trace, so there is nothing to compare", folder);
    return status ? status : note(folder, OG_RUN_DONE, (og_run_facts){count, 0});
}

static og_exit time_alone(recorder *self, uint64_t count, const char *folder)
{
    og_trouble("timing %s thread%s without the recorder, since the program has many events",
               og_grouped(count).text, og_plural(count));
    const uint64_t start = og_now();
    const og_exit status = run_and_report(self, count, folder, false);
    return status ? status : note(folder, OG_RUN_DONE, (og_run_facts){count, og_now() - start});
}

/* The counts take turns, so that a busy spell of the machine does not hit one alone. A trace of
 * ranks leaves out their launcher, so it cannot be compared with the time of the whole command. */
static og_exit record_round(recorder *self, og_strings *paths)
{
    const size_t first = paths->count;
    const size_t count = self->settings->counts.count;
    const uint64_t *counts = self->settings->counts.items;
    og_exit status = OG_EXIT_DONE;
    for (size_t i = 0; i < count && !status; i++)
        status = record_one(self, counts[i], paths);
    for (size_t i = 0; i < count && !status && self->is_dense && !self->uses_mpi; i++)
        status = time_alone(self, counts[i], paths->items[first + i]);
    return status;
}

og_exit og_record_series(const og_scale_settings *settings, og_operands words, og_strings *paths)
{
    const size_t cores = og_usable_cores();
    if (OG_LAST(settings->counts) > cores)
        og_trouble(
            "%s threads are more than the %zu core%s here; unless they sleep or run on other "
            "nodes, they will take turns",
            og_grouped(OG_LAST(settings->counts)).text, cores, og_plural(cores));
    recorder self = {settings, .words = words};
    og_exit status = OG_EXIT_DONE;
    for (uint64_t round = 0; round < settings->repeats && !status; round++)
        status = record_round(&self, paths);
    og_strings_free(&self.told);
    return status;
}
