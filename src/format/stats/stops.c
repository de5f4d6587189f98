#include "format/stats/sections.h"

#include "base/text.h"
#include "view/labels.h"

enum {
    MAX_LINES = 16,
    MAX_CYCLE_NAMED = 6,
    MAX_COMMAND_LENGTH = 40,
    MAX_FUNCTION_LENGTH = 60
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
        og_put(out, og_is_plain(dag) ? "the main thread" : "the initial task");
        return;
    }
    if (task->type == OG_TASK_IMPLICIT)
        og_put(out, "an implicit task");
    else if (task->type == OG_TASK_THREAD)
        og_put(out, "a pthread");
    else
        og_put_number_after(out, "task ", task->id);
    put_location(out, " of ", dag, task->site);
}

static void put_awaited(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    const og_named_task *task = &stop->awaited;
    put_task(out, dag, task);
    if (task->thread != OG_NONE && (task->type != OG_TASK_INITIAL || !og_is_plain(dag)))
        og_put_format(out, " on thread %u", task->thread);
    if (task->process != stop->process)
        og_put_process_name(out, " in ", dag, task->process);
}

static void put_more(og_writer *out, uint32_t count)
{
    if (count > 1)
        og_put_format(out, " and %s more", og_grouped(count - 1).text);
}

static void put_lock(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    og_put(out, stop->is_in_ordered && !stop->awaited.is_known ? " for its turn" : " for a lock");
    if (!stop->awaited.is_known)
        return;
    og_put(out, " held by ");
    put_awaited(out, dag, stop);
    put_location(out, " since ", dag, stop->lock_site);
    put_more(out, stop->awaited_count);
    if (stop->awaited.has_ended)
        og_put(out, ", which has ended");
}

static void put_rank(og_writer *out, const og_dag *dag, const og_partner *partner)
{
    if (partner->process != OG_NONE)
        og_put_process_name(out, "", dag, partner->process);
    else if (partner->rank == OG_NONE)
        og_put(out, partner->kind == OG_SENDER ? "any rank" : "a rank");
    else
        og_put_format(out, "rank %u%s", partner->rank,
                      partner->is_in_world ? "" : " of its communicator");
}

static void put_call(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    const og_partner *partner = &stop->partner;
    og_put(out, " in ");
    og_put_call(out, &dag->names, stop->site, OG_NODE_COLLECTIVE);
    if (partner->kind < OG_SENDER)
        return;
    og_put(out, partner->kind == OG_SENDER ? " for a message from " : " for ");
    put_rank(out, dag, partner);
    if (partner->kind == OG_RECEIVER)
        og_put(out, " to receive a message");
    if (partner->kind != OG_MEMBER_RANKS && partner->tag != OG_NONE)
        og_put_format(out, " with tag %u", partner->tag);
    if (!partner->is_in_world && (partner->process != OG_NONE || partner->rank == OG_NONE))
        og_put(out, " (not in MPI_COMM_WORLD)");
    put_more(out, partner->count);
}

static void put_child(og_writer *out, const og_dag *dag, const og_partner *partner)
{
    og_put(out, partner->count > 1 ? " for any child, such as " : " for its child, ");
    og_put_process_name(out, "", dag, partner->process);
    if (!og_command_of(dag, partner->process))
        return;
    og_put(out, " (");
    og_put_shortened(out, og_command_of(dag, partner->process), MAX_COMMAND_LENGTH);
    og_put(out, ")");
}

static void put_object(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    static const char *const things[OG_WAIT_KIND_COUNT] = {
        [OG_WAIT_CHILDREN] = "its children",    [OG_WAIT_DEPENDENCES] = "its dependences",
        [OG_WAIT_TASKGROUP] = "its taskgroup",  [OG_WAIT_BARRIER] = "its team",
        [OG_WAIT_THREAD] = "a thread to end",   [OG_WAIT_CONDITION] = "a signal",
        [OG_WAIT_THREAD_BARRIER] = "a barrier", [OG_WAIT_PROCESS] = "a child",
    };
    const og_partner *partner = &stop->partner;
    if (og_wait_kinds[stop->wait].is_for_lock) {
        put_lock(out, dag, stop);
    } else if (stop->awaited_count && stop->wait != OG_WAIT_BARRIER) {
        og_put(out, " for ");
        put_awaited(out, dag, stop);
        put_more(out, stop->awaited_count);
    } else if (partner->kind == OG_POSTER) {
        og_put(out, " for a semaphore");
    } else if (partner->kind == OG_BARRIER_THREADS) {
        og_put_counted(out, " for ", partner->count, "more thread");
    } else if (partner->kind == OG_CHILD_PROCESS && partner->process != OG_NONE) {
        put_child(out, dag, partner);
    } else {
        og_put_format(out, " for %s", og_text_or(things[stop->wait], "the runtime"));
    }
}

