/* MPI calls that come late, and so make another rank wait. */
#include "advice/subjects.h"
#include "analysis/blocking.h"
#include "analysis/constructs.h"

/* OG_FINDING_KIND_COUNT if no late call is to blame. The last to come to a collective is one only
 * if the others did not need its data. */
static og_finding_kind finding_for(og_call_part_kind kind, bool has_edge)
{
    if (og_is_for_progress(kind))
        return OG_NO_PROGRESS;
    if (kind == OG_FOR_LOCK)
        return OG_LOCK_CONTENTION;
    if (kind == OG_FOR_SENDER || kind == OG_FOR_ORIGIN)
        return OG_LATE_SENDER;
    if (kind == OG_FOR_RECEIVER || kind == OG_FOR_TARGET ||
        (!has_edge && (kind == OG_FOR_ROOT || kind == OG_FOR_MEMBER)))
        return OG_LATE_RECEIVER;
    return OG_FINDING_KIND_COUNT;
}

/* The line to change is the late call, unless the wait is that of a passive epoch. */
static bool is_mended_in_waiter(og_call_part_kind kind)
{
    return kind == OG_FOR_TARGETS_PROGRESS || kind == OG_FOR_LOCK;
}

static uint32_t site_to_change(og_call_part_kind kind, uint32_t site, uint32_t cause_site)
{
    return is_mended_in_waiter(kind) ? site : cause_site;
}

static void send_in_time(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_relax_chosen(weights, search, is_chosen, OG_SENDS_IN_TIME);
}

static void receive_in_time(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    og_relax_chosen(weights, search, is_chosen, OG_RECEIVES_IN_TIME);
}

typedef struct {
    const og_search *search;
    const og_fix *fix;  /* NULL for none */
    bool *is_passed_on; /* by construct: it is late only because a chosen one is */
} mended;

static bool remains(const void *data, const og_mpi_wait *wait)
{
    const mended *self = data;
    if (!self->fix || !og_is_waiting(wait->kind))
        return wait->kind != OG_FOR_UNKNOWN;
    const uint32_t key =
        og_construct_of(self->search, site_to_change(wait->kind, wait->site, wait->cause.site));
    if (self->is_passed_on[key] && !og_is_for_progress(wait->kind))
        return false;
    return !self->fix->is_chosen[key] || finding_for(wait->kind, false) != self->fix->finding.kind;
}

/* Returns whether any wait without an edge is passed on from the fix's constructs. */
static bool follow_chains(const mended *self)
{
    bool is_found = false;
    OG_EACH (waits, self->search->baseline->ranks->calls) {
        if (!waits->edgeless_ns || !waits->chain.links ||
            !self->fix->is_chosen[og_construct_of(self->search, waits->chain.origin.site)])
            continue;
        self->is_passed_on[og_construct_of(self->search, waits->cause.site)] = is_found = true;
    }
    return is_found;
}

/* The simulation has no waits without an edge, so their part of the gain is claimed from the time
 * that the run took beyond it. */
static void claim_blocked_time(og_fix *fix, const og_search *search, bool has_edgeless_waits)
{
    const mended after = {search, fix, og_alloc(og_construct_count(search), sizeof(bool))};
    if (follow_chains(&after) || has_edgeless_waits) {
        og_weights weights = og_copy_weights(&search->weights);
        const uint64_t before_ns =
            og_time_with_blocking(&weights, (og_wait_filter){remains, &(mended){.search = search}});
        if (fix->reweigh)
            fix->reweigh(&weights, search, fix->is_chosen);
        const uint64_t after_ns =
            og_time_with_blocking(&weights, (og_wait_filter){remains, &after});
        og_weights_free(&weights);
        fix->overhead_ns = og_saturating_sub(before_ns, after_ns);
        fix->claim = OG_WITH_SIMULATED_GAIN;
        /* A rank that shares its core goes on only when its partner yields, which looks the same.
         */
        if (fix->finding.kind == OG_NO_PROGRESS && fix->overhead_ns < 2 * search->oversubscribed_ns)
            fix->overhead_ns = 0;
    }
    free(after.is_passed_on);
}

static bool blocking_matters(const og_search *search)
{
    return og_is_as_traced(search->baseline) && search->baseline->ranks->blocking_ns;
}

static const char *name_of_call(const og_search *search, uint32_t site)
{
    const og_names *names = &search->dag->names;
    return og_string_at(&names->strings, og_site_at(names, site).label);
}

static void put_process(og_writer *out, const char *lead, const og_search *search, uint32_t process)
{
    og_put(out, lead);
    og_put_process(out, process, search->dag->processes.items[process].rank);
}

static void put_place(og_writer *out, const char *lead, const og_search *search, uint32_t site)
{
    char *place = og_short_name(search, site);
    if (*place)
        og_put_format(out, "%s%s", lead, place);
    free(place);
}

