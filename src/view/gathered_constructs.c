#include "view/gathered_constructs.h"

#include "view/code.h"
#include "view/functions.h"
#include "view/partition.h"

typedef struct {
    og_view_node shown;
    uint64_t parent_id;
    uint32_t function; /* a site, or OG_NONE */
    unsigned marks;
} construct;

/* `first` is the number of constructs that the earlier shards have. */
static construct describe(const og_view *own, uint32_t node, uint32_t first)
{
    construct each = {og_view_node_at(own, node), .marks = og_marks_of(own, node)};
    each.function = og_site_of_main_function(own->dag, og_code_example(own, node));
    if (each.shown.task.parent != OG_NONE)
        each.parent_id = og_get(&own->dag->tasks.id, each.shown.task.parent);
    if (each.shown.node.up != OG_NONE)
        each.shown.node.up += first;
    return each;
}

static uint32_t add_task(og_tasks *tasks, const og_task *task)
{
    og_append(&tasks->id, task->id);
    og_append_index(&tasks->parent, task->parent);
    og_append_index(&tasks->process, task->process);
    og_append_index(&tasks->site, task->site);
    og_append(&tasks->flags, task->type + task->is_adopted * OG_IS_ADOPTED);
    return (uint32_t)tasks->id.count - 1;
}

static void add_construct(og_gathered_constructs *self, construct each)
{
    og_forest *forest = &self->view->own_forest;
    const og_task parent = {each.parent_id, OG_NONE, each.shown.task.process, .site = OG_NONE};
    if (each.shown.task.parent != OG_NONE)
        each.shown.task.parent = add_task(&self->dag.tasks, &parent);
    each.shown.node.task = add_task(&self->dag.tasks, &each.shown.task);
    const uint32_t node = og_forest_add(forest, &each.shown.node);
    og_add_sparse(&forest->mpi_ns, node, each.shown.mpi_ns);
    og_add_sparse(&forest->lock_wait_ns, node, each.shown.lock_wait_ns);
    og_add_sparse(&forest->device_ns, node, each.shown.device_ns);
    if (each.function != OG_NONE) {
        og_set_sparse(&self->dag.function, node, each.function + 1);
        og_set_sparse(&self->view->code_examples, node, node + 1);
    }
    og_append(&self->view->marks, each.marks);
    og_append_index(&self->view->summary_index, node);
    OG_PUSH(self->view->summaries, each.shown.summary);
}

static og_function_times *gather_function_times(const og_view *own, uint32_t first)
{
    og_function_times *all = og_alloc(1, sizeof *all);
    OG_EACH (each, *og_function_times_of(own)) {
        OG_PUSH(*all, *each);
        OG_LAST(*all).node += first;
    }
    OG_RUN_GATHER(own->dag, *all);
    return all;
}

og_gathered_constructs *og_gather_constructs(og_view *whole)
{
    og_view *own = og_construct_graph(whole, 0);
    const uint32_t first = (uint32_t)og_run_sum_before(whole->dag, og_view_size(own), NULL);
    OG_ARRAY(construct) all = {0};
    for (uint32_t node = 0; node < og_view_size(own); node++)
        OG_PUSH(all, describe(own, node, first));
    og_store_edges(own);
    og_edge_array edges = own->edges;
    own->edges = (og_edge_array){0};
    OG_EACH (edge, edges) {
        edge->from += first;
        edge->to += first;
    }
    OG_RUN_GATHER(whole->dag, all);
    OG_RUN_GATHER(whole->dag, edges);

    og_gathered_constructs *self = og_alloc(1, sizeof *self);
    self->dag = *whole->dag;
    self->dag.tasks = (og_tasks){0};
    self->dag.function = (og_column){0};
    self->view = og_alloc(1, sizeof *self->view);
    *self->view = (og_view){1,
                            &self->dag,
                            whole->paths,
                            og_view_keep(whole),
                            .rule.may_have_cycles = true,
                            .recipe = og_copy(own->base->recipe),
                            .forest = &self->view->own_forest,
                            .frames = whole->frames,
                            .function_times = gather_function_times(own, first),
                            .is_of_constructs = true};
    OG_EACH (each, all)
        add_construct(self, *each);
    self->dag.forest = self->view->own_forest;
    og_set_edges(self->view, edges);
    free(all.items);
    og_view_free(own);
    return self;
}

void og_gathered_constructs_free(og_gathered_constructs *gathered)
{
    og_view_free(gathered->view);
    og_tasks *tasks = &gathered->dag.tasks;
    og_column *const columns[] = {&tasks->id,   &tasks->parent, &tasks->process,
                                  &tasks->site, &tasks->flags,  &gathered->dag.function};
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_column_free(columns[i]);
    free(gathered);
}
