#include "model/collector.h"

#include "model/axis/axis.h"
#include "model/shards.h"

#define PARADIGM(name, file) extern const og_paradigm name;
#include "model/paradigms.inc"
#undef PARADIGM

static const og_paradigm *const table[] = {
#define PARADIGM(name, file) &(name),
#include "model/paradigms.inc"
#undef PARADIGM
};

_Static_assert(OG_RECORD_KIND_COUNT <= 64, "record_kinds has a bit for each kind");

typedef struct {
    const og_paradigm *hooks;
    void *state;
} active_paradigm;

typedef struct {
    og_collector collector;
    OG_ARRAY(active_paradigm) paradigms;
    active_paradigm by_kind[OG_RECORD_KIND_COUNT];
} model_sink;

static void activate(model_sink *self, const og_paradigm *hooks)
{
    const active_paradigm added = {hooks, og_alloc(hooks->state_bytes, 1)};
    for (og_record_kind kind = 0; kind < OG_RECORD_KIND_COUNT; kind++)
        if (hooks->record_kinds & OG_KIND(kind))
            self->by_kind[kind] = added;
    OG_PUSH(self->paradigms, added);
}

static void begin_process(void *data, uint32_t number, const og_process_traits *traits,
                          og_diagnosis *faults)
{
    og_collector *collector = &((model_sink *)data)->collector;
    og_model *model = collector->model;
    og_add_processes(model, number + (size_t)1);
    og_model_process *process = &OG_LAST(model->processes);
    process->clock.ticks_per_second = traits->ticks_per_second;
    process->clock.identity = traits->clock;
    process->outside_region_cause = traits->outside_region_cause;
    process->lacks_teams = traits->lacks_teams;
    process->is_recorded = traits->is_recorded;
    process->identity = traits->identity;
    process->window = traits->window;
    if (traits->command)
        process->command = og_site_intern(
            &model->names, og_site_named(og_string_intern(&model->names, traits->command)));
    model->lacks_waits |= traits->lacks_waits;
    model->lacks_links |= traits->lacks_waits;
    collector->traits = *traits;
    collector->diagnosis = faults;
    collector->clock = &process->clock;
    collector->last_name = OG_NO_TASK;
    if (!traits->has_namespaces)
        OG_PUSH(collector->tasks_by_namespace, (og_id_map){0});
}

static void begin_thread(void *data, uint64_t location, bool is_stream)
{
    og_collector *collector = &((model_sink *)data)->collector;
    og_model *model = collector->model;
    og_thread thread = {location, (uint32_t)model->processes.count - 1, .is_stream = is_stream};
    const og_thread *last = model->threads.count ? &OG_LAST(model->threads) : NULL;
    if (last && last->process == thread.process && last->is_stream == is_stream)
        thread.number = last->number + 1;
    collector->thread = (uint32_t)model->threads.count;
    collector->first_fragment = 0;
    collector->thread_namespaces.count = 0;
    collector->last_name = OG_NO_TASK;
    OG_PUSH(model->threads, thread);
}

static void take_records(void *data, const og_record *records, size_t count)
{
    model_sink *self = data;
    for (const og_record *record = records; record < records + count; record++) {
        const active_paradigm *taker = &self->by_kind[record->kind];
        taker->hooks->record(taker->state, &self->collector, record);
    }
}

static void end_process(void *data, bool has_losses)
{
    model_sink *self = data;
    og_collector *collector = &self->collector;
    collector->has_losses = has_losses;
    OG_EACH (each, self->paradigms)
        if (each->hooks->end_process)
            each->hooks->end_process(each->state, collector);
    OG_EACH (tasks, collector->tasks_by_namespace)
        og_id_map_free(tasks);
    collector->tasks_by_namespace.count = 0;
    og_namespaces_free(&collector->namespaces);
}

static og_sink_size size_so_far(const void *data)
{
    const og_model *model = ((const model_sink *)data)->collector.model;
    return (og_sink_size){model->tasks.count, model->history.bytes.count};
}

og_record_sink og_model_sink_new(og_model *model, const og_paradigm *extra)
{
    model_sink *self = og_alloc(1, sizeof *self);
    self->collector.model = model;
    for (size_t i = 0; i < OG_COUNT(table); i++)
        activate(self, table[i]);
    if (extra)
        activate(self, extra);
    return (og_record_sink){self,         &model->names, begin_process, begin_thread,
                            take_records, end_process,   size_so_far,   false};
}

/* A graph has at least the two ends of an initial task. */
static void fill_empty_run(og_model *model)
{
    model->processes.items[0].initial = og_add_empty_initial_task(model, 0);
    for (size_t process = 1; process < model->processes.count; process++)
        model->processes.items[process].first_task = 1;
}

/* An archive's offsets put all its processes on one clock. */
static void trust_offsets(og_model *model)
{
    OG_EACH (process, model->processes)
        if (process->clock.identity.key && process->clock.identity.trust == OG_CLOCK_IS_UNKNOWN)
            process->clock.identity.trust = OG_CLOCK_IS_PRESUMED;
}

static void check_and_finish(const active_paradigm *paradigm, og_model *model,
                             og_diagnosis *diagnosis)
{
    const og_paradigm *hooks = paradigm->hooks;
    for (size_t i = 0; i < OG_MAX_CHECKS && hooks->checks[i]; i++) {
        og_diagnosis faults = {0};
        hooks->checks[i](paradigm->state, model, &faults);
        og_add_faults_of_shards(model, diagnosis, &faults);
    }
    og_sum_over_shards(model, paradigm->state, hooks->total_count);
    if (hooks->finish)
        hooks->finish(paradigm->state, model, diagnosis);
}

void og_finish_model(const og_record_sink *sink, const og_run_outline *outline,
                     og_diagnosis *diagnosis)
{
    const model_sink *self = sink->data;
    og_model *model = self->collector.model;
    model->outline = *outline;
    model->is_cut_short = diagnosis->losses & OG_LOST_ENDING;
    og_add_processes(model, outline->process_count);
    og_list_processes_of_shards(model);
    if (diagnosis->facts.has_clock_offsets)
        trust_offsets(model);
    og_pool_clocks(model);
    if (og_must_fill_empty_run(model))
        fill_empty_run(model);
    OG_EACH (each, self->paradigms)
        if (each->hooks->complete)
            each->hooks->complete(each->state, model);
    og_settle_axis(model);
    og_pool_flags(model);
    OG_EACH (each, self->paradigms)
        check_and_finish(each, model, diagnosis);
    OG_EACH (task, model->tasks)
        diagnosis->incomplete_tasks += task->is_incomplete && task->type == OG_TASK_EXPLICIT;
    og_sum_over_shards(model, &diagnosis->incomplete_tasks, 1);
}

void og_model_sink_free(const og_record_sink *sink)
{
    model_sink *self = sink->data;
    OG_EACH (each, self->paradigms) {
        if (each->hooks->free_state)
            each->hooks->free_state(each->state);
        free(each->state);
    }
    OG_FREE(self->paradigms.items, self->collector.tasks_by_namespace.items,
            self->collector.thread_namespaces.items, self);
}
