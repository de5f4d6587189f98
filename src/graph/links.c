/* Puts the links into the DAG, and takes out those that keep its nodes from being sorted. */
#include "base/containers/counting_sort.h"
#include "base/threads.h"
#include "graph/builder.h"
#include "graph/cycles.h"
#include "graph/edges.h"
#include "graph/shard/ghosts.h"
#include "model/mpi/mismatches.h"

#include <inttypes.h>

static uint32_t source_of(const og_builder *builder, const og_link *link)
{
    if (link->is_from_point)
        return builder->point_nodes[link->from];
    return builder->last_nodes[link->from];
}

static uint32_t target_of(const og_builder *builder, const og_link *link)
{
    if (link->is_to_point)
        return builder->point_nodes[link->to];
    return builder->first_nodes[link->to];
}

/* A team's member has no one first or last node. */
static bool has_both_ends(const og_builder *builder, const og_link *link)
{
    return source_of(builder, link) != OG_NONE && target_of(builder, link) != OG_NONE;
}

static int compare_targets(const void *left, const void *right)
{
    const og_link *a = left;
    const og_link *b = right;
    if (a->is_to_point != b->is_to_point)
        return OG_COMPARE(b->is_to_point, a->is_to_point);
    return OG_COMPARE(a->to, b->to);
}

static int compare_links(const void *left, const void *right)
{
    const int order = compare_targets(left, right);
    if (order)
        return order;
    return OG_COMPARE(((const og_link *)left)->kind, ((const og_link *)right)->kind);
}

/* Leaves all links with the builder, ordered by source and target, and each only once. */
static void sort_links(og_builder *builder)
{
    const uint32_t nodes = og_node_count(&builder->dag->forest);
    const og_counting_sort by_source = og_counting_sort_new(nodes);
    OG_EACH_LINK (link, builder)
        if (has_both_ends(builder, link))
            og_count_key(&by_source, source_of(builder, link));
    og_link *sorted = og_alloc(og_start_placing(&by_source), sizeof *sorted);
    OG_EACH_LINK (link, builder)
        if (has_both_ends(builder, link))
            sorted[og_place_key(&by_source, source_of(builder, link))] = *link;
    size_t kept = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        og_link *own = sorted + by_source.first[node];
        const size_t count = by_source.first[node + 1] - by_source.first[node];
        if (count > 1)
            og_sort(own, count, sizeof *own, compare_links);
        for (size_t i = 0; i < count; i++)
            if (i == 0 || compare_targets(&own[i - 1], &own[i]) != 0)
                sorted[kept++] = own[i];
    }
    free(builder->links.items);
    builder->links.items = sorted;
    builder->links.count = builder->links.capacity = kept;
    free(by_source.first);
}

/* A wire that nothing leads into, or out of, makes no link at its other end either. */
static void drop_half_links(og_builder *builder)
{
    const og_model *model = builder->model;
    const og_dag *dag = builder->dag;
    const uint32_t first = dag->shard.first_ghost;
    if (!og_is_shard(dag))
        return;
    uint64_t *has_link = og_alloc(model->ghosts.nodes.count, sizeof *has_link);
    OG_EACH (link, builder->links) {
        const uint32_t end = OG_MAX(source_of(builder, link), target_of(builder, link));
        if (end != OG_NONE && end >= first)
            has_link[end - first] = true;
    }
    og_swap_with_twins(dag, has_link);
    size_t kept = 0;
    OG_EACH (link, builder->links) {
        const uint32_t end = OG_MAX(source_of(builder, link), target_of(builder, link));
        if (end < first || (end != OG_NONE && has_link[end - first]))
            builder->links.items[kept++] = *link;
    }
    builder->links.count = kept;
    free(has_link);
}

static void keep_links(const og_builder *builder)
{
    og_links *links = &builder->dag->links;
    og_column_free(&links->first);
    og_column_free(&links->target);
    og_column_free(&links->kind);
    og_column_free(&links->variable);
    OG_EACH (link, builder->links) {
        while (links->first.count <= source_of(builder, link))
            og_append(&links->first, links->target.count);
        og_append_index(&links->target, target_of(builder, link));
        og_add_sparse(&links->variable, links->kind.count, link->variable);
        og_append(&links->kind, link->kind);
        builder->dag->has_messages |= og_edge_kinds[link->kind].is_of_mpi;
    }
    while (links->target.count && links->first.count <= og_node_count(&builder->dag->forest))
        og_append(&links->first, links->target.count);
}

static bool is_of_device(const og_model *model, const og_link *link)
{
    return !link->is_from_point && model->tasks.items[link->from].type == OG_TASK_DEVICE;
}

