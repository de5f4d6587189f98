#include "model/paradigm.h"

uint32_t og_look_up_task(og_collector *collector, uint64_t name)
{
    og_model *model = collector->model;
    const uint32_t next = (uint32_t)model->tasks.count;
    og_id_map *tasks = collector->tasks_by_namespace.items;
    uint64_t number = name;
    uint64_t id = name;
    if (collector->traits.has_namespaces) {
        tasks += collector->thread_namespaces.items[name >> 32];
        number = (uint32_t)name;
        id = next - OG_LAST(model->processes).first_task;
    }
    uint32_t task = og_id_map_get(tasks, number);
    if (task == OG_NONE) {
        og_id_map_intern(tasks, number, next);
        task = og_add_task(model, id);
    }
    collector->last_name = name;
    collector->last_task = task;
    return task;
}

void og_note_first_action(og_collector *collector, uint64_t time)
{
    og_model *model = collector->model;
    og_model_process *process = &OG_LAST(model->processes);
    collector->first_fragment = model->history.open_fragment;
    if (!(process->busy_threads + process->busy_streams) || time < process->clock.first_time)
        process->clock.first_time = time;
    og_thread *thread = &model->threads.items[collector->thread];
    if (thread->is_busy)
        return;
    thread->is_busy = true;
    process->busy_threads += !thread->is_stream;
    process->busy_streams += thread->is_stream;
}

uint32_t og_mark_point(og_collector *collector, uint32_t task, const og_record *record)
{
    const uint32_t point = og_add_point(collector->model);
    og_add_action(collector, &collector->model->tasks.items[task], OG_ACTION_MARK,
                  &(og_record){record->time, .site = record->site, .detail = OG_MARK_POINT}, point);
    return point;
}

void og_insert_action(og_model *model, uint32_t task, og_action action)
{
    og_history_add(&model->history, &model->tasks.items[task].actions, action);
    model->tasks.items[task].may_be_out_of_order = true;
}

void og_add_to_task_set(og_task_set *set, uint32_t task)
{
    if (og_id_map_add(&set->known, task))
        OG_PUSH(set->list, task);
}

void og_rewrite_tasks(og_model *model, og_task_set *set,
                      bool (*edit)(const void *data, og_action *action), const void *data)
{
    OG_EACH (task, set->list)
        og_history_rewrite(&model->history, &model->tasks.items[*task].actions, edit, data);
    og_id_map_free(&set->known);
    free(set->list.items);
}

bool og_create_task(og_collector *collector, uint32_t task, og_task_type type, uint32_t site)
{
    og_model_task *created = &collector->model->tasks.items[task];
    if (created->is_created) {
        og_report_task(collector, OG_DUPLICATE_TASK, task, " is created again");
        created->is_incomplete = true;
        return false;
    }
    created->is_created = true;
    created->type = type;
    og_set_index(&collector->model->sites, task, site);
    return true;
}

void og_report_task(const og_collector *collector, og_code code, uint32_t task, const char *what)
{
    og_diagnose(collector->diagnosis, code, "location %" PRIu64 ", task %" PRIu64 "%s",
                OG_LAST(collector->model->threads).location, og_get(&collector->model->ids, task),
                what);
}

void og_report_action(const og_model *model, og_diagnosis *diagnosis, og_code code, uint32_t task,
                      const og_action *action, const char *what)
{
    const uint64_t id = og_get(&model->ids, task);
    og_action first;
    if (!action && og_first_action(&model->history, model->tasks.items[task].actions, &first))
        action = &first;
    if (action)
        og_diagnose(diagnosis, code, "location %" PRIu64 ", task %" PRIu64 "%s",
                    model->threads.items[action->thread].location, id, what);
    else
        og_diagnose(diagnosis, code, "task %" PRIu64 "%s", id, what);
}
