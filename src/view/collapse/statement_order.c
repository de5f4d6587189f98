/* The moves between statements are a control-flow graph, and are treated as a compiler would:
 * statements are sorted in reverse postorder, and then gathered into their natural loops. */
#include "view/collapse/statement_order.h"

#include "base/containers/id_map.h"

typedef struct {
    uint32_t from, to;
    uint32_t earlier_out, earlier_in; /* the moves with the same source, and the same target */
} move;

typedef struct {
    uint32_t count; /* of statements */
    OG_ARRAY(move) moves;
    uint32_t *latest_out, *latest_in; /* by statement */
    uint32_t *ranks, *by_rank;        /* in reverse postorder */
} flow_graph;

static void list_moves(flow_graph *self, const og_control_flow *flow)
{
    og_id_map known = {0};
    for (uint32_t i = 1; i < flow->step_count; i++) {
        const uint32_t from = flow->statement_of[i - 1];
        const uint32_t to = flow->statement_of[i];
        if (!og_id_map_add(&known, (uint64_t)from << 32 | to))
            continue;
        OG_PUSH(self->moves, (move){from, to, self->latest_out[from], self->latest_in[to]});
        self->latest_out[from] = self->latest_in[to] = (uint32_t)self->moves.count - 1;
    }
    og_id_map_free(&known);
}

/* Uses up the lists of moves out. Of two alternatives, the one that came first gets the lower rank.
 */
static void rank_statements(flow_graph *self)
{
    og_indices path = {0};
    OG_PUSH(path, 0);
    self->ranks[0] = 0;
    for (uint32_t left = self->count; path.count;) {
        const uint32_t statement = OG_LAST(path);
        if (self->latest_out[statement] >= self->moves.count) {
            self->ranks[statement] = --left;
            self->by_rank[left] = statement;
            path.count--;
            continue;
        }
        const move next = self->moves.items[self->latest_out[statement]];
        self->latest_out[statement] = next.earlier_out;
        if (self->ranks[next.to] == OG_NONE) {
            self->ranks[next.to] = 0; /* until it is left */
            OG_PUSH(path, next.to);
        }
    }
    free(path.items);
}

static void push_sources(const flow_graph *self, uint32_t rank, og_indices *pending)
{
    for (uint32_t i = self->latest_in[self->by_rank[rank]]; i < self->moves.count;
         i = self->moves.items[i].earlier_in)
        OG_PUSH(*pending, self->ranks[self->moves.items[i].from]);
}

/* By rank: the first of the innermost loop around it that it does not begin itself, or else 0. */
static uint32_t *find_headers(const flow_graph *self)
{
    uint32_t *headers = og_alloc(self->count, sizeof *headers);
    uint32_t *outermost = og_alloc_none(self->count);
    og_indices pending = {0};
    for (uint32_t header = self->count; header-- > 1;) {
        push_sources(self, header, &pending);
        while (pending.count) {
            const uint32_t rank = og_first_original(outermost, pending.items[--pending.count]);
            if (rank <= header)
                continue;
            headers[rank] = outermost[rank] = header;
            push_sources(self, rank, &pending);
        }
    }
    free(outermost);
    free(pending.items);
    return headers;
}

/* By rank: its number in the preorder of the tree of loops. */
static uint32_t *gather_loops(const uint32_t *headers, uint32_t count)
{
    uint32_t *inside = og_alloc(count, sizeof *inside); /* statements, in the loop that it begins */
    for (uint32_t rank = count; rank-- > 1;)
        inside[headers[rank]] += 1 + inside[rank];
    uint32_t *numbers = og_alloc(count, sizeof *numbers);
    uint32_t *numbered = og_alloc(count, sizeof *numbered); /* of those inside */
    for (uint32_t rank = 1; rank < count; rank++) {
        numbers[rank] = numbers[headers[rank]] + 1 + numbered[headers[rank]];
        numbered[headers[rank]] += 1 + inside[rank];
    }
    free(inside);
    free(numbered);
    return numbers;
}

uint32_t *og_order_statements(const og_control_flow *flow)
{
    const uint32_t count = flow->statement_count;
    flow_graph self = {count, .latest_out = og_alloc_none(count), .latest_in = og_alloc_none(count),
                       .ranks = og_alloc_none(count), .by_rank = og_alloc(count, sizeof(uint32_t))};
    list_moves(&self, flow);
    rank_statements(&self);
    uint32_t *headers = find_headers(&self);
    uint32_t *numbers = gather_loops(headers, count);
    uint32_t *statement_of = og_alloc(flow->step_count, sizeof *statement_of);
    for (uint32_t i = 0; i < flow->step_count; i++)
        statement_of[i] = numbers[self.ranks[flow->statement_of[i]]];
    free(headers);
    free(numbers);
    free(self.moves.items);
    free(self.latest_out);
    free(self.latest_in);
    free(self.ranks);
    free(self.by_rank);
    return statement_of;
}
