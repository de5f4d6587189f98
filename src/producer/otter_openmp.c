/* Otter's OpenMP tool and its serial interface, from 2021 to 2024. */
#include "producer/otter_slices.h"

#include <string.h>

/* Bits of task_flags, as OMPT defines them. */
enum {
    TASKWAIT_FLAG = 0x10,
    UNDEFERRED_FLAG = 0x08000000
};

/* An initial or implicit task on this thread. */
typedef struct {
    uint64_t task;
    uint64_t interrupted; /* the task that had the thread before */
    uint32_t workshare_depth;
} host_task;

typedef struct {
    otter_common common;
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
    return og_format("Otter %s %s", version,
                     otter_process_is(definitions, "Serial Process") ? "serial" : "OpenMP");
}

static void *start(og_translator *out)
{
    openmp *self = og_alloc(1, sizeof *self);
    otter_common_init(&self->common, out);
    self->calls_all_waits_barriers = is_of_2024(out->definitions);
    self->team = OG_NO_TASK;
    out->records->outside_region_cause =
        "Otter writes region definitions when a parallel region ends, so these tasks have none.";
    return self;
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
    self->team = otter_id(event, OTTER_UNIQUE_ID);
    if (out->current != OG_NO_TASK && out->current == owner)
        og_emit(out, begins ? OG_FORK : OG_JOIN, owner, self->team, OG_NONE, 0);
    else if (begins)
        og_emit(out, OG_OWNS_TEAM, owner, self->team, OG_NONE, 0);
}

static void enter_host(og_translator *out, const og_event *event, bool is_initial)
{
    openmp *self = out->state;
    const uint64_t task = otter_id(event, OTTER_UNIQUE_ID);
    const uint32_t site = otter_site(out, event, OG_NONE);
    self->common.has_initial_task = self->common.has_initial_task || is_initial;
    og_emit(out, is_initial ? OG_INITIAL : OG_MEMBER, task, is_initial ? OG_NO_TASK : self->team,
            site, 0);
    OG_PUSH(self->hosts, (host_task){task, out->current, 0});
    og_switch_to(out, task);
}

static void leave_host(og_translator *out, const og_event *event)
{
    openmp *self = out->state;
    const uint64_t next =
        self->hosts.count ? self->hosts.items[--self->hosts.count].interrupted : OG_NO_TASK;
    og_end_task(out, otter_id(event, OTTER_UNIQUE_ID), next, 0);
}

static void create(og_translator *out, const og_event *event)
{
    const uint64_t flags = otter_number(event, OTTER_TASK_FLAGS);
    const uint8_t detail =
        (flags & UNDEFERRED_FLAG ? OG_IS_UNDEFERRED : 0) |
        (otter_number(event, OTTER_HAS_DEPENDENCES) ? OG_HAS_UNRECORDED_DEPENDENCES : 0);
    const uint64_t parent = encountering_task(out, event);
    /* The runtime presents "taskwait depend" as a task that never runs. */
    if (flags & TASKWAIT_FLAG) {
        og_emit(out, OG_WAIT_BEGIN, parent, OG_NO_TASK, OG_NONE, OG_WAIT_DEPENDENCES);
        og_emit_step(out, OG_WAIT_END, parent);
        return;
    }
    og_emit(out, OG_CREATE, parent, otter_id(event, OTTER_UNIQUE_ID),
            otter_site(out, event, otter_string(event, OTTER_LABEL)), detail);
}

static void switch_task(og_translator *out, const og_event *event, otter_word status)
{
    const uint64_t next = otter_id(event, OTTER_NEXT_TASK);
    if (status == WORD_COMPLETE || status == WORD_CANCEL || status == WORD_DETACH)
        og_end_task(out, otter_id(event, OTTER_PRIOR_TASK), next,
                    status == WORD_CANCEL ? OG_IS_CANCELLED : 0);
    else
        og_switch_to(out, next);
}

static bool is_taskgroup(const og_event *event, otter_word region)
{
    return region == WORD_TASKGROUP ||
           (region == WORD_BARRIER && otter_number(event, OTTER_SYNCS_DESCENDANTS));
}

/* Reductions are synchronisation regions too, but wait for no task. */
static bool is_wait(otter_word region)
{
    return region == WORD_TASKWAIT || region == WORD_BARRIER || region == WORD_BARRIER_IMPLICIT ||
           region == WORD_BARRIER_EXPLICIT || region == WORD_BARRIER_IMPLEMENTATION;
}

