#include "analysis/constructs.h"
#include "analysis/path.h"
#include "format/stats/cells.h"
#include "format/stats/sections.h"
#include "view/labels.h"

enum {
    MAX_ROWS = 8,
    MAX_SEGMENTS = 5,
    MAX_GAINS = 3
};

static void put_window(og_writer *out, const og_axis *axis)
{
    const og_recorded_part *part = &axis->window;
    if (part->count > 1)
        og_put_format(out, "\nRecorded: %s in %s windows,", og_duration(axis->length_ns).text,
                      og_grouped(part->count).text);
    else if (part->count)
        og_put(out, "\nRecorded: the window");
    if (part->count)
        og_put_format(out, " from %s to %s of the run", og_duration(part->from_ns).text,
                      og_duration(part->to_ns).text);
}

static void put_heading(og_writer *out, const og_analysis *analysis)
{
    const og_stats *stats = analysis->stats;
    if (!og_is_plain(stats->dag)) {
        og_put_counted(out, "\n", stats->tasks, "task");
        og_put_format(out, ", depth %s", og_grouped(stats->depth).text);
        og_put_counted(out, ", ", stats->taskwaits, "taskwait");
        og_put_counted(out, ", ", stats->taskgroups, "taskgroup");
        og_put_counted(out, ", ", stats->barriers, "barrier");
        og_put_counted(out, ", ", stats->regions, "parallel region");
    }
    if (og_is_plain(stats->dag) ||
        (stats->dag->shares_cores && (stats->pthreads || stats->dag->has_child_processes))) {
        og_put_counted(out, "\n", stats->processes.count, "process");
        og_put_counted(out, ", ", stats->pthreads, "pthread");
        if (og_is_plain(stats->dag))
            og_put_counted(out, ", ", stats->barriers, "barrier");
    }
    if (analysis->diagnosis->facts.has_mpi_calls || stats->dag->usage.messages) {
        og_put_counted(out, "\n", stats->processes.count, "process");
        og_put_counted(out, ", ", stats->dag->usage.messages, "message");
        og_put_counted(out, ", ", stats->dag->usage.collectives, "collective");
        if (stats->dag->is_narrowed)
            og_put(out, " in the whole run");
    }
    put_window(out, &stats->dag->axis);
    char *part = og_describe_focus(&analysis->focus);
    if (part)
        og_put_text_after(out, "\nOnly ", part, OG_TEXT_TERMINAL);
    free(part);
    og_put(out, "\n\n");
}

static void put_time(og_writer *out, const og_analysis *analysis, const char *name, uint64_t ns,
                     uint64_t traced)
{
    og_put_format(out, "\n%-13s%s", name, og_duration(ns).text);
    if (analysis->what_ifs.count)
        og_put_format(out, " (traced: %s)", og_duration(traced).text);
}

static void put_figures(og_writer *out, const og_analysis *analysis)
{
    const og_stats *stats = analysis->stats;
    put_time(out, analysis, "work", stats->work_ns, analysis->traced_work_ns);
    if (stats->dag->device_tasks) {
        og_put_format(out, "\n%-13s%s", "on devices", og_duration(stats->device_ns).text);
        og_put_counted(out, ", in ", stats->dag->usage.streams, "stream");
    }
    put_time(out, analysis, "span", stats->span_ns, analysis->traced_span_ns);
    if (stats->processes.count > 1 && stats->dag->has_messages)
        og_put_process_name(out, ", ending in ", stats->dag, stats->longest_process);
    else if (stats->processes.count > 1 && og_ranks_differ_from_processes(stats->dag))
        og_put_process_name(out, ", in ", stats->dag, stats->longest_process);
    else if (stats->processes.count > 1 && !stats->dag->has_child_processes)
        og_put_format(out, ", in process %u", stats->longest_process);
    og_strings caveats = og_list_caveats(analysis);
    const char *lead = ", ";
    OG_EACH (caveat, caveats) {
        og_put_text_after(out, lead, *caveat, OG_TEXT_TERMINAL);
        lead = ";\n             ";
    }
    og_strings_free(&caveats);
    og_put_format(out, "\nparallelism  %.2f", og_parallelism(stats));
    char *explanation = og_explain_parallelism(analysis);
    if (explanation)
        og_put_text_after(out, ", ", explanation, OG_TEXT_TERMINAL);
    free(explanation);
    og_put(out, "\n");
}

