/* libgomp's parallel regions, teams and barriers. */
#include "record/openmp/gomp.h"
#include "record/openmp/schedules.h"
#include "record/openmp/team_size.h"

/* What the members of a team are given in place of the program's data. */
typedef struct {
    og_word reductions; /* libgomp expects them in the first word of the data */
    og_body body;
    void *data;
    const og_runtime *runtime;
    const og_thread_state *master;
    uint64_t team, iterations;
    og_schedule schedule;
    og_team_request request;
    uint32_t site, closing_site;
    uint32_t lone_closing_site;
    uint32_t loop_site; /* of a combined construct, or OG_NONE */
} region;

OG_ENTRY_POINT(omp_get_level);
OG_ENTRY_POINT(omp_get_num_threads);

static void run_body(const region *shared)
{
    const void *outer_body = og_running_body;
    og_running_body = shared->body;
    shared->body(shared->data);
    og_running_body = outer_body;
}

/* A worker never returns from the closing barrier to this function, so its implicit task is left
 * open. */
static void run_member(void *data)
{
    const region *shared = data;
    const unsigned size = (unsigned)OG_QUERY(shared->runtime, omp_get_num_threads);
    og_thread_state *thread = og_this_worker();
    if (thread)
        og_begin_implicit_task(thread, shared->team, shared->site, thread != shared->master);
    if (thread && thread == shared->master)
        og_note_team_size(thread, shared->request, size);
    if (thread && shared->loop_site != OG_NONE)
        og_begin_loop(thread, shared->loop_site, shared->iterations, shared->schedule);
    run_body(shared);
    if (!thread)
        return;
    /* The journal has no closing barrier for a team of one, whose tasks may still run here. */
    if (size == 1)
        og_enter(thread, og_event_time(), shared->lone_closing_site);
    else
        og_enter_barrier(thread, og_event_time(), shared->closing_site);
}

/* A site that lies within the region, and has its address. */
static uint32_t inner_site(const og_wrapped_call *in, uint32_t region_site, og_site_kind kind)
{
    og_call_site call = in->call;
    call.kind = kind;
    call.region = region_site + 1;
    return og_number_site(in->thread, &call);
}

static region describe(const og_wrapped_call *in, const og_word *words)
{
    const uint32_t site = og_site_as(in, OG_SITE_PARALLEL);
    return (region){.body = (og_body)words[0],
                    .data = (void *)words[1],
                    .runtime = in->runtime,
                    .master = in->thread,
                    .site = site,
                    .closing_site = inner_site(in, site, OG_SITE_IMPLICIT_BARRIER),
                    .lone_closing_site = inner_site(in, site, OG_SITE_RUNTIME_WAIT),
                    .loop_site = OG_NONE};
}

/* The arguments of each function that starts a team begin with the body, its data and the number of
 * threads. */
static og_word call_with(const og_wrapped_call *in, const og_word *words, og_body run,
                         region *shared)
{
    og_word own[OG_WORD_COUNT];
    memcpy(own, words, sizeof own);
    own[0] = (og_word)run;
    own[1] = (og_word)shared;
    shared->team = og_fork_team(in->thread, shared->site, (unsigned)words[2]);
    return og_forward(in, own);
}

static og_word run_region(const og_wrapped_call *in, const og_word *words, region *shared)
{
    shared->request = og_examine_request(in, (unsigned)words[2]);
    const og_word result = call_with(in, words, run_member, shared);
    og_end_implicit_task(in->thread);
    og_join_team(in->thread, shared->team);
    return result;
}

static og_word plain(const og_wrapped_call *in, const og_word *words)
{
    region shared = describe(in, words);
    return run_region(in, words, &shared);
}

static og_word with_reductions(const og_wrapped_call *in, const og_word *words)
{
    region shared = describe(in, words);
    shared.reductions = *(const og_word *)shared.data;
    return run_region(in, words, &shared);
}

static og_word with_loop(const og_wrapped_call *in, const og_word *words)
{
    region shared = describe(in, words);
    shared.loop_site = inner_site(in, shared.site, OG_SITE_LOOP);
    shared.iterations = og_count_iterations(true, (long)words[5] > 0, words[3], words[4], words[5]);
    shared.schedule = og_schedule_of_gcc(in, words + 6);
    return run_region(in, words, &shared);
}

static og_word with_sections(const og_wrapped_call *in, const og_word *words)
{
    region shared = describe(in, words);
    shared.loop_site = inner_site(in, shared.site, OG_SITE_SECTIONS);
    shared.iterations = (unsigned)words[3];
    return run_region(in, words, &shared);
}

/* libgomp runs the teams of a league one after another, though nothing makes one wait. */
static void run_team(void *data)
{
    const region *shared = data;
    og_thread_state *thread = og_this_thread();
    if (thread)
        og_begin_implicit_task(thread, shared->team, shared->site, false);
    run_body(shared);
    if (thread)
        og_end_implicit_task(thread);
}

static og_word league(const og_wrapped_call *in, const og_word *words)
{
    region shared = describe(in, words);
    call_with(in, words, run_team, &shared);
    og_join_team(in->thread, shared.team);
    return 0;
}

