#include "api/view.h"

#include "api/call.h"
#include "api/options.h"
#include "base/text.h"
#include "view/labels.h"

enum {
    VIEW,
    COLLAPSE,
    DEPTH,
    MAX_NODES,
    TASK,
    PHASE,
    PROCESS,
    OPEN,
    OPTION_COUNT
};

static const og_api_option known_options[OPTION_COUNT] = {
    [VIEW] = {"view", .choices = og_view_kind_names},
    [COLLAPSE] = {"collapse", .choices = og_collapsing_names, .usual = "all"},
    [DEPTH] = {"depth", .min = 1, .max = UINT64_MAX},
    [MAX_NODES] = {"max-nodes", .min = OG_MIN_BUDGET, .max = UINT64_MAX},
    [TASK] = {"task", .max = UINT64_MAX},
    [PHASE] = {"phase", .takes_text = true},
    [PROCESS] = {"process", .max = UINT64_MAX},
    [OPEN] = {"open", .takes_text = true},
};

/* It borrows the texts. */
static og_view_request request_of(const og_api_value *values)
{
    og_view_request request = {.selection = {.has_task = values[TASK].is_given,
                                             .has_process = values[PROCESS].is_given,
                                             .task = values[TASK].number,
                                             .process = values[PROCESS].number,
                                             .phase = values[PHASE].text},
                               .kind = values[VIEW].number,
                               .depth = values[DEPTH].number,
                               .max_nodes = values[MAX_NODES].number,
                               .fold = values[OPEN].text};
    if (values[COLLAPSE].is_given)
        request.collapsing = OG_COLLAPSE_SIBLINGS + values[COLLAPSE].number;
    og_settle_request(&request);
    return request;
}

static otter_graph_status check_request(const otter_graph_trace *trace,
                                        const og_view_request *request)
{
    const otter_graph_status status = og_need_graph(trace);
    if (status != OTTER_GRAPH_OK)
        return status;
    if (request->kind == OG_VIEW_CONSTRUCTS && request->depth)
        return og_refuse(OTTER_GRAPH_BAD_ARGUMENT,
                         "constructs have no depth; leave out depth, or give view=tree");
    og_choice choice;
    char *mistake = og_choose(&choice, &trace->run.dag, &request->selection);
    free(choice.has_scope);
    if (mistake)
        return og_refuse_with(OTTER_GRAPH_BAD_ARGUMENT, mistake);
    return OTTER_GRAPH_OK;
}

typedef struct {
    otter_graph_trace *trace;
    const char *const *options;
    otter_graph_view *made;
} choosing;

static otter_graph_status choose(void *data, const og_host *callers)
{
    (void)callers;
    choosing *self = data;
    og_api_value values[OPTION_COUNT];
    if (!og_read_options(self->options, known_options, OPTION_COUNT, values))
        return OTTER_GRAPH_BAD_ARGUMENT;
    const og_view_request request = request_of(values);
    const otter_graph_status status = check_request(self->trace, &request);
    if (status != OTTER_GRAPH_OK)
        return status;
    otter_graph_view *view = self->made = og_alloc(1, sizeof *view);
    *view = (otter_graph_view){self->trace, .request = request};
    if (request.selection.phase)
        view->request.selection.phase = view->phase = og_copy(request.selection.phase);
    if (request.fold)
        view->request.fold = view->fold = og_copy(request.fold);
    return OTTER_GRAPH_OK;
}

otter_graph_status otter_graph_choose_view(otter_graph_trace *trace, const char *const *options,
                                           otter_graph_view **view)
{
    if (view)
        *view = NULL;
    if (!trace || !view)
        return OG_REFUSE_NULL("trace and view");
    choosing self = {trace, options, NULL};
    const otter_graph_status status =
        og_make_call((og_api_call){choose, NULL, &self, trace->threads});
    if (status == OTTER_GRAPH_OK) {
        trace->references++;
        *view = self.made;
    }
    return status;
}

void otter_graph_close_view(otter_graph_view *view)
{
    if (!view)
        return;
    otter_graph_close(view->trace);
    free(view->phase);
    free(view->fold);
    free(view);
}

otter_graph_status og_convert_view(og_writer *out, og_run *run, const char *name,
                                   const og_conversion *conversion)
{
    og_converted result = og_convert(out, run, name, conversion);
    OG_EACH (message, result.messages)
        og_remark("%s", *message);
    og_strings_free(&result.messages);
    if (result.dropped_edges) {
        char *dropped = og_describe_dropped_edges(result.dropped_edges);
        og_remark("%s", dropped);
        free(dropped);
    }
    if (result.mistake)
        return og_refuse_with(OTTER_GRAPH_BAD_ARGUMENT, result.mistake);
    if (result.drawing == OG_DRAWING_TOO_SLOW)
        return og_refuse(
            OTTER_GRAPH_CANNOT_DRAW,
            "the layout of %s nodes takes too long; lower max-nodes, or raise layout-timeout",
            og_grouped(result.nodes).text);
    if (result.drawing == OG_DRAWING_FAILED)
        return og_refuse(OTTER_GRAPH_CANNOT_DRAW,
                         "Graphviz cannot draw this as %s; check its plugins with dot -v and that "
                         "SIGCHLD is not ignored, or write DOT",
                         conversion->format->name);
    return OTTER_GRAPH_OK;
}
