#include "model/shards.h"

#include "distributed/pooling.h"

void og_list_processes_of_shards(og_model *model)
{
    OG_ARRAY(og_range) shards = {0};
    OG_PUSH(shards, model->outline.own_processes);
    OG_GATHER(model->analysers, shards);
    for (uint32_t i = 0; i < shards.count; i++) {
        og_add_processes(model, shards.items[i].end);
        for (og_range left = shards.items[i]; left.first < left.end; left.first++)
            model->processes.items[left.first].shard = i;
    }
    free(shards.items);
}

void og_pool_clocks(og_model *model)
{
    if (!model->analysers)
        return;
    og_clock *clocks = og_alloc(model->processes.count, sizeof *clocks);
    for (size_t i = 0; i < model->processes.count; i++)
        clocks[i] = model->processes.items[i].clock;
    og_complete_rows(model->analysers, clocks, model->outline.own_processes, sizeof *clocks);
    for (size_t i = 0; i < model->processes.count; i++)
        model->processes.items[i].clock = clocks[i];
    free(clocks);
}

void og_pool_flags(og_model *model)
{
    bool *const flags[] = {&model->lacks_links,        &model->lacks_waits,
                           &model->has_unnamed_waits,  &model->has_stated_links,
                           &model->has_call_links,     &model->has_pthreads,
                           &model->has_child_processes};
    uint64_t counts[OG_COUNT(flags)];
    for (size_t i = 0; i < OG_COUNT(flags); i++)
        counts[i] = *flags[i];
    og_sum_over_shards(model, counts, OG_COUNT(flags));
    for (size_t i = 0; i < OG_COUNT(flags); i++)
        *flags[i] = counts[i];
}

/* Each shard learns the lowest connected process that any shard knows, until none learns more. */
void og_pool_components(og_model *model)
{
    const size_t count = model->processes.count;
    uint64_t *lowest = og_alloc(count, sizeof *lowest);
    for (bool has_learnt = model->analysers; has_learnt;) {
        for (uint32_t i = 0; i < count; i++)
            lowest[i] = OG_NONE - og_component_of(model, i);
        og_reduce(model->analysers, lowest, count, OG_GREATEST);
        has_learnt = false;
        for (uint32_t i = 0; i < count; i++) {
            has_learnt |= og_component_of(model, i) != OG_NONE - lowest[i];
            og_connect_processes(model, i, OG_NONE - (uint32_t)lowest[i]);
        }
        has_learnt = og_any(model->analysers, has_learnt);
    }
    free(lowest);
}

bool og_must_fill_empty_run(const og_model *model)
{
    return !og_any(model->analysers, model->tasks.count) && !og_own_number(model->analysers);
}

void og_add_faults_of_shards(const og_model *model, og_diagnosis *diagnosis, og_diagnosis *own)
{
    og_add_pooled(model->analysers, diagnosis, own);
}

void og_sum_over_shards(const og_model *model, uint64_t *totals, size_t count)
{
    if (count)
        og_reduce(model->analysers, totals, count, OG_SUM);
}
