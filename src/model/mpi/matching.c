/* Adds the results of matches to the model of the shard that they concern. */
#include "model/mpi/matching.h"

#include "model/shards.h"

enum {
    MAKE_OUTGOING_GHOST = 1,
    MAKE_INCOMING_GHOST,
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

static OG_INLINE void apply(og_matching *self, const og_match_result *result)
{
    if (result->what == MAKE_LINK)
        add_link(self->model, result->from, result->to, result->kind);
    else if (result->what == MAKE_NODE)
        og_need_node(self->model, result->to, result->kind);
    else if (result->what == MAKE_JOIN_POINT)
        OG_PUSH(self->model->join_points, (og_join_point){result->to, result->from});
    else
        OG_PUSH(self->halves, *result);
}

static uint32_t shard_of(const og_matching *self, og_global_point at)
{
    return self->model->processes.items[at.process].shard;
}

/* The members of a collective come sorted by shard, so a result that they share is sent only
 * once. */
static OG_INLINE void send_or_apply(og_matching *self, og_global_point concerned,
                                    og_match_result result)
{
    if (!self->results) {
        apply(self, &result);
        return;
    }
    const uint32_t shard = shard_of(self, concerned);
    if (result.what != MAKE_LINK && memcmp(&self->last_results[shard], &result, sizeof result) == 0)
        return;
    self->last_results[shard] = result;
    og_exchange_put(self->results, shard, &result, sizeof result);
}

void og_match_link(og_matching *matching, og_global_point from, og_global_point to,
                   og_edge_kind kind, og_sharing sharing)
{
    if (!from.point || !to.point)
        return;
    if (!matching->results || shard_of(matching, from) == shard_of(matching, to)) {
        send_or_apply(matching, from,
                      (og_match_result){from.point, to.point, .what = MAKE_LINK, .kind = kind});
        return;
    }
    og_match_result outgoing = {
        from.point, to.point, shard_of(matching, to), MAKE_OUTGOING_GHOST, kind, sharing, 0};
    og_match_result incoming = {
        from.point, to.point, shard_of(matching, from), MAKE_INCOMING_GHOST, kind, sharing, 0};
    if (kind == OG_EDGE_ARRIVE)
        incoming.kind = OG_EDGE_COLLECTIVE;
    if (sharing == OG_SAME_SOURCE)
        outgoing.to = 0;
    else if (sharing != OG_UNSHARED)
        incoming.from = 0;
    send_or_apply(matching, from, outgoing);
    send_or_apply(matching, to, incoming);
    matching->remote_links++;
}

void og_match_node(og_matching *matching, og_global_point point, og_node_kind kind)
{
    send_or_apply(matching, point,
                  (og_match_result){.to = point.point, .what = MAKE_NODE, .kind = kind});
}

void og_match_join_point(og_matching *matching, og_global_point point, uint32_t call)
{
    send_or_apply(matching, point, (og_match_result){call, point.point, .what = MAKE_JOIN_POINT});
}

bool og_begin_forwarding(const og_matching *matching, og_exchange *forwarded)
{
    if (matching->model->analysers)
        *forwarded = og_exchange_new(matching->model->analysers);
    return matching->model->analysers;
}

void og_deliver_forwarded(og_matching *matching, og_exchange *forwarded)
{
    og_exchange_run(forwarded, false);
    matching->results = og_alloc(1, sizeof *matching->results);
    *matching->results = og_exchange_new(forwarded->analysers);
    matching->last_results = og_alloc(forwarded->analysers->count, sizeof *matching->last_results);
}

void og_send_results(og_matching *matching)
{
    if (!matching->results)
        return;
    og_exchange_run(matching->results, false);
    for (og_match_result result; og_exchange_next(matching->results, &result, sizeof result);)
        apply(matching, &result);
    og_exchange_free(matching->results);
    OG_FREE(matching->results, matching->last_results);
    matching->results = NULL;
}

/* The same at both ends of a remote edge, and unique between their two shards. */
static uint64_t name_of_edge(const og_match_result *half)
{
    const uint64_t from =
        half->sharing == OG_UNSHARED || half->sharing == OG_SAME_SOURCE ? half->from : 0;
    return from << 32 | (half->sharing == OG_SAME_SOURCE ? 0 : half->to);
}

OG_COMPARATOR(compare_halves, og_match_result, OG_ASCENDING(what), OG_ASCENDING(peer),
              OG_COMPARE(name_of_edge(a), name_of_edge(b)))

void og_add_ghost_nodes(og_matching *matching)
{
    og_model *model = matching->model;
    og_ghosts *ghosts = &model->ghosts;
    OG_SORT(matching->halves, compare_halves);
    ghosts->first_point = (uint32_t)model->point_kinds.count;
    uint32_t end = 0;
    OG_EACH (half, matching->halves) {
        if (!end || compare_halves(half - 1, half) != 0) {
            end = og_add_point(model);
            OG_PUSH(ghosts->nodes, (og_ghost){half->peer, half->sharing == OG_SAME_CALL});
            ghosts->outgoing_count += half->what == MAKE_OUTGOING_GHOST;
        }
        if (half->what == MAKE_OUTGOING_GHOST)
            add_link(model, half->from, end, half->kind);
        else
            add_link(model, end, half->to, half->kind);
    }
    free(matching->halves.items);
    matching->halves.items = NULL;
    og_pool_components(model);
}
