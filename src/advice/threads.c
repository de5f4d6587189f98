/* The causes that lie in the program's own threads and processes: uneven threads, a producer that
 * cannot keep up, and joins that come too early. */
#include "advice/search.h"
#include "analysis/constructs.h"

enum {
    LONG = 4,  /* times the mean work before the signals of a construct */
    CLOSE = 32 /* nodes */
};

/* What one thread does from its start, or a barrier, up to the next barrier or its end. */
typedef struct {
    uint64_t team; /* equal for the shares that should be equally long */
    uint64_t work_ns;
    og_range nodes;
    uint32_t key;
    uint32_t creation; /* for the creator's first share: the last thread that it creates before */
    uint64_t preempted_ns; /* which `work_ns` leaves out */
} share;

typedef OG_ARRAY(share) shares;

OG_COMPARATOR(compare_shares, share, OG_ASCENDING(team), OG_ASCENDING(nodes.first))

static uint64_t work_before_share(const og_weights *weights, const share *own)
{
    return own->creation == OG_NONE ? 0 : og_get(&weights->offset_ns, own->creation);
}

/* Cuts the nodes of `whole` at each barrier. */
static void add_shares(shares *all, const og_weights *weights, share whole)
{
    share next = whole;
    for (uint32_t node = whole.nodes.first; node < whole.nodes.end; node++) {
        next.work_ns += og_get(&weights->work_ns, node);
        next.preempted_ns += og_get_sparse(&weights->dag->preempted_ns, node);
        if (node + 1 < whole.nodes.end &&
            og_kind_of(&weights->dag->forest, node + 1) != OG_NODE_THREAD_BARRIER)
            continue;
        next.nodes.end = node + 1;
        next.work_ns = og_saturating_sub(next.work_ns, work_before_share(weights, &next));
        OG_PUSH(*all, next);
        next = (share){next.team + 1, 0, {node + 1, 0}, whole.key, OG_NONE, 0};
    }
}

/* The creator is one of the team if it passes a barrier before it joins. */
static void add_creator(shares *all, const og_weights *weights, const share *last, uint32_t end)
{
    const og_forest *forest = &weights->dag->forest;
    const uint32_t strand = og_strand_of(forest, last->nodes.first);
    const og_range nodes = {og_origin_of(forest, strand), end};
    bool has_barrier = false;
    for (uint32_t node = nodes.first + 1; node < end; node++)
        has_barrier |= og_kind_of(forest, node) == OG_NODE_THREAD_BARRIER;
    if (has_barrier)
        add_shares(all, weights, (share){last->team, 0, nodes, last->key, strand, 0});
}

/* Threads are a team if one task creates them at one construct, with no join in between. */
static shares list_shares(const og_search *search, const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    const og_forest *forest = &dag->forest;
    shares all = {0};
    share last = {0};
    uint32_t first = 0;
    for (uint32_t node = 0; node <= og_node_count(forest); node++) {
        if (node == og_node_count(forest) || og_begins_strand(forest, node) ||
            og_kind_of(forest, node) == OG_NODE_THREAD_JOIN) {
            if (last.nodes.end)
                add_creator(&all, weights, &last, node);
            last = (share){0};
            first = node;
        }
        for (og_range children = node < og_node_count(forest) ? og_children_at(&dag->children, node)
                                                              : (og_range){0};
             children.first < children.end;) {
            const uint32_t head = og_child(&dag->children, children.first++);
            const og_range nodes = og_nodes_of(forest, og_strand_of(forest, head));
            if (!og_node_kinds[og_kind_of(forest, head)].begins_task ||
                og_type_of(dag, og_get_index(&forest->task, head)) != OG_TASK_THREAD ||
                og_is_abandoned(dag, OG_MAX(nodes.end - 2, head)))
                continue;
            const uint32_t key = og_construct_at(search, dag, head);
            last = (share){og_hash(first + 1, key), 0, nodes, key, OG_NONE, 0};
            add_shares(&all, weights, last);
        }
    }
    OG_SORT(all, compare_shares);
    return all;
}

typedef struct {
    const share *first, *end;
    uint64_t mean_ns, longest_ns;
} team;

/* `found` starts zeroed. False after the last. */
static bool next_team(const shares *all, team *found)
{
    const share *first = found->end ? found->end : all->items;
    *found = (team){first, first, 0, 0};
    if (!first || first == all->items + all->count)
        return false;
    for (size_t i = (size_t)(first - all->items);
         i < all->count && all->items[i].team == first->team; i++) {
        found->mean_ns += all->items[i].work_ns;
        found->longest_ns = OG_MAX(found->longest_ns, all->items[i].work_ns);
        found->end++;
    }
    found->mean_ns /= (uint64_t)OG_MAX(found->end - first, 1);
    return true;
}

