#include "record/process.h"

#include "journal/environment.h"
#include "journal/record_format.h"
#include "record/kernel_times.h"
#include "record/letters.h"

#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    MAX_NAMES_TRIED = 1000000,
    ROOM_FOR_NAMES = 64 /* in a path, after the folder */
};

typedef enum {
    UNOPENED,
    RECORDING,
    STOPPED
} journal_state;

static _Atomic journal_state state;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static og_journal_head *_Atomic head;
static void *lock_holder;
static char folder[PATH_MAX], run[sizeof head->run];
static uint64_t start_time;

og_thread_state og_save_thread_state(void)
{
    og_thread_state saved = {errno, 0};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved.cancel_state);
    return saved;
}

void og_restore_thread_state(og_thread_state saved)
{
    pthread_setcancelstate(saved.cancel_state, NULL);
    errno = saved.error;
}

/* Before main, or else before the first use of OpenMP. */
__attribute__((constructor)) static void note_start(void)
{
    if (start_time)
        return;
    const og_thread_state saved = og_save_thread_state();
    start_time = og_find_start_time();
    og_note_standard_error();
    (void)snprintf(run, sizeof run, "%s", og_variable(OG_RUN_VARIABLE));
    if (!*run)
        og_name_run(run, sizeof run);
    og_restore_thread_state(saved);
}

uint64_t og_start_time(void)
{
    return start_time;
}

int og_open_in_journal(const char *name, int flags, uint64_t size)
{
    char path[sizeof folder + ROOM_FOR_NAMES];
    (void)snprintf(path, sizeof path, "%s/" OG_JOURNAL_FOLDER "/%s", folder, name);
    errno = EFBIG;
    if (!og_may_grow_to(size))
        return -1;
    return open(path, flags | O_CREAT | O_CLOEXEC, 0666);
}

void og_link_into_journal(const char *path, const char *build_id)
{
    char name[sizeof folder + NAME_MAX];
    (void)snprintf(name, sizeof name, "%s/" OG_JOURNAL_FOLDER "/" OG_JOURNAL_MODULE_FILE "%s",
                   folder, build_id);
    if (link(path, name) != 0)
        errno = 0;
}

/* Returns 0 or the errno of the first that cannot be made. */
static int make_parents(char *path)
{
    int error = 0;
    for (char *slash = strchr(path + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0)
            error = errno;
        if (access(path, F_OK) == 0)
            error = 0;
        *slash = '/';
    }
    return error;
}

/* mkdir either makes a folder or fails, also on a shared file system, so no trace is overwritten.
 * The path is made absolute because the program may change its folder. Returns 0 or an errno. */
static int claim_folder(const char *parent)
{
    char rank[32] = "";
    if (og_launcher_rank())
        (void)snprintf(rank, sizeof rank, "-rank%.12s", og_launcher_rank());
    char path[PATH_MAX];
    const int length =
        snprintf(path, sizeof path, "%s/%.200s%s", parent, program_invocation_short_name, rank);
    if (length < 0 || length >= PATH_MAX - ROOM_FOR_NAMES)
        return ENAMETOOLONG;
    const int error = make_parents(path);
    if (error)
        return error;
    for (int tried = 1; mkdir(path, 0777) != 0; tried++) {
        if (errno != EEXIST || tried == MAX_NAMES_TRIED)
            return errno;
        (void)snprintf(path + length, ROOM_FOR_NAMES, ".%d", tried + 1);
    }
    if (!realpath(path, folder))
        return errno;
    return 0;
}

/* A mapping keeps a lock alive with no descriptor, and this one is not handed to children. */
static void hold_lock(void)
{
    const int file = og_open_in_journal(OG_JOURNAL_HEAD_FILE, O_RDWR, 0);
    if (file < 0)
        return;
    flock(file, LOCK_EX);
    lock_holder = mmap(NULL, sizeof *head, PROT_NONE, MAP_SHARED, file, 0);
    madvise(lock_holder, sizeof *head, MADV_DONTFORK);
    close(file);
}

/* Returns 0 or an errno. */
static int write_head(void)
{
    og_journal_head first = {OG_JOURNAL_MAGIC, htole64(OG_RECORD_VERSION), htole64(getpid()),
                             .start_time = htole64(start_time)};
    (void)snprintf(first.program, sizeof first.program, "%s", program_invocation_short_name);
    gethostname(first.host, sizeof first.host - 1);
    memcpy(first.run, run, sizeof run);
    const int file = og_open_in_journal(OG_JOURNAL_HEAD_FILE, O_RDWR, sizeof first);
    if (file < 0)
        return errno;
    void *mapped = MAP_FAILED;
    errno = ENOSPC;
    if (write(file, &first, sizeof first) == sizeof first)
        mapped = mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    const int error = errno;
    close(file);
    if (mapped == MAP_FAILED)
        return error;
    head = mapped;
    return 0;
}

