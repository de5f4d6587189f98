/* The analysis as one JSON object, for stats --json and for the HTML report. */
#include "analysis/constructs.h"
#include "analysis/path.h"
#include "format/stats/sections.h"

/* A focus counts in recorded time, so it can be placed only within a single window. */
static void put_window(og_json *json, const og_axis *axis, const og_focus *focus)
{
    og_recorded_part part = axis->window;
    if (!part.is_cut && !focus->from_ns && !focus->to_ns)
        return;
    if (!part.is_cut)
        part = (og_recorded_part){1, .to_ns = axis->length_ns};
    if (part.count == 1) {
        if (focus->to_ns)
            part.to_ns = OG_MIN(part.to_ns, part.from_ns + focus->to_ns);
        part.from_ns += focus->from_ns;
    }
    og_json_open(json, "window", '{');
    og_json_number(json, "from_ns", part.from_ns);
    og_json_number(json, "to_ns", part.to_ns);
    og_json_number(json, "count", part.count);
    og_json_close(json, '}');
}

static void put_heaviest(og_json *json, const og_analysis *analysis, og_work_part part,
                         uint32_t subject)
{
    const og_names *names = &analysis->stats->dag->names;
    const og_heaviest heaviest = og_heaviest_of(&analysis->advice->heaviest, names, part, subject);
    og_put_heaviest_json(json, names, &heaviest);
}