/* A speed-up is shown with three digits, or with no decimals from 100 on. */
static int decimals_of(double speedup)
{
    if (speedup < 9.99)
        return 2;
    return speedup < 99.9 ? 1 : 0;
}

static void put_predictions(og_writer *out, const og_stats *stats, const og_advice *advice)
{
    if (og_has_one_thread_each(stats->dag) || stats->dag->lacks_waits)
        return;
    og_put(out,
           stats->processes.count > 1 && !stats->dag->shares_cores ? "cores each " : "on cores   ");
    OG_EACH (prediction, advice->predictions.each)
        og_put_number_cell(out, og_grouped(prediction->cores).text, 6);
    og_put(out, "\nspeed-up   ");
    OG_EACH (prediction, advice->predictions.each)
        og_put_format(out, " %5.*f", decimals_of(prediction->speedup), prediction->speedup);
    og_put(out,
           "\n"
           "             upper bounds: they assume that the work does not grow with the cores\n"
           "             otter-graph scale measures whether it does\n");
}

static void put_share(og_writer *out, uint64_t ns, uint64_t span_ns)
{
    og_put_number_cell(out, og_duration(ns).text, 9);
    og_put_number_cell(out, og_percent(ns, span_ns).text, 5);
    og_put(out, "  ");
}

static void put_step(og_writer *out, const og_stats *stats, const og_path_step *step)
{
    const og_node *node = &step->node;
    const og_task *task = &step->task;
    const bool is_team = node->kind == OG_NODE_TEAM;
    char *name = is_team ? og_name_of_site(&stats->dag->names, step->region_site, "a team")
                         : og_advised_name_of(stats, task);
    put_share(out, step->length_ns, stats->span_ns);
    if (stats->dag->has_messages && (is_team || node->kind == OG_NODE_DEVICE ||
                                     !og_stands_for_its_work(stats, task->process))) {
        og_put_process_name(out, "", stats->dag, task->process);
        og_put(out, ", ");
    }
    if (is_team)
        og_put(out, "the longest thread of ");
    og_put_name(out, &stats->dag->names, name);
    if (task->type == OG_TASK_EXPLICIT && task->site != OG_NONE)
        og_put_number_after(out, ", task ", task->id);
    if (stats->dag->has_child_processes)
        og_put_number_after(out, ", process ", task->process);
    if (og_node_kinds[node->kind].is_of_mpi) {
        og_put(out, ", after ");
        og_put_call(out, &stats->dag->names, node->site, node->kind);
    } else if (!node->begins_strand) {
        og_put_format(out, ", after %s", og_node_kinds[node->kind].name);
        if (node->kind >= OG_NODE_SIGNAL && node->site != OG_NONE) {
            char *place = og_name_of_site(&stats->dag->names, node->site, "");
            og_put(out, " at ");
            og_put_name(out, &stats->dag->names, place);
            free(place);
        }
    }
    og_put(out, "\n");
    free(name);
}

static void put_path(og_writer *out, const og_stats *stats)
{
    const uint64_t among_longest = og_length_of_nth_longest(stats, MAX_SEGMENTS);
    og_path_reader path = {stats, .min_ns = OG_MAX(among_longest, stats->span_ns / 100 + 1)};
    uint64_t rest = stats->span_ns;
    og_put_counted(out, "\nCritical path, of ", stats->nodes_on_path, "node");
    og_put(out, ":\n");
    const og_path_step *step = NULL;
    for (size_t shown = 0; shown < MAX_SEGMENTS && (step = og_next_path_step(&path)); shown++) {
        put_step(out, stats, step);
        rest -= step->length_ns;
    }
    og_path_reader_free(&path);
    if (rest > stats->span_ns / 200) {
        put_share(out, rest, stats->span_ns);
        og_put(out, "in shorter stretches\n");
    }
}

static void put_rest(og_writer *out, size_t count, size_t shown, const char *option)
{
    if (count > shown)
        og_put_format(out, "and %s more with less work; %s has all\n",
                      og_grouped(count - shown).text, option);
}