/* Threads that take their jobs from a queue end together. One of them that often lacks a core does
 * less work, and would do its share if it had one. So the threads must also differ with their
 * preempted time. */
static bool is_uneven(const team *all)
{
    uint64_t sum = 0;
    uint64_t longest = 0;
    for (const share *own = all->first; own < all->end; own++) {
        sum += own->work_ns + own->preempted_ns;
        longest = OG_MAX(longest, own->work_ns + own->preempted_ns);
    }
    return longest - sum / (uint64_t)OG_MAX(all->end - all->first, 1) >
           (all->longest_ns - all->mean_ns) / 4;
}

static uint32_t heaviest_node_of(const og_weights *weights, const share *own)
{
    uint32_t found = own->nodes.first;
    for (uint32_t node = found; node < own->nodes.end; node++)
        if (og_get(&weights->work_ns, node) > og_get(&weights->work_ns, found))
            found = node;
    return found;
}

/* Added work holds no lock, so only a share that gets shorter is scaled. */
static void set_share(og_weights *weights, const share *own, uint64_t ns)
{
    const uint32_t first = own->nodes.first;
    if (ns >= own->work_ns) {
        const uint32_t longest = heaviest_node_of(weights, own);
        og_set(&weights->work_ns, longest, og_get(&weights->work_ns, longest) + ns - own->work_ns);
        return;
    }
    const double factor = og_ratio(ns, own->work_ns);
    const uint64_t before = work_before_share(weights, own);
    if (before)
        og_set(&weights->work_ns, first,
               before +
                   og_scaled(og_saturating_sub(og_get(&weights->work_ns, first), before), factor));
    for (uint32_t node = first + (before != 0); node < own->nodes.end; node++)
        og_scale_node(weights, node, factor);
}

static void even_out(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    const shares all = list_shares(search, weights);
    for (team each = {0}; next_team(&all, &each);)
        if (is_chosen[each.first->key] && is_uneven(&each))
            for (const share *own = each.first; own < each.end; own++)
                set_share(weights, own, each.mean_ns);
    free(all.items);
}

/* The tally's item is the first share of a team, among the search's evidence. Its `other_ns` is the
 * time of the longest threads. */
static void describe_imbalance(og_fix *fix, const og_search *search, uint32_t key,
                               const og_tally *sum)
{
    (void)key;
    const shares *all = search->evidence;
    team worst = {.end = all->items + sum->item};
    next_team(all, &worst);
    const share *slowest = all->items + sum->item;
    while (slowest->work_ns != worst.longest_ns)
        slowest++;
    fix->finding.node = heaviest_node_of(&search->weights, slowest);
    og_writer text = {0};
    og_put_format(&text, "the slowest of %s threads works %s where the mean is %s",
                  og_grouped((uint64_t)(worst.end - worst.first)).text,
                  og_duration(sum->other_ns).text, og_duration(sum->other_ns - sum->ns).text);
    if (sum->count > 1)
        og_put_format(&text, ", over %s rounds", og_grouped(sum->count).text);
    fix->finding.evidence = og_take_text(&text);
    fix->finding.cure =
        "Share the work evenly, or in pieces so small that no thread is left with a long one,";
    fix->changes_threads = true;
}

void og_propose_even_threads(og_search *search)
{
    static const og_cause cause = {OG_THREAD_IMBALANCE, describe_imbalance, even_out, "(pthreads)",
                                   .pools_small_ones = true};
    if (!search->dag->has_pthreads)
        return;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    const shares all = list_shares(search, &search->weights);
    for (team each = {0}; next_team(&all, &each);)
        if (is_uneven(&each))
            og_tally_up(&tallies, each.first->key, (uint32_t)(each.first - all.items),
                        (og_tally){each.longest_ns - each.mean_ns, each.longest_ns, .count = 1});
    search->evidence = &all;
    og_propose(search, &cause, og_sum_over_run(search, tallies));
    search->evidence = NULL;
    free(all.items);
}

/* The work just before a signal, back to the last creation or wait or to the signal before. */
static uint64_t work_before_signal(const og_weights *weights, uint32_t signal)
{
    const og_dag *dag = weights->dag;
    const og_range children = og_children_at(&dag->children, signal - 1);
    uint64_t created = 0;
    if (children.first < children.end)
        created = og_get(&weights->offset_ns,
                         og_strand_of(&dag->forest, og_child(&dag->children, children.end - 1)));
    return og_saturating_sub(og_get(&weights->work_ns, signal - 1), created);
}

