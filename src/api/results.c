/* Figures and tables of a whole run. */
#include "api/call.h"
#include "api/options.h"
#include "api/trace.h"
#include "app/analysis.h"
#include "format/stats/findings.h"

typedef enum {
    WORK,
    SPAN,
    ELAPSED,
    TASKS,
    THREADS,
    PROCESSES,
    FIGURE_COUNT
} figure;

static const char *const figure_names[FIGURE_COUNT + 1] = {
    [WORK] = "work_ns", [SPAN] = "span_ns",    [ELAPSED] = "elapsed_ns",
    [TASKS] = "tasks",  [THREADS] = "threads", [PROCESSES] = "processes"};

typedef enum {
    DIAGNOSTICS,
    CAVEATS,
    FINDINGS,
    NOTES,
    TABLE_COUNT
} table_kind;

static const char *const table_names[TABLE_COUNT + 1] = {[DIAGNOSTICS] = "diagnostics",
                                                         [CAVEATS] = "caveats",
                                                         [FINDINGS] = "findings",
                                                         [NOTES] = "notes"};

typedef struct {
    otter_graph_trace *trace;
    const char *name;
    og_results results; /* the trace's, and what this call adds */
    uint64_t number;
    const otter_graph_table *table;
} request;

static otter_graph_table *list_findings(const og_analysis *study)
{
    const og_names *names = &study->stats->dag->names;
    otter_graph_table *table = og_table_new();
    og_writer text = {0};
    OG_EACH (finding, study->advice->findings.list) {
        og_table_add_row(table);
        og_table_add_text(table, "kind", og_finding_kind_names[finding->kind]);
        text.count = 0;
        if (og_site_at(names, finding->site).file == OG_NONE)
            og_put(&text, finding->name);
        else
            og_put_construct(&text, names, finding->site);
        og_table_add_text(table, "place", og_writer_text(&text));
        og_table_add_text(table, "name", finding->name);
        text.count = 0;
        og_put_finding(&text, study, finding);
        og_table_add_text(table, "message", og_writer_text(&text));
        og_table_add_number(table, "gain_ns", finding->gain_ns);
        og_table_add_number(table, "count", finding->count);
        og_table_add_number(table, "time_ns", finding->time_ns);
    }
    og_writer_finish(&text);
    return table;
}

static otter_graph_status study_run(request *self, bool seeks_findings)
{
    /* Findings come only with a prediction. */
    static const uint64_t one_core = 1;
    og_analysis *analysis = NULL;
    char *mistake = og_analyse(&analysis, &self->trace->run, self->trace->name,
                               &(og_analysis_options){&one_core, .core_count = seeks_findings,
                                                      .threads = OG_TRACED_THREADS});
    if (!mistake && !self->results.caveats) {
        self->results.work_ns = analysis->stats->work_ns;
        self->results.span_ns = analysis->stats->span_ns;
        self->results.caveats = og_table_of_sentences(og_list_caveats(analysis));
    }
    if (!mistake && seeks_findings) {
        self->results.findings = list_findings(analysis);
        self->results.notes = og_table_of_sentences(og_list_notes(analysis));
    }
    og_analysis_free(analysis);
    if (mistake)
        return og_refuse_with(OTTER_GRAPH_UNKNOWN, mistake);
    return OTTER_GRAPH_OK;
}

static otter_graph_status need_measurement(request *self)
{
    if (self->results.caveats)
        return OTTER_GRAPH_OK;
    return study_run(self, false);
}

static otter_graph_status need_findings(request *self)
{
    if (self->results.findings)
        return OTTER_GRAPH_OK;
    /* Some changes are tried by reading the trace again. */
    const otter_graph_status status = og_need_same_files(self->trace);
    if (status != OTTER_GRAPH_OK)
        return status;
    return study_run(self, true);
}

/* Why the trace does not tell the figure, or NULL if it does. */
static const char *find_gap(const og_run *run, figure wanted)
{
    const bool is_time = wanted == WORK || wanted == SPAN || wanted == ELAPSED;
    if (run->diagnosis.samples_machine)
        return "the trace has samples of whatever ran, and no program's graph";
    if (is_time && run->diagnosis.faults[OG_MISSING_CLOCK].count)
        return "the trace does not say how fast its clock runs";
    if (wanted == SPAN && run->dag.lacks_waits)
        return "the trace has no waits";
    if (wanted == SPAN && run->dag.lacks_links)
        return "the trace lacks too many of its edges";
    return NULL;
}

