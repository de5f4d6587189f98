/* The causes that make one task wait for another: locks, undeferred tasks, dependences and waits.
 */
#include "advice/search.h"
#include "analysis/constructs.h"
#include "analysis/intervals.h"

/* Passing a lock to a thread that sleeps may take this long. */
#define HANDOVER_NS 20000U
/* Queueing a task and starting it on another thread takes at least this long. */
#define DEFERRING_NS 500U

static void take_away_locks(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_relax_chosen(weights, search, is_chosen, OG_NEEDS_NO_LOCK);
}

/* The tally's item is an index into the holds, and its `other_ns` is the time spent waiting. */
static void describe_lock(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    (void)key;
    const og_dag *dag = search->dag;
    const og_hold *heaviest = &dag->holds.items[sum->item];
    og_finding *found = &fix->finding;
    const og_short_text held = og_duration(sum->ns - sum->other_ns);
    found->node = heaviest->node;
    found->time_ns = sum->other_ns;
    found->cure = "Move work out from under the lock, or give each thread data of its own,";
    if (heaviest->needs_no_thread) {
        found->evidence = og_format(
            "mutexinoutset lets %s tasks, with %s of work in total, run only one at a time",
            og_grouped(sum->count).text, held.text);
        found->cure = "Move work out of these tasks, or give them data of their own,";
    } else if (sum->ns == sum->other_ns) {
        found->evidence = og_format("threads wait %s for their turn here, over %s waits",
                                    og_duration(sum->other_ns).text, og_grouped(sum->count).text);
    } else {
        found->evidence =
            og_format("the lock is taken %s time%s and held for %s, and threads wait %s for it",
                      og_grouped(sum->count).text, og_plural(sum->count), held.text,
                      og_duration(sum->other_ns).text);
    }
    /* A tracer may count the taking of a free lock as a wait. */
    fix->overhead_ns = dag->usage.threads > 1 ? sum->other_ns / dag->usage.threads : 0;
    fix->claim = OG_WITH_SIMULATED_GAIN;
}

static uint64_t mean_length_of(const og_hold *hold)
{
    return hold->length_ns / OG_MAX(hold->count, 1U);
}

/* By lock: its longest hold, plus one. The caller frees it. */
static uint32_t *find_longest_holds(const og_dag *dag)
{
    uint32_t *longest = og_alloc(dag->lock_count, sizeof *longest);
    for (uint32_t i = 0; i < dag->holds.count; i++) {
        const og_hold *hold = &dag->holds.items[i];
        if (hold->lock != OG_NONE &&
            (!longest[hold->lock] ||
             mean_length_of(hold) > mean_length_of(&dag->holds.items[longest[hold->lock] - 1])))
            longest[hold->lock] = i + 1;
    }
    return longest;
}

/* The hold that has caused the wait before this one: itself, which stands for its line, unless the
 * wait is far too long for that and another line holds the lock far longer. */
static const og_hold *find_culprit(const og_dag *dag, const uint32_t *longest, const og_hold *hold)
{
    if (hold->lock == OG_NONE)
        return hold;
    const og_hold *other = &dag->holds.items[longest[hold->lock] - 1];
    const bool is_unexplained = hold->wait_ns / OG_MAX(hold->count, 1U) >
                                2 * dag->usage.threads * (mean_length_of(hold) + HANDOVER_NS);
    return is_unexplained && mean_length_of(other) > 10 * mean_length_of(hold) ? other : hold;
}

void og_propose_locks(og_search *search)
{
    static const og_cause cause = {OG_LOCK_CONTENTION, describe_lock, take_away_locks,
                                   OG_UNNAMED_LOCKS, .pools_small_ones = true};
    const og_dag *dag = search->dag;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    uint32_t *longest = find_longest_holds(dag);
    for (uint32_t i = 0; i < dag->holds.count; i++) {
        const og_hold *hold = &dag->holds.items[i];
        const og_hold *culprit = find_culprit(dag, longest, hold);
        if (og_is_relaxed(&search->weights, hold->site, OG_NEEDS_NO_LOCK) ||
            og_is_relaxed(&search->weights, culprit->site, OG_NEEDS_NO_LOCK))
            continue;
        og_tally_up(&tallies, og_construct_of(search, hold->site), i,
                    (og_tally){hold->length_ns, .count = hold->count});
        og_tally_up(&tallies, og_construct_of(search, culprit->site),
                    (uint32_t)(culprit - dag->holds.items),
                    (og_tally){hold->wait_ns, hold->wait_ns, .count = 0});
    }
    free(longest);
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}

