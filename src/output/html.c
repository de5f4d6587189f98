/* Fills data/report/report.html with its style, its script and its data. */
#include "node_link.h"
#include "otter-graph/output.h"
#include "otter-graph/timeline.h"
#include "stats_json.h"

extern const unsigned char og_embedded_report_html[], og_embedded_report_css[],
    og_embedded_report_js[];

/* These keep the file small, whatever the trace. */
enum {
    OUTLINE_NODES = 24,
    DETAIL_NODES = 400,
    DETAIL_ROWS = 120, /* Graphviz needs minutes for the long edges of a deeper graph */
    MOST_CONSTRUCTS = 60,
    MOST_ROWS = 200,
    LONGEST_TEXT = 200
};

static void put_level(og_json *json, const char *name, const og_graph *view, og_look look,
                      const og_stats *stats)
{
    og_writer svg = {0};
    og_json_open(json, NULL, '{');
    og_json_text(json, "name", name);
    const size_t longest = json->longest_text;
    json->longest_text = 0;
    og_json_text(json, "svg",
                 og_write_picture(&svg, view, &look, "svg") == OG_DRAWN ? og_writer_text(&svg)
                                                                        : NULL);
    json->longest_text = longest;
    og_put_nodes_and_links(json, view);
    og_json_open(json, "rows", '[');
    OG_EACH (node, view->nodes)
        og_json_number(json, NULL, og_row_of(stats, view, node));
    og_json_close(json, ']');
    og_json_close(json, '}');
    og_writer_finish(&svg);
}

static char *put_levels(og_json *json, const og_study *study, og_view_request request, og_look look)
{
    og_graph detail = {0};
    og_graph other = {0};
    const bool has_own_budget = request.most_nodes;
    request.most_nodes = has_own_budget ? request.most_nodes : DETAIL_NODES;
    char *mistake = og_make_view(&detail, study->graph, &request);
    if (mistake)
        return mistake;
    if (!has_own_budget) {
        other =
            og_fold(&detail, (og_budget){DETAIL_NODES, .most_room = {DETAIL_ROWS, DETAIL_NODES}});
        og_graph_free(&detail);
        detail = other;
    }
    look.has_no_tooltips = true;
    og_json_open(json, "levels", '[');
    other = og_fold(&detail, (og_budget){OUTLINE_NODES, .spares_critical_path = false});
    put_level(json, "Outline", &other, look, study->stats);
    og_graph_free(&other);

    og_look turned = look;
    free(og_make_page(&other, study->graph, &request, &turned));
    put_level(json, "One page", &other, turned, study->stats);
    og_graph_free(&other);
    put_level(json, "Detail", &detail, look, study->stats);
    og_graph_free(&detail);

    free(og_make_view(
        &other, study->graph,
        &(og_view_request){request.selection, OG_VIEW_CONSTRUCTS, .most_nodes = MOST_CONSTRUCTS}));
    put_level(json, "Constructs", &other, look, study->stats);
    og_graph_free(&other);
    og_json_close(json, ']');
    return NULL;
}

/* In hundredths. */
static void put_series(og_json *json, const char *key, const double *series)
{
    og_json_open(json, key, '[');
    for (size_t i = 0; i < OG_BUCKETS; i++)
        og_json_number(json, NULL, series[i] > 0 ? (uint64_t)(series[i] * 200 + 1) / 2 : 0);
    og_json_close(json, ']');
}

static void put_activity(og_json *json, const og_graph *graph)
{
    og_activity *activity = og_activity_of(graph);
    put_series(json, "running", activity->running);
    put_series(json, "ready", activity->ready);
    og_json_number(json, "threads_per_lane", activity->threads_per_lane);
    og_json_open(json, "lanes", '[');
    for (size_t lane = 0; lane < activity->lanes; lane++) {
        og_json_open(json, NULL, '{');
        put_series(json, "working", activity->working[lane]);
        put_series(json, "waiting", activity->waiting[lane]);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    free(activity);
}

/* Entry i counts the tasks of 2^i nanoseconds or more, but under twice that. */
static void put_lengths(og_json *json, const og_study *study)
{
    uint64_t counts[64] = {0};
    for (size_t t = 0; t < study->graph->tasks.tasks.count; t++)
        if (study->graph->tasks.tasks.items[t].type == OG_TASK_EXPLICIT)
            counts[63 - __builtin_clzll(study->stats->task_work_ns[t] | 1)]++;
    og_json_open(json, "lengths", '[');
    for (size_t i = 0; i < OG_COUNT(counts); i++)
        og_json_number(json, NULL, counts[i]);
    og_json_close(json, ']');
}

static void put_warnings(og_json *json, const og_report *report)
{
    og_json_open(json, "warnings", '[');
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        if (!og_report_has(report, code) || og_diagnostics[code].severity == OG_NOTE)
            continue;
        og_json_open(json, NULL, '{');
        og_json_text(json, "code", og_diagnostics[code].name);
        og_json_text(json, "message", report->findings[code].headline);
        og_json_strings(json, "help", &report->findings[code].advice);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

static char *put_data(og_writer *out, const og_study *study, const og_view_request *request,
                      const og_look *look)
{
    og_json json = {out, .longest_text = LONGEST_TEXT};
    og_json_open(&json, NULL, '{');
    og_put_stats(&json, "stats", study, MOST_ROWS);
    og_json_flag(&json, "recovered", og_report_has_errors(study->report));
    put_warnings(&json, study->report);
    put_activity(&json, study->graph);
    put_lengths(&json, study);
    char *mistake = put_levels(&json, study, *request, *look);
    og_json_close(&json, '}');
    return mistake;
}

/* Writes the page up to a mark, and returns what follows the mark. */
static const char *put_up_to(og_writer *out, const char *page, const char *mark)
{
    const char *found = strstr(page, mark);
    if (!found)
        abort();
    og_put_bytes(out, page, (size_t)(found - page));
    return found + strlen(mark);
}

char *og_write_html(og_writer *out, const og_study *study, const og_view_request *request,
                    const og_look *look)
{
    og_writer data = {0};
    char *mistake = put_data(&data, study, request, look);
    if (!mistake) {
        const char *rest =
            put_up_to(out, (const char *)og_embedded_report_html, "/* report.css */");
        og_put(out, (const char *)og_embedded_report_css);
        rest = put_up_to(out, rest, "/* data */");
        og_put(out, og_writer_text(&data));
        rest = put_up_to(out, rest, "/* report.js */");
        og_put(out, (const char *)og_embedded_report_js);
        og_put(out, rest);
    }
    og_writer_finish(&data);
    return mistake;
}
