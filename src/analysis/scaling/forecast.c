#include "analysis/scaling/forecast.h"

#include "analysis/intervals.h"
#include "analysis/simulation/loop_shape.h"
#include "analysis/simulation/predict.h"
#include "base/threads.h"

#include <math.h>

enum {
    MAX_FACTOR = 16,
    MIN_LAST_CORES = 64,
    MAX_THREADS = 2, /* each has a copy of the weights, and a packed DAG */
    MIN_REPEATS_FOR_SPREAD = 3
};

/* Shares of a time by which two runs usually differ. A sleep is far more even than computing. */
static const double noise_asleep = 0.005, noise_on_core = 0.04, noise_of_overhead = 0.2;
/* Preempted time cannot be taken out exactly. This share of it is noise, up to the same share of
 * what is left. */
static const double noise_of_load = 0.3;
/* No difference means anything below this share of the whole run, or below the time that the kernel
 * may take to wake a thread. */
static const double noise_of_run = 0.001, noise_of_waking_ns = 1e6;

typedef struct {
    const og_series *series;
    const og_size *largest;
    og_weights weights; /* without preemption */
    og_parts parts;
    /* Whether more cores mean more threads for the same tasks and loops. Otherwise the run has more
     * ranks, pthreads or input, and each of the traced threads stands for several. */
    bool adds_threads;
    og_forecasts forecasts;
} forecaster;

static double least_noise_of(const og_series_run *run)
{
    return fmax(noise_of_run * (double)run->elapsed_ns, noise_of_waking_ns);
}

static double noise_of(const og_size *size, og_spread_of_runs spread)
{
    const og_series_run *run = size->median;
    double usual = noise_on_core * (1 - og_ratio(run->blocked_ns, run->work_ns));
    if (size->runs.count >= MIN_REPEATS_FOR_SPREAD)
        usual = 0;
    return (double)spread.median * (noise_asleep + usual) +
           (double)(spread.most - spread.least) / 2 + least_noise_of(run);
}

/* Whether the threads' shares differ, and no known number of iterations says why. */
static bool is_lumpy(const og_size *size, const og_series_row *row)
{
    const double mean = og_ratio(og_median_of(size, row, OG_WORK_NS), size->cores);
    return !og_median_of(size, row, OG_UNEVEN_NS) &&
           (double)og_median_of(size, row, OG_TIME_NS) > (1 + 3 * noise_asleep) * mean;
}

/* A work is taken for each core, so that the same laws hold for it as for a time. */
static og_estimate follow(const forecaster *self, const og_series_row *row, og_measure measure,
                          uint64_t cores)
{
    OG_ARRAY(og_point) points = {0};
    OG_EACH (size, self->series->sizes) {
        og_spread_of_runs spread = og_over_repeats(size, row, measure);
        const double share = measure == OG_WORK_NS ? og_ratio(1, size->cores) : 1;
        const uint64_t uneven = measure == OG_TIME_NS ? og_median_of(size, row, OG_UNEVEN_NS) : 0;
        double ns = (double)og_saturating_sub(spread.median, uneven);
        /* A lock is seen only once a thread has waited for it, which may be late on few threads. */
        if (measure == OG_HELD_NS)
            ns = fmax(ns, fmin(ns + (double)size->median->uncontended_ns,
                               (double)og_median_of(self->largest, row, measure)));
        const double load =
            noise_of_load * fmin(ns, og_ratio(og_median_of(size, row, OG_PREEMPTED_NS),
                                              measure == OG_WORK_NS ? 1 : size->cores));
        if (ns > 0 || measure != OG_HELD_NS || size == self->largest)
            OG_PUSH(points, (og_point){(double)size->cores, ns * share,
                                       (noise_of(size, spread) + load) * share});
    }
    const bool is_shared = !self->series->is_weak && measure != OG_HELD_NS &&
                           og_median_of(self->largest, row, OG_SERIAL_NS) <=
                               og_median_of(self->largest, row, OG_TIME_NS) / 2;
    const og_hints hints = {is_shared ? og_ratio(self->largest->cores, cores) : 1,
                            measure == OG_TIME_NS && is_lumpy(self->largest, row)};
    const og_estimate found = og_extrapolate(points.items, points.count, (double)cores, hints);
    free(points.items);
    return found;
}