/* An edge of the critical path. `to` is OG_NONE if it leaves the shard. */
typedef struct {
    uint32_t from, to;
} step;

static step step_at(const og_stats *stats, size_t index)
{
    return (step){og_get_index(&stats->path, index), og_next_on_path(stats, index)};
}

static uint64_t start_of(const og_search *search, uint32_t node)
{
    return og_get(&search->stats->paths->start_ns, node);
}

/* If the step is the exit of a strand: how long the path has been in that strand. Otherwise 0. */
static uint64_t time_awaited(const og_search *search, step each)
{
    const og_forest *forest = &search->dag->forest;
    const uint32_t strand = og_strand_of(forest, each.from);
    if (og_get_index(&search->dag->exit, strand) != each.to)
        return 0;
    return og_saturating_sub(start_of(search, each.to),
                             start_of(search, og_head_of(forest, strand)));
}

/* The tally's item is the first node of a task. */
static void describe_undeferred(og_fix *fix, const og_search *search, uint32_t key,
                                const og_tally *sum)
{
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->node = sum->item;
    found->name = og_name_of_construct(&search->dag->names, OG_TASK_EXPLICIT, found->site);
    found->evidence = og_format(
        "%s task%s on the critical path ran undeferred, and held up %s for %s",
        og_grouped(sum->count).text, og_plural(sum->count),
        og_one_or_many(sum->count, "its creator", "their creators"), og_duration(sum->ns).text);
    found->cure = "Check the if and final clauses, so that the tasks can be deferred,";
    fix->cost_share = og_ratio(sum->count * DEFERRING_NS, sum->ns);
    og_edit_chosen(fix, search, OG_DEFER_TASKS);
}

void og_propose_deferring(og_search *search)
{
    static const og_cause cause = {OG_UNDEFERRED_TASKS, describe_undeferred,
                                   .pools_small_ones = true};
    const og_forest *forest = &search->dag->forest;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    for (size_t i = 0; i < search->stats->segment_count; i++) {
        const step each = step_at(search->stats, i);
        if (each.to != OG_NONE && og_kind_of(forest, each.to) == OG_NODE_RESUME)
            og_tally_up(&tallies, og_construct_at(search, search->dag, each.to),
                        og_head_of(forest, og_strand_of(forest, each.from)),
                        (og_tally){time_awaited(search, each), .count = 1});
    }
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}

/* Whether the step is a dependence of a task. If so, `variable` gets its variable. */
static bool find_dependence(const og_dag *dag, step each, uint32_t *variable)
{
    if (each.to == OG_NONE || !og_node_kinds[og_kind_of(&dag->forest, each.to)].begins_task)
        return false;
    og_edges out = og_links_from(dag, each.from);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        if (edge.to == each.to && edge.kind == OG_EDGE_DEPEND) {
            *variable = og_variable_of_last(&out);
            return true;
        }
    }
    return false;
}

/* The variable of the dependence at a position on the path; 0 if there is none. */
static uint32_t variable_at(const og_search *search, uint32_t position)
{
    uint32_t variable = 0;
    find_dependence(search->dag, step_at(search->stats, position), &variable);
    return variable;
}

/* The tally's item is a position on the path. */
static void describe_chain(og_fix *fix, const og_search *search, const og_tally *sum,
                           const char *through)
{
    const og_dag *dag = search->dag;
    const step heaviest = step_at(search->stats, sum->item);
    og_finding *found = &fix->finding;
    const uint32_t variable = variable_at(search, sum->item);
    og_short_text room;
    const char *name = "";
    if (variable)
        name = og_variable_name(dag, variable, &room);
    else
        through = "";
    found->node = heaviest.to;
    found->site = og_get_index(&dag->forest.site, heaviest.to);
    found->name = og_name_of_construct(&dag->names, OG_TASK_EXPLICIT, found->site);
    found->evidence = og_format("%s task%s on the critical path, with %s of work in total, each "
                                "wait for the previous task%s%.80s",
                                og_grouped(sum->count).text, og_plural(sum->count),
                                og_duration(sum->ns).text, through, name);
    found->may_be_unsafe = true;
}

