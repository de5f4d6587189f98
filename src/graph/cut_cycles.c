/* Takes out the links that close cycles, and reports them. */
#include "graph/builder.h"
#include "graph/cycles.h"
#include "graph/shard/ghosts.h"
#include "model/mpi/mismatches.h"

#include <inttypes.h>

static bool is_of_device(const og_model *model, const og_link *link)
{
    return !link->is_from_point && model->tasks.items[link->from].type == OG_TASK_DEVICE;
}

/* Whether a link on a cycle is the likely mistake: it is only a match of calls, or its successor
 * started before its predecessor ended. */
static bool is_contradicted(const og_model *model, const og_link *link)
{
    og_action first;
    if (link->kind != OG_EDGE_DEPEND || is_of_device(model, link))
        return true;
    return !link->is_from_point && !link->is_to_point &&
           og_first_action(&model->history, model->tasks.items[link->to].actions, &first) &&
           first.time < og_get(&model->end_times, link->from);
}

typedef struct {
    og_builder *builder;
    const og_model *model;
    const uint32_t *components;
    bool spares_plausible;
    og_bitset *broken; /* by task */
    uint64_t *cuts;    /* by ghost: how many links into it are taken out */
    uint64_t incomplete_tasks;
    og_mismatches mismatches;
    og_diagnosis diagnosis;
} cutter;

/* Marks the node's task as incomplete, counts it if it was not, and returns its id. */
static uint64_t break_task_of(cutter *self, uint32_t node)
{
    const og_dag *dag = self->builder->dag;
    const og_node own = og_node_at(&dag->forest, node);
    if (!own.is_incomplete && !og_bitset_has(self->broken, own.task) &&
        og_type_of(dag, own.task) == OG_TASK_EXPLICIT)
        self->incomplete_tasks++;
    og_bitset_add(self->broken, own.task);
    return og_get(&dag->tasks.id, own.task);
}

static bool is_shared_to_call(const cutter *self, uint32_t node)
{
    const uint32_t first = self->builder->dag->shard.first_ghost;
    return node >= first && self->model->ghosts.nodes.items[node - first].is_shared_to_call;
}

/* A cycle through a join point is cut where it leaves the point, so that the other ranks still meet
 * there. A cycle through a shared ghost is cut in the shard that can tell the links apart. */
static bool must_be_cut(const cutter *self, const og_link *link)
{
    const uint32_t from = og_source_of(self->builder, link);
    const uint32_t to = og_target_of(self->builder, link);
    if (self->components[from] == OG_NONE || self->components[from] != self->components[to] ||
        is_shared_to_call(self, from))
        return false;
    if (og_kind_of(&self->builder->dag->forest, to) == OG_NODE_JOIN_POINT)
        return is_shared_to_call(self, to);
    return !self->spares_plausible || is_contradicted(self->model, link);
}

static void note_cyclic_match(cutter *self, uint32_t target)
{
    const og_dag *dag = self->builder->dag;
    og_note_mismatch(&self->mismatches, (og_global_point){og_process_of(dag, target), target},
                     og_get_index(&dag->forest.site, target),
                     "its match would close a cycle, and is dropped");
}

static void note_cut(cutter *self, const og_link *link)
{
    og_dag *dag = self->builder->dag;
    const uint32_t to = og_target_of(self->builder, link);
    if (to >= dag->shard.first_ghost) {
        self->cuts[to - dag->shard.first_ghost]++;
    } else if (og_edge_kinds[link->kind].is_of_mpi) {
        dag->usage.messages -= link->kind == OG_EDGE_MESSAGE;
        note_cyclic_match(self, to);
    } else if (is_of_device(self->model, link)) {
        og_add_caveat(&self->diagnosis,
                      "a lower bound: some ties between host and device would close a cycle");
    } else if (link->kind != OG_EDGE_DEPEND) {
        /* Only a broken trace has a thread wait for itself, and it has a graph all the same. */
        og_add_caveat(&self->diagnosis,
                      "a lower bound: some threads wait for each other in a cycle");
    } else {
        const uint64_t before = break_task_of(self, og_source_of(self->builder, link));
        const uint64_t after = break_task_of(self, to);
        og_diagnose(&self->diagnosis, OG_CYCLE,
                    "task %" PRIu64 " depends on task %" PRIu64 ", which must follow it", after,
                    before);
    }
}

/* Only the shard that has a cut link's target can report it. */
static void note_cuts_of_others(cutter *self)
{
    const og_dag *dag = self->builder->dag;
    og_swap_with_twins(dag, self->cuts);
    OG_EACH (link, self->builder->links) {
        const uint32_t from = og_source_of(self->builder, link);
        while (og_is_in_ghost(dag, from) && self->cuts[from - dag->shard.first_ghost]) {
            self->cuts[from - dag->shard.first_ghost]--;
            note_cyclic_match(self, og_target_of(self->builder, link));
        }
    }
}

static void cut_cycles(cutter *self, og_diagnosis *diagnosis)
{
    og_builder *builder = self->builder;
    og_dag *dag = builder->dag;
    const og_model *model = self->model;
    self->broken = og_bitset_new(og_task_count(dag));
    self->cuts = og_alloc(model->ghosts.nodes.count, sizeof *self->cuts);
    size_t kept = 0;
    OG_EACH (link, builder->links) {
        if (must_be_cut(self, link))
            note_cut(self, link);
        else
            builder->links.items[kept++] = *link;
    }
    builder->links.count = kept;
    note_cuts_of_others(self);
    og_report_mismatches(&self->mismatches, model, diagnosis);
    og_add_pooled(model->analysers, diagnosis, &self->diagnosis);
    diagnosis->incomplete_tasks += og_run_sum(dag, self->incomplete_tasks);
    for (uint32_t node = 0; node < dag->shard.first_ghost; node++)
        if (og_bitset_has(self->broken, og_get(&dag->forest.task, node)))
            og_add_flags(&dag->forest, node, OG_IS_INCOMPLETE);
    free(self->broken);
    free(self->cuts);
}

static void refuse_cycles(og_diagnosis *diagnosis)
{
    og_diagnose(diagnosis, OG_LIMIT_EXCEEDED,
                "its links close cycles with more than %s edges among them, which analysers "
                "cannot take apart",
                og_grouped(OG_MAX_EDGES_AMONG_CYCLES).text);
    og_add_advice(diagnosis, OG_LIMIT_EXCEEDED,
                  "read it on one node; such cycles come of messages that the trace lacks, so "
                  "better trace again");
    diagnosis->is_beyond_analysers = true;
}

bool og_cut_cycles(og_builder *builder, bool spares_plausible, og_diagnosis *diagnosis)
{
    uint32_t *components = og_find_cycles(builder->dag);
    if (!components) {
        refuse_cycles(diagnosis);
        return false;
    }
    cut_cycles(&(cutter){builder, builder->model, components, .spares_plausible = spares_plausible},
               diagnosis);
    free(components);
    return true;
}
