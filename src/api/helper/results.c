/* The figures and tables of a whole run. api/table.h says how they are sent. */
#include "api/helper/worker.h"
#include "app/analysis.h"
#include "format/stats/sections.h"

typedef enum {
    WORK,
    SPAN,
    ELAPSED,
    TASKS,
    THREADS,
    PROCESSES,
    DEADLOCK,
    FIGURE_COUNT
} figure;

static const char *const figure_names[FIGURE_COUNT + 1] = {
    [WORK] = "work_ns",    [SPAN] = "span_ns",        [ELAPSED] = "elapsed_ns", [TASKS] = "tasks",
    [THREADS] = "threads", [PROCESSES] = "processes", [DEADLOCK] = "deadlock"};

typedef enum {
    DIAGNOSTICS,
    CAVEATS,
    FINDINGS,
    NOTES,
    TABLE_COUNT
} table;

static const char *const table_names[TABLE_COUNT + 1] = {[DIAGNOSTICS] = "diagnostics",
                                                         [CAVEATS] = "caveats",
                                                         [FINDINGS] = "findings",
                                                         [NOTES] = "notes"};

static void begin_table(og_worker *worker, og_call_kind kind, const char *name, const char *message,
                        size_t rows, size_t columns)
{
    og_send_number(worker, kind);
    og_send_text(worker, name);
    og_send_text(worker, message);
    og_send_number(worker, rows);
    og_send_number(worker, columns);
}

static void send_number_cell(og_worker *worker, const char *column, uint64_t number)
{
    og_send_text(worker, column);
    og_send_number(worker, OG_TYPE_NUMBER);
    og_send_number(worker, number);
}

static void send_lines_cell(og_worker *worker, const char *column, char *const *lines, size_t count)
{
    og_writer safe = {0};
    for (size_t i = 0; i < count; i++) {
        if (safe.count && *lines[i])
            og_put(&safe, "\n");
        og_put_text(&safe, lines[i], OG_TEXT_TERMINAL);
    }
    og_send_text(worker, column);
    og_send_number(worker, OG_TYPE_TEXT);
    og_send_text(worker, og_writer_text(&safe));
    og_writer_finish(&safe);
}

static void send_text_cell(og_worker *worker, const char *column, const char *text)
{
    send_lines_cell(worker, column, (char *const *)&text, 1);
}

void og_send_diagnostics(og_worker *worker)
{
    const og_diagnosis *diagnosis = &worker->trace->run.diagnosis;
    size_t rows = 0;
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        rows += og_has_fault(diagnosis, code);
    begin_table(worker, OG_CALL_LIST, table_names[DIAGNOSTICS], "", rows, 7);
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        const og_fault *fault = &diagnosis->faults[code];
        if (!og_has_fault(diagnosis, code))
            continue;
        send_text_cell(worker, "code", og_diagnostics[code].name);
        send_text_cell(worker, "severity", og_severity_name(og_diagnostics[code].severity));
        send_number_cell(worker, "count", fault->count);
        send_text_cell(worker, "message", fault->headline);
        send_lines_cell(worker, "places", fault->places.items, fault->places.count);
        send_text_cell(worker, "cause", og_text_or(fault->cause, ""));
        send_lines_cell(worker, "help", fault->advice.items, fault->advice.count);
    }
}

static void send_findings(og_worker *worker, const og_analysis *analysis)
{
    og_send_number(worker, OG_RESULT_FOLLOWS);
    begin_table(worker, OG_CALL_LIST, table_names[FINDINGS], "",
                analysis->advice->findings.list.count, 7);
    OG_EACH (finding, analysis->advice->findings.list) {
        char *location = og_location_of_finding(analysis, finding);
        char *message = og_describe_finding(analysis, finding);
        send_text_cell(worker, "kind", og_finding_kind_names[finding->kind]);
        send_text_cell(worker, "place", location);
        send_text_cell(worker, "name", finding->name);
        send_text_cell(worker, "message", message);
        send_number_cell(worker, "gain_ns", finding->gain_ns);
        send_number_cell(worker, "count", finding->count);
        send_number_cell(worker, "time_ns", finding->time_ns);
        OG_FREE(location, message);
    }
}

static void send_sentences(og_worker *worker, table which, const og_strings *sentences)
{
    og_send_number(worker, OG_RESULT_FOLLOWS);
    begin_table(worker, OG_CALL_LIST, table_names[which], "", sentences->count, 1);
    OG_EACH (sentence, *sentences)
        send_text_cell(worker, "message", *sentence);
}

