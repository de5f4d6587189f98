#include "view/select.h"

#include "base/text.h"
#include "view/partition.h"

#include <inttypes.h>

enum {
    MAX_PHASES_LISTED = 8,
    MAX_NAME_CHARACTERS = 40
};

static og_range tasks_of_process(const og_dag *dag, uint64_t process)
{
    og_range tasks = {0, og_task_count(dag)};
    while (tasks.first < tasks.end && og_get(&dag->tasks.process, tasks.first) < process)
        tasks.first++;
    while (tasks.end > tasks.first && og_get(&dag->tasks.process, tasks.end - 1) > process)
        tasks.end--;
    return tasks;
}

/* Narrows the choice to a task and its descendants. Returns NULL or a message. */
static char *choose_task(og_choice *choice, uint64_t id)
{
    size_t count = 0;
    uint32_t found = OG_NONE;
    for (uint32_t task = choice->tasks.first; task < choice->tasks.end; task++) {
        if (og_get(&choice->dag->tasks.id, task) == id) {
            count++;
            found = task;
        }
    }
    count = og_run_sum(choice->dag, count);
    if (count > 1)
        return og_format("%zu processes have a task %" PRIu64 "; add --process", count, id);
    if (!count)
        return og_format("there is no task %" PRIu64 "; stats --csv lists the ids", id);
    choice->tasks = found == OG_NONE ? (og_range){0, 0} : og_subtree_of(choice->dag, found);
    return NULL;
}

static char *list_phases(const og_dag *dag, const char *wanted)
{
    const og_indices names = og_list_phase_names(dag);
    og_writer list = {0};
    for (size_t i = 0; i < names.count && i <= MAX_PHASES_LISTED; i++) {
        const char *name = og_string_at(&dag->names.strings, names.items[i]);
        og_put(&list, i ? ", " : "");
        og_put_shortened(&list, i == MAX_PHASES_LISTED ? "…" : name, MAX_NAME_CHARACTERS);
    }
    char *message = og_format("there is no phase \"%s\"; the trace has %s", wanted,
                              list.count ? og_writer_text(&list) : "none");
    og_writer_finish(&list);
    free(names.items);
    return message;
}

/* Marks the phase's scopes and all inside them. Returns NULL or a message. */
static char *choose_phase(og_choice *choice, const char *name)
{
    const og_dag *dag = choice->dag;
    bool *has_scope = og_alloc(dag->scopes.count, sizeof *has_scope);
    bool is_found = false;
    for (size_t i = 0; i < dag->scopes.count; i++) {
        const og_scope *scope = &dag->scopes.items[i];
        has_scope[i] = (scope->parent != OG_NONE && has_scope[scope->parent]) ||
                       (scope->kind == OG_SCOPE_PHASE &&
                        strcmp(og_string_at(&dag->names.strings, scope->phase), name) == 0);
        is_found |= has_scope[i];
    }
    if (!og_run_any(dag, is_found)) {
        free(has_scope);
        return list_phases(dag, name);
    }
    choice->has_scope = has_scope;
    return NULL;
}

char *og_choose(og_choice *choice, const og_dag *dag, const og_selection *selection)
{
    *choice = (og_choice){dag, {0, og_task_count(dag)}, selection->phase, NULL};
    if (selection->has_process && selection->process >= dag->processes.count)
        return og_format("there is no process %" PRIu64 "; the last is %zu", selection->process,
                         dag->processes.count - 1);
    if (selection->has_process)
        choice->tasks = tasks_of_process(dag, selection->process);
    char *message = selection->has_task ? choose_task(choice, selection->task) : NULL;
    if (!message && selection->phase)
        message = choose_phase(choice, selection->phase);
    return message;
}

bool og_is_chosen(const og_choice *choice, uint32_t node)
{
    const og_forest *forest = &choice->dag->forest;
    const uint32_t task = og_get_index(&forest->task, node);
    if (task < choice->tasks.first || task >= choice->tasks.end)
        return false;
    const uint32_t scope = og_get_index(&forest->scope, node);
    return !choice->has_scope || (scope != OG_NONE && choice->has_scope[scope]);
}

char *og_select(og_view **view, og_view *whole, const og_selection *selection)
{
    if (!og_selects_part(selection)) {
        *view = og_view_keep(whole);
        return NULL;
    }
    og_choice choice;
    char *message = og_choose(&choice, whole->dag, selection);
    if (message)
        return message;
    og_partition partition = {.merge_kind = OG_MERGE_REPEATS};
    for (uint32_t node = 0; node < og_view_size(whole); node++)
        og_append_index(&partition.supernode_of,
                        og_is_chosen(&choice, node) ? partition.count++ : OG_NONE);
    free(choice.has_scope);
    if (!partition.count) {
        og_column_free(&partition.supernode_of);
        return og_copy("what is asked for has no node: it creates nothing and waits for nothing");
    }
    *view = og_contract(whole, &partition);
    return NULL;
}
