/* Teams with the same threads share a communicator, and generations restart in each region. */
#include "tracers.h"

enum {
    PARALLEL,
    TASK,
    TASKWAIT,
    TASKGROUP,
    BARRIER
};

typedef struct {
    uint32_t comm, thread, generation;
    bool has_started;
} task_name;

typedef struct {
    archive *out;
    const program *code;
    const execution *result;
    task_name *names;
    og_id_map comms;
    bool switches_back;
} scorep;

static uint32_t comm_of(scorep *self, uint32_t team)
{
    uint64_t threads = 0;
    for (uint32_t i = 0; i < self->code->tasks.items[team].team_size; i++)
        threads = og_hash(threads, self->result->thread_of[team + i]);
    const uint32_t next = (uint32_t)self->comms.count;
    const uint32_t comm = og_id_map_intern(&self->comms, threads, next);
    if (comm == next)
        OTF2_GlobalDefWriter_WriteComm(self->out->definitions, comm, 0, OTF2_UNDEFINED_GROUP,
                                       OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    return comm;
}

static void create(scorep *self, OTF2_EvtWriter *events, const happening *what)
{
    const uint32_t team = self->code->tasks.items[what->task].team;
    uint32_t member = team;
    while (self->result->thread_of[member] != what->thread)
        member++;
    /* An implicit task's name counts its thread's generations. */
    const task_name name = {self->names[member].comm, member - team,
                            ++self->names[member].generation, false};
    self->names[what->other] = name;
    const uint32_t region =
        archive_add_region(self->out, "!$omp create task @program.c", OTF2_REGION_ROLE_TASK_CREATE,
                           "./program.c", what->other + 1);
    OTF2_EvtWriter_Enter(events, NULL, what->time, region);
    OTF2_EvtWriter_ThreadTaskCreate(events, NULL, what->time, name.comm, name.thread,
                                    name.generation);
    OTF2_EvtWriter_Leave(events, NULL, what->time, region);
}

static void switch_to(scorep *self, OTF2_EvtWriter *events, const happening *what)
{
    task_name *name = &self->names[what->other];
    const bool is_explicit = self->code->tasks.items[what->other].role == TASK_EXPLICIT;
    OTF2_EvtWriter_ThreadTaskSwitch(events, NULL, what->time, name->comm,
                                    is_explicit ? name->thread : what->thread,
                                    is_explicit ? name->generation : 0);
    if (is_explicit && !name->has_started)
        OTF2_EvtWriter_Enter(events, NULL, what->time, TASK);
    name->has_started = true;
}

static void cross_team(scorep *self, OTF2_EvtWriter *events, const happening *what)
{
    const program_task *task = &self->code->tasks.items[what->task];
    const uint32_t comm = self->names[what->task].comm = comm_of(self, task->team);
    if (what->kind == HOST_BEGINS) {
        if (what->task == task->team)
            OTF2_EvtWriter_ThreadFork(events, NULL, what->time, OTF2_PARADIGM_OPENMP,
                                      task->team_size);
        OTF2_EvtWriter_ThreadTeamBegin(events, NULL, what->time, comm);
        OTF2_EvtWriter_Enter(events, NULL, what->time, PARALLEL);
    } else {
        OTF2_EvtWriter_Leave(events, NULL, what->time, PARALLEL);
        OTF2_EvtWriter_ThreadTeamEnd(events, NULL, what->time, comm);
        if (what->task == task->team)
            OTF2_EvtWriter_ThreadJoin(events, NULL, what->time, OTF2_PARADIGM_OPENMP);
    }
}

static void write_happening(scorep *self, const happening *what)
{
    static const uint32_t wait_regions[] = {
        [OP_TASKWAIT] = TASKWAIT, [OP_GROUP_END] = TASKGROUP, [OP_BARRIER] = BARRIER};
    OTF2_EvtWriter *events = archive_events(self->out, what->thread);
    const task_name *name = &self->names[what->task];
    if (what->kind == HOST_BEGINS && what->task == 0) {
        OTF2_EvtWriter_ProgramBegin(events, NULL, what->time, 0, 0, NULL);
    } else if (what->kind == HOST_ENDS && what->task == 0) {
        OTF2_EvtWriter_ProgramEnd(events, NULL, what->time, 0);
    } else if (what->kind == HOST_BEGINS || what->kind == HOST_ENDS) {
        cross_team(self, events, what);
    } else if (what->kind == TASK_CREATES) {
        create(self, events, what);
    } else if (what->kind == TASK_YIELDS) {
        switch_to(self, events, what);
    } else if (what->kind == TASK_ENDS) {
        OTF2_EvtWriter_Leave(events, NULL, what->time, TASK);
        OTF2_EvtWriter_ThreadTaskComplete(events, NULL, what->time, name->comm, name->thread,
                                          name->generation);
        if (self->switches_back)
            switch_to(self, events, what);
    } else if (what->kind != SINGLE_PASSES) {
        (what->kind == WAIT_BEGINS ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(
            events, NULL, what->time, wait_regions[what->other]);
    }
}

void write_scorep(archive *out, const program *code, const execution *result)
{
    scorep self = {out, code, result, og_alloc(code->tasks.count, sizeof(task_name)),
                   .switches_back = result->happenings.count % 2};
    OTF2_Archive_SetCreator(out->otf2, self.switches_back ? "Score-P 9.0" : "Score-P 1.3");
    archive_add_region(out, "!$omp parallel @program.c", OTF2_REGION_ROLE_PARALLEL, "", 0);
    archive_add_region(out, "!$omp task @program.c", OTF2_REGION_ROLE_TASK, "", 0);
    archive_add_region(out, "!$omp taskwait @program.c", OTF2_REGION_ROLE_BARRIER, "", 0);
    archive_add_region(out, "!$omp taskgroup @program.c", OTF2_REGION_ROLE_BARRIER, "", 0);
    archive_add_region(out, "!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER, "", 0);
    OG_EACH (what, result->happenings)
        write_happening(&self, what);
    og_id_map_free(&self.comms);
    free(self.names);
}
