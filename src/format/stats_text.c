#include "analysis/constructs.h"
#include "format/cells.h"
#include "format/processes.h"
#include "format/stats_output.h"
#include "format/stops.h"
#include "view/labels.h"

enum {
    MAX_ROWS = 8,
    MAX_SEGMENTS = 5,
    MAX_GAINS = 3
};

og_strings og_list_caveats(const og_study *study)
{
    const og_diagnosis *diagnosis = study->diagnosis;
    const og_usage *usage = &study->stats->store->usage;
    og_strings caveats = {0};
    if (og_has_fault(diagnosis, OG_DEPENDENCES_NOT_RECORDED))
        OG_PUSH(caveats, og_copy("a lower bound: the trace lacks the tasks' dependences"));
    else if (diagnosis->hides_dependences && study->stats->tasks)
        OG_PUSH(
            caveats,
            og_copy("a lower bound if tasks have depend or if clauses, which this producer omits"));
    if (diagnosis->has_unordered_waits)
        OG_PUSH(caveats, og_copy("a lower bound: mutexinoutset and detach make no edges"));
    if (usage->estimated_waits)
        OG_PUSH(caveats, og_format("an estimate: the wait of %s taskgroup%s is not marked",
                                   og_grouped(usage->estimated_waits).text,
                                   og_plural(usage->estimated_waits)));
    if (og_has_fault(diagnosis, OG_SYNC_KIND_INFERRED))
        OG_PUSH(caveats, og_copy("an estimate: some waits could be taskwaits or barriers"));
    if (usage->threads > 1 && usage->for_locks_ns > study->traced_span_ns / 100)
        OG_PUSH(caveats,
                og_format("a lower bound: locks make no edges, and tasks waited %s for them",
                          og_duration(usage->for_locks_ns).text));
    if (usage->for_conditions_ns > study->traced_span_ns / 100)
        OG_PUSH(caveats,
                og_format("a lower bound: conditions, semaphores and pthread barriers make no "
                          "edges, and threads waited %s at them",
                          og_duration(usage->for_conditions_ns).text));
    if (usage->after_probes_ns > study->traced_span_ns / 100)
        OG_PUSH(caveats, og_format("a lower bound: a probe makes no edge, and %s of work lie "
                                   "between probes and their receives",
                                   og_duration(usage->after_probes_ns).text));
    const uint64_t unmatched = diagnosis->faults[OG_UNMATCHED_MESSAGE].count;
    if (og_has_fault(diagnosis, OG_UNMATCHED_MESSAGE))
        OG_PUSH(caveats,
                og_format("an estimate: %s MPI operation%s no proper match",
                          og_grouped(unmatched).text, og_one_or_many(unmatched, " has", "s have")));
    OG_EACH (caveat, diagnosis->caveats)
        OG_PUSH(caveats, og_copy(*caveat));
    if (diagnosis->losses == OG_LOST_ENDING)
        OG_PUSH(caveats, og_copy("a lower bound: the run was cut short"));
    else if (diagnosis->incomplete_tasks || diagnosis->losses)
        OG_PUSH(caveats, og_copy("an estimate: some tasks are incomplete"));
    return caveats;
}

void og_put_finding(og_writer *out, const og_stats *stats, const og_finding *finding)
{
    const og_short_text count = og_grouped(finding->count);
    const og_short_text time = og_duration(finding->ns);
    const og_short_text share = og_percent(finding->ns, stats->span_ns);
    og_put_shortened(out, finding->name, 60);
    if (finding->kind == OG_SHORT_TASKS)
        og_put_format(out,
                      ": half of %s tasks take %s or less, near what it costs to create one. Make "
                      "fewer, larger tasks.",
                      count.text, time.text);
    else if (finding->kind == OG_SERIAL_STRETCH)
        og_put_format(out,
                      ": nothing else can run for %s, %s of the span (%s stretch%s). Split that "
                      "work, or overlap it with tasks.",
                      time.text, share.text, count.text, og_one_or_many(finding->count, "", "es"));
    else if (finding->kind == OG_CREATION_LOOP)
        og_put_format(out,
                      ": creating %s tasks one by one takes %s, %s of the span. Make fewer, or let "
                      "tasks create them.",
                      count.text, time.text, share.text);
    else
        og_put_format(out,
                      ": one task holds up the others at %s wait%s, for %s, %s of the span. Split "
                      "it, or start it sooner.",
                      count.text, og_plural(finding->count), time.text, share.text);
}

