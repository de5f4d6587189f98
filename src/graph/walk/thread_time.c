/* Divides the threads' time into work, waits, serial time, imbalance and the runtime. */
#include "graph/builder.h"

static void raise_to(og_column *column, uint32_t index, uint64_t value)
{
    if (value > og_get_sparse(column, index))
        og_set_sparse(column, index, value);
}

/* The links into a dependence set come before those that leave it. */
void og_find_releases(og_builder *builder)
{
    const og_model *model = builder->model;
    OG_EACH_LINK (link, builder) {
        if (link->kind != OG_EDGE_DEPEND)
            continue;
        uint64_t time = 0;
        if (link->is_from_point)
            time = og_get_sparse(&builder->point_releases, link->from);
        else
            time = og_get(&model->end_times, link->from);
        if (link->is_to_point)
            raise_to(&builder->point_releases, link->to, time);
        else
            raise_to(&builder->task_releases, link->to, time);
    }
}

static void set_narrow_clock(og_builder *builder)
{
    const og_focus *focus = &builder->request.focus;
    og_window *bounds = &builder->bounds;
    *bounds = og_bounds_of(focus, builder->model, builder->process);
    builder->has_narrow_clock = builder->windows || !og_needs_windows(focus);
    builder->narrow_clock = (og_narrow_clock){bounds, bounds + 1};
    if (builder->windows)
        builder->narrow_clock = og_narrow_clock_of(builder->windows, builder->process);
    else if (bounds->from > bounds->to ||
             (focus->selection.has_process && focus->selection.process != builder->process))
        builder->narrow_clock = (og_narrow_clock){0};
    for (const og_window *each = builder->narrow_clock.first;
         builder->has_narrow_clock && each != builder->narrow_clock.end; each++)
        og_add_window(&builder->dag->windows, *each);
}

void og_begin_process_time(og_builder *builder, size_t tasks)
{
    const og_model_process *traced = &builder->model->processes.items[builder->process];
    og_process *process = &builder->dag->processes.items[builder->process];
    if (builder->dag->is_narrowed)
        set_narrow_clock(builder);
    const uint64_t first = og_walk_time(builder, traced->clock.first_time);
    const uint64_t length = og_walk_time(builder, traced->clock.last_time) - first;
    process->elapsed_ns = og_ticks_to_ns(length, builder->ticks_per_second);
    if (!builder->has_narrow_clock)
        process->start_ns = traced->clock.start_ns;
    else if (builder->narrow_clock.first != builder->narrow_clock.end)
        process->start_ns = builder->narrow_clock.first->start_ns;
    else
        process->threads = 0;
    /* A clock that runs fast must not give its process more time than the run has. */
    og_usage *usage = &builder->dag->usage;
    const uint64_t end_ns = process->start_ns + og_axis_length(&traced->clock, length);
    usage->elapsed_ns = OG_MAX(usage->elapsed_ns, OG_MAX(end_ns, process->elapsed_ns));
    if (traced->lacks_teams)
        builder->idle->in_teams = process->threads * length;
    if (builder->request.divides_thread_time)
        builder->idle_log = og_idle_log_new(first, length, tasks);
}

void og_end_process_time(og_builder *builder)
{
    uint32_t unemployed = 0;
    if (builder->model->processes.items[builder->process].lacks_teams)
        unemployed = builder->dag->processes.items[builder->process].threads;
    builder->idle->with_no_task_ready += og_idle_log_finish(&builder->idle_log, unemployed);
}

/* Returns the node's ready time and clears it, so that it is logged only once. */
static uint64_t take_ready_time(og_builder *builder, uint32_t node)
{
    const uint64_t time = og_get_sparse(&builder->ready_times, node);
    og_set_sparse(&builder->ready_times, node, 0);
    return builder->idle_log.origin + time - 1;
}

/* A thread counts as ready while its team starts or ends, so that time goes to the runtime. */
static void settle_teams(og_builder *builder)
{
    og_dag *dag = builder->dag;
    const uint64_t last_time = builder->idle_log.origin + builder->idle_log.length;
    uint64_t begin = 0;
    OG_EACH (point, builder->team_points) {
        og_interval *interval = &dag->intervals.items[point->interval];
        if (interval->start == interval->region)
            begin = take_ready_time(builder, point->node);
        const uint64_t last_arrival = take_ready_time(builder, point->node + 1);
        const uint64_t ready = OG_MAX(begin, last_arrival);
        for (uint32_t i = 0; i < point->arrivals; i++)
            og_log_change(&builder->idle_log, ready, OG_ONE_MORE_READY);
        uint64_t end = ready;
        if (og_kind_of(&dag->forest, point->node + 1) == OG_NODE_PARALLEL_END)
            end = OG_MAX(begin, OG_MIN(point->join_time - 1, last_time));
        interval->elapsed_ns = og_ticks_to_ns(end - begin, builder->ticks_per_second);
        const uint64_t threads = og_get(&dag->forest.threads, interval->region);
        builder->idle->in_teams += og_saturating_sub(threads, point->is_nested) * (end - begin);
        begin = end;
    }
}