/* Returns 0 or, having removed the folder, an errno. */
static int make_journal(void)
{
    char path[sizeof folder + ROOM_FOR_NAMES];
    const int length = snprintf(path, sizeof path, "%s/" OG_JOURNAL_FOLDER, folder);
    int error = 0;
    if (mkdir(path, 0777) != 0) {
        error = errno;
    } else {
        hold_lock();
        error = write_head();
    }
    if (error) {
        memcpy(path + length, "/" OG_JOURNAL_HEAD_FILE, sizeof "/" OG_JOURNAL_HEAD_FILE);
        unlink(path);
        path[length] = '\0';
        rmdir(path);
        rmdir(folder);
    }
    return error;
}

static void open_journal(void)
{
    note_start();
    const char *parent = og_variable(OG_FOLDER_VARIABLE);
    if (!*parent)
        parent = OG_USUAL_FOLDER;
    int error = claim_folder(parent);
    if (!error)
        error = make_journal();
    if (error) {
        og_tell_failure("%s leaves no trace: cannot write into %s: %s",
                        program_invocation_short_name, parent, strerror(error));
        state = STOPPED;
        return;
    }
    og_send_letter(OG_LETTER_OPENED, folder);
    state = RECORDING;
}

bool og_is_recording(void)
{
    if (state == UNOPENED) {
        const og_thread_state saved = og_save_thread_state();
        pthread_mutex_lock(&opening);
        if (state == UNOPENED)
            open_journal();
        pthread_mutex_unlock(&opening);
        og_restore_thread_state(saved);
    }
    return state == RECORDING;
}

static void write_ending(og_ending ending, int cause)
{
    head->end_time = htole64(og_now());
    head->cause = htole64(cause);
    head->ending = htole64(ending);
}

void og_stop_recording(og_ending ending, int cause)
{
    if (atomic_exchange(&state, STOPPED) != RECORDING)
        return;
    write_ending(ending, cause);
    if (ending == OG_WRITING_FAILED && !og_has_mailbox())
        og_tell_failure("the recording of %s ends here: cannot write into %s: %s",
                        program_invocation_short_name, folder, strerror(cause));
}

/* The child of a vfork shares this memory, but is another process. */
static bool is_own_journal(void)
{
    return head && le64toh(head->pid) == (uint64_t)getpid();
}

void og_note_ending(og_ending ending)
{
    if (state == RECORDING && is_own_journal())
        write_ending(ending, 0);
}

void og_note_discarded_tasks(void)
{
    if (head)
        head->discards_tasks = htole64(1);
}

/* The command lies beside this library in a build folder, or else where it is installed. */
static void run_finisher(void)
{
    static const char *const places[] = {".", OG_COMMANDS_FROM_LIBRARIES};
    Dl_info library;
    char own[PATH_MAX];
    if (!dladdr(places, &library) || !realpath(library.dli_fname, own))
        return;
    *strrchr(own, '/') = '\0';
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    pid_t finisher = 0;
    for (size_t i = 0; i < sizeof places / sizeof *places && !finisher; i++) {
        char command[2 * PATH_MAX];
        (void)snprintf(command, sizeof command, "%s/%s/otter-graph", own, places[i]);
        char *const words[] = {command, (char[]){"record"}, (char[]){"--finish"}, folder, NULL};
        if (access(command, X_OK) == 0)
            posix_spawn(&finisher, command, &actions, NULL, words, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    while (finisher && waitpid(finisher, NULL, 0) < 0 && errno == EINTR) {
    }
}

void og_close_journal(void)
{
    og_note_ending(OG_EXITED);
    if (!is_own_journal() || og_has_mailbox())
        return;
    state = STOPPED;
    munmap(lock_holder, sizeof *head);
    run_finisher();
    char anchor[sizeof folder + ROOM_FOR_NAMES];
    (void)snprintf(anchor, sizeof anchor, "%s/" OG_ARCHIVE_NAME ".otf2", folder);
    if (access(anchor, F_OK) != 0)
        og_tell_failure("the recording is not yet OTF2; run otter-graph record --finish %s",
                        folder);
}

void og_forget_journal(void)
{
    pthread_mutex_init(&opening, NULL);
    head = NULL;
    start_time = og_now();
    state = UNOPENED;
}
