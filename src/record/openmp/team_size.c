/* omp_set_num_threads is not wrapped: some libraries look for that symbol to learn whether they may
 * use OpenMP. Its effect shows in omp_get_max_threads. */
#include "record/openmp/team_size.h"

OG_ENTRY_POINT(omp_get_active_level);
OG_ENTRY_POINT(omp_get_max_threads);
OG_ENTRY_POINT(omp_get_num_procs);

/* OMP_NUM_THREADS at the start and at the first region, or 0. A script may set it in between. */
static atomic_uint stated_at_start, stated_later;
static atomic_uint default_threads;

static unsigned stated_threads(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    const long count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 && count <= OG_MAX_DEFAULT_THREADS ? (unsigned)count : 0;
}

__attribute__((constructor)) static void note_environment(void)
{
    stated_at_start = stated_threads();
}

static void find_default(void *runtime)
{
    const unsigned cores = (unsigned)OG_QUERY((const og_runtime *)runtime, omp_get_num_procs);
    /* With OMP_PROC_BIND, libgomp binds the first thread before the recorder can count its cores.
     */
    og_note_cores(cores);
    stated_later = stated_threads();
    default_threads = stated_at_start ? stated_at_start : cores;
}

static og_team_limit clause_of(const og_wrapped_call *in, unsigned requested)
{
    if (requested > 1 || strcmp(in->call.entry_point, "__kmpc_fork_call") == 0)
        return OG_BY_NUM_THREADS;
    return strcmp(in->call.entry_point, "__kmpc_serialized_parallel") == 0 ? OG_BY_IF
                                                                           : OG_BY_EITHER_CLAUSE;
}

og_team_request og_examine_request(const og_wrapped_call *in, unsigned requested)
{
    if (!default_threads)
        og_on_own_stack(find_default, (void *)in->runtime);
    const unsigned present = (unsigned)OG_QUERY(in->runtime, omp_get_max_threads);
    const bool has_clause = requested && requested != present;
    /* A nested team that has a size of its own is meant to be smaller. */
    if (OG_QUERY(in->runtime, omp_get_active_level))
        return (og_team_request){!has_clause && present > 1, OG_BY_NESTING};
    if (has_clause)
        return (og_team_request){requested, clause_of(in, requested)};
    return (og_team_request){present, present == stated_later ? OG_BY_ENVIRONMENT : OG_BY_CALL};
}

void og_note_team_size(og_thread_state *thread, og_team_request request, unsigned size)
{
    thread->implicit_task.is_alone = size == 1;
    if (!request.threads || size >= default_threads || size > request.threads)
        return;
    og_write_entry(thread, OG_ENTRY_SMALL_TEAM, thread->time,
                   size < request.threads ? OG_BY_RUNTIME : request.limit, default_threads, 0);
}
