/* Otter's OpenMP tool and its serial interface, from 2021 to 2024. */
#include "import/tracers/otter_slices.h"

#include <string.h>

/* Bits of task_flags, as OMPT defines them. */
enum {
    TASKWAIT_FLAG = 0x10,
    UNDEFERRED_FLAG = 0x08000000
};

/* An initial or implicit task, which hosts the explicit tasks that this thread runs. */
typedef struct {
    uint64_t task;
    uint64_t interrupted; /* the task that had the thread before */
    uint32_t workshare_depth;
} host_task;

typedef struct {
    bool has_begun;
    bool calls_all_waits_barriers;
    OG_ARRAY(host_task) hosts;
    uint64_t team; /* of the last parallel_begin on this thread */
    bool follows_workshare;
    bool runs_slices;
    otter_slices slices;
} openmp;

static bool is_of_2024(const og_definitions *definitions)
{
    return og_property(definitions, "OTTER::EVENT_MODEL") ||
           og_has_attribute(definitions, "task_flavour");
}

static char *recognise(const og_definitions *definitions)
{
    if (!otter_wrote(definitions))
        return NULL;
    const char *version = "0.1 or 2021";
    if (is_of_2024(definitions))
        version = "2024";
    else if (strcmp(og_defined_string(definitions, 1), "0.2.0") == 0)
        version = "0.2";
    if (otter_process_is(definitions, "Serial Process"))
        return og_format("Otter %s serial", version);
    return og_format("Otter %s OpenMP", version);
}

static uint64_t host_of(const openmp *self)
{
    return self->hosts.count ? OG_LAST(self->hosts).task : OG_NO_TASK;
}

static bool is_in_slice(const og_translator *out)
{
    const openmp *self = out->state;
    return self->runs_slices && out->current != host_of(self);
}

static uint64_t encountering_task(const og_translator *out, const og_event *event)
{
    const uint64_t task = otter_id(event, OTTER_ENCOUNTERING_TASK);
    return task == OG_NO_TASK ? out->current : task;
}

/* Every thread of a team writes these; only the one that runs the encountering task forks. */
static void cross_parallel(og_translator *out, const og_event *event, bool begins)
{
    openmp *self = out->state;
    const uint64_t owner = otter_id(event, OTTER_ENCOUNTERING_TASK);
    const bool is_master = out->current != OG_NO_TASK && out->current == owner;
    self->team = otter_id(event, OTTER_UNIQUE_ID);
    if (is_master && begins)
        og_emit(out, OG_FORK, owner, self->team);
    else if (is_master)
        og_emit(out, OG_JOIN, owner, self->team);
    else if (begins)
        og_emit(out, OG_OWNS_TEAM, owner, self->team);
}

static void enter_host(og_translator *out, const og_event *event, bool is_initial)
{
    openmp *self = out->state;
    const uint64_t task = otter_id(event, OTTER_UNIQUE_ID);
    const og_site site = otter_site(event, OG_NONE);
    if (is_initial)
        og_emit_at(out, &site, OG_INITIAL, task, OG_NO_TASK, 0);
    else
        og_emit_at(out, &site, OG_MEMBER, task, self->team, 0);
    OG_PUSH(self->hosts, (host_task){task, out->current, 0});
    og_switch_to(out, task);
}

static void leave_host(og_translator *out, const og_event *event)
{
    openmp *self = out->state;
    uint64_t next = OG_NO_TASK;
    if (self->hosts.count)
        next = self->hosts.items[--self->hosts.count].interrupted;
    og_end_task(out, otter_id(event, OTTER_UNIQUE_ID), next, false);
}

static void create(og_translator *out, const og_event *event)
{
    const uint64_t flags = otter_number(event, OTTER_TASK_FLAGS);
    const uint64_t parent = encountering_task(out, event);
    /* The runtime presents "taskwait depend" as a task that never runs. */
    if (flags & TASKWAIT_FLAG) {
        og_emit_at(out, NULL, OG_WAIT_BEGIN, parent, OG_NO_TASK, OG_WAIT_DEPENDENCES);
        og_emit(out, OG_WAIT_END, parent, OG_NO_TASK);
        return;
    }
    uint8_t detail = 0;
    if (flags & UNDEFERRED_FLAG)
        detail |= OG_IS_UNDEFERRED;
    if (otter_number(event, OTTER_HAS_DEPENDENCES))
        detail |= OG_HAS_UNRECORDED_DEPENDENCES;
    const og_site site = otter_site(event, otter_string(event, OTTER_LABEL));
    og_emit_at(out, &site, OG_CREATE, parent, otter_id(event, OTTER_UNIQUE_ID), detail);
}

