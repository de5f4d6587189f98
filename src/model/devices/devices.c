/* Devices: each kernel or copy is a task, in the chain of its stream. */
#include "base/text.h"
#include "journal/function_names.h"
#include "model/devices/launches.h"

typedef struct {
    og_device_log log; /* first, for its totals */
    uint32_t waiting_call;
    uint32_t copy_sites[2]; /* plus one: to a device, and from one */
    og_id_map kernel_sites; /* from the trace's sites to those with demangled names */
} devices_state;

static uint32_t add_site(og_names *names, const char *name)
{
    return og_site_intern(names, og_site_named(og_string_intern(names, name)));
}

static uint32_t site_of_copy(devices_state *self, og_names *names, bool is_from_device)
{
    uint32_t *site = &self->copy_sites[is_from_device];
    if (!*site)
        *site = 1 + add_site(names, is_from_device ? "copy from device" : "copy to device");
    return *site - 1;
}

/* Some tracers give the name that the linker knows. */
static uint32_t site_of_kernel(devices_state *self, og_names *names, uint32_t traced)
{
    const uint32_t known = og_id_map_get(&self->kernel_sites, traced);
    if (known != OG_NONE || traced == OG_NONE)
        return known;
    char *name = NULL;
#if OG_HAS_LIBDW /* which brings the demangler */
    name = og_demangle(og_string_at(&names->strings, og_site_at(names, traced).label));
#endif
    const uint32_t site = name ? add_site(names, name) : traced;
    free(name);
    return og_id_map_intern(&self->kernel_sites, traced, site);
}

static void begin_operation(devices_state *self, og_collector *collector, const og_record *record)
{
    og_model *model = collector->model;
    const bool is_copy = record->detail != OG_KERNEL_BEGINS;
    const uint32_t site =
        is_copy ? site_of_copy(self, &model->names, record->detail == OG_COPY_FROM_DEVICE_BEGINS)
                : site_of_kernel(self, &model->names, record->site);
    /* If the tracer chooses the ids of tasks, kernels count down from the top to avoid them. */
    uint64_t id = model->tasks.count - OG_LAST(model->processes).first_task;
    if (!collector->traits.has_namespaces)
        id = OG_NO_TASK - 1 - id;
    const uint32_t task = og_add_task(model, id);
    og_create_task(collector, task, OG_TASK_DEVICE, site);
    og_model_task *added = &OG_LAST(model->tasks);
    added->is_started = added->is_ended = true;
    og_add_action(collector, added, OG_ACTION_RESUME, &(og_record){record->time, .site = OG_NONE},
                  0);
    OG_PUSH(self->log.operations, (og_device_operation){record->time, record->time, .task = task,
                                                        .thread = collector->thread, .site = site,
                                                        .launch = OG_NONE, .is_copy = is_copy});
}

static void end_operation(devices_state *self, og_collector *collector, uint64_t time)
{
    og_device_operation *ended = &OG_LAST(self->log.operations);
    ended->end = time;
    og_add_action(collector, &collector->model->tasks.items[ended->task], OG_ACTION_END,
                  &(og_record){time, .site = OG_NONE}, 0);
}

static void begin_call(devices_state *self, og_collector *collector, const og_record *record)
{
    const uint32_t task = og_task_named(collector, record->task);
    OG_PUSH(self->log.calls,
            (og_device_call){record->time, record->time, .task = task, .thread = collector->thread,
                             .site = record->site, .operation = OG_NONE,
                             .traits = (uint8_t)record->other});
    if (!(record->other & OG_WAITS_FOR_DEVICE))
        return;
    self->waiting_call = (uint32_t)self->log.calls.count - 1;
    og_add_action(collector, &collector->model->tasks.items[task], OG_ACTION_WAIT_BEGIN,
                  &(og_record){record->time, .site = record->site, .detail = OG_WAIT_DEVICE}, 0);
}

static void end_wait(devices_state *self, og_collector *collector, uint64_t time)
{
    og_device_call *call = &self->log.calls.items[self->waiting_call];
    call->end = time;
    call->point = og_add_call(collector->model);
    og_add_action(collector, &collector->model->tasks.items[call->task], OG_ACTION_WAIT_END,
                  &(og_record){time, .site = OG_NONE}, call->point);
}

static void take_hint(devices_state *self, const og_collector *collector, const og_record *record)
{
    og_device_log *log = &self->log;
    if (OG_LAST(collector->model->threads).is_stream)
        OG_LAST(log->operations).callsite = record->other;
    else if (!log->calls.count || OG_LAST(log->calls).thread != collector->thread)
        return;
    else if (record->detail == OG_NAMES_CALLSITE)
        OG_LAST(log->calls).callsite = record->other;
    else
        OG_LAST(log->calls).stream = record->other + 1;
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    switch (record->detail) {
    case OG_DEVICE_CALL:
        begin_call(state, collector, record);
        break;
    case OG_DEVICE_WAITED:
        end_wait(state, collector, record->time);
        break;
    case OG_DEVICE_DONE:
        end_operation(state, collector, record->time);
        break;
    case OG_NAMES_STREAM:
    case OG_NAMES_CALLSITE:
        take_hint(state, collector, record);
        break;
    default:
        begin_operation(state, collector, record);
    }
}

static void end_process(void *state, og_collector *collector)
{
    devices_state *self = state;
    og_match_launches(&self->log, collector->model);
}

static void add_caveats(void *state, og_model *model, og_diagnosis *diagnosis)
{
    (void)model;
    const og_device_totals *totals = &((const devices_state *)state)->log.totals;
    if (totals->unknown_launches)
        og_add_caveat(diagnosis,
                      "a lower bound: the trace does not say which call launched %s of "
                      "the kernels and copies",
                      og_grouped(totals->unknown_launches).text);
    if (totals->guessed_launches)
        og_add_caveat(diagnosis, "an estimate: %s launch%s no stream, and %s matched by order",
                      og_grouped(totals->guessed_launches).text,
                      og_one_or_many(totals->guessed_launches, " names", "es name"),
                      og_one_or_many(totals->guessed_launches, "is", "are"));
    if (totals->guessed_waits)
        og_add_caveat(
            diagnosis,
            "an estimate: %s wait%s no stream, and %s taken to be for what ended meanwhile",
            og_grouped(totals->guessed_waits).text,
            og_one_or_many(totals->guessed_waits, " names", "s name"),
            og_one_or_many(totals->guessed_waits, "is", "are"));
}

static void free_state(void *state)
{
    devices_state *self = state;
    og_id_map_free(&self->kernel_sites);
    OG_FREE(self->log.calls.items, self->log.operations.items);
}

const og_paradigm og_devices_paradigm = {
    .state_bytes = sizeof(devices_state),
    .record_kinds = OG_KIND(OG_DEVICE),
    .record = take_record,
    .end_process = end_process,
    .total_count = sizeof(og_device_totals) / sizeof(uint64_t),
    .finish = add_caveats,
    .free_state = free_state,
};
