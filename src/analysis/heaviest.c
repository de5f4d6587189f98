#include "analysis/heaviest.h"

#include "analysis/intervals.h"
#include "graph/whole_run.h"

enum {
    MIN_SHARE = 20 /* a function is named from one part in so many */
};

/* What a function has taken of one part of the work. */
typedef struct {
    uint64_t key, ns;
    uint32_t function;
    uint32_t samples; /* a measured time counts as enough of them */
} share;

typedef struct {
    OG_ARRAY(share) list;
    og_id_map numbers;
} shares;

static uint64_t key_of(const og_names *names, og_work_part part, uint32_t subject)
{
    return og_hash(part, part <= OG_IN_ROW ? subject : og_construct_key(names, subject));
}

static void add_share(shares *all, share added)
{
    const uint32_t number = og_id_map_number(&all->numbers, og_hash(added.key, added.function));
    if (number == all->list.count)
        OG_PUSH(all->list, (share){added.key, .function = added.function});
    share *sum = &all->list.items[number];
    sum->ns += added.ns;
    sum->samples = OG_MIN(sum->samples + added.samples, (uint32_t)OG_MIN_SAMPLES);
}

typedef struct {
    uint64_t each[6];
    size_t count;
} keys;

static void add_key(keys *all, const og_names *names, og_work_part part, uint32_t subject)
{
    const uint64_t key = key_of(names, part, subject);
    bool is_new = subject != OG_NONE;
    for (size_t i = 0; i < all->count; i++)
        is_new &= all->each[i] != key;
    if (is_new)
        all->each[all->count++] = key;
}

static keys keys_of_node(const og_stats *stats, uint32_t node)
{
    const og_dag *dag = stats->dag;
    const og_interval *interval = og_interval_around(dag, node);
    const uint32_t next = og_edges_from(dag, node).onward.to;
    keys found = {0};
    add_key(&found, &dag->names, OG_IN_RUN, 0);
    add_key(&found, &dag->names, OG_IN_ROW, og_row_of(stats, &dag->forest, node));
    add_key(&found, &dag->names, OG_IN_CONSTRUCT,
            interval ? og_site_of_region_at(dag, interval)
                     : og_task_at(dag, og_get_index(&dag->forest.task, node)).site);
    if (next != OG_NONE)
        add_key(&found, &dag->names, OG_BEFORE_CALL, og_get_index(&dag->forest.site, next));
    return found;
}

static shares share_out(const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    shares all = {0};
    keys of_node = {0};
    for (uint32_t i = 0; i < dag->samples.list.count; i++) {
        const og_stack_sample *sample = &dag->samples.list.items[i];
        if (!i || sample[-1].node != sample->node)
            of_node = keys_of_node(stats, sample->node);
        const og_enclosure around = og_enclosure_of(&dag->samples, sample->frame);
        keys own = of_node;
        add_key(&own, &dag->names, OG_IN_CONSTRUCT, around.loop);
        add_key(&own, &dag->names, OG_IN_CONSTRUCT, around.lock);
        for (size_t k = 0; k < own.count; k++)
            add_share(&all, (share){own.each[k], og_ns_of_sample(stats->weights, i),
                                    og_named_function(&dag->samples, sample->frame),
                                    sample->is_measured ? OG_MIN_SAMPLES : 1});
    }
    og_id_map_free(&all.numbers);
    OG_RUN_GATHER(dag, all.list);
    shares summed = {0};
    OG_EACH (each, all.list)
        add_share(&summed, *each);
    free(all.list.items);
    og_id_map_free(&summed.numbers);
    return summed;
}

void og_rank_function(og_heaviest *heaviest, uint32_t function, uint64_t ns)
{
    uint32_t at = heaviest->count;
    if (ns <= heaviest->ns / MIN_SHARE)
        return;
    for (; at && heaviest->function_ns[at - 1] < ns; at--) {
        if (at == OG_MAX_HEAVIEST)
            continue;
        heaviest->functions[at] = heaviest->functions[at - 1];
        heaviest->function_ns[at] = heaviest->function_ns[at - 1];
    }
    if (at == OG_MAX_HEAVIEST)
        return;
    heaviest->functions[at] = function;
    heaviest->function_ns[at] = ns;
    heaviest->count += heaviest->count < OG_MAX_HEAVIEST;
}

OG_COMPARATOR(compare_shares, share, OG_ASCENDING(key), OG_ASCENDING(function))

og_heaviest_table og_find_heaviest(const og_stats *stats)
{
    og_heaviest_table table = {0};
    if (!stats->dag->has_samples)
        return table;
    shares all = share_out(stats);
    if (!all.list.count)
        return table;
    OG_SORT(all.list, compare_shares);
    const share *const end = all.list.items + all.list.count;
    for (const share *first = all.list.items, *next = first; first < end; first = next) {
        og_heaviest found = {0};
        uint64_t samples = 0;
        for (; next < end && next->key == first->key; next++) {
            found.ns += next->ns;
            samples += next->samples;
        }
        if (samples < OG_MIN_SAMPLES)
            continue;
        for (const share *each = first; each < next; each++)
            og_rank_function(&found, each->function, each->ns);
        og_id_map_intern(&table.by_key, first->key, (uint32_t)table.list.count);
        OG_PUSH(table.list, found);
    }
    free(all.list.items);
    return table;
}

og_heaviest og_heaviest_of(const og_heaviest_table *table, const og_names *names, og_work_part part,
                           uint32_t subject)
{
    const uint32_t index = og_id_map_get(&table->by_key, key_of(names, part, subject));
    return index == OG_NONE ? (og_heaviest){0} : table->list.items[index];
}

void og_heaviest_table_free(og_heaviest_table *table)
{
    free(table->list.items);
    og_id_map_free(&table->by_key);
    *table = (og_heaviest_table){0};
}
