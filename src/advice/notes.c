#include "advice/notes.h"

#include "advice/binding.h"
#include "analysis/simulation/predict.h"
#include "model/mpi/waits/calls.h"

static uint64_t longest_process(const og_dag *dag)
{
    uint64_t longest = 0;
    OG_EACH (process, dag->processes)
        longest = OG_MAX(longest, process->elapsed_ns);
    return longest;
}

static const char *where_overhead_went(const og_usage *usage, const og_ranks *ranks)
{
    const struct {
        uint64_t ns;
        const char *words;
    } places[] = {
        {usage->rest.runtime_ns, "in the runtime or the tracer, or on what the trace cannot show"},
        {ranks->time.transfer_ns, "in MPI, for example on transfers"},
        {ranks->time.file_ns, "on MPI's file operations"},
        {ranks->time.unknown_ns, "in MPI calls where the trace cannot tell waiting from transfer"},
        {ranks->blocking_ns * usage->threads,
         "in MPI, on waits that the program does not force, such as sends that block"},
        {usage->for_devices_ns, "on waiting for devices"},
        {usage->for_conditions_ns, "on waiting at conditions or semaphores"},
        {usage->rest.elsewhere_ns, "on other parts of the run"},
    };
    size_t most = 0;
    for (size_t i = 1; i < OG_COUNT(places); i++)
        if (places[i].ns > places[most].ns)
            most = i;
    return places[most].words;
}

/* A main thread or a shell that only waits for others is not held up by them. So only as many
 * threads count as ever work together, and as have a core. */
static uint64_t idle_of_working_threads(const og_search *search, const og_leftovers *left)
{
    const og_dag *dag = search->dag;
    if (!(dag->has_pthreads || dag->has_child_processes) || !dag->shares_cores ||
        left->idle_ns < search->min_gain_ns)
        return left->idle_ns;
    uint64_t peak = 1;
    og_predict_time(&search->weights, search->baseline->cores, &peak);
    if (search->baseline->cores == OG_TRACED_THREADS)
        peak = OG_MIN(peak, og_cores_of_run(dag));
    return OG_MIN(left->idle_ns,
                  og_saturating_sub(left->simulated_ns, search->stats->work_ns / OG_MAX(peak, 1U)));
}

static void note_outranked_barrier(const og_search *search, const og_leftovers *left,
                                   og_strings *notes)
{
    if (!left->barrier)
        return;
    char *place = og_short_name(search, left->barrier->site);
    OG_PUSH(*notes, og_format("As an alternative, removing the barrier at %s would gain %s, if the "
                              "program is correct without it.",
                              place, og_duration(left->barrier_gain_ns).text));
    free(place);
}

/* The recorder takes a short gap between two polls for a part of the wait. */
static void note_merged_polls(const og_search *search, og_strings *notes)
{
    const og_dag *dag = search->dag;
    if (!dag->processes.items[0].is_recorded)
        return;
    uint8_t *roles = og_roles_of_sites(&dag->names);
    uint64_t ns = 0;
    OG_EACH (waits, search->baseline->ranks->calls) {
        const og_call_role role = roles[waits->call.site + 1];
        ns += role == OG_TESTS || role == OG_POLLS_PROBE ? waits->wait_ns : 0;
    }
    free(roles);
    if (ns / dag->processes.count >= search->min_gain_ns)
        OG_PUSH(*notes,
                og_format("Of the waiting, %s are in loops of polls. If such a loop works for "
                          "under 20 µs between two polls, that work counts as waiting too.",
                          og_duration(ns).text));
}

void og_add_notes(og_findings *found, const og_search *search, const og_leftovers *left)
{
    const og_dag *dag = search->dag;
    og_strings *notes = &found->notes;
    if (dag->lacks_waits)
        return;
    if (search->baseline->diagnosis->facts.has_bare_polls)
        OG_PUSH(*notes, og_copy("The ranks poll in loops. This trace cannot tell a sleep or a spin "
                                "between two polls from work, so all that time counts as work."));
    else
        note_merged_polls(search, notes);
    if (dag->lacks_links) {
        OG_PUSH(*notes,
                og_copy("Too many edges are missing from the graph to give advice on the span."));
        return;
    }
    note_outranked_barrier(search, left, notes);
    const og_usage *usage = &dag->usage;
    const uint64_t for_devices = usage->for_devices_ns / dag->processes.count;
    if (dag->device_tasks && for_devices >= search->min_gain_ns)
        OG_PUSH(*notes, og_format("Threads wait %s for devices. Only faster kernels, fewer copies "
                                  "or overlapping them with other work would shorten that; "
                                  "--what-if KERNEL=2 tells what a faster kernel would gain.",
                                  og_duration(usage->for_devices_ns).text));
    const uint64_t idle = og_saturating_sub(idle_of_working_threads(search, left), for_devices);
    if (idle >= 3 * search->min_gain_ns)
        OG_PUSH(*notes,
                og_format("Threads wait for each other for %s of the run%s, but otter-graph "
                          "found no single change that removes much of that time.",
                          og_duration(idle).text,
                          found->list.count ? " even after these changes" : ""));
    const bool is_recorder_named = og_is_notable_cost(&left->recorder, dag);
    const uint64_t unexplained_ns =
        og_saturating_sub(left->overhead_ns, is_recorder_named * left->recorder.busiest_ns);
    if (unexplained_ns >= 2 * search->min_gain_ns)
        OG_PUSH(*notes, og_format("The run lost %s that otter-graph cannot trace to a line of the "
                                  "program. The time was spent %s.",
                                  og_duration(unexplained_ns).text,
                                  where_overhead_went(usage, search->baseline->ranks)));
    const uint64_t set_up = og_saturating_sub(longest_process(dag), og_time_without_set_up(dag));
    if (set_up > usage->elapsed_ns / 5)
        OG_PUSH(*notes, og_format("MPI_Init and MPI_Finalize take %s of the run.",
                                  og_duration(set_up).text));
    const uint64_t late_ns = og_late_start_ns(dag);
    if (late_ns >= 2 * search->min_gain_ns)
        OG_PUSH(*notes, og_format("The ranks start up to %s apart. Waiting for the last rank to "
                                  "start is included in the waits, but not in any finding's gain.",
                                  og_duration(late_ns).text));
    const bool is_said = found->list.count && found->list.items[0].kind == OG_OVERSUBSCRIBED;
    char *binding = og_note_binding_of(dag, is_said);
    if (binding)
        OG_PUSH(*notes, binding);
    if (left->has_skipped)
        OG_PUSH(*notes, og_copy("Some changes were not tried, as the trace is too large. --what-if "
                                "tries any one of them."));
}
