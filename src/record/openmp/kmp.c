/* Wrappers of the calls that clang makes. OMPT gives only a return address, which is unreliable in
 * optimised code. The calls themselves pass a file, a function and a line. */
#include "record/openmp/kmp.h"

#include "record/openmp/schedules.h"

#include <alloca.h>

enum {
    SOFT_PAUSE = 1,
    HARD_PAUSE = 2,
    FEW_SHARED = 8
};

static const void *body_of(og_word task)
{
    return ((const og_kmp_task *)task)->body;
}

#define HINT(name, kind)                                                                           \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_CLANG, kind, .source = og_source_of(a));                             \
        return og_forward_with_tasks(&in, OG_WORDS);                                               \
    }

/* An untied task also makes this call to suspend itself, and then creates nothing. */
static og_word create_task(const og_wrapped_call *in, const og_word *words)
{
    og_last_creating_call = NULL;
    const og_word result = og_forward_with_tasks(in, words);
    if (og_last_creating_call == in && og_own_state)
        og_end_creation(og_own_state, in);
    return result;
}

#define HINT_TASK(name, forward, is_undeferred, list)                                              \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_CLANG, OG_SITE_TASK, .source = og_source_of(a), .body = body_of(c)); \
        if (is_undeferred)                                                                         \
            in.deferral = OG_PROGRAM_SAYS_UNDEFERRED;                                              \
        in.clauses = (const void *)(list);                                                         \
        return forward(&in, OG_WORDS);                                                             \
    }

#define HINT_SCHEDULE(name, chunk)                                                                 \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_CLANG, OG_SITE_LOOP, .source = og_source_of(a));                     \
        in.schedule = og_schedule_of_clang(&in, (int32_t)c, chunk);                                \
        return og_forward_with_tasks(&in, OG_WORDS);                                               \
    }