static void switch_task(og_translator *out, const og_event *event, otter_word status)
{
    const uint64_t next = otter_id(event, OTTER_NEXT_TASK);
    if (otter_is_end(status))
        og_end_task(out, otter_id(event, OTTER_PRIOR_TASK), next, status == WORD_CANCEL);
    else
        og_switch_to(out, next);
}

static otter_sync sync_of(const og_event *event, otter_word region)
{
    if (region == WORD_TASKGROUP ||
        (region == WORD_BARRIER && otter_number(event, OTTER_SYNCS_DESCENDANTS) == 1))
        return OTTER_TASKGROUP;
    return OTTER_WAIT;
}

static og_wait_kind wait_kind(const og_translator *out, const og_event *event, otter_word region)
{
    const openmp *self = out->state;
    if (region == WORD_BARRIER_IMPLICIT || region == WORD_BARRIER_EXPLICIT ||
        region == WORD_BARRIER_IMPLEMENTATION)
        return OG_WAIT_BARRIER;
    if (region != WORD_BARRIER && region != WORD_TASKWAIT) {
        otter_report_unknown(out, event, OTTER_REGION_TYPE);
        return OG_WAIT_UNKNOWN;
    }
    const og_wait_kind stated = otter_taskwait_kind(out, event);
    if (region == WORD_TASKWAIT || stated != OG_WAIT_CHILDREN)
        return stated;
    if (!self->calls_all_waits_barriers)
        return OG_WAIT_BARRIER;
    /* No barrier may stand inside single, master or a loop. */
    if (self->hosts.count && OG_LAST(self->hosts).workshare_depth)
        return OG_WAIT_CHILDREN;
    if (self->follows_workshare)
        return OG_WAIT_UNNAMED_AFTER_WORKSHARE;
    return OG_WAIT_UNNAMED;
}

static void begin_sync(og_translator *out, const og_event *event, otter_word region)
{
    openmp *self = out->state;
    const uint64_t task = encountering_task(out, event);
    const og_site site = otter_site(event, OG_NONE);
    const otter_sync sync = sync_of(event, region);
    if (sync == OTTER_TASKGROUP)
        og_emit_at(out, &site, OG_TASKGROUP_BEGIN, task, OG_NO_TASK, 0);
    else
        og_emit_at(out, &site, OG_WAIT_BEGIN, task, OG_NO_TASK, wait_kind(out, event, region));
    if (is_in_slice(out))
        otter_slices_open(&self->slices, out, sync);
}

static void end_sync(og_translator *out, const og_event *event, otter_word region)
{
    openmp *self = out->state;
    if (is_in_slice(out))
        otter_slices_leave_region(&self->slices, out);
    else
        otter_end_sync(out, sync_of(event, region), encountering_task(out, event));
}

static void cross_workshare(og_translator *out, otter_word region, bool begins)
{
    openmp *self = out->state;
    if (is_in_slice(out)) {
        if (begins)
            otter_slices_open(&self->slices, out, OTTER_NO_SYNC);
        else
            otter_slices_leave_region(&self->slices, out);
    } else if (region != WORD_TASKLOOP && self->hosts.count) {
        uint32_t *depth = &OG_LAST(self->hosts).workshare_depth;
        if (begins)
            ++*depth;
        else if (*depth)
            --*depth;
    }
}

static void cross_loop(og_translator *out, const og_event *event, otter_word region)
{
    const og_site site = otter_site(event, OG_NONE);
    const uint64_t iterations = otter_number(event, OTTER_WORKSHARE_COUNT);
    if (event->direction != OG_ENTERS)
        og_emit_mark(out, NULL, OG_MARK_LOOP_END, 0);
    else if (region == WORD_LOOP)
        og_emit_mark(out, &site, OG_MARK_LOOP, iterations);
    else
        og_emit_mark(out, &site, OG_MARK_SECTIONS, iterations);
}

