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
    og_place_point(self->builder, call, self->node);
    if (og_bitset_has(self->builder->has_join_point, call))
        push_join_points(self, call);
}

/* A probe waits for the message that the next receive takes. */
static void pass_end(og_walk *self, const og_action *begin, uint32_t point)
{
    const og_node_kind kind = self->builder->model->point_kinds.items[point];
    continue_to(self, kind, begin->site);
    og_place_point(self->builder, point, self->node);
    if (kind == OG_NODE_RECEIVE && self->spent.work_at_probe) {
        self->builder->idle->after_probes += self->spent.total_work + 1 - self->spent.work_at_probe;
        self->spent.work_at_probe = 0;
    }
    const uint64_t blocked =
        kind == OG_NODE_THREAD_BARRIER ? self->time - begin->time : self->spent.in_call;
    if (self->builder->request.times || self->builder->request.times_calls)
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

/* The parts of one call. */
typedef struct {
    uint64_t waiting_ns; /* or setting up */
    uint64_t unknown_ns;
} call_sums;

static OG_INLINE og_process *own_process(const og_walk *self)
{
    return &self->builder->dag->processes.items[self->builder->process];
}

static OG_INLINE void add_mpi_wait(const og_walk *self, size_t index, uint64_t *taken,
                                   call_sums *sums)
{
    const og_builder *builder = self->builder;
    const og_call_parts *parts = &builder->model->call_parts;
    og_mpi_waits *waits = &builder->dag->mpi_waits;
    uint64_t ticks = og_get(&parts->length, index);
    if (builder->has_narrow_clock) {
        const uint64_t from = og_get(&parts->from, index);
        ticks = og_walk_time(builder, from + ticks) - og_walk_time(builder, from);
    }
    const uint64_t ns = take_from_call(self, taken, ticks);
    if (!ns)
        return;
    const uint64_t flags = og_get(&parts->flags, index);
    const og_call_part_kind kind = flags & OG_PART_KIND_MASK;
    if (kind == OG_FOR_FILE)
        own_process(self)->file_ns += ns;
    else
        *(og_is_waiting(kind) ? &sums->waiting_ns : &sums->unknown_ns) += ns;
    og_append(&waits->part, index);
    og_append(&waits->process, builder->process);
    og_append_index(&waits->node, self->node);
    og_append(&waits->ns, ns);
    og_append(&waits->offset_ns, flags & OG_HAS_EDGE ? 0 : to_ns(self, self->spent.work));
}

static call_sums add_mpi_waits(const og_walk *self, uint32_t call)
{
    og_builder *builder = self->builder;
    const og_column *calls = &builder->model->call_parts.call;
    size_t index = builder->next_call_part;
    if (call != builder->calls_without_parts.end)
        index = og_find_call_parts(&builder->model->call_parts, call);
    call_sums sums = {0};
    uint32_t next_call = call;
    for (uint64_t taken = 0;; index++) {
        next_call = index < calls->count ? og_get_index(calls, index) : OG_NONE;
        if (next_call != call)
            break;
        add_mpi_wait(self, index, &taken, &sums);
    }
    builder->next_call_part = index;
    builder->calls_without_parts = (og_range){call + 1, next_call};
    own_process(self)->wait_ns += sums.waiting_ns;
    own_process(self)->unknown_ns += sums.unknown_ns;
    return sums;
}

/* A call without a point has never returned, or the trace says nothing else about it. */
static OG_INLINE call_sums divide_call(const og_walk *self, const og_action *begin, uint32_t call)
{
    const og_range plain = self->builder->calls_without_parts;
    call_sums sums = {0};
    if (begin->detail == OG_WAIT_MPI_SET_UP) {
        sums.waiting_ns = take_from_call(self, &(uint64_t){0}, self->spent.in_call);
        own_process(self)->set_up_ns += sums.waiting_ns;
    } else if (!call) {
        sums.unknown_ns = take_from_call(self, &(uint64_t){0}, self->spent.in_call);
        own_process(self)->unknown_ns += sums.unknown_ns;
    } else if (self->spent.in_call && (call < plain.first || call >= plain.end)) {
        sums = add_mpi_waits(self, call);
    }
    return sums;
}

/* A thread that waits for another rank loses nothing by lacking a core, until that rank has come.
 */
static void divide_preemption(og_walk *self, call_sums parts)
{
    const uint64_t longest_turn_ns = 20000000;
    const uint64_t idle_ns =
        parts.waiting_ns + og_saturating_sub(parts.unknown_ns, longest_turn_ns);
    const uint64_t needed_ns = og_saturating_sub(to_ns(self, self->spent.in_call), idle_ns);
    const uint64_t preempted_ns = to_ns(self, self->spent.preempted_in_call);
    og_dag *dag = self->builder->dag;
    dag->usage.preempted_waiting_ns += og_saturating_sub(preempted_ns, needed_ns);
    if (self->node != OG_NONE)
        og_add_sparse(&dag->preempted_in_mpi_ns, self->node, OG_MIN(preempted_ns, needed_ns));
    self->spent.preempted_in_call = 0;
}

/* A short wait is for the partner's own calls, and would go with them. */
static void add_repeated_call(const og_walk *self, const og_action *begin, uint32_t site,
                              call_sums parts)
{
    og_repeated_calls *all = &self->builder->dag->repeated_calls;
    uint64_t ns = to_ns(self, self->spent.in_call);
    if (!ns || self->node == OG_NONE)
        return;
    if (parts.waiting_ns + parts.unknown_ns >= OG_NEXT_TO_NO_WORK_NS)
        ns = og_saturating_sub(ns, parts.waiting_ns + parts.unknown_ns);
    og_append_index(&all->node, self->node);
    og_append_index(&all->site, site);
    og_append(&all->ns, ns);
    og_append(&all->starts, site == begin->site);
}

static void add_inner_call(const og_walk *self, const og_action *begin)
{
    og_inner_calls *all = &self->builder->dag->inner_calls;
    if (self->node == OG_NONE || !self->builder->request.divides_thread_time)
        return;
    og_append_index(&all->node, self->node);
    og_append_index(&all->site, begin->site);
}

void og_end_call(og_walk *self, const og_action *begin, uint32_t call)
{
    const uint8_t *kinds = self->builder->model->point_kinds.items;
    og_idle_time *idle = self->builder->idle;
    const bool is_removed =
        self->builder->has_edits && begin->detail == OG_WAIT_MPI &&
        og_is_edited(&self->builder->dag->edits, begin->site, OG_REMOVE_BARRIER);
    if (call && !is_removed && (kinds[call] != OG_NO_NODE || kinds[call + 1] != OG_NO_NODE))
        pass_start(self, begin, call);
    else
        add_inner_call(self, begin);
    if (call && !is_removed && kinds[call + 1] != OG_NO_NODE)
        pass_end(self, begin, call + 1);
    if (begin->detail == OG_WAIT_MPI_PROBE)
        self->spent.work_at_probe = self->spent.total_work + self->spent.work + 1;
    const call_sums parts = divide_call(self, begin, call);
    const uint64_t repeated = og_get_sparse(&self->builder->model->repeated_calls, call);
    if (self->spent.preempted_in_call)
        divide_preemption(self, parts);
    if (repeated && !is_removed)
        add_repeated_call(self, begin, (uint32_t)repeated - 1, parts);
    idle->in_mpi += self->spent.in_call;
    self->spent.in_mpi += self->spent.in_call;
    self->spent.in_call = 0;
}
