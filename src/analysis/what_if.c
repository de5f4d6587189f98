/* What faster code would do to the span. */
#include "analysis/timing.h"
#include "base/text.h"
#include "base/threads.h"

/* Each try is a pass over the graph, so there is a limit to them. */
enum {
    GAINS_KEPT = 5,
    MAX_TRIES = 20
};

/* Each holds arrays as long as the graph. */
enum {
    MAX_THREADS = 4
};

typedef struct {
    uint32_t part, node;
    uint64_t span_ns;
} candidate;

/* A node's part is its construct or, where it has none, its task. */
static uint32_t *number_parts(const og_stats *stats, const og_graph *graph)
{
    uint32_t *parts = og_alloc(graph->nodes.count, sizeof *parts);
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const og_node *node = &graph->nodes.items[n];
        const uint32_t row = og_row_of(stats, graph, node);
        const bool is_unnamed =
            stats->constructs.items[row].is_explicit && og_task_of(graph, node)->site == OG_NONE;
        parts[n] = is_unnamed ? (uint32_t)stats->constructs.count + node->task : row;
    }
    return parts;
}

static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    return a->span_ns != b->span_ns ? OG_COMPARE(b->span_ns, a->span_ns)
                                    : OG_COMPARE(a->part, b->part);
}

static void keep_gain(og_stats *stats, og_gain gain)
{
    OG_PUSH(stats->gains, gain);
    og_gain *gains = stats->gains.items;
    size_t at = stats->gains.count - 1;
    for (; at && gains[at - 1].gain_ns < gain.gain_ns; at--)
        gains[at] = gains[at - 1];
    gains[at] = gain;
    if (stats->gains.count > GAINS_KEPT)
        free(gains[--stats->gains.count].name);
}

/* No part gains more than it has of the critical path, so most need no try. */
static void rank_gains(og_stats *stats, const og_timing *timing, uint64_t *starts)
{
    const og_graph *graph = timing->graph;
    uint32_t *parts = number_parts(stats, graph);
    OG_ARRAY(candidate) candidates = {0};
    og_id_map known = {0};
    OG_EACH (leg, stats->path) {
        const uint32_t index =
            og_id_map_intern(&known, parts[leg->node], (uint32_t)candidates.count);
        if (index >= candidates.count)
            OG_PUSH(candidates, (candidate){parts[leg->node], leg->node, 0});
        candidates.items[index].span_ns += leg->length_ns;
    }
    OG_SORT(candidates, compare_candidates);
    for (size_t i = 0; i < OG_MIN(candidates.count, (size_t)MAX_TRIES); i++) {
        const candidate *tried = &candidates.items[i];
        if (tried->span_ns <=
            (stats->gains.count == GAINS_KEPT ? OG_LAST(stats->gains).gain_ns : 0))
            break;
        char *name =
            tried->part < stats->constructs.count
                ? og_copy(stats->constructs.items[tried->part].name)
                : og_name_of_task(graph, og_task_of(graph, &graph->nodes.items[tried->node]));
        keep_gain(stats,
                  (og_gain){name, tried->span_ns,
                            stats->span_ns - og_find_starts(timing, parts, tried->part, starts)});
    }
    og_id_map_free(&known);
    free(candidates.items);
    free(parts);
}

typedef struct {
    og_stats *stats;
    uint64_t on_one_core;
} adviser;

/* Each part fills arrays of its own: the gains, the symptoms, or one prediction. */
static void advise_part(void *data, size_t part)
{
    const adviser *self = data;
    if (part >= 2) {
        og_prediction *each = &self->stats->predictions.items[part - 2];
        each->time_ns =
            each->cores == 1 ? self->on_one_core : og_simulate(self->stats->timing, each->cores);
        each->speedup = og_ratio(self->on_one_core, each->time_ns);
        return;
    }
    uint64_t *starts = og_alloc(self->stats->timing->graph->nodes.count, sizeof *starts);
    if (part == 0) {
        rank_gains(self->stats, self->stats->timing, starts);
    } else {
        og_find_starts(self->stats->timing, NULL, 0, starts);
        og_find_symptoms(self->stats, self->stats->timing, starts);
    }
    free(starts);
}

void og_advise(og_stats *stats, const uint64_t *cores, size_t core_count)
{
    adviser self = {stats, 0};
    OG_EACH (process, stats->processes)
        self.on_one_core = OG_MAX(self.on_one_core, process->work_ns);
    for (size_t i = 0; i < core_count; i++)
        OG_PUSH(stats->predictions, (og_prediction){.cores = cores[i]});
    og_share_work(2 + core_count, MAX_THREADS, advise_part, &self);
}

/* A file may be named without its folders, and "(initial task)" without its brackets. */
static bool is_called(const char *full, const char *name)
{
    const size_t length = strlen(name);
    if (full[0] == '(' && strlen(full) == length + 2 && strncmp(full + 1, name, length) == 0)
        return true;
    return og_ends_with(full, name) &&
           (strlen(full) == length || full[strlen(full) - length - 1] == '/');
}

static bool is_construct_called(const og_graph *graph, og_task_type type, uint32_t site,
                                const char *name)
{
    char *full = og_name_of_construct(graph, type, site);
    const char *label = og_string_at(&graph->names.strings, og_site_at(&graph->names, site).label);
    const bool is_it = is_called(full, name) || (*label && strcmp(label, name) == 0);
    free(full);
    return is_it;
}

static uint64_t divided(uint64_t ns, double factor)
{
    const double result = (double)ns / factor;
    return result < 0x1p62 ? (uint64_t)result : 1ULL << 62;
}

bool og_speed_up(og_graph *graph, const char *name, double factor)
{
    bool by_type[OG_TASK_PHASE + 1];
    for (og_task_type type = 0; type <= OG_TASK_PHASE; type++)
        by_type[type] = is_construct_called(graph, type, OG_NONE, name);
    bool *by_site = og_alloc(graph->names.sites.count, sizeof *by_site);
    for (uint32_t site = 0; site < graph->names.sites.count; site++)
        by_site[site] = is_construct_called(graph, OG_TASK_EXPLICIT, site, name);
    uint64_t id = 0;
    const bool has_id =
        og_starts_with(name, "task ") && og_parse_number(name + strlen("task "), &id);

    bool *is_faster = og_alloc(graph->nodes.count, sizeof *is_faster);
    bool is_found = false;
    for (size_t n = 0; n < graph->nodes.count; n++) {
        og_node *node = &graph->nodes.items[n];
        const og_task *task = og_task_of(graph, node);
        const og_task_type type = og_is_implicit_work(graph, node) ? OG_TASK_IMPLICIT : task->type;
        is_faster[n] = by_type[type] || (has_id && task->id == id && node->kind != OG_NODE_TEAM) ||
                       (type == OG_TASK_EXPLICIT && task->site != OG_NONE && by_site[task->site]);
        is_found = is_found || is_faster[n];
        if (is_faster[n]) {
            node->work_ns = divided(node->work_ns, factor);
            node->longest_ns = divided(node->longest_ns, factor);
        }
    }
    OG_EACH (edge, graph->edges)
        if (is_faster[edge->from])
            edge->offset_ns = divided(edge->offset_ns, factor);
    free(by_site);
    free(is_faster);
    return is_found;
}