/* Whether the run itself shows that the successor did not wait, or the link is only a match. */
static bool is_contradicted(const og_model *model, const og_link *link)
{
    og_action first;
    if (og_edge_kinds[link->kind].is_of_mpi || is_of_device(model, link))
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
    uint64_t *cuts;    /* by wire end: the links into it that are taken out */
    uint64_t incomplete_tasks;
    og_mismatches mismatches;
    og_diagnosis diagnosis;
} cutter;

/* Marks the node's task, counts it if it was whole, and returns its id. */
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

/* A cycle through a meeting is cut where it leaves, so that the others still meet. One through a
 * wire is cut on the side that tells its links apart. */
static bool must_be_cut(const cutter *self, const og_link *link)
{
    const uint32_t from = source_of(self->builder, link);
    const uint32_t to = target_of(self->builder, link);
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
    const uint32_t to = target_of(self->builder, link);
    if (to >= dag->shard.first_ghost) {
        self->cuts[to - dag->shard.first_ghost]++;
    } else if (og_edge_kinds[link->kind].is_of_mpi) {
        dag->usage.messages -= link->kind == OG_EDGE_MESSAGE;
        note_cyclic_match(self, to);
    } else if (is_of_device(self->model, link)) {
        og_add_caveat(&self->diagnosis,
                      "a lower bound: some ties between host and device would close a cycle");
    } else if (link->kind == OG_EDGE_JOIN) {
        /* Only a broken trace has a pthread wait for itself, and it has a graph all the same. */
        og_add_caveat(&self->diagnosis,
                      "a lower bound: some pthreads wait for each other in a cycle");
    } else {
        const uint64_t before = break_task_of(self, source_of(self->builder, link));
        const uint64_t after = break_task_of(self, to);
        og_diagnose(&self->diagnosis, OG_CYCLE,
                    "task %" PRIu64 " depends on task %" PRIu64 ", which must follow it", after,
                    before);
    }
}

/* Only the analyser of their target can name it. */
static void note_cuts_of_others(cutter *self)
{
    const og_dag *dag = self->builder->dag;
    og_swap_with_twins(dag, self->cuts);
    OG_EACH (link, self->builder->links) {
        const uint32_t from = source_of(self->builder, link);
        while (og_is_in_ghost(dag, from) && self->cuts[from - dag->shard.first_ghost]) {
            self->cuts[from - dag->shard.first_ghost]--;
            note_cyclic_match(self, target_of(self->builder, link));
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
    drop_half_links(builder);
    keep_links(builder);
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

/* A node that has lost all who wait for it leads to the end of its initial task. */
static void tie_if_loose(og_dag *dag, uint32_t node)
{
    const og_forest *forest = &dag->forest;
    if (node == OG_NONE)
        return;
    og_edges out = og_edges_from(dag, node);
    if (og_next_edge(&out, &(og_edge){0}))
        return;
    uint32_t root = og_strand_of(forest, node);
    while (og_origin_of(forest, root) != OG_NONE)
        root = og_strand_of(forest, og_origin_of(forest, root));
    og_set_index(&dag->exit, og_strand_of(forest, node), og_end_of(forest, root) - 1);
}

static void tie_loose_ends(const og_builder *builder)
{
    const og_model *model = builder->model;
    OG_EACH (join_point, model->join_points)
        tie_if_loose(builder->dag, builder->point_nodes[join_point->point]);
    for (uint32_t task = 0; task < model->tasks.count && model->has_call_links; task++)
        if (model->tasks.items[task].is_joined)
            tie_if_loose(builder->dag, builder->last_nodes[task]);
}

/* Job 0 is the calling thread's, so it may talk to other shards. */
static void list_links_or_children(void *data, size_t job)
{
    og_builder *builder = data;
    if (job == 0) {
        sort_links(builder);
        drop_half_links(builder);
        keep_links(builder);
    } else {
        builder->dag->children = og_children_of(&builder->dag->forest, NULL);
    }
}

void og_link_and_sort(og_builder *builder, og_diagnosis *diagnosis)
{
    og_dag *dag = builder->dag;
    const og_model *model = builder->model;
    if (!builder->point_nodes) {
        dag->children = og_children_of(&dag->forest, NULL);
        og_list_depth_first(dag);
        return;
    }
    og_parallel_for(2, 2, list_links_or_children, builder);
    dag->has_messages = og_run_any(dag, dag->has_messages);
    tie_loose_ends(builder);
    /* Only links can close a cycle, so this comes to an end. */
    for (bool is_first = true; !og_sort_nodes(dag); is_first = false) {
        uint32_t *components = og_find_cycles(dag);
        if (!components) {
            refuse_cycles(diagnosis);
            return;
        }
        cut_cycles(&(cutter){builder, model, components, .spares_plausible = is_first}, diagnosis);
        free(components);
        tie_loose_ends(builder);
    }
}
