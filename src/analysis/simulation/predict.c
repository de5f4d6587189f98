#include "analysis/simulation/predict.h"

#include "analysis/stats.h"
#include "base/threads.h"
#include "graph/shard/sweep.h"

/* Each simulation holds a counter for every wait, so more threads would take more memory. */
enum {
    MAX_THREADS = 4,
    NEGLIGIBLE_SHARE = 1000 /* of the run */
};

typedef struct {
    const og_dag *dag;
    og_packed_dag packed;
    og_predictions predictions;
} predictor;

static uint64_t time_on(const predictor *self, uint64_t cores)
{
    if (cores == 1 && !self->dag->has_messages && !self->dag->device_tasks)
        return self->packed.max_pool_work_ns;
    return og_simulate(self->dag, &self->packed, cores, NULL);
}

/* The prediction that serves for the traced threads too, or NULL. */
static const og_prediction *find_traced(const predictor *self)
{
    if (!self->packed.has_one_pool || self->packed.divides_loops)
        return NULL;
    OG_EACH (each, self->predictions.each)
        if (each->cores == self->dag->usage.threads)
            return each;
    return NULL;
}

/* The slowest, with the most cores, goes first. */
static void predict_one(void *data, size_t index)
{
    predictor *self = data;
    const size_t count = self->predictions.each.count;
    if (index == count) {
        self->predictions.on_traced_threads_ns = time_on(self, OG_TRACED_THREADS);
        return;
    }
    og_prediction *each = &self->predictions.each.items[count - 1 - index];
    each->time_ns = time_on(self, each->cores);
}

/* A greedy schedule can be longer on more cores, but a program is free to leave those idle. */
static void set_speedups(og_predictions *predictions, uint64_t on_one_core)
{
    OG_EACH (each, predictions->each) {
        each->time_ns = OG_MIN(each->time_ns, on_one_core);
        OG_EACH (other, predictions->each)
            if (other->cores < each->cores)
                each->time_ns = OG_MIN(each->time_ns, other->time_ns);
        each->speedup = each->time_ns ? og_ratio(on_one_core, each->time_ns) : 1;
    }
}

/* The caller frees them. */
static og_weights without_preemption(const og_weights *weights)
{
    og_weights found = *weights;
    found.owns_columns = false;
    if (weights->dag->preempted_ns.count) {
        found = og_copy_weights(weights);
        og_take_out_preemption(&found);
    }
    return found;
}

og_predictions og_predict(const og_weights *weights, const uint64_t *cores, size_t core_count)
{
    const og_dag *dag = weights->dag;
    og_weights on_cores = without_preemption(weights);
    predictor self = {dag, .packed = og_pack_dag(&on_cores, false)};
    og_weights_free(&on_cores);
    self.predictions.divides_loops = self.packed.divides_loops;
    self.predictions.assumes_loops = self.packed.assumes_loops;
    for (size_t i = 0; i < core_count; i++)
        OG_PUSH(self.predictions.each, (og_prediction){.cores = cores[i]});
    const og_prediction *traced = find_traced(&self);
    og_parallel_for(core_count + !traced, og_threads_for(dag, MAX_THREADS), predict_one, &self);
    if (traced)
        self.predictions.on_traced_threads_ns = traced->time_ns;
    uint64_t on_one_core = 0;
    if (self.predictions.each.items && cores[0] == 1)
        on_one_core = self.predictions.each.items[0].time_ns;
    else
        on_one_core = time_on(&self, 1);
    set_speedups(&self.predictions, on_one_core);
    og_packed_dag_free(&self.packed);
    if (!dag->edits.moves_joins)
        self.predictions.unpreempted_ns = self.predictions.on_traced_threads_ns;
    if (dag->edits.moves_joins ||
        dag->usage.rest.preempted_ns > dag->usage.elapsed_ns / NEGLIGIBLE_SHARE)
        self.predictions.on_traced_threads_ns = og_predict_time(weights, OG_TRACED_THREADS, NULL);
    return self.predictions;
}

og_predictions og_predict_for_one_thread_each(const og_weights *weights, uint64_t span_ns,
                                              const uint64_t *cores, size_t core_count)
{
    og_predictions predictions = {.on_traced_threads_ns = span_ns};
    if (weights->dag->usage.rest.preempted_ns > span_ns / NEGLIGIBLE_SHARE) {
        og_weights on_cores = without_preemption(weights);
        const uint64_t time = og_predict_time(&on_cores, 1, NULL);
        span_ns = OG_MIN(span_ns, time);
        og_weights_free(&on_cores);
    }
    for (size_t i = 0; i < core_count; i++)
        OG_PUSH(predictions.each, (og_prediction){cores[i], span_ns, 1});
    return predictions;
}

typedef struct {
    uint64_t *starts;
    const og_weights *weights;
    uint64_t longest;
} path_finder;

static void find_starts(void *data, og_range positions)
{
    path_finder *self = data;
    const og_weights *weights = self->weights;
    const og_dag *dag = weights->dag;
    uint64_t *starts = self->starts;
    uint64_t longest = self->longest;
    for (size_t i = positions.first; i < positions.end; i++) {
        const uint32_t node = og_get_index(&dag->order, i);
        og_read_ahead(dag, node, 1, starts, sizeof *starts);
        const uint64_t weight = og_weight_of(weights, node);
        const uint64_t start = starts[node];
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            if (!og_is_in_time(weights, &edge))
                starts[edge.to] =
                    OG_MAX(starts[edge.to], start + og_delay_of(weights, &edge, weight));
        longest = OG_MAX(longest, start + weight);
    }
    self->longest = longest;
}

static uint64_t find_longest_path(const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    path_finder self = {og_alloc(dag->order.count, sizeof(uint64_t)), .weights = weights};
    const og_sweep sweep = og_sweep_of_times(&self, find_starts);
    og_sweep_forwards(dag, &sweep);
    free(self.starts);
    return og_run_max(dag, self.longest);
}

uint64_t og_predict_time(const og_weights *weights, uint64_t cores, uint64_t *peak)
{
    if (og_has_one_thread_each(weights->dag) && !og_run_any(weights->dag, weights->spread_ns.count))
        return find_longest_path(weights);
    og_packed_dag packed =
        og_pack_dag(weights, cores == OG_TRACED_THREADS && weights->dag->edits.moves_joins);
    const uint64_t time = og_simulate(weights->dag, &packed, cores, peak);
    og_packed_dag_free(&packed);
    return time;
}
