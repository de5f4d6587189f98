#include "view/labels.h"

#include "analysis/constructs.h"
#include "base/text.h"
#include "view/code.h"

enum {
    MAX_LABEL_CHARACTERS = 36,
    MAX_LOOPS_NAMED = 3,
    NOTABLE_SHARE = 20 /* a share of over a twentieth is worth a line */
};

static void put_text(og_writer *out, const char *lead, const char *text)
{
    og_put(out, lead);
    og_put_shortened(out, text, MAX_LABEL_CHARACTERS);
}

static void put_label_text(og_writer *out, const char *label, bool as_pattern)
{
    og_writer pattern = {0};
    if (as_pattern)
        og_put_pattern(&pattern, label);
    put_text(out, "", as_pattern ? og_writer_text(&pattern) : label);
    og_writer_finish(&pattern);
}

static void put_line(og_writer *out, const char *lead, const og_names *names,
                     const og_site *location)
{
    put_text(out, lead, og_base_name(og_string_at(&names->strings, location->file)));
    if (location->line)
        og_put_number_after(out, ":", location->line);
}

static void put_call_name(og_writer *out, const og_names *names, uint32_t site, og_node_kind kind)
{
    const uint32_t label = og_site_at(names, site).label;
    if (label == OG_NONE) {
        og_put(out, og_node_kinds[kind].title);
        return;
    }
    put_text(out, "", og_string_at(&names->strings, label));
    if (kind == OG_NODE_SEND_END)
        og_put(out, " ends");
    else if (kind == OG_NODE_POST)
        og_put(out, " is posted");
}

void og_put_call(og_writer *out, const og_names *names, uint32_t site, og_node_kind kind)
{
    const og_site call = og_site_at(names, site);
    put_call_name(out, names, site, kind);
    if (call.file != OG_NONE)
        put_line(out, " at ", names, &call);
}

void og_put_construct_name(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site location = og_site_at(names, site);
    if (site == OG_NONE) {
        og_put(out, "task");
    } else if (location.file == OG_NONE) {
        put_label_text(out, og_string_at(&names->strings, location.label),
                       !og_has_fixed_label(&location));
    } else {
        put_line(out, "", names, &location);
        og_writer instance = {0};
        og_put_instance(&instance, names, site);
        if (instance.count)
            put_text(out, "", og_writer_text(&instance));
        og_writer_finish(&instance);
    }
}

static void put_pthread(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site creation = og_site_at(names, site);
    og_put(out, "pthread");
    if (creation.file != OG_NONE)
        put_line(out, " ", names, &creation);
}

static void put_task_name(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_names *names = &view->dag->names;
    const og_summary *sum = &shown->summary;
    const uint32_t label = og_site_at(names, shown->task.site).label;
    if (shown->task.type == OG_TASK_INITIAL)
        put_text(out, "",
                 og_text_or(og_command_of(view->dag, shown->task.process), "initial task"));
    else if (shown->task.type == OG_TASK_THREAD)
        put_pthread(out, names, shown->task.site);
    else if (label != OG_NONE && !(view->is_of_constructs && sum->has_many_labels))
        put_label_text(out, og_string_at(&names->strings, label), sum->has_many_labels);
    else if (shown->task.site != OG_NONE || sum->has_many_tasks)
        og_put_construct_name(out, names, shown->task.site);
    else
        og_put_number_after(out, "task ", shown->task.id);
}

static void put_times(og_writer *out, uint32_t min, uint32_t max)
{
    if (min < max)
        og_put_format(out, " x%u to x%u", min, max);
    else if (max > 1)
        og_put_format(out, " x%u", max);
}

/* The function around a construct, or "" if naming it would add nothing: it is the program's main
 * function, or the file is named after it. */
