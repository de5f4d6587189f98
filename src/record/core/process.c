#include "record/core/process.h"

#include "journal/environment.h"
#include "journal/record_format.h"
#include "record/core/disk_budget.h"
#include "record/core/finisher.h"
#include "record/core/folder.h"
#include "record/core/notices.h"
#include "record/core/symbols.h"
#include "record/core/window.h"
#include "record/processes/identity.h"
#include "record/processes/origin.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/mman.h>

enum {
    MAX_BYTES_OF_DAEMON = 16 << 20
};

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
static char run_folder[PATH_MAX];
static const char *handed_over = "";
static const char *_Atomic unsampled;
static bool is_prepared, is_followed, has_inherited_tasks, has_loaded_mpi;

/* A process in a pid namespace of its own may still see the /proc of `record`. */
static bool shares_pids_with_record(void)
{
    char own[24] = "";
    return readlink("/proc/self", own, sizeof own - 1) > 0 && strtol(own, NULL, 10) == getpid();
}

static bool can_be_followed(void)
{
    return og_has_mailbox() && shares_pids_with_record();
}

/* Before main, or else before the first call that is recorded. */
static void prepare(void)
{
    if (is_prepared)
        return;
    is_prepared = true;
    og_prepare_notices();
    is_followed = og_is_preloaded() && can_be_followed();
    if (is_followed)
        (void)snprintf(run_folder, sizeof run_folder, "%s", og_variable(OG_FOLDER_VARIABLE));
    handed_over = og_find_origin(is_followed);
    og_prepare_window(og_start_time());
    (void)snprintf(run, sizeof run, "%s", og_variable(OG_RUN_VARIABLE));
    if (!*run)
        og_name_run(run, sizeof run);
}

uint64_t og_start_time(void)
{
    return og_own_origin()->start_time;
}

uint64_t og_end_time(void)
{
    return le64toh(head->end_time);
}

bool og_is_followed(void)
{
    return is_followed;
}

bool og_has_started_mpi(void)
{
    return head && le64toh(head->mpi_use) == OG_MPI_STARTED;
}