/* Private copies cannot end a true flow of data, and the simulated gain is that of no order at
 * all. */
static const char data_flow_cure[] =
    "If each task needs the previous task's result, use smaller tasks, which gives only part of "
    "the gain. Otherwise remove the dependences";

/* Whether the variable is an array: tasks also depend on other addresses at its site. A scalar has
 * another address in each process, so only the node's own process counts. */
static bool has_other_elements(const og_dag *dag, uint32_t variable, uint32_t node)
{
    const og_variable_table *table = &dag->variables;
    const uint32_t site = og_get_index(&table->site, variable - 1);
    const uint64_t address = og_get(&table->address, variable - 1);
    for (uint32_t from = 0; site != OG_NONE && from < dag->shard.first_ghost; from++) {
        og_edges out = og_links_from(dag, from);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const uint32_t other = og_variable_of_last(&out);
            if (other && og_get_index(&table->site, other - 1) == site &&
                og_get(&table->address, other - 1) != address &&
                og_process_of(dag, from) == og_process_of(dag, node))
                return true;
        }
    }
    return false;
}

static void describe_variable(og_fix *fix, const og_search *search, uint32_t key,
                              const og_tally *sum)
{
    (void)key;
    const og_dag *dag = search->dag;
    const uint32_t variable = variable_at(search, sum->item);
    const bool is_array = has_other_elements(dag, variable, step_at(search->stats, sum->item).to);
    describe_chain(fix, search, sum, is_array ? " because of elements of " : " because of ");
    fix->finding.cure = "Give each task its own copy, or use a reduction,";
    /* An address that orders just two tasks hands a result on. */
    if (is_array || sum->count == 1)
        fix->finding.cure = data_flow_cure;
    if (og_get_index(&dag->variables.site, variable - 1) == OG_NONE) {
        OG_PUSH(fix->edits.addresses, og_get(&dag->variables.address, variable - 1));
        return;
    }
    og_short_text room;
    const char *name = og_variable_name(dag, variable, &room);
    for (uint32_t site = 0; site < dag->names.sites.count; site++)
        if (strcmp(og_string_at(&dag->names.strings, dag->names.sites.items[site].label), name) ==
            0)
            og_add_edit(&fix->edits, site, OG_REMOVE_VARIABLE);
}

static void describe_dependences(og_fix *fix, const og_search *search, uint32_t key,
                                 const og_tally *sum)
{
    (void)key;
    describe_chain(fix, search, sum, " because of several variables, such as ");
    fix->finding.cure = data_flow_cure;
    og_edit_chosen(fix, search, OG_REMOVE_DEPENDENCES);
}

static uint64_t key_of_variable(const og_dag *dag, uint32_t variable)
{
    og_short_text room;
    if (og_get_index(&dag->variables.site, variable - 1) == OG_NONE)
        return og_get(&dag->variables.address, variable - 1);
    return og_hash_text(og_variable_name(dag, variable, &room), false);
}

/* The elements of an array on the heap have no name in common. They show as several addresses that
 * each order just two tasks, and are left to the finding for the construct. Returns whether any
 * other variable is left. */
static bool drop_nameless_elements(const og_tallies *by_variable)
{
    const size_t count = by_variable->key_count;
    og_indices elements = {0};
    for (uint32_t key = 0; key < count; key++)
        if (by_variable->by_key[key].count == 1 && by_variable->by_key[key].other_ns)
            OG_PUSH(elements, key);
    if (elements.count == 1)
        elements.count = 0;
    OG_EACH (key, elements)
        by_variable->by_key[*key] = (og_tally){0};
    free(elements.items);
    return elements.count < count;
}

/* Numbers the variables of the critical path, alike in all shards. */
static og_id_map number_variables(const og_search *search)
{
    /* A variable that first occurs after this many others on the path cannot be the cause. */
    const size_t max_variables = 4096;
    const og_dag *dag = search->dag;
    OG_ARRAY(uint64_t) keys = {0};
    og_id_map numbers = {0};
    for (uint32_t i = 0;
         i < search->stats->segment_count && dag->links.first.count && keys.count < max_variables;
         i++) {
        const uint32_t variable = variable_at(search, i);
        if (variable && og_id_map_number(&numbers, key_of_variable(dag, variable)) == keys.count)
            OG_PUSH(keys, key_of_variable(dag, variable));
    }
    og_id_map_free(&numbers);
    OG_RUN_GATHER(dag, keys);
    OG_EACH (key, keys)
        og_id_map_number(&numbers, *key);
    free(keys.items);
    return numbers;
}

