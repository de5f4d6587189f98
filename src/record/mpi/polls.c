/* Programs poll by the million, also between short slices of real work. So the kernel is asked only
 * about gaps that are long enough to hold work. */
#include "record/mpi/polls.h"

#include "record/sampling/sampler.h"

enum {
    MAX_GAP_IN_SPIN_NS = 250,
    MAX_CPU_NS = 20000,
    MAX_CPU_OF_SAMPLE_NS = 200000,
    MAX_SLEEP_NS = 20000000,
    OVERSLEEP_NS = 1000000,
    MAX_AGE_OF_CPU_TIME_NS = MAX_CPU_NS / 2,
    /* A check takes some 20 µs, which a loop that sleeps can well afford. */
    IO_CHECK_PERIOD_NS = 5000000,
    MIN_SLEEPY_GAP_NS = 500000,
    LONG_WAIT_NS = 1000000,
};

/* OG_POLL_PLACE_COUNT if no poll has failed there of late. */
static unsigned number_of_place(const og_poll_loop *loop, const void *place)
{
    unsigned i = 0;
    while (i < OG_POLL_PLACE_COUNT && loop->places[i] != place)
        i++;
    return i;
}

static bool is_known_place(const og_poll_loop *loop, const void *place)
{
    return number_of_place(loop, place) < OG_POLL_PLACE_COUNT;
}

static void count_io_calls(void *count)
{
    *(uint64_t *)count = og_count_io_calls();
}

static void read_times(void *times)
{
    og_read_thread_times(0, times);
}

/* The thread may have lacked a core for much of the gap. */
static bool has_slept_briefly(const og_thread_state *thread, uint64_t gap)
{
    if (gap <= MAX_SLEEP_NS + OVERSLEEP_NS)
        return true;
    og_thread_times now = {0};
    og_on_own_stack(read_times, &now);
    return gap <= MAX_SLEEP_NS + OVERSLEEP_NS +
                      og_saturating_sub(now.preempted, thread->sampled.preempted);
}

/* Taking a sample needs more CPU time than a gap may have. In a loop that waits, that would make
 * work of just the gaps that are sampled. */
static bool has_used_little_cpu(const og_poll_loop *loop, uint64_t gap)
{
    const uint64_t before_gap = loop->gap_start - loop->cpu_read_at;
    const uint64_t most =
        loop->gap.has_sample && loop->was_waiting ? MAX_CPU_OF_SAMPLE_NS : MAX_CPU_NS;
    return gap < most || og_cpu_time() - loop->cpu < before_gap + loop->gap.cpu_in_sleeps + most;
}

static bool has_done_io(og_poll_loop *loop)
{
    if (loop->is_io_counted) {
        uint64_t count = 0;
        og_on_own_stack(count_io_calls, &count);
        loop->does_io = count > loop->io_calls + 1; /* the first reading is one */
    }
    return loop->does_io || loop->gap.has_io;
}

static bool is_gap_idle(const og_mpi_call *call)
{
    og_poll_loop *loop = &call->thread->polls;
    const bool follows_poll =
        loop->gap.is_open && !call->is_skipped && call->thread->time == loop->left_at;
    const uint64_t gap = call->start - loop->gap_start;
    loop->gap.is_open = false;
    loop->idle_gap = 0;
    if (!follows_poll || (gap <= MAX_GAP_IN_SPIN_NS && !loop->gap.has_io))
        return follows_poll;
    if (!is_known_place(loop, call->origin.return_address) || !has_used_little_cpu(loop, gap))
        return false;
    loop->idle_gap = gap;
    return !has_done_io(loop) && has_slept_briefly(call->thread, gap);
}

bool og_has_only_waited(const og_mpi_call *call)
{
    return call->thread->polls.was_waiting = is_gap_idle(call);
}

/* The poll that succeeds belongs to the wait only if it comes from the same site. */
void og_enter_poll(const og_mpi_call *call, bool has_only_waited, bool has_failed)
{
    og_thread_state *thread = call->thread;
    const bool goes_on = has_only_waited && og_withdraw(thread, OG_ENTRY_LEAVE);
    /* Reading the stack would cost more than the poll. */
    if (goes_on && has_failed)
        return;
    const uint32_t site = og_number_construct(thread, call->origin);
    if (goes_on && site == thread->polls.site)
        return;
    if (goes_on)
        og_leave(thread, call->start, false);
    og_enter(thread, call->start, site);
    thread->polls.site = site;
    thread->polls.entered_at = call->start;
    thread->polls.noted_places = 0;
}

bool og_should_note_awaited(const og_mpi_call *call)
{
    og_poll_loop *loop = &call->thread->polls;
    if (call->is_skipped || call->start - loop->entered_at < LONG_WAIT_NS)
        return false;
    const unsigned bit = 1U << number_of_place(loop, call->origin.return_address);
    const bool is_new = !(loop->noted_places & bit);
    loop->noted_places |= bit;
    return is_new;
}

void og_leave_failed_poll(const og_mpi_call *call)
{
    og_thread_state *thread = call->thread;
    og_poll_loop *loop = &thread->polls;
    const uint64_t now = og_now();
    const bool is_slow = og_is_sample_due(thread, now) || !og_has_room(thread);
    if (!is_known_place(loop, call->origin.return_address))
        loop->places[loop->next_place++ % OG_POLL_PLACE_COUNT] = call->origin.return_address;
    og_leave_tentatively(thread, now);
    og_has_polled = true;
    loop->left_at = thread->time;
    loop->gap_start = now;
    loop->is_io_counted = loop->idle_gap >= MIN_SLEEPY_GAP_NS ||
                          (loop->idle_gap && now - loop->io_counted_at >= IO_CHECK_PERIOD_NS);
    if (loop->is_io_counted) {
        og_on_own_stack(count_io_calls, &loop->io_calls);
        loop->io_counted_at = now;
    }
    if (is_slow || loop->is_io_counted || now - loop->cpu_read_at > MAX_AGE_OF_CPU_TIME_NS) {
        loop->cpu = og_cpu_time();
        loop->gap_start = loop->cpu_read_at = og_now();
    }
    loop->gap = (og_poll_gap){.is_open = true};
}
