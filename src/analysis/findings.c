/* The usual reasons why more cores do not help. */
#include "analysis/advice.h"
#include "analysis/constructs.h"
#include "base/bitset.h"

enum {
    SHORT_TASK_NS = 10000,
    MIN_SHORT_TASKS = 100,
    MIN_IN_CREATION_LOOP = 16,
    SMALL_SHARE = 10, /* a tenth: of the span, to be worth a word; of a stretch, to be overlapped */
    MAX_OF_A_KIND = 2,
    /* A long critical path is examined in so many windows, which bounds the memory for that. */
    WINDOWS = 6,
    MIN_WINDOW = 1 << 20,
};

typedef struct {
    uint64_t count, ns;
    uint32_t task; /* OG_NONE if there are several */
} tally;

typedef struct {
    const og_stats *stats;
    tally *tallies[OG_FINDING_KIND_COUNT]; /* by row */
    og_findings findings;
} finder;

static void note(const finder *self, og_finding_kind kind, uint32_t node, uint64_t count,
                 uint64_t ns)
{
    const og_forest *forest = &self->stats->store->forest;
    const uint32_t task = og_get_index(&forest->task, node);
    tally *sum = &self->tallies[kind][og_row_of(self->stats, forest, node)];
    if (og_kind_of(forest, node) == OG_NODE_TEAM || (sum->count && sum->task != task))
        sum->task = OG_NONE;
    else
        sum->task = task;
    sum->count += count;
    sum->ns += ns;
}

/* The work that runs beside a segment, when there are cores for all, is `partial` and the segment's
 * length times the sum of the changes so far. */
typedef struct {
    uint64_t start_ns;
    double partial, change;
} overlap;

/* Some segments in a row. */
typedef struct {
    overlap *overlaps;
    size_t count;
    uint64_t end_ns; /* where the next window starts */
    bool is_last;
} window;