#define HINT_LOOP(suffix, type)                                                                    \
    HINT_SCHEDULE(__kmpc_for_static_init_##suffix, (type)i)                                        \
    HINT_SCHEDULE(__kmpc_dist_for_static_init_##suffix, (type)j)                                   \
    HINT_SCHEDULE(__kmpc_dispatch_init_##suffix, (type)g)                                          \
    HINT_SCHEDULE(__kmpc_dist_dispatch_init_##suffix, (type)h)

HINT_TASK(__kmpc_omp_task, create_task, false, NULL)
HINT_TASK(__kmpc_omp_task_with_deps, create_task, false, e)
HINT_TASK(__kmpc_omp_task_begin_if0, og_forward_with_tasks, true, NULL)
HINT_TASK(__kmpc_taskloop, og_forward_with_tasks, !(int)d, NULL)
HINT_TASK(__kmpc_taskloop_5, og_forward_with_tasks, !(int)d, NULL)
HINT(__kmpc_omp_taskwait, OG_SITE_TASKWAIT)
HINT(__kmpc_taskgroup, OG_SITE_TASKGROUP)
HINT(__kmpc_end_taskgroup, OG_SITE_TASKGROUP_WAIT)
HINT(__kmpc_serialized_parallel, OG_SITE_PARALLEL)
HINT(__kmpc_barrier, OG_SITE_BARRIER)
HINT(__kmpc_cancel_barrier, OG_SITE_BARRIER)
HINT(__kmpc_copyprivate, OG_SITE_BARRIER)
HINT(__kmpc_reduce, OG_SITE_RUNTIME_WAIT)
HINT(__kmpc_end_reduce, OG_SITE_RUNTIME_WAIT)
HINT(__kmpc_reduce_nowait, OG_SITE_RUNTIME_WAIT)
HINT_LOOP(4, int32_t)
HINT_LOOP(4u, int32_t)
HINT_LOOP(8, int64_t)
HINT_LOOP(8u, int64_t)

/* libomp 14 to 19 overruns an array when it reports a mutexinoutset clause of a wait to a tool. So
 * the clause is changed to inout, which is how libomp treats it there anyway. */
static og_word wait_for_dependences(og_wrapped_call *in, const og_word *words)
{
    og_kmp_clause *clauses = (og_kmp_clause *)words[3];
    for (int32_t i = 0; i < (int32_t)words[2]; i++)
        if (clauses[i].type == OG_KMP_MUTEXINOUTSET)
            clauses[i].type = OG_KMP_INOUT;
    in->clauses = clauses;
    return og_forward(in, words);
}

#define HINT_WAIT(name)                                                                            \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_CLANG, OG_SITE_TASKWAIT_DEPEND, .source = og_source_of(a));          \
        return wait_for_dependences(&in, OG_WORDS);                                                \
    }

HINT_WAIT(__kmpc_omp_wait_deps)
HINT_WAIT(__kmpc_omp_taskwait_deps_51)

/* A region's body, with the variables that it shares. */
typedef struct {
    int (*invoke)(const void *body, int32_t thread_number, int32_t member, int32_t count,
                  og_word *shared, void **frame);
    const void *body;
    int32_t count;
    og_word *shared;
} region;

OG_ENTRY_POINT(__kmp_invoke_microtask);

static void run_region(const int32_t *thread_number, const int32_t *member, const region *self)
{
    void *frame = NULL;
    self->invoke(self->body, *thread_number, *member, self->count, self->shared, &frame);
}

/* C cannot forward a variable argument list. A short list is padded to a fixed length. A long one
 * is passed as one argument, which libomp's own routine for such calls unpacks. */
static void fork_team(const og_wrapped_call *in, og_word ident, int32_t count, va_list rest)
{
    void (*const real)(og_word, int32_t, const void *, ...) = (__typeof__(real))in->real;
    og_word few[FEW_SHARED] = {0};
    og_word *allocated = count > FEW_SHARED ? malloc((size_t)count * sizeof *few) : NULL;
    og_word *shared = count > FEW_SHARED ? allocated : few;
    if (!shared)
        shared = alloca((size_t)count * sizeof *few);
    for (int32_t i = 0; i < count; i++)
        shared[i] = va_arg(rest, og_word);
    const og_function invoke = og_function_named(in->runtime, &name_of___kmp_invoke_microtask);
    if (count <= FEW_SHARED)
        real(ident, count, in->call.body, few[0], few[1], few[2], few[3], few[4], few[5], few[6],
             few[7]);
    else
        real(ident, 1, run_region,
             &(region){(__typeof__(((region *)NULL)->invoke))invoke, in->call.body, count, shared});
    free(allocated);
}

#define HINT_FORK(name)                                                                            \
    OG_WRAPPER(void, name, og_word ident, int32_t count, const void *body, ...)                    \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_CLANG, OG_SITE_PARALLEL, .source = og_source_of(ident),              \
                .body = body);                                                                     \
        va_list shared;                                                                            \
        va_start(shared, body);                                                                    \
        fork_team(&in, ident, count, shared);                                                      \
        va_end(shared);                                                                            \
    }

HINT_FORK(__kmpc_fork_call)
HINT_FORK(__kmpc_fork_teams)

OG_WRAPPER(og_word, __kmpc_fork_call_if, OG_WORD_PARAMETERS)
{
    OG_WRAP(__kmpc_fork_call_if, OG_FROM_CLANG, OG_SITE_PARALLEL, .source = og_source_of(a),
            .body = (const void *)c);
    return og_forward(&in, OG_WORDS);
}

/* OMPT reports this wait only once it is over. */
OG_WRAPPER(og_word, __kmpc_doacross_wait, OG_WORD_PARAMETERS)
{
    OG_WRAP(__kmpc_doacross_wait, OG_FROM_CLANG, OG_SITE_ORDERED, .source = og_source_of(a));
    og_thread_state *thread = og_own_state;
    if (thread)
        og_wait_for_lock(thread, og_number_construct(thread, in.call), og_ordered_lock(thread));
    og_forward(&in, OG_WORDS);
    if (thread)
        og_leave(thread, og_event_time(), false);
    return 0;
}

/* A hard pause becomes a soft one, because libomp calls no tool after a hard pause. OpenMP promises
 * nothing for a hard pause that a soft one does not keep. */
#define SOFTEN_PAUSE(name)                                                                         \
    OG_WRAPPER(int, name, int kind, int device)                                                    \
    {                                                                                              \
        OG_WRAP(name, OG_FROM_CLANG, OG_SITE_RUNTIME_WAIT);                                        \
        if (kind == HARD_PAUSE && in.runtime->reports_locks)                                       \
            kind = SOFT_PAUSE;                                                                     \
        return OG_REAL(name)(kind, device);                                                        \
    }

SOFTEN_PAUSE(omp_pause_resource)
SOFTEN_PAUSE(omp_pause_resource_all)
