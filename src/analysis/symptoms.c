/* The usual reasons why more cores do not help. */
#include "analysis/timing.h"

enum {
    SHORT_TASK_NS = 10000,
    FEWEST_SHORT_TASKS = 100,
    FEWEST_IN_CREATION_LOOP = 16,
    SMALL_PART = 10, /* a tenth: of the span, to be worth a word; of a stretch, to be overlapped */
    MAX_OF_A_KIND = 2,
};

typedef struct {
    uint64_t count, ns;
    uint32_t task; /* OG_NONE if there are several */
} tally;

typedef struct {
    og_stats *stats;
    const og_timing *timing;
    const uint64_t *starts;
    tally *tallies[OG_SYMPTOM_KIND_COUNT]; /* by row */
} finder;

static void note(const finder *self, og_symptom_kind kind, uint32_t node, uint64_t count,
                 uint64_t ns)
{
    const og_graph *graph = self->timing->graph;
    tally *sum = &self->tallies[kind][og_row_of(self->stats, graph, &graph->nodes.items[node])];
    const og_node *own = &graph->nodes.items[node];
    sum->task =
        own->kind != OG_NODE_TEAM && (!sum->count || sum->task == own->task) ? own->task : OG_NONE;
    sum->count += count;
    sum->ns += ns;
}

/* The last leg that starts at or before `time`. */
static size_t leg_at(const og_stats *stats, uint64_t time)
{
    size_t low = 0;
    for (size_t high = stats->path.count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(stats->path.items[middle].start_ns <= time ? &low : &high) = middle;
    }
    return low;
}

/* For each leg, all the work that runs during it when there are cores for all, its own too. */
static double *find_work_during_legs(const finder *self)
{
    const og_graph *graph = self->timing->graph;
    const og_stats *stats = self->stats;
    double *work = og_alloc(stats->path.count, sizeof *work);
    double *change =
        og_alloc(stats->path.count + 1, sizeof *change); /* of what covers whole legs */
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const og_node *node = &graph->nodes.items[n];
        if (!og_weight_of(node) || og_task_of(graph, node)->process != stats->longest_process)
            continue;
        const double width = og_ratio(node->work_ns, og_weight_of(node));
        const uint64_t ends[] = {self->starts[n], self->starts[n] + og_weight_of(node)};
        for (int i = 0; i < 2; i++) {
            const size_t leg = leg_at(stats, ends[i]);
            const double sign = i ? -width : width;
            change[leg] += sign;
            work[leg] -= sign * (double)(ends[i] - stats->path.items[leg].start_ns);
        }
    }
    double covering = 0;
    for (size_t i = 0; i < stats->path.count; i++) {
        covering += change[i];
        work[i] += covering * (double)stats->path.items[i].length_ns;
    }
    free(change);
    return work;
}

static void examine_leg(const finder *self, const og_leg *leg, double work_during)
{
    const og_timing *timing = self->timing;
    uint64_t children = 0;
    uint64_t first_offset = leg->length_ns;
    for (uint32_t i = timing->out.first[leg->node]; i < timing->out.first[leg->node + 1]; i++) {
        const og_edge *edge = &timing->graph->edges.items[timing->out.edges[i]];
        if (edge->kind == OG_EDGE_SPAWN && edge->offset_ns <= leg->length_ns) {
            children++;
            first_offset = OG_MIN(first_offset, edge->offset_ns);
        }
    }
    const uint64_t creating =
        children >= FEWEST_IN_CREATION_LOOP ? leg->length_ns - first_offset : 0;
    if (creating)
        note(self, OG_CREATION_LOOP, leg->node, children, creating);
    if (leg->length_ns > creating && work_during < (double)leg->length_ns * (1 + 1.0 / SMALL_PART))
        note(self, OG_SERIAL_STRETCH, leg->node, 1, leg->length_ns - creating);
}

/* A task holds up a wait from when the next to last has arrived, for no longer than it works. */
static void find_stragglers(const finder *self)
{
    const og_graph *graph = self->timing->graph;
    uint64_t *runner_up = og_alloc(graph->nodes.count, sizeof *runner_up);
    bool *joins_others = og_alloc(graph->nodes.count, sizeof *joins_others);
    OG_EACH (edge, graph->edges) {
        if (edge->is_critical || edge->kind == OG_EDGE_SPAWN)
            continue;
        const uint64_t arrival =
            self->starts[edge->from] + og_weight_of(&graph->nodes.items[edge->from]);
        runner_up[edge->to] = OG_MAX(runner_up[edge->to], arrival);
        joins_others[edge->to] |= edge->kind == OG_EDGE_JOIN;
    }
    OG_EACH (edge, graph->edges) {
        const og_node *last = &graph->nodes.items[edge->from];
        if (!edge->is_critical || edge->kind != OG_EDGE_JOIN || !joins_others[edge->to] ||
            og_task_of(graph, last)->process != self->stats->longest_process)
            continue;
        const uint64_t own = self->stats->task_work_ns[last->task];
        const uint64_t delay = OG_MIN(self->starts[edge->to] - runner_up[edge->to], own);
        if (delay > own / SMALL_PART)
            note(self, OG_STRAGGLER, edge->from, 1, delay);
    }
    free(runner_up);
    free(joins_others);
}

static void report_largest(const finder *self, og_symptom_kind kind)
{
    og_stats *stats = self->stats;
    const og_graph *graph = self->timing->graph;
    for (int reported = 0; reported < MAX_OF_A_KIND; reported++) {
        size_t row = 0;
        for (size_t r = 0; r < stats->constructs.count; r++)
            row = self->tallies[kind][r].ns > self->tallies[kind][row].ns ? r : row;
        tally *sum = &self->tallies[kind][row];
        if (sum->ns <= stats->span_ns / SMALL_PART)
            return;
        char *name = sum->task != OG_NONE
                         ? og_name_of_task(graph, &graph->tasks.tasks.items[sum->task])
                         : og_copy(stats->constructs.items[row].name);
        OG_PUSH(stats->symptoms, (og_symptom){kind, name, sum->count, sum->ns});
        sum->ns = 0;
    }
}

void og_find_symptoms(og_stats *stats, const og_timing *timing, const uint64_t *starts)
{
    OG_EACH (row, stats->constructs)
        if (row->is_explicit && row->count >= FEWEST_SHORT_TASKS &&
            row->median_ns < SHORT_TASK_NS && stats->symptoms.count < MAX_OF_A_KIND)
            OG_PUSH(stats->symptoms,
                    (og_symptom){OG_SHORT_TASKS, og_copy(row->name), row->count, row->median_ns});
    if (!stats->path.count)
        return;
    finder self = {stats, timing, starts, {NULL}};
    for (og_symptom_kind kind = 0; kind < OG_SYMPTOM_KIND_COUNT; kind++)
        self.tallies[kind] = og_alloc(stats->constructs.count, sizeof(tally));
    double *work = find_work_during_legs(&self);
    for (size_t i = 0; i < stats->path.count; i++)
        examine_leg(&self, &stats->path.items[i], work[i]);
    free(work);
    find_stragglers(&self);
    for (og_symptom_kind kind = 0; kind < OG_SYMPTOM_KIND_COUNT; kind++) {
        report_largest(&self, kind);
        free(self.tallies[kind]);
    }
}
