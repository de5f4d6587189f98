#include "analysis/gains.h"

#include "analysis/constructs.h"
#include "base/heap.h"

/* Each try is a pass over the graph, so there is a limit to them. */
enum {
    GAINS_KEPT = 5,
    MAX_TRIES = 20,
    NEGLIGIBLE_SHARE = 1000 /* of the span, for one rank among many */
};

/* A node's subject is its construct or, where it has none, its task. The latter come after all the
 * rows. A process that stands for its work has its initial task's number. */
static OG_INLINE uint32_t subject_of(const og_stats *stats, uint32_t node)
{
    const og_store *store = stats->store;
    const uint32_t task = og_get_index(&store->forest.task, node);
    if (store->has_messages && og_kind_of(&store->forest, node) != OG_NODE_DEVICE) {
        const uint32_t process = og_get_index(&store->tasks.process, task);
        if (og_stands_for_its_work(stats, process))
            return (uint32_t)stats->constructs.count + store->processes.items[process].initial;
    }
    const uint32_t row = og_row_of(stats, &store->forest, node);
    if (stats->constructs.items[row].is_explicit &&
        og_get_index(&store->tasks.site, task) == OG_NONE)
        return (uint32_t)stats->constructs.count + task;
    return row;
}

static char *name_of_subject(const og_stats *stats, uint32_t subject)
{
    if (subject < stats->constructs.count)
        return og_copy(stats->constructs.items[subject].name);
    return og_name_for_advice(stats, subject - (uint32_t)stats->constructs.count);
}

/* Those with the greatest shares of the critical path, the last of them first. The key is the
 * share, and the value the subject. */
static og_heap list_candidates(const og_stats *stats)
{
    og_column shares = og_column_of(stats->constructs.count + og_task_count(stats->store), 0);
    for (size_t i = 0; i < og_segment_count(stats); i++) {
        const og_segment segment = og_segment_at(stats, i);
        const uint32_t subject = subject_of(stats, segment.node);
        og_set(&shares, subject, og_get(&shares, subject) + segment.length_ns);
    }
    og_heap best = {0};
    const uint64_t negligible = stats->store->has_messages * stats->span_ns / NEGLIGIBLE_SHARE;
    for (uint32_t subject = 0; subject < shares.count; subject++) {
        const uint64_t share = og_get(&shares, subject);
        if (share <= negligible || (best.count == MAX_TRIES && share <= best.items[0].key))
            continue;
        og_heap_push(&best, (og_heap_entry){share, UINT32_MAX - subject, subject});
        if (best.count > MAX_TRIES)
            og_heap_pop(&best);
    }
    og_column_free(&shares);
    return best;
}

/* By place in the order: how much shorter than the span the longest path through the node is. */
static og_column find_slack(const og_stats *stats, uint64_t *tails)
{
    const og_store *store = stats->store;
    for (size_t i = store->order.count; i-- > 0;) {
        const uint32_t node = og_get_index(&store->order, i);
        const uint64_t weight = og_weight_of(stats->weights, node);
        uint64_t tail = 0;
        og_edges out = og_edges_from(store, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            tail = OG_MAX(tail, og_delay_of(stats->weights, &edge, weight) + tails[edge.to]);
        tails[node] = tail;
    }
    og_column slack = {0};
    for (size_t i = 0; i < store->order.count; i++) {
        const uint32_t node = og_get_index(&store->order, i);
        og_append(&slack, stats->span_ns - og_get(&stats->paths->start_ns, node) - tails[node]);
    }
    return slack;
}

/* The critical path loses only the subject's share, so no path with more slack than that matters.
 */
static uint64_t span_without(const og_stats *stats, const og_heap_entry *tried,
                             const og_column *slack, uint64_t *starts)
{
    const og_store *store = stats->store;
    uint64_t span = 0;
    memset(starts, 0, store->order.count * sizeof *starts);
    for (size_t i = 0; i < store->order.count; i++) {
        if (og_get_sparse(slack, i) > tried->key)
            continue;
        const uint32_t node = og_get_index(&store->order, i);
        const bool is_free = subject_of(stats, node) == tried->value;
        const uint64_t weight = og_weight_of(stats->weights, node);
        og_edges out = og_edges_from(store, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            uint64_t arrival = starts[node];
            if (!is_free)
                arrival += og_delay_of(stats->weights, &edge, weight);
            starts[edge.to] = OG_MAX(starts[edge.to], arrival);
        }
        /* A path ends at the end of an initial task, which does no work. */
        span = OG_MAX(span, starts[node]);
    }
    return span;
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
    if (stats->store->lacks_links)
        return (og_gains){0};
    og_heap best = list_candidates(stats);
    og_heap_entry candidates[MAX_TRIES];
    size_t count = 0;
    while (best.count)
        candidates[count++] = og_heap_pop(&best);
    free(best.items);

    uint64_t *times = og_alloc(stats->store->order.count, sizeof *times);
    og_column slack = {0};
    /* It takes longer than a try, and only makes those faster. */
    if (count > 1)
        slack = find_slack(stats, times);
    og_gains gains = {0};
    while (count) {
        const og_heap_entry *tried = &candidates[--count];
        /* None gains more than its share, so most need no try. */
        if (gains.count == GAINS_KEPT && tried->key <= OG_LAST(gains).gain_ns)
            break;
        const uint64_t gain = stats->span_ns - span_without(stats, tried, &slack, times);
        keep_gain(&gains, (og_gain){name_of_subject(stats, tried->value), tried->key, gain});
    }
    og_column_free(&slack);
    free(times);
    return gains;
}

void og_gains_free(og_gains *gains)
{
    OG_EACH (gain, *gains)
        free(gain->name);
    free(gains->items);
    *gains = (og_gains){0};
}
