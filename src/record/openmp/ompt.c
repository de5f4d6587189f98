/* libomp's OMPT callbacks. A task's ompt_data_t holds its id, so no memory is kept for a task. */
#include "record/core/imports.h"
#include "record/core/lifetime.h"
#include "record/core/notices.h"
#include "record/openmp/kmp.h"
#include "record/openmp/schedules.h"
#include "record/openmp/team_size.h"
#include "record/threads/callers.h"

#include <dlfcn.h>
#include <errno.h>
#include <omp-tools.h>

/* Constants of OMPT that older headers lack or newer ones deprecate. */
enum {
    TASKWAIT_FLAG = 0x10,
    TASKWAIT_COMPLETE = 8,
    MASKED_CALLBACK = 21,
    INOUTSET = 7,
    OUT_ALL_MEMORY = 34,
    INOUT_ALL_MEMORY = 35,
    FIRST_SCHEDULED_LOOP = 10,
    LAST_SCHEDULED_LOOP = 13,
};

/* The bits above a task's id hold its site, if that fits. libomp splits a long taskloop with tasks
 * of its own, which create the rest of the tasks without saying for which construct. */
#define IS_UNTIED (1ULL << 63)
enum {
    NAME_BITS = 51,
    MAX_SITE_IN_TASK = (1 << 12) - 2
};

/* A team's ompt_data_t holds its number, its site and this flag. It is 0 for a team that the
 * runtime starts for itself. */
#define IS_OF_GCC (1ULL << 63)
enum {
    SITE_BITS = 24
};

/* The flags of an og_implicit_task. */
enum {
    IS_HIDDEN = 1,
    HAS_GCC_BARRIERS = 2,
    FOLLOWS_SINGLE = 4,
};

static og_module libomp;
static ompt_get_task_info_t get_task_info;
/* The workers of a hidden team have no recorded implicit task, and no thread state until they run a
 * task. */
static OG_THREAD_LOCAL unsigned hidden_depth;

/* The master of a league of one is not given its team's data. */
static OG_THREAD_LOCAL ompt_data_t just_forked;
static OG_THREAD_LOCAL og_team_request last_request;

static uint64_t low_bits(uint64_t value, unsigned count)
{
    return value & ((1ULL << count) - 1);
}

static og_thread_state *this_thread(void)
{
    return hidden_depth ? og_this_worker() : og_this_thread();
}

static bool is_hinted(og_site_kind kind)
{
    return og_hint && og_hint->call.kind == kind;
}

/* `hinted` is the kind of site that the wrapper of such a call leaves as its hint. */
static uint32_t site_of(og_thread_state *thread, og_site_kind kind, og_site_kind hinted,
                        const void *address)
{
    og_call_site call = {.return_address = address};
    if (is_hinted(hinted))
        call = og_hint->call;
    call.kind = kind;
    return og_number_construct(thread, call);
}

/* A worker's implicit task is identified by the address of its ompt_data_t, which must stay empty:
 * libomp copies that data at the last barrier, and aborts in "taskwait depend" unless the copy is
 * empty. */
static uint64_t id_of(const og_thread_state *thread, const ompt_data_t *task)
{
    if (task->value)
        return low_bits(task->value, NAME_BITS);
    if (thread->worker_data == task)
        return thread->worker_task;
    /* A taskloop's task may create tasks on behalf of another thread. Idle threads keep stale
     * addresses. */
    const og_thread_state *worker = NULL;
    for (const og_thread_state *other = og_newest_thread(); other; other = other->older)
        if (other->worker_data == task && (!worker || other->worker_team > worker->worker_team))
            worker = other;
    return worker ? worker->worker_task : thread->implicit_task.id;
}

/* libomp starts hidden teams for itself: one inside each team of a league, and one with the helper
 * threads for "target nowait". */
static bool is_hidden_team(const void *address)
{
    if (!address)
        return true;
    if (og_own_state || is_hinted(OG_SITE_PARALLEL))
        return false;
    const og_module caller = og_module_at(address);
    return og_module_has(&libomp, address) || og_is_recorder(&caller);
}

/* With OMP_TOOL_LIBRARIES and no LD_PRELOAD, only this makes the program's calls reach the
 * wrappers. */
