/* Receives that wait for one message while another, which the same line takes later, is there. */
#include "advice/subjects.h"
#include "analysis/constructs.h"
#include "analysis/reordering.h"

/* This supposes too much, so the fix has a limit. It keeps other findings from the same gain. */
static void never_wait(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_relax_chosen(weights, search, is_chosen, OG_NEEDS_NO_SENDER);
}

static uint64_t gain_of_reordering(const og_search *search, const bool *is_chosen)
{
    uint32_t *lines = og_alloc(og_construct_count(search), sizeof *lines);
    for (uint32_t key = 0; key < og_construct_count(search); key++)
        if (is_chosen[search->constructs[key]])
            lines[key] = search->constructs[key] + 1;
    const uint64_t gain = og_gain_of_reordering(&search->weights, lines);
    free(lines);
    return gain;
}

/* The tally's item is an index into the ranks' calls. */
static void describe(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    (void)key;
    const og_call_waits *waits = &search->baseline->ranks->calls.items[sum->item];
    const og_cited_wait *longest = &waits->longest_out_of_order;
    const og_names *names = &search->dag->names;
    og_finding *found = &fix->finding;
    char *waiter = og_name_of_process(search->dag, longest->process);
    char *late = og_name_of_process(search->dag, longest->for_process);
    found->evidence =
        og_format("receives here wait %s for one message while another message, which they take "
                  "later, has already been sent; the longest wait is in %s, for %s",
                  og_duration(sum->ns).text, waiter, late);
    const char *call = og_string_at(&names->strings, og_site_at(names, waits->call.site).label);
    found->cure = og_starts_with(call, "MPI_Wait") || og_starts_with(call, "MPI_Test")
                      ? "Take whichever message comes first, with MPI_Waitany or MPI_Waitsome,"
                      : "Take whichever message comes first, with MPI_ANY_SOURCE, MPI_ANY_TAG or "
                        "MPI_Waitany,";
    found->node = og_node_of_wait(search->dag, longest->id);
    found->may_be_unsafe = true;
    fix->max_simulated_ns = gain_of_reordering(search, fix->is_chosen);
    if (!fix->max_simulated_ns)
        fix->reweigh = NULL;
    OG_FREE(waiter, late);
}

void og_propose_any_order(og_search *search)
{
    static const og_cause cause = {OG_RECEIVE_ORDER, describe, never_wait, .unnamed = "(receives)"};
    const og_ranks *ranks = search->baseline->ranks;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    for (uint32_t i = 0; i < ranks->calls.count; i++) {
        const og_call_waits *waits = &ranks->calls.items[i];
        if (waits->out_of_order_ns)
            og_tally_up(&tallies, og_construct_of(search, waits->call.site), i,
                        (og_tally){waits->out_of_order_ns, .count = waits->count});
    }
    og_propose(search, &cause, tallies);
}