static og_wait_kind wait_kind(const openmp *self, const og_event *event, otter_word region)
{
    if (region == WORD_TASKWAIT)
        return otter_number(event, OTTER_SYNCS_DESCENDANTS) ? OG_WAIT_DESCENDANTS
                                                            : OG_WAIT_CHILDREN;
    if (region != WORD_BARRIER || !self->calls_all_waits_barriers)
        return OG_WAIT_BARRIER;
    /* No barrier may stand inside single, master or a loop. */
    if (self->hosts.count && OG_LAST(self->hosts).workshare_depth)
        return OG_WAIT_CHILDREN;
    return self->follows_workshare ? OG_WAIT_UNNAMED_AFTER_WORKSHARE : OG_WAIT_UNNAMED;
}

static void begin_sync(og_translator *out, const og_event *event, otter_word region)
{
    openmp *self = out->state;
    const uint64_t task = encountering_task(out, event);
    const uint32_t site = otter_site(out, event, OG_NONE);
    og_record_kind closed_by = OG_SUSPEND;
    if (is_taskgroup(event, region)) {
        og_emit(out, OG_GROUP_BEGIN, task, OG_NO_TASK, site, 0);
        closed_by = OG_GROUP_END;
    } else if (is_wait(region)) {
        og_emit(out, OG_WAIT_BEGIN, task, OG_NO_TASK, site, wait_kind(self, event, region));
        closed_by = OG_WAIT_END;
    }
    if (is_in_slice(out))
        otter_slices_open(&self->slices, out, closed_by);
}

static void end_sync(og_translator *out, const og_event *event, otter_word region)
{
    openmp *self = out->state;
    if (is_in_slice(out))
        otter_slices_leave_region(&self->slices, out);
    else if (is_taskgroup(event, region))
        og_emit_step(out, OG_GROUP_END, encountering_task(out, event));
    else if (is_wait(region))
        og_emit_step(out, OG_WAIT_END, encountering_task(out, event));
}

static void cross_workshare(og_translator *out, otter_word region, bool begins)
{
    openmp *self = out->state;
    if (is_in_slice(out)) {
        if (begins)
            otter_slices_open(&self->slices, out, OG_SUSPEND);
        else
            otter_slices_leave_region(&self->slices, out);
    } else if (region != WORD_TASKLOOP && self->hosts.count) {
        uint32_t *depth = &OG_LAST(self->hosts).workshare_depth;
        *depth = begins ? *depth + 1 : *depth - (*depth > 0);
    }
}

static void translate(og_translator *out, const og_event *event)
{
    openmp *self = out->state;
    const otter_word type = otter_event_type(&self->common, out, event);
    const otter_word region = otter_word_of(&self->common, out, event, OTTER_REGION_TYPE);
    const otter_word status = otter_word_of(&self->common, out, event, OTTER_PRIOR_STATUS);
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
            otter_slices_leave_task(&self->slices, out, otter_id(event, OTTER_UNIQUE_ID), status,
                                    host_of(self));
        break;
    case WORD_TASK_CREATE:
        create(out, event);
        break;
    case WORD_TASK_SWITCH:
        switch_task(out, event, status);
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
        cross_workshare(out, region, event->kind == OG_EVENT_ENTER);
        break;
    case WORD_PHASE_BEGIN:
        og_emit(out, OG_PHASE_BEGIN, encountering_task(out, event), OG_NO_TASK,
                otter_site(out, event, otter_string(event, OTTER_PHASE_NAME)), 0);
        break;
    case WORD_PHASE_END:
        og_emit_step(out, OG_PHASE_END, encountering_task(out, event));
        break;
    default:
        break;
    }
    self->follows_workshare = type == WORD_WORKSHARE_END && region != WORD_TASKLOOP;
}

static void end_location(og_translator *out, bool is_whole)
{
    (void)is_whole;
    openmp *self = out->state;
    self->hosts.count = self->slices.open.count = 0;
    self->slices.has_doubtful_leave = self->follows_workshare = false;
    self->team = OG_NO_TASK;
}

static void finish(og_translator *out)
{
    openmp *self = out->state;
    otter_common_finish(&self->common, out);
    free(self->hosts.items);
    free(self->slices.open.items);
    free(self);
}

const og_dialect og_otter_openmp = {
    .recognise = recognise,
    .needs = {.attributes = otter_attributes, .attribute_count = OTTER_ATTRIBUTE_COUNT},
    .start = start,
    .event = translate,
    .end_location = end_location,
    .finish = finish,
};
