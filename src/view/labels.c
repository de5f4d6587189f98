#include "view/labels.h"

#include "base/text.h"

enum {
    MAX_LABEL_CHARACTERS = 36
};

static void put_label_text(og_writer *out, const char *label, bool as_pattern)
{
    if (!as_pattern) {
        og_put_shortened(out, label, MAX_LABEL_CHARACTERS);
        return;
    }
    og_writer pattern = {0};
    og_put_pattern(&pattern, label);
    og_put_shortened(out, og_writer_text(&pattern), MAX_LABEL_CHARACTERS);
    og_writer_finish(&pattern);
}

static void put_line(og_writer *out, const og_names *names, const og_site *place)
{
    put_label_text(out, og_base_name(og_string_at(&names->strings, place->file)), false);
    if (place->line) {
        og_put(out, ":");
        og_put_number(out, place->line);
    }
}

void og_put_call(og_writer *out, const og_names *names, const og_node *node, const char *between)
{
    const og_site call = og_site_at(names, node->site);
    if (call.label == OG_NONE)
        og_put(out, og_node_kinds[node->kind].title);
    else
        put_label_text(out, og_string_at(&names->strings, call.label), false);
    if (call.label != OG_NONE && node->kind == OG_NODE_SEND_END)
        og_put(out, " ends");
    else if (call.label != OG_NONE && node->kind == OG_NODE_POST)
        og_put(out, " is posted");
    if (call.file != OG_NONE) {
        og_put(out, between);
        put_line(out, names, &call);
    }
}

void og_put_construct_name(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site place = og_site_at(names, site);
    if (site == OG_NONE) {
        og_put(out, "task");
    } else if (place.file == OG_NONE) {
        put_label_text(out, og_string_at(&names->strings, place.label),
                       !og_has_fixed_label(&place));
    } else {
        put_line(out, names, &place);
        og_writer instance = {0};
        og_put_instance(&instance, names, site);
        if (instance.count)
            put_label_text(out, og_writer_text(&instance), false);
        og_writer_finish(&instance);
    }
}

static void put_task_name(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_names *names = &view->store->names;
    const og_summary *sum = &shown->summary;
    const uint32_t label = og_site_at(names, shown->task.site).label;
    if (shown->task.type == OG_TASK_INITIAL) {
        og_put(out, "initial task");
    } else if (shown->task.type == OG_TASK_THREAD) {
        og_put(out, "pthread");
    } else if (label != OG_NONE && !(view->is_of_constructs && sum->has_many_labels)) {
        put_label_text(out, og_string_at(&names->strings, label), sum->has_many_labels);
    } else if (shown->task.site != OG_NONE || sum->has_many_tasks) {
        og_put_construct_name(out, names, shown->task.site);
    } else {
        og_put(out, "task ");
        og_put_number(out, shown->task.id);
    }
}

static void put_times(og_writer *out, const og_summary *sum)
{
    if (sum->min_times < sum->times)
        og_put_format(out, " x%u to x%u", sum->min_times, sum->times);
    else if (sum->times > 1)
        og_put_format(out, " x%u", sum->times);
}

/* Of a wait, a barrier or a region. Tasks and calls have theirs in their names. */
static void put_place(og_writer *out, const og_names *names, const og_node *node)
{
    const og_node_traits *traits = &og_node_kinds[node->kind];
    const og_site place = og_site_at(names, node->site);
    if (place.file == OG_NONE || og_is_end_of_task(node->kind) || traits->is_of_mpi ||
        traits->is_stretch)
        return;
    og_put(out, "\n");
    put_line(out, names, &place);
}