static otter_graph_status need_figure(const request *self, figure wanted)
{
    const otter_graph_status status = og_need_graph(self->trace);
    if (status != OTTER_GRAPH_OK)
        return status;
    const char *gap = find_gap(&self->trace->run, wanted);
    if (gap)
        return og_refuse(OTTER_GRAPH_UNKNOWN,
                         "no %s can be given: %s; trace the program with otter-graph record",
                         self->name, gap);
    return OTTER_GRAPH_OK;
}

static otter_graph_status get_figure(void *data, const og_host *callers)
{
    (void)callers;
    request *self = data;
    self->results = self->trace->results;
    size_t wanted = 0;
    if (!og_find_name(self->name, figure_names, "figure", &wanted))
        return OTTER_GRAPH_BAD_ARGUMENT;
    otter_graph_status status = need_figure(self, wanted);
    if (status == OTTER_GRAPH_OK && (wanted == WORK || wanted == SPAN))
        status = need_measurement(self);
    if (status != OTTER_GRAPH_OK)
        return status;
    const og_run *run = &self->trace->run;
    const uint64_t figures[FIGURE_COUNT] = {
        [WORK] = self->results.work_ns,        [SPAN] = self->results.span_ns,
        [ELAPSED] = run->dag.usage.elapsed_ns, [TASKS] = run->diagnosis.tasks,
        [THREADS] = run->dag.usage.threads,    [PROCESSES] = run->dag.processes.count};
    self->number = figures[wanted];
    for (size_t row = 0; wanted == SPAN && row < otter_graph_rows(self->results.caveats); row++)
        og_remark("%s", otter_graph_text(self->results.caveats, row, "message"));
    if (wanted != SPAN && (run->diagnosis.losses || run->diagnosis.incomplete_tasks))
        og_remark("the trace is not whole, so this counts only what it has");
    return OTTER_GRAPH_OK;
}

static otter_graph_status get_table(void *data, const og_host *callers)
{
    (void)callers;
    request *self = data;
    self->results = self->trace->results;
    size_t wanted = 0;
    if (!og_find_name(self->name, table_names, "table", &wanted))
        return OTTER_GRAPH_BAD_ARGUMENT;
    otter_graph_status status = OTTER_GRAPH_OK;
    /* An empty list of findings would say that there is nothing to gain. */
    if (wanted == FINDINGS)
        status = need_figure(self, SPAN);
    else if (wanted != DIAGNOSTICS)
        status = og_need_graph(self->trace);
    if (status == OTTER_GRAPH_OK && wanted == CAVEATS)
        status = need_measurement(self);
    else if (status == OTTER_GRAPH_OK && wanted != DIAGNOSTICS)
        status = need_findings(self);
    const otter_graph_table *const tables[TABLE_COUNT] = {[DIAGNOSTICS] = self->trace->diagnostics,
                                                          [CAVEATS] = self->results.caveats,
                                                          [FINDINGS] = self->results.findings,
                                                          [NOTES] = self->results.notes};
    self->table = tables[wanted];
    return status;
}

static void keep_results(void *data)
{
    const request *self = data;
    self->trace->results = self->results;
}

otter_graph_status otter_graph_figure(otter_graph_trace *trace, const char *name, uint64_t *value)
{
    if (!trace || !name || !value)
        return OG_REFUSE_NULL("trace, name and value");
    request self = {trace, .name = name};
    const otter_graph_status status =
        og_make_call((og_api_call){get_figure, keep_results, &self, trace->threads});
    if (status == OTTER_GRAPH_OK)
        *value = self.number;
    return status;
}

otter_graph_status otter_graph_list(otter_graph_trace *trace, const char *name,
                                    const otter_graph_table **table)
{
    if (table)
        *table = NULL;
    if (!trace || !name || !table)
        return OG_REFUSE_NULL("trace, name and table");
    request self = {trace, .name = name};
    const otter_graph_status status =
        og_make_call((og_api_call){get_table, keep_results, &self, trace->threads});
    if (status == OTTER_GRAPH_OK)
        *table = self.table;
    return status;
}
