#include "cli/record/launch.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "base/text.h"
#include "cli/cli.h"
#include "journal/environment.h"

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

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static volatile pid_t program;

/* Beside the command in a build folder, or where it is installed. NULL if it is in neither. */
static char *find_recorder(void)
{
    static const char *const places[] = {".", OG_LIBRARIES_FROM_COMMANDS};
    char *self = realpath("/proc/self/exe", NULL);
    char *found = NULL;
    for (size_t i = 0; i < OG_COUNT(places) && self && !found; i++) {
        char *path = og_format("%.*s%s/libotter-graph-record.so", (int)(og_base_name(self) - self),
                               self, places[i]);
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
    const int mailbox = memfd_create(name, MFD_CLOEXEC);
    char *address = og_format("/proc/%d/fd/%d /memfd:%s (deleted)", (int)getpid(), mailbox, name);
    setenv(OG_MAILBOX_VARIABLE, address, 1);
    OG_FREE(address, name);
    return mailbox;
}

static void forget_journal(og_strings *journals, const char *folder)
{
    for (size_t i = journals->count; i-- > 0;) {
        if (strcmp(journals->items[i], folder) != 0)
            continue;
        free(journals->items[i]);
        memmove((void *)&journals->items[i], (void *)&journals->items[i + 1],
                (--journals->count - i) * sizeof *journals->items);
        return;
    }
}

static void read_notices(og_launch *launch, int mailbox)
{
    struct stat status = {0};
    fstat(mailbox, &status);
    char *notices = og_alloc((size_t)status.st_size + 1, 1);
    const ssize_t size = og_read_at(mailbox, notices, (size_t)status.st_size, 0);
    for (const char *notice = notices; notice < notices + size; notice += strlen(notice) + 1) {
        if (*notice == OG_NOTICE_OPENED)
            OG_PUSH(launch->journals, og_copy(notice + 1));
        else if (*notice == OG_NOTICE_MOVED)
            forget_journal(&launch->journals, notice + 1);
        else if (*notice == OG_NOTICE_FAILED || *notice == OG_NOTICE_LIMIT)
            OG_PUSH(launch->failures, og_copy(notice + 1));
        else if (*notice == OG_NOTICE_WARNS)
            OG_PUSH(launch->warnings, og_copy(notice + 1));
        launch->beyond_limit += *notice == OG_NOTICE_LIMIT;
    }
    free(notices);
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

static bool run_program(og_launch *launch, char **words)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return false;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    /* A child cannot be waited for while SIGCHLD is ignored. */
    const sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    program = launch->pid = fork();
    if (launch->pid > 0)
        pass_signals_on();
    else
        (void)signal(SIGCHLD, inherited);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (launch->pid == 0)
        become_program(words, failure[1]);
    close(failure[1]);
    const bool has_ended = launch->pid > 0 && waitpid(launch->pid, &launch->status, 0) > 0;
    program = 0;
    launch->has_run = has_ended && read(failure[0], &(char){0}, 1) == 0;
    close(failure[0]);
    return has_ended;
}

bool og_launch_program(og_launch *launch, const char *folder, char **words)
{
    *launch = (og_launch){0};
    char *recorder = make_loadable(find_recorder());
    if (!recorder)
        return false;
    set_environment(recorder, folder);
    free(recorder);
    const int mailbox = open_mailbox();
    const bool has_ended = mailbox >= 0 && run_program(launch, words);
    if (has_ended)
        read_notices(launch, mailbox);
    else
        og_trouble("cannot run %s: %s", words[0], strerror(errno));
    if (mailbox >= 0)
        close(mailbox);
    return has_ended;
}

void og_launch_free(og_launch *launch)
{
    og_strings_free(&launch->journals);
    og_strings_free(&launch->failures);
    og_strings_free(&launch->warnings);
}
