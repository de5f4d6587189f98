/* A rank passes a wait on if, since the waiter was last in step with it, it has itself waited at
 * least a third as long. The chain then leads on through its longest wait in that time. */
#include "analysis/chains.h"

enum {
    MAX_LOOK_BACK = 4096 /* parts of calls, for each link */
};

typedef struct {
    uint64_t shard;              /* as a run-wide id */
    uint64_t since_ns, until_ns; /* on the axis: the time in which the late rank fell behind */
    uint64_t ns;                 /* how much of the wait is passed on this far */
    og_chain chain;
    uint32_t waiter, index;
} cursor;

typedef struct {
    const og_dag *dag;
    OG_ARRAY(cursor) ended;
} follower;

/* Where the parts that are worth looking at begin, before `end`. */
static size_t first_to_look_at(const og_model *model, uint32_t process, size_t end)
{
    const size_t own =
        og_find_call_parts(&model->call_parts, model->processes.items[process].first_point);
    return OG_MAX(own, og_saturating_sub(end, MAX_LOOK_BACK));
}

/* The waiter was in step when it last heard from its partner, or ended another long wait. */
static uint64_t last_in_step(const og_model *model, uint32_t waiter, size_t index,
                             const og_call_part *wait)
{
    const uint64_t heard = wait->from - wait->apart;
    for (size_t first = first_to_look_at(model, waiter, index); index > first;) {
        const og_call_part part = og_call_part_at(&model->call_parts, --index);
        const uint64_t end = part.from + part.length;
        if (end <= heard)
            break;
        const bool is_same_wait = part.partner.process == wait->partner.process &&
                                  part.partner.point == wait->partner.point;
        if (og_is_waiting(og_kind_of_part(&part)) && part.length >= wait->length / 2 &&
            end <= wait->from && !is_same_wait)
            return end;
    }
    return heard;
}

/* Moves on to the call that a wait was for. Returns whether that may have waited in turn. */
static bool move_to_cause(const og_dag *dag, cursor *at, uint32_t waiter, size_t index)
{
    const og_model *model = dag->model;
    const og_clock *clock = &model->processes.items[waiter].clock;
    const og_call_part wait = og_call_part_at(&model->call_parts, index);
    at->shard = (uint64_t)model->processes.items[wait.partner.process].shard << 32;
    at->since_ns = og_axis_ns(clock, last_in_step(model, waiter, index, &wait));
    at->until_ns = og_axis_ns(clock, wait.from + wait.length);
    at->ns = OG_MIN(at->ns, og_axis_length(clock, wait.length));
    at->chain.origin = og_call_in_run(dag, wait.partner);
    at->waiter = waiter;
    return !og_is_for_progress(og_kind_of_part(&wait)) && !(wait.flags & OG_IS_FOR_NOBODY);
}

/* The part of a call that has made the late rank late, or SIZE_MAX. */
static size_t find_earlier_wait(const og_model *model, const cursor *at)
{
    const og_call *late = &at->chain.origin;
    const og_clock *clock = &model->processes.items[late->process].clock;
    size_t index = og_find_call_parts(&model->call_parts, late->point);
    size_t found = SIZE_MAX;
    uint64_t all_ns = 0;
    uint64_t longest_ns = 0;
    for (size_t first = first_to_look_at(model, late->process, index); index > first;) {
        const og_call_part part = og_call_part_at(&model->call_parts, --index);
        const uint64_t end_ns = og_axis_ns(clock, part.from + part.length);
        if (end_ns <= at->since_ns)
            break;
        if (!og_is_waiting(og_kind_of_part(&part)) || part.flags & OG_IS_FOR_NOBODY)
            continue;
        if (part.partner.process == at->waiter)
            break;
        const uint64_t ns = og_saturating_sub(OG_MIN(end_ns, at->until_ns),
                                              OG_MAX(og_axis_ns(clock, part.from), at->since_ns));
        all_ns += ns;
        if (ns > longest_ns) {
            longest_ns = ns;
            found = index;
        }
    }
    return all_ns >= at->ns / 3 ? found : SIZE_MAX;
}

static bool follow_link(void *data, void *position)
{
    follower *self = data;
    cursor *at = position;
    const og_dag *dag = self->dag;
    const size_t earlier = find_earlier_wait(dag->model, at);
    /* A chain that has more links than the run has ranks goes round, and has no one origin. */
    if (earlier != SIZE_MAX && at->chain.links >= dag->processes.count)
        return false;
    at->chain.links += earlier != SIZE_MAX;
    if (earlier != SIZE_MAX && move_to_cause(dag, at, at->chain.origin.process, earlier))
        return true;
    OG_PUSH(self->ended, *at);
    return false;
}

og_chain *og_follow_chains(const og_dag *dag, const uint64_t *waits, size_t count)
{
    OG_ARRAY(cursor) starts = {0};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t own = og_local_id(dag, waits[i]);
        cursor start = {.ns = UINT64_MAX, .index = i};
        if (own != OG_NONE && move_to_cause(dag, &start, og_get_index(&dag->mpi_waits.process, own),
                                            og_get(&dag->mpi_waits.part, own)))
            OG_PUSH(starts, start);
    }
    follower self = {.dag = dag};
    og_follow_paths(dag, &(og_path_visitor){&self, sizeof(cursor), follow_link}, starts.items,
                    starts.count);
    OG_RUN_GATHER(dag, self.ended);
    og_chain *chains = og_alloc(count, sizeof *chains);
    OG_EACH (each, self.ended)
        chains[each->index] = each->chain;
    OG_FREE(starts.items, self.ended.items);
    return chains;
}
