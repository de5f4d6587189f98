/* The calls in which a thread sleeps, or blocks on a descriptor. While the process has children,
 * some of them may be waits for those. All help to tell how long it has waited for pipes.
 *
 * Programs make these calls by the million, so the usual path only reads the kernel's coarse clock
 * twice. A call is charged the ticks that fall into it, which is right on average. */
#include "journal/environment.h"
#include "record/processes/children.h"
#include "record/processes/libc.h"
#include "record/processes/pipes.h"
#include "record/processes/reap.h"
#include "record/sampling/sampler.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* What a call blocks on, if that is not one descriptor. */
enum {
    NO_FILE = -1,
    SEVERAL_FILES = -2
};

static OG_INLINE uint64_t read_clock_for(int file)
{
    return og_read_clock(file == NO_FILE ? CLOCK_MONOTONIC : CLOCK_MONOTONIC_COARSE);
}

static void note_sleep(int file, uint64_t ns)
{
    if (og_busy_depth || !og_has_open_journal())
        return;
    if (file == SEVERAL_FILES || (file != NO_FILE && og_is_pipe_or_socket(file)))
        og_note_pipe_sleep(ns);
    else
        og_note_explained_sleep(ns);
}

static OG_INLINE void end_timing(int file, uint64_t start)
{
    const uint64_t end = read_clock_for(file);
    if (end != start)
        note_sleep(file, end - start);
}

static OG_INLINE void end_pause(void)
{
    if (og_is_sampling_paused)
        og_resume_sampling();
}

/* Between two polls of MPI, a sleep is waiting and I/O is work. The second takes what the first has
 * returned. */
static OG_INLINE uint64_t begin_call_in_gap(int file)
{
    og_thread_state *thread = og_own_state;
    if (!thread || !thread->polls.gap.is_open || og_busy_depth)
        return 0;
    thread->polls.gap.has_io |= file != NO_FILE;
    return file == NO_FILE ? og_cpu_time() : 0;
}

static OG_INLINE void end_call_in_gap(uint64_t cpu)
{
    if (cpu && og_own_state)
        og_own_state->polls.gap.cpu_in_sleeps += og_cpu_time() - cpu;
}

#define BLOCKING(type, name, descriptor, may_await_child, sleeps, arguments, ...)                  \
    OG_TYPED_WRAPPER(type, name, __VA_ARGS__)                                                      \
    {                                                                                              \
        const int blocked_on = (descriptor);                                                       \
        if (atomic_load_explicit(&og_may_have_children, memory_order_relaxed) &&                   \
            (may_await_child)) {                                                                   \
            og_child_wait wait = {OG_LIBC_CALL(name, OG_SITE_BLOCKING), .is_sleep = (sleeps),      \
                                  .file = blocked_on};                                             \
            if (og_begin_child_wait(&wait)) {                                                      \
                const type result = OG_NEXT(name) arguments;                                       \
                end_pause();                                                                       \
                og_end_child_wait(&wait, 0);                                                       \
                return result;                                                                     \
            }                                                                                      \
        }                                                                                          \
        const uint64_t cpu = begin_call_in_gap(blocked_on);                                        \
        const uint64_t start = read_clock_for(blocked_on);                                         \
        const type result = OG_NEXT(name) arguments;                                               \
        end_pause();                                                                               \
        end_timing(blocked_on, start);                                                             \
        end_call_in_gap(cpu);                                                                      \
        return result;                                                                             \
    }

#define AWAITING(type, name, file, ...) BLOCKING(type, name, file, true, false, __VA_ARGS__)
#define TRANSFER(type, name, file, ...) BLOCKING(type, name, file, false, false, __VA_ARGS__)
#define SLEEP(type, name, ...)                                                                     \
    BLOCKING(type, name, NO_FILE, og_take_failed_poll(), true, __VA_ARGS__)
#define POLLING(name, count, ...)                                                                  \
    BLOCKING(int, name, (count) ? SEVERAL_FILES : NO_FILE, true, !(count), __VA_ARGS__)

typedef const struct timespec *timeout;
typedef const sigset_t *signals;

