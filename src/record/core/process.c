#include "record/core/process.h"

#include "journal/environment.h"
#include "journal/record_format.h"
#include "record/core/disk_budget.h"
#include "record/core/finisher.h"
#include "record/core/folder.h"
#include "record/core/kernel_times.h"
#include "record/core/notices.h"
#include "record/core/symbols.h"
#include "record/processes/identity.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/mman.h>

typedef enum {
    UNOPENED,
    RECORDING,
    STOPPED
} journal_state;

static _Atomic journal_state state;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t noting_gap = PTHREAD_MUTEX_INITIALIZER;
static og_journal_head *_Atomic head;
static void *lock_holder;
static char run[sizeof head->run], gaps[sizeof head->gaps];
static uint64_t start_time;
static bool has_inherited_tasks;

static void find_start(void *unused)
{
    (void)unused;
    if (start_time)
        return;
    start_time = og_find_start_time();
    og_note_standard_error();
    (void)snprintf(run, sizeof run, "%s", og_variable(OG_RUN_VARIABLE));
    if (!*run)
        og_name_run(run, sizeof run);
}

/* Before main, or else before the first use of OpenMP. */
__attribute__((constructor)) static void note_start(void)
{
    og_on_own_stack(find_start, NULL);
}

uint64_t og_start_time(void)
{
    return start_time;
}

static void add_to(uint64_t *number, uint64_t more)
{
    *number = htole64(le64toh(*number) + more);
}

void og_start_later(uint64_t ns)
{
    add_to(&head->start_time, ns);
}

/* The flock tells readers that the process is alive. A mapping keeps it held without a descriptor,
 * and forked children do not inherit this mapping. */
static void hold_lock(void)
{
    const int file = og_open_in_journal(OG_NEW_HEAD_FILE, O_RDWR | O_CREAT, 0);
    if (file < 0)
        return;
    flock(file, LOCK_EX);
    lock_holder = mmap(NULL, sizeof *head, PROT_NONE, MAP_SHARED, file, 0);
    madvise(lock_holder, sizeof *head, MADV_DONTFORK);
    close(file);
}

static void publish_gaps(void)
{
    if (head)
        memcpy(head->gaps, gaps, sizeof gaps);
}

/* Returns 0 or an errno. */
static int write_head(void)
{
    og_journal_head first = {
        OG_JOURNAL_MAGIC,
        htole64(OG_RECORD_VERSION),
        htole64(getpid()),
        .start_time = htole64(start_time),
        .parent_pid = htole64(getppid()),
        .is_plain = htole64(1),
        .mpi_use = htole64(og_module_defining("PMPI_Init").end ? OG_MPI_LOADED : OG_NO_MPI)};
    (void)snprintf(first.program, sizeof first.program, "%s", program_invocation_short_name);
    og_describe_surroundings(&first);
    memcpy(first.run, run, sizeof run);
    const int file = og_open_in_journal(OG_NEW_HEAD_FILE, O_RDWR | O_CREAT, sizeof first);
    if (file < 0)
        return errno;
    void *mapped = MAP_FAILED;
    errno = ENOSPC;
    if (write(file, &first, sizeof first) == sizeof first)
        mapped = mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED && !og_publish_head())
        mapped = MAP_FAILED;
    const int error = errno;
    close(file);
    if (mapped == MAP_FAILED)
        return error;
    pthread_mutex_lock(&noting_gap);
    head = mapped;
    publish_gaps();
    pthread_mutex_unlock(&noting_gap);
    return 0;
}

/* If it fails, it tells the user why. */
static bool make_journal(const char *run_folder)
{
    if (has_inherited_tasks) {
        og_tell_user(OG_NOTICE_FAILED,
                     "a child of %s leaves no trace: it was forked inside a parallel region or a "
                     "task, and goes on with those",
                     program_invocation_short_name);
        return false;
    }
    int error = og_claim_folder(run_folder);
    const bool has_folder = !error;
    const bool has_room = has_folder && og_open_budget();
    if (has_room) {
        hold_lock();
        error = write_head();
    }
    if (has_room && !error)
        return true;
    if (has_folder)
        og_remove_folder();
    if (error)
        og_tell_user(OG_NOTICE_FAILED, "%s leaves no trace: cannot write into %s: %s",
                     program_invocation_short_name, run_folder, strerror(error));
    else
        og_tell_user(OG_NOTICE_LIMIT,
                     "%s leaves no trace: the recording in %s has reached its limit",
                     program_invocation_short_name, run_folder);
    return false;
}

static void open_journal(void *unused)
{
    pthread_mutex_lock(&opening);
    if (state == UNOPENED) {
        find_start(unused);
        const char *run_folder = og_variable(OG_FOLDER_VARIABLE);
        const bool is_made = make_journal(*run_folder ? run_folder : OG_USUAL_FOLDER);
        if (is_made)
            og_send_notice(OG_NOTICE_OPENED, og_own_folder());
        state = is_made ? RECORDING : STOPPED;
    }
    pthread_mutex_unlock(&opening);
}