static const char *telling_function(const og_names *names, const og_site *location)
{
    const char *function = og_string_at(&names->strings, location->function);
    const char *file = og_base_name(og_string_at(&names->strings, location->file));
    if (location->file == OG_NONE || strcmp(function, "main") == 0 ||
        strcmp(function, "MAIN__") == 0 ||
        (og_starts_with(file, function) && file[strlen(function)] == '.'))
        return "";
    return function;
}

/* Names the function that takes most of a task's time or, if that is unknown, the function that
 * creates the task. */
static void put_function(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_names *names = &view->dag->names;
    const og_site construct = og_site_at(names, shown->task.site);
    const char *called = og_main_function_of(view->dag, og_code_example(view, shown->index));
    if (shown->task.type != OG_TASK_EXPLICIT || construct.label != OG_NONE)
        return;
    if (*called && shown->node.kind == OG_NODE_TASK)
        put_text(out, "\nruns ", called);
    else if (!construct.instance && *telling_function(names, &construct))
        put_text(out, "\nin ", telling_function(names, &construct));
}

/* The worksharing loops that a team runs, a line each. */
static void put_loops(og_writer *out, const og_dag *dag, uint32_t example)
{
    uint32_t count = 0;
    for (uint32_t i = og_first_loop_of(dag, example); i != OG_NONE; i = dag->loops.items[i].next) {
        const og_loop_run *loop = &dag->loops.items[i];
        const og_site location = og_site_at(&dag->names, loop->site);
        if (location.file == OG_NONE || ++count > MAX_LOOPS_NAMED)
            continue;
        put_line(out, loop->is_sections ? "sections " : "loop ", &dag->names, &location);
        og_put(out, "\n");
    }
    if (count > MAX_LOOPS_NAMED)
        og_put_format(out, "and %s more\n", og_grouped(count - MAX_LOOPS_NAMED).text);
}

/* Whether the node's site has the command of a child process as its label. */
static bool is_about_child(const og_names *names, const og_node *node)
{
    const og_site site = og_site_at(names, node->site);
    return (node->kind == OG_NODE_PROCESS_SPAWN || node->kind == OG_NODE_PROCESS_JOIN) &&
           site.label != OG_NONE && site.file != OG_NONE;
}

/* The source location of a wait, a barrier, a region or a call. A task has its location in its
 * name. */
static void put_location(og_writer *out, const og_names *names, const og_node *node)
{
    const og_site location = og_site_at(names, node->site);
    if (location.file != OG_NONE && !og_is_end_of_task(node->kind) &&
        !og_node_kinds[node->kind].is_stretch && (location.line || !is_about_child(names, node)))
        put_line(out, "\n", names, &location);
}

static void put_node_title(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_node *node = &shown->node;
    if (node->waits_for_descendants)
        og_put(out, "wait for descendants");
    else if (og_node_kinds[node->kind].is_of_mpi || node->kind == OG_NODE_DEVICE_WAIT)
        put_call_name(out, &view->dag->names, node->site, node->kind);
    else if (is_about_child(&view->dag->names, node))
        put_text(out, node->kind == OG_NODE_PROCESS_SPAWN ? "start " : "wait for ",
                 og_string_at(&view->dag->names.strings,
                              og_site_at(&view->dag->names, node->site).label));
    else if (node->kind == OG_NODE_TEAM)
        put_loops(out, view->dag, og_code_example(view, shown->index));
    else
        og_put(out, og_node_kinds[node->kind].title);
    if (og_is_end_of_task(node->kind))
        put_task_name(out, view, shown);
    else if (node->kind == OG_NODE_THREAD && !shown->summary.has_many_tasks)
        og_put_format(out, " %u", node->threads);
    else if (node->kind == OG_NODE_TEAM)
        og_put_counted(out, "", node->threads, "thread");
    /* A construct's members do not tell how many threads were in their teams. */
    if (view->is_of_constructs && node->kind == OG_NODE_THREAD)
        og_put(out, shown->summary.has_many_tasks ? "s" : "");
    else
        put_times(out, shown->summary.min_times, shown->summary.times);
    put_location(out, &view->dag->names, node);
    if (og_node_kinds[node->kind].begins_task)
        put_function(out, view, shown);
    if (node->kind == OG_NODE_PARALLEL_BEGIN)
        og_put_counted(out, "\n", node->threads, "thread");
}

