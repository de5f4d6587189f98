#include "explore/neighbours.h"

#include "base/containers/bitset.h"
#include "graph/edges.h"
#include "view/fold/surroundings.h"

enum {
    MAX_NAMED = 8
};

/* The page can go only to those that are selected, so only they get their number. */
static void put_set(og_json *json, const char *key, const og_bitset *members,
                    const og_view *selected)
{
    uint64_t count = 0;
    og_json_open(json, key, '{');
    og_json_open(json, "first", '[');
    for (uint32_t member = 0; member < og_node_count(&selected->dag->forest); member++) {
        if (!og_bitset_has(members, member) || ++count > MAX_NAMED)
            continue;
        char *name = og_name_of_member(selected, member);
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", name);
        if (og_node_holding(selected, member) != OG_NONE)
            og_json_number(json, "member", member);
        og_json_close(json, '}');
        free(name);
    }
    og_json_close(json, ']');
    og_json_number(json, "count", count);
    og_json_close(json, '}');
}

void og_put_neighbours_outside(og_json *json, const og_view *view, uint32_t node,
                               const og_view *selected)
{
    const uint32_t members = og_node_count(&view->dag->forest);
    const og_view_chain chain = og_view_chain_of(view);
    og_bitset *before = og_bitset_new(members);
    og_bitset *after = og_bitset_new(members);
    for (uint32_t member = 0; member < members; member++) {
        const uint32_t from = og_node_in_view(&chain, member);
        if (from != node && from != OG_NONE)
            continue;
        og_edges out = og_edges_from(view->dag, member);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const uint32_t to = og_node_in_view(&chain, edge.to);
            if (from == node && to == OG_NONE)
                og_bitset_add(after, edge.to);
            else if (from == OG_NONE && to == node)
                og_bitset_add(before, member);
        }
    }
    put_set(json, "before", before, selected);
    put_set(json, "after", after, selected);
    OG_FREE(before, after, chain.items);
}
