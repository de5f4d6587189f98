/* Sends and receives that come late, and so make another rank wait. */
#include "advice/search.h"
#include "analysis/constructs.h"

static void send_in_time(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_relax_chosen(weights, search, is_chosen, OG_SENDS_IN_TIME);
}

static void receive_in_time(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_relax_chosen(weights, search, is_chosen, OG_RECEIVES_IN_TIME);
}

/* The tally's item is an index into the ranks' calls. */
static void describe_late_call(og_fix *fix, const og_search *search, uint32_t key,
                               const og_tally *sum)
{
    (void)key;
    og_finding *found = &fix->finding;
    const bool is_send = found->kind == OG_LATE_SENDER;
    const og_call_waits *waits = &search->baseline->ranks->calls.items[sum->item];
    char *late = og_name_of_process(search->dag, waits->cause.process);
    char *waiter = og_name_of_process(search->dag, waits->call.process);
    char *place = og_short_name(search, waits->call.site);
    found->evidence =
        og_format("%s wait %s for %s message%s %s here; longest %s, at %s, for %s",
                  is_send ? "receivers" : "synchronous sends", og_duration(sum->ns).text,
                  og_grouped(sum->count).text, og_plural(sum->count),
                  is_send ? "from" : "to be received", waiter, place, late);
    /* An early MPI_Irecv is no sure cure: many an MPI answers the sender only in a later call. */
    found->cure =
        is_send ? "Send sooner, or let the receiver do other work first,"
                : "Receive sooner, or let the sender go on, as with MPI_Isend and a later wait,";
    const og_names *names = &search->dag->names;
    const char *call = og_string_at(&names->strings, og_site_at(names, waits->call.site).label);
    if (!is_send && (og_starts_with(call, "MPI_Wait") || og_starts_with(call, "MPI_Test")))
        found->cure = "Receive sooner, or let the sender wait later,";
    found->may_be_unsafe = !is_send;
    OG_FREE(late, waiter, place);
}

/* The start of MPI_Sendrecv is a send that posts a receive too. */
static og_finding_kind lateness_of(const og_call_waits *waits)
{
    if (!waits->is_cause_a_call)
        return OG_FINDING_KIND_COUNT;
    if (waits->cause.kind == OG_NODE_POST)
        return OG_LATE_RECEIVER;
    if (waits->cause.kind != OG_NODE_SEND)
        return OG_FINDING_KIND_COUNT;
    return waits->call.kind == OG_NODE_SEND_END ? OG_LATE_RECEIVER : OG_LATE_SENDER;
}

static void propose_early_calls(og_search *search, const og_cause *cause)
{
    const og_ranks *ranks = search->baseline->ranks;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    for (uint32_t i = 0; i < ranks->calls.count; i++) {
        const og_call_waits *waits = &ranks->calls.items[i];
        if (lateness_of(waits) == cause->kind)
            og_tally_up(&tallies, og_construct_of(search, waits->cause.site), i,
                        (og_tally){waits->wait_ns, .count = waits->count});
    }
    og_propose(search, cause, tallies);
}

void og_propose_late_calls(og_search *search)
{
    propose_early_calls(search, &(og_cause){OG_LATE_SENDER, describe_late_call, send_in_time,
                                            "(sends)", .pools_small_ones = true});
    propose_early_calls(search, &(og_cause){OG_LATE_RECEIVER, describe_late_call, receive_in_time,
                                            "(receives)", .pools_small_ones = true});
}