static void put_longest(og_writer *out, const og_search *search, const og_call_waits *waits)
{
    put_process(out, "; the longest wait is in ", search, waits->call.process);
    put_place(out, ", at ", search, waits->call.site);
    put_process(out, ", for ", search, waits->cause.process);
    if (!waits->chain.links)
        return;
    put_process(out, ", which had itself waited: the delay began in ", search,
                waits->chain.origin.process);
    put_place(out, ", before ", search, waits->chain.origin.site);
}

/* Puts what was seen, and returns the cure. */
static const char *put_evidence(og_writer *out, const og_search *search, const og_call_waits *waits,
                                const og_tally *sum)
{
    const og_short_text time = og_duration(sum->ns);
    const og_short_text count = og_grouped(sum->count);
    const char *plural = og_plural(sum->count);
    const char *call = name_of_call(search, waits->call.site);
    switch (waits->kind) {
    case OG_FOR_SENDER:
        og_put_format(out, "receivers wait %s for %s message%s from here", time.text, count.text,
                      plural);
        return "Send sooner, or let the receiver do other work first,";
    case OG_FOR_RECEIVER:
        og_put_format(out, "%s wait %s for %s message%s to be received here",
                      sum->other_ns > sum->ns / 2 ? "sends that block" : "synchronous sends",
                      time.text, count.text, plural);
        /* An early MPI_Irecv is no sure cure: many an MPI answers the sender only in a later call.
         */
        if (og_starts_with(call, "MPI_Wait") || og_starts_with(call, "MPI_Test"))
            return "Receive sooner, or let the sender wait later,";
        return "Receive sooner, or let the sender go on, as with MPI_Isend and a later wait,";
    case OG_FOR_ORIGIN:
        og_put_format(out, "targets wait %s for %s epoch%s to be completed here", time.text,
                      count.text, plural);
        return "Complete the epoch sooner, or let the target do other work first,";
    case OG_FOR_TARGET:
        og_put_format(out, "origins wait %s for a window to be exposed here", time.text);
        return "Expose the window sooner, or let the origin do other work first,";
    case OG_FOR_ROOT:
    case OG_FOR_MEMBER:
        og_put_format(out,
                      "ranks block for %s until %s comes here, though they need no data from it",
                      time.text, waits->kind == OG_FOR_ROOT ? "the root" : "a late member");
        return "Let that rank come sooner, or let the others go on, as with a non-blocking "
               "collective and a later wait,";
    case OG_FOR_LOCK:
        og_put_format(out, "ranks wait %s here for the lock of a window", time.text);
        return "Hold the lock for less time, or take a shared lock and use MPI_Accumulate or "
               "MPI_Fetch_and_op,";
    case OG_FOR_TARGETS_PROGRESS:
        og_put_format(out, "this call makes no progress for %s until its target next calls MPI",
                      time.text);
        return "Let the target call MPI now and then, as with MPI_Iprobe, or turn on your MPI's "
               "asynchronous progress,";
    default:
        og_put_format(
            out, "%s transfer%s started here %s no progress for %s, until this rank next calls MPI",
            count.text, plural, og_one_or_many(sum->count, "makes", "make"), time.text);
        return "Finish the transfer before computing, call MPI_Test now and then while computing, "
               "or turn on your MPI's asynchronous progress,";
    }
}

/* The line to change, in the rank that has it in the longest wait. */
static uint32_t node_to_change(const og_search *search, const og_call_waits *waits)
{
    if (!is_mended_in_waiter(waits->kind))
        return og_node_of_call(search, waits->cause.process, waits->cause.site,
                               og_is_for_progress(waits->kind) ? OG_WORK_AFTER : OG_WORK_BEFORE);
    return og_node_of_wait(search->dag, waits->id);
}

/* The tally's item is an index into the ranks' calls, and its `other_ns` the time without an edge.
 */
static void describe_late_call(og_fix *fix, const og_search *search, uint32_t key,
                               const og_tally *sum)
{
    (void)key;
    og_finding *found = &fix->finding;
    const og_call_waits *waits = &search->baseline->ranks->calls.items[sum->item];
    og_writer evidence = {0};
    found->cure = put_evidence(&evidence, search, waits, sum);
    put_longest(&evidence, search, waits);
    found->evidence = og_copy(og_writer_text(&evidence));
    og_writer_finish(&evidence);
    found->node = node_to_change(search, waits);
    found->may_be_unsafe = found->kind == OG_LATE_RECEIVER && sum->other_ns <= sum->ns / 2;
    if (sum->other_ns == sum->ns)
        fix->reweigh = NULL;
    if (blocking_matters(search))
        claim_blocked_time(fix, search, sum->other_ns);
}