static void find_new_modules(void)
{
    if (libomp.end && !og_is_preloaded())
        og_redirect_openmp_calls((const void *)libomp.first);
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *address)
{
    (void)frame;
    just_forked.value = parallel->value = 0;
    if (is_hidden_team(address))
        return;
    og_thread_state *thread = this_thread();
    if (!thread)
        return;
    if (!og_hint && !thread->depth)
        find_new_modules();
    const uint32_t site = site_of(thread, OG_SITE_PARALLEL, OG_SITE_PARALLEL, address);
    last_request = is_hinted(OG_SITE_PARALLEL) && !(flags & ompt_parallel_league)
                       ? og_examine_request(og_hint, requested)
                       : (og_team_request){0};
    og_switch_to(thread, og_event_time(), id_of(thread, task));
    parallel->value =
        og_fork_team(thread, site, requested) << SITE_BITS | low_bits(site, SITE_BITS);
    if (flags & ompt_parallel_invoker_program && requested > 1)
        parallel->value |= IS_OF_GCC;
    just_forked = *parallel;
}

static uint64_t team_of(const ompt_data_t *parallel)
{
    return (parallel->value & ~IS_OF_GCC) >> SITE_BITS;
}

static void begin_implicit_task(const ompt_data_t *parallel, ompt_data_t *task, bool is_worker,
                                unsigned size)
{
    og_thread_state *thread = is_worker ? og_this_worker() : og_own_state;
    if (!thread)
        return;
    og_begin_implicit_task(thread, team_of(parallel),
                           (uint32_t)low_bits(parallel->value, SITE_BITS), is_worker);
    if (parallel->value & IS_OF_GCC)
        thread->implicit_task.flags = HAS_GCC_BARRIERS;
    task->value = thread->current;
    if (is_worker) {
        task->value = 0;
        thread->worker_task = thread->current;
        thread->worker_team = team_of(parallel);
        thread->worker_data = task;
    } else {
        og_note_team_size(thread, last_request, size);
    }
}

static void begin_hidden_task(ompt_data_t *task)
{
    og_thread_state *thread = og_own_state;
    hidden_depth++;
    if (!thread)
        return;
    og_push_implicit_task(
        thread, (og_implicit_task){thread->implicit_task.id, thread->implicit_task.team,
                                   .region = thread->implicit_task.region, .flags = IS_HIDDEN});
    task->value = thread->worker_task == thread->current ? 0 : thread->current;
}

static void end_implicit_task(void)
{
    og_thread_state *thread = og_own_state;
    if (thread && thread->depth && !(thread->implicit_task.flags & IS_HIDDEN)) {
        const uint64_t team = thread->implicit_task.team;
        const bool is_master = thread->implicit_task.id != thread->worker_task;
        og_end_implicit_task(this_thread());
        if (is_master)
            og_join_team(thread, team);
        return;
    }
    if (thread)
        og_pop_implicit_task(thread);
    if (hidden_depth)
        hidden_depth--;
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned index, int flags)
{
    if (index == 0)
        parallel = &just_forked;
    if (endpoint == ompt_scope_end)
        end_implicit_task();
    else if (parallel && parallel->value)
        begin_implicit_task(parallel, task, index > 0, size);
    else if (!(flags & ompt_task_initial))
        begin_hidden_task(task);
    just_forked.value = 0;
}

static bool is_in_final_task(void)
{
    int flags = 0;
    return get_task_info(0, &flags, NULL, NULL, NULL, NULL) == 2 && flags & ompt_task_final;
}

static og_deferral deferral_of(int flags)
{
    if (!(flags & ompt_task_undeferred))
        return OG_DEFERRABLE;
    if ((is_hinted(OG_SITE_TASK) && og_hint->deferral) || is_in_final_task())
        return OG_PROGRAM_SAYS_UNDEFERRED;
    return OG_RUNTIME_SAYS_UNDEFERRED;
}