/* Why the trace does not tell the figure, or NULL if it does. */
static const char *why_unknown(const og_run *run, figure wanted)
{
    const bool is_time = wanted == WORK || wanted == SPAN || wanted == ELAPSED;
    if (run->diagnosis.facts.samples_machine)
        return "the trace has samples of whatever ran, and no program's graph";
    if (is_time && run->diagnosis.faults[OG_MISSING_CLOCK].count)
        return "the trace does not say how fast its clock runs";
    if (wanted == SPAN && run->dag.lacks_waits)
        return "the trace has no waits";
    if (wanted == SPAN && run->dag.lacks_links)
        return "the trace lacks too many of its edges";
    return NULL;
}

/* Sends nothing if the figure is unknown. `caveats` are those of the span, or else NULL. */
static void send_figure(og_worker *worker, figure which, uint64_t value, const og_strings *caveats)
{
    const og_run *run = &worker->trace->run;
    if (why_unknown(run, which))
        return;
    worker->message.count = 0;
    for (size_t i = 0; caveats && i < caveats->count; i++)
        og_remark(worker, caveats->items[i]);
    if (!caveats && (run->diagnosis.losses || run->diagnosis.incomplete_tasks))
        og_remark(worker, "the trace is not whole, so this counts only what it has");
    og_writer safe = {0};
    og_put_shortened(&safe, og_writer_text(&worker->message), OG_MAX_MESSAGE_CHARACTERS);
    og_send_number(worker, OG_RESULT_FOLLOWS);
    begin_table(worker, OG_CALL_FIGURE, figure_names[which], og_writer_text(&safe), 1, 1);
    send_number_cell(worker, "value", value);
    og_writer_finish(&safe);
}

/* Analyses the run as stats does, and sends all that comes of it. */
static void send_analysis(og_worker *worker, bool seeks_findings)
{
    const og_run *run = &worker->trace->run;
    /* Findings come only with a prediction. */
    static const uint64_t one_core = 1;
    og_analysis *analysis = NULL;
    char *mistake = og_analyse(&analysis, run, worker->trace->name,
                               &(og_analysis_options){&one_core, .core_count = seeks_findings,
                                                      .threads = OG_TRACED_THREADS});
    og_refuse_if(worker, OTTER_GRAPH_UNKNOWN, mistake);
    og_strings caveats = og_list_caveats(analysis);
    send_sentences(worker, CAVEATS, &caveats);
    send_figure(worker, WORK, analysis->stats->work_ns, NULL);
    send_figure(worker, SPAN, analysis->stats->span_ns, &caveats);
    if (!seeks_findings)
        return;
    const og_strings notes = og_list_notes(analysis);
    send_sentences(worker, NOTES, &notes);
    if (!why_unknown(run, SPAN))
        send_findings(worker, analysis);
}

static void need_figure(og_worker *worker, figure wanted)
{
    const char *reason = why_unknown(&worker->trace->run, wanted);
    if (reason)
        og_refuse(worker, OTTER_GRAPH_UNKNOWN,
                  "no %s can be given: %s; trace the program with otter-graph record",
                  worker->arguments.items[0], reason);
}

void og_serve_figure(og_worker *worker)
{
    const figure wanted = og_find_name(worker, "figure", worker->arguments.items[0], figure_names);
    og_need_graph(worker);
    need_figure(worker, wanted);
    const og_run *run = &worker->trace->run;
    send_figure(worker, ELAPSED, run->dag.usage.elapsed_ns, NULL);
    send_figure(worker, TASKS, run->diagnosis.facts.tasks, NULL);
    send_figure(worker, THREADS, run->dag.usage.threads, NULL);
    send_figure(worker, PROCESSES, run->dag.processes.count, NULL);
    send_figure(worker, DEADLOCK, run->dag.verdict.kind == OG_DEADLOCK, NULL);
    if (wanted == WORK || wanted == SPAN)
        send_analysis(worker, false);
}

/* Nobody asks for the diagnostics here, since they come with the trace. */
void og_serve_list(og_worker *worker)
{
    const table wanted = og_find_name(worker, "table", worker->arguments.items[0], table_names);
    og_need_graph(worker);
    /* An empty list of findings would say that there is nothing to gain. */
    if (wanted == FINDINGS)
        need_figure(worker, SPAN);
    send_analysis(worker, wanted != CAVEATS);
}