/* Whether a part has as many pieces on more cores, so that those are its input's. */
static bool has_fixed_pieces(const forecaster *self, const og_series_row *row)
{
    const og_size *before = self->largest - 1;
    return og_ratio(og_median_of(self->largest, row, OG_PIECES),
                    OG_MAX(og_median_of(before, row, OG_PIECES), 1U)) <
           sqrt(og_ratio(self->largest->cores, before->cores));
}

/* By how much a part's nodes change. */
typedef struct {
    double time, work;
    bool has_more_tasks;
    double old_ns, new_ns; /* the sum of its nodes' lengths */
} factors;

static double factor_of(double ns, uint64_t measured_ns)
{
    return measured_ns ? ns / (double)measured_ns : 1;
}

/* Without locks, a part cannot take longer than this: its work is shared as well as now, but for
 * what is serial now and what has been added. So a lumpy division is never taken for a growing
 * cost. */
static double longest_time(const forecaster *self, const og_series_row *row, uint64_t cores,
                           double new_work)
{
    const double traced = (double)self->largest->cores;
    const double work = (double)og_median_of(self->largest, row, OG_WORK_NS);
    const double excess = (double)og_median_of(self->largest, row, OG_TIME_NS) - work / traced;
    return new_work / (double)cores + fmax(excess, 0) * traced / (traced - 1) +
           fmax(new_work - work, 0);
}

static factors find_factors(const forecaster *self, const og_part *part, uint64_t cores,
                            og_outlook outlook)
{
    const og_series_row *row = og_find_row(&self->series->parts, part->key);
    const uint64_t work = og_median_of(self->largest, row, OG_WORK_NS);
    const uint64_t pieces = og_median_of(self->largest, row, OG_PIECES);
    const bool is_fixed = has_fixed_pieces(self, row);
    const double new_work = follow(self, row, OG_WORK_NS, cores).ns[outlook] * (double)cores;
    const double held = fmax(follow(self, row, OG_HELD_NS, cores).ns[outlook],
                             (double)og_over_repeats(self->largest, row, OG_HELD_NS).least);
    double time = fmax(follow(self, row, OG_TIME_NS, cores).ns[outlook], held);
    if (part->kind != OG_KERNEL_PART)
        time = fmin(time, longest_time(self, row, cores, new_work) + held);
    /* Jobs that ranks fetch are not divided, so the last round leaves some ranks idle. */
    if (part->kind == OG_CODE_PART && is_fixed && pieces > self->largest->cores && time > 0) {
        const double job = og_ratio(work, pieces);
        const double rounds = time / job;
        time = fmax(time, rounds < MAX_FACTOR ? job * ceil(rounds - 0.1) : 0);
    }
    return (factors){factor_of(time, og_median_of(self->largest, row, OG_TIME_NS)),
                     factor_of(new_work, work), .has_more_tasks = !is_fixed};
}

/* The share of its time that a team node keeps on more threads, going by its loops alone. */
static double share_left_by_loops(const og_weights *weights, uint32_t node, uint64_t threads,
                                  og_loop_shapes *loops)
{
    og_division division = {og_get(&weights->dag->forest.threads, node), .cores = threads};
    const og_interval *interval = og_interval_around(weights->dag, node);
    og_list_loop_shapes(loops, weights, interval);
    OG_EACH (loop, *loops)
        if (!loop->is_assumed)
            og_divide_loop(&division, loop);
    double share =
        og_ratio(og_divided_ns(&division, division.traced_ns), og_weight_of(weights, node));
    /* Sections that each have a thread gain nothing from more. */
    OG_EACH_LOOP (loop, weights->dag, interval)
        if (loop->is_sections)
            share = fmax(share, og_ratio(loop->iterations > loop->threads
                                             ? loop->work_ns / OG_MIN(loop->iterations, threads)
                                             : loop->longest_ns,
                                         og_get(&weights->dag->forest.longest_ns, node)));
    return fmin(share, 1);
}

/* A task that stands for several, as when a program makes one for each thread. */
static void multiply_task(og_weights *weights, uint32_t node, double work_factor, double copies)
{
    og_add_sparse(&weights->spread_ns, node,
                  og_scaled(og_get(&weights->work_ns, node), work_factor * (1 - 1 / copies)));
    weights->spread_pieces = (uint32_t)OG_MAX(ceil(copies) - 1, 1);
    og_scale_node(weights, node, work_factor / copies);
}

