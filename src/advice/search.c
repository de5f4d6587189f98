#include "advice/search.h"

#include "analysis/constructs.h"
#include "analysis/simulation/simulation.h"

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
    return (og_tallies){og_alloc(key_count + 1, sizeof(og_tally)), key_count};
}

static uint32_t find_heaviest(const og_tallies *tallies)
{
    uint32_t found = 0;
    for (uint32_t key = 1; key < tallies->key_count; key++)
        if (tallies->by_key[key].ns > tallies->by_key[found].ns)
            found = key;
    return found;
}

/* Adds a fix for the heaviest key or, with `takes_all`, for all keys. It clears their tallies. */
static void add_fix(og_search *search, const og_cause *cause, const og_tallies *tallies,
                    uint32_t heaviest, bool takes_all)
{
    og_fix added = {.finding = {cause->kind, OG_NONE, .name = NULL},
                    .reweigh = cause->reweigh,
                    .is_chosen = og_alloc(tallies->key_count, sizeof(bool)),
                    .is_last_resort = cause->is_last_resort};
    og_tally sum = {.heaviest_ns = tallies->by_key[heaviest].heaviest_ns,
                    .item = tallies->by_key[heaviest].item,
                    .site = tallies->by_key[heaviest].site};
    for (uint32_t key = 0; key < tallies->key_count; key++) {
        og_tally *each = &tallies->by_key[key];
        if (key != heaviest && !(takes_all && each->ns))
            continue;
        added.is_chosen[key] = true;
        added.finding.other_places += key != heaviest;
        sum.ns += each->ns;
        sum.other_ns += each->other_ns;
        sum.count += each->count;
        *each = (og_tally){0};
    }
    added.evidence_ns = added.finding.time_ns = sum.ns;
    added.finding.count = sum.count;
    if (cause->unnamed) {
        added.finding.site = heaviest - 1;
        added.finding.name = og_name_of_site(&search->dag->names, heaviest - 1, cause->unnamed);
    }
    cause->describe(&added, search, heaviest, &sum);
    OG_PUSH(search->fixes, added);
}

void og_propose(og_search *search, const og_cause *cause, og_tallies tallies)
{
    uint32_t key = find_heaviest(&tallies);
    for (int i = 0; i < MAX_OF_A_CAUSE && tallies.by_key[key].ns >= search->min_gain_ns; i++) {
        add_fix(search, cause, &tallies, key, false);
        key = find_heaviest(&tallies);
    }
    uint64_t left = 0;
    for (uint32_t other = 0; other < tallies.key_count; other++)
        left += tallies.by_key[other].ns;
    if (cause->pools_small_ones && left >= search->min_gain_ns)
        add_fix(search, cause, &tallies, key, true);
    free(tallies.by_key);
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
