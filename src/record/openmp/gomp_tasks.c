/* libgomp's tasks, taskloops and the waits for them.
 *
 * libgomp copies a task's data and later calls its body with the copy. The recorder puts a header
 * with the task's id before the data, and passes a body of its own, which records and calls the
 * real one. */
#include "record/openmp/gomp.h"
#include "record/openmp/task_stack.h"

#include <alloca.h>
#include <errno.h>

typedef void (*copier)(void *to, void *from);

/* Constants of libgomp. */
enum {
    IS_UPWARD = 1 << 8,
    HAS_GRAINSIZE = 1 << 9,
    MAY_DEFER = 1 << 10,
    HAS_NO_GROUP = 1 << 11,
    HAS_REDUCTION = 1 << 12,
    IS_DETACHED = 1 << 13,
    IS_STRICT = 1 << 14,
};

enum {
    MAX_BYTES_ON_STACK = 256
};

/* How libgomp divides a taskloop: the first `longer` tasks have one iteration more. */
typedef struct {
    uint64_t count, size, longer;
    uint64_t first, step;
    bool is_upward;
} division;

typedef struct {
    /* libgomp expects these at the start of the data: an event to detach on, or a taskloop's two
     * bounds and its reductions. The words that libgomp writes here are copied to the program's
     * data. */
    og_word lead[3];
    og_body body;
    uint64_t id; /* for a taskloop, that of its first task */
    uint32_t data_offset;
    uint8_t written_words, flags;
} header;

typedef struct {
    header header;
    division division;
} loop_header;

/* What a copy constructor needs, after the header. */
typedef struct {
    copier copy;
    void *data;
} original;

/* A call in which libgomp may wait without any sign of it: for the dependences of a task that it
 * has chosen to run at once, or for a taskloop's tasks. */
typedef struct {
    const og_wrapped_call *in;
    og_site_kind kind;
    uint64_t since;
    bool has_begun;
} possible_wait;

static OG_THREAD_LOCAL possible_wait *own_wait;

OG_ENTRY_POINT(omp_in_final);
OG_ENTRY_POINT(omp_get_num_threads);

static void begin_wait(possible_wait *wait)
{
    if (!wait || wait->has_begun)
        return;
    wait->has_begun = true;
    og_enter(wait->in->thread, wait->since, og_site_as(wait->in, wait->kind));
}

static void end_wait(possible_wait *wait)
{
    if (!wait || !wait->has_begun)
        return;
    wait->has_begun = false;
    og_leave(wait->in->thread, og_event_time(), false);
}

void og_gomp_run_task(uint64_t id, unsigned flags, og_body body, void *data)
{
    og_thread_state *thread = og_this_worker();
    if (!thread) {
        body(data);
        return;
    }
    possible_wait *outer_wait = own_wait;
    const void *outer_body = og_running_body;
    const uint64_t outer_task = thread->current;
    begin_wait(outer_wait);
    own_wait = NULL;
    og_running_body = body;
    og_switch_to(thread, og_event_time(), id);
    og_run_task_body(body, data);
    og_complete_task(thread, id, flags, outer_task);
    og_running_body = outer_body;
    own_wait = outer_wait;
}

static void run_as(uint64_t id, header *task)
{
    void *data = (char *)task + task->data_offset;
    memcpy(data, task->lead, task->written_words * sizeof(og_word));
    og_gomp_run_task(id, task->flags, task->body, data);
}

static void run_task(void *data)
{
    run_as(((header *)data)->id, data);
}

static void run_taskloop_task(void *data)
{
    loop_header *task = data;
    const division *loop = &task->division;
    uint64_t iteration = (loop->first - task->header.lead[0]) / (0 - loop->step);
    if (loop->is_upward)
        iteration = (task->header.lead[0] - loop->first) / loop->step;
    uint64_t index = (iteration - loop->longer) / loop->size;
    if (iteration < loop->longer * (loop->size + 1))
        index = iteration / (loop->size + 1);
    run_as(task->header.id + index, &task->header);
}

/* The constructors are the program's code, and so no part of a wait. */
static void copy_task(void *to, void *from)
{
    const header *task = from;
    original source;
    memcpy(&source, (char *)from + task->data_offset, sizeof source);
    memcpy(to, from, task->data_offset);
    if (task->flags & OG_WAS_DETACHED && source.data)
        memcpy(source.data, task->lead, sizeof(og_word));
    possible_wait *wait = own_wait;
    end_wait(wait);
    own_wait = NULL;
    source.copy((char *)to + task->data_offset, source.data);
    own_wait = wait;
    if (wait)
        wait->since = og_event_time();
}

/* What libgomp is given in place of the program's data. */
typedef struct {
    void *data;
    copier copy;
    long size, alignment; /* the second is a power of two */
} payload;

static size_t data_offset(const payload *given, size_t header_bytes)
{
    const size_t alignment = OG_MAX((size_t)given->alignment, sizeof(og_word));
    return (header_bytes + alignment - 1) & (0 - alignment);
}

