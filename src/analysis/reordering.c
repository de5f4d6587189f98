/* A round is a run of receives at one line, with no collective between them, up to the next message
 * of a sender that has had its turn. A turn is one receive and all that follows it up to the next,
 * replies included. The turns of a round are taken in the order in which their messages arrive.
 *
 * A sweep meets the turns in their old order, when later messages are not known yet. So each turn
 * queues for as long as the sweep before has found, and only a round's end is exact at once. */
#include "analysis/reordering.h"

#include "graph/shard/sweep.h"

enum {
    SWEEPS = 3
};

typedef struct {
    uint64_t arrival_ns, ready_ns; /* of its message, and of the node before it */
    uint64_t length_ns, queue_ns;
    uint32_t node, sender, messages;
    uint32_t round; /* or OG_NONE */
} turn;

typedef struct {
    og_range turns;
    uint64_t rest_ns; /* the work between the end of its last turn and the node after it */
} round_of_turns;

typedef struct {
    uint64_t ns;
    uint32_t turn;
} arrival;

typedef struct {
    const og_weights *weights;
    const uint32_t *lines;
    uint64_t *starts;
    uint32_t *turn_at, *round_before; /* by node, or OG_NONE */
    uint32_t *senders;                /* by ghost */
    OG_ARRAY(turn) turns;
    OG_ARRAY(round_of_turns) rounds;
    OG_ARRAY(arrival) queue;
    uint64_t longest;
} reorderer;

OG_COMPARATOR(compare_arrivals, arrival, OG_ASCENDING(ns), OG_ASCENDING(turn))

/* Sets how long each turn queues, and returns when the last ends. */
static uint64_t serve_in_order(reorderer *self, og_range turns)
{
    uint64_t now = self->turns.items[turns.first].ready_ns;
    self->queue.count = 0;
    for (uint32_t i = turns.first; i < turns.end; i++)
        OG_PUSH(self->queue, (arrival){OG_MAX(self->turns.items[i].arrival_ns, now), i});
    OG_SORT(self->queue, compare_arrivals);
    OG_EACH (next, self->queue) {
        turn *served = &self->turns.items[next->turn];
        served->queue_ns = og_saturating_sub(now, next->ns);
        now = OG_MAX(now, next->ns) + served->length_ns;
    }
    return now;
}

static uint64_t end_of_round(reorderer *self, const round_of_turns *round)
{
    uint64_t end = serve_in_order(self, round->turns);
    /* A turn may take longer than before, if it waits for something else. */
    for (uint32_t i = round->turns.first + 1; i < round->turns.end; i++)
        end = OG_MAX(end, self->turns.items[i].ready_ns);
    return end + round->rest_ns;
}

static uint64_t start_of_turn(const reorderer *self, turn *each, uint64_t ready_ns)
{
    each->ready_ns = ready_ns;
    if (each->round == OG_NONE)
        return OG_MAX(ready_ns, each->arrival_ns);
    const turn *first = &self->turns.items[self->rounds.items[each->round].turns.first];
    return OG_MAX(first->ready_ns, each->arrival_ns) + each->queue_ns;
}

static void send_message(reorderer *self, const og_edge *edge, uint64_t ns)
{
    const og_dag *dag = self->weights->dag;
    const uint32_t first_ghost = dag->shard.first_ghost;
    const uint32_t sender = edge->from < first_ghost ? og_process_of(dag, edge->from)
                                                     : self->senders[edge->from - first_ghost];
    if (edge->to >= first_ghost)
        self->senders[edge->to - first_ghost] = sender;
    if (self->turn_at[edge->to] == OG_NONE) {
        self->starts[edge->to] = OG_MAX(self->starts[edge->to], ns);
        return;
    }
    turn *receive = &self->turns.items[self->turn_at[edge->to]];
    receive->arrival_ns = OG_MAX(receive->arrival_ns, ns);
    receive->sender = sender;
    receive->messages++;
}

static void find_starts(void *data, og_range positions)
{
    reorderer *self = data;
    const og_dag *dag = self->weights->dag;
    for (size_t i = positions.first; i < positions.end; i++) {
        const uint32_t node = og_get_index(&dag->order, i);
        uint64_t start = self->starts[node];
        if (self->round_before[node] != OG_NONE) {
            const uint64_t end = end_of_round(self, &self->rounds.items[self->round_before[node]]);
            start = OG_MAX(start, end);
        }
        if (self->turn_at[node] != OG_NONE)
            start = start_of_turn(self, &self->turns.items[self->turn_at[node]], start);
        self->starts[node] = start;
        const uint64_t weight = og_weight_of(self->weights, node);
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const uint64_t reached = start + og_delay_of(self->weights, &edge, weight);
            if (edge.kind == OG_EDGE_MESSAGE)
                send_message(self, &edge, reached);
            else
                self->starts[edge.to] = OG_MAX(self->starts[edge.to], reached);
        }
        self->longest = OG_MAX(self->longest, start + weight);
    }
}

typedef struct {
    uint64_t ns, sender;
} ghost_value;

static void load_ghost(void *data, uint32_t ghost, void *value)
{
    const reorderer *self = data;
    *(ghost_value *)value = (ghost_value){
        self->starts[ghost], self->senders[ghost - self->weights->dag->shard.first_ghost]};
}

