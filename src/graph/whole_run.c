#include "graph/whole_run.h"

#include "distributed/exchange.h"

enum {
    ITEMS_IN_BATCH = 1 << 16
};

void og_run_max_each(const og_dag *dag, uint64_t *keys, bool *is_own, size_t count)
{
    const uint64_t claim = OG_NONE - og_own_number(dag->shard.analysers);
    uint64_t *claims = memcpy(og_alloc(count, sizeof *claims), keys, count * sizeof *claims);
    og_run_reduce(dag, keys, count, OG_GREATEST);
    for (size_t i = 0; i < count; i++)
        claims[i] = claims[i] == keys[i] ? claim : 0;
    og_run_reduce(dag, claims, count, OG_GREATEST);
    for (size_t i = 0; i < count; i++)
        is_own[i] = claims[i] == claim;
    free(claims);
}

bool og_run_max_with(const og_dag *dag, uint64_t *key, void *detail, size_t size)
{
    bool is_own = false;
    og_run_max_each(dag, key, &is_own, 1);
    og_complete_rows(dag->shard.analysers, detail, (og_range){0, is_own}, size);
    return is_own;
}

typedef struct {
    uint32_t site, edits;
} edited_site;

void og_run_merge_edits(const og_dag *dag, og_edits *edits)
{
    OG_ARRAY(edited_site) all = {0};
    for (uint32_t key = 0; key < edits->by_site.count; key++)
        if (edits->by_site.items[key])
            OG_PUSH(all, (edited_site){key - 1, edits->by_site.items[key]});
    OG_RUN_GATHER(dag, all);
    OG_EACH (each, all)
        og_add_edit(edits, each->site, (og_edit)each->edits);
    free(all.items);
    OG_RUN_GATHER(dag, edits->addresses);
}

static void follow_path(const og_dag *dag, const og_path_visitor *visitor, void *cursor,
                        og_exchange *exchange)
{
    const uint64_t *node = cursor;
    while (og_local_id(dag, *node) != OG_NONE)
        if (!visitor->visit(visitor->data, cursor))
            return;
    og_exchange_put(exchange, (uint32_t)(*node >> 32), cursor, visitor->size);
}

void og_follow_paths(const og_dag *dag, const og_path_visitor *visitor, void *cursors, size_t count)
{
    og_exchange exchange = og_exchange_new(dag->shard.analysers);
    for (size_t i = 0; i < count; i++)
        follow_path(dag, visitor, (char *)cursors + i * visitor->size, &exchange);
    void *cursor = og_alloc(1, visitor->size);
    while (og_exchange_run(&exchange, false))
        while (og_exchange_next(&exchange, cursor, visitor->size))
            follow_path(dag, visitor, cursor, &exchange);
    free(cursor);
    og_exchange_free(&exchange);
}

/* The other shards send their text one after another, in batches, so that none needs much memory.
 */
void og_write_for_items(og_writer *out, const og_dag *dag, uint32_t count,
                        void (*put)(og_writer *out, const void *data, og_range items),
                        const void *data)
{
    const og_analysers *analysers = dag->shard.analysers;
    if (og_is_first_shard(dag))
        put(out, data, (og_range){0, count});
    og_exchange exchange = og_exchange_new(analysers);
    og_writer batch = {0};
    for (uint32_t sender = 1; sender < og_analyser_count(analysers); sender++) {
        const uint32_t end = sender == og_own_number(analysers) ? count : 0;
        for (uint32_t first = 0;; batch.count = 0) {
            const og_range items = {first, first + OG_MIN(end - first, (uint32_t)ITEMS_IN_BATCH)};
            first = items.end;
            put(&batch, data, items);
            if (batch.count)
                og_exchange_put(&exchange, 0, batch.bytes, batch.count);
            if (!og_exchange_run(&exchange, first < end))
                break;
            for (char byte; og_exchange_next(&exchange, &byte, 1);)
                og_put_bytes(out, &byte, 1);
        }
    }
    og_writer_finish(&batch);
    og_exchange_free(&exchange);
}