static size_t buffer_bytes_for(const payload *given, size_t header_bytes)
{
    const size_t bytes = given->copy ? sizeof(original) : (size_t)given->size;
    return data_offset(given, header_bytes) + bytes + (size_t)given->alignment + sizeof(og_word);
}

/* A buffer for a task's data, which may be as large as its thread's stack. If memory has run out,
 * it ends the recording and gives NULL. */
#define TAKE_BUFFER(bytes) ((bytes) <= MAX_BYTES_ON_STACK ? alloca(bytes) : allocate(bytes))

static void *allocate(size_t bytes)
{
    void *buffer = malloc(bytes);
    if (!buffer)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return buffer;
}

static void release_buffer(void *buffer, size_t bytes)
{
    if (bytes > MAX_BYTES_ON_STACK)
        free(buffer);
}

/* A copy function is passed only if the program has one, since libgomp never cancels a task that
 * has one. */
static payload wrap_data(const payload *given, void *buffer, header *first, size_t header_bytes)
{
    const size_t alignment = OG_MAX((size_t)given->alignment, sizeof(og_word));
    char *start = (char *)buffer + ((0 - (uintptr_t)buffer) & (alignment - 1));
    first->data_offset = (uint32_t)data_offset(given, header_bytes);
    memcpy(start, first, header_bytes);
    payload wrapped = {start, NULL, first->data_offset + given->size, (long)alignment};
    if (given->copy) {
        memcpy(start + first->data_offset, &(original){given->copy, given->data}, sizeof(original));
        wrapped.copy = copy_task;
    } else if (given->data) {
        memcpy(start + first->data_offset, given->data, (size_t)given->size);
    }
    return wrapped;
}

uint64_t og_gomp_create_task(const og_wrapped_call *in, bool is_undeferred, void **depend)
{
    og_thread_state *thread = in->thread;
    /* The wait is recorded before the task, as libomp reports it. */
    if (is_undeferred && depend)
        og_gomp_wait_for(in, depend);
    og_deferral deferral = OG_DEFERRABLE;
    if (is_undeferred || OG_QUERY(in->runtime, omp_in_final))
        deferral = OG_PROGRAM_SAYS_UNDEFERRED;
    const uint32_t site = og_site_as(in, OG_SITE_TASK);
    const uint64_t id = og_create_tasks(thread, 1, site, deferral, thread->current);
    if (depend && !is_undeferred)
        og_gomp_add_clauses(in, depend);
    return id;
}

OG_WRAPPER(void, GOMP_task, og_body body, void *data, copier copy, long size, long alignment,
           bool may_defer, unsigned flags, void **depend, int priority, void *event)
{
    OG_WRAP(GOMP_task, OG_FROM_GCC, OG_SITE_TASK, .body = body);
    if (!may_defer)
        in.deferral = OG_PROGRAM_SAYS_UNDEFERRED;
    const payload given = {data, copy, size, alignment};
    const size_t bytes = buffer_bytes_for(&given, sizeof(header));
    void *buffer = in.thread ? TAKE_BUFFER(bytes) : NULL;
    if (!buffer) {
        OG_REAL(GOMP_task)
        (body, data, copy, size, alignment, may_defer, flags, depend, priority, event);
        return;
    }
    if (!(flags & OG_GOMP_HAS_DEPEND))
        depend = NULL;
    header task = {.body = body, .id = og_gomp_create_task(&in, !may_defer, depend)};
    if (flags & IS_DETACHED) {
        task.written_words = data != NULL;
        task.flags = OG_WAS_DETACHED;
    }
    const payload own = wrap_data(&given, buffer, &task, sizeof task);
    possible_wait wait = {&in, OG_SITE_RUNTIME_WAIT, in.thread->time, false};
    if (depend && may_defer)
        own_wait = &wait;
    OG_REAL(GOMP_task)
    (run_task, own.data, own.copy, own.size, own.alignment, may_defer, flags, depend, priority,
     event);
    own_wait = NULL;
    /* A copy constructor is the program's work. A task that has run at once has woken nobody, so
     * the clock is spared. */
    const bool has_run = in.thread->time != wait.since;
    if (!wait.has_begun && !copy && !has_run)
        og_end_creation(in.thread, &in);
    end_wait(&wait);
    release_buffer(buffer, bytes);
}

/* libgomp does not tell a taskloop's task its index, so libgomp's division is repeated here. */
static void divide(division *loop, uint64_t iterations, unsigned flags, uint64_t amount)
{
    if (!iterations)
        return;
    if (flags & HAS_GRAINSIZE && flags & IS_STRICT) {
        loop->count = (iterations - 1) / amount + 1;
        loop->size = amount;
        return;
    }
    if (flags & HAS_GRAINSIZE)
        loop->count = OG_MAX(iterations / amount, 1);
    else
        loop->count = OG_MIN(amount, iterations);
    loop->size = iterations / loop->count;
    loop->longer = iterations % loop->count;
}

