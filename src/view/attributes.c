#include "view/attributes.h"

#include "base/text.h"
#include "view/fold/fold_names.h"
#include "view/functions.h"
#include "view/labels.h"

enum {
    MAX_FUNCTION_NAME = 200
};

#define ATTRIBUTE(number, name, type) {name, type},
const og_attribute og_node_attributes[OG_NODE_ATTRIBUTE_COUNT] = {
#include "view/node_attributes.inc"
};
const og_attribute og_edge_attributes[OG_EDGE_ATTRIBUTE_COUNT] = {
#include "view/edge_attributes.inc"
};
#undef ATTRIBUTE

static OG_INLINE void set_number(og_node_values *into, og_node_attribute attribute, uint64_t number)
{
    into->present |= 1U << attribute;
    into->values[attribute] = (og_value){NULL, number};
}

/* An empty text is left out. */
static OG_INLINE void set_text(og_node_values *into, og_node_attribute attribute, const char *text)
{
    into->present |= (uint32_t)(*text != '\0') << attribute;
    into->values[attribute] = (og_value){text, 0};
}

static OG_INLINE og_value flag_value(bool is_true)
{
    return (og_value){is_true ? "true" : "false", is_true};
}

static OG_INLINE void set_flag(og_node_values *into, og_node_attribute attribute, bool is_true)
{
    into->present |= 1U << attribute;
    into->values[attribute] = flag_value(is_true);
}

static void describe_site(og_node_values *into, const og_view *view)
{
    const og_names *names = &view->dag->names;
    const og_site site = og_site_at(names, into->shown.task.site);
    const char *label = og_string_at(&names->strings, site.label);
    into->construct.count = into->task_label.count = 0;
    if (into->shown.summary.has_many_labels && *label) {
        og_put_pattern(&into->task_label, label);
        label = og_writer_text(&into->task_label);
        if (view->is_of_constructs && site.file != OG_NONE)
            label = "";
    }
    if (site.file == OG_NONE)
        og_put(&into->construct, label);
    else
        og_put_construct(&into->construct, names, into->shown.task.site);
    set_text(into, OG_ATTR_CONSTRUCT, og_writer_text(&into->construct));
    set_text(into, OG_ATTR_TASK_LABEL, label);
    set_text(into, OG_ATTR_FUNCTION, og_string_at(&names->strings, site.function));
}

static void describe_task(og_node_values *into, const og_view *view)
{
    const og_dag *dag = view->dag;
    const og_task *task = &into->shown.task;
    set_number(into, OG_ATTR_TASK, task->id);
    if (task->parent != OG_NONE && !task->is_adopted)
        set_number(into, OG_ATTR_PARENT, og_get(&dag->tasks.id, task->parent));
    set_text(into, OG_ATTR_TASK_TYPE, og_task_types[task->type].name);
    if (dag->processes.count > 1)
        set_number(into, OG_ATTR_PROCESS, task->process);
    if (task->site != OG_NONE)
        describe_site(into, view);
}

static void describe_merger(og_node_values *into)
{
    const og_summary *sum = &into->shown.summary;
    set_number(into, OG_ATTR_TASKS, sum->tasks);
    if (sum->times > 1)
        set_number(into, OG_ATTR_TIMES, sum->times);
    if (sum->count <= 1)
        return;
    set_number(into, OG_ATTR_COUNT, sum->count);
    set_number(into, OG_ATTR_MEAN_NS, into->shown.node.work_ns / sum->count);
    if (into->shown.node.kind != OG_NODE_GROUP) {
        set_number(into, OG_ATTR_MIN_NS, sum->min_ns);
        set_number(into, OG_ATTR_MAX_NS, sum->max_ns);
    }
}

static void describe_waits(og_node_values *into, const og_view *view)
{
    const og_names *names = &view->dag->names;
    const og_node *node = &into->shown.node;
    if (og_node_kinds[node->kind].is_of_mpi || node->kind == OG_NODE_DEVICE_WAIT)
        set_text(into, OG_ATTR_CALL,
                 og_string_at(&names->strings, og_site_at(names, node->site).label));
    if (into->shown.mpi_ns)
        set_number(into, OG_ATTR_MPI_NS, into->shown.mpi_ns);
    if (into->shown.lock_wait_ns)
        set_number(into, OG_ATTR_LOCK_WAIT_NS, into->shown.lock_wait_ns);
    if (into->shown.device_ns)
        set_number(into, OG_ATTR_DEVICE_NS, into->shown.device_ns);
}