static og_tallies tally_late_calls(const og_search *search, og_finding_kind kind)
{
    const og_ranks *ranks = search->baseline->ranks;
    const bool counts_others = blocking_matters(search);
    const bool counts_edges =
        search->idle_ns + (counts_others ? ranks->blocking_ns : 0) >= search->min_gain_ns;
    const og_tallies tallies = og_tallies_new(og_construct_count(search));
    for (uint32_t i = 0; i < ranks->calls.count; i++) {
        const og_call_waits *waits = &ranks->calls.items[i];
        og_tally added = {.count = waits->count};
        if (counts_others && finding_for(waits->kind, false) == kind)
            added.ns = added.other_ns = waits->edgeless_ns;
        if (counts_edges && finding_for(waits->kind, true) == kind)
            added.ns += waits->wait_ns - waits->edgeless_ns;
        const uint32_t site = site_to_change(waits->kind, waits->call.site, waits->cause.site);
        if (added.ns && !waits->is_for_nobody)
            og_tally_up(&tallies, og_construct_of(search, site), i, added);
    }
    return tallies;
}

/* The first to occur, of the lines that cause at least half as much blocking as any does. */
static uint32_t find_leading_line(const og_search *search, const og_tallies *tallies)
{
    const og_call_waits *rows = search->baseline->ranks->calls.items;
    const og_tally *all = tallies->by_key;
    uint64_t most = 0;
    for (uint32_t key = 0; key < tallies->key_count; key++)
        most = OG_MAX(most, all[key].other_ns);
    uint32_t found = OG_NONE;
    for (uint32_t key = 0; key < tallies->key_count; key++)
        if (all[key].other_ns > most / 2 &&
            (found == OG_NONE || rows[all[key].item].first_ns < rows[all[found].item].first_ns))
            found = key;
    return found;
}

/* The search's evidence is the tallies of all lines. */
static void describe_all_lines(og_fix *fix, const og_search *search, uint32_t key,
                               const og_tally *sum)
{
    const og_tallies *lines = search->evidence;
    for (uint32_t other = 0; other < lines->key_count; other++) {
        fix->is_chosen[other] = lines->by_key[other].other_ns;
        if (fix->is_chosen[other] && other != key)
            OG_PUSH(fix->finding.other_sites, other - 1);
    }
    describe_late_call(fix, search, key, sum);
}

/* A wait without an edge keeps its length when another line is mended, though it may only follow
 * from that. So where single lines gain little, all that block are tried together. */
static void propose_all_lines(og_search *search, const og_cause *cause, size_t first_fix)
{
    og_tallies lines = tally_late_calls(search, cause->kind);
    og_tally sum = {0};
    size_t count = 0;
    for (og_tally *line = lines.by_key; line < lines.by_key + lines.key_count; line++) {
        if (line->other_ns < search->min_gain_ns / 4)
            *line = (og_tally){0};
        count += line->other_ns != 0;
        sum = (og_tally){sum.ns + line->ns, sum.other_ns + line->other_ns,
                         .count = sum.count + line->count};
    }
    uint64_t claimed = 0;
    for (size_t i = first_fix; i < search->fixes.count; i++)
        claimed += search->fixes.items[i].overhead_ns;
    if (count > 1 && claimed < search->baseline->ranks->blocking_ns / 2) {
        const uint32_t leader = find_leading_line(search, &lines);
        const og_tallies together = og_tallies_new(lines.key_count);
        sum.item = lines.by_key[leader].item;
        together.by_key[leader] = sum;
        search->evidence = &lines;
        og_propose(
            search,
            &(og_cause){cause->kind, describe_all_lines, cause->reweigh, .unnamed = cause->unnamed},
            together);
        search->evidence = NULL;
    }
    free(lines.by_key);
}

/* Of fixes that gain alike, the first is reported. So a call that only passes on a wait from
 * another line comes last. */
static void propose_late_calls(og_search *search, const og_cause *cause)
{
    const og_tallies own = tally_late_calls(search, cause->kind);
    const og_tallies passed_on = og_tallies_new(own.key_count);
    for (uint32_t key = 0; key < own.key_count; key++) {
        if (own.by_key[key].ns < search->min_gain_ns)
            continue;
        const og_chain *chain = &search->baseline->ranks->calls.items[own.by_key[key].item].chain;
        if (chain->links && og_construct_of(search, chain->origin.site) != key) {
            passed_on.by_key[key] = own.by_key[key];
            own.by_key[key] = (og_tally){0};
        }
    }
    const size_t first_fix = search->fixes.count;
    og_propose(search, cause, own);
    og_propose(search, cause, passed_on);
    propose_all_lines(search, cause, first_fix);
}

void og_propose_window_locks(og_search *search)
{
    propose_late_calls(search, &(og_cause){OG_LOCK_CONTENTION, describe_late_call, NULL,
                                           "(locks of windows)", .pools_small_ones = true});
}

void og_propose_progress(og_search *search)
{
    propose_late_calls(search, &(og_cause){OG_NO_PROGRESS, describe_late_call, NULL, "(transfers)",
                                           .pools_small_ones = true});
}

void og_propose_late_calls(og_search *search)
{
    propose_late_calls(search, &(og_cause){OG_LATE_SENDER, describe_late_call, send_in_time,
                                           "(sends)", .pools_small_ones = true});
    propose_late_calls(search, &(og_cause){OG_LATE_RECEIVER, describe_late_call, receive_in_time,
                                           "(receives)", .pools_small_ones = true});
}