static void put_title(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_node *node = &shown->node;
    if (node->waits_for_descendants)
        og_put(out, "wait for descendants");
    else if (og_node_kinds[node->kind].is_of_mpi || node->kind == OG_NODE_DEVICE_WAIT)
        og_put_call(out, &view->store->names, node, "\n");
    else
        og_put(out, og_node_kinds[node->kind].title);
    if (og_is_end_of_task(node->kind))
        put_task_name(out, view, shown);
    else if (node->kind == OG_NODE_THREAD && !shown->summary.has_many_tasks)
        og_put_format(out, " %u", node->threads);
    else if (node->kind == OG_NODE_TEAM)
        og_put_counted(out, "", node->threads, "thread");
    put_times(out, &shown->summary);
    put_place(out, &view->store->names, node);
    if (node->kind == OG_NODE_PARALLEL_BEGIN)
        og_put_counted(out, "\n", node->threads, "thread");
}

static void put_work(og_writer *out, const og_node *node, const og_summary *sum)
{
    const bool is_stretch = og_node_kinds[node->kind].is_stretch;
    if (!is_stretch && !node->work_ns)
        return;
    og_put(out, "\n");
    /* This keeps the work after a wait from being read as the time spent in it. */
    if (!is_stretch)
        og_put(out, "then ");
    og_put(out, og_duration(node->work_ns).text);
    if (sum->count <= 1)
        return;
    if (sum->times != sum->count && sum->tasks)
        og_put_format(out, " for all %s", og_grouped(sum->count).text);
    else
        og_put(out, " in all");
    if (sum->tasks)
        og_put_format(out, "\nmean %s\n%s to %s", og_duration(node->work_ns / sum->count).text,
                      og_duration(sum->min_ns).text, og_duration(sum->max_ns).text);
}

static void put_group(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_summary *sum = &shown->summary;
    if (sum->branches == 1 && (shown->task.site != OG_NONE || sum->times != 1)) {
        put_task_name(out, view, shown);
        put_times(out, sum);
        og_put(out, "\n");
    } else if (sum->branches > 1 && sum->branches < sum->tasks) {
        og_put_counted(out, "", sum->branches, "subtree");
        og_put(out, "\n");
    } else if (sum->steps > 1) {
        og_put_counted(out, "", sum->steps, "step");
        og_put(out, "\n");
    }
    if (sum->tasks) {
        og_put_counted(out, "", sum->tasks, "task");
        og_put(out, "\n");
    }
    og_put(out, og_duration(shown->node.work_ns).text);
    if (shown->device_ns && shown->device_ns == shown->node.work_ns)
        og_put(out, " on devices");
    else if (shown->device_ns)
        og_put_format(out, "\n%s of it on devices", og_duration(shown->device_ns).text);
}

void og_put_opening(og_writer *out, const char *fold)
{
    og_put(out, "\n--open ");
    og_put(out, fold);
}

void og_put_label(og_writer *out, const og_view *view, const og_view_node *shown)
{
    if (shown->node.kind == OG_NODE_GROUP) {
        put_group(out, view, shown);
    } else {
        put_title(out, view, shown);
        put_work(out, &shown->node, &shown->summary);
    }
    if (shown->node.has_stopped)
        og_put(out, "\n(stopped here)");
    else if (shown->node.is_incomplete)
        og_put(out, "\n(incomplete)");
}

void og_put_scope_label(og_writer *out, const og_names *names, const og_scope *scope)
{
    if (scope->kind == OG_SCOPE_PHASE) {
        og_put(out, "phase: ");
        put_label_text(out, og_string_at(&names->strings, scope->phase), false);
    } else if (scope->kind == OG_SCOPE_LOOP) {
        og_put_format(out, "repeats x%u", scope->times);
    } else if (scope->kind == OG_SCOPE_PROCESS) {
        og_put_format(out, "process %u", scope->process);
        if (scope->times > 1)
            og_put_format(out, " and %s like it", og_grouped(scope->times - 1).text);
        if (scope->imbalance > 0)
            og_put_format(out, "\nunlike work: process %u has\n%.2f times their mean",
                          scope->heaviest, (double)scope->imbalance);
    }
}