/* The last segment that starts at or before `time`, by galloping from one that is likely near. */
static OG_INLINE size_t find_segment(const window *in, uint64_t time, size_t near)
{
    size_t low = near;
    size_t high = near + 1;
    for (size_t step = 1; in->overlaps[low].start_ns > time; step *= 2) {
        high = low;
        low -= OG_MIN(low, step);
    }
    for (size_t step = 1; high < in->count && in->overlaps[high].start_ns <= time; step *= 2) {
        low = high;
        high = OG_MIN(high + step, in->count);
    }
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (in->overlaps[middle].start_ns <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static OG_INLINE void change_width(const window *in, uint64_t time, double change, size_t *near)
{
    if (time < in->overlaps[0].start_ns || (time >= in->end_ns && !in->is_last))
        return;
    *near = find_segment(in, time, *near);
    overlap *found = &in->overlaps[*near];
    found->change += change;
    found->partial -= change * (double)(time - found->start_ns);
}

static void find_overlaps(const og_stats *stats, const window *in)
{
    const og_store *store = stats->store;
    /* Nodes of one kind follow each other in time more closely than all do. */
    size_t near[OG_NODE_KIND_COUNT][2] = {{0}};
    for (uint32_t node = 0; node < og_node_count(&store->forest); node++) {
        const uint64_t weight = og_weight_of(stats->weights, node);
        if (!weight || !og_is_partner(store, node, stats->longest_process))
            continue;
        const og_node_kind kind = og_kind_of(&store->forest, node);
        const uint64_t start = og_get(&stats->paths->start_ns, node);
        double width = 1;
        if (kind == OG_NODE_TEAM)
            width = og_ratio(og_get(&stats->weights->work_ns, node), weight);
        change_width(in, start, width, &near[kind][0]);
        change_width(in, start + weight, -width, &near[kind][1]);
    }
}

static void examine_segment(const finder *self, const og_segment *segment, double work_during)
{
    uint64_t children = 0;
    uint64_t first_offset = segment->length_ns;
    og_edges out = og_edges_from(self->stats->store, segment->node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        const uint64_t offset = og_delay_of(self->stats->weights, &edge, 0);
        if (edge.kind == OG_EDGE_SPAWN && offset <= segment->length_ns) {
            children++;
            first_offset = OG_MIN(first_offset, offset);
        }
    }
    uint64_t creating = 0;
    if (children >= MIN_IN_CREATION_LOOP)
        creating = segment->length_ns - first_offset;
    if (creating)
        note(self, OG_CREATION_LOOP, segment->node, children, creating);
    if (segment->length_ns > creating &&
        work_during < (double)segment->length_ns * (1 + 1.0 / SMALL_SHARE))
        note(self, OG_SERIAL_STRETCH, segment->node, 1, segment->length_ns - creating);
}

static void examine_path(const finder *self)
{
    const og_stats *stats = self->stats;
    const size_t total = og_segment_count(stats);
    const size_t size = OG_MIN(total, OG_MAX(total / WINDOWS + 1, (size_t)MIN_WINDOW));
    window in = {og_alloc(size, sizeof(overlap)), .count = 0};
    double width = 0;
    for (size_t first = 0; first < total; first += size) {
        in.count = OG_MIN(size, total - first);
        in.is_last = first + in.count == total;
        for (size_t i = 0; i < in.count; i++) {
            const og_segment segment = og_segment_at(stats, first + i);
            in.overlaps[i] = (overlap){segment.start_ns, 0, 0};
            in.end_ns = segment.start_ns + segment.length_ns;
        }
        find_overlaps(stats, &in);
        for (size_t i = 0; i < in.count; i++) {
            const og_segment segment = og_segment_at(stats, first + i);
            width += in.overlaps[i].change;
            examine_segment(self, &segment,
                            in.overlaps[i].partial + width * (double)segment.length_ns);
        }
    }
    free(in.overlaps);
}

/* For each critical node: when the last of the other edges arrives, and whether any is a join. */
static void find_runners_up(const og_stats *stats, og_column *arrivals, og_bitset *joins_others)
{
    const og_store *store = stats->store;
    for (uint32_t node = 0; node < og_node_count(&store->forest); node++) {
        og_edges out = og_edges_from(store, node);
        og_skip_children(&out);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            if (!og_is_critical(stats->paths, edge.to) || og_is_critical_edge(stats->paths, &edge))
                continue;
            const uint64_t arrival =
                og_get(&stats->paths->start_ns, node) +
                og_delay_of(stats->weights, &edge, og_weight_of(stats->weights, node));
            og_set(arrivals, edge.to, OG_MAX(og_get(arrivals, edge.to), arrival));
            if (edge.kind == OG_EDGE_JOIN)
                og_bitset_add(joins_others, edge.to);
        }
    }
}

/* A task holds up a wait from when the next to last has arrived, for no longer than it works. */
static void find_stragglers(const finder *self)
{
    const og_stats *stats = self->stats;
    const og_store *store = stats->store;
    const uint32_t count = og_node_count(&store->forest);
    if (og_task_count(store) <= store->processes.count)
        return;
    og_column runners_up = og_column_of(count, 0);
    og_bitset *joins_others = og_bitset_new(count);
    find_runners_up(stats, &runners_up, joins_others);
    for (uint32_t wait = 0; wait < count; wait++) {
        if (!og_bitset_has(joins_others, wait))
            continue;
        const uint32_t last = og_get_index(&stats->paths->reached_from, wait);
        const og_edge onward = og_edges_from(store, last).onward;
        if (onward.kind != OG_EDGE_JOIN || onward.to != wait ||
            !og_is_partner(store, last, stats->longest_process))
            continue;
        const uint64_t own = og_get(&stats->task_work_ns, og_get(&store->forest.task, last));
        const uint64_t lead = og_get(&stats->paths->start_ns, wait) - og_get(&runners_up, wait);
        const uint64_t delay = OG_MIN(lead, own);
        if (delay > own / SMALL_SHARE)
            note(self, OG_STRAGGLER, last, 1, delay);
    }
    og_column_free(&runners_up);
    free(joins_others);
}

static void list_largest(finder *self, og_finding_kind kind)
{
    const og_stats *stats = self->stats;
    tally *tallies = self->tallies[kind];
    for (int listed = 0; listed < MAX_OF_A_KIND; listed++) {
        size_t row = 0;
        for (size_t other = 1; other < stats->constructs.count; other++)
            if (tallies[other].ns > tallies[row].ns)
                row = other;
        tally *sum = &tallies[row];
        if (sum->ns <= stats->span_ns / SMALL_SHARE)
            return;
        og_finding found = {kind, NULL, sum->count, sum->ns};
        if (sum->task == OG_NONE)
            found.name = og_copy(stats->constructs.items[row].name);
        else
            found.name = og_name_for_advice(stats, sum->task);
        OG_PUSH(self->findings, found);
        sum->ns = 0;
    }
}

og_findings og_list_findings(const og_stats *stats)
{
    finder self = {.stats = stats};
    for (og_finding_kind kind = 0; kind < OG_FINDING_KIND_COUNT; kind++)
        self.tallies[kind] = og_alloc(stats->constructs.count, sizeof(tally));
    OG_EACH (row, stats->constructs)
        if (row->is_explicit && row->count >= MIN_SHORT_TASKS && row->median_ns < SHORT_TASK_NS &&
            self.findings.count < MAX_OF_A_KIND)
            OG_PUSH(self.findings,
                    (og_finding){OG_SHORT_TASKS, og_copy(row->name), row->count, row->median_ns});
    if (!stats->store->lacks_links) {
        examine_path(&self);
        find_stragglers(&self);
    }
    for (og_finding_kind kind = 0; kind < OG_FINDING_KIND_COUNT; kind++) {
        list_largest(&self, kind);
        free(self.tallies[kind]);
    }
    return self.findings;
}
