/* The caveats that go with a figure, in every output. */
#include "analysis/constructs.h"
#include "format/stats/stats_output.h"

#include <inttypes.h>

/* On any machine, threads and ranks may wait this long for a core at their start. */
#define NOTICEABLE_NS 20000000U

/* The time that tasks waited for locks, except for locks that a what-if has removed. */
static uint64_t waited_for_locks(const og_stats *stats)
{
    uint64_t waited = stats->dag->usage.for_locks_ns;
    OG_EACH (hold, stats->dag->holds)
        if (og_is_relaxed(stats->weights, hold->site, OG_NEEDS_NO_LOCK))
            waited = og_saturating_sub(waited, hold->wait_ns);
    return waited;
}

og_strings og_list_caveats(const og_analysis *analysis)
{
    const og_diagnosis *diagnosis = analysis->diagnosis;
    const og_stats *stats = analysis->stats;
    const og_usage *usage = &stats->dag->usage;
    const uint64_t notable_ns = analysis->traced_span_ns / 100;
    const uint64_t for_locks_ns = waited_for_locks(stats);
    og_strings caveats = {0};
    if (og_has_fault(diagnosis, OG_DEPENDENCES_NOT_RECORDED))
        og_strings_add(&caveats, "a lower bound: the trace lacks the tasks' dependences");
    else if (diagnosis->facts.hides_dependences && stats->tasks)
        og_strings_add(
            &caveats,
            "a lower bound if tasks have depend or if clauses, which this producer omits");
    if (og_has_fault(diagnosis, OG_UNKNOWN_MEANING))
        og_strings_add(&caveats, "a lower bound: events of unknown meaning make no edges");
    if (diagnosis->facts.has_unordered_waits)
        og_strings_add(&caveats, "a lower bound: mutexinoutset and detach make no edges");
    if (usage->estimated_waits)
        og_strings_add(&caveats, "an estimate: the wait of %s taskgroup%s is not marked",
                       og_grouped(usage->estimated_waits).text, og_plural(usage->estimated_waits));
    if (og_has_fault(diagnosis, OG_SYNC_KIND_INFERRED))
        og_strings_add(&caveats, "an estimate: some waits could be taskwaits or barriers");
    if (usage->threads > 1 && for_locks_ns > notable_ns)
        og_strings_add(&caveats, "a lower bound: locks make no edges, and tasks waited %s for them",
                       og_duration(for_locks_ns).text);
    if (stats->preempted_on_path_ns > OG_MAX(stats->span_ns / 20, NOTICEABLE_NS))
        og_strings_add(&caveats, "too long: threads were preempted for %s of the span",
                       og_duration(stats->preempted_on_path_ns).text);
    if (usage->for_conditions_ns > notable_ns)
        og_strings_add(
            &caveats, "%s (%s of waiting)",
            stats->dag->has_wakes
                ? "an estimate: in another run, other signals may end the waits at conditions and "
                  "semaphores"
                : "a lower bound: no signal is known to have ended the waits at conditions or "
                  "semaphores",
            og_duration(usage->for_conditions_ns).text);
    if (usage->rest.on_pipes_ns > analysis->traced_span_ns / 20)
        og_strings_add(&caveats,
                       "an estimate: pipes and sockets make no edges, and up to %s blocked on them "
                       "counts as work",
                       og_duration(usage->rest.on_pipes_ns).text);
    if (!stats->dag->device_tasks && usage->for_devices_ns > notable_ns)
        og_strings_add(
            &caveats, "a lower bound: threads waited %s for devices, whose kernels the trace lacks",
            og_duration(usage->for_devices_ns).text);
    if (usage->after_probes_ns > notable_ns)
        og_strings_add(&caveats,
                       "a lower bound: a probe makes no edge, and %s of work lie between probes "
                       "and their receives",
                       og_duration(usage->after_probes_ns).text);
    const uint64_t unmatched = diagnosis->faults[OG_UNMATCHED_MESSAGE].count;
    if (og_has_fault(diagnosis, OG_UNMATCHED_MESSAGE))
        og_strings_add(&caveats, "an estimate: %s MPI operation%s no proper match",
                       og_grouped(unmatched).text, og_one_or_many(unmatched, " has", "s have"));
    if (og_has_fault(diagnosis, OG_TIME_JUMP))
        og_strings_add(&caveats, "an estimate: some timestamps are wrong");
    if (stats->dag->axis.basis == OG_UNRELATED_CLOCKS)
        og_strings_add(&caveats, "an estimate: nothing connects some processes or their clocks, so "
                                 "they are taken to run at the same time");
    OG_EACH (caveat, diagnosis->caveats)
        og_strings_add(&caveats, "%s", *caveat);
    if (diagnosis->losses == OG_LOST_ENDING)
        og_strings_add(&caveats, "a lower bound: the run was cut short");
    else if (diagnosis->incomplete_tasks || diagnosis->losses)
        og_strings_add(&caveats, "an estimate: some tasks are incomplete");
    return caveats;
}

char *og_explain_parallelism(const og_analysis *analysis)
{
    const og_stats *stats = analysis->stats;
    const og_predictions *predictions = &analysis->advice->predictions;
    if (stats->held_ns > stats->span_ns) {
        char *name = og_name_of_site(&stats->dag->names, stats->held_site, "an unknown place");
        char *words =
            og_format("limited by the lock at %s, which is held for %s",
                      og_short_place(&stats->dag->names, name), og_duration(stats->held_ns).text);
        free(name);
        return words;
    }
    if (stats->dag->lacks_waits)
        return og_copy("at most, and perhaps far less");
    if (stats->device_ns)
        return og_copy("counting the time on devices as work");
    if (predictions->assumes_loops)
        return og_copy("as traced; the predictions assume that parallel regions are loops");
    if (predictions->divides_loops)
        return og_copy("as traced; more threads divide the loops further");
    if (stats->dag->has_pthreads)
        return og_copy("as traced; the predictions start no more pthreads than this run did");
    return NULL;
}

char *og_describe_focus(const og_focus *focus)
{
    if (!og_is_narrowed(focus))
        return NULL;
    og_writer text = {0};
    if (focus->selection.has_process)
        og_put_format(&text, ", process %" PRIu64, focus->selection.process);
    if (focus->selection.has_task)
        og_put_format(&text, ", task %" PRIu64 " and all below it", focus->selection.task);
    if (focus->selection.phase)
        og_put_format(&text, ", phase %s", focus->selection.phase);
    if (focus->from_ns)
        og_put_format(&text, ", from %s", og_duration(focus->from_ns).text);
    if (focus->to_ns)
        og_put_format(&text, ", up to %s", og_duration(focus->to_ns).text);
    char *words = og_copy(og_writer_text(&text) + strlen(", "));
    og_writer_finish(&text);
    return words;
}

uint64_t og_supposed_elapsed_ns(const og_analysis *analysis)
{
    return analysis->advice->predictions.on_traced_threads_ns +
           og_saturating_sub(analysis->stats->dag->usage.elapsed_ns, analysis->traced_simulated_ns);
}
