/* Samples of call stacks: each is a mark of the task that was running. Once the run is whole, those
 * are told apart that a thread has taken while it worked alone. */
#include "model/paradigm.h"
#include "model/shards.h"

enum {
    BINS = 4096
};

typedef struct {
    uint64_t count; /* of the samples, in all shards */
    uint32_t thread, function, stack;
    og_indices frames; /* from the thread's numbers to the model's */
    og_task_set tasks; /* that have samples */
} samples_state;

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    samples_state *self = state;
    og_model *model = collector->model;
    if (self->thread != collector->thread)
        self->frames.count = 0;
    self->thread = collector->thread;
    if (record->kind == OG_FUNCTION) {
        self->function = record->site;
    } else if (record->kind == OG_FRAME) {
        const uint32_t caller =
            record->other == OG_NO_TASK ? OG_NONE : self->frames.items[record->other];
        /* A function without a name is left out. */
        OG_PUSH(self->frames,
                self->function == OG_NONE
                    ? caller
                    : og_intern_frame(&model->call_tree,
                                      (og_stack_frame){caller, self->function, record->site}));
    } else if (record->kind == OG_STACK) {
        self->stack = self->frames.items[record->other];
    } else if (self->stack != OG_NONE) {
        const uint32_t task = og_task_named(collector, record->task);
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_MARK,
                      &(og_record){record->time, .site = self->stack, .detail = record->detail},
                      record->other);
        og_add_to_task_set(&self->tasks, task);
        self->count++;
    }
}

/* Counts the threads that are at work at the moment of each sample. A moment is a time on the axis.
 * If the run has ranks, each has an axis of its own, and they lie end to end. */
typedef struct {
    og_model *model;
    bool has_ranks;
    OG_ARRAY(uint64_t) moments; /* sorted */
    int32_t *working;           /* by moment; at first, the change from the moment before */
    /* A rank of one thread is alone if no other rank works. That is known only for bins of time,
     * which shards can add up. */
    uint64_t bin_ns, work_in_bins[BINS + 1];
} census;

static bool is_sample(const og_action *action)
{
    return action->kind == OG_ACTION_MARK &&
           (action->detail == OG_MARK_SAMPLE || action->detail == OG_MARK_CALLS);
}

static uint64_t moment_of(const census *self, uint32_t process, uint64_t time)
{
    return self->has_ranks * (self->model->axis.length_ns + 1) * process +
           og_axis_ns(&self->model->processes.items[process].clock, time);
}

/* How many moments lie at or before this one. */
static size_t count_up_to(const census *self, uint64_t moment)
{
    return OG_BINARY_SEARCH(i, 0, self->moments.count, self->moments.items[i] <= moment);
}

static void add_work(census *self, uint32_t process, uint64_t from, uint64_t to)
{
    size_t first = count_up_to(self, moment_of(self, process, from));
    const uint64_t end = moment_of(self, process, to);
    if (first < self->moments.count && self->moments.items[first] <= end) {
        self->working[first]++;
        self->working[count_up_to(self, end)]--;
    }
    const og_clock *clock = &self->model->processes.items[process].clock;
    const uint64_t end_ns =
        self->has_ranks ? OG_MIN(og_axis_ns(clock, to), self->model->axis.length_ns) : 0;
    for (uint64_t ns = og_axis_ns(clock, from); ns < end_ns; ns += self->bin_ns - ns % self->bin_ns)
        self->work_in_bins[ns / self->bin_ns] +=
            OG_MIN(end_ns - ns, self->bin_ns - ns % self->bin_ns);
}

static void add_work_of_task(census *self, uint32_t process, uint32_t task)
{
    bool runs = false;
    bool waits = false;
    uint64_t since = 0;
    og_action_reader in = og_actions_of(self->model, task);
    for (og_action action; og_next_action(&in, &action);) {
        const bool worked = runs && !waits;
        if (action.kind <= OG_ACTION_END)
            runs = action.kind == OG_ACTION_RESUME;
        else if (action.kind == OG_ACTION_WAIT_BEGIN || action.kind == OG_ACTION_WAIT_END)
            waits = action.kind == OG_ACTION_WAIT_BEGIN;
        if (!worked)
            since = action.time;
        else if (!runs || waits)
            add_work(self, process, since, action.time);
    }
}

static bool is_alone(const census *self, uint32_t process, uint64_t time)
{
    const og_model_process *own = &self->model->processes.items[process];
    if (!self->has_ranks || own->busy_threads > 1)
        return self->working[count_up_to(self, moment_of(self, process, time)) - 1] <= 1;
    const uint64_t bin = OG_MIN(og_axis_ns(&own->clock, time) / self->bin_ns, (uint64_t)BINS);
    return 2 * self->work_in_bins[bin] < 3 * self->bin_ns;
}

OG_COMPARATOR(compare_moments, uint64_t, OG_COMPARE(*a, *b))

static void count_working_threads(census *self, const og_indices *sampled)
{
    og_model *model = self->model;
    OG_EACH (task, *sampled) {
        og_action_reader in = og_actions_of(model, *task);
        for (og_action action; og_next_action(&in, &action);)
            if (is_sample(&action))
                OG_PUSH(self->moments,
                        moment_of(self, model->threads.items[action.thread].process, action.time));
    }
    OG_SORT(self->moments, compare_moments);
    self->working = og_alloc(self->moments.count + 1, sizeof *self->working);
    for (uint32_t task = 0, process = 0; task < model->tasks.count; task++) {
        while (process + 1 < model->processes.count &&
               model->processes.items[process + 1].first_task <= task)
            process++;
        if (model->tasks.items[task].type != OG_TASK_DEVICE &&
            !model->tasks.items[task].is_abandoned)
            add_work_of_task(self, process, task);
    }
    for (size_t i = 1; i < self->moments.count; i++)
        self->working[i] += self->working[i - 1];
    og_sum_over_shards(model, self->work_in_bins, BINS);
}

static void find_serial_samples(void *state, og_model *model, og_diagnosis *diagnosis)
{
    (void)diagnosis;
    const samples_state *self = state;
    if (!self->count)
        return;
    census *all = og_alloc(1, sizeof *all);
    all->model = model;
    all->has_ranks = og_has_ranks(model);
    all->bin_ns = model->axis.length_ns / BINS + 1;
    count_working_threads(all, &self->tasks.list);
    OG_EACH (task, self->tasks.list) {
        og_action_reader in = og_actions_of(model, *task);
        for (og_action action; og_next_action(&in, &action);)
            if (is_sample(&action) &&
                is_alone(all, model->threads.items[action.thread].process, action.time))
                ++*og_detail_of_last(&model->history, &in);
    }
    OG_FREE(all->moments.items, all->working, all);
}

static void free_state(void *state)
{
    samples_state *self = state;
    og_id_map_free(&self->tasks.known);
    OG_FREE(self->frames.items, self->tasks.list.items);
}

const og_paradigm og_samples_paradigm = {
    .state_bytes = sizeof(samples_state),
    .record_kinds =
        OG_KIND(OG_FUNCTION) | OG_KIND(OG_FRAME) | OG_KIND(OG_STACK) | OG_KIND(OG_SAMPLE),
    .record = take_record,
    .total_count = 1,
    .finish = find_serial_samples,
    .free_state = free_state,
};
