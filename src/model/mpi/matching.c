/* Takes what follows from a match to the analysers that it concerns. */
#include "model/mpi/matching.h"

enum {
    MAKE_OUTLET = 1,
    MAKE_INLET,
    MAKE_LINK,
    MAKE_NODE,
    MAKE_JOIN_POINT,
};

/* Without a node of its own, a member arrives when the node before its call is done. */
static OG_INLINE void add_link(og_model *model, uint32_t from, uint32_t to, og_edge_kind kind)
{
    if (kind == OG_EDGE_ARRIVE && model->point_kinds.items[from] != OG_NO_NODE)
        kind = OG_EDGE_COLLECTIVE;
    OG_PUSH(model->links, (og_link){from, to, true, true, .kind = kind});
    model->has_call_links = true;
}

static OG_INLINE void carry_out(og_matching *self, const og_order *order)
{
    if (order->what == MAKE_LINK)
        add_link(self->model, order->from, order->to, order->kind);
    else if (order->what == MAKE_NODE)
        og_need_node(self->model, order->to, order->kind);
    else if (order->what == MAKE_JOIN_POINT)
        OG_PUSH(self->model->join_points, (og_join_point){order->to, order->from});
    else
        OG_PUSH(self->halves, *order);
}

static uint32_t analyser_of(const og_matching *self, og_global_point spot)
{
    return self->model->processes.items[spot.process].analyser;
}

/* Members of a collective come by analyser, so a half that they share is posted once. */
static OG_INLINE void give(og_matching *self, og_global_point concerned, og_order order)
{
    if (!self->orders) {
        carry_out(self, &order);
        return;
    }
    const uint32_t analyser = analyser_of(self, concerned);
    if (order.what != MAKE_LINK && memcmp(&self->last_orders[analyser], &order, sizeof order) == 0)
        return;
    self->last_orders[analyser] = order;
    og_exchange_put(self->orders, analyser, &order, sizeof order);
}

void og_order_link(og_matching *matching, og_global_point from, og_global_point to,
                   og_edge_kind kind, og_sharing sharing)
{
    if (!from.point || !to.point)
        return;
    if (!matching->orders || analyser_of(matching, from) == analyser_of(matching, to)) {
        give(matching, from, (og_order){from.point, to.point, .what = MAKE_LINK, .kind = kind});
        return;
    }
    og_order outlet = {from.point, to.point, analyser_of(matching, to), MAKE_OUTLET, kind,
                       sharing,    0};
    og_order inlet = {from.point, to.point, analyser_of(matching, from), MAKE_INLET, kind,
                      sharing,    0};
    if (kind == OG_EDGE_ARRIVE)
        inlet.kind = OG_EDGE_COLLECTIVE;
    if (sharing == OG_BY_SOURCE)
        outlet.to = 0;
    else if (sharing != OG_ALONE)
        inlet.from = 0;
    give(matching, from, outlet);
    give(matching, to, inlet);
    matching->crossing_links++;
}

void og_order_node(og_matching *matching, og_global_point spot, og_node_kind kind)
{
    give(matching, spot, (og_order){.to = spot.point, .what = MAKE_NODE, .kind = kind});
}

void og_order_join_point(og_matching *matching, og_global_point meeting, uint32_t call)
{
    give(matching, meeting, (og_order){call, meeting.point, .what = MAKE_JOIN_POINT});
}

void og_begin_orders(og_matching *matching)
{
    const og_analysers *analysers = matching->model->analysers;
    if (!analysers)
        return;
    matching->orders = og_alloc(1, sizeof *matching->orders);
    *matching->orders = og_exchange_new(analysers);
    matching->last_orders = og_alloc(analysers->count, sizeof *matching->last_orders);
}

void og_end_orders(og_matching *matching)
{
    if (!matching->orders)
        return;
    og_exchange_run(matching->orders, false);
    for (og_order order; og_exchange_next(matching->orders, &order, sizeof order);)
        carry_out(matching, &order);
    og_exchange_free(matching->orders);
    free(matching->orders);
    free(matching->last_orders);
    matching->orders = NULL;
}

/* The same at both ends of a wire, and unique between their two analysers. */
static uint64_t name_of_wire(const og_order *half)
{
    const uint64_t from =
        half->sharing == OG_ALONE || half->sharing == OG_BY_SOURCE ? half->from : 0;
    return from << 32 | (half->sharing == OG_BY_SOURCE ? 0 : half->to);
}

static int compare_wires(const void *left, const void *right)
{
    const og_order *a = left;
    const og_order *b = right;
    if (a->what != b->what)
        return OG_COMPARE(a->what, b->what);
    if (a->peer != b->peer)
        return OG_COMPARE(a->peer, b->peer);
    return OG_COMPARE(name_of_wire(a), name_of_wire(b));
}

uint64_t og_lay_wires(og_matching *matching)
{
    og_model *model = matching->model;
    og_ghosts *ghosts = &model->ghosts;
    const uint64_t links = og_sum(model->analysers, model->links.count + matching->crossing_links);
    OG_SORT(matching->halves, compare_wires);
    ghosts->first_point = (uint32_t)model->point_kinds.count;
    uint32_t end = 0;
    OG_EACH (half, matching->halves) {
        if (!end || compare_wires(half - 1, half) != 0) {
            end = og_add_point(model);
            OG_PUSH(ghosts->nodes, (og_ghost){half->peer, half->sharing == OG_BY_CALL});
            ghosts->outgoing_count += half->what == MAKE_OUTLET;
        }
        if (half->what == MAKE_OUTLET)
            add_link(model, half->from, end, half->kind);
        else
            add_link(model, end, half->to, half->kind);
    }
    free(matching->halves.items);
    matching->halves.items = NULL;
    og_pool_partners(model);
    return links;
}