bool og_follows_children(void)
{
    return is_followed && !og_has_started_mpi();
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

static void publish_unsampled(void)
{
    const char *reason = unsampled;
    if (head && reason)
        memcpy(head->unsampled, reason, strnlen(reason, sizeof head->unsampled - 1));
}

static void publish_gaps(void)
{
    if (head)
        memcpy(head->gaps, gaps, sizeof gaps);
    publish_unsampled();
}

/* Returns 0 or an errno. */
static int write_head(void)
{
    og_journal_head first = {OG_JOURNAL_MAGIC,
                             htole64(OG_RECORD_VERSION),
                             htole64(getpid()),
                             .start_time = htole64(og_start_time()),
                             .parent_pid = htole64(og_own_origin()->parent),
                             .birth_time = htole64(og_start_time()),
                             .record_pid = htole64(is_followed ? og_pid_of_record() : 0),
                             .is_plain = htole64(1),
                             .mpi_use = htole64(has_loaded_mpi ? OG_MPI_LOADED : OG_NO_MPI)};
    (void)snprintf(first.program, sizeof first.program, "%s", og_command_name());
    og_describe_surroundings(&first);
    og_describe_window(&first);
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

/* If it fails, it tells the user why. A process that may turn out to be plain does so with
 * OG_NOTICE_SKIPPED, and tries again when it has something to record. */
static bool make_journal(bool is_at_start)
{
    if (has_inherited_tasks) {
        if (!is_at_start)
            og_tell_user(OG_NOTICE_FAILED,
                         "a child of %s leaves no trace: it was forked inside a parallel region or "
                         "a task, and goes on with those",
                         og_command_name());
        return false;
    }
    const char *given = is_followed ? run_folder : og_variable(OG_FOLDER_VARIABLE);
    const char *folder = *given ? given : OG_USUAL_FOLDER;
    const bool takes_over = *handed_over;
    int error = og_claim_folder(folder, og_command_name(), handed_over);
    handed_over = "";
    const bool has_folder = !error;
    const bool has_room = has_folder && og_open_budget();
    if (has_room) {
        hold_lock();
        error = write_head();
    }
    if (has_room && !error) {
        og_send(&(og_notice){OG_NOTICE_OPENED, .numbers = {og_own_origin()->parent, takes_over},
                             .text = og_own_folder()});
        return true;
    }
    if (has_folder)
        og_remove_folder();
    if (error)
        og_tell_user(is_at_start ? OG_NOTICE_SKIPPED : OG_NOTICE_FAILED,
                     "%s leaves no trace: cannot write into %s: %s", og_command_name(), folder,
                     strerror(error));
    else
        og_tell_user(is_at_start ? OG_NOTICE_SKIPPED_AT_LIMIT : OG_NOTICE_LIMIT,
                     "%s leaves no trace: the recording in %s has reached its limit",
                     og_command_name(), folder);
    return false;
}

static void look_for_mpi(void)
{
    has_loaded_mpi = og_module_defining("PMPI_Init").end;
}

void og_start_journal(void)
{
    pthread_mutex_lock(&opening);
    prepare();
    if (is_followed && state == UNOPENED) {
        look_for_mpi();
        if (make_journal(true))
            state = RECORDING;
    }
    pthread_mutex_unlock(&opening);
}

static void open_journal(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&opening);
    if (state == UNOPENED) {
        prepare();
        look_for_mpi();
        state = make_journal(false) ? RECORDING : STOPPED;
    }
    pthread_mutex_unlock(&opening);
}

bool og_is_recording(void)
{
    if (state == UNOPENED)
        og_on_own_stack(open_journal, NULL);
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

/* A plain process that outlives `record` is a helper, whose streams are not to be disturbed. */
static bool is_left_to_others(void)
{
    return (is_followed && head->is_plain) || og_has_mailbox();
}

static void report_stop(void *unused)
{
    (void)unused;
    if (is_left_to_others())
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

void og_resume_recording(void)
{
    state = RECORDING;
}

void og_end_earlier(uint64_t time)
{
    if (time < le64toh(head->end_time))
        head->end_time = htole64(time);
}

bool og_owns_journal(void)
{
    return head && le64toh(head->pid) == (uint64_t)getpid();
}

void og_note_ending(og_ending ending)
{
    if (state == RECORDING && og_owns_journal())
        write_ending(ending, 0, og_now());
}

void og_note_discarded_tasks(void)
{
    if (head)
        head->discards_tasks = htole64(1);
}

void og_note_switch(void)
{
    if (head)
        head->has_switched = htole64(1);
}

void og_note_skipped_clause(void)
{
    if (head && !head->skips_clauses)
        head->skips_clauses = htole64(1);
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

void og_note_unsampled(const char *reason)
{
    const char *none = NULL;
    if (atomic_compare_exchange_strong(&unsampled, &none, reason))
        publish_unsampled();
}

static void name_for_runtime(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&opening);
    if (head->is_plain) {
        head->is_plain = 0;
        og_rename_folder(og_launcher_rank());
    }
    pthread_mutex_unlock(&opening);
}

void og_note_runtime(void)
{
    if (og_is_recording() && head->is_plain)
        og_on_own_stack(name_for_runtime, NULL);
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
    char number[16];
    (void)snprintf(number, sizeof number, "%u", rank);
    if (size > 1 || og_launcher_rank())
        og_rename_folder(number);
    head->rank = htole64(rank);
    head->world_size = htole64(size);
}

bool og_is_daemon(void)
{
    return head->is_plain && head->cutoff_time;
}

void og_count_thread_files(unsigned files, int64_t bytes)
{
    add_to(&head->thread_files, files);
    add_to(&head->thread_bytes, (uint64_t)bytes);
    /* Nobody will read what a daemon goes on to write, unless it soon uses OpenMP or MPI. */
    if (og_is_daemon() && le64toh(head->thread_bytes) > MAX_BYTES_OF_DAEMON)
        stop(OG_LIMIT_REACHED, MAX_BYTES_OF_DAEMON);
}

void og_note_entry_time(uint64_t time)
{
    if (og_has_open_journal())
        __atomic_store_n(&head->entry_time, htole64(time), __ATOMIC_RELAXED);
}

void og_note_cores(uint64_t count)
{
    if (og_has_open_journal() && count > le64toh(head->cores))
        head->cores = htole64(count);
}

void og_note_alive_time(uint64_t time)
{
    __atomic_store_n(&head->alive_time, htole64(time), __ATOMIC_RELAXED);
}

void og_count_site(void)
{
    add_to(&head->site_count, 1);
}

/* Finishing may take minutes, in which the process must still take its signals. */
static void finish(void *signals)
{
    if (is_left_to_others())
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
    if (!og_owns_journal())
        return;
    sigset_t signals;
    pthread_sigmask(SIG_SETMASK, NULL, &signals);
    og_on_own_stack(finish, &signals);
}

/* It must not ask the loader, whose lock another thread may have held at the fork. */
void og_restart_journal(bool is_in_construct)
{
    has_inherited_tasks |= is_in_construct;
    pthread_mutex_init(&opening, NULL);
    pthread_mutex_init(&noting_gap, NULL);
    og_forget_switcher();
    is_followed = og_follows_children() && can_be_followed();
    head = NULL;
    og_note_origin_of_fork();
    state = UNOPENED;
    if (is_followed && make_journal(true))
        state = RECORDING;
}