/* A tally's `other_ns` counts the dependences on a variable without a name. */
void og_propose_dependences(og_search *search)
{
    const og_stats *stats = search->stats;
    const og_dag *dag = search->dag;
    og_id_map keys = number_variables(search);
    og_tallies by_variable = og_tallies_new(keys.count);
    const og_tallies by_construct = og_tallies_new(og_construct_count(search));
    for (uint32_t i = 0; i < stats->segment_count && dag->links.first.count; i++) {
        const step each = step_at(stats, i);
        uint32_t variable = 0;
        if (!find_dependence(dag, each, &variable))
            continue;
        og_tally one = {og_get(&stats->task_work_ns, og_get(&dag->forest.task, each.to)),
                        .count = 1};
        og_tally_up(&by_construct, og_construct_at(search, dag, each.to), i, one);
        const uint32_t key =
            variable ? og_id_map_get(&keys, key_of_variable(dag, variable)) : OG_NONE;
        if (key == OG_NONE)
            continue;
        one.other_ns = og_get_index(&dag->variables.site, variable - 1) == OG_NONE;
        og_tally_up(&by_variable, key, i, one);
    }
    by_variable = og_sum_over_run(search, by_variable);
    const bool has_variables = drop_nameless_elements(&by_variable);
    og_propose(search, &(og_cause){OG_DEPENDENCE_CHAIN, .describe = describe_variable},
               by_variable);
    og_propose(
        search,
        &(og_cause){OG_DEPENDENCE_CHAIN, describe_dependences, .is_last_resort = has_variables},
        og_sum_over_run(search, by_construct));
    og_id_map_free(&keys);
}

static void describe_wait(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    const og_node_kind kind = og_kind_of(&search->dag->forest, sum->item);
    og_finding *found = &fix->finding;
    const char *name = og_node_kinds[kind].name;
    found->cure = "Remove the wait, and use depend clauses where tasks need an order,";
    if (kind == OG_NODE_TASKGROUP_END)
        name = "taskgroup";
    if (kind == OG_NODE_BARRIER)
        found->cure = "Remove the barrier, for example with nowait,";
    found->site = key - 1;
    found->node = sum->item;
    found->name = og_name_of_site(&search->dag->names, found->site, og_node_kinds[kind].unnamed);
    found->evidence = og_format(
        "the %s holds back later work while threads are idle, %s time%s on the critical path", name,
        og_grouped(sum->count).text, og_plural(sum->count));
    found->may_be_unsafe = true;
    og_edit_chosen(fix, search, og_node_kinds[kind].removal);
}

/* A wait costs no more than the work before it, nor than the work that could overlap with that. */
static void propose_waits_of(og_search *search, og_node_kind kind)
{
    static const og_cause cause = {OG_COSTLY_WAIT, .describe = describe_wait};
    const og_dag *dag = search->dag;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    for (size_t i = 0; i < search->stats->segment_count; i++) {
        const step each = step_at(search->stats, i);
        if (each.to == OG_NONE || og_kind_of(&dag->forest, each.to) != kind ||
            og_get_sparse(&dag->is_node_left_out, each.to))
            continue;
        uint64_t after = search->stats->span_ns;
        if (kind == OG_NODE_BARRIER && og_interval_at(dag, each.to))
            after = start_of(search, each.to + 1);
        const uint64_t ns =
            OG_MIN(time_awaited(search, each), og_saturating_sub(after, start_of(search, each.to)));
        og_tally_up(&tallies, og_construct_at(search, dag, each.to), each.to,
                    (og_tally){ns, .count = 1});
    }
    og_propose(search, &cause, og_sum_over_run(search, tallies));
}

void og_propose_waits(og_search *search)
{
    for (og_node_kind kind = 0; kind < OG_NODE_KIND_COUNT; kind++)
        if (og_node_kinds[kind].removal && og_node_kinds[kind].removal != OG_MOVE_JOIN)
            propose_waits_of(search, kind);
}