static void put_rows(og_json *json, const char *key, const og_rows *rows,
                     const og_analysis *analysis, size_t max)
{
    const og_stats *stats = analysis->stats;
    og_json_open(json, key, '[');
    for (size_t i = 0; i < OG_MIN(og_count_rows(rows), max); i++) {
        const og_row *row = &rows->items[i];
        og_json_open(json, NULL, '{');
        og_put_row_name_json(json, &stats->dag->names, row->has_lengths ? row->site : OG_NONE,
                             row->name);
        if (rows == &stats->constructs)
            og_put_callers_json(json, &stats->dag->names, row->has_lengths ? row->site : OG_NONE);
        og_json_number(json, "count", row->count);
        og_json_number(json, "work_ns", row->work_ns);
        og_json_number(json, "span_ns", row->span_ns);
        og_json_real(json, "span_share", og_ratio(row->span_ns, stats->span_ns));
        if (row->is_on_device)
            og_json_flag(json, "device", true);
        if (row->has_lengths && row->count) {
            og_json_number(json, "min_ns", row->min_ns);
            og_json_number(json, "median_ns", row->median_ns);
            og_json_number(json, "p95_ns", row->p95_ns);
            og_json_number(json, "max_ns", row->max_ns);
        }
        if (rows == &analysis->stats->constructs)
            put_heaviest(json, analysis, OG_IN_ROW, (uint32_t)i);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

static void put_regions(og_json *json, const og_analysis *analysis, size_t max)
{
    const og_region_rows *rows = &analysis->advice->regions;
    const og_names *names = &analysis->stats->dag->names;
    og_json_open(json, "regions", '[');
    for (size_t i = 0; i < OG_MIN(rows->count, max); i++) {
        const og_region_row *row = &rows->items[i];
        const char *function = og_string_at(&names->strings, og_site_at(names, row->site).function);
        og_json_open(json, NULL, '{');
        og_put_row_name_json(json, names, row->site, row->name);
        og_put_callers_json(json, names, row->pooled_callers ? OG_NONE : row->site);
        if (row->pooled_callers)
            og_json_number(json, "pooled_callers", row->pooled_callers);
        og_json_text(json, "kind", og_region_kind_names[row->kind]);
        if (*function &&
            og_site_at(names, row->site).label != og_site_at(names, row->site).function)
            og_json_text(json, "function", function);
        og_json_number(json, "runs", row->runs);
        if (row->iterations)
            og_json_number(json, "iterations", row->iterations);
        og_json_number(json, "work_ns", row->work_ns);
        og_json_number(json, "span_ns", row->span_ns);
        og_json_real(json, "span_share", og_ratio(row->span_ns, analysis->stats->span_ns));
        if (row->longest_ns) {
            og_json_number(json, "imbalance_ns", row->imbalance_ns);
            og_json_real(json, "imbalance", og_ratio(row->imbalance_ns, row->longest_ns));
        }
        put_heaviest(json, analysis, OG_IN_CONSTRUCT, row->site);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

static void put_uncontended(og_json *json, const og_stats *stats, size_t max)
{
    if (!stats->uncontended.count)
        return;
    og_json_open(json, "uncontended_locks", '[');
    for (size_t i = 0; i < OG_MIN(stats->uncontended.count, max); i++) {
        const og_uncontended *row = &stats->uncontended.items[i];
        char *place = og_name_of_site(&stats->dag->names, row->site, OG_UNNAMED_LOCKS);
        og_json_open(json, NULL, '{');
        og_json_text(json, "place", place);
        og_json_number(json, "count", row->count);
        og_json_number(json, "held_ns", row->held_ns);
        og_json_close(json, '}');
        free(place);
    }
    og_json_close(json, ']');
}

/* Frees the text, which may be NULL. */
static void put_if_any(og_json *json, const char *key, char *text)
{
    if (text)
        og_json_text(json, key, text);
    free(text);
}

static void put_totals(og_json *json, const og_analysis *analysis, size_t max)
{
    const og_stats *stats = analysis->stats;
    const og_usage *usage = &analysis->stats->dag->usage;
    og_json_number(json, "tasks", stats->tasks);
    og_json_number(json, "taskwaits", stats->taskwaits);
    og_json_number(json, "taskgroups", stats->taskgroups);
    og_json_number(json, "barriers", stats->barriers);
    og_json_number(json, "parallel_regions", stats->regions);
    if (stats->pthreads)
        og_json_number(json, "pthreads", stats->pthreads);
    og_json_number(json, "messages", usage->messages);
    og_json_number(json, "collectives", usage->collectives);
    og_json_number(json, "depth", stats->depth);
    og_json_number(json, "threads", usage->threads);
    og_json_number(json, "elapsed_ns", usage->elapsed_ns);
    og_json_number(json, "idle_in_waits_ns", usage->in_waits_ns);
    og_json_number(json, "idle_in_barriers_ns", usage->in_barriers_ns);
    og_json_number(json, "mpi_ns", usage->in_mpi_ns);
    og_json_number(json, "work_ns", stats->work_ns);
    og_json_number(json, "span_ns", stats->span_ns);
    og_json_number(json, "traced_work_ns", analysis->traced_work_ns);
    og_json_number(json, "traced_span_ns", analysis->traced_span_ns);
    og_json_number(json, "longest_process", stats->longest_process);
    if (stats->dag->device_tasks) {
        og_json_number(json, "streams", usage->streams);
        og_json_number(json, "device_ns", stats->device_ns);
    }
    og_json_real(json, "parallelism", og_parallelism(stats));
    put_if_any(json, "parallelism_note", og_explain_parallelism(analysis));
    if (stats->held_ns)
        og_json_number(json, "lock_held_ns", stats->held_ns);
    put_if_any(json, "part", og_describe_focus(&analysis->focus));
    put_window(json, &stats->dag->axis, &analysis->focus);
    og_json_real(json, "busy_threads", og_ratio(analysis->traced_work_ns, usage->elapsed_ns));
    og_strings caveats = og_list_caveats(analysis);
    og_json_strings(json, "span_caveats", &caveats);
    og_strings_free(&caveats);
    if (stats->dag->lacks_links)
        og_json_flag(json, "lacks_edges", true);
    if (stats->dag->lacks_waits)
        og_json_flag(json, "lacks_waits", true);
    if (og_is_simulated_in_shards(stats->dag))
        og_json_flag(json, "gains_are_estimates", true);
    if (analysis->diagnosis->facts.samples_machine)
        og_json_flag(json, "samples_only", true);
    og_json_strings(json, "what_if", &analysis->what_ifs);
    if (analysis->what_ifs.count)
        og_json_number(json, "what_if_elapsed_ns", og_supposed_elapsed_ns(analysis));
    og_put_processes_json(json, stats, &analysis->advice->ranks, max);
}

static void put_advice(og_json *json, const og_analysis *analysis)
{
    const og_advice *advice = analysis->advice;
    og_json_open(json, "gains", '[');
    OG_EACH (gain, advice->gains) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", gain->name);
        og_json_number(json, "span_ns", gain->span_ns);
        og_json_number(json, "gain_ns", gain->gain_ns);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    og_json_open(json, "predicted", '[');
    OG_EACH (prediction, advice->predictions.each) {
        if (analysis->stats->dag->lacks_waits)
            break;
        og_json_open(json, NULL, '{');
        og_json_number(json, "cores", prediction->cores);
        og_json_number(json, "time_ns", prediction->time_ns);
        og_json_real(json, "speedup", prediction->speedup);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

static void put_step(og_json *json, const og_stats *stats, const og_path_step *step)
{
    og_json_open(json, NULL, '{');
    og_json_text(json, "kind", og_node_kinds[step->node.kind].name);
    if (stats->dag->has_messages || stats->dag->has_child_processes)
        og_json_number(json, "process", step->task.process);
    og_json_id(json, "task", step->task.id);
    og_json_text(json, "construct", stats->constructs.items[step->row].name);
    og_json_number(json, "start_ns", step->start_ns);
    og_json_number(json, "length_ns", step->length_ns);
    og_json_close(json, '}');
}

static void put_figures(og_json *json, const og_analysis *analysis, size_t max)
{
    const og_stats *stats = analysis->stats;
    og_json_number(json, "version", 1);
    og_json_text(json, "path", analysis->name);
    og_json_text(json, "producer", analysis->diagnosis->facts.producer);
    put_totals(json, analysis, max);
    og_put_stops_json(json, stats->dag, max);
    put_rows(json, "constructs", &stats->constructs, analysis, max);
    put_rows(json, "phases", &stats->phases, analysis, max);
    put_regions(json, analysis, max);
    og_put_functions_json(json, analysis, max);
    put_uncontended(json, stats, max);
    og_put_findings_json(json, analysis);
}

void og_put_figures(og_json *json, const og_analysis *analysis)
{
    og_json_open(json, NULL, '{');
    put_figures(json, analysis, SIZE_MAX);
    og_json_close(json, '}');
}

void og_put_stats(og_json *json, const char *key, const og_analysis *analysis, size_t max)
{
    const og_stats *stats = analysis->stats;
    og_json_open(json, key, '{');
    put_figures(json, analysis, max);
    put_advice(json, analysis);
    og_json_open(json, "critical_path", '[');
    og_path_reader path = {stats, .min_ns = 1};
    for (const og_path_step *step; (step = og_next_path_step(&path)) && step->position < max;)
        put_step(json, stats, step);
    og_path_reader_free(&path);
    og_json_close(json, ']');
    og_json_close(json, '}');
}

void og_write_stats_json(og_writer *out, const og_analysis *analysis)
{
    og_put_stats(&(og_json){out, .lines_to_depth = 2}, NULL, analysis, SIZE_MAX);
}