static uint32_t site_of_task(og_thread_state *thread, const void *address)
{
    ompt_data_t *running = NULL;
    if (!is_hinted(OG_SITE_TASK) && og_module_has(&libomp, address) &&
        get_task_info(0, NULL, &running, NULL, NULL, NULL) == 2 &&
        (running->value & ~IS_UNTIED) >> NAME_BITS)
        return (uint32_t)((running->value & ~IS_UNTIED) >> NAME_BITS) - 1;
    return site_of(thread, OG_SITE_TASK, OG_SITE_TASK, address);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *address)
{
    (void)frame, (void)has_dependences;
    if (flags & ompt_task_initial)
        return;
    og_thread_state *thread = this_thread();
    if (!thread)
        return;
    /* The runtime presents "taskwait depend" as a task, whose data must stay empty. */
    if (flags & TASKWAIT_FLAG) {
        const uint32_t site =
            site_of(thread, OG_SITE_TASKWAIT_DEPEND, OG_SITE_TASKWAIT_DEPEND, address);
        const uint64_t time = og_event_time();
        og_switch_to(thread, time, id_of(thread, parent));
        og_push_implicit_task(thread, thread->implicit_task);
        og_enter(thread, time, site);
        return;
    }
    const uint64_t site = site_of_task(thread, address);
    og_last_creating_call = og_hint;
    task->value =
        og_create_tasks(thread, 1, (uint32_t)site, deferral_of(flags), id_of(thread, parent));
    if (site <= MAX_SITE_IN_TASK &&
        (!is_hinted(OG_SITE_TASK) || strstr(og_hint->call.entry_point, "loop")))
        task->value |= (site + 1) << NAME_BITS;
    if (flags & ompt_task_untied)
        task->value |= IS_UNTIED;
}

static og_depend_type depend_type(int type)
{
    switch (type) {
    case ompt_dependence_type_in:
        return OG_DEPEND_IN;
    case ompt_dependence_type_out:
    case ompt_dependence_type_inout:
        return OG_DEPEND_OUT;
    case ompt_dependence_type_mutexinoutset:
        return OG_DEPEND_MUTEXINOUTSET;
    case INOUTSET:
        return OG_DEPEND_INOUTSET;
    case OUT_ALL_MEMORY:
    case INOUT_ALL_MEMORY:
        return OG_DEPEND_ALL_MEMORY;
    default:
        return OG_DEPEND_OTHER;
    }
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *list, int count)
{
    (void)task;
    og_thread_state *thread = og_own_state;
    const og_kmp_clause *given = og_hint ? og_hint->clauses : NULL;
    for (int i = 0; i < count && thread; i++) {
        int type = list[i].dependence_type;
        /* Before version 17, libomp leaves the type of omp_all_memory unset. */
        if (given && !list[i].variable.ptr && given[i].type & OG_KMP_ALL_MEMORY)
            type = OUT_ALL_MEMORY;
        /* These two order the iterations of a loop, and not tasks. */
        if (type != ompt_dependence_type_source && type != ompt_dependence_type_sink)
            og_add_clause(thread, depend_type(type), list[i].variable.ptr);
    }
}

static void end_wait_for_dependences(og_thread_state *thread)
{
    const uint64_t time = og_event_time();
    og_switch_to(thread, time, thread->implicit_task.interrupted);
    og_pop_implicit_task(thread);
    og_leave(thread, time, false);
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t why, ompt_data_t *next)
{
    const int status = why;
    /* The thread that fulfils a detach event need not be an OpenMP thread. */
    if (!next && status != TASKWAIT_COMPLETE)
        return;
    og_thread_state *thread = this_thread();
    if (!thread)
        return;
    if (!next) {
        end_wait_for_dependences(thread);
    } else if (status == ompt_task_cancel && prior->value & IS_UNTIED) {
        /* libomp reports this at every switch of such a task, whether or not the task goes on. */
        og_note_discarded_tasks();
        og_switch_to(thread, og_event_time(), id_of(thread, next));
    } else if (status == ompt_task_complete || status == ompt_task_cancel ||
               status == ompt_task_detach) {
        const uint64_t task = id_of(thread, prior);
        unsigned flags = (status == ompt_task_detach) * OG_WAS_DETACHED;
        if (status == ompt_task_cancel || task != thread->current)
            flags |= OG_WAS_CANCELLED;
        og_complete_task(thread, task, flags, id_of(thread, next));
    } else {
        og_switch_to(thread, og_event_time(), id_of(thread, next));
    }
}