AWAITING(int, sigsuspend, NO_FILE, (og_pause_sampling_for(mask)), signals mask)
AWAITING(int, pause, NO_FILE, (), void)
AWAITING(int, sigwait, NO_FILE, (set, number), signals set, int *number)
AWAITING(int, sigwaitinfo, NO_FILE, (set, about), signals set, siginfo_t *about)
AWAITING(int, sigtimedwait, NO_FILE, (set, about, limit), signals set, siginfo_t *about,
         timeout limit)

POLLING(poll, count, (files, count, limit), struct pollfd *files, nfds_t count, int limit)
POLLING(__poll_chk, count, (files, count, limit, room), struct pollfd *files, nfds_t count,
        int limit, size_t room)
POLLING(ppoll, count, (files, count, limit, og_pause_sampling_for(mask)), struct pollfd *files,
        nfds_t count, timeout limit, signals mask)
POLLING(__ppoll_chk, count, (files, count, limit, og_pause_sampling_for(mask), room),
        struct pollfd *files, nfds_t count, timeout limit, signals mask, size_t room)
POLLING(select, count, (count, in, out, other, limit), int count, fd_set *in, fd_set *out,
        fd_set *other, struct timeval *limit)
POLLING(pselect, count, (count, in, out, other, limit, og_pause_sampling_for(mask)), int count,
        fd_set *in, fd_set *out, fd_set *other, timeout limit, signals mask)
POLLING(epoll_wait, count, (set, events, count, limit), int set, struct epoll_event *events,
        int count, int limit)
POLLING(epoll_pwait, count, (set, events, count, limit, og_pause_sampling_for(mask)), int set,
        struct epoll_event *events, int count, int limit, signals mask)
POLLING(epoll_pwait2, count, (set, events, count, limit, og_pause_sampling_for(mask)), int set,
        struct epoll_event *events, int count, timeout limit, signals mask)

AWAITING(ssize_t, read, file, (file, bytes, count), int file, void *bytes, size_t count)
AWAITING(ssize_t, __read_chk, file, (file, bytes, count, room), int file, void *bytes, size_t count,
         size_t room)
AWAITING(ssize_t, readv, file, (file, parts, count), int file, const struct iovec *parts, int count)

TRANSFER(ssize_t, write, file, (file, bytes, count), int file, const void *bytes, size_t count)
TRANSFER(ssize_t, writev, file, (file, parts, count), int file, const struct iovec *parts,
         int count)
TRANSFER(ssize_t, splice, SEVERAL_FILES, (from, from_at, to, to_at, count, flags), int from,
         off64_t *from_at, int to, off64_t *to_at, size_t count, unsigned flags)
TRANSFER(ssize_t, recv, file, (file, bytes, count, flags), int file, void *bytes, size_t count,
         int flags)
TRANSFER(ssize_t, __recv_chk, file, (file, bytes, count, room, flags), int file, void *bytes,
         size_t count, size_t room, int flags)
TRANSFER(ssize_t, recvfrom, file, (file, bytes, count, flags, peer, length), int file, void *bytes,
         size_t count, int flags, struct sockaddr *peer, socklen_t *length)
TRANSFER(ssize_t, __recvfrom_chk, file, (file, bytes, count, room, flags, peer, length), int file,
         void *bytes, size_t count, size_t room, int flags, struct sockaddr *peer,
         socklen_t *length)
TRANSFER(ssize_t, recvmsg, file, (file, message, flags), int file, struct msghdr *message,
         int flags)
TRANSFER(ssize_t, send, file, (file, bytes, count, flags), int file, const void *bytes,
         size_t count, int flags)
TRANSFER(ssize_t, sendto, file, (file, bytes, count, flags, peer, length), int file,
         const void *bytes, size_t count, int flags, const struct sockaddr *peer, socklen_t length)
TRANSFER(ssize_t, sendmsg, file, (file, message, flags), int file, const struct msghdr *message,
         int flags)
TRANSFER(int, accept, file, (file, peer, length), int file, struct sockaddr *peer,
         socklen_t *length)
TRANSFER(int, accept4, file, (file, peer, length, flags), int file, struct sockaddr *peer,
         socklen_t *length, int flags)

SLEEP(int, nanosleep, (length, rest), timeout length, struct timespec *rest)
SLEEP(int, clock_nanosleep, (clock, flags, length, rest), clockid_t clock, int flags,
      timeout length, struct timespec *rest)
SLEEP(int, usleep, (length), useconds_t length)
SLEEP(unsigned, sleep, (length), unsigned length)
