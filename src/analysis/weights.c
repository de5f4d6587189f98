#include "analysis/weights.h"

#include "analysis/intervals.h"

og_weights og_traced_weights(const og_dag *dag)
{
    return (og_weights){dag, *og_host_work_of(dag), dag->forest.longest_ns, dag->offset_ns,
                        .owns_columns = false};
}

og_weights og_copy_weights(const og_weights *weights)
{
    og_weights copy = {weights->dag,
                       og_column_copy(&weights->work_ns),
                       og_column_copy(&weights->longest_ns),
                       og_column_copy(&weights->offset_ns),
                       true,
                       NULL,
                       og_column_copy(&weights->spread_ns),
                       weights->spread_pieces,
                       .relaxations = NULL};
    const size_t sites = weights->dag->names.sites.count + 1;
    if (weights->relaxations)
        copy.relaxations = memcpy(og_alloc(sites, 1), weights->relaxations, sites);
    return copy;
}

void og_weights_free(og_weights *weights)
{
    if (!weights->owns_columns)
        return;
    og_column_free(&weights->work_ns);
    og_column_free(&weights->longest_ns);
    og_column_free(&weights->offset_ns);
    og_column_free(&weights->spread_ns);
    OG_FREE(weights->relaxations, weights->sample_factors);
    *weights = (og_weights){0};
}

static OG_INLINE void scale(og_column *column, uint32_t index, double factor)
{
    const uint64_t ns = og_get(column, index);
    if (ns)
        og_set(column, index, og_scaled(ns, factor));
}

void og_scale_node(og_weights *weights, uint32_t node, double factor)
{
    const og_dag *dag = weights->dag;
    scale(&weights->work_ns, node, factor);
    scale(&weights->longest_ns, node, factor);
    const og_range children = og_children_at(&dag->children, node);
    for (uint32_t index = children.first; index < children.end; index++)
        scale(&weights->offset_ns, og_strand_of(&dag->forest, og_child(&dag->children, index)),
              factor);
}

void og_relax(og_weights *weights, uint32_t site, og_relaxation relaxation)
{
    const size_t sites = weights->dag->names.sites.count + 1;
    if (!weights->relaxations)
        weights->relaxations = og_alloc(sites, 1);
    if (site + 1 < sites)
        weights->relaxations[site + 1] |= relaxation;
}

static double share_of(uint64_t part, uint64_t whole)
{
    return (double)OG_MIN(part, whole) / (double)OG_MAX(whole, (uint64_t)1);
}

/* The traced time of a team node's longest thread, had every thread had a core. In a dynamic loop,
 * the thread that kept its core has done more than its share. */
static uint64_t longest_on_cores(const og_dag *dag, uint32_t node)
{
    const og_interval *interval = og_interval_around(dag, node);
    const uint64_t work = og_get(&dag->forest.work_ns, node);
    const uint64_t threads = og_get(&dag->forest.threads, node);
    uint64_t in_dynamic_loops = 0;
    OG_EACH_LOOP (loop, dag, interval)
        in_dynamic_loops += og_is_dynamic(loop) * loop->work_ns;
    if (in_dynamic_loops <= work / 2)
        return interval->longest_on_core_ns;
    const uint64_t excess =
        og_saturating_sub(og_get(&dag->forest.longest_ns, node), work / threads);
    return OG_MIN(interval->longest_on_core_ns,
                  og_saturating_sub(work, og_get(&dag->preempted_ns, node)) / threads + excess);
}

void og_take_out_preemption(og_weights *weights)
{
    const og_dag *dag = weights->dag;
    const og_forest *forest = &dag->forest;
    for (uint32_t node = 0; node < dag->preempted_ns.count; node++) {
        const uint64_t preempted = og_get(&dag->preempted_ns, node);
        if (!preempted)
            continue;
        const uint64_t longest = og_get(&weights->longest_ns, node);
        og_scale_node(weights, node, 1 - share_of(preempted, og_get(&forest->work_ns, node)));
        if (og_kind_of(forest, node) != OG_NODE_TEAM)
            continue;
        const uint64_t on_core = longest_on_cores(dag, node);
        og_set(&weights->longest_ns, node,
               og_scaled(longest, share_of(on_core, og_get(&forest->longest_ns, node))));
    }
}
