/* Runs a program under the recorder. */
#include "base/scratch.h"
#include "base/text.h"
#include "cli/options.h"
#include "otf2/sources.h"
#include "producer/record_format.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell has them. */
enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127
};

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static volatile pid_t program;

static const og_option options[] = {
    {"output", 'o', "DIR", "write into DIR, which must be new or empty"},
};

static bool take(void *settings, size_t index, const char *value)
{
    (void)index;
    *(const char **)settings = value;
    return true;
}

static const og_command command = {
    "otter-graph record",
    "Usage: otter-graph record [-o DIR] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs an OpenMP program unchanged, and writes a trace of its tasks and their\n"
    "dependences into DIR; by default ./trace, or ./trace-2 if that is taken.\n",
    "Examples:\n"
    "  otter-graph record -- ./solver input.dat\n"
    "  srun otter-graph record -o run -- ./solver\n"
    "\n"
    "Exit status: the program's; 2 for wrong usage.\n",
    options,
    OG_COUNT(options),
    take,
};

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
    return found;
}

static bool is_one_of_many(void)
{
    static const char *const variables[] = {OG_RECORD_RANK_VARIABLES};
    for (size_t i = 0; i < OG_COUNT(variables); i++)
        if (getenv(variables[i]))
            return true;
    return false;
}

static size_t count_traces(const char *folder, bool only_finished)
{
    og_sources sources = {0};
    size_t count = 0;
    free(og_find_sources(folder, &sources));
    OG_EACH (source, sources)
        count += source->anchor || !only_finished;
    og_sources_free(&sources);
    return count;
}

/* The ranks of one run share a folder, in which each takes a new name. */
static char *choose_folder(const char *named)
{
    char *folder = og_copy(og_text_or(named, OG_RECORD_USUAL_FOLDER));
    for (int number = 2; !is_one_of_many() && access(folder, F_OK) == 0; number++) {
        struct stat status;
        if (stat(folder, &status) == 0 && S_ISDIR(status.st_mode) && !count_traces(folder, false))
            break;
        free(folder);
        if (named) {
            og_trouble("%s is a file or holds a trace already; give -o a new folder", named);
            return NULL;
        }
        folder = og_format(OG_RECORD_USUAL_FOLDER "-%d", number);
    }
    return folder;
}

static void put_first_in(const char *variable, const char *value)
{
    const char *rest = getenv(variable);
    if (!rest || !*rest) {
        setenv(variable, value, 1);
        return;
    }
    char *list = og_format("%s:%s", value, rest);
    setenv(variable, list, 1);
    free(list);
}

/* libgomp has no OMPT, but libomp has libgomp's interface. A link under that name touches no
 * program but those that gcc built. Returns whether there is a libomp. */
static bool offer_libomp_as_libgomp(void)
{
    void *libomp = dlopen("libomp.so.5", RTLD_LAZY);
    if (!libomp)
        libomp = dlopen("libomp.so", RTLD_LAZY);
    const struct link_map *loaded = NULL;
    char *folder = NULL;
    if (libomp && dlinfo(libomp, RTLD_DI_LINKMAP, &loaded) == 0)
        folder = og_scratch_folder();
    if (folder && loaded) {
        char *link = og_format("%s/libgomp.so.1", folder);
        og_scratch_add(link);
        if (symlink(loaded->l_name, link) == 0)
            put_first_in("LD_LIBRARY_PATH", folder);
        free(link);
    }
    free(folder);
    return libomp != NULL;
}

/* A terminal sends its signals to the program too, so only those from processes are passed on. */
static void pass_signal(int number, siginfo_t *origin, void *context)
{
    (void)context;
    if (origin->si_code <= 0)
        kill(program, number);
}

