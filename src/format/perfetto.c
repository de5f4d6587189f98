/* Chrome's trace events, which Perfetto opens. */
#include "analysis/timeline.h"
#include "base/text.h"
#include "format/labels.h"
#include "format/output.h"

typedef struct {
    og_writer *out;
    const og_graph *graph;
    const char *phase; /* that is asked for, or NULL */
    bool *is_in_phase; /* by task */
    bool *is_named;    /* by timeline */
    og_writer name;
    uint64_t events, arrows;
} tracer;

static void put_microseconds(og_writer *out, const char *key, uint64_t ns)
{
    const char decimals[] = {'.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10),
                             (char)('0' + ns % 10)};
    og_put(out, key);
    og_put_number(out, ns / 1000);
    og_put_bytes(out, decimals, sizeof decimals);
}

/* Ids start at 1, since Perfetto takes thread 0 to be the kernel's idle task. */
static void begin_event(tracer *self, const char *phase, uint32_t process, uint32_t timeline)
{
    og_put(self->out, self->events++ ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    og_put(self->out, phase);
    og_put(self->out, "\",\"pid\":");
    og_put_number(self->out, process + 1ULL);
    og_put(self->out, ",\"tid\":");
    og_put_number(self->out, timeline + 1ULL);
}

static void name_track(tracer *self, uint32_t process, uint32_t timeline)
{
    if (self->is_named[timeline])
        return;
    self->is_named[timeline] = true;
    begin_event(self, "M", process, timeline);
    og_put_format(self->out, ",\"name\":\"process_name\",\"args\":{\"name\":\"process %u\"}}",
                  process);
    begin_event(self, "M", process, timeline);
    og_put_format(self->out, ",\"name\":\"thread_name\",\"args\":{\"name\":\"thread %u\"}}",
                  self->graph->tasks.threads.items[timeline].number);
}

static const char *name_of(tracer *self, const og_task *task, const og_slice *slice)
{
    if (slice->wait && slice->wait->detail == OG_WAIT_BARRIER)
        return "barrier";
    if (slice->wait)
        return slice->wait->detail == OG_WAIT_GROUP ? "taskgroup" : "taskwait";
    if (task->type == OG_TASK_INITIAL || task->type == OG_TASK_IMPLICIT)
        return task->type == OG_TASK_INITIAL ? "initial task" : "implicit task";
    const uint32_t label = og_site_at(&self->graph->names, task->site).label;
    if (label != OG_NONE)
        return og_string_at(&self->graph->names.strings, label);
    self->name.count = 0;
    og_put_construct_name(&self->name, &self->graph->names, task->site);
    return og_writer_text(&self->name);
}

static void put_slice(void *data, const og_task *task, const og_slice *slice)
{
    tracer *self = data;
    if (self->phase && !self->is_in_phase[task - self->graph->tasks.tasks.items] &&
        strcmp(og_string_at(&self->graph->names.strings, slice->phase), self->phase) != 0)
        return;
    name_track(self, task->process, slice->timeline);
    begin_event(self, "X", task->process, slice->timeline);
    put_microseconds(self->out, ",\"ts\":", slice->start_ns);
    put_microseconds(self->out, ",\"dur\":", slice->end_ns - slice->start_ns);
    og_put(self->out,
           slice->wait ? ",\"cat\":\"wait\",\"name\":\"" : ",\"cat\":\"work\",\"name\":\"");
    og_put_text(self->out, name_of(self, task, slice), OG_TEXT_JSON);
    og_put(self->out, "\",\"args\":{\"task\":\"");
    og_put_number(self->out, task->id);
    og_put(self->out, "\"}}");
}

static void put_arrow_end(tracer *self, const og_edge *edge, bool is_start, uint64_t ns,
                          uint32_t timeline)
{
    begin_event(self, is_start ? "s" : "f",
                og_task_of(self->graph, &self->graph->nodes.items[edge->from])->process, timeline);
    put_microseconds(self->out, is_start ? ",\"ts\":" : ",\"bp\":\"e\",\"ts\":", ns);
    og_put(self->out, ",\"id\":");
    og_put_number(self->out, self->arrows);
    og_put(self->out, ",\"cat\":\"edge\",\"name\":\"");
    og_put(self->out, og_edge_kind_name(edge->kind));
    og_put(self->out, "\"}");
}

static void put_arrow(tracer *self, const og_life *lives, const og_edge *edge)
{
    const og_graph *graph = self->graph;
    const og_node *target = &graph->nodes.items[edge->to];
    const bool is_spawn = edge->kind == OG_EDGE_SPAWN;
    const og_moment from =
        is_spawn ? lives[target->task].created : lives[graph->nodes.items[edge->from].task].ended;
    /* The parent of an undeferred task goes on where and when that ends. */
    const bool is_resume = target->kind == OG_NODE_RESUME;
    const og_moment arrival = is_resume ? from : graph->moments[edge->to];
    const og_moment to = target->begins_strand ? lives[target->task].started : arrival;
    if (!from.is_known || !to.is_known)
        return;
    /* An arrow belongs to the slice around it, so one at a slice's end is moved just inside. */
    const uint64_t from_ns = og_ns_into_run(graph, from.time);
    const uint64_t start = from_ns - (!is_spawn && from_ns);
    const uint64_t end = og_ns_into_run(graph, to.time) - !(target->begins_strand || is_resume);
    if (end < start || end == UINT64_MAX)
        return;
    self->arrows++;
    put_arrow_end(self, edge, true, start, from.timeline);
    put_arrow_end(self, edge, false, end, to.timeline);
}

char *og_write_perfetto(og_writer *out, const og_graph *graph, const og_selection *selection)
{
    const size_t tasks = graph->tasks.tasks.count;
    bool *has_task = og_alloc(tasks, sizeof *has_task);
    bool *has_node = og_alloc(graph->nodes.count, sizeof *has_node);
    char *mistake = og_choose(graph, selection, has_task, has_node);
    tracer self = {out, graph, selection->phase, og_alloc(tasks, sizeof(bool)),
                   .is_named = og_alloc(graph->tasks.threads.count, sizeof(bool))};
    if (!mistake) {
        for (size_t n = 0; n < graph->nodes.count; n++)
            self.is_in_phase[graph->nodes.items[n].task] |=
                has_node[n] && graph->nodes.items[n].kind <= OG_NODE_TASK_BEGIN;
        og_put(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
        for (size_t t = 0; t < tasks && !out->error; t++)
            if (has_task[t])
                og_each_slice(graph, &graph->tasks.tasks.items[t], put_slice, &self);
        og_life *lives = og_lives_of(graph);
        OG_EACH (edge, graph->edges)
            if (edge->kind != OG_EDGE_CONTINUE && has_node[edge->from] && has_node[edge->to])
                put_arrow(&self, lives, edge);
        free(lives);
        og_put(out, "\n]}\n");
    }
    og_writer_finish(&self.name);
    free(self.is_in_phase);
    free(self.is_named);
    free(has_task);
    free(has_node);
    return mistake;
}
