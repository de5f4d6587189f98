/* Fills data/report/report.html with its style, its script and its data. */
#include "format/report/html.h"

#include "analysis/constructs.h"
#include "format/graph/node_link.h"
#include "format/report/flames.h"
#include "format/report/html_contents.h"
#include "format/report/matrix.h"
#include "format/report/site_index.h"
#include "format/stats/sections.h"
#include "view/fold/reach.h"

#include <inttypes.h>

extern const unsigned char og_embedded_report_html[], og_embedded_report_css[],
    og_embedded_report_js[];

/* These keep the file small, whatever the trace. */
enum {
    MAX_NODES_WITH_REACH = 2000,
    MAX_TEXT_LENGTH = 200
};

/* The values are written in hundredths. */
static void put_series(og_json *json, const char *key, const double *series)
{
    og_json_open(json, key, '[');
    for (size_t i = 0; i < OG_BUCKETS; i++)
        og_json_number(json, NULL, (uint64_t)(OG_MAX(series[i], 0) * 200 + 1) / 2);
    og_json_close(json, ']');
}

void og_put_lane_name(og_json *json, const og_dag *dag, og_thread_row first, uint32_t count)
{
    og_writer name = {0};
    og_put(&name, count > 1 ? "from " : "");
    og_put_row_name(&name, dag, first);
    og_json_text(json, "name", og_writer_text(&name));
    og_json_flag(json, "is_stream", dag->threads.items[first.thread].is_stream);
    og_writer_finish(&name);
}