/* Returns as waitpid does, or -1. */
static int run_program(char **words)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    program = fork();
    for (size_t i = 0; i < OG_COUNT(passed_signals) && program > 0; i++)
        sigaction(
            passed_signals[i],
            &(struct sigaction){.sa_sigaction = pass_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (program == 0) {
        execvp(words[0], words);
        const int error = errno;
        const char *cure = "";
        if (error == ENOENT && access(words[0], X_OK) == 0)
            cure = "; put ./ before its name";
        og_trouble("cannot run %s: %s%s", words[0], strerror(error), cure);
        if (error == ENOENT)
            _exit(NOT_FOUND);
        _exit(CANNOT_RUN);
    }
    int ending = -1;
    if (program < 0 || waitpid(program, &ending, 0) < 0)
        og_trouble("cannot run %s: %s", words[0], strerror(errno));
    return ending;
}

static void say_what_next(const char *folder, size_t finished_before, bool has_libomp, int ending)
{
    const size_t finished = count_traces(folder, true);
    const size_t all = count_traces(folder, false);
    const char *quote = "";
    if (strpbrk(folder, " \t\"$&()*;<>?[\\]`|"))
        quote = "'";
    const char *output = "-o graph.svg";
    if (all > 1 || is_one_of_many())
        output = "-T svg -d graphs";
    if (finished > finished_before)
        og_trouble("recorded. Next: otter-graph %s%s%s %s", quote, folder, quote, output);
    else if (all > finished || WIFSIGNALED(ending))
        og_trouble("the program ended before its trace was finished: it must return from main or "
                   "call exit");
    else if (access(folder, F_OK) != 0 && WEXITSTATUS(ending) != NOT_FOUND &&
             WEXITSTATUS(ending) != CANNOT_RUN)
        og_trouble("no trace: no OpenMP runtime called the recorder. The program may have run no "
                   "OpenMP construct, or %s",
                   has_libomp ? "have libgomp linked statically or by an rpath"
                              : "use gcc's libgomp, which has no OMPT: install libomp");
    rmdir(folder);
}

static int record(const char *recorder, const char *folder, char **words)
{
    char *here = getcwd(NULL, 0);
    char *absolute = NULL;
    if (folder[0] != '/' && here)
        absolute = og_format("%s/%s", here, folder);
    setenv(OG_RECORD_FOLDER_VARIABLE, og_text_or(absolute, folder), 1);
    setenv("OMP_TOOL", "enabled", 1);
    put_first_in("OMP_TOOL_LIBRARIES", recorder);
    free(absolute);
    free(here);
    const bool has_libomp = offer_libomp_as_libgomp();
    const size_t finished_before = count_traces(folder, true);
    const int ending = run_program(words);
    og_scratch_remove(0);
    if (ending != -1)
        say_what_next(folder, finished_before, has_libomp, ending);
    return ending;
}

og_exit og_record_command(int argc, char **argv)
{
    /* The program's own options are not ours, with or without "--" before it. */
    int own = 1;
    while (own < argc && argv[own][0] == '-' && strcmp(argv[own], "--") != 0)
        own += 1 + (own + 1 < argc && (!strcmp(argv[own], "-o") || !strcmp(argv[own], "--output")));
    char **words = argv + own + (own < argc && strcmp(argv[own], "--") == 0);
    const char *named = NULL;
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_options(&command, own, argv, (void *)&named, &operands, &status))
        return status;
    if (!words[0])
        return og_trouble("no program given; see otter-graph record --help");
    char *recorder = find_recorder();
    if (!recorder)
        return og_trouble(
            "this otter-graph was built without the recorder, which needs omp-tools.h and libdw");
    char *folder = choose_folder(named);
    int ending = -1;
    if (folder)
        ending = record(recorder, folder, words);
    free(folder);
    free(recorder);
    if (ending == -1)
        return OG_EXIT_TROUBLE;
    if (WIFSIGNALED(ending)) {
        (void)signal(WTERMSIG(ending), SIG_DFL);
        (void)raise(WTERMSIG(ending));
    }
    return (og_exit)WEXITSTATUS(ending);
}
