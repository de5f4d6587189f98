/* The analysis as JSON, and the tasks as CSV. */
#include "format/stats_json.h"

static void put_rows(og_json *json, const char *key, const og_rows *rows, uint64_t span_ns)
{
    og_json_open(json, key, '[');
    OG_EACH (row, *rows) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", row->name);
        og_json_number(json, "count", row->count);
        og_json_number(json, "work_ns", row->work_ns);
        og_json_number(json, "span_ns", row->span_ns);
        og_json_real(json, "span_share", og_ratio(row->span_ns, span_ns));
        if (row->is_explicit && row->count) {
            og_json_number(json, "min_ns", row->min_ns);
            og_json_number(json, "median_ns", row->median_ns);
            og_json_number(json, "p95_ns", row->p95_ns);
            og_json_number(json, "max_ns", row->max_ns);
        }
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

static void put_totals(og_json *json, const og_study *study)
{
    const og_stats *stats = study->stats;
    const og_usage *usage = &study->graph->usage;
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        {"tasks", stats->tasks},
        {"taskwaits", stats->taskwaits},
        {"taskgroups", stats->taskgroups},
        {"barriers", stats->barriers},
        {"parallel_regions", stats->regions},
        {"depth", stats->depth},
        {"threads", usage->threads},
        {"elapsed_ns", usage->elapsed_ns},
        {"idle_in_waits_ns", usage->in_waits_ns},
        {"idle_in_barriers_ns", usage->in_barriers_ns},
        {"work_ns", stats->work_ns},
        {"span_ns", stats->span_ns},
        {"traced_work_ns", study->traced_work_ns},
        {"traced_span_ns", study->traced_span_ns},
        {"longest_process", stats->longest_process},
    };
    for (size_t i = 0; i < OG_COUNT(numbers); i++)
        og_json_number(json, numbers[i].key, numbers[i].value);
    og_json_real(json, "parallelism", og_ratio(stats->work_ns, stats->span_ns));
    og_json_real(json, "speedup", og_ratio(study->traced_work_ns, usage->elapsed_ns));
    og_strings caveats = og_list_caveats(study);
    og_json_strings(json, "span_caveats", &caveats);
    og_strings_free(&caveats);
    og_json_strings(json, "what_if", study->what_ifs);
    og_json_open(json, "processes", '[');
    OG_EACH (process, stats->processes) {
        og_json_open(json, NULL, '{');
        og_json_number(json, "process", (uint64_t)(process - stats->processes.items));
        og_json_number(json, "tasks", process->tasks);
        og_json_number(json, "work_ns", process->work_ns);
        og_json_number(json, "span_ns", process->span_ns);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

static void put_advice(og_json *json, const og_stats *stats)
{
    static const char *const kinds[OG_SYMPTOM_KIND_COUNT] = {"short-tasks", "serial-stretch",
                                                             "creation-loop", "straggler"};
    og_json_open(json, "gains", '[');
    OG_EACH (gain, stats->gains) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", gain->name);
        og_json_number(json, "span_ns", gain->span_ns);
        og_json_number(json, "gain_ns", gain->gain_ns);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    og_json_open(json, "findings", '[');
    OG_EACH (symptom, stats->symptoms) {
        og_writer message = {0};
        og_put_symptom(&message, stats, symptom);
        og_json_open(json, NULL, '{');
        og_json_text(json, "kind", kinds[symptom->kind]);
        og_json_text(json, "name", symptom->name);
        og_json_number(json, "count", symptom->count);
        og_json_number(json, "time_ns", symptom->ns);
        og_json_text(json, "message", og_writer_text(&message));
        og_json_close(json, '}');
        og_writer_finish(&message);
    }
    og_json_close(json, ']');
    og_json_open(json, "predicted", '[');
    OG_EACH (prediction, stats->predictions) {
        og_json_open(json, NULL, '{');
        og_json_number(json, "cores", prediction->cores);
        og_json_number(json, "time_ns", prediction->time_ns);
        og_json_real(json, "speedup", prediction->speedup);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

void og_put_stats(og_json *json, const char *key, const og_study *whole, size_t max)
{
    og_stats cut = *whole->stats;
    cut.constructs.count = OG_MIN(cut.constructs.count, max);
    cut.phases.count = OG_MIN(cut.phases.count, max);
    cut.processes.count = OG_MIN(cut.processes.count, max);
    cut.path.count = OG_MIN(cut.path.count, max);
    og_study shown = *whole;
    const og_study *study = &shown;
    const og_stats *stats = shown.stats = &cut;
    og_json_open(json, key, '{');
    og_json_number(json, "version", 1);
    og_json_text(json, "path", study->name);
    og_json_text(json, "producer", study->diagnosis->producer);
    put_totals(json, study);
    put_rows(json, "constructs", &stats->constructs, stats->span_ns);
    put_rows(json, "phases", &stats->phases, stats->span_ns);
    put_advice(json, stats);
    og_json_open(json, "critical_path", '[');
    OG_EACH (leg, stats->path) {
        const og_node *node = &study->graph->nodes.items[leg->node];
        if (!leg->length_ns)
            continue;
        og_json_open(json, NULL, '{');
        og_json_text(json, "kind", og_node_kind_name(node->kind));
        og_json_id(json, "task", og_task_of(study->graph, node)->id);
        og_json_text(json, "construct",
                     stats->constructs.items[og_row_of(stats, study->graph, node)].name);
        og_json_number(json, "start_ns", leg->start_ns);
        og_json_number(json, "length_ns", leg->length_ns);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    og_json_close(json, '}');
}

void og_write_stats_json(og_writer *out, const og_study *study)
{
    og_put_stats(&(og_json){out, .lines_to_depth = 2}, NULL, study, SIZE_MAX);
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
static void put_text_cell(og_writer *out, const char *text)
{
    og_put(out, ",");
    if (!text || !*text)
        return;
    const char first = text[strspn(text, " ")];
    og_put(out, first && strchr("=+-@\t\n", first) ? "\"'" : "\"");
    og_put_text(out, text, OG_TEXT_CSV);
    og_put(out, "\"");
}

/* The same keeps it from rounding an id to 15 digits. */
static void put_id_cell(og_writer *out, uint64_t id)
{
    og_put(out, id >= 1000000000000000 ? ",'" : ",");
    og_put_number(out, id);
}

void og_write_tasks_csv(og_writer *out, const og_study *study)
{
    const og_graph *graph = study->graph;
    og_writer construct = {0};
    og_put(out, "process,task,parent,depth,work_ns,critical,construct,task_label,function,phase\n");
    for (size_t n = 0; n < graph->nodes.count && !out->error; n++, construct.count = 0) {
        const og_node *node = &graph->nodes.items[n];
        const og_task *task = og_task_of(graph, node);
        const og_site site = og_site_at(&graph->names, task->site);
        if (!og_summary_of(graph, n).tasks)
            continue;
        og_put_number(out, task->process);
        put_id_cell(out, task->id);
        if (task->is_adopted)
            og_put(out, ",");
        else
            put_id_cell(out, graph->tasks.tasks.items[task->parent].id);
        og_put(out, ",");
        og_put_number(out, study->stats->task_depth[node->task]);
        og_put(out, ",");
        og_put_number(out, study->stats->task_work_ns[node->task]);
        og_put(out, node->is_critical ? ",true" : ",false");
        og_put_construct(&construct, &graph->names, task->site);
        put_text_cell(out, og_writer_text(&construct));
        put_text_cell(out, og_string_at(&graph->names.strings, site.label));
        put_text_cell(out, og_string_at(&graph->names.strings, site.function));
        put_text_cell(out, og_phase_of(graph, node));
        og_put(out, "\n");
    }
    og_writer_finish(&construct);
}