#define WRAP_REGION(name, record)                                                                  \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_GCC, OG_SITE_PARALLEL, .body = (const void *)a);                     \
        if (!in.thread)                                                                            \
            return og_forward(&in, OG_WORDS);                                                      \
        return record(&in, OG_WORDS);                                                              \
    }

WRAP_REGION(GOMP_parallel, plain)
WRAP_REGION(GOMP_parallel_reductions, with_reductions)
WRAP_REGION(GOMP_parallel_sections, with_sections)
WRAP_REGION(GOMP_parallel_loop_static, with_loop)
WRAP_REGION(GOMP_parallel_loop_dynamic, with_loop)
WRAP_REGION(GOMP_parallel_loop_guided, with_loop)
WRAP_REGION(GOMP_parallel_loop_runtime, with_loop)
WRAP_REGION(GOMP_parallel_loop_nonmonotonic_dynamic, with_loop)
WRAP_REGION(GOMP_parallel_loop_nonmonotonic_guided, with_loop)
WRAP_REGION(GOMP_parallel_loop_nonmonotonic_runtime, with_loop)
WRAP_REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime, with_loop)
WRAP_REGION(GOMP_teams_reg, league)

/* In a target region, the program loops over the teams itself, and calls libgomp before each. */
static og_word next_target_team(const og_wrapped_call *in, const og_word *words)
{
    static OG_THREAD_LOCAL uint32_t site;
    og_thread_state *thread = in->thread;
    const bool is_first = (uint8_t)words[3];
    const og_word has_more = og_forward(in, words);
    uint64_t team = thread->implicit_task.team;
    if (is_first) {
        site = og_site_as(in, OG_SITE_PARALLEL);
        team = og_fork_team(thread, site, (unsigned)words[0]);
    } else {
        og_end_implicit_task(thread);
    }
    if ((uint8_t)has_more)
        og_begin_implicit_task(thread, team, site, false);
    else
        og_join_team(thread, team);
    return has_more;
}

OG_WRAP_WORDS(GOMP_teams4, OG_FROM_GCC, OG_SITE_PARALLEL, next_target_team)

static og_word pass_barrier(const og_wrapped_call *in, const og_word *words, bool may_be_cancelled)
{
    /* In a target region or a league, a barrier binds to no team. */
    if (in->thread->depth && OG_QUERY(in->runtime, omp_get_level) == 0)
        return og_forward(in, words);
    const uint32_t site = og_number_construct(in->thread, in->call);
    og_enter_barrier(in->thread, og_event_time(), site);
    const og_word result = og_forward(in, words);
    og_leave(in->thread, og_event_time(), may_be_cancelled && (uint8_t)result);
    return result;
}

static og_word barrier(const og_wrapped_call *in, const og_word *words)
{
    return pass_barrier(in, words, false);
}

static og_word cancellable_barrier(const og_wrapped_call *in, const og_word *words)
{
    return pass_barrier(in, words, true);
}

OG_WRAP_WORDS(GOMP_barrier, OG_FROM_GCC, OG_SITE_BARRIER, barrier)
OG_WRAP_WORDS(GOMP_barrier_cancel, OG_FROM_GCC, OG_SITE_BARRIER, cancellable_barrier)
/* gcc's development branch calls these two. */
OG_WRAP_WORDS(GOMP_barrier_ext, OG_FROM_GCC, OG_SITE_BARRIER, barrier)
OG_WRAP_WORDS(GOMP_barrier_cancel_ext, OG_FROM_GCC, OG_SITE_BARRIER, cancellable_barrier)
OG_WRAP_WORDS(GOMP_loop_end, OG_FROM_GCC, OG_SITE_IMPLICIT_BARRIER, barrier)
OG_WRAP_WORDS(GOMP_loop_end_cancel, OG_FROM_GCC, OG_SITE_IMPLICIT_BARRIER, cancellable_barrier)
OG_WRAP_WORDS(GOMP_sections_end, OG_FROM_GCC, OG_SITE_IMPLICIT_BARRIER, barrier)
OG_WRAP_WORDS(GOMP_sections_end_cancel, OG_FROM_GCC, OG_SITE_IMPLICIT_BARRIER, cancellable_barrier)

/* No call marks the end of the construct. */
static og_word single(const og_wrapped_call *in, const og_word *words)
{
    og_note_single(in->thread, true);
    return og_forward(in, words);
}

OG_WRAP_WORDS(GOMP_single_start, OG_FROM_GCC, OG_SITE_RUNTIME_WAIT, single)

/* Each of these waits is next to a barrier of the program's. */
OG_WRAP_WORDS(GOMP_single_copy_start, OG_FROM_GCC, OG_SITE_RUNTIME_WAIT, og_record_wait)
OG_WRAP_WORDS(GOMP_single_copy_end, OG_FROM_GCC, OG_SITE_RUNTIME_WAIT, og_record_wait)
OG_WRAP_WORDS(GOMP_workshare_task_reduction_unregister, OG_FROM_GCC, OG_SITE_RUNTIME_WAIT,
              og_record_wait)