static void put_rows(og_writer *out, const char *title, const og_rows *all, bool are_on_device,
                     const og_stats *stats)
{
    const og_names *names = &stats->dag->names;
    const og_row *rows[MAX_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < og_count_rows(all); i++)
        if (all->items[i].is_on_device == are_on_device && count++ < MAX_ROWS)
            rows[count - 1] = &all->items[i];
    const size_t shown = OG_MIN(count, (size_t)MAX_ROWS);
    size_t width = OG_NAME_WIDTH;
    for (size_t i = 0; i < shown; i++)
        og_fit_name(&width, names, rows[i]->name);
    if (shown)
        og_put_format(out, "\n%-*s    count     %s  span    least   median      95%% greatest\n",
                      (int)width, title, are_on_device ? "time" : "work");
    for (size_t i = 0; i < shown; i++) {
        const og_row *row = rows[i];
        const uint64_t lengths[] = {row->min_ns, row->median_ns, row->p95_ns, row->max_ns};
        og_put_name_cell(out, names, row->name, width);
        og_put_number_cell(out, og_grouped(row->count).text, 9);
        og_put_number_cell(out, og_duration(row->work_ns).text, 9);
        og_put_number_cell(out, og_percent(row->span_ns, stats->span_ns).text, 6);
        for (size_t j = 0; j < OG_COUNT(lengths) && row->has_lengths && row->count; j++)
            og_put_number_cell(out, og_duration(lengths[j]).text, 9);
        og_put(out, "\n");
    }
    put_rest(out, count, shown, "--json");
}

static void put_regions(og_writer *out, const og_region_rows *rows, const og_stats *stats)
{
    const og_names *names = &stats->dag->names;
    const size_t shown = OG_MIN(rows->count, (size_t)MAX_ROWS);
    size_t width = OG_NAME_WIDTH;
    for (size_t i = 0; i < shown; i++)
        og_fit_name(&width, names, rows->items[i].name);
    if (shown)
        og_put_format(out, "\n%-*s     runs     work  span imbalance  kind\n", (int)width,
                      "region or loop");
    for (size_t i = 0; i < shown; i++) {
        const og_region_row *row = &rows->items[i];
        const og_short_text imbalance = og_percent(row->imbalance_ns, row->longest_ns);
        og_put_name_cell(out, names, row->name, width);
        og_put_number_cell(out, og_grouped(row->runs).text, 9);
        og_put_number_cell(out, og_duration(row->work_ns).text, 9);
        og_put_number_cell(out, og_percent(row->span_ns, stats->span_ns).text, 6);
        og_put_number_cell(out, row->longest_ns ? imbalance.text : "-", 10);
        og_put_format(out, "  %s\n", og_region_kind_names[row->kind]);
    }
    put_rest(out, rows->count, shown, "--csv=regions");
}

static void put_gains(og_writer *out, const og_stats *stats, const og_gains *gains)
{
    if (gains->count && gains->items[0].gain_ns)
        og_put(out, "\nIf one of these took no time, the span would fall by:\n");
    for (size_t i = 0; i < OG_MIN(gains->count, (size_t)MAX_GAINS); i++) {
        const og_gain *gain = &gains->items[i];
        if (!gain->gain_ns || (i && gain->gain_ns < stats->span_ns / 100))
            break;
        put_share(out, gain->gain_ns, stats->span_ns);
        og_put_name(out, &stats->dag->names, gain->name);
        og_put(out, "\n");
    }
}

void og_write_stats_text(og_writer *out, const og_analysis *analysis)
{
    const og_stats *stats = analysis->stats;
    og_put_deadlock_text(out, stats->dag);
    og_put_text(out, analysis->name, OG_TEXT_TERMINAL);
    og_put(out, ": ");
    og_put_shortened(out, analysis->diagnosis->facts.producer, 60);
    if (analysis->diagnosis->facts.samples_machine) {
        og_put(out, "\n");
        og_put_notes(out, analysis);
        return;
    }
    put_heading(out, analysis);
    og_put_stops_text(out, stats->dag);
    og_put_findings_text(out, analysis);
    put_figures(out, analysis);
    og_put_efficiencies(out, stats, &analysis->advice->ranks);
    put_predictions(out, stats, analysis->advice);
    og_put_process_table(out, stats, &analysis->advice->ranks);
    og_put_call_waits(out, stats->dag, &analysis->advice->ranks);
    if (!stats->dag->lacks_waits)
        put_path(out, stats);
    og_put_stretches_text(out, analysis);
    og_put_functions_text(out, analysis);
    put_rows(out, "construct", &stats->constructs, false, stats);
    put_rows(out, "kernel or copy", &stats->constructs, true, stats);
    put_regions(out, &analysis->advice->regions, stats);
    put_rows(out, "phase", &stats->phases, false, stats);
    put_gains(out, stats, &analysis->advice->gains);
}