static void put_heading(og_writer *out, const og_study *study)
{
    const og_stats *stats = study->stats;
    og_put_text(out, study->name, OG_TEXT_TERMINAL);
    og_put(out, ": ");
    og_put_shortened(out, study->diagnosis->producer, 60);
    og_put_counted(out, "\n", stats->tasks, "task");
    og_put_format(out, ", depth %s", og_grouped(stats->depth).text);
    og_put_counted(out, ", ", stats->taskwaits, "taskwait");
    og_put_counted(out, ", ", stats->taskgroups, "taskgroup");
    og_put_counted(out, ", ", stats->barriers, "barrier");
    og_put_counted(out, ", ", stats->regions, "parallel region");
    if (study->diagnosis->has_mpi_calls) {
        og_put_counted(out, "\n", stats->processes.count, "process");
        og_put_counted(out, ", ", stats->store->usage.messages, "message");
        og_put_counted(out, ", ", stats->store->usage.collectives, "collective");
    }
    og_put(out, "\n\n");
    OG_EACH (what_if, study->what_ifs) {
        og_put(out, "what if      ");
        og_put_text(out, *what_if, OG_TEXT_TERMINAL);
        og_put(out, "\n");
    }
}

static void put_time(og_writer *out, const og_study *study, const char *name, uint64_t ns,
                     uint64_t traced)
{
    og_put_format(out, "%-13s%s", name, og_duration(ns).text);
    if (study->what_ifs.count)
        og_put_format(out, " (traced: %s)", og_duration(traced).text);
}

static void put_figures(og_writer *out, const og_study *study)
{
    const og_stats *stats = study->stats;
    const og_usage *usage = &study->stats->store->usage;
    put_time(out, study, "work", stats->work_ns, study->traced_work_ns);
    og_put(out, "\n");
    put_time(out, study, "span", stats->span_ns, study->traced_span_ns);
    if (stats->processes.count > 1 && stats->store->has_messages)
        og_put_process_name(out, ", ending in ", stats->store, stats->longest_process);
    else if (stats->processes.count > 1)
        og_put_format(out, ", in process %u", stats->longest_process);
    og_strings caveats = og_list_caveats(study);
    const char *lead = ", ";
    OG_EACH (caveat, caveats) {
        og_put(out, lead);
        og_put_text(out, *caveat, OG_TEXT_TERMINAL);
        lead = ";\n             ";
    }
    og_strings_free(&caveats);
    og_put_format(out, "\nparallelism  %.2f\nelapsed      %s",
                  og_ratio(stats->work_ns, stats->span_ns), og_duration(usage->elapsed_ns).text);
    og_put_counted(out, " on ", usage->threads, "thread");
    og_put_format(out, ", a speed-up of %.2f\n",
                  og_ratio(study->traced_work_ns, usage->elapsed_ns));
    const uint64_t busy =
        study->traced_work_ns + usage->in_mpi_ns + usage->in_waits_ns + usage->in_barriers_ns;
    const uint64_t all = OG_MAX(usage->elapsed_ns * usage->threads, busy);
    og_put_format(out, "thread time  %s working", og_percent(study->traced_work_ns, all).text);
    if (usage->in_mpi_ns)
        og_put_format(out, ", %s in MPI", og_percent(usage->in_mpi_ns, all).text);
    og_put_format(out, "; idle %s in waits, %s in barriers, %s with no task\n",
                  og_percent(usage->in_waits_ns, all).text,
                  og_percent(usage->in_barriers_ns, all).text, og_percent(all - busy, all).text);
}

/* Three digits, but for the largest. */
static int decimals_of(double speedup)
{
    if (speedup < 9.99)
        return 2;
    if (speedup < 99.9)
        return 1;
    return 0;
}

static void put_predictions(og_writer *out, const og_stats *stats, const og_advice *advice)
{
    if (og_has_one_thread_each(stats->store))
        return;
    if (stats->processes.count > 1)
        og_put(out, "cores each ");
    else
        og_put(out, "on cores   ");
    OG_EACH (prediction, advice->predictions)
        og_put_number_cell(out, og_grouped(prediction->cores).text, 6);
    og_put(out, "\nspeed-up   ");
    OG_EACH (prediction, advice->predictions)
        og_put_format(out, " %5.*f", decimals_of(prediction->speedup), prediction->speedup);
    og_put(out, "\n");
}

/* The length from which a segment is among the few longest. */
static uint64_t min_length_shown(const og_stats *stats)
{
    uint64_t longest[MAX_SEGMENTS] = {0};
    for (size_t i = 0; i < og_segment_count(stats); i++) {
        const uint64_t length = og_segment_at(stats, i).length_ns;
        size_t at = MAX_SEGMENTS - 1;
        if (length <= longest[at])
            continue;
        for (; at && longest[at - 1] < length; at--)
            longest[at] = longest[at - 1];
        longest[at] = length;
    }
    return OG_MAX(longest[MAX_SEGMENTS - 1], stats->span_ns / 100 + 1);
}

static void put_share(og_writer *out, uint64_t ns, uint64_t span_ns)
{
    og_put_number_cell(out, og_duration(ns).text, 9);
    og_put_number_cell(out, og_percent(ns, span_ns).text, 5);
    og_put(out, "  ");
}

