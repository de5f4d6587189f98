/* The verdict on a run that was cut short, and the list of where its threads stood. */
#include "format/stats/sections.h"
#include "format/stats/stops/groups.h"
#include "format/stats/stops/operations.h"

enum {
    NAMES_IN_MESSAGE = 4,
    MAX_RANKS_OF_ENTRY = 64 /* or the JSON would grow with the square of the ranks */
};

static void put_cycle(og_writer *out, const og_dag *dag)
{
    const og_indices *cycle = &dag->verdict.cycle;
    for (size_t i = 0; i < OG_MIN(cycle->count, (size_t)OG_MAX_CYCLE_NAMED); i++) {
        og_put_waiter(out, dag, &dag->stops.items[cycle->items[i]]);
        og_put(out, i ? ", which waits for " : " waits for ");
    }
    if (cycle->count > OG_MAX_CYCLE_NAMED)
        og_put_format(out, "a chain of %s more, the last of which waits for ",
                      og_grouped(cycle->count - OG_MAX_CYCLE_NAMED).text);
    if (cycle->count == 1)
        og_put(out, "itself");
    else
        og_put_waiter(out, dag, &dag->stops.items[cycle->items[0]]);
    og_put(out, ".");
}

static void put_deadlock(og_writer *out, const og_dag *dag)
{
    if (dag->verdict.cycle.count) {
        put_cycle(out, dag);
        return;
    }
    bool is_total = true;
    OG_EACH (stop, dag->stops)
        is_total &= stop->is_deadlocked || !stop->task.is_known || stop->thread == OG_NONE;
    og_put(out, "every thread");
    if (!is_total)
        og_put_process_name(out, " of ", dag, dag->verdict.process);
    og_put(out, " waits, and none is left that could end a wait.");
}

/* Only a deadlock gets that word, so that a search for it finds no healthy run. */
void og_put_stop_verdict(og_writer *out, const og_dag *dag)
{
    const og_run_outline *run = &dag->model->outline;
    switch (dag->verdict.kind) {
    case OG_DEADLOCK:
        og_put(out, "Deadlock: ");
        put_deadlock(out, dag);
        break;
    case OG_RANK_ENDED_FIRST: {
        bool has_died = false;
        OG_EACH (stop, dag->stops)
            has_died |= stop->process == dag->verdict.process;
        og_put_process_name(out, "Others were left waiting, since ", dag, dag->verdict.process);
        og_put(out, has_died ? " died first." : " ended first.");
        break;
    }
    case OG_RANK_IS_UNRECORDED:
        og_put_format(out,
                      "%s of the run's %s ranks %s not recorded here, so it cannot be known "
                      "whether the waits would have ended.",
                      og_grouped(run->ranks_in_worlds - run->ranks_seen).text,
                      og_grouped(run->ranks_in_worlds).text,
                      og_one_or_many(run->ranks_in_worlds - run->ranks_seen, "is", "are"));
        break;
    case OG_WAITS_ARE_SHORT:
        og_put(out, "Threads wait for each other, but some had waited under 0.5 s, which is too "
                    "short to tell that they hang.");
        break;
    case OG_LENGTH_IS_UNKNOWN:
        og_put(out, "Threads wait for each other, but it cannot be known whether they hang: the "
                    "trace does not show that each has waited 0.5 s.");
        break;
    case OG_PARTNERS_ARE_UNKNOWN:
        og_put(out, "Every thread waits, but it cannot be known whether they hang: the trace does "
                    "not show whom each waits for.");
        break;
    case OG_NO_VERDICT:
        break;
    }
}

static void put_verdict_line(og_writer *out, const og_dag *dag)
{
    og_writer line = {0};
    og_put_stop_verdict(&line, dag);
    char *text = og_copy(og_writer_text(&line));
    char *rest = text;
    const char *first_word = strsep(&rest, " ");
    og_put_wrapped(out, first_word, rest);
    free(text);
    og_writer_finish(&line);
}

void og_put_deadlock_text(og_writer *out, const og_dag *dag)
{
    if (dag->verdict.kind == OG_DEADLOCK)
        put_verdict_line(out, dag);
}