/* Returns the id of the first task. */
static uint64_t create_taskloop_tasks(const og_wrapped_call *in, uint64_t count, unsigned flags)
{
    og_thread_state *thread = in->thread;
    og_deferral deferral = OG_DEFERRABLE;
    if (!(flags & MAY_DEFER) || OG_QUERY(in->runtime, omp_in_final))
        deferral = OG_PROGRAM_SAYS_UNDEFERRED;
    return og_create_tasks(thread, count, og_site_as(in, OG_SITE_TASK), deferral, thread->current);
}

#define TASKLOOP_PARAMETERS                                                                        \
    og_body body, void *data, copier copy, long size, long alignment, unsigned flags,              \
        unsigned long amount, int priority, uint64_t first, uint64_t end, uint64_t step

static void run_taskloop(const og_wrapped_call *in, bool is_signed, TASKLOOP_PARAMETERS)
{
    void (*real)(TASKLOOP_PARAMETERS) = (void (*)(TASKLOOP_PARAMETERS))in->real;
    const payload given = {data, copy, size, alignment};
    const size_t bytes = buffer_bytes_for(&given, sizeof(loop_header));
    void *buffer = in->thread ? TAKE_BUFFER(bytes) : NULL;
    if (!buffer) {
        real(body, data, copy, size, alignment, flags, amount, priority, first, end, step);
        return;
    }
    loop_header task = {{.body = body, .written_words = 2},
                        {.first = first, .step = step, .is_upward = flags & IS_UPWARD}};
    if (is_signed)
        task.division.is_upward = (int64_t)step > 0;
    if (flags & HAS_REDUCTION)
        task.header.lead[2] = ((const og_word *)data)[2];
    const uint64_t own_amount =
        amount ? amount : (uint64_t)OG_QUERY(in->runtime, omp_get_num_threads);
    divide(&task.division,
           og_count_iterations(is_signed, task.division.is_upward, first, end, step), flags,
           own_amount);

    const bool has_group = !(flags & HAS_NO_GROUP);
    if (has_group) {
        const uint32_t site = og_site_as(in, OG_SITE_TASKGROUP);
        og_enter(in->thread, og_event_time(), site);
    }
    task.header.id = create_taskloop_tasks(in, task.division.count, flags);
    const payload own = wrap_data(&given, buffer, &task.header, sizeof task);
    possible_wait wait = {in, OG_SITE_TASKGROUP_WAIT, og_event_time(), false};
    if (has_group)
        own_wait = &wait;
    if (!copy)
        begin_wait(own_wait);
    real(run_taskloop_task, own.data, own.copy, own.size, own.alignment, flags, amount, priority,
         first, end, step);
    own_wait = NULL;
    release_buffer(buffer, bytes);
    if (has_group) {
        begin_wait(&wait);
        end_wait(&wait);
        og_leave(in->thread, in->thread->time, false);
    }
}

#define WRAP_TASKLOOP(id, is_signed)                                                               \
    OG_WRAPPER(void, id, TASKLOOP_PARAMETERS)                                                      \
    {                                                                                              \
        OG_WRAP(id, OG_FROM_GCC, OG_SITE_TASK, .body = body);                                      \
        run_taskloop(&in, is_signed, body, data, copy, size, alignment, flags, amount, priority,   \
                     first, end, step);                                                            \
    }

WRAP_TASKLOOP(GOMP_taskloop, true)
WRAP_TASKLOOP(GOMP_taskloop_ull, false)

static og_word begin_taskgroup(const og_wrapped_call *in, const og_word *words)
{
    const uint32_t site = og_number_construct(in->thread, in->call);
    og_enter(in->thread, og_event_time(), site);
    return og_forward(in, words);
}

static og_word end_taskgroup(const og_wrapped_call *in, const og_word *words)
{
    og_record_wait(in, words);
    og_leave(in->thread, in->thread->time, false);
    return 0;
}

/* libgomp drops a cancelled task without calling its body. */
static og_word cancel(const og_wrapped_call *in, const og_word *words)
{
    const og_word result = og_forward(in, words);
    if ((uint8_t)result)
        og_note_discarded_tasks();
    return result;
}

OG_WRAP_WORDS(GOMP_taskwait, OG_FROM_GCC, OG_SITE_TASKWAIT, og_record_wait)
OG_WRAP_WORDS(GOMP_taskgroup_start, OG_FROM_GCC, OG_SITE_TASKGROUP, begin_taskgroup)
OG_WRAP_WORDS(GOMP_taskgroup_end, OG_FROM_GCC, OG_SITE_TASKGROUP_WAIT, end_taskgroup)
OG_WRAP_WORDS(GOMP_cancel, OG_FROM_GCC, OG_SITE_TASKWAIT, cancel)
