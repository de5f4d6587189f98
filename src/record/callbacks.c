/* The OMPT tool. A task's data is its name, thread and generation, so nothing is kept for it. */
#include "producer/record_format.h"
#include "record/recorder.h"

#include <omp-tools.h>

#define IS_UNTIED (1ULL << 63)
#define NO_TASK (IS_UNTIED - 1)

enum {
    ALL_THREADS = 0,
    REGION_BITS = 24
};

/* OMPT's numbers, which older headers lack or newer ones deprecate. */
enum {
    TASKWAIT_FLAG = 0x10,
    TASKWAIT_COMPLETE = 8,
    INOUTSET = 7
};

static _Thread_local og_track *own_track;
static atomic_uint_fast64_t team_count, open_teams;

static og_track *this_track(void)
{
    if (!atomic_load_explicit(&og_is_recording, memory_order_relaxed))
        return NULL;
    if (!own_track && (own_track = og_track_open()))
        own_track->worker_task = own_track->current = own_track->host = (uint64_t)own_track->number
                                                                        << 32;
    return own_track;
}

/* A worker's implicit task is known by the address of its data, which must stay empty: libomp
 * copies that data at the last barrier, and aborts in "taskwait depend" unless the copy is empty.
 */
static uint64_t name_of(const ompt_data_t *task)
{
    if (task->value)
        return task->value & ~IS_UNTIED;
    const og_track *worker = own_track;
    /* Part of a taskloop may create tasks for another thread. Idle threads keep stale addresses. */
    if (worker->worker_data != task)
        for (const og_track *other = og_newest_track(); other; other = other->older)
            if (other->worker_data == task &&
                (worker->worker_data != task || other->worker_team > worker->worker_team))
                worker = other;
    return worker->worker_task;
}

static uint32_t thread_of(uint64_t task)
{
    return (uint32_t)(task >> 32);
}

static uint64_t new_name(og_track *track)
{
    if (++track->generation == UINT32_MAX)
        og_recorder_fail("a thread has created 2^32 tasks");
    return (uint64_t)track->number << 32 | track->generation;
}

static void push(og_track *track, uint64_t value)
{
    if (track->open_count < track->open_capacity || og_track_grow(track))
        track->open[track->open_count++] = value;
}

static uint64_t pop(og_track *track)
{
    return track->open_count ? track->open[--track->open_count] : 0;
}

static void add_attribute(const og_track *track, og_record_attribute attribute, uint64_t value)
{
    OTF2_AttributeList_AddUint64(track->attributes, attribute, value);
}

/* Also for when the runtime has gone back to a task without a word, as it may after an untied one.
 */
static void switch_to(og_track *track, uint64_t task, uint64_t time)
{
    if (task == track->current)
        return;
    OTF2_EvtWriter_ThreadTaskSwitch(track->events, NULL, time, ALL_THREADS, thread_of(task),
                                    task == track->host ? 0 : (uint32_t)task);
    track->returns_to = track->current;
    track->current = task;
}

static void enter(og_track *track, uint32_t region, uint64_t time)
{
    push(track, region);
    OTF2_EvtWriter_Enter(track->events, NULL, time, region);
}

static void leave(og_track *track, uint64_t time)
{
    OTF2_EvtWriter_Leave(track->events, NULL, time, (uint32_t)pop(track));
}

static void on_thread_end(ompt_data_t *thread)
{
    (void)thread;
    if (own_track && og_is_recording)
        og_track_close(own_track);
    own_track = NULL;
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *address)
{
    (void)frame, (void)flags;
    og_track *track = this_track();
    if (!track)
        return;
    const uint64_t time = og_now();
    open_teams++;
    parallel->value = ++team_count << REGION_BITS |
                      og_region_of(&track->constructs, OG_PARALLEL_CONSTRUCT, address);
    switch_to(track, name_of(task), time);
    OTF2_EvtWriter_ThreadFork(track->events, NULL, time, OTF2_PARADIGM_OPENMP, requested);
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags,
                            const void *address)
{
    (void)parallel, (void)task, (void)flags, (void)address;
    const og_track *track = this_track();
    if (!track)
        return;
    open_teams--;
    OTF2_EvtWriter_ThreadJoin(track->events, NULL, og_now(), OTF2_PARADIGM_OPENMP);
}

