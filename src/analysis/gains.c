#include "analysis/gains.h"

#include "analysis/constructs.h"
#include "base/containers/heap.h"
#include "graph/shard/sweep.h"

/* Each try is a pass over the graph, so there is a limit to them. */
enum {
    GAINS_KEPT = 5,
    MAX_TRIES = 20,
    NEGLIGIBLE_SHARE = 1000 /* of the span, for one rank among many */
};

/* A node's subject is what advice would name for it: the row of its construct or, where it has
 * none, its task. Tasks are numbered after all the rows. A process that stands for its work has the
 * number of its initial task. */
static OG_INLINE uint32_t subject_of(const og_stats *stats, uint32_t node)
{
    const og_dag *dag = stats->dag;
    const uint32_t task = og_get_index(&dag->forest.task, node);
    if (dag->has_messages && og_kind_of(&dag->forest, node) != OG_NODE_DEVICE) {
        const uint32_t process = og_get_index(&dag->tasks.process, task);
        if (og_stands_for_its_work(stats, process))
            return (uint32_t)stats->constructs.count + dag->processes.items[process].initial;
    }
    const uint32_t row = og_row_of(stats, &dag->forest, node);
    if (stats->constructs.items[row].is_explicit && og_get_index(&dag->tasks.site, task) == OG_NONE)
        return (uint32_t)stats->constructs.count + task;
    return row;
}

typedef struct {
    uint64_t share_ns;
    uint64_t subject; /* a row, or else a run-wide id */
} candidate;

typedef OG_ARRAY(candidate) candidates;

/* OG_NONE for a task of another shard. */
static uint32_t own_subject(const og_stats *stats, const candidate *each)
{
    if (each->subject < stats->constructs.count)
        return (uint32_t)each->subject;
    return og_local_id(stats->dag, each->subject);
}

static char *name_of(const og_stats *stats, const candidate *each)
{
    const uint32_t subject = own_subject(stats, each);
    if (subject < stats->constructs.count)
        return og_copy(stats->constructs.items[subject].name);
    char *name = NULL;
    if (subject != OG_NONE)
        name = og_name_for_advice(stats, subject - (uint32_t)stats->constructs.count);
    return og_run_first_text(stats->dag, name);
}

/* By subject: its share of the critical path. */
static og_column find_shares(const og_stats *stats)
{
    const size_t rows = stats->constructs.count;
    og_column shares = og_column_of(rows + og_task_count(stats->dag), 0);
    uint64_t *of_rows = og_alloc(rows, sizeof *of_rows);
    for (size_t i = 0; i < stats->segment_count; i++) {
        const og_segment segment = og_segment_at(stats, i);
        const uint32_t subject = subject_of(stats, segment.node);
        if (subject < rows)
            of_rows[subject] += segment.length_ns;
        else
            og_set(&shares, subject, og_get(&shares, subject) + segment.length_ns);
    }
    og_run_reduce(stats->dag, of_rows, rows, OG_SUM);
    for (size_t row = 0; row < rows && og_is_first_shard(stats->dag); row++)
        og_set(&shares, row, of_rows[row]);
    free(of_rows);
    return shares;
}

OG_COMPARATOR(compare_candidates, candidate, OG_DESCENDING(share_ns), OG_ASCENDING(subject))

/* The subjects with the greatest shares of the critical path, greatest first. */
static candidates list_candidates(const og_stats *stats)
{
    og_column shares = find_shares(stats);
    og_heap best = {0};
    const uint64_t negligible = stats->dag->has_messages * stats->span_ns / NEGLIGIBLE_SHARE;
    for (uint32_t subject = 0; subject < shares.count; subject++) {
        const uint64_t share = og_get(&shares, subject);
        if (share <= negligible || (best.count == MAX_TRIES && share <= best.items[0].key))
            continue;
        og_heap_push(&best, (og_heap_entry){share, UINT32_MAX - subject, subject});
        if (best.count > MAX_TRIES)
            og_heap_pop(&best);
    }
    og_column_free(&shares);
    candidates found = {0};
    OG_EACH (each, best)
        OG_PUSH(found, (candidate){each->key, og_run_wide_id(stats->dag, each->value)});
    free(best.items);
    OG_RUN_GATHER(stats->dag, found);
    OG_SORT(found, compare_candidates);
    found.count = OG_MIN(found.count, (size_t)MAX_TRIES);
    return found;
}

