/* Walks every task, parents first, and then adds what needs all nodes to be there. */
#include "graph/builder.h"

static void deduct_unmarked_waits(const builder *self)
{
    if (!self->unmarked_waits.count)
        return;
    og_graph *graph = self->graph;
    uint64_t *last_end = og_alloc(graph->nodes.count, sizeof *last_end);
    OG_EACH (edge, graph->edges)
        if (edge->kind == OG_EDGE_JOIN)
            last_end[edge->to] = OG_MAX(
                last_end[edge->to], og_task_of(graph, &graph->nodes.items[edge->from])->end_time);
    OG_EACH (wait, self->unmarked_waits) {
        uint64_t *work = &graph->nodes.items[wait->node].work_ns;
        const uint64_t waited = og_estimate_group_wait(&wait->stretch, last_end[wait->group_end]);
        graph->usage.in_waits_ns += OG_MIN(*work, waited);
        graph->usage.estimated_waits += waited > 0;
        *work -= OG_MIN(*work, waited);
    }
    free(last_end);
}

static int compare_dependences(const void *left, const void *right)
{
    const og_dependence *a = left;
    const og_dependence *b = right;
    if (a->before == b->before && a->after == b->after)
        return OG_COMPARE(a->wait, b->wait);
    return a->before != b->before ? OG_COMPARE(a->before, b->before)
                                  : OG_COMPARE(a->after, b->after);
}

/* A counting sort by predecessor first, since there may be tens of millions. */
static void sort_dependences(og_tasks *tasks)
{
    if (!tasks->dependences.count)
        return;
    size_t *next = og_alloc(tasks->tasks.count + 1, sizeof *next);
    og_dependence *sorted = og_alloc(tasks->dependences.count, sizeof *sorted);
    OG_EACH (dependence, tasks->dependences)
        next[dependence->before + 1]++;
    for (size_t t = 1; t < tasks->tasks.count; t++)
        next[t] += next[t - 1];
    OG_EACH (dependence, tasks->dependences)
        sorted[next[dependence->before]++] = *dependence;
    for (size_t t = 0, first = 0; t < tasks->tasks.count; first = next[t++])
        og_sort(sorted + first, next[t] - first, sizeof *sorted, compare_dependences);
    free(next);
    free(tasks->dependences.items);
    tasks->dependences.items = sorted;
    tasks->dependences.capacity = tasks->dependences.count;
}

static void add_dependences(const builder *self)
{
    og_tasks *tasks = &self->graph->tasks;
    sort_dependences(tasks);
    OG_EACH (dependence, tasks->dependences) {
        const uint32_t from = self->placed[dependence->before].last;
        const uint32_t to = dependence->wait ? tasks->steps[dependence->wait - 1].other
                                             : self->placed[dependence->after].first;
        const bool is_repeat = dependence > tasks->dependences.items &&
                               compare_dependences(dependence - 1, dependence) == 0;
        if (from != OG_NONE && to != OG_NONE && !is_repeat)
            add_edge(self, OG_EDGE_DEPEND, from, to);
    }
}

static void convert_to_ns(og_graph *graph)
{
    const uint64_t rate = graph->tasks.ticks_per_second;
    graph->usage.threads = graph->tasks.busy_threads;
    graph->usage.elapsed_ns =
        og_ticks_to_ns(graph->tasks.last_time - graph->tasks.first_time, rate);
    graph->usage.in_waits_ns = og_ticks_to_ns(graph->usage.in_waits_ns, rate);
    graph->usage.in_barriers_ns = og_ticks_to_ns(graph->usage.in_barriers_ns, rate);
    OG_EACH (node, graph->nodes) {
        node->work_ns = og_ticks_to_ns(node->work_ns, rate);
        node->longest_ns = og_ticks_to_ns(node->longest_ns, rate);
    }
    OG_EACH (edge, graph->edges) {
        const uint64_t offset = og_ticks_to_ns(edge->offset_ns, rate);
        edge->offset_ns = offset ? OG_MIN(offset, graph->nodes.items[edge->from].work_ns) : 0;
    }
}

void og_build_nodes(og_graph *graph)
{
    builder self = {
        .graph = graph,
        .placed = og_alloc(graph->tasks.tasks.count, sizeof *self.placed),
        .plans = og_alloc(graph->tasks.teams.count, sizeof *self.plans),
    };
    for (uint32_t i = 0; i < graph->tasks.initials.count && graph->tasks.initials.count > 1; i++)
        OG_PUSH(graph->scopes, (og_scope){OG_NONE, OG_NONE, i, 1, OG_SCOPE_PROCESS});
    OG_EACH (index, graph->tasks.order)
        og_walk_task(&self, *index);
    /* In a damaged trace no thread may be left to go from one point of a team to the next. */
    OG_EACH (point, self.points)
        if (!point->is_passed)
            add_edge(&self, OG_EDGE_CONTINUE, point[0].node, point[1].node);
    deduct_unmarked_waits(&self);
    add_dependences(&self);
    convert_to_ns(graph);
    add_moments(&self);
    graph->moments = self.moments.items;
    free(self.placed);
    free(self.plans);
    free(self.points.items);
    free(self.unmarked_waits.items);
    free(self.unjoined.items);
    free(self.uncovered.items);
    free(self.open_groups.items);
}
