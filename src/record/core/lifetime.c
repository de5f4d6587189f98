#include "record/core/lifetime.h"

#include "record/core/folder.h"
#include "record/core/modules.h"
#include "record/core/notices.h"
#include "record/processes/children.h"
#include "record/processes/libc.h"
#include "record/processes/origin.h"
#include "record/processes/pipes.h"
#include "record/sampling/sampler.h"
#include "record/threads/pthreads.h"

#include <errno.h>

static atomic_bool is_exiting;

void og_announce_fork(void)
{
    if (og_follows_children())
        og_post((og_notice){.kind = OG_NOTICE_FORKS});
}

static void prepare_fork(void)
{
    og_announce_fork();
    og_hold_modules();
}

static void start_child(void *data)
{
    const bool is_in_construct = *(const bool *)data;
    const bool is_announced = og_follows_children();
    og_forget_module_readers();
    og_forget_folder();
    og_forget_threads();
    og_forget_pthreads();
    og_forget_sites();
    og_restart_journal(is_in_construct);
    og_count_children_at_start();
    og_look_at_standard_streams();
    og_restart_sampling();
    if (is_announced)
        og_send(&(og_notice){.kind = OG_NOTICE_FORKED});
}

void og_start_child(void)
{
    const og_thread_state *thread = og_own_state;
    bool is_in_construct = thread && (thread->depth || thread->current != thread->implicit_task.id);
    og_on_own_stack(start_child, &is_in_construct);
}

void og_announce_program(const char *path, char *const *environment, uint64_t pid, uint64_t time)
{
    if (og_follows_children())
        og_post((og_notice){OG_NOTICE_RUNS, .time = time,
                            .numbers = {pid, !og_leads_to_mailbox(environment)}, .text = path});
}

/* A process without entries gets its first thread here, for the time that it has slept. */
static void write_last_entries(void)
{
    if (!og_owns_journal())
        return;
    const bool is_empty = og_has_open_journal() && !og_newest_thread();
    if (og_claim_thread())
        og_release_thread();
    og_write_deferred_reaps();
    og_write_all_lock_counts();
    og_sample_all_threads();
    /* It may have run out of descriptors, or given up its rights. It is whole all the same. */
    if (is_empty)
        og_resume_recording();
}

void og_note_exit(void)
{
    write_last_entries();
    og_note_ending(OG_EXITED);
}

static void announce_next_image(void *ending)
{
    if (!og_owns_journal())
        og_announce_vforked_successor();
    else if (*(const og_ending *)ending == OG_HANDED_OVER)
        og_hand_over(og_own_folder());
    else
        og_announce_successor(og_end_time());
}

/* An image that has done nothing, such as env or the child between fork and exec, is not worth an
 * archive. The next image stands for it. */
void og_before_exec(const char *path, char *const *environment)
{
    const int error = errno;
    const bool is_idle = og_is_followed() && !og_newest_thread() && og_has_just_started();
    og_ending ending = is_idle ? OG_HANDED_OVER : OG_REPLACED;
    if (!is_idle)
        write_last_entries();
    og_note_ending(ending);
    og_announce_program(path, environment, (uint64_t)getpid(), og_now());
    if (og_is_followed())
        og_on_own_stack(announce_next_image, &ending);
    errno = error;
}

int og_after_failed_exec(int result)
{
    og_note_ending(OG_NO_ENDING);
    if (og_is_followed())
        og_post((og_notice){.kind = OG_NOTICE_EXEC_FAILED});
    return result;
}

static void start_image(void *unused)
{
    (void)unused;
    og_start_journal();
    og_count_children_at_start();
    og_look_at_standard_streams();
}

__attribute__((constructor)) static void begin(void)
{
    og_on_own_stack(start_image, NULL);
    og_start_sampling();
    pthread_atfork(prepare_fork, og_release_modules, og_start_child);
    (void)at_quick_exit(og_note_exit);
}

static void begin_exit(void)
{
    is_exiting = true;
}

void og_watch_for_exit(void)
{
    (void)atexit(begin_exit);
}

bool og_is_exiting(void)
{
    return is_exiting;
}

__attribute__((destructor)) static void end(void)
{
    begin_exit();
    og_note_exit();
    og_close_journal();
}

/* It runs no destructor, and would otherwise look like a kill. */
OG_TYPED_WRAPPER(void, _exit, int status)
{
    og_note_exit();
    OG_NEXT(_exit)(status);
}

OG_TYPED_WRAPPER(void, _Exit, int status)
{
    og_note_exit();
    OG_NEXT(_Exit)(status);
}

OG_TYPED_WRAPPER(int, dlclose, void *handle)
{
    og_write_all_lock_counts();
    og_unloading_threads++;
    const int result = OG_NEXT(dlclose)(handle);
    og_note_unloading();
    og_unloading_threads--;
    return result;
}
