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
    if (kind == OG_NODE_RECEIVE && self->spent.work_at_probe) {
        self->builder->idle->after_probes += self->spent.total_work + 1 - self->spent.work_at_probe;
        self->spent.work_at_probe = 0;
    }
    const uint64_t blocked =
        kind == OG_NODE_THREAD_BARRIER ? self->time - begin->time : self->spent.in_call;
    if (self->builder->request.times)
        og_add_sparse(&self->builder->dag->blocked_ns, self->node, to_ns(self, blocked));
}

/* The length of the present call's next `ticks`, after those that are `taken`. It is rounded so
 * that a process's parts never add up to more than its time in MPI. */
static OG_INLINE uint64_t take_from_call(const og_walk *self, uint64_t *taken, uint64_t ticks)
{
    const uint64_t before = self->builder->idle->in_mpi + *taken;
    ticks = OG_MIN(ticks, self->spent.in_call - *taken);
    *taken += ticks;
    return to_ns(self, before + ticks) - to_ns(self, before);
}

static OG_INLINE void add_mpi_waits(const og_walk *self, og_process *process, uint32_t call)
{
    og_builder *builder = self->builder;
    const og_call_parts *parts = &builder->model->call_parts;
    og_mpi_waits *waits = &builder->dag->mpi_waits;
    size_t index = og_find_call_parts(parts, call, builder->next_call_part);
    for (uint64_t taken = 0; index < parts->call.count && og_get(&parts->call, index) == call;
         index++) {
        uint64_t ticks = og_get(&parts->length, index);
        if (builder->has_narrow_clock) {
            const uint64_t from = og_get(&parts->from, index);
            ticks = og_walk_time(builder, from + ticks) - og_walk_time(builder, from);
        }
        const uint64_t ns = take_from_call(self, &taken, ticks);
        if (!ns)
            continue;
        const uint64_t flags = og_get(&parts->flags, index);
        const og_call_part_kind kind = flags & OG_PART_KIND_MASK;
        if (og_is_waiting(kind))
            process->wait_ns += ns;
        else
            *(kind == OG_FOR_FILE ? &process->file_ns : &process->unknown_ns) += ns;
        og_append(&waits->part, index);
        og_append(&waits->process, builder->process);
        og_append_index(&waits->node, self->node);
        og_append(&waits->ns, ns);
        og_append(&waits->offset_ns, flags & OG_HAS_EDGE ? 0 : to_ns(self, self->spent.work));
    }
    builder->next_call_part = index;
}

/* A call without a point has never returned, or the trace says nothing else about it. */
static OG_INLINE void divide_call(const og_walk *self, const og_action *begin, uint32_t call)
{
    og_process *process = &self->builder->dag->processes.items[self->builder->process];
    if (begin->detail == OG_WAIT_MPI_SET_UP)
        process->set_up_ns += take_from_call(self, &(uint64_t){0}, self->spent.in_call);
    else if (!call)
        process->unknown_ns += take_from_call(self, &(uint64_t){0}, self->spent.in_call);
    else if (self->spent.in_call)
        add_mpi_waits(self, process, call);
}

void og_end_call(og_walk *self, const og_action *begin, uint32_t call)
{
    const uint8_t *kinds = self->builder->model->point_kinds.items;
    og_idle_time *idle = self->builder->idle;
    if (call && (kinds[call] != OG_NO_NODE || kinds[call + 1] != OG_NO_NODE))
        pass_start(self, begin, call);
    if (call && kinds[call + 1] != OG_NO_NODE)
        pass_end(self, begin, call + 1);
    if (begin->detail == OG_WAIT_MPI_PROBE)
        self->spent.work_at_probe = self->spent.total_work + self->spent.work + 1;
    divide_call(self, begin, call);
    idle->in_mpi += self->spent.in_call;
    self->spent.in_mpi += self->spent.in_call;
    self->spent.in_call = 0;
}