static void begin_host(og_track *track, const ompt_data_t *parallel, ompt_data_t *task,
                       bool is_worker)
{
    const uint64_t time = og_now();
    if (!parallel || !parallel->value) {
        task->value = track->host;
        OTF2_EvtWriter_ThreadBegin(track->events, NULL, time, OTF2_UNDEFINED_COMM, track->number);
        return;
    }
    push(track, track->host);
    push(track, track->current);
    track->host = track->current = new_name(track);
    task->value = is_worker ? 0 : track->host;
    if (is_worker) {
        track->worker_task = track->host;
        track->worker_team = parallel->value >> REGION_BITS;
        track->worker_data = task;
    }
    add_attribute(track, OG_RECORD_TEAM, parallel->value >> REGION_BITS);
    add_attribute(track, OG_RECORD_GENERATION, track->generation);
    OTF2_EvtWriter_ThreadTeamBegin(track->events, track->attributes, time, ALL_THREADS);
    enter(track, parallel->value & ((1U << REGION_BITS) - 1), time);
}

static void end_host(og_track *track)
{
    const uint64_t time = og_now();
    if ((uint32_t)track->host == 0) {
        OTF2_EvtWriter_ThreadEnd(track->events, NULL, time, OTF2_UNDEFINED_COMM, track->number);
        return;
    }
    leave(track, time);
    OTF2_EvtWriter_ThreadTeamEnd(track->events, NULL, time, ALL_THREADS);
    track->current = pop(track);
    track->host = pop(track);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned index, int flags)
{
    (void)size, (void)flags;
    og_track *track = this_track();
    if (!track)
        return;
    track->returns_to = NO_TASK;
    if (endpoint == ompt_scope_begin)
        begin_host(track, parallel, task, index > 0);
    else
        end_host(track);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *address)
{
    (void)frame, (void)has_dependences;
    og_track *track = this_track();
    if (!track || flags & ompt_task_initial)
        return;
    const uint64_t time = og_now();
    /* The runtime presents "taskwait depend" as a task, whose data must stay empty. */
    if (flags & TASKWAIT_FLAG) {
        switch_to(track, name_of(parent), time);
        push(track, track->current);
        enter(track, og_region_of(&track->constructs, OG_TASKWAIT_DEPEND_CONSTRUCT, address), time);
        return;
    }
    const uint32_t region = og_region_of(&track->constructs, OG_TASK_CONSTRUCT, address);
    task->value = new_name(track) | (flags & ompt_task_untied ? IS_UNTIED : 0);
    if (name_of(parent) != track->current)
        add_attribute(track, OG_RECORD_PARENT, name_of(parent));
    if (flags & ompt_task_undeferred)
        add_attribute(track, OG_RECORD_UNDEFERRED, 1);
    OTF2_EvtWriter_Enter(track->events, NULL, time, region);
    OTF2_EvtWriter_ThreadTaskCreate(track->events, track->attributes, time, ALL_THREADS,
                                    track->number, track->generation);
    OTF2_EvtWriter_Leave(track->events, NULL, time, region);
}

static og_depend_type depend_type(int type)
{
    if (type == ompt_dependence_type_in)
        return OG_DEPEND_IN;
    if (type == ompt_dependence_type_out || type == ompt_dependence_type_inout)
        return OG_DEPEND_OUT;
    if (type == ompt_dependence_type_mutexinoutset)
        return OG_DEPEND_MUTEXINOUTSET;
    return type == INOUTSET ? OG_DEPEND_INOUTSET : OG_DEPEND_OTHER;
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *list, int count)
{
    (void)task;
    const og_track *track = this_track();
    const uint64_t time = og_now();
    for (int i = 0; i < count && track; i++) {
        const int type = list[i].dependence_type;
        /* These two order the iterations of a loop, and not tasks. */
        if (type != ompt_dependence_type_source && type != ompt_dependence_type_sink)
            OTF2_EvtWriter_ParameterUnsignedInt(track->events, NULL, time, depend_type(type),
                                                (uintptr_t)list[i].variable.ptr);
    }
}

