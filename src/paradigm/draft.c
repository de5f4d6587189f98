#include "paradigm/draft.h"

uint32_t og_add_task(og_draft *draft, uint64_t id)
{
    OG_PUSH(draft->tasks, (og_draft_task){.parent = OG_NONE, .type = OG_TASK_EXPLICIT});
    og_append(&draft->ids, id);
    og_append_index(&draft->sites, OG_NONE);
    og_append_index(&draft->task_teams, OG_NONE);
    return (uint32_t)draft->tasks.count - 1;
}

uint32_t og_process_of_task(const og_draft *draft, uint32_t task)
{
    size_t low = 0;
    size_t high = draft->processes.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (draft->processes.items[middle].first_task <= task)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

const og_draft_process *og_process_around(const og_draft *draft, uint32_t task)
{
    return &draft->processes.items[og_process_of_task(draft, task)];
}

/* Union-find, with path halving. */
uint32_t og_first_partner(og_draft *draft, uint32_t process)
{
    og_draft_process *all = draft->processes.items;
    while (all[process].partner != process) {
        all[process].partner = all[all[process].partner].partner;
        process = all[process].partner;
    }
    return process;
}

void og_connect_processes(og_draft *draft, uint32_t a, uint32_t b)
{
    a = og_first_partner(draft, a);
    b = og_first_partner(draft, b);
    draft->processes.items[OG_MAX(a, b)].partner = OG_MIN(a, b);
}

void og_skip_processes(og_draft *draft, size_t count)
{
    while (draft->processes.count < count)
        OG_PUSH(draft->processes, (og_draft_process){.first_task = (uint32_t)draft->tasks.count,
                                                     .initial = OG_NONE,
                                                     .rank = OG_NONE,
                                                     .partner = (uint32_t)draft->processes.count});
}

void og_join_drafts(og_draft *draft)
{
    const og_analysers *analysers = draft->analysers;
    /* Reading may have stopped early. */
    if (!analysers) {
        draft->own_processes = (og_range){0, (uint32_t)draft->processes.count};
        return;
    }
    OG_ARRAY(og_range) shares = {0};
    OG_PUSH(shares, draft->own_processes);
    OG_GATHER(analysers, shares);
    for (uint32_t i = 0; i < shares.count; i++) {
        og_skip_processes(draft, shares.items[i].end);
        for (og_range share = shares.items[i]; share.first < share.end; share.first++)
            draft->processes.items[share.first].analyser = i;
    }
    free(shares.items);
    draft->lacks_links = og_any(analysers, draft->lacks_links);
    draft->lacks_waits = og_any(analysers, draft->lacks_waits);
    draft->has_unnamed_waits = og_any(analysers, draft->has_unnamed_waits);
}

/* Each learns the lowest partner that any knows, until none learns more. */
void og_pool_partners(og_draft *draft)
{
    const size_t count = draft->processes.count;
    uint64_t *lowest = og_alloc(count, sizeof *lowest);
    for (bool has_learnt = draft->analysers; has_learnt;) {
        for (uint32_t i = 0; i < count; i++)
            lowest[i] = OG_NONE - og_first_partner(draft, i);
        og_reduce(draft->analysers, lowest, count, OG_GREATEST);
        has_learnt = false;
        for (uint32_t i = 0; i < count; i++) {
            has_learnt |= og_first_partner(draft, i) != OG_NONE - lowest[i];
            og_connect_processes(draft, i, OG_NONE - (uint32_t)lowest[i]);
        }
        has_learnt = og_any(draft->analysers, has_learnt);
    }
    free(lowest);
}

void og_put_process(og_writer *out, uint32_t process, uint32_t rank)
{
    if (rank == OG_NONE)
        og_put_format(out, "process %u", process);
    else
        og_put_format(out, "rank %u", rank);
}

void og_put_thread(og_writer *out, const og_thread *thread)
{
    og_put_format(out, "%s %u", thread->is_stream ? "stream" : "thread", thread->number);
}

void og_draft_free(og_draft *draft)
{
    free(draft->wires.ends.items);
    free(draft->tasks.items);
    og_column_free(&draft->ids);
    og_column_free(&draft->sites);
    og_column_free(&draft->task_teams);
    og_column_free(&draft->end_times);
    og_history_free(&draft->history);
    free(draft->adopted.items);
    free(draft->teams.items);
    free(draft->members);
    free(draft->stops.items);
    free(draft->links.items);
    free(draft->dependence_sets.items);
    og_column_free(&draft->variables.address);
    og_column_free(&draft->variables.site);
    free(draft->threads.items);
    free(draft->processes.items);
    free(draft->point_kinds.items);
    free(draft->meetings.items);
    og_names_free(&draft->names);
    *draft = (og_draft){0};
}

uint64_t og_scale_ticks(uint64_t ticks, uint64_t ticks_per_second)
{
    const __uint128_t ns =
        ((__uint128_t)ticks * 1000000000 + ticks_per_second / 2) / ticks_per_second;
    return (uint64_t)OG_MIN(ns, UINT64_MAX);
}