/* By construct: the most work before one of its signals that is taken for the making of a job. A
 * longer stretch, as between two batches of jobs, is other work. The caller frees the array. */
static uint64_t *find_job_limits(const og_search *search, const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    uint64_t *limits = og_alloc(og_construct_count(search), sizeof *limits);
    uint64_t *counts = og_alloc(og_construct_count(search), sizeof *counts);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        if (og_kind_of(&dag->forest, node) != OG_NODE_SIGNAL)
            continue;
        limits[og_construct_at(search, dag, node)] += work_before_signal(weights, node);
        counts[og_construct_at(search, dag, node)]++;
    }
    og_run_reduce(dag, limits, og_construct_count(search), OG_SUM);
    og_run_reduce(dag, counts, og_construct_count(search), OG_SUM);
    for (uint32_t key = 0; key < og_construct_count(search); key++)
        limits[key] = LONG * limits[key] / OG_MAX(counts[key], 1U);
    free(counts);
    return limits;
}

/* 0 unless the node is a signal with a job before it. */
static uint64_t job_before(const og_search *search, const og_weights *weights,
                           const uint64_t *limits, uint32_t node)
{
    const og_dag *dag = weights->dag;
    if (og_kind_of(&dag->forest, node) != OG_NODE_SIGNAL)
        return 0;
    og_edges out = og_links_from(dag, node);
    for (og_edge edge; og_next_edge(&out, &edge);)
        if (og_is_abandoned(dag, edge.to))
            return 0;
    const uint64_t ns = work_before_signal(weights, node);
    return ns <= limits[og_construct_at(search, dag, node)] ? ns : 0;
}

/* Whether the thread of the node `near` has a node like `other` close to it. */
static bool does_likewise(const og_search *search, const og_dag *dag, uint32_t near, uint32_t other)
{
    const og_forest *forest = &dag->forest;
    const uint32_t strand = og_strand_of(forest, near);
    for (uint32_t node = OG_MAX(og_head_of(forest, strand), near - OG_MIN(near, (uint32_t)CLOSE));
         node < OG_MIN(og_end_of(forest, strand), near + CLOSE); node++)
        if (og_kind_of(forest, node) == og_kind_of(forest, other) &&
            og_construct_at(search, dag, node) == og_construct_at(search, dag, other))
            return true;
    return false;
}

/* Threads of one kind that both wait and signal at the same lines take turns, as at a lock that is
 * made of a futex. */
static bool passes_turn(const og_search *search, const og_dag *dag, uint32_t signal)
{
    og_edges out = og_links_from(dag, signal);
    og_edge edge;
    if (!og_next_edge(&out, &edge))
        return false;
    const og_task from = og_task_at(dag, og_get_index(&dag->forest.task, signal));
    const og_task to = og_task_at(dag, og_get_index(&dag->forest.task, edge.to));
    return from.type == OG_TASK_THREAD && from.site != OG_NONE && from.site == to.site &&
           (does_likewise(search, dag, signal, edge.to) ||
            does_likewise(search, dag, edge.to, signal));
}

/* A job moves to the thread that takes it, and the work of a turn to after the turn. */
static void move_to_consumers(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    const og_dag *dag = weights->dag;
    uint64_t *limits = find_job_limits(search, weights);
    og_column moved = {0};
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const uint64_t ns = job_before(search, weights, limits, node);
        if (!ns || !is_chosen[og_construct_at(search, dag, node)])
            continue;
        og_set(&weights->work_ns, node - 1, og_get(&weights->work_ns, node - 1) - ns);
        if (passes_turn(search, dag, node)) {
            og_add_sparse(&moved, node, ns);
            continue;
        }
        og_edges out = og_links_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            og_add_sparse(&moved, edge.to, ns);
    }
    for (uint32_t node = 0; node < moved.count; node++)
        og_put_at_start(weights, node, og_get(&moved, node));
    og_column_free(&moved);
    free(limits);
}

/* The tally's item is a signal, and its `other_ns` is the work in turns. */
static void describe_producer(og_fix *fix, const og_search *search, uint32_t key,
                              const og_tally *sum)
{
    (void)search, (void)key;
    fix->finding.node = sum->item;
    fix->finding.evidence =
        og_format("threads wait while another thread works for %s before it signals here, %s "
                  "time%s on the critical path",
                  og_duration(sum->ns).text, og_grouped(sum->count).text, og_plural(sum->count));
    fix->finding.cure = "Hand each job over sooner, and let the consumer thread do that work,";
    if (sum->other_ns > sum->ns / 2) {
        fix->finding.kind = OG_LOCK_CONTENTION;
        fix->finding.cure =
            "The threads take turns, as at a lock: move that work to after the signal";
    }
    fix->changes_threads = true;
}

