#include "record/processes/children.h"

#include "record/core/events.h"
#include "record/processes/pipes.h"
#include "record/threads/waits.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
    MIN_BLOCKED_NS = 100000,
    MAX_GAP_BETWEEN_SLEEPS_NS = 200000,
    MAX_DEFERRED = 12
};

/* Unlike pthread_cleanup_push, these run their routine on longjmp as well as on cancellation. */
void og_push_cleanup(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                     void *data) __asm__("_pthread_cleanup_push");
void og_pop_cleanup(struct _pthread_cleanup_buffer *buffer,
                    int runs) __asm__("_pthread_cleanup_pop");

atomic_bool og_may_have_children;

static atomic_uint unknown_count;
static OG_THREAD_LOCAL og_child_wait *innermost;
static OG_THREAD_LOCAL uint64_t end_of_last_sleep;
static OG_THREAD_LOCAL struct {
    const char *entry_point;
    const void *return_address;
    atomic_uint count;
    uint32_t children[MAX_DEFERRED];
} deferred;

/* Another thread may start a child meanwhile, so the flag is cleared before the kernel is asked. */
static void look_for_children(void)
{
    siginfo_t unused;
    og_may_have_children = false;
    if (og_follows_children() &&
        syscall(SYS_waitid, P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT, NULL) == 0)
        og_may_have_children = true;
}

void og_count_children_at_start(void)
{
    innermost = NULL;
    deferred.count = 0;
    look_for_children();
}

static og_thread_state *claim(void)
{
    return og_follows_children() ? og_claim_thread() : NULL;
}

static void write_wait(og_thread_state *thread, uint32_t site, uint64_t child)
{
    og_write_entry(thread, OG_ENTRY_WAIT, og_now(), site, child, 0);
}

static void write_poll(og_thread_state *thread, uint32_t site, uint64_t reaped)
{
    write_wait(thread, site, 0); /* whichever child a poll asks for, it takes the first that ends */
    og_write_entry(thread, OG_ENTRY_REAP, thread->time, reaped, 0, 0);
}

static void defer(const og_call_site *call, uint64_t reaped)
{
    const unsigned count = deferred.count;
    if (count == MAX_DEFERRED || reaped >= OG_UNKNOWN_PID)
        return;
    deferred.entry_point = call->entry_point;
    deferred.return_address = call->return_address;
    deferred.children[count] = (uint32_t)reaped;
    deferred.count = count + 1;
}

/* A handler may add to the list while it is written. */
static void write_deferred(og_thread_state *thread)
{
    for (unsigned count = deferred.count; count && !thread->is_in_wait;) {
        const uint32_t child = deferred.children[count - 1];
        if (!atomic_compare_exchange_strong(&deferred.count, &count, count - 1))
            continue;
        const og_call_site call = {OG_SITE_CHILD_WAIT, .entry_point = deferred.entry_point,
                                   .return_address = deferred.return_address};
        write_poll(thread, og_number_site(thread, &call), child);
        count = deferred.count;
    }
}

void og_write_deferred_reaps(void)
{
    og_thread_state *thread = deferred.count ? claim() : NULL;
    if (!thread)
        return;
    write_deferred(thread);
    og_release_thread();
}

og_spawning og_begin_spawning(const og_call_site *call)
{
    og_spawning self = {.thread = claim()};
    if (self.thread) {
        write_deferred(self.thread);
        self.site = og_number_call(self.thread, call);
    } else {
        og_begin_busy();
    }
    self.time = og_now();
    return self;
}

void og_end_spawning(const og_spawning *spawning, uint64_t child)
{
    if (child && og_follows_children())
        og_may_have_children = true;
    if (child && spawning->thread)
        og_write_late(spawning->thread, OG_ENTRY_SPAWN, spawning->time, spawning->site, child);
    og_end_busy();
    og_write_deferred_reaps();
}

uint64_t og_spawn_unknown_child(const og_call_site *call)
{
    const uint64_t child = OG_UNKNOWN_PID + unknown_count++;
    const og_spawning spawning = og_begin_spawning(call);
    og_end_spawning(&spawning, child);
    return child;
}

static bool is_written_at_once(const og_child_wait *wait)
{
    return wait->call.kind == OG_SITE_CHILD_WAIT;
}

/* The sleeps of a loop that does nothing but poll are one wait. */
static bool continues_last_sleep(og_thread_state *thread, const og_child_wait *wait)
{
    return wait->is_sleep && thread->time == end_of_last_sleep &&
           wait->since - end_of_last_sleep < MAX_GAP_BETWEEN_SLEEPS_NS &&
           og_withdraw(thread, OG_ENTRY_LEAVE);
}

/* That is never a wait for a child. */
static bool reads_disk(const og_child_wait *wait)
{
    struct stat status;
    return wait->file >= 0 && fstat(wait->file, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));
}

static void open_blocking(og_thread_state *thread, og_child_wait *wait)
{
    const int error = errno;
    wait->is_open = !wait->is_sleep && !reads_disk(wait);
    errno = error;
    if (!wait->is_open)
        return;
    const uint32_t site = og_number_call(thread, &wait->call);
    og_write_tentatively(thread, OG_ENTRY_WAIT, og_now(),
                         (const uint64_t[OG_MAX_ENTRY_FIELDS]){site});
}

