/* The moves between statements form a control-flow graph, which is treated as a compiler would: the
 * statements are sorted in reverse postorder, and then grouped into their natural loops. */
#include "base/containers/id_map.h"
#include "view/collapse/iterations.h"

typedef struct {
    uint32_t from, to;
    /* The previous move with the same source, and with the same target. */
    uint32_t earlier_out, earlier_in;
} move;

typedef struct {
    uint32_t count; /* of statements */
    OG_ARRAY(move) moves;
    uint32_t *latest_out, *latest_in; /* by statement */
    /* Each statement's position in reverse postorder, and the inverse. */
    uint32_t *positions, *by_position;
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

/* A depth-first search, which empties the lists of outgoing moves. Of two branches, the one that
 * ran first gets the lower position. */
static void sort_statements(flow_graph *self)
{
    og_indices path = {0};
    OG_PUSH(path, 0);
    self->positions[0] = 0;
    for (uint32_t left = self->count; path.count;) {
        const uint32_t statement = OG_LAST(path);
        if (self->latest_out[statement] >= self->moves.count) {
            self->positions[statement] = --left;
            self->by_position[left] = statement;
            path.count--;
            continue;
        }
        const move next = self->moves.items[self->latest_out[statement]];
        self->latest_out[statement] = next.earlier_out;
        if (self->positions[next.to] == OG_NONE) {
            self->positions[next.to] = 0; /* marks it as visited, until the search leaves it */
            OG_PUSH(path, next.to);
        }
    }
    free(path.items);
}

static void push_sources(const flow_graph *self, uint32_t position, og_indices *pending)
{
    for (uint32_t i = self->latest_in[self->by_position[position]]; i < self->moves.count;
         i = self->moves.items[i].earlier_in)
        OG_PUSH(*pending, self->positions[self->moves.items[i].from]);
}

/* By position: the header of the innermost loop around the statement, or 0 if there is none. A loop
 * does not count as being around its own header. */
static uint32_t *find_headers(const flow_graph *self)
{
    uint32_t *headers = og_alloc(self->count, sizeof *headers);
    uint32_t *outermost = og_alloc_none(self->count);
    og_indices pending = {0};
    for (uint32_t header = self->count; header-- > 1;) {
        push_sources(self, header, &pending);
        while (pending.count) {
            const uint32_t position = og_first_original(outermost, pending.items[--pending.count]);
            if (position <= header)
                continue;
            headers[position] = outermost[position] = header;
            push_sources(self, position, &pending);
        }
    }
    OG_FREE(outermost, pending.items);
    return headers;
}

/* By position: the statement's number in a preorder walk of the tree of loops. */
static uint32_t *gather_loops(const uint32_t *headers, uint32_t count)
{
    /* By header: the other statements in its loop, and how many of them have a number so far. */
    uint32_t *inside = og_alloc(count, sizeof *inside);
    uint32_t *numbered = og_alloc(count, sizeof *numbered);
    for (uint32_t position = count; position-- > 1;)
        inside[headers[position]] += 1 + inside[position];
    uint32_t *numbers = og_alloc(count, sizeof *numbers);
    for (uint32_t position = 1; position < count; position++) {
        numbers[position] = numbers[headers[position]] + 1 + numbered[headers[position]];
        numbered[headers[position]] += 1 + inside[position];
    }
    OG_FREE(inside, numbered);
    return numbers;
}

uint32_t *og_order_statements(const og_control_flow *flow)
{
    const uint32_t count = flow->statement_count;
    flow_graph self = {count, .latest_out = og_alloc_none(count), .latest_in = og_alloc_none(count),
                       .positions = og_alloc_none(count),
                       .by_position = og_alloc(count, sizeof(uint32_t))};
    list_moves(&self, flow);
    sort_statements(&self);
    uint32_t *headers = find_headers(&self);
    uint32_t *numbers = gather_loops(headers, count);
    uint32_t *statement_of = og_alloc(flow->step_count, sizeof *statement_of);
    for (uint32_t i = 0; i < flow->step_count; i++)
        statement_of[i] = numbers[self.positions[flow->statement_of[i]]];
    OG_FREE(headers, numbers, self.moves.items, self.latest_out, self.latest_in, self.positions,
            self.by_position);
    return statement_of;
}
