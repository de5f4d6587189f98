/* The steps of building a DAG that only a shard needs. */
#include "graph/builder.h"

/* Like join points, ghosts are strands of one node, with no edge from their origin. */
void og_add_ghosts(const og_builder *builder)
{
    og_dag *dag = builder->dag;
    const og_ghosts *ghosts = &builder->model->ghosts;
    dag->shard.first_ghost = og_node_count(&dag->forest);
    dag->shard.first_in_ghost = dag->shard.first_ghost + ghosts->outgoing_count;
    for (uint32_t i = 0; i < ghosts->nodes.count; i++) {
        og_append_index(&dag->exit, OG_NONE);
        og_append(&dag->offset_ns, 0);
        og_append_index(&dag->shard.peers, ghosts->nodes.items[i].peer);
        const uint32_t node = og_forest_add(&dag->forest, &(og_node){.site = OG_NONE,
                                                                     .scope = OG_NONE,
                                                                     .kind = OG_NODE_JOIN_POINT,
                                                                     .begins_strand = true});
        og_place_point(builder, ghosts->first_point + i, node);
    }
}

static void renumber(uint32_t *index, const uint32_t *numbers)
{
    if (*index != OG_NONE)
        *index = numbers[*index];
}

/* The column holds each index plus `offset`. */
static void renumber_column(og_column *column, const uint32_t *numbers, uint32_t offset)
{
    og_column renumbered = {0};
    for (size_t i = 0; i < column->count; i++) {
        uint32_t index = og_get_index(column, i) - offset;
        renumber(&index, numbers);
        og_append_index(&renumbered, index + offset);
    }
    og_column_free(column);
    *column = renumbered;
}

static void pool_names(og_dag *dag)
{
    const size_t own_sites = dag->names.sites.count;
    const og_renumbering numbers = og_pool_names(dag->shard.analysers, &dag->names);
    renumber_column(&dag->forest.site, numbers.sites, 0);
    renumber_column(&dag->tasks.site, numbers.sites, 0);
    renumber_column(&dag->variables.site, numbers.sites, 0);
    renumber_column(&dag->function, numbers.sites, 1);
    OG_EACH (loop, dag->loops)
        renumber(&loop->site, numbers.sites);
    OG_EACH (hold, dag->holds)
        renumber(&hold->site, numbers.sites);
    OG_EACH (frame, dag->samples.tree.frames) {
        renumber(&frame->function, numbers.sites);
        renumber(&frame->line, numbers.sites);
    }
    OG_EACH (each, dag->samples.enclosures) {
        renumber(&each->loop, numbers.sites);
        renumber(&each->lock, numbers.sites);
    }
    OG_EACH (each, dag->uncontended)
        renumber(&each->site, numbers.sites);
    for (uint32_t i = dag->shard.processes.first; i < dag->shard.processes.end; i++)
        renumber(&dag->processes.items[i].command, numbers.sites);
    OG_EACH (scope, dag->scopes)
        renumber(&scope->phase, numbers.strings);
    OG_EACH (stop, dag->stops) {
        renumber(&stop->site, numbers.sites);
        renumber(&stop->last_call, numbers.sites);
        renumber(&stop->lock_site, numbers.sites);
        renumber(&stop->task.site, numbers.sites);
        if (stop->awaited.is_known)
            renumber(&stop->awaited.site, numbers.sites);
        for (uint32_t i = 0; i < stop->frame_count; i++) {
            renumber(&stop->frames[i].function, numbers.sites);
            renumber(&stop->frames[i].line, numbers.sites);
        }
    }
    free(numbers.strings);
    og_shard *shard = &dag->shard;
    shard->sites = (og_indices){numbers.sites, own_sites, own_sites};
    OG_PUSH(shard->first_sites, (uint32_t)og_run_sum_before(dag, own_sites, NULL));
    OG_RUN_GATHER(dag, shard->sites);
    OG_RUN_GATHER(dag, shard->first_sites);
}

static void pool_stops(og_dag *dag)
{
    og_stops all = dag->stops;
    OG_GATHER(dag->shard.analysers, all);
    dag->stops = (og_stops){0};
    for (unsigned section = 0; section < OG_STOP_SECTIONS; section++)
        OG_EACH (stop, all)
            if (stop->section == section)
                OG_PUSH(dag->stops, *stop);
    free(all.items);
}

void og_complete_shard(og_dag *dag)
{
    og_shard *shard = &dag->shard;
    shard->tasks_in_run = og_task_count(dag);
    shard->nodes_in_run = shard->first_ghost;
    if (!shard->analysers)
        return;
    OG_REDUCE(shard->analysers, OG_SUM, &shard->tasks_in_run, &shard->nodes_in_run,
              &dag->usage.messages, &dag->usage.collectives);
    pool_names(dag);
    og_complete_rows(shard->analysers, dag->processes.items, shard->processes, sizeof(og_process));
    OG_GATHER(shard->analysers, dag->uncontended);
    pool_stops(dag);
}

void og_add_edits_of_shard(og_edits *edits, const og_dag *dag, const og_edits *more)
{
    const og_shard *shard = &dag->shard;
    const size_t first = shard->first_sites.items[og_own_number(shard->analysers)];
    og_edits others = *more;
    others.by_site.count = 0;
    og_add_edits(edits, &others);
    for (uint32_t key = 0; key <= dag->model->names.sites.count; key++) {
        const uint32_t pooled = key ? shard->sites.items[first + key - 1] + 1 : 0;
        if (pooled < more->by_site.count)
            og_add_edit(edits, key - 1, more->by_site.items[pooled]);
    }
}