static void close_blocking(og_thread_state *thread, og_child_wait *wait, uint64_t end)
{
    if (end - wait->since >= MIN_BLOCKED_NS || !og_withdraw(thread, OG_ENTRY_WAIT)) {
        og_note_explained_sleep(end - wait->since);
        og_leave(thread, end, false);
    }
    wait->is_open = false;
    wait->since = end;
}

/* Writes a blocking call up to now. Unless the call has
 * returned, this is not its stack. */
static void write_blocking(og_thread_state *thread, og_child_wait *wait, bool has_returned)
{
    const uint64_t end = og_now();
    if (wait->is_open)
        close_blocking(thread, wait, end);
    if (end - wait->since < MIN_BLOCKED_NS)
        return;
    og_note_explained_sleep(end - wait->since);
    if (reads_disk(wait))
        return;
    if (!continues_last_sleep(thread, wait)) {
        const uint32_t site = has_returned ? og_number_call(thread, &wait->call)
                                           : og_number_site(thread, &wait->call);
        og_write_late(thread, OG_ENTRY_WAIT, wait->since, site, 0);
    }
    if (wait->is_sleep) {
        og_leave_tentatively(thread, end);
        end_of_last_sleep = end;
    } else {
        og_leave(thread, end, false);
    }
    wait->since = end;
}

static void begin_written_wait(og_thread_state *thread, const og_child_wait *wait)
{
    write_wait(thread, wait->site, wait->child);
    thread->is_in_wait = true;
}

static void end_written_wait(og_thread_state *thread, uint64_t reaped)
{
    if (reaped)
        og_write_entry(thread, OG_ENTRY_REAP, og_now(), reaped, 0, 0);
    else
        og_leave(thread, og_now(), true);
    thread->is_in_wait = false;
}

/* A signal handler has reaped a child. The call that it has interrupted ends here, and begins anew.
 */
static void reap_within(og_thread_state *thread, og_child_wait *outer, const og_call_site *call,
                        uint64_t reaped)
{
    if (!is_written_at_once(outer)) {
        write_blocking(thread, outer, false);
        write_poll(thread, og_number_call(thread, call), reaped);
        outer->since = thread->time;
        return;
    }
    const bool is_awaited = !outer->child || outer->child == reaped;
    end_written_wait(thread, is_awaited ? reaped : 0);
    if (!is_awaited)
        write_poll(thread, og_number_call(thread, call), reaped);
    begin_written_wait(thread, outer);
}

static void reap_without_wait(const og_call_site *call, uint64_t reaped)
{
    og_thread_state *thread = claim();
    if (!thread) {
        if (og_busy_depth)
            defer(call, reaped);
        return;
    }
    if (innermost && (is_written_at_once(innermost) || !thread->is_in_wait))
        reap_within(thread, innermost, call, reaped);
    else if (thread->is_in_wait)
        defer(call, reaped);
    else
        write_poll(thread, og_number_call(thread, call), reaped);
    og_release_thread();
}

static void end_wait(og_child_wait *wait, bool has_returned, uint64_t reaped)
{
    /* After a fork in a signal handler, the child has written no beginning. */
    if (innermost != wait)
        return;
    const bool is_due =
        is_written_at_once(wait) || wait->is_open || og_now() - wait->since >= MIN_BLOCKED_NS;
    og_thread_state *thread = is_due ? og_claim_thread() : NULL;
    innermost = NULL;
    if (!thread)
        return;
    if (is_written_at_once(wait))
        end_written_wait(thread, reaped);
    else
        write_blocking(thread, wait, has_returned);
    og_release_thread();
}

static void abandon(void *wait)
{
    end_wait(wait, false, 0);
}

/* A call that a signal handler makes within another is part of that one. */
bool og_begin_child_wait(og_child_wait *wait)
{
    og_thread_state *thread = innermost || !og_may_have_children ? NULL : claim();
    if (!thread)
        return false;
    if (!thread->is_in_wait) {
        write_deferred(thread);
        if (is_written_at_once(wait)) {
            wait->site = og_number_call(thread, &wait->call);
            og_record_held_locks(thread);
            begin_written_wait(thread, wait);
        } else if (og_has_windows) {
            open_blocking(thread, wait);
        }
        wait->since = og_now();
        og_push_cleanup(&wait->cleanup, abandon, wait);
        innermost = wait;
    }
    og_release_thread();
    return wait->since;
}

void og_end_child_wait(og_child_wait *wait, uint64_t reaped)
{
    const int error = errno;
    if (wait->since) {
        end_wait(wait, true, reaped);
        og_pop_cleanup(&wait->cleanup, 0);
    } else if (reaped) {
        reap_without_wait(&wait->call, reaped);
    }
    og_write_deferred_reaps();
    /* A child that nobody has to reap, because SIGCHLD is ignored, is gone without a word. */
    if (reaped || (is_written_at_once(wait) && error == ECHILD))
        look_for_children();
    errno = error;
}
