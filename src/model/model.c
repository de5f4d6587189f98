#include "model/model.h"

uint32_t og_add_task(og_model *model, uint64_t id)
{
    OG_PUSH(model->tasks, (og_model_task){.parent = OG_NONE, .type = OG_TASK_EXPLICIT});
    og_append(&model->ids, id);
    og_append_index(&model->sites, OG_NONE);
    og_append_index(&model->task_teams, OG_NONE);
    return (uint32_t)model->tasks.count - 1;
}

uint32_t og_add_empty_initial_task(og_model *model, uint64_t id)
{
    const uint32_t task = og_add_task(model, id);
    og_model_task *initial = &OG_LAST(model->tasks);
    initial->type = OG_TASK_INITIAL;
    initial->is_created = initial->is_started = initial->is_ended = true;
    return task;
}

uint32_t og_process_of_task(const og_model *model, uint32_t task)
{
    const og_model_process *all = model->processes.items;
    return OG_BINARY_SEARCH(i, 1, model->processes.count, all[i].first_task <= task) - 1;
}

const og_model_process *og_process_around(const og_model *model, uint32_t task)
{
    return &model->processes.items[og_process_of_task(model, task)];
}

uint32_t og_component_of(const og_model *model, uint32_t process)
{
    while (model->processes.items[process].partner != process)
        process = model->processes.items[process].partner;
    return process;
}

/* Union-find. Both processes then point at the root, which keeps the paths short. */
void og_connect_processes(og_model *model, uint32_t a, uint32_t b)
{
    og_model_process *all = model->processes.items;
    const uint32_t root_a = og_component_of(model, a);
    const uint32_t root_b = og_component_of(model, b);
    const uint32_t root = OG_MIN(root_a, root_b);
    all[root_a].partner = root;
    all[root_b].partner = root;
    all[a].partner = root;
    all[b].partner = root;
}

void og_add_processes(og_model *model, size_t count)
{
    while (model->processes.count < count)
        OG_PUSH(model->processes,
                (og_model_process){.first_task = (uint32_t)model->tasks.count,
                                   .first_point = (uint32_t)model->point_kinds.count,
                                   .initial = OG_NONE,
                                   .rank = OG_NONE,
                                   .command = OG_NONE,
                                   .partner = (uint32_t)model->processes.count});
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

#define SPILL(model, array, count)                                                                 \
    og_spill_add(&(model)->spill, (void *)&(array).items, (count) * sizeof *(array).items)

void og_prepare_spill(og_model *model)
{
    og_bytes *actions = &model->history.bytes;
    /* A reader loads whole words, up to the one that ends the last fragment. */
    SPILL(model, *actions, actions->count ? actions->count + sizeof(uint64_t) : 0);
    SPILL(model, model->tasks, model->tasks.count);
    SPILL(model, model->links, model->links.count);
    SPILL(model, model->traffic, model->traffic.count);
    SPILL(model, model->send_times, model->send_times.count);
    SPILL(model, model->point_kinds, model->point_kinds.count);
    og_column *const columns[] = {&model->ids, &model->sites, &model->task_teams, &model->end_times,
                                  &model->repeated_calls};
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_spill_add_column(&model->spill, columns[i]);
    og_spill_call_parts(&model->spill, &model->call_parts);
}

void og_model_free(og_model *model)
{
    og_spill_free(&model->spill);
    og_standstill_free(&model->standstill);
    OG_FREE(model->traffic.items, model->send_times.items);
    OG_FREE(model->ghosts.nodes.items, model->tasks.items);
    og_column_free(&model->ids);
    og_column_free(&model->sites);
    og_column_free(&model->task_teams);
    og_column_free(&model->end_times);
    og_column_free(&model->repeated_calls);
    og_history_free(&model->history);
    og_call_parts_free(&model->call_parts);
    og_delays_free(&model->delays);
    og_id_map_free(&model->round_trips);
    OG_FREE(model->adopted.items, model->teams.items, model->members, model->stopped_threads.items,
            model->open_waits.items, model->wait_graph.items, model->links.items,
            model->threads.items, model->processes.items, model->point_kinds.items,
            model->join_points.items);
    og_call_tree_free(&model->call_tree);
    og_names_free(&model->names);
    *model = (og_model){0};
}

bool og_has_ranks(const og_model *model)
{
    bool is_found = model->outline.ranks_seen || model->messages;
    OG_EACH (process, model->processes)
        is_found |= process->rank != OG_NONE;
    return og_any(model->analysers, is_found);
}
