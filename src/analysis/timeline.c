#include "analysis/timeline.h"

uint64_t og_ns_into_run(const og_graph *graph, uint64_t time)
{
    const og_tasks *tasks = &graph->tasks;
    return og_ticks_to_ns(time - OG_MIN(time, tasks->first_time), tasks->ticks_per_second);
}

void og_each_slice(const og_graph *graph, const og_task *task,
                   void (*take)(void *data, const og_task *task, const og_slice *slice), void *data)
{
    const og_step *steps = og_steps_of(&graph->tasks, task);
    og_slice slice = {.phase = OG_NONE};
    uint32_t running = 0;
    for (const og_step *step = steps; step < steps + task->step_count; step++) {
        if (step->kind == OG_CREATE || step->kind == OG_CLAUSE || step->kind == OG_GROUP_BEGIN)
            continue;
        slice.end_ns = og_ns_into_run(graph, step->time);
        if (running && slice.end_ns > slice.start_ns)
            take(data, task, &slice);
        slice.start_ns = slice.end_ns;
        if (step->kind == OG_END)
            return;
        running += step->kind == OG_RESUME;
        running -= step->kind == OG_SUSPEND && running;
        if (step->kind == OG_RESUME)
            slice.timeline = step->timeline;
        if (step->kind == OG_WAIT_BEGIN || step->kind == OG_WAIT_END)
            slice.wait = step->kind == OG_WAIT_BEGIN ? step : NULL;
        if (step->kind == OG_PHASE_BEGIN || step->kind == OG_PHASE_END)
            slice.phase = og_site_at(&graph->names, step->site).label;
    }
}

og_life *og_lives_of(const og_graph *graph)
{
    const og_tasks *tasks = &graph->tasks;
    og_life *lives = og_alloc(tasks->tasks.count, sizeof *lives);
    for (size_t t = 0; t < tasks->tasks.count; t++) {
        const og_step *steps = og_steps_of(tasks, &tasks->tasks.items[t]);
        for (uint32_t i = 0; i < tasks->tasks.items[t].step_count; i++) {
            const og_moment moment = {steps[i].time, steps[i].timeline, true};
            if (steps[i].kind == OG_CREATE)
                lives[steps[i].other].created = moment;
            else if (steps[i].kind == OG_RESUME && !lives[t].started.is_known)
                lives[t].started = moment;
            else if (steps[i].kind == OG_END && lives[t].started.is_known)
                lives[t].ended = moment;
        }
    }
    return lives;
}

typedef struct {
    og_activity *activity;
    double buckets_per_ns;
} sampler;

/* Adds to a series of differences, so that a long stretch costs no more than a short one. */
static void add_stretch(const sampler *self, double *series, uint64_t start_ns, uint64_t end_ns,
                        double height)
{
    const uint64_t ends[] = {start_ns, end_ns};
    for (int i = 0; i < 2; i++) {
        const double at = (double)ends[i] * self->buckets_per_ns;
        const double step = i ? -height : height;
        if (at >= OG_BUCKETS)
            continue;
        const size_t bucket = (size_t)at;
        series[bucket] += step * (1 - (at - (double)bucket));
        if (bucket + 1 < OG_BUCKETS)
            series[bucket + 1] += step * (at - (double)bucket);
    }
}

static void sum_up(double *series)
{
    for (size_t i = 1; i < OG_BUCKETS; i++)
        series[i] += series[i - 1];
}

static void add_slice(void *data, const og_task *task, const og_slice *slice)
{
    (void)task;
    const sampler *self = data;
    og_activity *activity = self->activity;
    const size_t lane = slice->timeline / activity->threads_per_lane;
    add_stretch(self, slice->wait ? activity->waiting[lane] : activity->working[lane],
                slice->start_ns, slice->end_ns, 1.0 / (double)activity->threads_per_lane);
    if (!slice->wait)
        add_stretch(self, activity->running, slice->start_ns, slice->end_ns, 1);
}

/* A task is ready from when it exists and all that it depends on has ended. */
static void add_ready_tasks(const sampler *self, const og_graph *graph)
{
    og_life *lives = og_lives_of(graph);
    OG_EACH (dependence, graph->tasks.dependences)
        if (!dependence->wait)
            lives[dependence->after].created.time =
                OG_MAX(lives[dependence->after].created.time, lives[dependence->before].ended.time);
    for (size_t t = 0; t < graph->tasks.tasks.count; t++)
        if (lives[t].created.is_known && lives[t].started.time > lives[t].created.time)
            add_stretch(self, self->activity->ready, og_ns_into_run(graph, lives[t].created.time),
                        og_ns_into_run(graph, lives[t].started.time), 1);
    free(lives);
}

og_activity *og_activity_of(const og_graph *graph)
{
    const size_t threads = OG_MAX(graph->tasks.threads.count, (size_t)1);
    og_activity *activity = og_alloc(1, sizeof *activity);
    activity->threads_per_lane = (threads + OG_MAX_LANES - 1) / OG_MAX_LANES;
    activity->lanes = (threads + activity->threads_per_lane - 1) / activity->threads_per_lane;
    sampler self = {activity, OG_BUCKETS / (double)OG_MAX(graph->usage.elapsed_ns, (uint64_t)1)};
    OG_EACH (task, graph->tasks.tasks)
        og_each_slice(graph, task, add_slice, &self);
    add_ready_tasks(&self, graph);
    sum_up(activity->running);
    sum_up(activity->ready);
    for (size_t lane = 0; lane < activity->lanes; lane++) {
        sum_up(activity->working[lane]);
        sum_up(activity->waiting[lane]);
    }
    return activity;
}