static void enter_or_leave(og_site_kind kind, ompt_scope_endpoint_t endpoint,
                           const ompt_data_t *task, const void *address)
{
    og_thread_state *thread = this_thread();
    if (!thread)
        return;
    /* An untied task may end its taskgroup on another thread, which cannot know where it began. */
    const bool is_untied = kind == OG_SITE_TASKGROUP && task->value & IS_UNTIED;
    uint32_t site = 0;
    if (is_untied)
        site = og_number_site(thread, &(og_call_site){.kind = kind});
    else if (endpoint == ompt_scope_begin)
        site = site_of(thread, kind, kind, address);
    const uint64_t time = og_event_time();
    og_switch_to(thread, time, id_of(thread, task));
    if (is_untied)
        og_write_entry(thread, OG_ENTRY_UNTIED, time, site, endpoint == ompt_scope_end, 0);
    else if (endpoint == ompt_scope_begin)
        og_enter(thread, time, site);
    else
        og_leave(thread, time, false);
}

/* libomp reports three kinds of barrier as implementation barriers: gcc's, the two of copyprivate,
 * and a reduction's. */
static og_site_kind kind_of_barrier(const og_thread_state *thread, ompt_sync_region_t kind)
{
    if (kind == ompt_sync_region_barrier_explicit)
        return OG_SITE_BARRIER;
    if (kind != ompt_sync_region_barrier_implementation)
        return OG_SITE_IMPLICIT_BARRIER;
    if (is_hinted(OG_SITE_RUNTIME_WAIT))
        return OG_SITE_RUNTIME_WAIT;
    if (thread->implicit_task.flags & (HAS_GCC_BARRIERS | FOLLOWS_SINGLE) ||
        (is_hinted(OG_SITE_BARRIER) && strncmp(og_hint->call.entry_point, "GOMP", 4) == 0))
        return OG_SITE_IMPLICIT_BARRIER;
    return OG_SITE_RUNTIME_WAIT;
}

static void enter_or_leave_barrier(ompt_sync_region_t reported, ompt_scope_endpoint_t endpoint,
                                   const void *address)
{
    if (!og_own_state || og_own_state->implicit_task.flags & IS_HIDDEN ||
        (hidden_depth && !og_own_state->depth))
        return;
    og_thread_state *thread = this_thread();
    if (endpoint == ompt_scope_end) {
        const uint64_t time = og_event_time();
        og_switch_to(thread, time, thread->implicit_task.id);
        og_leave(thread, time, false);
        thread->implicit_task.is_in_runtime_wait = false;
        return;
    }
    const og_site_kind kind = kind_of_barrier(thread, reported);
    og_site_kind hinted = OG_SITE_BARRIER;
    thread->implicit_task.flags &= ~FOLLOWS_SINGLE;
    if (kind == OG_SITE_RUNTIME_WAIT) {
        hinted = kind;
        thread->implicit_task.is_in_runtime_wait = true;
    } else if (is_hinted(OG_SITE_IMPLICIT_BARRIER) || is_hinted(OG_SITE_PARALLEL)) {
        hinted = og_hint->call.kind;
    }
    const uint32_t site = site_of(thread, kind, hinted, address);
    const uint64_t time = og_event_time();
    og_switch_to(thread, time, thread->implicit_task.id);
    if (kind == OG_SITE_RUNTIME_WAIT)
        og_enter(thread, time, site);
    else
        og_enter_barrier(thread, time, site);
}

static void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                           ompt_data_t *parallel, ompt_data_t *task, const void *address)
{
    (void)parallel;
    if (kind == ompt_sync_region_taskwait)
        enter_or_leave(OG_SITE_TASKWAIT, endpoint, task, address);
    else if (kind == ompt_sync_region_taskgroup)
        enter_or_leave(OG_SITE_TASKGROUP, endpoint, task, address);
    else if (kind != ompt_sync_region_reduction)
        enter_or_leave_barrier(kind, endpoint, address);
}

static void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                         ompt_data_t *parallel, ompt_data_t *task, const void *address)
{
    (void)parallel;
    if (kind == ompt_sync_region_taskgroup)
        enter_or_leave(OG_SITE_TASKGROUP_WAIT, endpoint, task, address);
}

