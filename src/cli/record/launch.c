#include "cli/record/launch.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/record/heartbeat.h"
#include "journal/environment.h"
#include "journal/head.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* The exit statuses that a shell uses. */
enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127
};

enum {
    /* If `record` is killed, the journals lack what the notices of this last interval tell. */
    READING_INTERVAL_NS = 200000000,
    /* Helpers, such as Python's resource tracker, end just after their program. */
    GRACE_NS = 1000000000,
    GRACE_INTERVAL_US = 2000
};

typedef struct {
    int file;
    uint64_t bytes_read;
} mailbox;

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static volatile pid_t program;

/* It lies beside the command in a build folder, or where it is installed. */
char *og_find_recorder(void)
{
    static const char *const places[] = {".", OG_LIBRARIES_FROM_COMMANDS};
    char *self = realpath("/proc/self/exe", NULL);
    char *found = NULL;
    for (size_t i = 0; i < OG_COUNT(places) && self && !found; i++) {
        char *path = og_format("%.*s%s/" OG_RECORDER_FILE, (int)(og_base_name(self) - self), self,
                               places[i]);
        found = realpath(path, NULL);
        free(path);
    }
    free(self);
    if (!found)
        og_trouble("this otter-graph was built without the recorder, which needs libdw");
    return found;
}

/* The loader splits LD_PRELOAD at spaces and colons, so a path with those needs a link. Takes
 * ownership of `path`. */
static char *make_loadable(char *path)
{
    if (!path || !strpbrk(path, " :"))
        return path;
    char *folder = og_scratch_folder();
    char *link = NULL;
    if (folder) {
        link = og_join_path(folder, og_base_name(path));
        og_scratch_add(link);
        errno = EINVAL;
    }
    if (!link || strpbrk(link, " :") || symlink(path, link) != 0) {
        og_trouble("cannot make a link to %s in TMPDIR: %s; set TMPDIR to a folder without spaces "
                   "in its path",
                   path, strerror(errno));
        free(link);
        link = NULL;
    }
    OG_FREE(folder, path);
    return link;
}

static void add_to_list(const char *variable, const char *value, bool comes_first)
{
    const char *rest = og_variable(variable);
    const char *colon = *rest ? ":" : "";
    char *list = comes_first ? og_format("%s%s%s", value, colon, rest)
                             : og_format("%s%s%s", rest, colon, value);
    setenv(variable, list, 1);
    free(list);
}

static void set_environment(const char *recorder, const char *folder)
{
    char *here = getcwd(NULL, 0);
    char *absolute = folder[0] != '/' && here ? og_join_path(here, folder) : NULL;
    setenv(OG_FOLDER_VARIABLE, og_text_or(absolute, folder), 1);
    OG_FREE(absolute, here);
    char run[256];
    og_name_run(run, sizeof run);
    setenv(OG_RUN_VARIABLE, run, 1);
    add_to_list("LD_PRELOAD", recorder, false);
    setenv("OMP_TOOL", "enabled", 1);
    add_to_list("OMP_TOOL_LIBRARIES", recorder, true);
    /* AddressSanitizer would refuse to start after a preloaded library. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", true);
}

/* The mailbox is a file in memory, so it needs no disk space and none of the program's descriptors.
 * -1 on failure. */
static int open_mailbox(void)
{
    char *name = og_format("otter-graph-%llu", (unsigned long long)og_now());
    const int file = memfd_create(name, MFD_CLOEXEC);
    char *address = og_format("/proc/%d/fd/%d /memfd:%s (deleted)", (int)getpid(), file, name);
    setenv(OG_MAILBOX_VARIABLE, address, 1);
    OG_FREE(address, name);
    return file;
}

/* Takes the notices that have come since the last call. */
static void read_notices(og_launch *launch, mailbox *box)
{
    struct stat status = {0};
    fstat(box->file, &status);
    const size_t size = og_saturating_sub((uint64_t)status.st_size, box->bytes_read);
    char *bytes = og_alloc(size + 1, 1);
    const char *end = bytes + OG_MAX(og_read_at(box->file, bytes, size, box->bytes_read), 0);
    for (const char *at = bytes; at < end && at + strlen(at) < end; at += strlen(at) + 1) {
        const og_notice notice = og_parse_notice(at);
        og_take_notice(&launch->table, &notice);
        box->bytes_read += strlen(at) + 1;
    }
    free(bytes);
}

/* SIGCHLD must be blocked. */
static bool wait_for_program(og_launch *launch, mailbox *box, const sigset_t *child_signal)
{
    pid_t ended = 0;
    og_heartbeat heartbeat = {0};
    while (!ended) {
        const uint64_t time = og_now();
        ended = waitpid(launch->pid, &launch->status, WNOHANG);
        if (!ended) {
            og_beat(&heartbeat, &launch->table, time);
            sigtimedwait(child_signal, NULL, &(struct timespec){.tv_nsec = READING_INTERVAL_NS});
        }
        read_notices(launch, box);
    }
    og_heartbeat_free(&heartbeat);
    return ended > 0;
}

/* Whether the process runs, and has used neither OpenMP nor MPI. One that is amid an exec, or has
 * only just been started, holds no journal. */
static bool is_straggler(const og_process_table *table, const og_followed_process *process)
{
    if (process->is_reaped)
        return false;
    if (og_has_left_recorder(process))
        return process->pid && !process->lacks_recorder && kill((pid_t)process->pid, 0) == 0;
    og_journal_head head;
    const char *folder =
        process->journal == OG_NONE ? NULL : table->journals.items[process->journal];
    return folder && og_read_head(folder, &head) == 0 && head.is_plain &&
           og_find_liveness(folder, &head) == OG_RUNS;
}

static bool has_stragglers(const og_process_table *table)
{
    for (size_t i = table->processes.count; i-- > 0;)
        if (is_straggler(table, &table->processes.items[i]))
            return true;
    return table->pending_forks > 0;
}

/* A notice that has come during the look may tell of another. */
static void wait_for_stragglers(og_launch *launch, mailbox *box, uint64_t end_time)
{
    for (bool goes_on = true; goes_on && og_now() < end_time + GRACE_NS;) {
        const uint64_t bytes_read = box->bytes_read;
        goes_on = has_stragglers(&launch->table);
        if (goes_on)
            usleep(GRACE_INTERVAL_US);
        read_notices(launch, box);
        goes_on |= box->bytes_read > bytes_read;
    }
}

/* A daemon may run for days, which are no part of the command's time. */
static void end_run(og_launch *launch, mailbox *box)
{
    og_process_table *table = &launch->table;
    const uint64_t end_time = og_now();
    og_take_notice(table,
                   &(og_notice){OG_NOTICE_REAPED, .time = end_time,
                                .numbers = {(uint64_t)launch->pid, (uint64_t)launch->status}});
    wait_for_stragglers(launch, box, end_time);
    og_settle_endings(table);
    OG_EACH (process, table->processes)
        if (!og_has_left_recorder(process) && is_straggler(table, process))
            og_note_cutoff(table->journals.items[process->journal], end_time);
}

/* A terminal sends its signals to the program too, so only signals from processes are forwarded.
 * Once the program is gone, a signal ends this process, and a later command finishes the trace. */
static void pass_signal(int number, siginfo_t *origin, void *context)
{
    (void)context;
    if (!program) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    } else if (origin->si_code <= 0) {
        kill(program, number);
    }
}

