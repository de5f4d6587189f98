#include "format/labels.h"

#include "base/text.h"

enum {
    MAX_LABEL_CHARACTERS = 36
};

static void put_label_text(og_writer *out, const char *label, bool as_pattern)
{
    og_writer pattern = {0};
    if (as_pattern)
        og_put_pattern(&pattern, label);
    og_put_shortened(out, as_pattern ? og_writer_text(&pattern) : label, MAX_LABEL_CHARACTERS);
    og_writer_finish(&pattern);
}

void og_put_construct_name(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site place = og_site_at(names, site);
    if (place.file == OG_NONE) {
        put_label_text(out, site == OG_NONE ? "task" : og_string_at(&names->strings, place.label),
                       true);
        return;
    }
    put_label_text(out, og_base_name(og_string_at(&names->strings, place.file)), false);
    if (place.line) {
        og_put(out, ":");
        og_put_number(out, place.line);
    }
}

static void put_task_name(og_writer *out, const og_graph *graph, const og_task *task,
                          const og_summary *sum)
{
    const og_site site = og_site_at(&graph->names, task->site);
    if (task->type == OG_TASK_INITIAL) {
        og_put(out, "initial task");
    } else if (site.label != OG_NONE && !(sum->is_construct && sum->has_many_labels)) {
        put_label_text(out, og_string_at(&graph->names.strings, site.label), sum->has_many_labels);
    } else if (task->site != OG_NONE || sum->has_many_tasks) {
        og_put_construct_name(out, &graph->names, task->site);
    } else {
        og_put(out, "task ");
        og_put_number(out, task->id);
    }
}

void og_put_counted(og_writer *out, const char *lead, uint64_t count, const char *noun)
{
    og_put_format(out, "%s%s %s%s", lead, og_grouped(count).text, noun, og_plural(count));
}

static void put_times(og_writer *out, const og_summary *sum)
{
    if (sum->min_times < sum->times)
        og_put_format(out, " x%u to x%u", sum->min_times, sum->times);
    else if (sum->times > 1)
        og_put_format(out, " x%u", sum->times);
}

static void put_title(og_writer *out, const og_graph *graph, const og_node *node,
                      const og_summary *sum)
{
    static const char *const titles[OG_NODE_KIND_COUNT] = {
        [OG_NODE_TASK_END] = "end ",
        [OG_NODE_TASKWAIT] = "taskwait",
        [OG_NODE_TASKGROUP_BEGIN] = "taskgroup",
        [OG_NODE_TASKGROUP_END] = "end taskgroup",
        [OG_NODE_RESUME] = "resume",
        [OG_NODE_PARALLEL_BEGIN] = "parallel",
        [OG_NODE_BARRIER] = "barrier",
        [OG_NODE_PARALLEL_END] = "end parallel",
        [OG_NODE_THREAD] = "thread",
    };
    if (titles[node->kind])
        og_put(out, node->waits_for_descendants ? "wait for descendants" : titles[node->kind]);
    if (node->kind <= OG_NODE_TASK_END)
        put_task_name(out, graph, og_task_of(graph, node), sum);
    else if (node->kind == OG_NODE_THREAD && !sum->has_many_tasks)
        og_put_format(out, " %u", node->threads);
    else if (node->kind == OG_NODE_TEAM)
        og_put_counted(out, "", node->threads, "thread");
    put_times(out, sum);
    if (node->kind == OG_NODE_PARALLEL_BEGIN) {
        og_put(out, "\n");
        og_put_counted(out, "", node->threads, "thread");
    }
}

static void put_work(og_writer *out, const og_node *node, const og_summary *sum)
{
    const bool is_stretch = node->kind == OG_NODE_TASK || node->kind == OG_NODE_TASK_BEGIN ||
                            node->kind == OG_NODE_THREAD || node->kind == OG_NODE_TEAM;
    if (!is_stretch && !node->work_ns)
        return;
    /* "then" keeps the work after a wait from being read as the time spent in it. */
    og_put(out, is_stretch ? "\n" : "\nthen ");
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

static void put_group(og_writer *out, const og_graph *graph, const og_node *node,
                      const og_summary *sum)
{
    const og_task *task = og_task_of(graph, node);
    if (sum->branches == 1 && (task->site != OG_NONE || sum->times != 1)) {
        put_task_name(out, graph, task, sum);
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
    og_put(out, og_duration(node->work_ns).text);
    if (!sum->tasks)
        return;
    og_put(out, "\n--task ");
    og_put_number(out, task->id);
    if (graph->tasks.initials.count > 1)
        og_put_format(out, " --process %u", task->process);
}

void og_put_label(og_writer *out, const og_graph *graph, size_t index)
{
    const og_node *node = &graph->nodes.items[index];
    const og_summary sum = og_summary_of(graph, index);
    if (node->kind == OG_NODE_GROUP) {
        put_group(out, graph, node, &sum);
    } else {
        put_title(out, graph, node, &sum);
        put_work(out, node, &sum);
    }
    if (node->is_incomplete)
        og_put(out, "\n(incomplete)");
}

void og_put_scope_label(og_writer *out, const og_graph *graph, const og_scope *scope)
{
    if (scope->kind == OG_SCOPE_PHASE) {
        og_put(out, "phase: ");
        put_label_text(out, og_string_at(&graph->names.strings, scope->phase), false);
    } else if (scope->kind == OG_SCOPE_LOOP) {
        og_put_format(out, "repeats x%u", scope->times);
    } else if (scope->kind == OG_SCOPE_PROCESS) {
        og_put_format(out, "process %u", scope->process);
        if (scope->times > 1)
            og_put_format(out, " and %s like it", og_grouped(scope->times - 1).text);
    }
}
