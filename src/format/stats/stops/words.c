#include "format/stats/stops/words.h"

#include "format/stats/sections.h"
#include "format/stats/stops/operations.h"
#include "view/labels.h"

enum {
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

void og_put_stopped_task(og_writer *out, const og_wording *how, const og_named_task *task)
{
    const og_dag *dag = how->dag;
    if (task->type == OG_TASK_INITIAL) {
        og_put(out, og_is_plain(dag) ? "the main thread" : "the initial task");
        return;
    }
    if (task->type == OG_TASK_IMPLICIT)
        og_put(out, "an implicit task");
    else if (task->type == OG_TASK_THREAD)
        og_put(out, "a pthread");
    else if (how->detail != OG_EXACT)
        og_put(out, "a task");
    else
        og_put_number_after(out, "task ", task->id);
    put_location(out, " of ", dag, task->site);
}

static void put_awaited(og_writer *out, const og_wording *how, const og_stop *stop)
{
    const og_dag *dag = how->dag;
    const og_named_task *task = &stop->awaited;
    og_put_stopped_task(out, how, task);
    if (how->detail == OG_OUTLINE)
        return;
    if (task->thread != OG_NONE && (task->type != OG_TASK_INITIAL || !og_is_plain(dag)))
        og_put_format(out, " on thread %u", task->thread);
    if (task->process != stop->process)
        og_put_process_name(out, " in ", dag, task->process);
}

static void put_more(og_writer *out, const og_wording *how, uint32_t count)
{
    if (count > 1 && how->detail != OG_OUTLINE)
        og_put_format(out, " and %s more", og_grouped(count - 1).text);
}

static void put_lock(og_writer *out, const og_wording *how, const og_stop *stop)
{
    const og_dag *dag = how->dag;
    og_put(out, stop->is_in_ordered && !stop->awaited.is_known ? " for its turn" : " for a lock");
    if (!stop->awaited.is_known)
        return;
    og_put(out, " held by ");
    put_awaited(out, how, stop);
    put_location(out, " since ", dag, stop->lock_site);
    put_more(out, how, stop->awaited_count);
    if (stop->awaited.has_ended)
        og_put(out, ", which has ended");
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

static void put_object(og_writer *out, const og_wording *how, const og_stop *stop)
{
    const og_dag *dag = how->dag;
    static const char *const things[OG_WAIT_KIND_COUNT] = {
        [OG_WAIT_CHILDREN] = "its children",    [OG_WAIT_DEPENDENCES] = "its dependences",
        [OG_WAIT_TASKGROUP] = "its taskgroup",  [OG_WAIT_BARRIER] = "its team",
        [OG_WAIT_THREAD] = "a thread to end",   [OG_WAIT_CONDITION] = "a signal",
        [OG_WAIT_THREAD_BARRIER] = "a barrier", [OG_WAIT_PROCESS] = "a child",
    };
    const og_partner *partner = &stop->partner;
    if (og_wait_kinds[stop->wait].is_for_lock) {
        put_lock(out, how, stop);
    } else if (stop->awaited_count && stop->wait != OG_WAIT_BARRIER) {
        og_put(out, " for ");
        put_awaited(out, how, stop);
        put_more(out, how, stop->awaited_count);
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

static void put_wait(og_writer *out, const og_wording *how, const og_stop *stop)
{
    const og_dag *dag = how->dag;
    og_put(out, " waits");
    if (og_wait_kinds[stop->wait].is_in_mpi) {
        og_put(out, " in ");
        og_put_call(out, &dag->names, stop->site, OG_NODE_COLLECTIVE);
        og_put_awaited_operations(out, how, stop);
    } else {
        if (!stop->has_started)
            og_put(out, " to start,");
        else if (stop->site != stop->task.site)
            put_location(out, " at ", dag, stop->site);
        put_object(out, how, stop);
    }
    if (stop->wait == OG_WAIT_BARRIER && stop->awaited_count) {
        og_put(out, ", held up by ");
        put_awaited(out, how, stop);
        put_more(out, how, stop->awaited_count);
    }
    if (stop->partner.kind == OG_ABSENT_MEMBER)
        og_put(out, ", whose threads are at different barriers");
    if (stop->has_timeout)
        og_put(out,
               og_wait_kinds[stop->wait].is_in_mpi ? ", in a loop of polls" : ", with a timeout");
    if (stop->partner.kind == OG_PARTNER_HAS_ARRIVED)
        og_put(out, "; its partner has arrived");
}

static void put_running(og_writer *out, const og_wording *how, const og_stop *stop)
{
    const og_dag *dag = how->dag;
    og_put(out, " is running");
    if (stop->site != stop->task.site)
        put_location(out, " the loop at ", dag, stop->site);
    if (stop->last_call != OG_NONE) {
        og_put(out, " after ");
        og_put_call(out, &dag->names, stop->last_call, OG_NODE_COLLECTIVE);
    }
    for (uint32_t i = 0; i < stop->frame_count && how->detail != OG_OUTLINE; i++) {
        og_put(out, i ? ", from " : ", last seen in ");
        og_put_shortened(out, og_name_of_function(&dag->names, stop->frames[i].function),
                         MAX_FUNCTION_LENGTH);
        put_location(out, " at ", dag, stop->frames[i].line);
    }
}

void og_put_state(og_writer *out, const og_wording *how, const og_stop *stop)
{
    if (!stop->task.is_known) {
        og_put(out, "idle");
        return;
    }
    og_put_stopped_task(out, how, &stop->task);
    if (stop->is_waiting)
        put_wait(out, how, stop);
    else
        put_running(out, how, stop);
    og_put_other_operations(out, how, stop);
}

/* A process with one thread stands for that. */
void og_put_waiter(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    size_t threads = 0;
    OG_EACH (each, dag->stops)
        threads += each->process == stop->process && each->thread != OG_NONE;
    const bool has_several = dag->processes.count > 1;
    if (stop->thread == OG_NONE)
        og_put_stopped_task(out, &(og_wording){.dag = dag}, &stop->task);
    else if (threads > 1 || !has_several)
        og_put_format(out, "thread %u", stop->thread);
    if (has_several)
        og_put_process_name(out, stop->thread == OG_NONE || threads > 1 ? " of " : "", dag,
                            stop->process);
}

void og_put_threads(og_writer *out, const og_stop *first, const og_stop *last)
{
    if (first != last)
        og_put_format(out, "threads %u to %u: ", first->thread, last->thread);
    else if (first->thread != OG_NONE)
        og_put_format(out, "thread %u: ", first->thread);
    else
        og_put(out, "no thread: ");
}

void og_put_stop_message(og_writer *out, const og_dag *dag, const og_stop *first,
                         const og_stop *last)
{
    if (dag->processes.count > 1) {
        if (dag->processes.items[first->process].rank == OG_NONE)
            og_put_numbered_process(out, dag, first->process);
        else
            og_put_rank(out, dag, first->process);
        og_put(out, ", ");
    }
    og_put_threads(out, first, last);
    og_put_state(out, &(og_wording){.dag = dag}, first);
}