static uint64_t *time_constructs(const forecaster *self, const factors *by_part, uint64_t cores,
                                 og_outlook outlook)
{
    const og_series *series = self->series;
    uint64_t *by_row = og_alloc(series->constructs.rows.count, sizeof *by_row);
    OG_EACH (part, self->parts.list) {
        const factors *own = &by_part[part - self->parts.list.items];
        const og_series_row *row = og_find_row(&series->parts, part->key);
        const double factor =
            part->kind == OG_TASKS_PART || own->old_ns <= 0 ? own->time : own->new_ns / own->old_ns;
        by_row[og_id_map_get(&series->constructs.by_key, part->construct_key)] +=
            og_scaled(og_median_of(self->largest, row, OG_TIME_NS), factor) +
            og_scaled(1, follow(self, row, OG_RUNTIME_NS, cores).ns[outlook]);
    }
    return by_row;
}

static uint64_t simulate(const forecaster *self, og_forecast *forecast, og_outlook outlook)
{
    const uint64_t cores = forecast->cores;
    const og_dag *dag = self->weights.dag;
    const uint64_t threads = OG_MAX(cores / OG_MAX(self->largest->median->ranks, 1U), 1U);
    factors *by_part = og_alloc(self->parts.list.count, sizeof *by_part);
    for (size_t i = 0; i < self->parts.list.count; i++)
        by_part[i] = find_factors(self, &self->parts.list.items[i], cores, outlook);
    og_weights weights = og_copy_weights(&self->weights);
    og_loop_shapes loops = {0};
    weights.keeps_teams = true;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        factors *own = &by_part[og_get(&self->parts.of_node, node)];
        const bool is_task = og_part_at(&self->parts, node)->kind == OG_TASKS_PART;
        double factor = self->adds_threads && is_task ? own->work : own->time;
        if (self->adds_threads && og_kind_of(&dag->forest, node) == OG_NODE_TEAM)
            factor = fmax(factor, own->work * share_left_by_loops(&weights, node, threads, &loops));
        own->old_ns += (double)og_weight_of(&weights, node);
        own->new_ns += (double)og_weight_of(&weights, node) * factor;
        if (self->adds_threads && is_task && own->has_more_tasks)
            multiply_task(&weights, node, factor, og_ratio(cores, self->largest->cores));
        else
            og_scale_node(&weights, node, factor);
    }
    const uint64_t ns = og_predict_time(
        &weights,
        self->adds_threads ? OG_MAX(threads, dag->processes.items[0].threads) : OG_TRACED_THREADS,
        NULL);
    forecast->construct_ns[outlook] = time_constructs(self, by_part, cores, outlook);
    og_weights_free(&weights);
    OG_FREE(by_part, loops.items);
    return ns;
}

/* The time that the run would have taken with a core for each thread. */
static uint64_t unloaded_ns(const og_series_run *run)
{
    return run->elapsed_ns - (og_spoils(run, run->load_ns) ? run->load_ns : 0);
}

static uint64_t set_up_of(const og_series_run *run)
{
    return run->set_up_ns;
}

/* What the graph does not hold: the runtime, transfers and the tracer. */
static uint64_t overhead_of(const og_series_run *run)
{
    return og_saturating_sub(run->elapsed_ns, run->set_up_ns + run->simulated_ns + run->load_ns);
}

static og_estimate follow_runs(const forecaster *self, uint64_t (*ns_of)(const og_series_run *),
                               uint64_t cores, double lone_factor)
{
    OG_ARRAY(og_point) points = {0};
    OG_EACH (size, self->series->sizes) {
        /* Ranks that share a core start one after another, which they would not on more cores. */
        const uint64_t allowed = size->median->allowed_cores;
        if (ns_of == set_up_of && points.count && allowed && allowed < size->cores)
            break;
        const double ns = (double)ns_of(size->median);
        const double noise = size->median->simulated_ns ? noise_of_overhead : noise_on_core;
        OG_PUSH(points, (og_point){(double)size->cores, ns,
                                   noise * ns + noise_of_load * (double)size->median->load_ns +
                                       least_noise_of(size->median)});
    }
    const og_estimate found = og_extrapolate(points.items, points.count, (double)cores,
                                             (og_hints){.lone_factor = lone_factor});
    free(points.items);
    return found;
}

