/* In a run of plain MPI, each process is one task, and its points are numbered in program order. So
 * they form a chain, and so does each join point alone. The links are replayed along the chains: a
 * chain stops at a link whose source has not been reached. If all come to their end, there is no
 * cycle. */
#include "model/cycles.h"

#include "base/containers/counting_sort.h"
#include "base/threads.h"

typedef struct {
    uint32_t from, to;
} point_link;

/* For 64 points: those that begin a chain, and the count of chains that begin earlier. */
typedef struct {
    uint64_t starts;
    uint32_t chains_before;
} chain_block;

typedef struct {
    chain_block *blocks;
    size_t chain_count;
    point_link *links;      /* by target */
    og_counting_sort order; /* of the links, by the chain of their target */
} replay;

static bool is_plain_mpi(const og_model *model)
{
    for (size_t i = 0; i < model->processes.count; i++) {
        const og_model_process *process = &model->processes.items[i];
        const size_t end =
            i + 1 < model->processes.count ? process[1].first_task : model->tasks.count;
        if (process->busy_threads > 1 || end - process->first_task > 1)
            return false;
    }
    return true;
}

static void begin_chain(const replay *self, uint32_t point)
{
    self->blocks[point / 64].starts |= (uint64_t)1 << point % 64;
}

static OG_INLINE uint32_t chain_of(const replay *self, uint32_t point)
{
    const chain_block *block = &self->blocks[point / 64];
    const uint64_t earlier = block->starts << (63 - point % 64);
    return block->chains_before + (earlier ? (uint32_t)__builtin_popcountll(earlier) : 0) - 1;
}

static void find_chains(replay *self, const og_model *model)
{
    const size_t block_count = model->point_kinds.count / 64 + 1;
    self->blocks = og_alloc(block_count, sizeof *self->blocks);
    OG_EACH (process, model->processes)
        begin_chain(self, process->first_point);
    OG_EACH (join_point, model->join_points)
        begin_chain(self, join_point->point);
    for (size_t i = 0; i < block_count; i++) {
        self->blocks[i].chains_before = (uint32_t)self->chain_count;
        self->chain_count += (size_t)__builtin_popcountll(self->blocks[i].starts);
    }
}

static void sort_chain(void *data, size_t chain)
{
    const replay *self = data;
    point_link *links = self->links + self->order.first[chain];
    const size_t count = self->order.first[chain + 1] - self->order.first[chain];
    og_range targets = {OG_NONE, 0};
    for (size_t i = 0; i < count; i++)
        targets =
            (og_range){OG_MIN(targets.first, links[i].to), OG_MAX(targets.end, links[i].to + 1)};
    if (targets.end <= targets.first + 1)
        return;
    const og_counting_sort by_target = og_counting_sort_new(targets.end - targets.first);
    point_link *unsorted =
        memcpy(og_resize(NULL, count, sizeof *links), links, count * sizeof *links);
    for (size_t i = 0; i < count; i++)
        og_count_key(&by_target, unsorted[i].to - targets.first);
    og_start_placing(&by_target);
    for (size_t i = 0; i < count; i++)
        links[og_place_key(&by_target, unsorted[i].to - targets.first)] = unsorted[i];
    free(unsorted);
    free(by_target.first);
}

static void sort_links(replay *self, const og_model *model)
{
    self->order = og_counting_sort_new(self->chain_count);
    OG_EACH (link, model->links)
        og_count_key(&self->order, chain_of(self, link->to));
    self->links = og_resize(NULL, og_start_placing(&self->order), sizeof *self->links);
    OG_EACH (link, model->links)
        self->links[og_place_key(&self->order, chain_of(self, link->to))] =
            (point_link){link->from, link->to};
    og_parallel_for(self->chain_count, og_threads(), sort_chain, self);
}

/* A chain that is to be replayed up to and including a point. */
typedef struct {
    uint32_t chain, point;
} goal;

static bool is_deadlocked(const replay *self)
{
    const uint32_t *ends = self->order.first + 1;
    uint32_t *next = og_resize(NULL, self->chain_count, sizeof *next);
    memcpy(next, self->order.first, self->chain_count * sizeof *next);
    bool *is_waiting = og_alloc(self->chain_count, sizeof *is_waiting);
    goal *stack = og_alloc(self->chain_count, sizeof *stack);
    bool has_cycle = false;
    for (uint32_t first = 0; first < self->chain_count && !has_cycle; first++) {
        size_t depth = 0;
        stack[depth++] = (goal){first, OG_NONE};
        while (depth && !has_cycle) {
            const goal top = stack[depth - 1];
            const uint32_t at = next[top.chain];
            is_waiting[top.chain] = at < ends[top.chain] && self->links[at].to <= top.point;
            if (!is_waiting[top.chain]) {
                depth--;
                continue;
            }
            const goal source = {chain_of(self, self->links[at].from), self->links[at].from};
            const uint32_t blocking = next[source.chain];
            if (blocking == ends[source.chain] || self->links[blocking].to > source.point)
                next[top.chain]++;
            else if (is_waiting[source.chain])
                has_cycle = true;
            else
                stack[depth++] = source;
        }
    }
    OG_FREE(stack, is_waiting, next);
    return has_cycle;
}

bool og_may_have_cycle(const og_model *model)
{
    if (model->has_stated_links || !model->has_call_links)
        return model->has_stated_links;
    if (model->analysers || !is_plain_mpi(model))
        return true;
    replay self = {0};
    find_chains(&self, model);
    sort_links(&self, model);
    const bool has_cycle = is_deadlocked(&self);
    OG_FREE(self.blocks, self.links, self.order.first);
    return has_cycle;
}