static void put_wait(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    og_put(out, " waits");
    if (og_wait_kinds[stop->wait].is_in_mpi) {
        put_call(out, dag, stop);
    } else {
        if (!stop->has_started)
            og_put(out, " to start,");
        else if (stop->site != stop->task.site)
            put_location(out, " at ", dag, stop->site);
        put_object(out, dag, stop);
    }
    if (stop->wait == OG_WAIT_BARRIER && stop->awaited_count) {
        og_put(out, ", held up by ");
        put_awaited(out, dag, stop);
        put_more(out, stop->awaited_count);
    }
    if (stop->partner.kind == OG_ABSENT_MEMBER)
        og_put(out, ", whose threads are at different barriers");
    if (stop->has_timeout)
        og_put(out, ", with a timeout");
    if (stop->partner.kind == OG_PARTNER_HAS_ARRIVED)
        og_put(out, "; its partner has arrived");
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
    for (uint32_t i = 0; i < stop->frame_count; i++) {
        og_put(out, i ? ", from " : ", last seen in ");
        og_put_shortened(out, og_name_of_function(&dag->names, stop->frames[i].function),
                         MAX_FUNCTION_LENGTH);
        put_location(out, " at ", dag, stop->frames[i].line);
    }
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
static const og_stop *last_alike(const og_dag *dag, const og_stop *first, const bool *is_shown)
{
    og_writer own = {0};
    og_writer other = {0};
    put_state(&own, dag, first);
    const og_stop *last = first;
    for (; last < &OG_LAST(dag->stops) && last[1].process == first->process &&
           last[1].thread == last->thread + 1 && first->thread != OG_NONE &&
           !is_shown[last + 1 - dag->stops.items];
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

/* A process with one thread stands for that. */
static void put_waiter(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    size_t threads = 0;
    OG_EACH (each, dag->stops)
        threads += each->process == stop->process && each->thread != OG_NONE;
    const bool has_several = dag->processes.count > 1;
    if (stop->thread == OG_NONE)
        put_task(out, dag, &stop->task);
    else if (threads > 1 || !has_several)
        og_put_format(out, "thread %u", stop->thread);
    if (has_several)
        og_put_process_name(out, stop->thread == OG_NONE || threads > 1 ? " of " : "", dag,
                            stop->process);
}

static void put_cycle(og_writer *out, const og_dag *dag)
{
    const og_indices *cycle = &dag->verdict.cycle;
    for (size_t i = 0; i < OG_MIN(cycle->count, (size_t)MAX_CYCLE_NAMED); i++) {
        put_waiter(out, dag, &dag->stops.items[cycle->items[i]]);
        og_put(out, i ? ", which waits for " : " waits for ");
    }
    if (cycle->count > MAX_CYCLE_NAMED)
        og_put_format(out, "a chain of %s more, the last of which waits for ",
                      og_grouped(cycle->count - MAX_CYCLE_NAMED).text);
    if (cycle->count == 1)
        og_put(out, "itself");
    else
        put_waiter(out, dag, &dag->stops.items[cycle->items[0]]);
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
static void put_verdict(og_writer *out, const og_dag *dag)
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
    put_verdict(&line, dag);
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

/* Returns how many stops the line has. */
static size_t put_line(og_writer *out, const og_dag *dag, const og_stop *first, const og_stop *last,
                       bool *is_shown)
{
    og_writer line = {0};
    put_message(&line, dag, first, last);
    og_put_wrapped(out, "*", og_writer_text(&line));
    og_writer_finish(&line);
    const size_t count = (size_t)(last - first) + 1;
    memset(is_shown + (first - dag->stops.items), true, count);
    return count;
}

/* The waits of a cycle come first, in its order. */
void og_put_stops_text(og_writer *out, const og_dag *dag)
{
    if (!dag->stops.count)
        return;
    og_put(out, "Where it stopped:\n");
    const og_stop *all = dag->stops.items;
    bool *is_shown = og_alloc(dag->stops.count, sizeof *is_shown);
    size_t left = dag->stops.count;
    size_t lines = 0;
    OG_EACH (stop, dag->verdict.cycle)
        if (lines++ < MAX_LINES)
            left -= put_line(out, dag, all + *stop, all + *stop, is_shown);
    for (size_t i = 0; i < dag->stops.count; i++)
        if (!is_shown[i] && lines++ < MAX_LINES)
            left -= put_line(out, dag, all + i, last_alike(dag, all + i, is_shown), is_shown);
    free(is_shown);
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
    put_stack(json, &dag->names, stop);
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
    og_json_flag(json, "deadlock", dag->verdict.kind == OG_DEADLOCK);
    if (!dag->stops.count)
        return;
    og_writer verdict = {0};
    put_verdict(&verdict, dag);
    if (verdict.count)
        og_json_text(json, "stop_verdict", og_writer_text(&verdict));
    og_writer_finish(&verdict);
    if (dag->verdict.kind == OG_DEADLOCK) {
        og_json_open(json, "cycle", '[');
        for (size_t i = 0; i < OG_MIN(dag->verdict.cycle.count, max); i++)
            put_stop(json, dag, &dag->stops.items[dag->verdict.cycle.items[i]]);
        og_json_close(json, ']');
    }
    put_list(json, "unfinished", dag, true, max);
    put_list(json, "waiting", dag, false, max);
}
