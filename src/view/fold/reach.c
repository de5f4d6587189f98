/* Each node of the DAG gets the set of the view's nodes that lead to it. Few of those sets differ,
 * so each is stored once and known by its number. Set 0 is empty, and set n + 1 has only node n. */
#include "view/fold/reach.h"

#include "graph/edges.h"

typedef struct {
    size_t words; /* in a set */
    OG_ARRAY(og_bitset) bits;
    og_id_map by_hash, unions;
} set_table;

static OG_INLINE const og_bitset *set_at(const set_table *sets, uint32_t number)
{
    return sets->bits.items + number * sets->words;
}

/* Numbers the last set of `bits`, which is dropped if it is not new. */
static uint32_t intern_last(set_table *sets)
{
    uint64_t hash = 0;
    for (size_t i = sets->bits.count - sets->words; i < sets->bits.count; i++)
        hash = og_hash(hash, sets->bits.items[i].word);
    const uint32_t last = (uint32_t)sets->by_hash.count;
    const uint32_t number = og_id_map_intern(&sets->by_hash, hash, last);
    if (number != last)
        sets->bits.count -= sets->words;
    return number;
}

static set_table set_table_for(uint32_t nodes)
{
    set_table sets = {.words = nodes / 64 + 1};
    for (uint32_t number = 0; number <= nodes; number++) {
        for (size_t i = 0; i < sets.words; i++)
            OG_PUSH(sets.bits, (og_bitset){0});
        if (number)
            og_bitset_add(sets.bits.items + number * sets.words, number - 1);
        intern_last(&sets);
    }
    return sets;
}

static uint32_t unite(set_table *sets, uint32_t a, uint32_t b)
{
    const uint64_t pair = (uint64_t)a << 32 | b;
    const uint32_t known = og_id_map_get(&sets->unions, pair);
    if (known != OG_NONE)
        return known;
    for (size_t i = 0; i < sets->words; i++) {
        const og_bitset word = {set_at(sets, a)[i].word | set_at(sets, b)[i].word};
        OG_PUSH(sets->bits, word);
    }
    return og_id_map_intern(&sets->unions, pair, intern_last(sets));
}

static OG_INLINE void pass_on(set_table *sets, og_column *arriving, og_edges out, uint32_t set)
{
    for (og_edge edge; og_next_edge(&out, &edge);) {
        const uint32_t so_far = (uint32_t)og_get(arriving, edge.to);
        if (so_far != set)
            og_set(arriving, edge.to, so_far ? unite(sets, so_far, set) : set);
    }
}

og_reach og_find_reach(const og_view *view)
{
    const og_dag *dag = view->dag;
    const uint32_t outside = og_view_size(view);
    const og_view_chain chain = og_view_chain_of(view);
    set_table sets = set_table_for(outside + 1);
    const og_reach reach = {og_alloc((outside + 1) * sets.words, sizeof(og_bitset)), sets.words};
    uint32_t *last_added = og_alloc(outside + 1, sizeof *last_added); /* by row */
    og_column arriving = og_column_of(og_node_count(&dag->forest), 0);
    for (size_t i = 0; i < dag->order.count; i++) {
        const uint32_t member = og_get_index(&dag->order, i);
        const uint32_t own = og_node_in_view(&chain, member);
        const uint32_t node = OG_MIN(own, outside);
        uint32_t set = (uint32_t)og_get(&arriving, member);
        /* Merged ranks have no node for their meetings, which is no reason to look outside. */
        if (own == OG_NONE && og_kind_of(&dag->forest, member) == OG_NODE_JOIN_POINT) {
            pass_on(&sets, &arriving, og_edges_from(dag, member), set);
            continue;
        }
        for (size_t word = 0; set != last_added[node] && word < sets.words; word++)
            reach.rows[node * sets.words + word].word |= set_at(&sets, set)[word].word;
        last_added[node] = set;
        if (!og_bitset_has(set_at(&sets, set), node))
            set = unite(&sets, set, node + 1);
        pass_on(&sets, &arriving, og_edges_from(dag, member), set);
    }
    og_column_free(&arriving);
    og_id_map_free(&sets.by_hash);
    og_id_map_free(&sets.unions);
    OG_FREE(sets.bits.items, last_added, chain.items);
    return reach;
}
