/* Derives dependences among siblings from their depend clauses, by the rules of OpenMP.
 *
 * The tasks that name one address form sets, one after another. A set is a task that writes, or a
 * run of tasks with the same one of in, inoutset and mutexinoutset. Each waits for the set before.
 */
#include "graph/stages.h"
#include "producer/record_format.h"

/* Sets are lists in one array, newest member first. */
typedef struct {
    uint32_t task, older;
} member;

typedef struct {
    uint32_t era; /* in which the rest holds */
    uint32_t set, previous;
    const og_step *named_by; /* the first clause of the last task that named it */
    uint8_t type, named_as;
} address;

typedef struct {
    uint32_t first, count; /* in `predecessors` */
    uint32_t needed_by;    /* the last successor that has it as a predecessor */
} sibling;

typedef struct {
    og_tasks *tasks;
    address *addresses;
    sibling *siblings; /* by task */
    OG_ARRAY(member) members;
    og_indices predecessors;
    uint32_t era, successor;
} deriver;

static void need_set(deriver *self, uint32_t set)
{
    for (; set != OG_NONE && self->members.items; set = self->members.items[set].older) {
        const uint32_t task = self->members.items[set].task;
        if (self->siblings[task].needed_by != self->successor)
            OG_PUSH(self->predecessors, task);
        self->siblings[task].needed_by = self->successor;
    }
}

/* `task` is OG_NONE for a taskwait, which nothing needs to follow but by the program's order. */
static void apply_clause(deriver *self, address *at, uint32_t task)
{
    const bool joins_set = at->named_as == at->type && at->type != OG_DEPEND_OUT;
    need_set(self, joins_set ? at->previous : at->set);
    if (task == OG_NONE)
        return;
    OG_PUSH(self->members, (member){task, joins_set ? at->set : OG_NONE});
    at->previous = joins_set ? at->previous : at->set;
    at->set = (uint32_t)self->members.count - 1;
    at->type = at->named_as;
}

/* A predecessor of a predecessor needs no edge of its own. */
static void add_edges(deriver *self, uint32_t first, og_dependence edge)
{
    const uint32_t *all = self->predecessors.items;
    const uint32_t end = (uint32_t)self->predecessors.count;
    for (uint32_t i = first; i < end; i++) {
        const sibling *nearer = &self->siblings[all[i]];
        for (uint32_t j = nearer->first; j < nearer->first + nearer->count; j++)
            self->siblings[all[j]].needed_by = 0;
    }
    for (uint32_t i = first; i < end; i++) {
        edge.before = all[i];
        if (self->siblings[all[i]].needed_by == self->successor)
            OG_PUSH(self->tasks->dependences, edge);
    }
}

/* `owner` is a creation or a wait; the clauses follow it, up to `end`. */
static void derive(deriver *self, uint32_t parent, const og_step *owner, const og_step *end)
{
    /* A task that names an address in two ways is taken to write it. */
    for (const og_step *clause = owner + 1; clause < end; clause++) {
        if (clause->kind != OG_CLAUSE)
            continue;
        address *at = &self->addresses[clause->other];
        if (at->era != self->era)
            *at = (address){self->era, OG_NONE, OG_NONE, NULL, OG_DEPEND_OUT, 0};
        const bool is_repeat = at->named_by && at->named_by > owner;
        at->named_as = is_repeat && at->named_as != clause->detail ? OG_DEPEND_OUT : clause->detail;
        at->named_by = is_repeat ? at->named_by : clause;
    }
    const uint32_t task = owner->kind == OG_CREATE ? owner->other : OG_NONE;
    const uint32_t first = (uint32_t)self->predecessors.count;
    self->successor++;
    for (const og_step *clause = owner + 1; clause < end; clause++)
        if (clause->kind == OG_CLAUSE && self->addresses[clause->other].named_by == clause)
            apply_clause(self, &self->addresses[clause->other], task);
    if (task == OG_NONE) {
        add_edges(self, first,
                  (og_dependence){0, parent, (uint32_t)(owner - self->tasks->steps) + 1});
        return;
    }
    add_edges(self, first, (og_dependence){0, task, 0});
    self->siblings[task].first = first;
    self->siblings[task].count = (uint32_t)self->predecessors.count - first;
}

static void start_era(deriver *self)
{
    self->era++;
    self->members.count = self->predecessors.count = 0;
}

static void derive_among_children(deriver *self, uint32_t parent)
{
    const og_task *task = &self->tasks->tasks.items[parent];
    const og_step *end = og_steps_of(self->tasks, task) + task->step_count;
    start_era(self);
    for (const og_step *step = og_steps_of(self->tasks, task); step < end; step++) {
        const bool is_wait = step->kind == OG_WAIT_BEGIN;
        /* After a wait for all children, no earlier one needs an edge. */
        if (is_wait && step->detail != OG_WAIT_DEPENDENCES && step->detail != OG_WAIT_GROUP)
            start_era(self);
        if (step->kind != OG_CREATE && !(is_wait && step->detail == OG_WAIT_DEPENDENCES))
            continue;
        /* A buffer flush may come between the clauses. */
        const og_step *last = step + 1;
        while (last < end &&
               (last->kind == OG_CLAUSE || last->kind == OG_SUSPEND || last->kind == OG_RESUME))
            last++;
        derive(self, parent, step, last);
    }
}

void og_derive_dependences(og_tasks *tasks)
{
    if (!tasks->address_count)
        return;
    deriver self = {tasks, og_alloc(tasks->address_count, sizeof(address)),
                    .siblings = og_alloc(tasks->tasks.count, sizeof(sibling))};
    for (uint32_t parent = 0; parent < tasks->tasks.count; parent++)
        derive_among_children(&self, parent);
    free(self.addresses);
    free(self.siblings);
    free(self.members.items);
    free(self.predecessors.items);
}
