/* libgomp's tasks, taskloops and the waits for them.
 *
 * libgomp copies a task's data and later calls its body with the copy. It is given a header before
 * that data, which has the task's name, and a body that records the real one. */
#include "record/openmp/gomp.h"
#include "record/openmp/task_stack.h"

#include <alloca.h>
#include <errno.h>

typedef void (*copier)(void *to, void *from);

/* libgomp's numbers. */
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
    /* libgomp takes these for the data's first words: an event to detach on, or a taskloop's two
     * bounds and its reductions. Those that it writes are passed on. */
    og_word lead[3];
    og_body body;
    uint64_t name; /* for a taskloop, that of its first task */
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

/* A call in which libgomp may wait unannounced: for the dependences of a task that it has chosen to
 * run at once, or for a taskloop's tasks. */
typedef struct {
    const og_wrapping *in;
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
    og_enter(wait->in->track, wait->since, og_site_as(wait->in, wait->kind));
}

static void end_wait(possible_wait *wait)
{
    if (!wait || !wait->has_begun)
        return;
    wait->has_begun = false;
    og_leave(wait->in->track, og_now(), false);
}

void og_gomp_run_task(uint64_t name, unsigned flags, og_body body, void *data)
{
    og_track *track = og_worker_track();
    if (!track) {
        body(data);
        return;
    }
    possible_wait *outer_wait = own_wait;
    const void *outer_body = og_running_body;
    const uint64_t outer_task = track->current;
    begin_wait(outer_wait);
    own_wait = NULL;
    og_running_body = body;
    og_switch_to(track, og_now(), name);
    og_run_task_body(body, data);
    og_complete_task(track, name, flags, outer_task);
    og_running_body = outer_body;
    own_wait = outer_wait;
}

static void run_as(uint64_t name, header *task)
{
    void *data = (char *)task + task->data_offset;
    memcpy(data, task->lead, task->written_words * sizeof(og_word));
    og_gomp_run_task(name, task->flags, task->body, data);
}

static void run_task(void *data)
{
    run_as(((header *)data)->name, data);
}

static void run_part_of_loop(void *data)
{
    loop_header *task = data;
    const division *loop = &task->division;
    uint64_t iteration = (loop->first - task->header.lead[0]) / (0 - loop->step);
    if (loop->is_upward)
        iteration = (task->header.lead[0] - loop->first) / loop->step;
    uint64_t index = (iteration - loop->longer) / loop->size;
    if (iteration < loop->longer * (loop->size + 1))
        index = iteration / (loop->size + 1);
    run_as(task->header.name + index, &task->header);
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
        wait->since = og_now();
}

/* What libgomp is given in place of the program's data. */
typedef struct {
    void *data;
    copier copy;
    long size, alignment;
} payload;

static size_t data_offset(const payload *given, size_t header_bytes)
{
    const size_t alignment = OG_MAX((size_t)given->alignment, sizeof(og_word));
    return (header_bytes + alignment - 1) / alignment * alignment;
}

static size_t room_for(const payload *given, size_t header_bytes)
{
    size_t bytes = (size_t)given->size;
    if (given->copy)
        bytes = sizeof(original);
    return data_offset(given, header_bytes) + bytes + (size_t)given->alignment + sizeof(og_word);
}

/* Room for a task's data, which may be as large as its thread's stack. NULL, having ended the
 * recording, if memory has run out. */
#define TAKE_ROOM(bytes) ((bytes) <= MAX_BYTES_ON_STACK ? alloca(bytes) : allocate(bytes))

static void *allocate(size_t bytes)
{
    void *room = malloc(bytes);
    if (!room)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return room;
}

static void release_room(void *room, size_t bytes)
{
    if (bytes > MAX_BYTES_ON_STACK)
        free(room);
}