typedef struct {
    uint64_t *times; /* by node */
    const og_stats *stats;
    og_column slack; /* by position in the order; may be empty */
    uint32_t subject;
    uint64_t share_ns, span_ns;
} trial;

/* Finds the length of the longest path from each node's start to a sink. */
static void find_tails(void *data, og_range positions)
{
    const trial *self = data;
    const og_weights *weights = self->stats->weights;
    const og_dag *dag = weights->dag;
    uint64_t *tails = self->times;
    for (size_t i = positions.end; i-- > positions.first;) {
        const uint32_t node = og_get_index(&dag->order, i);
        const uint64_t weight = og_weight_of(weights, node);
        uint64_t tail = tails[node];
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            tail = OG_MAX(tail, og_delay_of(weights, &edge, weight) + tails[edge.to]);
        tails[node] = tail;
    }
}

/* A node's slack is how much shorter than the span the longest path through it is. */
static void find_slack(trial *self)
{
    const og_stats *stats = self->stats;
    const og_sweep sweep = og_sweep_of_times(self, find_tails);
    og_sweep_backwards(stats->dag, &sweep);
    for (size_t i = 0; i < stats->dag->order.count; i++) {
        const uint32_t node = og_get_index(&stats->dag->order, i);
        og_append(&self->slack,
                  stats->span_ns - og_get(&stats->paths->start_ns, node) - self->times[node]);
    }
}

/* Finds the span if the subject took no time. The critical path loses only the subject's share, so
 * a node with more slack than that cannot matter. */
static void find_starts_without(void *data, og_range positions)
{
    trial *self = data;
    const og_stats *stats = self->stats;
    const og_dag *dag = stats->dag;
    uint64_t *starts = self->times;
    for (size_t i = positions.first; i < positions.end; i++) {
        if (og_get_sparse(&self->slack, i) > self->share_ns)
            continue;
        const uint32_t node = og_get_index(&dag->order, i);
        og_read_ahead(dag, node, 1, starts, sizeof *starts);
        const bool is_free = subject_of(stats, node) == self->subject;
        const uint64_t weight = og_weight_of(stats->weights, node);
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            uint64_t arrival = starts[node];
            if (!is_free)
                arrival += og_delay_of(stats->weights, &edge, weight);
            starts[edge.to] = OG_MAX(starts[edge.to], arrival);
        }
        /* A path ends at the end of an initial task, which does no work. */
        self->span_ns = OG_MAX(self->span_ns, starts[node]);
    }
}

static uint64_t span_without(trial *self, const candidate *tried)
{
    const og_dag *dag = self->stats->dag;
    self->subject = own_subject(self->stats, tried);
    self->share_ns = tried->share_ns;
    self->span_ns = 0;
    memset(self->times, 0, dag->order.count * sizeof *self->times);
    const og_sweep sweep = og_sweep_of_times(self, find_starts_without);
    og_sweep_forwards(dag, &sweep);
    return og_run_max(dag, self->span_ns);
}

static void keep_gain(og_gains *gains, og_gain gain)
{
    OG_PUSH(*gains, gain);
    size_t at = gains->count - 1;
    for (; at && gains->items[at - 1].gain_ns < gain.gain_ns; at--)
        gains->items[at] = gains->items[at - 1];
    gains->items[at] = gain;
    if (gains->count > GAINS_KEPT)
        free(gains->items[--gains->count].name);
}

og_gains og_rank_gains(const og_stats *stats)
{
    if (stats->dag->lacks_links)
        return (og_gains){0};
    const candidates best = list_candidates(stats);
    trial self = {og_alloc(stats->dag->order.count, sizeof(uint64_t)), .stats = stats};
    /* Finding the slack takes longer than one try, but makes further tries faster. */
    if (best.count > 1)
        find_slack(&self);
    og_gains gains = {0};
    OG_EACH (tried, best) {
        /* No subject gains more than its share, so most need no try. */
        if (gains.count == GAINS_KEPT && tried->share_ns <= OG_LAST(gains).gain_ns)
            break;
        const uint64_t gain = stats->span_ns - span_without(&self, tried);
        keep_gain(&gains, (og_gain){name_of(stats, tried), tried->share_ns, gain});
    }
    og_column_free(&self.slack);
    free(self.times);
    free(best.items);
    return gains;
}

void og_gains_free(og_gains *gains)
{
    OG_EACH (gain, *gains)
        free(gain->name);
    free(gains->items);
    *gains = (og_gains){0};
}