void og_settle_waits_and_teams(og_builder *builder, uint32_t first_node)
{
    if (!builder->request.divides_thread_time)
        return;
    settle_teams(builder);
    for (uint32_t node = first_node; node < builder->ready_times.count; node++) {
        const uint64_t time = og_get(&builder->ready_times, node);
        if (time)
            og_log_change(&builder->idle_log, builder->idle_log.origin + time - 1,
                          OG_ONE_MORE_READY);
    }
}

static void add_usage(og_usage *usage, og_process *process, const og_idle_time *idle)
{
    const uint64_t rate = process->clock.ticks_per_second;
    process->mpi_ns = og_ticks_to_ns(idle->in_mpi, rate);
    usage->in_mpi_ns += process->mpi_ns;
    usage->in_waits_ns += og_ticks_to_ns(idle->in_waits, rate);
    usage->for_locks_ns += og_ticks_to_ns(idle->for_locks, rate);
    usage->for_conditions_ns += og_ticks_to_ns(idle->for_conditions, rate);
    usage->for_devices_ns += og_ticks_to_ns(idle->for_devices, rate);
    usage->in_barriers_ns += og_ticks_to_ns(idle->in_barriers, rate);
    usage->after_probes_ns += og_ticks_to_ns(idle->after_probes, rate);
    usage->rest.imbalance_ns += og_ticks_to_ns(idle->with_no_task_ready, rate);
    usage->rest.elsewhere_ns += og_ticks_to_ns(idle->elsewhere, rate);
    usage->rest.preempted_ns += og_ticks_to_ns(idle->preempted, rate);
    usage->rest.blocked_ns += og_ticks_to_ns(idle->blocked, rate);
    usage->rest.on_pipes_ns += og_ticks_to_ns(idle->on_pipes, rate);
}

static void sum_usage_over_run(og_dag *dag)
{
    og_usage *usage = &dag->usage;
    OG_RUN_REDUCE(dag, OG_GREATEST, &usage->elapsed_ns);
    OG_RUN_REDUCE(dag, OG_SUM, &usage->streams, &usage->in_mpi_ns, &usage->in_waits_ns,
                  &usage->for_locks_ns, &usage->for_conditions_ns, &usage->for_devices_ns,
                  &usage->in_barriers_ns, &usage->after_probes_ns, &usage->preempted_waiting_ns,
                  &usage->rest.imbalance_ns, &usage->rest.elsewhere_ns, &usage->rest.preempted_ns,
                  &usage->rest.blocked_ns, &usage->rest.on_pipes_ns);
}

/* The runtime gets the time that no other part explains. In a damaged trace, the other parts may
 * explain too much. */
static void divide_rest(og_dag *dag, uint64_t not_serial_ns)
{
    og_usage *usage = &dag->usage;
    og_thread_time *rest = &usage->rest;
    const uint64_t all = usage->threads * usage->elapsed_ns;
    uint64_t work = 0;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++)
        work += og_get(og_host_work_of(dag), node);
    work = og_run_sum(dag, work);
    rest->blocked_ns = OG_MIN(rest->blocked_ns, work);
    const uint64_t busy = work + usage->in_mpi_ns + usage->for_locks_ns + usage->for_conditions_ns +
                          usage->for_devices_ns + rest->elsewhere_ns;
    const uint64_t idle = og_saturating_sub(all, busy);
    if (dag->lacks_waits) {
        rest->imbalance_ns = idle;
        return;
    }
    rest->serial_ns = OG_MIN(og_saturating_sub(all, not_serial_ns), idle);
    rest->imbalance_ns = OG_MIN(rest->imbalance_ns, idle - rest->serial_ns);
    rest->runtime_ns = idle - rest->serial_ns - rest->imbalance_ns;
}

void og_sum_up_thread_time(og_builder *builder, const og_idle_time *by_process)
{
    og_dag *dag = builder->dag;
    uint64_t not_serial_ns = 0;
    dag->usage.threads = og_count_threads(builder);
    for (size_t i = 0; i < dag->processes.count; i++) {
        og_process *process = &dag->processes.items[i];
        add_usage(&dag->usage, process, &by_process[i]);
        if (process->elapsed_ns)
            dag->usage.streams += builder->model->processes.items[i].busy_streams;
        not_serial_ns += og_ticks_to_ns(by_process[i].in_teams + by_process[i].busy_outside_teams,
                                        process->clock.ticks_per_second);
    }
    sum_usage_over_run(dag);
    if (builder->request.divides_thread_time)
        divide_rest(dag, og_run_sum(dag, not_serial_ns));
    og_column_free(&builder->ready_times);
    og_column_free(&builder->task_releases);
    og_column_free(&builder->point_releases);
}