/* A copier is passed only if the program has one, since libgomp cancels no task that has. */
static payload wrap_data(const payload *given, void *room, header *first, size_t header_bytes)
{
    const size_t alignment = OG_MAX((size_t)given->alignment, sizeof(og_word));
    char *start = (char *)room + (0 - (uintptr_t)room) % alignment;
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

uint64_t og_gomp_create_task(const og_wrapping *in, bool is_undeferred, void **depend)
{
    og_track *track = in->track;
    /* A wait before the task, as libomp has it. */
    if (is_undeferred && depend)
        og_gomp_wait_for(in, depend);
    og_deferral deferral = OG_DEFERRABLE;
    if (is_undeferred || OG_ASK(in->runtime, omp_in_final))
        deferral = OG_PROGRAM_SAYS_UNDEFERRED;
    const uint32_t site = og_site_as(in, OG_SITE_TASK);
    const uint64_t name = og_create_task(track, og_now(), site, deferral, track->current);
    if (depend && !is_undeferred)
        og_gomp_add_clauses(in, depend);
    return name;
}

OG_WRAPPER(void, GOMP_task, og_body body, void *data, copier copy, long size, long alignment,
           bool may_defer, unsigned flags, void **depend, int priority, void *event)
{
    OG_WRAP(GOMP_task, OG_OF_GCC, OG_SITE_TASK, .body = body);
    if (!may_defer)
        in.deferral = OG_PROGRAM_SAYS_UNDEFERRED;
    const payload given = {data, copy, size, alignment};
    const size_t bytes = room_for(&given, sizeof(header));
    void *room = in.track ? TAKE_ROOM(bytes) : NULL;
    if (!room) {
        OG_REAL(GOMP_task)
        (body, data, copy, size, alignment, may_defer, flags, depend, priority, event);
        return;
    }
    if (!(flags & OG_GOMP_HAS_DEPEND))
        depend = NULL;
    header task = {.body = body, .name = og_gomp_create_task(&in, !may_defer, depend)};
    if (flags & IS_DETACHED) {
        task.written_words = data != NULL;
        task.flags = OG_WAS_DETACHED;
    }
    const payload own = wrap_data(&given, room, &task, sizeof task);
    possible_wait wait = {&in, OG_SITE_RUNTIME_WAIT, in.track->time, false};
    if (depend && may_defer)
        own_wait = &wait;
    OG_REAL(GOMP_task)
    (run_task, own.data, own.copy, own.size, own.alignment, may_defer, flags, depend, priority,
     event);
    own_wait = NULL;
    end_wait(&wait);
    release_room(room, bytes);
}

/* libgomp tells no task its number, so its arithmetic is repeated here. */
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

/* Returns the name of the first. */
static uint64_t create_parts(const og_wrapping *in, uint64_t count, unsigned flags)
{
    og_track *track = in->track;
    og_deferral deferral = OG_DEFERRABLE;
    if (!(flags & MAY_DEFER) || OG_ASK(in->runtime, omp_in_final))
        deferral = OG_PROGRAM_SAYS_UNDEFERRED;
    const uint32_t site = og_site_as(in, OG_SITE_TASK);
    const uint64_t time = og_now();
    uint64_t last = 0;
    for (uint64_t i = 0; i < count; i++)
        last = og_create_task(track, time, site, deferral, track->current);
    return last + 1 - count;
}

#define TASKLOOP_PARAMETERS                                                                        \
    og_body body, void *data, copier copy, long size, long alignment, unsigned flags,              \
        unsigned long amount, int priority, uint64_t first, uint64_t end, uint64_t step

static void run_taskloop(const og_wrapping *in, bool is_signed, TASKLOOP_PARAMETERS)
{
    void (*real)(TASKLOOP_PARAMETERS) = (void (*)(TASKLOOP_PARAMETERS))in->real;
    const payload given = {data, copy, size, alignment};
    const size_t bytes = room_for(&given, sizeof(loop_header));
    void *room = in->track ? TAKE_ROOM(bytes) : NULL;
    if (!room) {
        real(body, data, copy, size, alignment, flags, amount, priority, first, end, step);
        return;
    }
    loop_header task = {{.body = body, .written_words = 2},
                        {.first = first, .step = step, .is_upward = flags & IS_UPWARD}};
    if (is_signed)
        task.division.is_upward = (int64_t)step > 0;
    if (flags & HAS_REDUCTION)
        task.header.lead[2] = ((const og_word *)data)[2];
    uint64_t own_amount = amount;
    if (!amount)
        own_amount = (uint64_t)OG_ASK(in->runtime, omp_get_num_threads);
    divide(&task.division,
           og_count_iterations(is_signed, task.division.is_upward, first, end, step), flags,
           own_amount);

    const bool has_group = !(flags & HAS_NO_GROUP);
    if (has_group) {
        const uint32_t site = og_site_as(in, OG_SITE_TASKGROUP);
        og_enter(in->track, og_now(), site);
    }
    task.header.name = create_parts(in, task.division.count, flags);
    const payload own = wrap_data(&given, room, &task.header, sizeof task);
    possible_wait wait = {in, OG_SITE_TASKGROUP_WAIT, og_now(), false};
    if (has_group)
        own_wait = &wait;
    if (!copy)
        begin_wait(own_wait);
    real(run_part_of_loop, own.data, own.copy, own.size, own.alignment, flags, amount, priority,
         first, end, step);
    own_wait = NULL;
    release_room(room, bytes);
    if (has_group) {
        begin_wait(&wait);
        end_wait(&wait);
        og_leave(in->track, in->track->time, false);
    }
}

#define WRAP_TASKLOOP(name, is_signed)                                                             \
    OG_WRAPPER(void, name, TASKLOOP_PARAMETERS)                                                    \
    {                                                                                              \
        OG_WRAP(name, OG_OF_GCC, OG_SITE_TASK, .body = body);                                      \
        run_taskloop(&in, is_signed, body, data, copy, size, alignment, flags, amount, priority,   \
                     first, end, step);                                                            \
    }

WRAP_TASKLOOP(GOMP_taskloop, true)
WRAP_TASKLOOP(GOMP_taskloop_ull, false)

static og_word begin_taskgroup(const og_wrapping *in, const og_word *words)
{
    const uint32_t site = og_number_site(in->track, &in->call);
    og_enter(in->track, og_now(), site);
    return og_forward(in, words);
}

static og_word end_taskgroup(const og_wrapping *in, const og_word *words)
{
    og_record_wait(in, words);
    og_leave(in->track, in->track->time, false);
    return 0;
}

/* libgomp drops a cancelled task without calling its body. */
static og_word cancel(const og_wrapping *in, const og_word *words)
{
    const og_word result = og_forward(in, words);
    if ((uint8_t)result)
        og_note_discarded_tasks();
    return result;
}

OG_WRAP_WORDS(GOMP_taskwait, OG_OF_GCC, OG_SITE_TASKWAIT, og_record_wait)
OG_WRAP_WORDS(GOMP_taskgroup_start, OG_OF_GCC, OG_SITE_TASKGROUP, begin_taskgroup)
OG_WRAP_WORDS(GOMP_taskgroup_end, OG_OF_GCC, OG_SITE_TASKGROUP_WAIT, end_taskgroup)
OG_WRAP_WORDS(GOMP_cancel, OG_OF_GCC, OG_SITE_TASKWAIT, cancel)