static void complete(og_track *track, uint64_t task, int status, uint64_t next, uint64_t time)
{
    const bool has_run_here = task == track->current;
    if (status == ompt_task_cancel || !has_run_here)
        add_attribute(track, OG_RECORD_CANCELLED, 1);
    if (status == ompt_task_detach)
        add_attribute(track, OG_RECORD_DETACHED, 1);
    OTF2_EvtWriter_ThreadTaskComplete(track->events, track->attributes, time, ALL_THREADS,
                                      thread_of(task), (uint32_t)task);
    /* A reader knows that the thread goes back to the task which it has just left. */
    if (has_run_here && next == track->returns_to)
        track->current = next;
    switch_to(track, next, time);
    track->returns_to = NO_TASK;
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t why, ompt_data_t *next)
{
    const int status = why;
    /* Whoever fulfils an event need not be a thread of OpenMP. */
    og_track *track = next || status == TASKWAIT_COMPLETE ? this_track() : NULL;
    if (!track)
        return;
    const uint64_t time = og_now();
    if (!next) {
        const uint32_t region = (uint32_t)pop(track);
        switch_to(track, pop(track), time);
        OTF2_EvtWriter_Leave(track->events, NULL, time, region);
    } else if (status == ompt_task_complete || status == ompt_task_cancel ||
               status == ompt_task_detach) {
        complete(track, name_of(prior), status, name_of(next), time);
    } else {
        switch_to(track, name_of(next), time);
    }
}

static void cross(og_construct_kind kind, ompt_scope_endpoint_t endpoint, const ompt_data_t *task,
                  const void *address)
{
    og_track *track = this_track();
    if (!track)
        return;
    const uint64_t time = og_now();
    const bool is_barrier = kind == OG_BARRIER_CONSTRUCT || kind == OG_IMPLICIT_BARRIER_CONSTRUCT;
    switch_to(track, is_barrier ? track->host : name_of(task), time);
    /* An untied task may end its taskgroup on another thread, which cannot know where that began.
     */
    if (kind == OG_TASKGROUP_CONSTRUCT && task->value & IS_UNTIED)
        (endpoint == ompt_scope_begin ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(
            track->events, NULL, time, og_region_of(&track->constructs, kind, NULL));
    else if (endpoint == ompt_scope_begin)
        enter(track, og_region_of(&track->constructs, kind, address), time);
    else
        leave(track, time);
}

static void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                           ompt_data_t *parallel, ompt_data_t *task, const void *address)
{
    (void)parallel;
    if (kind == ompt_sync_region_taskwait)
        cross(OG_TASKWAIT_CONSTRUCT, endpoint, task, address);
    else if (kind == ompt_sync_region_taskgroup)
        cross(OG_TASKGROUP_CONSTRUCT, endpoint, task, address);
    else if (kind != ompt_sync_region_reduction)
        cross(kind == ompt_sync_region_barrier_explicit ? OG_BARRIER_CONSTRUCT
                                                        : OG_IMPLICIT_BARRIER_CONSTRUCT,
              endpoint, task, address);
}

static void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                         ompt_data_t *parallel, ompt_data_t *task, const void *address)
{
    (void)parallel;
    if (kind == ompt_sync_region_taskgroup)
        cross(OG_TASKGROUP_WAIT_CONSTRUCT, endpoint, task, address);
}

/* For when the program exits inside a parallel region, and the runtime does not finish its tool. */
__attribute__((destructor)) static void on_unload(void)
{
    if (open_teams) {
        og_recorder_fail("the program exited inside a parallel region");
        og_recorder_close();
    }
}

static int initialise(ompt_function_lookup_t look_up, int device, ompt_data_t *tool)
{
    (void)device, (void)tool;
    static const struct {
        ompt_callbacks_t event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_thread_end, (ompt_callback_t)on_thread_end},
        {ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin},
        {ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end},
        {ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task},
        {ompt_callback_task_create, (ompt_callback_t)on_task_create},
        {ompt_callback_dependences, (ompt_callback_t)on_dependences},
        {ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule},
        {ompt_callback_sync_region, (ompt_callback_t)on_sync_region},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_sync_wait},
    };
    const ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    if (!set || !og_recorder_open())
        return 0;
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
        if (set(callbacks[i].event, callbacks[i].callback) != ompt_set_always)
            og_recorder_fail("this OpenMP runtime does not report all that a graph needs");
    return 1;
}

static void finalise(ompt_data_t *tool)
{
    (void)tool;
    on_unload();
    og_recorder_close();
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);

__attribute__((visibility("default"))) ompt_start_tool_result_t *
ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialise, finalise, {0}};
    return &tool;
}
