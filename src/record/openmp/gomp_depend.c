/* libgomp's depend clauses, and the waits for them. */
#include "record/openmp/gomp.h"

typedef void (*task_function)(og_body, void *, void *, long, long, bool, unsigned, void **, int,
                              void *);

OG_ENTRY_POINT(GOMP_task);
OG_ENTRY_POINT(omp_in_explicit_task);

/* gcc 13 brought omp_all_memory together with the function that is tested here. Before that
 * version, a null address is an ordinary one. */
static bool knows_all_memory(const og_runtime *runtime)
{
    return og_function_named(runtime, &name_of_omp_in_explicit_task);
}

static void add_clause(const og_wrapped_call *in, og_depend_type type, const void *address)
{
    if (!address && type == OG_DEPEND_OUT && knows_all_memory(in->runtime))
        type = OG_DEPEND_ALL_MEMORY;
    og_add_clause(in->thread, type, address);
}

/* A depend object is an address and one of these types. */
static void add_depend_object(const og_wrapped_call *in, void *const *object)
{
    static const og_depend_type types[] = {OG_DEPEND_OTHER,         OG_DEPEND_IN,
                                           OG_DEPEND_OUT,           OG_DEPEND_OUT,
                                           OG_DEPEND_MUTEXINOUTSET, OG_DEPEND_INOUTSET};
    uintptr_t type = (uintptr_t)object[1];
    if (type >= OG_COUNT(types))
        type = 0;
    add_clause(in, types[type], object[0]);
}

/* libgomp's list has counts and then addresses. The counts are either {all, out} or {0, all, out,
 * mutexinoutset, in}. Any addresses beyond the counted kinds are depend objects. */
void og_gomp_add_clauses(const og_wrapped_call *in, void *const *depend)
{
    static const og_depend_type types[] = {OG_DEPEND_OUT, OG_DEPEND_MUTEXINOUTSET, OG_DEPEND_IN};
    const uintptr_t *numbers = (const uintptr_t *)depend;
    if (!numbers[0] && !numbers[1])
        return;
    uintptr_t counts[] = {numbers[1], 0, numbers[0] - numbers[1]};
    void *const *at = depend + 2;
    void *const *end = at + numbers[0];
    if (!numbers[0]) {
        memcpy(counts, numbers + 2, sizeof counts);
        at = depend + 5;
        end = at + numbers[1];
    }
    for (size_t type = 0; type < OG_COUNT(types); type++)
        for (uintptr_t i = 0; i < counts[type]; i++)
            add_clause(in, types[type], *at++);
    for (; at < end; at++)
        add_depend_object(in, *at);
}

static void do_nothing(void *data)
{
    (void)data;
}

static void begin_wait_for(const og_wrapped_call *in, void *const *depend)
{
    const uint32_t site = og_site_as(in, OG_SITE_TASKWAIT_DEPEND);
    og_enter(in->thread, og_event_time(), site);
    og_gomp_add_clauses(in, depend);
}

/* Waits for dependences by creating an empty, undeferred task, which works in every version of
 * libgomp. */
void og_gomp_wait_for(const og_wrapped_call *in, void **depend)
{
    const task_function task = (task_function)og_function_named(in->runtime, &name_of_GOMP_task);
    begin_wait_for(in, depend);
    task(do_nothing, NULL, NULL, 0, 1, false, OG_GOMP_HAS_DEPEND, depend, 0, NULL);
    og_leave(in->thread, og_event_time(), false);
}

void og_gomp_add_unseen_task(const og_wrapped_call *in, void **depend, unsigned flags)
{
    og_gomp_run_task(og_gomp_create_task(in, false, depend), flags, do_nothing, NULL);
}

static og_word wait_for_dependences(const og_wrapped_call *in, const og_word *words)
{
    begin_wait_for(in, (void **)words[0]);
    og_forward(in, words);
    og_leave(in->thread, og_event_time(), false);
    return 0;
}

static og_word add_empty_task(const og_wrapped_call *in, const og_word *words)
{
    og_gomp_add_unseen_task(in, (void **)words[0], 0);
    return og_forward(in, words);
}

OG_WRAP_WORDS(GOMP_taskwait_depend, OG_FROM_GCC, OG_SITE_TASKWAIT_DEPEND, wait_for_dependences)
OG_WRAP_WORDS(GOMP_taskwait_depend_nowait, OG_FROM_GCC, OG_SITE_TASK, add_empty_task)
