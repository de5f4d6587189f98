/* A long node's own samples tell how much of it lies in the function. A short one has few or none,
 * so it gets the mean share of the short nodes that run the same code. */
#include "analysis/faster_function.h"

#include "analysis/intervals.h"
#include "analysis/profile.h"
#include "graph/whole_run.h"

#define LONG_NODE_NS UINT64_C(20000000)

/* A C++ function may be named without its parameters. */
static bool is_called(const char *full, const char *name)
{
    return og_starts_with(full, name) && (!full[strlen(name)] || full[strlen(name)] == '(');
}

/* By frame: whether its stack has the function. NULL if none has. */
static bool *find_stacks_with(const og_dag *dag, const char *name)
{
    const og_call_tree *tree = &dag->samples.tree;
    bool *has_it = og_alloc(tree->frames.count, sizeof *has_it);
    bool is_found = false;
    for (size_t i = 0; i < tree->frames.count; i++) {
        const og_stack_frame *frame = &tree->frames.items[i];
        has_it[i] = (frame->caller != OG_NONE && has_it[frame->caller]) ||
                    is_called(og_name_of_function(&dag->names, frame->function), name);
        is_found |= has_it[i];
    }
    if (og_run_any(dag, is_found))
        return has_it;
    free(has_it);
    return NULL;
}

static void own_factors(og_weights *weights)
{
    const size_t count = weights->dag->samples.list.count;
    if (weights->sample_factors)
        return;
    weights->sample_factors = og_alloc(count, sizeof *weights->sample_factors);
    for (size_t i = 0; i < count; i++)
        weights->sample_factors[i] = 1;
}

typedef struct {
    uint64_t inside_ns, all_ns;
} share;

typedef struct {
    og_weights *weights;
    const bool *has_it;
    double saved; /* the part of the function's time that goes */
    OG_ARRAY(share) pools;
    og_id_map pool_numbers;
} change;

/* A sample's time is CPU time, so the node's is taken without that in which it had no core. */
static share share_in(const change *self, uint32_t node, og_range own, bool of_longest_thread)
{
    const og_dag *dag = self->weights->dag;
    uint64_t on_core = og_saturating_sub(og_get(&dag->forest.work_ns, node),
                                         og_get_sparse(&dag->preempted_ns, node));
    if (of_longest_thread)
        on_core = og_interval_around(dag, node)->longest_on_core_ns;
    share found = {0, og_scaled(on_core, og_factor_of(self->weights, node))};
    for (uint32_t i = own.first; i < own.end; i++) {
        const og_stack_sample *each = &dag->samples.list.items[i];
        if (self->has_it[each->frame] && !(of_longest_thread && each->is_shorter))
            found.inside_ns += og_ns_of_sample(self->weights, i);
    }
    return found;
}

static bool tells_its_own_share(const og_dag *dag, uint32_t node, og_range own)
{
    return dag->samples.list.items[0].is_measured ||
           (own.first < own.end && og_get(&dag->forest.work_ns, node) >= LONG_NODE_NS) ||
           og_get(&dag->forest.work_ns, node) >= 10 * LONG_NODE_NS;
}

/* Nodes run the same code if they lie between the same two constructs. */
static share *pool_of(change *self, uint32_t node)
{
    const og_dag *dag = self->weights->dag;
    const og_forest *forest = &dag->forest;
    const og_interval *interval = og_interval_around(dag, node);
    const og_loop_run *loop = interval ? og_loop_at(dag, interval->first_loop) : NULL;
    const uint32_t next = og_edges_from(dag, node).onward.to;
    uint64_t key = og_hash(og_kind_of(forest, node), og_get(&forest->site, node));
    key = og_hash(key, next == OG_NONE ? 0 : og_get(&forest->site, next));
    key = og_hash(key, interval ? og_site_of_region_at(dag, interval) : OG_NONE);
    key = og_hash(key, loop ? loop->site : OG_NONE);
    const uint32_t number =
        og_id_map_number(&self->pool_numbers, og_hash(key, og_process_of(dag, node)));
    if (number == self->pools.count)
        OG_PUSH(self->pools, (share){0});
    return &self->pools.items[number];
}