static void put_work(og_writer *out, const og_node *node, const og_summary *sum)
{
    /* "then" keeps the work after a wait from being read as the time spent waiting. */
    og_put(out, og_node_kinds[node->kind].is_stretch ? "" : OG_THEN);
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

/* A group has the site of its first node. */
static void put_regions(og_writer *out, const og_names *names, const og_view_node *shown)
{
    const og_site first = og_site_at(names, shown->node.site);
    const bool is_one = shown->summary.regions == 1;
    if (is_one)
        og_put(out, "parallel");
    else
        og_put_counted(out, "", shown->summary.regions, "region");
    if (first.file == OG_NONE)
        return;
    put_line(out, is_one ? " " : " from ", names, &first);
    if (is_one && *telling_function(names, &first))
        put_text(out, " in ", telling_function(names, &first));
}

static void put_group_title(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_summary *sum = &shown->summary;
    if (sum->branches == 1 && (shown->task.site != OG_NONE || sum->times != 1)) {
        put_task_name(out, view, shown);
        put_times(out, sum->min_times, sum->times);
        put_function(out, view, shown);
    } else if (sum->branches > 1 && sum->branches < sum->tasks) {
        og_put_counted(out, "", sum->branches, "subtree");
    } else if (sum->branches > 1 && shown->device_ns && shown->device_ns == shown->node.work_ns) {
        og_put_format(out, "%s kernels or copies", og_grouped(sum->branches).text);
    } else if (sum->branches > 1 && !sum->tasks && og_task_types[shown->task.type].joins_all) {
        og_put_counted(out, "", sum->branches,
                       shown->task.type == OG_TASK_THREAD ? "pthread" : "process");
    } else if (og_is_one_step_of_ranks(sum)) {
        if (og_node_kinds[sum->heaviest_kind].is_of_mpi)
            og_put_call(out, &view->dag->names, shown->node.site, sum->heaviest_kind);
        else
            og_put(out, og_node_kinds[sum->heaviest_kind].title);
        og_put(out, "\nor the like");
    } else if (sum->steps > 1) {
        if (sum->regions)
            put_regions(out, &view->dag->names, shown);
        else
            og_put_counted(out, "", sum->steps, "step");
        og_put(out, sum->has_loops ? ", with repeats" : "");
    }
}

static void put_work_of_group(og_writer *out, const og_view_node *shown)
{
    const og_summary *sum = &shown->summary;
    if (sum->tasks) {
        og_put_counted(out, "", sum->tasks, "task");
        og_put(out, "\n");
    }
    og_put(out, og_duration(shown->node.work_ns).text);
    if (sum->after_regions_ns > shown->node.work_ns / NOTABLE_SHARE)
        og_put_format(out, "\n%s of it outside the region%s",
                      og_duration(sum->after_regions_ns).text, og_plural(sum->regions));
    if (shown->device_ns && shown->device_ns == shown->node.work_ns)
        og_put(out, " on devices");
    else if (shown->device_ns)
        og_put_format(out, "\n%s of it on devices", og_duration(shown->device_ns).text);
}

void og_put_title(og_writer *out, const og_view *view, const og_view_node *shown)
{
    if (shown->node.kind == OG_NODE_GROUP)
        put_group_title(out, view, shown);
    else
        put_node_title(out, view, shown);
}

static bool has_amounts(const og_node *node)
{
    return node->work_ns || og_node_kinds[node->kind].is_stretch || node->kind == OG_NODE_GROUP;
}

void og_put_amounts(og_writer *out, const og_view_node *shown)
{
    const og_node *node = &shown->node;
    if (node->kind == OG_NODE_GROUP)
        put_work_of_group(out, shown);
    else if (has_amounts(node))
        put_work(out, node, &shown->summary);
    /* A call of MPI that has not returned may have no node, and then the call before is marked. */
    const char *stopped =
        og_node_kinds[node->kind].is_of_mpi ? "stopped in or after it" : "stopped here";
    if (node->has_stopped || node->is_incomplete)
        og_put_format(out, "%s(%s)", has_amounts(node) ? "\n" : "",
                      node->has_stopped ? stopped : "incomplete");
}

void og_put_label(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_node *node = &shown->node;
    const size_t start = out->count;
    og_put_title(out, view, shown);
    if (out->count > start && (has_amounts(node) || node->has_stopped || node->is_incomplete))
        og_put(out, "\n");
    og_put_amounts(out, shown);
}

void og_put_numbered_process(og_writer *out, const og_dag *dag, uint32_t process)
{
    const uint32_t rank = dag->processes.items[process].rank;
    og_put_format(out, "process %u", process);
    if (rank != OG_NONE && rank != process)
        og_put_format(out, " (rank %u)", rank);
    if (og_command_of(dag, process))
        put_text(out, ": ", og_command_of(dag, process));
}

char *og_describe_dropped_edges(uint64_t count)
{
    return og_format("%s edge%s between merged nodes would close a cycle, and %s left out",
                     og_grouped(count).text, og_plural(count), og_one_or_many(count, "is", "are"));
}

static void put_others_like_it(og_writer *out, const og_frame *frame)
{
    if (frame->times == 2)
        og_put(out, " and another like it");
    else if (frame->times > 2)
        og_put_format(out, " and %s others like it", og_grouped(frame->times - 1).text);
}

void og_put_frame_label(og_writer *out, const og_dag *dag, const og_frame *frame)
{
    if (frame->kind == OG_FRAME_PHASE) {
        put_text(out, "phase: ", og_string_at(&dag->names.strings, frame->phase));
    } else if (frame->kind == OG_FRAME_LOOP) {
        og_put(out, frame->times > 1 ? "repeats" : "repeats (not counted)");
        put_times(out, frame->min_times, frame->times);
    } else if (frame->kind == OG_FRAME_PROCESS) {
        og_put_numbered_process(out, dag, frame->process);
        put_others_like_it(out, frame);
        if (frame->imbalance > 0) {
            og_put(out, "\nthe busiest: ");
            og_put_numbered_process(out, dag, frame->heaviest);
            og_put_format(out, " has\n%.2f times their mean work", (double)frame->imbalance);
        }
    }
}

void og_put_rank(og_writer *out, const og_dag *dag, uint32_t process)
{
    const uint32_t rank = dag->processes.items[process].rank;
    og_put_process(out, process, rank);
    if (rank != OG_NONE && rank != process)
        og_put_format(out, " (process %u)", process);
}

void og_put_ranks_label(og_writer *out, const og_view *view, uint32_t frame)
{
    const og_frame *own = &view->frames->items[frame];
    uint64_t work_ns = 0;
    uint64_t mpi_ns = 0;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        if (og_common_frame(view->frames, frame, og_get_index(&view->forest->scope, node)) != frame)
            continue;
        work_ns += og_get(&view->forest->work_ns, node);
        mpi_ns += og_get_sparse(&view->forest->mpi_ns, node);
    }
    og_put_rank(out, view->dag, own->process);
    put_others_like_it(out, own);
    if (own->is_outlier)
        og_put(out, ", the outlier");
    og_put_format(out, "\n%s%s of work, %s in MPI", own->times > 1 ? "on average " : "",
                  og_duration(work_ns / own->times).text, og_duration(mpi_ns / own->times).text);
    if (own->messages)
        og_put_counted(out, ", ", (own->messages + own->times / 2) / own->times, "send");
    if (own->imbalance > 0) {
        og_put(out, "\nthe busiest, ");
        og_put_rank(out, view->dag, own->heaviest);
        og_put_format(out, ", has %.2f times their mean work", (double)own->imbalance);
    }
}