static void put_segment(og_writer *out, const og_stats *stats, const og_segment *segment)
{
    const og_node node = og_node_at(&stats->store->forest, segment->node);
    const og_task task = og_task_at(stats->store, node.task);
    char *name = og_name_for_advice(stats, node.task);
    put_share(out, segment->length_ns, stats->span_ns);
    if (stats->store->has_messages &&
        (node.kind == OG_NODE_TEAM || !og_stands_for_its_work(stats, task.process))) {
        og_put_process_name(out, "", stats->store, task.process);
        og_put(out, ", ");
    }
    if (node.kind == OG_NODE_TEAM)
        og_put(out, "the longest thread of a team");
    else
        og_put_shortened(out, name, 50);
    if (task.type == OG_TASK_EXPLICIT && task.site != OG_NONE) {
        og_put(out, ", task ");
        og_put_number(out, task.id);
    }
    if (og_node_kinds[node.kind].is_of_mpi) {
        og_put(out, ", after ");
        og_put_call(out, &stats->store->names, &node, " at ");
    } else if (!node.begins_strand) {
        og_put_format(out, ", after %s", og_node_kinds[node.kind].name);
    }
    og_put(out, "\n");
    free(name);
}

static void put_path(og_writer *out, const og_stats *stats)
{
    const uint64_t min = min_length_shown(stats);
    uint64_t rest = stats->span_ns;
    size_t shown = 0;
    og_put_counted(out, "\nCritical path, of ", stats->path.count, "node");
    og_put(out, ":\n");
    for (size_t i = 0; i < og_segment_count(stats) && shown < MAX_SEGMENTS; i++) {
        const og_segment segment = og_segment_at(stats, i);
        if (segment.length_ns < min)
            continue;
        put_segment(out, stats, &segment);
        rest -= segment.length_ns;
        shown++;
    }
    if (rest > stats->span_ns / 200) {
        put_share(out, rest, stats->span_ns);
        og_put(out, "in shorter stretches\n");
    }
}

static void put_rows(og_writer *out, const char *title, const og_rows *rows, uint64_t span_ns)
{
    if (!rows->count)
        return;
    og_put_format(out, "\n%-*s    count     work  span    least   median      95%% greatest\n",
                  OG_NAME_WIDTH, title);
    for (size_t i = 0; i < OG_MIN(rows->count, (size_t)MAX_ROWS); i++) {
        const og_row *row = &rows->items[i];
        const uint64_t lengths[] = {row->min_ns, row->median_ns, row->p95_ns, row->max_ns};
        og_put_name_cell(out, row->name, OG_NAME_WIDTH);
        og_put_number_cell(out, og_grouped(row->count).text, 9);
        og_put_number_cell(out, og_duration(row->work_ns).text, 9);
        og_put_number_cell(out, og_percent(row->span_ns, span_ns).text, 6);
        for (size_t j = 0; j < OG_COUNT(lengths) && row->is_explicit && row->count; j++)
            og_put_number_cell(out, og_duration(lengths[j]).text, 9);
        og_put(out, "\n");
    }
    if (rows->count > MAX_ROWS)
        og_put_format(out, "and %s more with less work; --json has all\n",
                      og_grouped(rows->count - MAX_ROWS).text);
}

static void put_advice(og_writer *out, const og_stats *stats, const og_advice *advice)
{
    if (stats->store->lacks_links)
        og_put(out, "\nThe graph lacks too many edges for advice on the span.\n");
    if (advice->gains.count && advice->gains.items[0].gain_ns)
        og_put(out, "\nIf it took no time, the span would fall by:\n");
    for (size_t i = 0; i < OG_MIN(advice->gains.count, (size_t)MAX_GAINS); i++) {
        const og_gain *gain = &advice->gains.items[i];
        if (!gain->gain_ns || (i && gain->gain_ns < stats->span_ns / 100))
            break;
        put_share(out, gain->gain_ns, stats->span_ns);
        og_put_shortened(out, gain->name, 70);
        og_put(out, "\n");
    }
    if (advice->findings.count)
        og_put(out, "\n");
    og_writer sentence = {0};
    OG_EACH (finding, advice->findings) {
        sentence.count = 0;
        og_put_finding(&sentence, stats, finding);
        og_put_wrapped(out, "*", og_writer_text(&sentence));
    }
    og_writer_finish(&sentence);
}

void og_write_stats_text(og_writer *out, const og_study *study)
{
    const og_stats *stats = study->stats;
    put_heading(out, study);
    og_put_stops_text(out, stats->store);
    put_figures(out, study);
    og_put_efficiencies(out, stats, &study->advice->ranks);
    put_predictions(out, stats, study->advice);
    og_put_process_table(out, stats, &study->advice->ranks);
    og_put_call_waits(out, stats->store, &study->advice->ranks);
    put_path(out, stats);
    put_rows(out, "construct", &stats->constructs, stats->span_ns);
    put_rows(out, "phase", &stats->phases, stats->span_ns);
    put_advice(out, stats, study->advice);
}