void og_propose_faster_producers(og_search *search)
{
    static const og_cause cause = {OG_SLOW_PRODUCER, describe_producer, move_to_consumers,
                                   "(signals)", .pools_small_ones = true};
    if (!search->dag->has_wakes)
        return;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    uint64_t *limits = find_job_limits(search, &search->weights);
    for (size_t i = 0; i < search->stats->segment_count; i++) {
        const uint32_t node = og_get_index(&search->stats->path, i);
        const uint64_t ns = job_before(search, &search->weights, limits, node);
        if (ns)
            og_tally_up(&tallies, og_construct_at(search, search->dag, node), node,
                        (og_tally){ns, ns * passes_turn(search, search->dag, node), .count = 1});
    }
    free(limits);
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}

/* Whether the parent starts its next child while earlier ones still run, as make -j does. */
static bool refills(const og_forest *forest, uint32_t join)
{
    const uint32_t strand = og_strand_of(forest, join);
    int64_t running = 0;
    for (uint32_t node = og_head_of(forest, strand); node < og_end_of(forest, strand); node++) {
        const og_node_kind kind = og_kind_of(forest, node);
        if (node > join && kind == OG_NODE_PROCESS_SPAWN)
            return running > 0;
        running += (kind == OG_NODE_PROCESS_SPAWN) - (kind == OG_NODE_PROCESS_JOIN);
    }
    return false;
}

/* The tally's item is the position on the critical path of the last node of what is joined. */
static void describe_join(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    const og_dag *dag = search->dag;
    const uint32_t awaited = og_get_index(&search->stats->path, sum->item);
    const uint32_t join = og_get_index(&search->stats->path, sum->item + 1);
    const og_node_kind kind = og_kind_of(&dag->forest, join);
    og_finding *found = &fix->finding;
    og_writer text = {0};
    if (kind == OG_NODE_THREAD_JOIN)
        og_put(&text, "the join of a thread holds back later work");
    else
        og_put_format(&text, "%.60s starts later work only once a child such as %.60s has ended",
                      og_text_or(og_command_of(dag, og_process_of(dag, join)), "the parent"),
                      og_text_or(og_command_of(dag, og_process_of(dag, awaited)), "this"));
    og_put_counted(&text, ", ", sum->count, "time");
    og_put(&text, " on the critical path");
    found->site = key - 1;
    found->node = join;
    found->name = og_name_of_site(&dag->names, found->site, og_node_kinds[kind].unnamed);
    found->evidence = og_take_text(&text);
    found->cure = kind == OG_NODE_THREAD_JOIN
                      ? "Keep the thread or its future, and join it at the end,"
                      : "Let the children run side by side, and wait for them at the end,";
    if (kind == OG_NODE_PROCESS_JOIN && refills(&dag->forest, join))
        found->cure = "Let more children run at a time, as a higher -j does for make,";
    found->may_be_unsafe = fix->changes_threads = true;
    og_edit_chosen(fix, search, OG_MOVE_JOIN);
}

/* A join costs no more than the time of what it waits for, nor than the work after it. */
void og_propose_later_joins(og_search *search)
{
    static const og_cause cause = {OG_COSTLY_WAIT, describe_join, .pools_small_ones = true};
    const og_stats *stats = search->stats;
    const og_forest *forest = &search->dag->forest;
    if (!search->dag->has_pthreads && !search->dag->has_child_processes)
        return;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    for (uint32_t i = 0; i < stats->segment_count; i++) {
        const uint32_t from = og_get_index(&stats->path, i);
        const uint32_t join = og_next_on_path(stats, i);
        const uint32_t strand = og_strand_of(forest, from);
        if (join == OG_NONE || og_node_kinds[og_kind_of(forest, join)].removal != OG_MOVE_JOIN ||
            strand == og_strand_of(forest, join) ||
            og_get_sparse(&search->dag->is_node_left_out, join))
            continue;
        const uint64_t end = og_get(&stats->paths->start_ns, join);
        const uint64_t awaited = end - og_get(&stats->paths->start_ns, og_head_of(forest, strand));
        og_tally_up(
            &tallies, og_construct_at(search, search->dag, join), i,
            (og_tally){OG_MIN(awaited, og_saturating_sub(stats->span_ns, end)), .count = 1});
    }
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}
