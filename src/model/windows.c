/* A recording that has only some windows of its run. The pauses between them are taken out of the
 * time axis, so that all later steps see one run without gaps. */
#include "base/text.h"
#include "model/paradigm.h"

enum {
    NEGLIGIBLE_SHARE = 20, /* a twentieth */
    MOST_STAGGERED_SHARE = 5
};

typedef struct {
    uint64_t from, to; /* in the process's ticks, and later on the axis */
    uint64_t before;   /* once they are united: the length of the earlier ones */
    uint64_t process;
} stretch;

typedef OG_ARRAY(stretch) stretches;

typedef struct {
    stretches windows;
    uint64_t open_since; /* of the present process's window, or 0 for its start */
    bool is_paused;
} windows_state;

OG_COMPARATOR(compare_stretches, stretch, OG_ASCENDING(from), OG_ASCENDING(to))

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    windows_state *self = state;
    const bool opens = record->other;
    if (!opens && !self->is_paused)
        OG_PUSH(self->windows, (stretch){self->open_since, record->time,
                                         .process = collector->model->processes.count - 1});
    self->open_since = record->time;
    self->is_paused = !opens;
}

/* A plain process without windows of its own, such as a script, has those of the others. */
static void end_process(void *state, og_collector *collector)
{
    windows_state *self = state;
    const og_process_traits *traits = &collector->traits;
    if (!self->is_paused &&
        (traits->window.is_cut ? traits->window.count : !traits->identity.is_plain))
        OG_PUSH(self->windows, (stretch){self->open_since, UINT64_MAX,
                                         .process = collector->model->processes.count - 1});
    self->open_since = self->is_paused = false;
}

/* Moves the windows to the axis. Returns the times in which any process has one. */
static stretches unite(windows_state *self, const og_model *model)
{
    stretches all = {0};
    OG_EACH (each, self->windows) {
        const og_clock *clock = &model->processes.items[each->process].clock;
        each->from = og_axis_ns(clock, each->from);
        each->to = OG_MAX(og_axis_ns(clock, OG_MIN(each->to, clock->last_time)), each->from);
        OG_PUSH(all, *each);
    }
    OG_GATHER(model->analysers, all);
    OG_SORT(all, compare_stretches);
    size_t count = 0;
    OG_EACH (each, all) {
        stretch *last = count ? &all.items[count - 1] : NULL;
        if (last && each->from <= last->to)
            last->to = OG_MAX(last->to, each->to);
        else
            all.items[count++] = (stretch){
                each->from, each->to, .before = last ? last->before + last->to - last->from : 0};
    }
    all.count = count;
    return all;
}

/* The last one that has begun by then, or else the first. */
static const stretch *stretch_at(const stretches *all, uint64_t ns)
{
    return &all->items[OG_BINARY_SEARCH(i, 1, all->count, all->items[i].from <= ns) - 1];
}

static uint64_t without_pauses(const stretches *all, uint64_t ns)
{
    const stretch *last = stretch_at(all, ns);
    return last->before + og_saturating_sub(OG_MIN(ns, last->to), last->from);
}

typedef struct {
    og_model *model;
    stretches united;
    og_clock *old_clocks; /* by process */
} closer;

static uint64_t new_time(const closer *self, uint32_t process, uint64_t time)
{
    const og_clock *clock = &self->model->processes.items[process].clock;
    const uint64_t ns = without_pauses(&self->united, og_axis_ns(&self->old_clocks[process], time));
    return og_time_at(clock, ns);
}

static void move_clocks(const closer *self)
{
    for (uint32_t i = 0; i < self->model->processes.count; i++) {
        og_clock *clock = &self->model->processes.items[i].clock;
        const og_clock old = self->old_clocks[i] = *clock;
        clock->start_ns = without_pauses(&self->united, old.start_ns);
        clock->first_time = og_saturating_sub(old.first_time, old.start_ns - clock->start_ns);
        clock->last_time = new_time(self, i, old.last_time);
        clock->init_time = old.init_time ? new_time(self, i, old.init_time) : 0;
    }
    self->model->axis.length_ns = without_pauses(&self->united, UINT64_MAX);
}

/* Only a process without windows of its own has such marks in a pause. */
static bool is_time_in_pause(const closer *self, uint32_t process, const og_action *action)
{
    const bool is_time = og_is_sample_mark(action->detail) || action->detail == OG_MARK_PREEMPTED ||
                         action->detail == OG_MARK_BLOCKED || action->detail == OG_MARK_ON_PIPES;
    if (action->kind != OG_ACTION_MARK || !is_time)
        return false;
    const uint64_t ns = og_axis_ns(&self->old_clocks[process], action->time);
    const stretch *near = stretch_at(&self->united, ns);
    return ns < near->from || ns > near->to;
}

static void move_actions(const closer *self)
{
    og_model *model = self->model;
    og_history moved = {0};
    for (uint32_t task = 0; task < model->tasks.count; task++) {
        const uint32_t process = og_process_of_task(model, task);
        og_action_list list = {0};
        og_action_reader in = og_actions_of(model, task);
        for (og_action action; og_next_action(&in, &action);) {
            if (is_time_in_pause(self, process, &action))
                continue;
            action.time = new_time(self, process, action.time);
            og_history_add(&moved, &list, action);
        }
        model->tasks.items[task].actions = list;
        og_set(&model->end_times, task, new_time(self, process, og_get(&model->end_times, task)));
    }
    og_history_free(&model->history);
    model->history = moved;
    OG_EACH (each, model->stopped_threads)
        each->time = new_time(self, model->threads.items[each->thread].process, each->time);
}