/* Only a newer libomp reports the schedule, and none the chunk size. */
static og_schedule schedule_of(int work)
{
    og_schedule stated = {0};
    if (og_hint && strncmp(og_hint->call.entry_point, "GOMP", 4) == 0 &&
        strstr(og_hint->call.entry_point, "_loop_"))
        stated = og_schedule_of_gcc(og_hint, NULL);
    else if (is_hinted(OG_SITE_LOOP))
        stated = og_hint->schedule;
    if (!stated.kind && work >= FIRST_SCHEDULED_LOOP && work < LAST_SCHEDULED_LOOP)
        stated.kind = OG_STATIC_SCHEDULE + work - FIRST_SCHEDULED_LOOP;
    return stated;
}

static void on_work(ompt_work_t reported, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *address)
{
    (void)parallel, (void)task;
    const int work = reported;
    const bool is_single = work == ompt_work_single_executor || work == ompt_work_single_other;
    og_site_kind kind = OG_SITE_LOOP;
    if (work == ompt_work_sections)
        kind = OG_SITE_SECTIONS;
    else if (!is_single && work != ompt_work_loop &&
             (work < FIRST_SCHEDULED_LOOP || work > LAST_SCHEDULED_LOOP))
        return;
    if (hidden_depth && !og_own_state)
        return;
    og_thread_state *thread = this_thread();
    if (!thread)
        return;
    thread->implicit_task.flags &= ~FOLLOWS_SINGLE;
    if (is_single) {
        thread->implicit_task.flags |= FOLLOWS_SINGLE;
        og_note_single(thread, endpoint == ompt_scope_begin);
    } else if (endpoint == ompt_scope_begin) {
        og_begin_loop(thread, site_of(thread, kind, OG_SITE_LOOP, address), count,
                      schedule_of(work));
    } else {
        og_end_loop(thread);
    }
}

/* A master construct is serial code too. */
static void on_master(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      const void *address)
{
    (void)parallel, (void)task, (void)address;
    if (og_own_state)
        og_note_single(og_own_state, endpoint == ompt_scope_begin);
}

/* libomp starts its tool in whichever thread comes first, whose stack may be small. */
static void start_tool(void *runtime)
{
    libomp = og_module_at(runtime);
    /* libomp is kept loaded, so that only a pause can end the tool early. */
    if (*libomp.name) {
        dlopen(libomp.name, RTLD_LAZY | RTLD_NOLOAD);
    } else {
        libomp = (og_module){0};
        og_note_static_runtime();
        og_note_gap("the locks of a statically linked libomp");
    }
    og_is_ompt_tool = true;
    find_new_modules();
    og_watch_for_exit();
    og_note_runtime();
    og_this_thread();
}

static int initialise(ompt_function_lookup_t look_up, int device, ompt_data_t *tool)
{
    (void)device, (void)tool;
    static const struct {
        ompt_callbacks_t event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin},
        {ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task},
        {ompt_callback_task_create, (ompt_callback_t)on_task_create},
        {ompt_callback_dependences, (ompt_callback_t)on_dependences},
        {ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule},
        {ompt_callback_sync_region, (ompt_callback_t)on_sync_region},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_sync_wait},
        {ompt_callback_work, (ompt_callback_t)on_work},
    };
    const ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    get_task_info = (ompt_get_task_info_t)look_up("ompt_get_task_info");
    bool has_all = set && get_task_info;
    for (size_t i = 0; i < OG_COUNT(callbacks) && has_all; i++)
        has_all = set(callbacks[i].event, callbacks[i].callback) == ompt_set_always;
    if (!has_all) {
        og_tell_user(
            OG_NOTICE_FAILED,
            "%s leaves no trace: its OpenMP runtime does not report all that a graph needs",
            program_invocation_short_name);
        return 0;
    }
    set((ompt_callbacks_t)MASKED_CALLBACK, (ompt_callback_t)on_master);
    og_on_own_stack(start_tool, (void *)look_up);
    return 1;
}

static void finalise(ompt_data_t *tool)
{
    (void)tool;
    if (!og_is_exiting())
        og_stop_recording(OG_RUNTIME_PAUSED, 0);
}

OG_EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialise, finalise, {0}};
    return &tool;
}
