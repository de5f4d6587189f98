/* Wrappers of the calls that clang makes. OMPT gives only a return address, which an optimiser
 * makes a poor name, while each call has its file, function and line. */
#include "record/kmp.h"

#include "record/wrapper.h"

enum {
    SOFT_PAUSE = 1,
    HARD_PAUSE = 2
};

/* NULL if the program was compiled without -g. */
static const char *source_of(og_word ident)
{
    static const char unknown[] = ";unknown;";
    const og_kmp_ident *place = (const og_kmp_ident *)ident;
    if (!place || !place->source || strncmp(place->source, unknown, sizeof unknown - 1) == 0)
        return NULL;
    return place->source;
}

static const void *body_of(og_word task)
{
    return ((const og_kmp_task *)task)->body;
}

#define HINT(name, kind)                                                                           \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_OF_CLANG, kind, .source = source_of(a));                                  \
        return og_forward(&in, OG_WORDS);                                                          \
    }

#define HINT_TASK(name, is_undeferred, list)                                                       \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, OG_OF_CLANG, OG_SITE_TASK, .source = source_of(a), .body = body_of(c));      \
        if (is_undeferred)                                                                         \
            in.deferral = OG_PROGRAM_SAYS_UNDEFERRED;                                              \
        in.clauses = (const void *)(list);                                                         \
        return og_forward(&in, OG_WORDS);                                                          \
    }

#define HINT_LOOP(type)                                                                            \
    HINT(__kmpc_for_static_init_##type, OG_SITE_LOOP)                                              \
    HINT(__kmpc_dispatch_init_##type, OG_SITE_LOOP)

HINT_TASK(__kmpc_omp_task, false, NULL)
HINT_TASK(__kmpc_omp_task_with_deps, false, e)
HINT_TASK(__kmpc_omp_task_begin_if0, true, NULL)
HINT_TASK(__kmpc_taskloop, !(int)d, NULL)
HINT_TASK(__kmpc_taskloop_5, !(int)d, NULL)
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
HINT(__kmpc_critical, OG_SITE_CRITICAL)
HINT(__kmpc_critical_with_hint, OG_SITE_CRITICAL)
HINT(__kmpc_ordered, OG_SITE_ORDERED)
HINT_LOOP(4)
HINT_LOOP(4u)
HINT_LOOP(8)
HINT_LOOP(8u)

/* libomp 14 to 19 writes past an array when it tells a tool of mutexinoutset in a wait. It takes
 * that for inout there anyway. */
static og_word wait_for_dependences(og_wrapping *in, const og_word *words)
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
        OG_WRAP(name, OG_OF_CLANG, OG_SITE_TASKWAIT_DEPEND, .source = source_of(a));               \
        return wait_for_dependences(&in, OG_WORDS);                                                \
    }

HINT_WAIT(__kmpc_omp_wait_deps)
HINT_WAIT(__kmpc_omp_taskwait_deps_51)

#define HINT_FORK(name)                                                                            \
    OG_WRAPPER(void, name, og_word ident, int32_t count, const void *body, ...)                    \
    {                                                                                              \
        OG_WRAP(name, OG_OF_CLANG, OG_SITE_PARALLEL, .source = source_of(ident), .body = body);    \
        va_list shared;                                                                            \
        va_start(shared, body);                                                                    \
        og_forward_list(&in, (const og_word[]){ident, count, (og_word)body}, count, shared);       \
        va_end(shared);                                                                            \
    }

HINT_FORK(__kmpc_fork_call)
HINT_FORK(__kmpc_fork_teams)

/* OMPT tells of this wait only once it is over. */
OG_WRAPPER(og_word, __kmpc_doacross_wait, OG_WORD_PARAMETERS)
{
    OG_WRAP(__kmpc_doacross_wait, OG_OF_CLANG, OG_SITE_ORDERED, .source = source_of(a));
    og_track *track = og_own_track;
    if (track)
        og_wait_for_lock(track, og_number_site(track, &in.call), og_ordered_lock(track));
    og_forward(&in, OG_WORDS);
    if (track)
        og_leave(track, og_now(), false);
    return 0;
}

/* After a hard pause libomp calls no tool again. OpenMP promises nothing of one that a soft pause
 * does not keep. */
#define SOFTEN(name)                                                                               \
    OG_WRAPPER(int, name, int kind, int device)                                                    \
    {                                                                                              \
        OG_WRAP(name, OG_OF_CLANG, OG_SITE_RUNTIME_WAIT);                                          \
        if (kind == HARD_PAUSE && in.runtime->reports_locks)                                       \
            kind = SOFT_PAUSE;                                                                     \
        return OG_REAL(name)(kind, device);                                                        \
    }

SOFTEN(omp_pause_resource)
SOFTEN(omp_pause_resource_all)
