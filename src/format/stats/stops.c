#include "format/stats/sections.h"

#include "base/text.h"
#include "view/labels.h"

enum {
    MAX_LINES = 16
};

static void put_location(og_writer *out, const char *lead, const og_dag *dag, uint32_t site)
{
    if (site == OG_NONE)
        return;
    og_put(out, lead);
    og_put_construct_name(out, &dag->names, site);
}

static void put_task(og_writer *out, const og_dag *dag, const og_named_task *task)
{
    if (task->type == OG_TASK_INITIAL) {
        og_put(out, "the initial task");
        return;
    }
    if (task->type == OG_TASK_IMPLICIT)
        og_put(out, "an implicit task");
    else
        og_put_number_after(out, "task ", task->id);
    put_location(out, " of ", dag, task->site);
}

static void put_awaited(og_writer *out, const og_dag *dag, const og_named_task *task)
{
    put_task(out, dag, task);
    if (task->thread != OG_NONE)
        og_put_format(out, " on thread %u", task->thread);
}

static void put_lock(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    og_put(out, " for a lock");
    if (!stop->awaited.is_known)
        return;
    og_put(out, " held by ");
    put_awaited(out, dag, &stop->awaited);
    put_location(out, " since ", dag, stop->lock_site);
    if (stop->awaited.has_ended)
        og_put(out, ", which has ended");
}

static void put_wait(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    static const char *const things[OG_WAIT_KIND_COUNT] = {
        [OG_WAIT_CHILDREN] = "its children",
        [OG_WAIT_DEPENDENCES] = "its dependences",
        [OG_WAIT_TASKGROUP] = "its taskgroup",
        [OG_WAIT_BARRIER] = "its team",
    };
    og_put(out, " waits");
    if (og_wait_kinds[stop->wait].is_in_mpi) {
        og_put(out, " in ");
        og_put_call(out, &dag->names, stop->site, OG_NODE_COLLECTIVE);
        return;
    }
    if (!stop->has_started)
        og_put(out, " to start,");
    else if (stop->site != stop->task.site)
        put_location(out, " at ", dag, stop->site);
    if (og_wait_kinds[stop->wait].is_for_lock) {
        put_lock(out, dag, stop);
    } else if (stop->awaited_count) {
        og_put(out, " for ");
        put_awaited(out, dag, &stop->awaited);
        if (stop->awaited_count > 1)
            og_put_format(out, " and %s more", og_grouped(stop->awaited_count - 1).text);
    } else {
        og_put_format(out, " for %s", og_text_or(things[stop->wait], "the runtime"));
    }
}

static void put_state(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    if (!stop->task.is_known) {
        og_put(out, "idle");
        return;
    }
    put_task(out, dag, &stop->task);
    if (stop->is_waiting) {
        put_wait(out, dag, stop);
        return;
    }
    og_put(out, " is running");
    if (stop->site != stop->task.site)
        put_location(out, " the loop at ", dag, stop->site);
}

/* For the threads from `first` to `last`, or for a task without one. */
static void put_message(og_writer *out, const og_dag *dag, const og_stop *first,
                        const og_stop *last)
{
    if (dag->processes.count > 1) {
        og_put_numbered_process(out, dag, first->process);
        og_put(out, ", ");
    }
    if (first != last)
        og_put_format(out, "threads %u to %u: ", first->thread, last->thread);
    else if (first->thread != OG_NONE)
        og_put_format(out, "thread %u: ", first->thread);
    else
        og_put(out, "no thread: ");
    put_state(out, dag, first);
}

/* The last of the threads after `first` that are in the same state. They share one line. */
static const og_stop *last_alike(const og_dag *dag, const og_stop *first)
{
    og_writer own = {0};
    og_writer other = {0};
    put_state(&own, dag, first);
    const og_stop *last = first;
    for (; last < &OG_LAST(dag->stops) && last[1].process == first->process &&
           last[1].thread == last->thread + 1 && first->thread != OG_NONE;
         last++) {
        other.count = 0;
        put_state(&other, dag, last + 1);
        if (strcmp(og_writer_text(&own), og_writer_text(&other)) != 0)
            break;
    }
    og_writer_finish(&own);
    og_writer_finish(&other);
    return last;
}

void og_put_stops_text(og_writer *out, const og_dag *dag)
{
    if (!dag->stops.count)
        return;
    og_put(out, "Where it stopped:\n");
    const og_stop *end = dag->stops.items + dag->stops.count;
    const og_stop *first = dag->stops.items;
    for (size_t lines = 0; first < end && lines < MAX_LINES; lines++) {
        const og_stop *last = last_alike(dag, first);
        og_writer line = {0};
        put_message(&line, dag, first, last);
        og_put_wrapped(out, "*", og_writer_text(&line));
        og_writer_finish(&line);
        first = last + 1;
    }
    if (first < end)
        og_put_format(out, "and %s more; --json has all\n",
                      og_grouped((uint64_t)(end - first)).text);
    og_put(out, "\n");
}

static const char *state_of(const og_stop *stop)
{
    if (!stop->task.is_known)
        return "idle";
    if (!stop->is_waiting)
        return "running";
    if (stop->wait == OG_WAIT_DEPENDENCES)
        return "dependences";
    return og_wait_kinds[stop->wait].name;
}

static void put_stop(og_json *json, const og_dag *dag, const og_stop *stop)
{
    og_writer text = {0};
    og_json_open(json, NULL, '{');
    og_json_number(json, "process", stop->process);
    if (stop->thread != OG_NONE)
        og_json_number(json, "thread", stop->thread);
    if (stop->task.is_known)
        og_json_id(json, "task", stop->task.id);
    og_json_text(json, "state", state_of(stop));
    og_json_location(json, "place", &dag->names, stop->site);
    if (stop->awaited.is_known)
        og_json_id(json, "waits_for", stop->awaited.id);
    put_message(&text, dag, stop, stop);
    og_json_text(json, "message", og_writer_text(&text));
    og_json_close(json, '}');
    og_writer_finish(&text);
}

static void put_list(og_json *json, const char *key, const og_dag *dag, bool has_thread, size_t max)
{
    size_t count = 0;
    og_json_open(json, key, '[');
    OG_EACH (stop, dag->stops)
        if ((stop->thread != OG_NONE) == has_thread && count++ < max)
            put_stop(json, dag, stop);
    og_json_close(json, ']');
}

void og_put_stops_json(og_json *json, const og_dag *dag, size_t max)
{
    if (!dag->stops.count)
        return;
    put_list(json, "unfinished", dag, true, max);
    put_list(json, "waiting", dag, false, max);
}