static void move_calls(const closer *self)
{
    og_model *model = self->model;
    uint32_t process = model->outline.own_processes.first;
    for (size_t i = 0; i < model->call_parts.call.count; i++) {
        og_call_part part = og_call_part_at(&model->call_parts, i);
        while (process + 1 < model->outline.own_processes.end &&
               model->processes.items[process + 1].first_point <= part.call)
            process++;
        const uint64_t from = new_time(self, process, part.from);
        part.length = new_time(self, process, part.from + part.length) - from;
        part.apart = from - new_time(self, process, og_saturating_sub(part.from, part.apart));
        part.from = from;
        og_set_call_part(&model->call_parts, i, &part);
    }
    for (size_t i = 0; i < model->send_times.count; i++)
        model->send_times.items[i] =
            new_time(self, model->traffic.items[i].sender, model->send_times.items[i]);
}

/* Whether some process was paused for long while another was recorded. A rank also was before its
 * first window and after its last, which is more easily forgiven, since ranks never start together.
 */
static bool are_out_of_step(const windows_state *self, const og_model *model,
                            const stretches *united)
{
    const uint64_t length = without_pauses(united, UINT64_MAX);
    bool is_found = false;
    for (size_t first = 0, end = 0; first < self->windows.count; first = end) {
        const stretch *own = &self->windows.items[first];
        const og_model_process *process = &model->processes.items[own->process];
        uint64_t recorded = 0;
        for (; end < self->windows.count && self->windows.items[end].process == own->process; end++)
            recorded += self->windows.items[end].to - self->windows.items[end].from;
        const uint64_t life = without_pauses(united, self->windows.items[end - 1].to) -
                              without_pauses(united, own->from);
        is_found |= og_saturating_sub(life, recorded) > length / NEGLIGIBLE_SHARE ||
                    (process->rank != OG_NONE && length - life > length / MOST_STAGGERED_SHARE);
    }
    return is_found;
}

static void describe(og_model *model)
{
    OG_ARRAY(og_recorded_part) parts = {0};
    OG_EACH (process, model->processes)
        if (process->window.is_cut)
            OG_PUSH(parts, process->window);
    OG_GATHER(model->analysers, parts);
    og_recorded_part *all = &model->axis.window;
    OG_EACH (each, parts) {
        all->is_cut = true;
        all->skips_clauses |= each->skips_clauses;
        if (each->count)
            all->from_ns = all->count ? OG_MIN(all->from_ns, each->from_ns) : each->from_ns;
        all->to_ns = OG_MAX(all->to_ns, each->to_ns);
        all->count = OG_MAX(all->count, each->count);
    }
    free(parts.items);
}

/* An unknown parent costs only the joins of the window's first step. Unknown dependences may be all
 * the order that there is. */
static void tell_of_earlier_tasks(og_model *model, og_diagnosis *diagnosis)
{
    const uint64_t count = og_sum(model->analysers, model->earlier_tasks);
    const bool lacks_dependences = model->axis.window.skips_clauses;
    if (count)
        og_add_caveat(diagnosis,
                      "a lower bound: %s of the tasks %s created before the window, so the trace "
                      "lacks %s %s",
                      og_grouped(count).text, og_one_or_many(count, "was", "were"),
                      og_one_or_many(count, "its", "their"),
                      lacks_dependences ? "dependences"
                                        : og_one_or_many(count, "parent", "parents"));
    model->lacks_links |= lacks_dependences && count > diagnosis->facts.tasks / NEGLIGIBLE_SHARE;
}

static void finish(void *state, og_model *model, og_diagnosis *diagnosis)
{
    windows_state *self = state;
    describe(model);
    if (!model->axis.window.is_cut)
        return;
    tell_of_earlier_tasks(model, diagnosis);
    const closer closing = {model, unite(self, model),
                            og_alloc(model->processes.count, sizeof(og_clock))};
    const stretches *united = &closing.united;
    const bool has_pauses =
        united->count && without_pauses(united, UINT64_MAX) < model->axis.length_ns;
    const bool is_out_of_step = united->count && are_out_of_step(self, model, united);
    if (has_pauses) {
        move_clocks(&closing);
        move_actions(&closing);
        move_calls(&closing);
    }
    if (og_any(model->analysers, is_out_of_step)) {
        og_add_caveat(diagnosis, "a lower bound: some processes were paused while others were "
                                 "recorded, and count as idle then");
        model->lacks_links = true;
    }
    OG_FREE(closing.united.items, closing.old_clocks);
}

static void free_state(void *state)
{
    free(((windows_state *)state)->windows.items);
}

const og_paradigm og_windows_paradigm = {
    .state_bytes = sizeof(windows_state),
    .record_kinds = OG_KIND(OG_WINDOW_EDGE),
    .record = take_record,
    .end_process = end_process,
    .finish = finish,
    .free_state = free_state,
};