static double factor_for(const change *self, share own)
{
    return 1 - self->saved * OG_MIN(og_ratio(own.inside_ns, own.all_ns), 1);
}

/* A child is created earlier by what is saved before it. */
static void shorten_long_node(const change *self, uint32_t node, og_range own)
{
    og_weights *weights = self->weights;
    const og_dag *dag = weights->dag;
    const share whole = share_in(self, node, own, false);
    const uint64_t old = og_get(&weights->work_ns, node);
    const uint64_t work = og_scaled(old, factor_for(self, whole));
    const double per_ns = ((double)old - (double)work) / (double)OG_MAX(whole.inside_ns, 1U);
    const og_range children = og_children_at(&dag->children, node);
    double saved = 0;
    uint64_t earliest = 0;
    for (uint32_t i = children.first, at = own.first; i < children.end; i++) {
        const uint32_t strand = og_strand_of(&dag->forest, og_child(&dag->children, i));
        for (; at < own.end &&
               dag->samples.list.items[at].offset_ns <= (float)og_get(&dag->offset_ns, strand);
             at++)
            if (self->has_it[dag->samples.list.items[at].frame])
                saved += per_ns * (double)og_ns_of_sample(weights, at);
        const double offset = (double)og_get(&weights->offset_ns, strand) - saved;
        earliest = OG_MIN(OG_MAX(earliest, (uint64_t)OG_MAX(offset, 0)), work);
        og_set(&weights->offset_ns, strand, earliest);
    }
    /* Another thread may become the longest; it is at least as long as the mean. */
    if (og_kind_of(&dag->forest, node) == OG_NODE_TEAM) {
        const uint64_t longest = og_scaled(og_get(&weights->longest_ns, node),
                                           factor_for(self, share_in(self, node, own, true)));
        const uint64_t mean = work / OG_MAX(og_get(&dag->forest.threads, node), 1U);
        og_set(&weights->longest_ns, node, OG_MIN(OG_MAX(longest, mean), work));
    }
    og_set(&weights->work_ns, node, work);
}

static void shorten_nodes(change *self)
{
    const og_dag *dag = self->weights->dag;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const og_range own = og_samples_of(&dag->samples, node);
        if (tells_its_own_share(dag, node, own))
            continue;
        const share added = share_in(self, node, own, false);
        share *pool = pool_of(self, node);
        *pool = (share){pool->inside_ns + added.inside_ns, pool->all_ns + added.all_ns};
    }
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const og_range own = og_samples_of(&dag->samples, node);
        if (!tells_its_own_share(dag, node, own))
            og_scale_node(self->weights, node, factor_for(self, *pool_of(self, node)));
        else if (own.first < own.end)
            shorten_long_node(self, node, own);
    }
}

bool og_speed_up_function(og_weights *weights, const char *name, double factor)
{
    const og_samples *samples = &weights->dag->samples;
    bool *has_it = weights->dag->has_samples ? find_stacks_with(weights->dag, name) : NULL;
    if (!has_it)
        return false;
    change self = {weights, has_it, .saved = 1 - 1 / factor};
    own_factors(weights);
    if (samples->list.count)
        shorten_nodes(&self);
    for (size_t i = 0; i < samples->list.count; i++)
        if (has_it[samples->list.items[i].frame])
            weights->sample_factors[i] /= (float)factor;
    og_id_map_free(&self.pool_numbers);
    OG_FREE(has_it, self.pools.items);
    return true;
}

void og_rescale_samples(og_weights *weights, const og_column *before)
{
    const og_samples *samples = &weights->dag->samples;
    own_factors(weights);
    for (size_t i = 0; i < samples->list.count; i++) {
        const uint32_t node = samples->list.items[i].node;
        if (og_get(before, node))
            weights->sample_factors[i] *=
                (float)og_ratio(og_get(&weights->work_ns, node), og_get(before, node));
    }
}