static void look_beyond(const forecaster *self, og_forecast *forecast, og_outlook outlook)
{
    const og_series_run *run = self->largest->median;
    const double set_up = follow_runs(self, set_up_of, forecast->cores, 1).ns[outlook];
    const double shrinking =
        run->simulated_ns ? og_ratio(simulate(self, forecast, outlook), run->simulated_ns) : 1;
    /* A greedy schedule may be longer than the real one. Where a runtime has scheduled one run's
     * tasks badly, that costs a share of the time and no fixed amount. */
    const double ns =
        set_up + shrinking * (double)OG_MIN(run->simulated_ns, run->elapsed_ns - run->set_up_ns) +
        follow_runs(self, overhead_of, forecast->cores, run->tasks ? shrinking : 1).ns[outlook];
    /* Those locks may be one, for which more threads would queue. */
    const uint64_t least = outlook == OG_AT_WORST ? run->uncontended_ns : 0;
    forecast->ns[outlook] = OG_MAX(og_scaled(1, ns), least + 1);
    forecast->set_up_ns[outlook] = og_scaled(1, set_up);
}

static uint64_t measured_ns(const og_series *series, const og_size *size, og_outlook outlook)
{
    const og_series_run *runs[] = {[OG_LIKELY] = size->median,
                                   [OG_AT_BEST] = &series->runs.items[size->runs.items[0]],
                                   [OG_AT_WORST] = &series->runs.items[OG_LAST(size->runs)]};
    return unloaded_ns(runs[outlook]);
}

/* On a straight line between the measured sizes around it, on logarithmic axes. */
static void look_between(const og_series *series, og_forecast *forecast, og_outlook outlook)
{
    const og_size *above = series->sizes.items + 1;
    while (above->cores < forecast->cores)
        above++;
    const og_size *below = above - 1;
    const double way =
        log(og_ratio(forecast->cores, below->cores)) / log(og_ratio(above->cores, below->cores));
    const double ns = pow((double)measured_ns(series, below, outlook), 1 - way) *
                      pow((double)measured_ns(series, above, outlook), way);
    forecast->ns[outlook] = OG_MAX(og_scaled(1, round(ns)), 1U);
    forecast->set_up_ns[outlook] =
        og_scaled(below->median->set_up_ns, 1 - way) + og_scaled(above->median->set_up_ns, way);
}

static void forecast_one(void *data, size_t index)
{
    const forecaster *self = data;
    og_forecast *forecast = &self->forecasts.items[index / OG_OUTLOOK_COUNT];
    if (forecast->cores > self->largest->cores)
        look_beyond(self, forecast, index % OG_OUTLOOK_COUNT);
    else
        look_between(self->series, forecast, index % OG_OUTLOOK_COUNT);
}

static bool adds_threads(const og_series *series)
{
    const og_series_run *large = OG_LAST(series->sizes).median;
    const og_series_run *small = series->sizes.items[series->sizes.count - 2].median;
    return !series->is_weak && (large->regions || large->tasks) &&
           OG_MAX(large->ranks, 1U) == OG_MAX(small->ranks, 1U) && large->threads > small->threads;
}

og_forecasts og_forecast_series(const og_series *series, const og_dag *dag)
{
    const og_weights traced = og_traced_weights(dag);
    forecaster self = {series, &OG_LAST(series->sizes), og_copy_weights(&traced),
                       og_divide_into_parts(dag), .adds_threads = adds_threads(series)};
    og_take_out_preemption(&self.weights);
    const uint64_t last = OG_MAX(MAX_FACTOR * self.largest->cores, (uint64_t)MIN_LAST_CORES);
    for (uint64_t cores = 1; cores <= last; cores *= 2)
        if (cores >= series->sizes.items[0].cores)
            OG_PUSH(self.forecasts, (og_forecast){.cores = cores});
    og_parallel_for(self.forecasts.count * OG_OUTLOOK_COUNT, MAX_THREADS, forecast_one, &self);
    OG_EACH (each, self.forecasts) {
        each->ns[OG_AT_BEST] = OG_MIN(each->ns[OG_AT_BEST], each->ns[OG_LIKELY]);
        each->ns[OG_AT_WORST] = OG_MAX(each->ns[OG_AT_WORST], each->ns[OG_LIKELY]);
        for (size_t i = 0; i < OG_OUTLOOK_COUNT; i++)
            each->speedups[i] = og_speedup_of(series, unloaded_ns(series->sizes.items[0].median),
                                              each->cores, each->ns[i]);
    }
    og_weights_free(&self.weights);
    og_parts_free(&self.parts);
    return self.forecasts;
}

void og_forecasts_free(og_forecasts *forecasts)
{
    OG_EACH (each, *forecasts)
        for (size_t i = 0; i < OG_OUTLOOK_COUNT; i++)
            free(each->construct_ns[i]);
    free(forecasts->items);
}
