#include "record/core/finisher.h"

#include "journal/layout.h"
#include "record/core/notices.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The command lies beside this library in a build folder, or else where it is installed. Returns 0
 * if it cannot be started. */
static pid_t start_finisher(const char *folder)
{
    static const char *const places[] = {".", OG_COMMANDS_FROM_LIBRARIES};
    Dl_info library;
    char own[PATH_MAX];
    if (!dladdr(places, &library) || !realpath(library.dli_fname, own))
        return 0;
    *strrchr(own, '/') = '\0';
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **environment = (char **)calloc(count + 1, sizeof *environment);
    /* The command has threads, and would be recorded itself. */
    for (size_t from = 0, to = 0; environment && from < count; from++)
        if (strncmp(environ[from], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            environment[to++] = environ[from];
    pid_t finisher = 0;
    for (size_t i = 0; i < sizeof places / sizeof *places && !finisher; i++) {
        char command[2 * PATH_MAX];
        (void)snprintf(command, sizeof command, "%s/%s/otter-graph", own, places[i]);
        char *const words[] = {command, (char[]){"record"}, (char[]){"--finish"}, (char *)folder,
                               NULL};
        if (access(command, X_OK) == 0)
            posix_spawn(&finisher, command, &actions, NULL, words, environment);
    }
    posix_spawn_file_actions_destroy(&actions);
    free((void *)environment);
    return finisher;
}

void og_run_finisher(const char *folder)
{
    const pid_t finisher = start_finisher(folder);
    while (finisher && waitpid(finisher, NULL, 0) < 0 && errno == EINTR) {
    }
    char anchor[PATH_MAX];
    (void)snprintf(anchor, sizeof anchor, "%s/" OG_ANCHOR_FILE, folder);
    if (access(anchor, F_OK) != 0)
        og_tell_user(OG_NOTICE_FAILED,
                     "the recording is not yet OTF2; run otter-graph record --finish %s", folder);
}
