#include "analysis/script.h"

#include "analysis/critical_path.h"

typedef struct {
    const og_weights *weights;
    og_script script;
    og_column in_degrees, places; /* by node */
} scriptwriter;

static OG_INLINE void put(scriptwriter *self, uint64_t number)
{
    og_bytes *bytes = &self->script.bytes;
    const uint8_t *end = og_put_varint(og_bytes_end(bytes, OG_MAX_VARINT_BYTES), number);
    bytes->count = (size_t)(end - bytes->items);
}

static OG_INLINE void put_successor(scriptwriter *self, uint32_t node)
{
    put(self, self->script.bytes.count - og_get(&self->places, node));
}

static void put_messages(scriptwriter *self, uint32_t node)
{
    og_edges out = og_links_from(self->weights->store, node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        if (og_edge_kinds[edge.kind].leaves_at_start) {
            put(self, 1);
            put_successor(self, edge.to);
        }
    }
}

static OG_INLINE void put_edges(scriptwriter *self, uint32_t node, uint64_t weight)
{
    og_edges out = og_edges_from(self->weights->store, node);
    const uint32_t onward = og_take_onward(&out);
    if (self->weights->store->has_messages)
        put_messages(self, node);
    og_edge edge;
    bool has_edge = og_next_edge(&out, &edge);
    /* Children come in the order of their offsets. */
    for (; has_edge; has_edge = og_next_edge(&out, &edge)) {
        const uint64_t delay = og_delay_of(self->weights, &edge, weight);
        if (delay >= weight || edge.kind != OG_EDGE_SPAWN)
            break;
        put(self, delay + 1);
        put_successor(self, edge.to);
    }
    put(self, 0);
    if (onward != OG_NONE)
        put_successor(self, onward);
    for (; has_edge; has_edge = og_next_edge(&out, &edge))
        if (!og_edge_kinds[edge.kind].leaves_at_start)
            put_successor(self, edge.to);
    put(self, 0);
}

/* Where the node's one edge leads, if it is the onward one; else OG_NONE. */
static OG_INLINE uint32_t only_successor(const og_store *store, uint32_t node)
{
    const og_edges out = og_edges_from(store, node);
    if (out.children.first < out.children.end || out.links.first < out.links.end)
        return OG_NONE;
    return out.onward.to;
}

/* A task's end that merely passes from one node to another changes no schedule, and is left out. */
static OG_INLINE bool leave_out(scriptwriter *self, uint32_t node)
{
    const og_store *store = self->weights->store;
    if (og_kind_of(&store->forest, node) != OG_NODE_TASK_END || og_weight_of(self->weights, node) ||
        og_get(&self->in_degrees, node) != 1 || only_successor(store, node - 1) != node)
        return false;
    const uint32_t join = only_successor(store, node);
    if (join != OG_NONE)
        og_set(&self->places, node, og_get(&self->places, join));
    return join != OG_NONE;
}

static OG_INLINE void put_node(scriptwriter *self, uint32_t node)
{
    const og_store *store = self->weights->store;
    const bool is_team = og_kind_of(&store->forest, node) == OG_NODE_TEAM;
    const uint64_t weight = og_weight_of(self->weights, node);
    uint64_t in_degree = OG_MAX(og_get(&self->in_degrees, node), 1U);
    if (is_team)
        in_degree = OG_TEAM_IN_SCRIPT;
    og_set(&self->places, node, self->script.bytes.count);
    if (!og_get(&self->in_degrees, node))
        OG_PUSH(self->script.sources, self->script.bytes.count);
    if (self->script.names_pools && og_kind_of(&store->forest, node) == OG_NODE_MEETING)
        put(self, OG_POOL_OF_MEETINGS);
    else if (self->script.names_pools)
        put(self, og_process_of(store, node) + 1ULL);
    put(self, in_degree);
    if (in_degree != 1)
        put(self, self->script.counters++);
    put(self, weight);
    if (is_team) {
        put(self, og_get(&store->forest.threads, node));
        put(self, og_get(&self->weights->work_ns, node));
    }
    put_edges(self, node, weight);
}

/* The nodes of a process lie side by side. */
static uint64_t find_max_process_work(const og_weights *weights)
{
    const og_store *store = weights->store;
    const og_range roots = og_roots_of(store);
    uint32_t node = og_node_count(&store->forest);
    uint32_t process = OG_NONE;
    uint64_t work = 0;
    uint64_t max = 0;
    for (uint32_t place = roots.end; place-- > roots.first;) {
        const uint32_t root = og_child(&store->children, place);
        if (og_process_of(store, root) != process)
            work = 0;
        process = og_process_of(store, root);
        while (node > root)
            work += og_get(&weights->work_ns, --node);
        max = OG_MAX(max, work);
    }
    return max;
}

og_script og_script_of(const og_weights *weights)
{
    const og_column *order = &weights->store->order;
    scriptwriter self = {weights, .places = og_column_of(order->count, 0)};
    self.script.names_pools = weights->store->processes.count > 1 || weights->store->has_messages;
    self.in_degrees = og_pack_indices(og_count_in_degrees(weights->store), order->count);
    for (size_t i = order->count; i-- > 0;) {
        const uint32_t node = og_get_index(order, i);
        if (!leave_out(&self, node))
            put_node(&self, node);
    }
    self.script.max_process_work_ns = find_max_process_work(weights);
    og_column_free(&self.in_degrees);
    og_column_free(&self.places);
    return self.script;
}

void og_script_free(og_script *script)
{
    free(script->bytes.items);
    free(script->sources.items);
}