static void put_activity(og_json *json, const og_dag *dag, const og_activity *activity)
{
    put_series(json, "running", activity->running);
    put_series(json, "ready", activity->ready);
    og_json_number(json, "threads_per_lane", activity->rows_per_lane);
    og_json_open(json, "lanes", '[');
    for (size_t lane = 0; lane < activity->lanes; lane++) {
        og_json_open(json, NULL, '{');
        og_put_lane_name(json, dag, activity->first_rows[lane], activity->row_counts[lane]);
        put_series(json, "working", activity->working[lane]);
        put_series(json, "waiting", activity->waiting[lane]);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

/* Entry i counts the tasks of 2^i nanoseconds or more, but under twice that. */
static void put_lengths(og_json *json, const og_stats *stats)
{
    uint64_t counts[64] = {0};
    for (uint32_t task = 0; task < og_task_count(stats->dag); task++)
        if (og_type_of(stats->dag, task) == OG_TASK_EXPLICIT ||
            og_type_of(stats->dag, task) == OG_TASK_SLICE)
            counts[63 - __builtin_clzll(og_get(&stats->task_work_ns, task) | 1)]++;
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

/* Each row is a hexadecimal number. */
static void put_reach(og_json *json, const og_view *view)
{
    const og_reach reach = og_find_reach(view);
    og_writer digits = {0};
    og_json_open(json, "reach", '[');
    for (uint32_t node = 0; node <= og_view_size(view); node++) {
        digits.count = 0;
        for (size_t word = reach.words; word-- > 0;)
            og_put_format(&digits, "%016" PRIx64, og_reach_row(&reach, node)[word].word);
        const char *text = og_writer_text(&digits);
        og_json_text(json, NULL, text + OG_MIN(strspn(text, "0"), digits.count - 1));
    }
    og_json_close(json, ']');
    og_writer_finish(&digits);
    free(reach.rows);
}

/* The edges of a tree, and of the constructs, say who creates whom. */
static bool shows_creation(const og_view *view)
{
    while (view && !view->rule.keeps_only_spawns)
        view = view->base;
    return view;
}

static void put_level(og_json *json, const og_report_level *level, og_view_contents contents,
                      const og_report *report)
{
    const og_view *view = level->picture.view;
    og_json_text(json, "name", level->name);
    json->max_text_length = 0;
    if (level->note)
        og_json_text(json, "note", level->note);
    og_json_text(json, "svg", level->svg);
    if (shows_creation(view))
        og_json_flag(json, "shows_creation", true);
    else if (og_view_size(view) <= MAX_NODES_WITH_REACH)
        put_reach(json, view);
    json->max_text_length = MAX_TEXT_LENGTH;
    og_put_nodes_and_links(json, view);
    og_put_contents(json, contents);
    og_put_site_index(json, view);
    og_put_landings(json, &report->subjects, view);
    og_put_flames_of_nodes(json, view);
}

void og_put_report_level(og_json *json, const og_report_level *level, const og_report *report)
{
    og_view_contents contents = {.view = level->picture.view};
    og_find_contents(&contents, 1, &report->analysis, OG_MAX_REPORT_ROWS);
    put_level(json, level, contents, report);
}

/* The first level is an outline of the second, and of no use unless it is smaller. */
static size_t first_level_offered(const og_report *report)
{
    const og_report_level *levels = report->levels;
    return report->level_count > 1 && levels[1].svg &&
           og_view_size(levels[0].picture.view) >= og_view_size(levels[1].picture.view);
}

static void put_pictures(og_json *json, const og_report *report)
{
    const og_report_level *pictures = report->levels + first_level_offered(report);
    const size_t levels = report->level_count - first_level_offered(report);
    const size_t count = levels + report->closeup_count;
    og_view_contents *contents = og_alloc(count, sizeof *contents);
    for (size_t i = 0; i < count; i++)
        contents[i].view = pictures[i].picture.view;
    og_find_contents(contents, count, &report->analysis, OG_MAX_REPORT_ROWS);
    for (size_t i = 0, list = 0; list < 2; list++) {
        og_json_open(json, list ? "closeups" : "levels", '[');
        for (; i < (list ? count : levels); i++) {
            og_json_open(json, NULL, '{');
            put_level(json, &pictures[i], contents[i], report);
            og_json_close(json, '}');
        }
        og_json_close(json, ']');
    }
    free(contents);
}

/* The explorer's page asks for each picture when it shows it. */
static void put_level_names(og_json *json, const og_report *report)
{
    og_json_open(json, "levels", '[');
    for (size_t i = first_level_offered(report); i < report->level_count; i++) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "name", report->levels[i].name);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

/* How many rows each table would have without the limit. */
static void put_row_counts(og_json *json, const og_analysis *analysis)
{
    og_json_number(json, "max_rows", OG_MAX_REPORT_ROWS);
    og_json_open(json, "row_counts", '{');
    og_json_number(json, "constructs", og_count_rows(&analysis->stats->constructs));
    og_json_number(json, "phases", og_count_rows(&analysis->stats->phases));
    og_json_number(json, "regions", analysis->advice->regions.count);
    og_json_number(json, "functions", analysis->advice->profile.functions.count);
    og_json_close(json, '}');
}

/* Writes nothing if no process is a rank, and an empty list if each has its number as its rank. */
static void put_ranks(og_json *json, const og_dag *dag)
{
    bool has_ranks = false;
    bool differ = false;
    for (uint32_t process = 0; process < dag->processes.count; process++) {
        has_ranks |= dag->processes.items[process].rank != OG_NONE;
        differ |= dag->processes.items[process].rank != process;
    }
    if (!has_ranks)
        return;
    og_json_open(json, "ranks", '[');
    for (uint32_t process = 0; differ && process < dag->processes.count; process++) {
        if (dag->processes.items[process].rank == OG_NONE)
            og_json_text(json, NULL, NULL);
        else
            og_json_number(json, NULL, dag->processes.items[process].rank);
    }
    og_json_close(json, ']');
}

static void put_processes(og_json *json, const og_dag *dag, const og_ranks *ranks)
{
    og_json_number(json, "process_count", dag->processes.count);
    put_ranks(json, dag);
    og_json_flag(json, "has_one_thread_each", og_has_one_thread_each(dag));
    if (dag->shares_cores)
        og_json_flag(json, "shares_cores", true);
    if (og_is_plain(dag))
        og_json_flag(json, "is_plain", true);
    if (!ranks->waits)
        return;
    char *name = og_name_of_process(dag, ranks->slowest);
    og_json_open(json, "slowest", '{');
    og_json_text(json, "name", name);
    og_json_number(json, "work_ns", ranks->slowest_ns);
    og_json_number(json, "mean_ns", ranks->mean_ns);
    og_json_close(json, '}');
    free(name);
}

/* Writes the selection as command-line options. A command with --open must repeat them. */
static void put_selection(og_json *json, const og_selection *selection)
{
    og_strings words = {0};
    if (selection->has_process)
        og_strings_add(&words, "--process=%" PRIu64, selection->process);
    if (selection->has_task)
        og_strings_add(&words, "--task=%" PRIu64, selection->task);
    if (selection->phase)
        og_strings_add(&words, "--phase=%s", selection->phase);
    og_json_strings(json, "selection", &words);
    og_strings_free(&words);
}

static void put_data(og_writer *out, const og_report *report)
{
    const og_analysis *analysis = &report->analysis;
    og_json json = {.out = out};
    og_json_open(&json, NULL, '{');
    /* The path is not shortened, since the report puts it into commands. */
    og_json_text(&json, "path", analysis->name);
    put_selection(&json, &analysis->focus.selection);
    og_json_text(&json, "view", og_view_kind_names[report->kind]);
    if (report->is_served)
        og_json_flag(&json, "is_served", true);
    json.max_text_length = MAX_TEXT_LENGTH;
    og_put_stats(&json, "stats", analysis, OG_MAX_REPORT_ROWS);
    put_row_counts(&json, analysis);
    og_put_subjects(&json, &report->subjects, analysis);
    og_put_thread_time_words(&json, analysis);
    og_json_flag(&json, "recovered", og_has_errors(analysis->diagnosis));
    put_warnings(&json, analysis->diagnosis);
    put_activity(&json, analysis->stats->dag, report->activity);
    put_lengths(&json, analysis->stats);
    put_processes(&json, analysis->stats->dag, &analysis->advice->ranks);
    og_put_matrix(&json, analysis->stats->dag);
    og_put_flames_of_run(&json, analysis);
    if (report->is_served)
        put_level_names(&json, report);
    else
        put_pictures(&json, report);
    og_json_close(&json, '}');
}

/* Writes `html` up to `placeholder`, and returns what follows the placeholder. */
static const char *put_up_to(og_writer *out, const char *html, const char *placeholder)
{
    const char *found = strstr(html, placeholder);
    if (!found)
        abort();
    og_put_bytes(out, html, (size_t)(found - html));
    return found + strlen(placeholder);
}

void og_put_report(og_writer *out, const og_report *report)
{
    const char *rest = put_up_to(out, (const char *)og_embedded_report_html, "/* connect */");
    if (report->is_served)
        og_put(out, "; connect-src 'self'");
    rest = put_up_to(out, rest, "/* report.css */");
    og_put(out, (const char *)og_embedded_report_css);
    rest = put_up_to(out, rest, "/* data */");
    put_data(out, report);
    rest = put_up_to(out, rest, "/* report.js */");
    og_put(out, (const char *)og_embedded_report_js);
    og_put(out, rest);
}

static og_draw_status write_html(og_writer *out, const og_document *document)
{
    og_put_report(out, document->report);
    return OG_DRAWN;
}

const og_output_format og_html_format = {"html", "html", OG_SHOWS_REPORT, .needs_graphviz = true,
                                         .write = write_html};
