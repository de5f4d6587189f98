/* MPI calls that a program may do without: small messages that could be one, and barriers. */
#include "advice/subjects.h"
#include "analysis/mpi_barriers.h"
#include "graph/mpi_waits.h"

enum {
    MIN_SMALL_CALLS = 100,
    /* So much of the work between two calls is taken for that of their loop and of the tracer. */
    LOOP_NS = 500
};

typedef struct {
    uint64_t ns;
    uint32_t node, key;
    bool starts;
} repeated_call;

static OG_INLINE repeated_call call_at(const og_search *search, const og_dag *dag, size_t index)
{
    const og_repeated_calls *all = &dag->repeated_calls;
    const uint32_t node = og_get_index(&all->node, index);
    const uint32_t site =
        og_site_in_run(dag, og_process_of(dag, node), og_get_index(&all->site, index));
    return (repeated_call){og_get(&all->ns, index), node, og_construct_of(search, site),
                           og_get(&all->starts, index)};
}

/* The graph gives a call no time. So the chosen calls get theirs, to see how much longer that makes
 * the run. */
static void claim_time_in_calls(og_fix *fix, const og_search *search)
{
    const og_dag *dag = search->dag;
    og_weights weights = og_copy_weights(search->stats->weights);
    for (size_t i = 0; i < dag->repeated_calls.ns.count; i++) {
        const repeated_call call = call_at(search, dag, i);
        if (fix->is_chosen[call.key])
            og_put_at_start(&weights, call.node, call.ns);
    }
    fix->overhead_ns = og_time_beyond_baseline(search, &weights);
}

/* Adds the time in the repeated calls of barriers, or in all the others. */
static void tally_calls(const og_search *search, const og_tallies *tallies, bool of_barriers)
{
    const og_dag *dag = search->dag;
    for (size_t i = 0; i < dag->repeated_calls.ns.count; i++) {
        const repeated_call call = call_at(search, dag, i);
        og_tally_up(tallies, call.key, call.node, (og_tally){call.ns, .count = call.starts});
    }
    for (uint32_t key = 0; key < tallies->key_count; key++) {
        og_tally *sum = &tallies->by_key[key];
        if ((sum->ns || sum->count) && og_is_mpi_barrier(&dag->names, key - 1) != of_barriers)
            *sum = (og_tally){0};
    }
}

static void close_up_calls(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    const og_dag *dag = weights->dag;
    for (size_t i = 0; i < dag->repeated_calls.ns.count; i++) {
        const repeated_call call = call_at(search, dag, i);
        const uint64_t work = og_get(&weights->work_ns, call.node);
        if (is_chosen[call.key] && work && work < OG_NEXT_TO_NO_WORK_NS)
            og_scale_node(weights, call.node, og_ratio(og_saturating_sub(work, LOOP_NS), work));
    }
}

static void describe_small_messages(og_fix *fix, const og_search *search, uint32_t key,
                                    const og_tally *sum)
{
    const og_names *names = &search->dag->names;
    og_finding *found = &fix->finding;
    found->node =
        og_node_of_call(search, og_process_of(search->dag, sum->item), key - 1, OG_WORK_BEFORE);
    found->time_ns = sum->ns / OG_MAX(sum->count, 1U);
    found->evidence =
        og_format("%s calls of %.40s each move %s bytes or less, come right after a similar call, "
                  "and take %s on average",
                  og_grouped(sum->count).text,
                  og_string_at(&names->strings, og_site_at(names, key - 1).label),
                  og_grouped(OG_SMALL_MESSAGE_BYTES).text, og_duration(found->time_ns).text);
    found->cure = "If no call needs the result of the previous call, combine them into one";
}

void og_propose_larger_messages(og_search *search)
{
    static const og_cause cause = {OG_SMALL_MESSAGES,        describe_small_messages,
                                   close_up_calls,           "(MPI calls)",
                                   .pools_small_ones = true, .complete = claim_time_in_calls};
    og_tallies tallies = og_tallies_new(og_construct_count(search));
    tally_calls(search, &tallies, false);
    tallies = og_sum_over_run(search, tallies);
    for (size_t key = 0; key < tallies.key_count; key++)
        if (tallies.by_key[key].count < MIN_SMALL_CALLS)
            tallies.by_key[key] = (og_tally){0};
    og_propose(search, &cause, tallies);
}

static void describe_barrier(og_fix *fix, const og_search *search, uint32_t key,
                             const og_tally *sum)
{
    og_finding *found = &fix->finding;
    found->node =
        og_node_of_call(search, og_process_of(search->dag, sum->item), key - 1, OG_WORK_BEFORE);
    found->evidence =
        og_format("the barrier holds back ranks that could go on, for %s in %s call%s",
                  og_duration(sum->ns).text, og_grouped(sum->count).text, og_plural(sum->count));
    found->cure = "Remove the barrier, if the messages already give the order that you need,";
    found->may_be_unsafe = true;
    og_edit_chosen(fix, search, OG_REMOVE_BARRIER);
}

static void complete_barrier(og_fix *fix, const og_search *search)
{
    og_remove_partner_barriers(&fix->edits, search->dag);
    claim_time_in_calls(fix, search);
}

void og_propose_no_barriers(og_search *search)
{
    static const og_cause cause = {OG_COSTLY_WAIT, describe_barrier, .unnamed = "(barriers)",
                                   .complete = complete_barrier};
    og_tallies tallies = og_tallies_new(og_construct_count(search));
    tally_calls(search, &tallies, true);
    tallies = og_sum_over_run(search, tallies);
    OG_EACH (row, search->baseline->ranks->calls) {
        og_tally *sum = &tallies.by_key[og_construct_of(search, row->call.site)];
        if (sum->count && search->idle_ns >= search->min_gain_ns)
            sum->ns += row->wait_ns;
    }
    og_propose(search, &cause, tallies);
}