/* A line for each, such as "62% solve". */
static void describe_functions(og_node_values *into, const og_view *view)
{
    const og_heaviest heaviest = og_heaviest_in_node(view, into->shown.index);
    into->functions.count = 0;
    for (uint32_t i = 0; i < heaviest.count; i++) {
        og_put_format(&into->functions, "%s%.0f%% ", i ? "\n" : "",
                      100 * og_ratio(heaviest.function_ns[i], heaviest.ns));
        og_put_shortened(&into->functions,
                         og_name_of_function(&view->dag->names, heaviest.functions[i]),
                         MAX_FUNCTION_NAME);
    }
    set_text(into, OG_ATTR_FUNCTIONS, og_writer_text(&into->functions));
}

void og_describe_node(og_node_values *into, const og_view *view, uint32_t index)
{
    into->shown = og_view_node_at(view, index);
    const og_node *node = &into->shown.node;
    const og_names *names = &view->dag->names;
    into->present = 0;
    into->label.count = into->place.count = into->fold.count = 0;
    if (og_can_be_opened(&into->shown)) {
        og_put_fold_name(&into->fold, view, index);
        set_text(into, OG_ATTR_FOLD, og_writer_text(&into->fold));
    }
    og_put_label(&into->label, view, &into->shown);
    if (node->kind == OG_NODE_GROUP)
        og_put_format(&into->label, "\n--open %s", og_writer_text(&into->fold));
    set_text(into, OG_ATTR_KIND, og_node_kinds[node->kind].name);
    set_text(into, OG_ATTR_LABEL, og_writer_text(&into->label));
    describe_task(into, view);
    describe_merger(into);
    describe_waits(into, view);
    if (view->dag->has_samples)
        describe_functions(into, view);
    if (node->site != into->shown.task.site && node->kind != OG_NODE_GROUP) {
        og_put_construct(&into->place, names, node->site);
        set_text(into, OG_ATTR_PLACE, og_writer_text(&into->place));
    }
    set_number(into, OG_ATTR_WORK_NS, node->work_ns);
    if (node->kind == OG_NODE_TEAM)
        set_number(into, OG_ATTR_LONGEST_NS, node->longest_ns);
    if (node->kind == OG_NODE_TEAM || node->kind == OG_NODE_PARALLEL_BEGIN)
        set_number(into, OG_ATTR_THREADS, node->threads);
    if (node->waits_for_descendants)
        set_text(into, OG_ATTR_WAITS_FOR, "descendants");
    set_flag(into, OG_ATTR_CRITICAL, into->shown.is_critical);
    if (node->scope != OG_NONE)
        set_text(into, OG_ATTR_PHASE,
                 og_string_at(&names->strings, view->frames->items[node->scope].phase));
    if (node->is_incomplete)
        set_flag(into, OG_ATTR_INCOMPLETE, true);
    if (node->has_stopped)
        set_flag(into, OG_ATTR_STOPPED, true);
}

void og_node_values_free(og_node_values *values)
{
    og_writer_finish(&values->label);
    og_writer_finish(&values->task_label);
    og_writer_finish(&values->place);
    og_writer_finish(&values->fold);
    og_writer_finish(&values->functions);
    og_writer_finish(&values->construct);
}

og_edge_values og_describe_edge(const og_dag *dag, const og_view_edge *edge, og_short_text *buffer)
{
    og_edge_values described = {1U << OG_EDGE_ATTR_KIND | 1U << OG_EDGE_ATTR_CRITICAL,
                                {[OG_EDGE_ATTR_KIND] = {og_edge_kinds[edge->kind].name, 0},
                                 [OG_EDGE_ATTR_OFFSET_NS] = {NULL, edge->offset_ns},
                                 [OG_EDGE_ATTR_COUNT] = {NULL, edge->count},
                                 [OG_EDGE_ATTR_CRITICAL] = flag_value(edge->is_critical)}};
    if (edge->kind == OG_EDGE_SPAWN || og_edge_kinds[edge->kind].leaves_at_start)
        described.present |= 1U << OG_EDGE_ATTR_OFFSET_NS;
    if (edge->count > 1)
        described.present |= 1U << OG_EDGE_ATTR_COUNT;
    if (edge->variable) {
        described.present |= 1U << OG_EDGE_ATTR_VARIABLE;
        described.values[OG_EDGE_ATTR_VARIABLE].text =
            og_variable_name(dag, edge->variable, buffer);
    }
    return described;
}