void og_put_stops_text(og_writer *out, const og_dag *dag)
{
    if (!dag->stops.count)
        return;
    og_put(out, "Where it stopped:\n");
    og_stop_groups groups = og_group_stops(dag);
    size_t left = dag->stops.count;
    for (size_t i = 0; i < OG_MIN(groups.list.count, (size_t)OG_MAX_STOP_LINES); i++) {
        og_writer line = {0};
        og_put_stop_group(&line, dag, &groups, &groups.list.items[i]);
        og_put_wrapped(out, "*", og_writer_text(&line));
        og_writer_finish(&line);
        left -= groups.list.items[i].stop_count;
    }
    og_stop_groups_free(&groups);
    if (left)
        og_put_format(out, "and %s more; --json has all\n", og_grouped(left).text);
    if (dag->verdict.kind > OG_DEADLOCK)
        put_verdict_line(out, dag);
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

static void put_stack(og_json *json, const og_names *names, const og_stop *stop)
{
    if (!stop->frame_count)
        return;
    og_json_open(json, "stack", '[');
    for (uint32_t i = 0; i < stop->frame_count; i++) {
        og_json_open(json, NULL, '{');
        og_json_text(json, "function", og_name_of_function(names, stop->frames[i].function));
        og_json_location(json, "place", names, stop->frames[i].line);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

/* A message has several names, each of which the report would allow in full. */
static void put_message(og_json *json, og_writer *text)
{
    const size_t max = json->max_text_length;
    json->max_text_length *= NAMES_IN_MESSAGE;
    og_json_text(json, "message", og_writer_text(text));
    json->max_text_length = max;
    og_writer_finish(text);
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
    if (stop->is_waiting && stop->has_started)
        og_json_number(json, "waited_ns",
                       og_ticks_to_ns(og_saturating_sub(stop->until, stop->since),
                                      dag->processes.items[stop->process].clock.ticks_per_second));
    og_json_flag(json, "deadlocked", stop->is_deadlocked);
    if (!stop->is_waiting && stop->last_call != OG_NONE)
        og_json_location(json, "last_mpi_call", &dag->names, stop->last_call);
    put_stack(json, &dag->names, stop);
    og_put_operations_json(json, dag, stop, MAX_RANKS_OF_ENTRY);
    og_put_stop_message(&text, dag, stop, stop);
    put_message(json, &text);
    og_json_close(json, '}');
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

static void put_groups(og_json *json, const og_dag *dag, size_t max)
{
    og_stop_groups groups = og_group_stops(dag);
    if (groups.groups_ranks) {
        og_json_open(json, "stop_groups", '[');
        for (size_t i = 0; i < OG_MIN(groups.list.count, max); i++) {
            const og_stop_group *group = &groups.list.items[i];
            og_writer line = {0};
            og_put_stop_group(&line, dag, &groups, group);
            og_json_open(json, NULL, '{');
            put_message(json, &line);
            og_json_number(json, "count", group->processes.count);
            og_put_ranks_json(json, "ranks", dag, &group->processes, max);
            og_put_operations_json(json, dag, group->first, max);
            og_json_close(json, '}');
        }
        og_json_close(json, ']');
    }
    og_stop_groups_free(&groups);
}

void og_put_stops_json(og_json *json, const og_dag *dag, size_t max)
{
    og_json_flag(json, "deadlock", dag->verdict.kind == OG_DEADLOCK);
    if (!dag->stops.count)
        return;
    og_writer verdict = {0};
    og_put_stop_verdict(&verdict, dag);
    if (verdict.count)
        og_json_text(json, "stop_verdict", og_writer_text(&verdict));
    og_writer_finish(&verdict);
    if (dag->verdict.kind == OG_DEADLOCK) {
        og_json_open(json, "cycle", '[');
        for (size_t i = 0; i < OG_MIN(dag->verdict.cycle.count, max); i++)
            put_stop(json, dag, &dag->stops.items[dag->verdict.cycle.items[i]]);
        og_json_close(json, ']');
    }
    put_groups(json, dag, max);
    put_list(json, "unfinished", dag, true, max);
    put_list(json, "waiting", dag, false, max);
}
