#include "format/report/html_contents.h"

/* Keeps the file small where a node stands for every other process. */
enum {
    MAX_PROCESS_RANGES = 100
};

static bool has_number(const og_numbers *set, uint64_t number)
{
    OG_EACH (each, *set)
        if (*each == number)
            return true;
    return false;
}

static void add_number(og_numbers *set, uint64_t number)
{
    if (!has_number(set, number))
        OG_PUSH(*set, number);
}

static void add_if_task(og_numbers *ids, const char *name)
{
    uint64_t id = 0;
    if (og_starts_with(name, "task ") && og_parse_number(name + strlen("task "), &id))
        add_number(ids, id);
}

static og_numbers list_named_tasks(const og_advice *advice)
{
    og_numbers ids = {0};
    OG_EACH (finding, advice->findings.list)
        add_if_task(&ids, finding->name);
    OG_EACH (gain, advice->gains)
        add_if_task(&ids, gain->name);
    return ids;
}

/* The DAG has its nodes in the order of their processes. */
static void add_process(og_ranges *ranges, uint32_t process)
{
    if (ranges->count && OG_LAST(*ranges).first <= process && process <= OG_LAST(*ranges).end)
        OG_LAST(*ranges).end = OG_MAX(OG_LAST(*ranges).end, process + 1);
    else if (ranges->count < MAX_PROCESS_RANGES)
        OG_PUSH(*ranges, (og_range){process, process + 1});
}

void og_find_contents(og_view_contents *views, size_t count, const og_analysis *analysis,
                      size_t max_rows)
{
    const og_dag *dag = views->view->dag;
    const og_numbers named = list_named_tasks(analysis->advice);
    og_view_chain *chains = og_alloc(count, sizeof *chains);
    for (size_t i = 0; i < count; i++) {
        chains[i] = og_view_chain_of(views[i].view);
        views[i].nodes = og_alloc(og_view_size(views[i].view), sizeof *views[i].nodes);
    }
    for (uint32_t member = 0; member < og_node_count(&dag->forest); member++) {
        const uint32_t row = og_row_of(analysis->stats, &dag->forest, member);
        const uint64_t id = og_get(&dag->tasks.id, og_get(&dag->forest.task, member));
        const bool is_named = has_number(&named, id);
        for (size_t i = 0; i < count; i++) {
            const uint32_t index = og_node_in_view(&chains[i], member);
            if (index == OG_NONE)
                continue;
            og_node_contents *node = &views[i].nodes[index];
            if (row < max_rows)
                add_number(&node->rows, row);
            if (dag->processes.count > 1)
                add_process(&node->processes, og_process_of(dag, member));
            if (is_named)
                add_number(&node->task_ids, id);
        }
    }
    for (size_t i = 0; i < count; i++)
        free(chains[i].items);
    OG_FREE(chains, named.items);
}

static void put_node(og_json *json, const og_node_contents *node)
{
    og_json_open(json, NULL, '{');
    og_json_open(json, "rows", '[');
    OG_EACH (row, node->rows)
        og_json_number(json, NULL, *row);
    og_json_close(json, ']');
    if (node->task_ids.count) {
        og_json_open(json, "tasks", '[');
        OG_EACH (id, node->task_ids)
            og_json_id(json, NULL, *id);
        og_json_close(json, ']');
    }
    if (node->processes.count) {
        og_json_open(json, "processes", '[');
        OG_EACH (range, node->processes) {
            og_json_open(json, NULL, '[');
            og_json_number(json, NULL, range->first);
            og_json_number(json, NULL, range->end);
            og_json_close(json, ']');
        }
        og_json_close(json, ']');
    }
    og_json_close(json, '}');
}

void og_put_contents(og_json *json, og_view_contents contents)
{
    og_node_contents *all = contents.nodes;
    og_json_open(json, "contents", '[');
    for (uint32_t node = 0; node < og_view_size(contents.view); node++) {
        put_node(json, &all[node]);
        OG_FREE(all[node].rows.items, all[node].task_ids.items, all[node].processes.items);
    }
    og_json_close(json, ']');
    free(all);
}
