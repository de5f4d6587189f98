/* The nodes of MPI calls and of pthread_join. No work lies between the two ends of a call, so both
 * are added where it ends. */
#include "graph/walk/walk.h"

static void push_join_points(og_walk *self, uint32_t call)
{
    og_builder *builder = self->builder;
    const og_join_point *all = builder->join_points.items;
    const size_t count = builder->join_points.count;
    for (size_t i = OG_BINARY_SEARCH(at, 0, count, all[at].call < call);
         i < count && all[i].call == call; i++)
        OG_PUSH(builder->pending,
                (og_pending){0, OG_NONE, self->index, .origin = self->node, .point = all[i].point,
                             .scope = self->scope, .is_join_point = true});
}

static void note_node(const og_walk *self, uint32_t point)
{
    if (self->builder->point_nodes)
        self->builder->point_nodes[point] = self->node;
}

static void pass_start(og_walk *self, const og_action *begin, uint32_t call)
{
    const og_node_kind kind = self->builder->model->point_kinds.items[call];
    const uint64_t now = self->time;
    self->time = begin->time;
    if (kind == OG_NO_NODE)
        present_node(self);
    else
        continue_to(self, kind, begin->site);
    self->time = now;
    note_node(self, call);
    if (og_bitset_has(self->builder->has_join_point, call))
        push_join_points(self, call);
}

/* A probe waits for the message that the next receive takes. */
static void pass_end(og_walk *self, const og_action *begin, uint32_t point)
{
    const og_node_kind kind = self->builder->model->point_kinds.items[point];
    continue_to(self, kind, begin->site);
    note_node(self, point);
    uint64_t blocked =
        kind == OG_NODE_THREAD_BARRIER ? self->time - begin->time : self->spent.in_call;
    if (kind == OG_NODE_RECEIVE && self->spent.in_probes) {
        blocked += self->spent.in_probes;
        self->builder->idle->after_probes += self->spent.total_work - self->spent.work_at_probe;
        self->spent.in_probes = 0;
    }
    og_add_sparse(&self->builder->dag->blocked_ns, self->node, to_ns(self, blocked));
}

void og_end_call(og_walk *self, const og_action *begin, uint32_t call)
{
    const uint8_t *kinds = self->builder->model->point_kinds.items;
    og_idle_time *idle = self->builder->idle;
    if (call && (kinds[call] != OG_NO_NODE || kinds[call + 1] != OG_NO_NODE))
        pass_start(self, begin, call);
    if (call && kinds[call + 1] != OG_NO_NODE)
        pass_end(self, begin, call + 1);
    if (begin->detail == OG_WAIT_MPI_PROBE) {
        self->spent.in_probes += self->spent.in_call;
        self->spent.work_at_probe = self->spent.total_work + self->spent.work;
    } else if (begin->detail == OG_WAIT_MPI_SET_UP) {
        idle->setting_up += self->spent.in_call;
    }
    idle->in_mpi += self->spent.in_call;
    self->spent.in_mpi += self->spent.in_call;
    self->spent.in_call = 0;
}