bool og_is_recording(void)
{
    /* Each thread takes the lock once: a program's ThreadSanitizer cannot see our atomics. */
    static OG_THREAD_LOCAL bool has_taken_lock;
    if (state == UNOPENED || !has_taken_lock)
        og_on_own_stack(open_journal, NULL);
    has_taken_lock = true;
    return state == RECORDING;
}

bool og_has_open_journal(void)
{
    return state == RECORDING;
}

static void write_ending(og_ending ending, uint64_t cause, uint64_t time)
{
    head->end_time = htole64(time);
    head->cause = htole64(cause);
    head->ending = htole64(ending);
}

static void report_stop(void *unused)
{
    (void)unused;
    if (og_has_mailbox())
        return;
    if (le64toh(head->ending) == OG_LIMIT_REACHED)
        og_tell_user(OG_NOTICE_WARNS,
                     "the recording of %s ends here, at its limit; " OG_MAX_SIZE_VARIABLE
                     " sets that",
                     program_invocation_short_name);
    else if (le64toh(head->ending) == OG_WRITING_FAILED)
        og_tell_user(OG_NOTICE_WARNS, "the recording of %s ends here: cannot write into %s: %s",
                     program_invocation_short_name, og_own_folder(),
                     strerror((int)le64toh(head->cause)));
}

static bool stop(og_ending ending, uint64_t cause)
{
    /* Taken first: from the next line on, other threads may drop entries. */
    const uint64_t time = og_now();
    if (atomic_exchange(&state, STOPPED) != RECORDING)
        return false;
    write_ending(ending, cause, time);
    og_on_own_stack(report_stop, NULL);
    return true;
}

bool og_stop_recording(og_ending ending, int cause)
{
    return stop(ending, (uint64_t)cause);
}

void og_stop_at_limit(void)
{
    stop(OG_LIMIT_REACHED, og_max_size());
}

void og_end_earlier(uint64_t time)
{
    if (time < le64toh(head->end_time))
        head->end_time = htole64(time);
}

/* The child of a vfork shares this memory, but is another process. */
static bool is_own_journal(void)
{
    return head && le64toh(head->pid) == (uint64_t)getpid();
}

void og_note_ending(og_ending ending)
{
    if (state == RECORDING && is_own_journal())
        write_ending(ending, 0, og_now());
}

void og_note_discarded_tasks(void)
{
    if (head)
        head->discards_tasks = htole64(1);
}

void og_note_gap(const char *what)
{
    char entry[sizeof gaps];
    (void)snprintf(entry, sizeof entry, ", %s,", what);
    pthread_mutex_lock(&noting_gap);
    char list[sizeof gaps + sizeof ", ,"];
    (void)snprintf(list, sizeof list, ", %s,", gaps);
    const size_t length = strlen(gaps);
    if (!strstr(list, entry) && length + strlen(entry) < sizeof gaps)
        (void)snprintf(gaps + length, sizeof gaps - length, "%s%s", length ? ", " : "", what);
    publish_gaps();
    pthread_mutex_unlock(&noting_gap);
}

void og_note_runtime(void)
{
    if (og_is_recording())
        head->is_plain = 0;
}

void og_note_mpi(void)
{
    if (head)
        head->mpi_use = htole64(OG_MPI_STARTED);
}

void og_note_rank(uint32_t rank, uint32_t size)
{
    if (!head)
        return;
    /* Each process that starts MPI by itself is a launch of its own. */
    if (size > 1)
        og_name_launch(head->launch, sizeof head->launch);
    else
        og_name_uniquely(head->launch, sizeof head->launch);
    if (size > 1 || og_launcher_rank())
        og_rename_folder(rank);
    head->rank = htole64(rank);
    head->world_size = htole64(size);
}

void og_count_thread_files(unsigned files, int64_t bytes)
{
    add_to(&head->thread_files, files);
    add_to(&head->thread_bytes, (uint64_t)bytes);
}

void og_count_site(void)
{
    add_to(&head->site_count, 1);
}

/* Finishing may take minutes, in which the process must still take its signals. */
static void finish(void *signals)
{
    if (og_has_mailbox())
        return;
    state = STOPPED;
    og_leave_account_open();
    munmap(lock_holder, sizeof *head);
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, signals, &blocked);
    og_run_finisher(og_own_folder());
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

void og_close_journal(void)
{
    og_note_ending(OG_EXITED);
    if (!is_own_journal())
        return;
    sigset_t signals;
    pthread_sigmask(SIG_SETMASK, NULL, &signals);
    og_on_own_stack(finish, &signals);
}

void og_forget_journal(bool is_in_construct)
{
    has_inherited_tasks |= is_in_construct;
    pthread_mutex_init(&opening, NULL);
    pthread_mutex_init(&noting_gap, NULL);
    head = NULL;
    start_time = og_now();
    state = UNOPENED;
}