static void unload_ghost(void *data, uint32_t ghost, const void *value)
{
    const reorderer *self = data;
    const ghost_value *got = value;
    self->starts[ghost] = got->ns;
    self->senders[ghost - self->weights->dag->shard.first_ghost] = (uint32_t)got->sender;
}

static uint64_t find_longest_path(reorderer *self)
{
    const og_dag *dag = self->weights->dag;
    memset(self->starts, 0, og_node_count(&dag->forest) * sizeof *self->starts);
    OG_EACH (each, self->turns)
        each->arrival_ns = each->messages = 0;
    self->longest = 0;
    og_sweep_forwards(
        dag, &(og_sweep){self, find_starts, sizeof(ghost_value), load_ghost, unload_ghost});
    return og_run_max(dag, self->longest);
}

static uint32_t line_at(const reorderer *self, uint32_t node)
{
    return self->lines[og_get_index(&self->weights->dag->forest.site, node) + 1];
}

static bool may_follow(const reorderer *self, const turn *before, const turn *each)
{
    const og_forest *forest = &self->weights->dag->forest;
    if (before->messages != 1 || each->messages != 1 ||
        line_at(self, before->node) != line_at(self, each->node) ||
        each->node + 1 >= og_end_of(forest, og_strand_of(forest, before->node)))
        return false;
    for (uint32_t node = before->node + 1; node < each->node; node++)
        if (og_kind_of(forest, node) == OG_NODE_COLLECTIVE)
            return false;
    return true;
}

/* Nothing marks the end of the last turn. It is taken to make the calls of the turn before, and to
 * last no longer than the others do on average. */
static void add_round(reorderer *self, og_range turns)
{
    const og_forest *forest = &self->weights->dag->forest;
    const uint32_t number = (uint32_t)self->rounds.count;
    turn *last = &self->turns.items[turns.end - 1];
    uint64_t others_ns = 0;
    for (turn *each = &self->turns.items[turns.first]; each < last; each++) {
        each->round = number;
        each->length_ns = og_saturating_sub(each[1].ready_ns, self->starts[each->node]);
        others_ns += each->length_ns;
    }
    const uint32_t period = last->node - last[-1].node;
    const uint32_t limit =
        OG_MIN(last->node + period, og_end_of(forest, og_strand_of(forest, last->node)) - 1);
    uint32_t after = last->node + 1;
    while (after < limit && self->turn_at[after] == OG_NONE &&
           og_get(&forest->site, after) == og_get(&forest->site, after - period))
        after++;
    const uint64_t all_ns = og_saturating_sub(
        self->starts[after - 1] + og_weight_of(self->weights, after - 1), self->starts[last->node]);
    last->round = self->round_before[after] = number;
    last->length_ns = OG_MIN(all_ns, others_ns / (turns.end - turns.first - 1));
    OG_PUSH(self->rounds, (round_of_turns){turns, all_ns - last->length_ns});
    serve_in_order(self, turns);
}

/* A sender has had its turn, unless its next message was sent before the one that was taken. */
static void find_rounds(reorderer *self)
{
    uint32_t *last_turns = og_alloc_none(self->weights->dag->processes.count); /* by sender */
    uint32_t first = 0;
    for (uint32_t i = 0; i <= self->turns.count && self->turns.count; i++) {
        const turn *each = &self->turns.items[i];
        bool goes_on = i > 0 && i < self->turns.count && may_follow(self, each - 1, each);
        const uint32_t earlier = goes_on ? last_turns[each->sender] : OG_NONE;
        if (earlier != OG_NONE && earlier >= first)
            goes_on = each->arrival_ns < self->turns.items[earlier].arrival_ns;
        if (!goes_on && i - first > 1)
            add_round(self, (og_range){first, i});
        if (!goes_on)
            first = i;
        if (i < self->turns.count)
            last_turns[each->sender] = i;
    }
    free(last_turns);
}

uint64_t og_gain_of_reordering(const og_weights *weights, const uint32_t *lines)
{
    const og_dag *dag = weights->dag;
    const uint32_t count = og_node_count(&dag->forest);
    reorderer self = {weights,
                      lines,
                      og_alloc(count, sizeof(uint64_t)),
                      og_alloc_none(count),
                      og_alloc_none(count),
                      .senders = og_alloc(count - dag->shard.first_ghost, sizeof(uint32_t))};
    for (uint32_t node = 0; node < dag->shard.first_ghost; node++) {
        if (og_kind_of(&dag->forest, node) != OG_NODE_RECEIVE || !line_at(&self, node))
            continue;
        self.turn_at[node] = (uint32_t)self.turns.count;
        OG_PUSH(self.turns, (turn){.node = node, .round = OG_NONE});
    }
    const uint64_t before = find_longest_path(&self);
    find_rounds(&self);
    uint64_t after = before;
    for (int i = og_run_any(dag, self.rounds.count) ? 0 : SWEEPS; i < SWEEPS; i++)
        after = find_longest_path(&self);
    OG_FREE(self.starts, self.turn_at, self.round_before, self.senders, self.turns.items,
            self.rounds.items, self.queue.items);
    return og_saturating_sub(before, after);
}
