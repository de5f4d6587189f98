#include "record/sampling/sampler.h"

#include "journal/environment.h"
#include "journal/sample_rate.h"
#include "record/core/notices.h"
#include "record/core/own_memory.h"
#include "record/core/symbols.h"
#include "record/processes/libc.h"
#include "record/processes/origin.h"
#include "record/sampling/other_signals.h"
#include "record/sampling/sample_file.h"
#include "record/sampling/timer_signal.h"
#include "record/sampling/unwind.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

enum {
    GUARD_BYTES = 4096,
    /* The program's handlers run here too, if they ask for an alternate stack and it has none. */
    SIGNAL_STACK_BYTES = 256 * 1024,
    MIN_SIGNAL_FRAME_BYTES = 3584,
    HANDLER_BYTES = 4096,
    MAX_UNWOUND_FRAMES = 4096,
    EACH_TICK_NS = 50000,
    FIRST_SAMPLE_NS = 200000, /* so that short threads are sampled too */
    MAX_SAMPLERS = 2048       /* each takes three of the 65,530 mappings that a process may have */
};

typedef struct og_sampler {
    char guard[GUARD_BYTES];
    char signal_stack[SIGNAL_STACK_BYTES];
    og_timer_owner owner;
    int timer;
    pid_t thread_id;
    bool may_run;
    uint64_t cpu_ns, kernel_ns; /* of the thread, at its last signal */
    og_sample_file file;
    const void *frames[MAX_UNWOUND_FRAMES];
} og_sampler;

static long period_ns; /* 0 if nothing is sampled */
static atomic_uint sampler_count;
static OG_THREAD_LOCAL og_sampler *own;

OG_THREAD_LOCAL bool og_is_sampling_paused, og_has_polled;

/* Samples wait in memory until the journal is open, and cannot be handed to the next image. The
 * first thread to get a state is nearly always the main one. */
static void save_samples(og_sampler *self)
{
    if (self->file.is_on_disk || !og_has_open_journal())
        return;
    if (og_own_state)
        og_move_samples_to_disk(&self->file, og_own_state->number);
    else if (!og_newest_thread() && !og_has_just_started())
        og_move_samples_to_disk(&self->file, 0);
}

/* Whether the tick has found the thread in the kernel. */
static bool was_in_kernel(og_sampler *self, const ucontext_t *interrupted)
{
    const uint64_t last_ns = self->kernel_ns;
    self->kernel_ns = og_kernel_time();
    return self->kernel_ns > last_ns && og_may_return_from_kernel(interrupted);
}

static void add_sample(og_sampler *self, const ucontext_t *interrupted, uint64_t cpu_ns)
{
    const bool is_open = og_has_open_journal();
    if (is_open ? og_is_daemon() : self->file.is_on_disk)
        return;
    og_stack_sample sample = {og_now(), cpu_ns, self->frames,
                              .is_in_kernel = was_in_kernel(self, interrupted),
                              .has_polled = og_has_polled};
    const size_t count = og_unwind_interrupted(interrupted, self->frames, MAX_UNWOUND_FRAMES);
    sample.count = og_fold_recursion(self->frames, count);
    save_samples(self);
    og_write_sample(&self->file, &sample);
    if (is_open)
        og_note_alive_time(sample.time);
}

static void give_way_to_profiler(og_sampler *self)
{
    const og_thread_state *newest = og_newest_thread();
    if (!(newest && newest->older) && !og_has_started_mpi())
        return;
    const og_profiler profiler = og_find_profiler();
    if (profiler == OG_COUNTING_PROFILER) {
        og_let_sigprof_go_first();
    } else if (profiler == OG_LOOKING_PROFILER) {
        self->may_run = false;
        og_set_timer(self->timer, 0, 0);
        og_note_unsampled("runs a profiling timer of its own, which samples would disturb");
    }
}

/* Time inside the recorder is no function's, and the recorder may hold its locks there. */
static void take_sample(const ucontext_t *interrupted)
{
    og_sampler *self = own;
    if (!self)
        return;
    if (og_own_state)
        og_own_state->polls.gap.has_sample = true;
    const uint64_t last_ns = self->cpu_ns;
    self->cpu_ns = og_cpu_time();
    if (og_has_windows && og_period_at(og_now()).is_pause) {
        self->kernel_ns = og_kernel_time();
    } else if (!og_busy_depth && !og_unloading_threads && self->cpu_ns > last_ns) {
        og_begin_busy();
        add_sample(self, interrupted, self->cpu_ns - last_ns);
        give_way_to_profiler(self);
        og_end_busy();
    } else if (og_busy_depth && !og_has_polled) {
        self->file.recorder_ns += og_saturating_sub(self->cpu_ns, last_ns);
    }
    og_has_polled = false;
}

/* NULL if there is none. A sanitizer unmaps the alternate stack of a thread that ends. A wait of
 * io_uring runs the kernel's pending work, in which the timer would fire. */
static const char *find_obstacle(void)
{
    if (!og_is_preloaded())
        return "has the recorder only as a tool of OpenMP, and not by LD_PRELOAD";
    if (og_module_defining("__sanitizer_print_stack_trace").end)
        return "has a sanitizer";
    if (og_module_defining("io_uring_queue_init").end)
        return "uses liburing, whose waits a sample could interrupt";
    return NULL;
}

