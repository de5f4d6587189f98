/* Reads the MPI calls of a process from the model, and says what each is by its name. */
#pragma once

#include "model/model.h"

typedef enum {
    OG_NEVER_WAITS, /* unless the trace has operations in it */
    OG_MAY_WAIT,    /* for somebody that only its operations can name */
    OG_COMPLETES,   /* requests, as MPI_Wait does */
    OG_TESTS,       /* requests; without operations it has failed */
    OG_POLLS_PROBE, /* MPI_Iprobe */
    OG_WAITS_IN_PROBE,
    OG_STARTS_EPOCH,
    OG_JOINS_GROUPS, /* Score-P has it as a collective of only one of them */
    OG_USES_FILE,
} og_call_role;

/* By site plus one. The caller frees it. */
uint8_t *og_roles_of_sites(const og_names *names);

typedef struct {
    uint64_t start, end; /* in ticks */
    uint32_t point, site;
    bool is_first; /* of its task */
} og_timed_call;

typedef struct {
    const og_model *model;
    og_range tasks; /* that are still to be read */
    og_action_reader in;
} og_call_reader;

static OG_INLINE og_call_reader og_calls_of(const og_model *model, uint32_t process)
{
    const og_model_process *own = &model->processes.items[process];
    const uint32_t end =
        own == &OG_LAST(model->processes) ? (uint32_t)model->tasks.count : own[1].first_task;
    return (og_call_reader){model, {own->first_task, end}, og_read_actions(&model->history, 0)};
}

/* Gives the calls that have returned, task by task. False after the last. */
static OG_INLINE bool og_next_call(og_call_reader *reader, og_timed_call *call)
{
    call->is_first = false;
    for (bool is_in_call = false;;) {
        og_action action;
        if (!og_next_action(&reader->in, &action)) {
            if (reader->tasks.first == reader->tasks.end)
                return false;
            reader->in = og_actions_of(reader->model, reader->tasks.first++);
            call->is_first = true;
            is_in_call = false;
        } else if (action.kind == OG_ACTION_WAIT_BEGIN) {
            is_in_call = og_wait_kinds[action.detail].is_in_mpi;
            call->start = action.time;
            call->site = action.site;
        } else if (action.kind == OG_ACTION_WAIT_END && is_in_call && action.other) {
            call->end = OG_MAX(action.time, call->start);
            call->point = (uint32_t)action.other;
            return true;
        }
    }
}
