#include "advice/search.h"

#include "analysis/constructs.h"
#include "analysis/simulation/predict.h"

enum {
    MAX_OF_A_CAUSE = 3,
    PIECES_PER_THREAD = 4
};

uint64_t og_threads_of(const og_search *search, uint32_t process)
{
    if (search->baseline->cores != OG_TRACED_THREADS)
        return search->baseline->cores;
    return OG_MAX(search->dag->processes.items[process].threads, 1U);
}

og_tallies og_tallies_new(size_t key_count)
{
    return (og_tallies){og_alloc(key_count + 1, sizeof(og_tally)), key_count, NULL};
}

og_tallies og_sum_over_run(const og_search *search, og_tallies tallies)
{
    const size_t count = tallies.key_count;
    if (!og_is_shard(search->dag))
        return tallies;
    uint64_t *sums = og_alloc(3 * count, sizeof *sums);
    uint64_t *heaviest = og_alloc(count, sizeof *heaviest); /* plus one, if there is an item */
    for (size_t key = 0; key < count; key++) {
        const og_tally *own = &tallies.by_key[key];
        memcpy(sums + 3 * key, (uint64_t[]){own->ns, own->other_ns, own->count}, 3 * sizeof *sums);
        heaviest[key] = own->heaviest_ns + (own->ns || own->count);
    }
    tallies.has_item = og_alloc(count, sizeof(bool));
    og_run_reduce(search->dag, sums, 3 * count, OG_SUM);
    og_run_max_each(search->dag, heaviest, tallies.has_item, count);
    for (size_t key = 0; key < count; key++) {
        tallies.by_key[key].ns = sums[3 * key];
        tallies.by_key[key].other_ns = sums[3 * key + 1];
        tallies.by_key[key].count = sums[3 * key + 2];
    }
    OG_FREE(sums, heaviest);
    return tallies;
}

/* Gives all shards the fix that one of them has described. */
static void share_fix(og_search *search, og_fix *fix, bool has_described)
{
    const og_dag *dag = search->dag;
    og_fix own = *fix;
    og_run_max_with(dag, &(uint64_t){has_described}, fix, sizeof *fix);
    /* No pointer of another shard is of use here. */
    fix->reweigh = fix->reweigh ? own.reweigh : NULL;
    fix->is_chosen = own.is_chosen;
    fix->finding.other_sites.items = own.finding.other_sites.items;
    fix->finding.name = og_run_first_text(dag, own.finding.name);
    fix->finding.evidence = og_run_first_text(dag, own.finding.evidence);
    fix->finding.cure = og_keep_cure(
        search, og_run_first_text(dag, has_described ? og_copy(own.finding.cure) : NULL));
    fix->edits = own.edits;
    og_run_merge_edits(dag, &fix->edits);
}

typedef struct {
    uint64_t ns;
    uint32_t key, site;
    uint64_t place; /* equal for keys that differ only in their callers */
} candidate;

typedef OG_ARRAY(candidate) candidates;

OG_COMPARATOR(compare_candidates, candidate, OG_DESCENDING(ns), OG_ASCENDING(key))

/* The heaviest first. */
static candidates list_candidates(const og_search *search, const og_cause *cause,
                                  const og_tallies *tallies)
{
    candidates all = {0};
    for (uint32_t key = 0; key < tallies->key_count; key++) {
        candidate each = {tallies->by_key[key].ns, key, OG_NONE, key};
        if (!each.ns)
            continue;
        if (cause->pools_small_ones)
            each.site = cause->site_of_key ? cause->site_of_key(search, key) : key - 1;
        if (each.site != OG_NONE)
            each.place = (uint64_t)(key - each.site) << 32 | search->places[each.site + 1];
        OG_PUSH(all, each);
    }
    OG_SORT(all, compare_candidates);
    return all;
}

/* Adds a fix for `heaviest` and, up to `end`, for those at its place or with `takes_all` for all.
 * They then weigh nothing. */
static void add_fix(og_search *search, const og_cause *cause, const og_tallies *tallies,
                    candidate *heaviest, const candidate *end, bool takes_all)
{
    og_fix added = {.finding = {cause->kind, OG_NONE, .node = OG_NONE},
                    .reweigh = cause->reweigh,
                    .is_chosen = og_alloc(tallies->key_count, sizeof(bool)),
                    .is_last_resort = cause->is_last_resort};
    og_tally sum = tallies->by_key[heaviest->key];
    sum.ns = sum.other_ns = sum.count = 0;
    for (candidate *each = heaviest; each < end; each++) {
        if (!each->ns || !(takes_all || each->place == heaviest->place))
            continue;
        added.is_chosen[each->key] = true;
        if (each != heaviest)
            OG_PUSH(added.finding.other_sites, each->site);
        sum.ns += each->ns;
        sum.other_ns += tallies->by_key[each->key].other_ns;
        sum.count += tallies->by_key[each->key].count;
        each->ns = 0;
    }
    added.evidence_ns = added.finding.time_ns = sum.ns;
    added.finding.count = sum.count;
    const bool describes = !tallies->has_item || tallies->has_item[heaviest->key];
    if (describes && cause->unnamed) {
        added.finding.site = heaviest->key - 1;
        added.finding.name =
            og_name_of_site(&search->dag->names, heaviest->key - 1, cause->unnamed);
    }
    if (describes)
        cause->describe(&added, search, heaviest->key, &sum);
    if (tallies->has_item)
        share_fix(search, &added, describes);
    if (cause->complete)
        cause->complete(&added, search);
    OG_PUSH(search->fixes, added);
}