static int choose_rate(void)
{
    const char *text = og_variable(OG_SAMPLE_RATE_VARIABLE);
    const int rate = og_parse_sample_rate(text);
    if (*text && rate < 0)
        og_tell_user(OG_NOTICE_WARNS,
                     OG_SAMPLE_RATE_VARIABLE " is ignored: it takes a whole number from 0 to %d",
                     OG_MAX_SAMPLE_RATE);
    if (rate >= 0)
        return rate;
    if (!og_default_sample_rate())
        og_note_unsampled("ran on a Linux before 5.10, where a sample can cause EINTR; "
                          "--sample-rate 250 takes that risk");
    return og_default_sample_rate();
}

/* A timer fires only at a tick. With a period as long as a tick, it would miss a third of them in a
 * thread that often sleeps. */
static long period_of(int rate)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    const long wanted_ns = 1000000000 / rate;
    return wanted_ns < tick.tv_nsec * 3 / 2 ? EACH_TICK_NS : wanted_ns;
}

static void prepare(void)
{
    static atomic_bool is_prepared;
    if (atomic_exchange(&is_prepared, true))
        return;
    const int rate = choose_rate();
    if (!rate)
        return;
    const char *obstacle = find_obstacle();
    if (obstacle)
        og_note_unsampled(obstacle);
    else if (og_handle_timer_signal(take_sample))
        period_ns = period_of(rate);
    else
        og_note_unsampled("ran on a system that is not x86-64, or that refuses a signal handler");
}

static bool change_signal_stack(const stack_t *wanted, stack_t *old)
{
    return syscall(SYS_sigaltstack, wanted, old) == 0;
}

/* The thread's own stack may be too small for a signal's frame. An alternate stack of the program's
 * must have room for a sample in the middle of one of its handlers. */
static bool provide_signal_stack(og_sampler *self)
{
    stack_t present;
    if (!change_signal_stack(NULL, &present))
        return false;
    const size_t frame_bytes = OG_MAX(getauxval(AT_MINSIGSTKSZ), (size_t)MIN_SIGNAL_FRAME_BYTES);
    if (!(present.ss_flags & SS_DISABLE))
        return present.ss_size >= 2 * frame_bytes + HANDLER_BYTES;
    return change_signal_stack(
        &(stack_t){.ss_sp = self->signal_stack, .ss_size = sizeof self->signal_stack}, NULL);
}

static void set_timer_anew(og_sampler *self)
{
    self->cpu_ns = og_cpu_time();
    self->may_run = provide_signal_stack(self);
    if (self->may_run)
        og_set_timer(self->timer, FIRST_SAMPLE_NS, period_ns);
    else
        og_note_unsampled("has an alternate signal stack that is too small for a sample");
}

/* NULL if there are too many, or memory has run out. */
static og_sampler *new_sampler(void)
{
    og_sampler *made = sampler_count++ < MAX_SAMPLERS ? og_own_alloc(sizeof *made) : NULL;
    if (made)
        mprotect(made->guard, sizeof made->guard, PROT_NONE);
    return made;
}

static void start(og_sampler *self)
{
    own = NULL;
    if (self)
        self->timer = og_create_timer(&self->owner);
    if (!self || self->timer < 0) {
        og_note_unsampled("has more threads than could get a timer");
        return;
    }
    self->thread_id = og_thread_id();
    self->kernel_ns = 0;
    own = self;
    set_timer_anew(self);
}

static void start_first_thread(void *unused)
{
    (void)unused;
    prepare();
    if (og_own_state)
        og_sample_thread(og_own_state);
    else if (period_ns)
        start(new_sampler());
}

void og_start_sampling(void)
{
    og_on_own_stack(start_first_thread, NULL);
}

/* The child has its parent's alternate stack, and no timer. */
void og_restart_sampling(void)
{
    if (own)
        og_forget_samples(&own->file);
    if (period_ns)
        start(own ? own : new_sampler());
}

/* A library's constructor may start threads before the recorder's has run. */
void og_sample_thread(og_thread_state *thread)
{
    prepare();
    if (!period_ns)
        return;
    if (!own)
        start(thread->sampler ? thread->sampler : new_sampler());
    if (!own)
        return;
    thread->sampler = own;
    if (own->file.is_on_disk && own->file.thread != thread->number)
        og_remove_samples(&own->file);
    if (own->file.written)
        save_samples(own);
}

/* The next thread of this state takes the alternate stack over. */
void og_stop_sampling_thread(void)
{
    og_sampler *self = own;
    if (!self)
        return;
    own = NULL;
    og_delete_timer(self->timer);
    stack_t present;
    if (change_signal_stack(NULL, &present) && present.ss_sp == self->signal_stack)
        change_signal_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

/* NULL in the child of a vfork or a bare clone, which has its parent's sampler and no timer. */
static og_sampler *sampler_with_timer(void)
{
    return own && own->thread_id == og_thread_id() ? own : NULL;
}

const sigset_t *og_pause_sampling_for(const sigset_t *mask)
{
    const og_sampler *self = mask ? sampler_with_timer() : NULL;
    if (self) {
        og_set_timer(self->timer, 0, 0);
        og_is_sampling_paused = true;
    }
    return mask;
}

void og_resume_sampling(void)
{
    const og_sampler *self = sampler_with_timer();
    og_is_sampling_paused = false;
    if (self && self->may_run)
        og_set_timer(self->timer, OG_MAX(period_ns - (long)(og_cpu_time() - self->cpu_ns), 1L),
                     period_ns);
}

OG_TYPED_WRAPPER(int, sigaltstack, const stack_t *wanted, stack_t *old)
{
    og_sampler *self = wanted ? sampler_with_timer() : NULL;
    if (!self)
        return OG_NEXT(sigaltstack)(wanted, old);
    og_set_timer(self->timer, 0, 0);
    const int result = OG_NEXT(sigaltstack)(wanted, old);
    const int error = errno;
    set_timer_anew(self);
    errno = error;
    return result;
}
