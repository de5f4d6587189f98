/* Fills data/report/report.html with its style, its script and its data. */
#include "analysis/timeline.h"
#include "base/threads.h"
#include "format/levels.h"
#include "format/stats_json.h"

extern const unsigned char og_embedded_report_html[], og_embedded_report_css[],
    og_embedded_report_js[];

/* These keep the file small, whatever the trace. */
enum {
    MAX_ROWS = 200,
    MAX_TEXT_LENGTH = 200
};

/* In hundredths. */
static void put_series(og_json *json, const char *key, const double *series)
{
    og_json_open(json, key, '[');
    for (size_t i = 0; i < OG_BUCKETS; i++)
        og_json_number(json, NULL, series[i] > 0 ? (uint64_t)(series[i] * 200 + 1) / 2 : 0);
    og_json_close(json, ']');
}

static void put_activity(og_json *json, const og_activity *activity)
{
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

static void put_warnings(og_json *json, const og_diagnosis *diagnosis)
{
    og_json_open(json, "warnings", '[');
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        if (!og_has_fault(diagnosis, code) || og_diagnostics[code].severity == OG_NOTE)
            continue;
        og_json_open(json, NULL, '{');
        og_json_text(json, "code", og_diagnostics[code].name);
        og_json_text(json, "message", diagnosis->faults[code].headline);
        og_json_strings(json, "help", &diagnosis->faults[code].advice);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

typedef struct {
    const og_graph *graph;
    const og_view_request *request;
    og_stats stats;
    og_levels levels;
    og_activity *activity;
    char *mistake;
} contents;

/* The longest first. */
enum {
    LEVELS,
    ADVICE,
    CONSTRUCTS,
    ACTIVITY,
    PART_COUNT
};

static void prepare_part(void *data, size_t part)
{
    static const uint64_t cores[] = {1, 2, 4, 8, 16, 32, 64};
    contents *self = data;
    if (part == LEVELS)
        self->mistake = og_prepare_levels(&self->levels, self->graph, self->request);
    else if (part == ADVICE)
        og_advise(&self->stats, cores, OG_COUNT(cores));
    else if (part == CONSTRUCTS)
        og_prepare_constructs(&self->levels, self->graph, &self->request->selection);
    else
        self->activity = og_activity_of(self->graph);
}

static void put_data(og_writer *out, const og_study *study, contents *all, const og_look *look)
{
    og_json json = {out, .max_text_length = MAX_TEXT_LENGTH};
    og_json_open(&json, NULL, '{');
    og_put_stats(&json, "stats", study, MAX_ROWS);
    og_json_flag(&json, "recovered", og_has_errors(study->diagnosis));
    put_warnings(&json, study->diagnosis);
    put_activity(&json, all->activity);
    put_lengths(&json, study);
    og_put_levels(&json, &all->levels, study->stats, *look);
    og_json_close(&json, '}');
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

char *og_write_html(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                    og_graph *graph, const og_view_request *request, const og_look *look)
{
    contents all = {graph, request, .stats = og_measure(graph)};
    og_share_work(PART_COUNT, PART_COUNT, prepare_part, &all);
    if (!all.mistake) {
        const og_study study = {name,
                                diagnosis,
                                graph,
                                &all.stats,
                                all.stats.work_ns,
                                all.stats.span_ns,
                                &(og_strings){0}};
        const char *rest =
            put_up_to(out, (const char *)og_embedded_report_html, "/* report.css */");
        og_put(out, (const char *)og_embedded_report_css);
        rest = put_up_to(out, rest, "/* data */");
        put_data(out, &study, &all, look);
        rest = put_up_to(out, rest, "/* report.js */");
        og_put(out, (const char *)og_embedded_report_js);
        og_put(out, rest);
    }
    free(all.activity);
    og_levels_free(&all.levels);
    og_stats_free(&all.stats);
    return all.mistake;
}
