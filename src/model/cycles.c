/* Rules out a cycle without building the DAG, where that is possible.
 *
 * In a run of plain MPI, each process is one task, and its points are numbered in program order. So
 * they form a chain, and so does each join point alone. The links are replayed along the chains: a
 * chain stops at a link whose source has not been reached. If all come to their end, there is no
 * cycle. */
#include "base/containers/counting_sort.h"
#include "base/containers/numbered_set.h"
#include "base/threads.h"
#include "model/model.h"

typedef struct {
    uint32_t from, to;
} point_link;

typedef struct {
    og_numbered_set starts; /* the points that begin a chain */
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

static OG_INLINE uint32_t chain_of(const replay *self, uint32_t point)
{
    return og_position_in(&self->starts, point);
}

static void find_chains(replay *self, const og_model *model)
{
    self->starts = og_numbered_set_new(model->point_kinds.count);
    OG_EACH (process, model->processes)
        og_numbered_set_add(&self->starts, process->first_point);
    OG_EACH (join_point, model->join_points)
        og_numbered_set_add(&self->starts, join_point->point);
    self->chain_count = og_numbered_set_finish(&self->starts);
}

static void sort_chain(void *data, size_t index)
{
    const replay *self = data;
    point_link *links = self->links + self->order.first[index];
    const size_t count = self->order.first[index + 1] - self->order.first[index];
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
    OG_FREE(unsorted, by_target.first);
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

typedef struct {
    uint32_t next, end; /* among the links */
    uint32_t blocked;   /* the target of the next link: all earlier points have been reached */
    uint32_t goal;      /* while it is on the stack: the point that it is to be replayed beyond */
    bool is_on_stack;
} chain;

static OG_INLINE void move_to_link(chain *moved, const point_link *links, uint32_t next)
{
    moved->next = next;
    moved->blocked = next < moved->end ? links[next].to : OG_NONE;
    __builtin_prefetch(links + OG_MIN(next + 16, moved->end));
}

/* Replays `first` to its end, and other chains as far as that needs. False on a cycle. */
static bool run_to_end(const replay *self, chain *chains, chain *first, chain **stack)
{
    size_t depth = 0;
    first->goal = OG_NONE - 1;
    for (chain *top = first; top;) {
        top->is_on_stack = top->blocked <= top->goal;
        if (!top->is_on_stack) {
            top = depth ? stack[--depth] : NULL;
            continue;
        }
        const uint32_t from = self->links[top->next].from;
        chain *source = &chains[chain_of(self, from)];
        if (source->blocked > from) {
            move_to_link(top, self->links, top->next + 1);
        } else if (source->is_on_stack) {
            return false;
        } else {
            stack[depth++] = top;
            source->goal = from;
            top = source;
        }
    }
    return true;
}

static bool is_deadlocked(const replay *self)
{
    chain *chains = og_alloc(self->chain_count, sizeof *chains);
    chain **stack = og_alloc(self->chain_count, sizeof(chain *));
    for (size_t i = 0; i < self->chain_count; i++) {
        chains[i].end = self->order.first[i + 1];
        move_to_link(&chains[i], self->links, self->order.first[i]);
    }
    size_t done = 0;
    while (done < self->chain_count && run_to_end(self, chains, &chains[done], stack))
        done++;
    OG_FREE(stack, chains);
    return done < self->chain_count;
}

bool og_may_have_cycle(const og_model *model)
{
    if (model->has_stated_links || !model->has_call_links)
        return model->has_stated_links;
    if (model->analysers || model->has_child_processes || !is_plain_mpi(model))
        return true;
    replay self = {0};
    find_chains(&self, model);
    sort_links(&self, model);
    const bool has_cycle = is_deadlocked(&self);
    OG_FREE(self.starts.words, self.links, self.order.first);
    return has_cycle;
}