static void begin_phase(og_translator *out, const og_event *event)
{
    const og_site site = otter_site(event, otter_string(event, OTTER_PHASE_NAME));
    og_emit_at(out, &site, OG_PHASE_BEGIN, encountering_task(out, event), OG_NO_TASK, 0);
}

static void begin_location(og_translator *out)
{
    openmp *self = out->state;
    self->has_begun = true;
    self->calls_all_waits_barriers = is_of_2024(out->archive->definitions);
    self->team = OG_NO_TASK;
}

static void note_cpu(const og_translator *out, const og_event *event)
{
    otter_shared *shared = out->archive->shared;
    const uint64_t cpu = og_attribute_or(event, OTTER_CPU, OTTER_MAX_CPUS);
    if (cpu < OTTER_MAX_CPUS && !shared->is_cpu_used[cpu])
        shared->is_cpu_used[cpu] = true;
}

static void translate(og_translator *out, const og_event *event)
{
    openmp *self = out->state;
    if (!self->has_begun)
        begin_location(out);
    note_cpu(out, event);
    const otter_word type = otter_event_type(out, event);
    const otter_word region = otter_word_of(out, event, OTTER_REGION_TYPE);
    const bool is_host = region == WORD_INITIAL_TASK || region == WORD_IMPLICIT_TASK;
    otter_slices_settle(&self->slices, out, type == WORD_TASK_ENTER && !is_host);
    switch (type) {
    case WORD_PARALLEL_BEGIN:
    case WORD_PARALLEL_END:
        cross_parallel(out, event, type == WORD_PARALLEL_BEGIN);
        break;
    case WORD_TASK_ENTER:
        self->runs_slices = self->runs_slices || !is_host;
        if (is_host)
            enter_host(out, event, region == WORD_INITIAL_TASK);
        else
            og_switch_to(out, otter_id(event, OTTER_UNIQUE_ID));
        break;
    case WORD_TASK_LEAVE:
        if (is_host)
            leave_host(out, event);
        else
            otter_slices_leave_task(&self->slices, out, otter_id(event, OTTER_UNIQUE_ID),
                                    otter_known_word(out, event, OTTER_PRIOR_STATUS),
                                    host_of(self));
        break;
    case WORD_TASK_CREATE:
        create(out, event);
        break;
    case WORD_TASK_SWITCH:
        switch_task(out, event, otter_known_word(out, event, OTTER_PRIOR_STATUS));
        break;
    case WORD_SYNC_BEGIN:
        begin_sync(out, event, region);
        break;
    case WORD_SYNC_END:
        end_sync(out, event, region);
        break;
    case WORD_WORKSHARE_BEGIN:
    case WORD_MASTER_BEGIN:
    case WORD_WORKSHARE_END:
    case WORD_MASTER_END:
        if (region == WORD_LOOP || region == WORD_SECTIONS)
            cross_loop(out, event, region);
        cross_workshare(out, region, event->direction == OG_ENTERS);
        break;
    case WORD_PHASE_BEGIN:
        begin_phase(out, event);
        break;
    case WORD_PHASE_END:
        og_emit(out, OG_PHASE_END, encountering_task(out, event), OG_NO_TASK);
        break;
    default:
        break;
    }
    self->follows_workshare = type == WORD_WORKSHARE_END && region != WORD_TASKLOOP;
}

static void free_state(void *state)
{
    openmp *self = state;
    OG_FREE(self->hosts.items, self->slices.open.items);
}

const og_producer og_otter_openmp = {
    .recognise = recognise,
    .needs = {.attributes = otter_attributes, .attribute_count = OTTER_ATTRIBUTE_COUNT},
    .traits = {.outside_region_cause = "Otter writes region definitions when a parallel region "
                                       "ends, so these tasks have none.",
               .initial_task_has_id_0 = true},
    .blind_spots = "locks, depend clauses or when threads were preempted",
    .prepare = otter_prepare,
    .release = otter_release,
    .state_bytes = sizeof(openmp),
    .event = translate,
    .free_state = free_state,
};
