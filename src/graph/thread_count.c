/* Counts threads. Those that never exist together count once. */
#include "graph/builder.h"
#include "graph/whole_run.h"

typedef struct {
    uint64_t ns;
    int64_t threads; /* that begin then, or end */
} change;

typedef OG_ARRAY(change) changes;

OG_COMPARATOR(compare_changes, change, OG_ASCENDING(ns), OG_ASCENDING(threads))

static uint64_t find_peak(change *first, size_t count)
{
    og_sort(first, count, sizeof *first, compare_changes);
    int64_t alive = 0;
    int64_t peak = 0;
    for (size_t i = 0; i < count; i++) {
        alive += first[i].threads;
        peak = OG_MAX(peak, alive);
    }
    return (uint64_t)peak;
}

static void add_life(changes *all, const og_clock *clock, uint64_t begin, uint64_t end,
                     int64_t threads)
{
    const uint64_t ns = og_axis_ns(clock, begin);
    OG_PUSH(*all, (change){ns, threads});
    OG_PUSH(*all, (change){OG_MAX(og_axis_ns(clock, end), ns + 1), -threads});
}

/* A thread that runs no pthread, such as one of OpenMP's, is taken to live as long as its process.
 */
static void add_lives(changes *all, const og_model *model, uint32_t index)
{
    const og_model_process *process = &model->processes.items[index];
    const size_t end =
        index + 1 < model->processes.count ? process[1].first_task : model->tasks.count;
    og_id_map of_pthreads = {0};
    og_action first;
    for (uint32_t task = process->first_task; task < end && model->has_pthreads; task++) {
        if (model->tasks.items[task].type != OG_TASK_THREAD ||
            !og_first_action(&model->history, model->tasks.items[task].actions, &first))
            continue;
        og_id_map_add(&of_pthreads, first.thread);
        add_life(all, &process->clock, first.time, og_get(&model->end_times, task), 1);
    }
    add_life(all, &process->clock, process->clock.first_time, process->clock.last_time,
             (int64_t)og_saturating_sub(process->busy_threads, of_pthreads.count));
    og_id_map_free(&of_pthreads);
}

uint64_t og_count_threads(const og_builder *builder)
{
    og_dag *dag = builder->dag;
    changes all = {0};
    uint64_t sum = 0;
    for (uint32_t i = dag->shard.processes.first; i < dag->shard.processes.end; i++) {
        og_process *process = &dag->processes.items[i];
        const size_t first = all.count;
        if (!process->threads)
            continue;
        add_lives(&all, builder->model, i);
        process->threads = (uint32_t)find_peak(all.items + first, all.count - first);
        sum += process->threads;
    }
    if (dag->shares_cores)
        OG_RUN_GATHER(dag, all);
    sum = dag->shares_cores ? find_peak(all.items, all.count) : og_run_sum(dag, sum);
    free(all.items);
    return sum;
}
