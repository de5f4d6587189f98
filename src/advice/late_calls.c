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
static void describe_late_call(og_finding *found, const og_search *search, const og_tally *sum,
                               const char *waiters, const char *relation)
{
    const og_call_waits *waits = &search->baseline->ranks->calls.items[sum->item];
    char *late = og_name_of_process(search->dag, waits->cause.process);
    char *waiter = og_name_of_process(search->dag, waits->call.process);
    char *place = og_short_name(search, waits->call.site);
    found->evidence = og_format("%s wait %s for %s message%s %s here; longest %s, at %s, for %s",
                                waiters, og_duration(sum->ns).text, og_grouped(sum->count).text,
                                og_plural(sum->count), relation, waiter, place, late);
    OG_FREE(late, waiter, place);
}

static void describe_late_sender(og_fix *fix, const og_search *search, uint32_t key,
                                 const og_tally *sum)
{
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->name = og_name_of_site(&search->dag->names, found->site, "(sends)");
    describe_late_call(found, search, sum, "receivers", "from");
    found->cure = "Send sooner, or let the receiver do other work first,";
}

/* An early MPI_Irecv is no sure cure: many an MPI answers the sender only in a later call. */
static void describe_late_receiver(og_fix *fix, const og_search *search, uint32_t key,
                                   const og_tally *sum)
{
    og_finding *found = &fix->finding;
    found->site = key - 1;
    found->name = og_name_of_site(&search->dag->names, found->site, "(receives)");
    describe_late_call(found, search, sum, "synchronous sends", "to be received");
    found->cure = "Receive sooner, or let the sender go on, as with MPI_Isend and a later wait,";
    found->may_be_unsafe = true;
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

void og_propose_early_sends(og_search *search)
{
    static const og_cause cause = {OG_LATE_SENDER, describe_late_sender, send_in_time,
                                   .pools_small_ones = true};
    propose_early_calls(search, &cause);
}

void og_propose_early_receives(og_search *search)
{
    static const og_cause cause = {OG_LATE_RECEIVER, describe_late_receiver, receive_in_time,
                                   .pools_small_ones = true};
    propose_early_calls(search, &cause);
}
