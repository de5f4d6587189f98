#include "analysis/intervals.h"

enum {
    SMALL_SHARE = 10 /* a tenth */
};

const og_interval *og_interval_around(const og_dag *dag, uint32_t node)
{
    const og_forest *forest = &dag->forest;
    const uint32_t origin = og_origin_of(forest, og_strand_of(forest, node));
    if (origin == OG_NONE || !og_node_kinds[og_kind_of(forest, origin)].starts_stretches)
        return NULL;
    return og_interval_at(dag, origin);
}

static og_range nodes_of_stretch(const og_dag *dag, uint32_t index)
{
    const uint32_t head = og_child(&dag->children, index);
    return og_nodes_of(&dag->forest, og_strand_of(&dag->forest, head));
}

uint64_t og_work_in(const og_weights *weights, const og_interval *interval)
{
    const og_range stretches = og_children_at(&weights->dag->children, interval->start);
    uint64_t work = 0;
    for (uint32_t index = stretches.first; index < stretches.end; index++)
        for (og_range nodes = nodes_of_stretch(weights->dag, index); nodes.first < nodes.end;)
            work += og_get(&weights->work_ns, nodes.first++);
    return work;
}

void og_scale_interval(og_weights *weights, const og_interval *interval, double factor)
{
    const og_range stretches = og_children_at(&weights->dag->children, interval->start);
    for (uint32_t index = stretches.first; index < stretches.end; index++)
        for (og_range nodes = nodes_of_stretch(weights->dag, index); nodes.first < nodes.end;)
            og_scale_node(weights, nodes.first++, factor);
}

static bool is_one_thread_alone(uint64_t work, uint64_t longest)
{
    return og_saturating_sub(work, longest) <= longest / SMALL_SHARE;
}

og_shared_work og_unseen_loops_in(const og_dag *dag, const og_interval *interval)
{
    if (!dag->processes.items[og_process_of(dag, interval->start)].is_recorded)
        return (og_shared_work){0};
    og_shared_work rest = {
        og_saturating_sub(og_get(&dag->forest.longest_ns, interval->team_node),
                          interval->single_ns),
        og_saturating_sub(og_get(&dag->forest.work_ns, interval->team_node), interval->single_ns)};
    OG_EACH_LOOP (loop, dag, interval) {
        /* A compiler that shows one static loop shows all. */
        if (!loop->is_sections && !og_is_dynamic(loop))
            return (og_shared_work){0};
        rest.longest_ns = og_saturating_sub(rest.longest_ns, loop->longest_ns);
        rest.work_ns = og_saturating_sub(rest.work_ns, loop->work_ns);
    }
    if (og_team_size_of(dag, interval) > 1 && is_one_thread_alone(rest.work_ns, rest.longest_ns))
        return (og_shared_work){0};
    return rest;
}

/* Where all teams are small, the user has probably chosen their size for this run. */
bool og_has_fixed_team(const og_dag *dag, const og_interval *interval)
{
    return interval->team_limit &&
           og_team_size_of(dag, interval) <
               dag->processes.items[og_process_of(dag, interval->start)].largest_team;
}

bool og_is_serial(const og_weights *weights, const og_interval *interval)
{
    const og_dag *dag = weights->dag;
    const uint64_t longest = og_get(&weights->longest_ns, interval->team_node);
    uint64_t in_loops = 0;
    OG_EACH_LOOP (loop, dag, interval)
        in_loops += loop->longest_ns;
    const uint64_t traced = og_get(&dag->forest.longest_ns, interval->team_node);
    if (og_team_size_of(dag, interval) == 1 && !og_has_fixed_team(dag, interval))
        return in_loops + og_unseen_loops_in(dag, interval).longest_ns < traced / 2;
    if (interval->first_loop != OG_NONE)
        return in_loops < traced / 2;
    return is_one_thread_alone(og_get(&weights->work_ns, interval->team_node), longest);
}