/* The heaviest key of the heaviest place; NULL if no place could gain enough. */
static candidate *find_heaviest_place(const og_search *search, const candidates *all)
{
    og_id_map firsts = {0};
    uint64_t *sums = og_alloc(all->count, sizeof *sums);
    uint32_t best = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        if (!all->items[i].ns)
            continue;
        const uint32_t first = og_id_map_intern(&firsts, all->items[i].place, i);
        sums[first] += all->items[i].ns;
        if (sums[first] > sums[best])
            best = first;
    }
    candidate *found = all->count && sums[best] >= search->min_gain_ns ? &all->items[best] : NULL;
    og_id_map_free(&firsts);
    free(sums);
    return found;
}

/* Mending one caller may gain little while the others have the same fault, as at a lock. */
static void add_fix_for_all_callers(og_search *search, const og_cause *cause,
                                    const og_tallies *tallies)
{
    const candidates all = list_candidates(search, cause, tallies);
    candidate *first = find_heaviest_place(search, &all);
    size_t count = 0;
    OG_EACH (each, all)
        count += first && each->place == first->place;
    if (count > 1 && first->ns >= search->min_gain_ns) {
        add_fix(search, cause, tallies, first, all.items + all.count, false);
        OG_LAST(search->fixes).is_last_resort = true;
        OG_LAST(search->fixes).overhead_ns = 0;
    }
    free(all.items);
}

/* Single callers come first, then the remaining callers of one place, and last all that is left. */
void og_propose(og_search *search, const og_cause *cause, og_tallies tallies)
{
    const candidates all = list_candidates(search, cause, &tallies);
    size_t count = 0;
    for (; count < OG_MIN(all.count, (size_t)MAX_OF_A_CAUSE) &&
           all.items[count].ns >= search->min_gain_ns;
         count++)
        add_fix(search, cause, &tallies, &all.items[count], &all.items[count + 1], false);
    for (candidate *each; count < MAX_OF_A_CAUSE && (each = find_heaviest_place(search, &all));
         count++)
        add_fix(search, cause, &tallies, each, all.items + all.count, false);
    uint64_t left = 0;
    candidate *heaviest = NULL;
    OG_EACH (each, all) {
        left += each->ns;
        if (!heaviest && each->ns)
            heaviest = each;
    }
    if (cause->pools_small_ones && heaviest && left >= search->min_gain_ns)
        add_fix(search, cause, &tallies, heaviest, all.items + all.count, true);
    add_fix_for_all_callers(search, cause, &tallies);
    OG_FREE(tallies.by_key, tallies.has_item, all.items);
}

void og_edit_chosen(og_fix *fix, const og_search *search, og_edit edit)
{
    for (uint32_t key = 0; key < og_construct_count(search); key++)
        if (fix->is_chosen[search->constructs[key]])
            og_add_edit(&fix->edits, key - 1, edit);
}

void og_relax_chosen(og_weights *weights, const og_search *search, const bool *is_chosen,
                     og_relaxation relaxation)
{
    for (uint32_t key = 0; key < og_construct_count(search); key++)
        if (is_chosen[search->constructs[key]])
            og_relax(weights, key - 1, relaxation);
}

const char *og_keep_cure(const og_search *search, char *cure)
{
    OG_PUSH(*search->cures, cure);
    return cure;
}

char *og_short_name(const og_search *search, uint32_t site)
{
    char *whole = og_name_of_site(&search->dag->names, site, "");
    char *name = og_copy(og_short_place(&search->dag->names, whole));
    free(whole);
    return name;
}

uint64_t og_spread(og_weights *weights, const og_search *search, uint32_t node, uint64_t ns)
{
    const uint64_t threads = og_threads_of(search, og_process_of(weights->dag, node));
    og_add_sparse(&weights->spread_ns, node, ns - ns / threads);
    weights->spread_pieces =
        (uint32_t)OG_MAX(weights->spread_pieces, PIECES_PER_THREAD * (threads - 1));
    return ns / threads;
}

char *og_name_of_task_at(const og_search *search, uint32_t node)
{
    const og_dag *dag = search->dag;
    if (og_kind_of(&dag->forest, node) == OG_NODE_TEAM)
        return og_copy(og_task_types[OG_TASK_IMPLICIT].row_name);
    return og_name_for_advice(search->stats, og_get_index(&dag->forest.task, node));
}

void og_put_at_start(og_weights *weights, uint32_t node, uint64_t ns)
{
    const og_dag *dag = weights->dag;
    og_set(&weights->work_ns, node, og_get(&weights->work_ns, node) + ns);
    for (og_range children = og_children_at(&dag->children, node); children.first < children.end;) {
        const uint32_t strand =
            og_strand_of(&dag->forest, og_child(&dag->children, children.first++));
        og_set(&weights->offset_ns, strand, og_get(&weights->offset_ns, strand) + ns);
    }
}

uint64_t og_time_beyond_baseline(const og_search *search, og_weights *weights)
{
    const og_baseline *baseline = search->baseline;
    const uint64_t time =
        og_is_as_traced(baseline) ? og_predict_time(weights, baseline->cores, NULL) : 0;
    og_weights_free(weights);
    return og_saturating_sub(time, baseline->simulated_ns);
}
