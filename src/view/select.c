/* One task, phase or process. */
#include "base/text.h"
#include "view/partition.h"

#include <inttypes.h>

enum {
    MAX_PHASES_LISTED = 8
};

/* Marks the task and all below it. Returns NULL or a message. */
static char *mark_task(const og_graph *graph, const og_selection *selection, bool *is_chosen)
{
    const og_tasks *tasks = &graph->tasks;
    size_t found = 0;
    OG_EACH (index, tasks->order) {
        const og_task *task = &tasks->tasks.items[*index];
        const bool is_named = task->id == selection->task &&
                              (!selection->has_process || task->process == selection->process);
        found += is_named;
        is_chosen[*index] = is_named || (task->parent != OG_NONE && is_chosen[task->parent]);
    }
    if (found > 1)
        return og_format("%zu processes have a task %" PRIu64 "; add --process", found,
                         selection->task);
    return found ? NULL
                 : og_format("there is no task %" PRIu64 "; --max-nodes 50 shows ids to ask for",
                             selection->task);
}

static char *list_phases(const og_graph *graph, const char *wanted)
{
    og_id_map seen = {0};
    og_writer list = {0};
    OG_EACH (scope, graph->scopes) {
        const char *name = og_string_at(&graph->names.strings, scope->phase);
        const uint32_t next = (uint32_t)seen.count;
        if (scope->kind != OG_SCOPE_PHASE || next > MAX_PHASES_LISTED ||
            og_id_map_intern(&seen, og_hash_text(name, false), next) != next)
            continue;
        og_put(&list, next ? ", " : "");
        og_put_shortened(&list, next < MAX_PHASES_LISTED ? name : "…", 40);
    }
    char *message = og_format("there is no phase \"%s\"; the trace has %s", wanted,
                              list.count ? og_writer_text(&list) : "none");
    og_writer_finish(&list);
    og_id_map_free(&seen);
    return message;
}

/* Marks the phase's scopes and all inside them. Returns NULL or a message. */
static char *mark_phase(const og_graph *graph, const char *name, bool *is_chosen)
{
    bool is_found = false;
    for (size_t i = 0; i < graph->scopes.count; i++) {
        const og_scope *scope = &graph->scopes.items[i];
        is_chosen[i] = (scope->parent != OG_NONE && is_chosen[scope->parent]) ||
                       (scope->kind == OG_SCOPE_PHASE &&
                        strcmp(og_string_at(&graph->names.strings, scope->phase), name) == 0);
        is_found = is_found || is_chosen[i];
    }
    return is_found ? NULL : list_phases(graph, name);
}

char *og_choose(const og_graph *graph, const og_selection *selection, bool *has_task,
                bool *has_node)
{
    if (selection->has_process && selection->process >= graph->tasks.initials.count)
        return og_format("there is no process %" PRIu64 "; the last is %zu", selection->process,
                         graph->tasks.initials.count - 1);
    bool *has_scope = og_alloc(graph->scopes.count, sizeof *has_scope);
    char *message = selection->has_task ? mark_task(graph, selection, has_task) : NULL;
    if (!message && selection->phase)
        message = mark_phase(graph, selection->phase, has_scope);
    for (size_t t = 0; t < graph->tasks.tasks.count && !selection->has_task; t++)
        has_task[t] =
            !selection->has_process || graph->tasks.tasks.items[t].process == selection->process;
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const og_node *node = &graph->nodes.items[n];
        has_node[n] = has_task[node->task] &&
                      (!selection->phase || (node->scope != OG_NONE && has_scope[node->scope]));
    }
    free(has_scope);
    return message;
}

char *og_select(og_graph *view, const og_graph *graph, const og_selection *selection)
{
    bool *has_task = og_alloc(graph->tasks.tasks.count, sizeof *has_task);
    bool *has_node = og_alloc(graph->nodes.count, sizeof *has_node);
    char *message = og_choose(graph, selection, has_task, has_node);
    og_partition partition = og_partition_new(graph, OG_CLASSES_RENAME);
    for (uint32_t n = 0; n < graph->nodes.count && !message; n++)
        if (has_node[n])
            og_start_class(&partition, graph, n);
    if (!message && !partition.up.count)
        message =
            og_copy("what is asked for has no node: it creates nothing and waits for nothing");
    if (!message)
        *view = og_contract(graph, &partition);
    og_partition_free(&partition);
    free(has_task);
    free(has_node);
    return message;
}