/* `failure` is closed by a successful exec, and otherwise written to. */
_Noreturn static void become_program(char **words, int failure)
{
    execvp(words[0], words);
    const int error = errno;
    const bool is_here = error == ENOENT && access(words[0], X_OK) == 0;
    og_trouble("cannot run %s: %s%s", words[0], strerror(error),
               is_here ? "; put ./ before its name" : "");
    if (write(failure, "", 1) == 1 && error == ENOENT)
        _exit(NOT_FOUND);
    _exit(CANNOT_RUN);
}

static void pass_signals_on(void)
{
    const struct sigaction passing = {.sa_sigaction = pass_signal,
                                      .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < OG_COUNT(passed_signals); i++)
        sigaction(passed_signals[i], &passing, NULL);
}

static bool run_program(og_launch *launch, mailbox *box, char **words)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return false;
    sigset_t all;
    sigset_t before;
    sigset_t child_signal;
    sigfillset(&all);
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &all, &before);
    /* A child cannot be waited for while SIGCHLD is ignored. */
    const sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    const uint64_t start_time = og_now();
    program = launch->pid = fork();
    if (launch->pid > 0)
        pass_signals_on();
    else
        (void)signal(SIGCHLD, inherited);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (launch->pid == 0)
        become_program(words, failure[1]);
    close(failure[1]);
    const uint64_t pid = (uint64_t)launch->pid;
    og_take_notice(&launch->table, &(og_notice){OG_NOTICE_RUNS, pid, start_time, {pid}, words[0]});
    sigprocmask(SIG_BLOCK, &child_signal, NULL);
    const bool has_ended = launch->pid > 0 && wait_for_program(launch, box, &child_signal);
    sigprocmask(SIG_SETMASK, &before, NULL);
    program = 0;
    launch->has_run = has_ended && read(failure[0], &(char){0}, 1) == 0;
    close(failure[0]);
    return has_ended;
}

bool og_launch_program(og_launch *launch, const char *folder, char **words)
{
    *launch = (og_launch){0};
    char *recorder = make_loadable(og_find_recorder());
    if (!recorder)
        return false;
    set_environment(recorder, folder);
    free(recorder);
    mailbox box = {open_mailbox(), 0};
    const bool has_ended = box.file >= 0 && run_program(launch, &box, words);
    if (has_ended)
        end_run(launch, &box);
    else
        og_trouble("cannot run %s: %s", words[0], strerror(errno));
    if (box.file >= 0)
        close(box.file);
    return has_ended;
}

void og_launch_free(og_launch *launch)
{
    og_process_table_free(&launch->table);
}
