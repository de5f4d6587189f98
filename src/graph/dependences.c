/* The dependences that follow from the depend clauses of siblings, by the rules of OpenMP.
 *
 * The tasks that name one address form sets, one after another. A set is a task that writes, or a
 * run of tasks with the same one of in, inoutset and mutexinoutset. Each waits for the set before.
 * Links are linear in the clauses, since those between two large sets meet in one point. */
#include "graph/builder.h"
#include "journal/record_format.h"

enum {
    MAX_DIRECT_LINKS = 1000,
    SEARCH_COST = 16 /* how many entries can be scanned in the time of a binary search */
};

/* Where some sibling names omp_all_memory, it writes this address and all others read it. */
#define ALL_MEMORY UINT64_MAX

/* A task with clauses, a wait with clauses, or the point of a dependence set. */
typedef struct {
    uint32_t number; /* of the task or point */
    bool is_point;
    uint32_t end_need; /* its needs end here, and begin where the previous sibling's end */
    uint32_t first_predecessor, predecessor_count; /* sorted */
    uint32_t needed_by;  /* the last sibling that has it as a predecessor, plus one */
    uint32_t needed_for; /* the address through which that sibling needs it */
} sibling;

/* The members of a set are a list, newest first. */
typedef struct {
    uint32_t sibling, older;
} member;

typedef struct {
    uint32_t newest, size;
    uint32_t followers;
    uint32_t join_point;  /* the sibling in which its links meet, or OG_NONE */
    uint32_t wait_links;  /* how many links lead from it to waits */
    uint32_t last_waited; /* its newest member at the last such wait */
} task_set;

/* A sibling must follow the members that a set had when the sibling was created. */
typedef struct {
    uint32_t set, newest;
    uint32_t address;
} need;

typedef struct {
    uint64_t location;
    uint32_t site;
    uint32_t variable; /* in the DAG, once a link needs it */
    uint32_t set, previous_set;
    uint32_t named_by; /* the last sibling that has named it */
    uint8_t type, named_as;
} address;

/* Works on one parent's children, from one wait for all of them to the next. */
typedef struct {
    og_builder *builder;
    og_id_map address_numbers;
    OG_ARRAY(address) addresses;
    og_indices named; /* the addresses that the last sibling names */
    OG_ARRAY(sibling) siblings;
    OG_ARRAY(task_set) sets;
    OG_ARRAY(member) members;
    OG_ARRAY(need) needs;
    og_indices predecessors;
    uint32_t present_address; /* whose predecessors are being added */
} deriver;

/* A sibling that names an address in two ways is taken to write it. */
static void name_address(deriver *self, uint64_t location, uint32_t site, uint8_t type)
{
    const uint32_t owner = (uint32_t)self->siblings.count - 1;
    const uint32_t number = og_id_map_number(&self->address_numbers, location);
    if (number >= self->addresses.count)
        OG_PUSH(self->addresses,
                (address){location, site, 0, OG_NONE, OG_NONE, OG_NONE, OG_DEPEND_OUT, 0});
    address *named = &self->addresses.items[number];
    if (named->named_by != owner) {
        named->named_by = owner;
        named->named_as = type;
        OG_PUSH(self->named, number);
    } else if (named->named_as != type) {
        named->named_as = OG_DEPEND_OUT;
    }
}

static void take_clause(deriver *self, const og_model_task *parent, const og_action *clause)
{
    if (clause->detail == OG_DEPEND_ALL_MEMORY) {
        name_address(self, ALL_MEMORY, OG_NONE, OG_DEPEND_OUT);
        return;
    }
    name_address(self, clause->other, clause->site, clause->detail);
    if (parent->names_all_memory)
        name_address(self, ALL_MEMORY, OG_NONE, OG_DEPEND_IN);
}

static void apply_clause(deriver *self, address *named)
{
    const bool is_wait = OG_LAST(self->siblings).is_point;
    const bool joins_set = named->named_as == named->type && named->type != OG_DEPEND_OUT;
    const uint32_t followed = joins_set ? named->previous_set : named->set;
    if (followed != OG_NONE) {
        OG_PUSH(self->needs, (need){followed, self->sets.items[followed].newest,
                                    (uint32_t)(named - self->addresses.items)});
        self->sets.items[followed].followers += !is_wait;
    }
    /* A wait joins no set: what comes after it follows it in program order anyway. */
    if (is_wait)
        return;
    if (!joins_set) {
        named->previous_set = named->set;
        named->set = (uint32_t)self->sets.count;
        named->type = named->named_as;
        OG_PUSH(self->sets, (task_set){OG_NONE, .join_point = OG_NONE, .last_waited = OG_NONE});
    }
    task_set *joined = &self->sets.items[named->set];
    OG_PUSH(self->members, (member){(uint32_t)self->siblings.count - 1, joined->newest});
    joined->newest = (uint32_t)self->members.count - 1;
    joined->size++;
}

/* Once all the clauses of the last sibling are named. */
static void apply_clauses(deriver *self)
{
    OG_EACH (number, self->named)
        apply_clause(self, &self->addresses.items[*number]);
    if (self->named.count)
        OG_LAST(self->siblings).end_need = (uint32_t)self->needs.count;
    self->named.count = 0;
}

static void add_predecessor(deriver *self, uint32_t successor, uint32_t predecessor)
{
    sibling *added = &self->siblings.items[predecessor];
    if (added->needed_by == successor + 1)
        return;
    OG_PUSH(self->predecessors, predecessor);
    added->needed_by = successor + 1;
    added->needed_for = self->present_address;
}

static uint32_t variable_of(deriver *self, uint32_t index)
{
    og_variable_table *table = &self->builder->dag->variables;
    address *named = &self->addresses.items[index];
    if (!named->variable && named->location != ALL_MEMORY &&
        table->address.count < OG_MAX_VARIABLE) {
        og_append(&table->address, named->location);
        og_append_index(&table->site, named->site);
        named->variable = (uint32_t)table->address.count;
    }
    return named->variable;
}

/* Adds the members from `newest` back to just after `end`. Returns how many they are. */
static uint32_t add_members(deriver *self, uint32_t successor, uint32_t newest, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t at = newest; at != end; at = self->members.items[at].older, count++)
        add_predecessor(self, successor, self->members.items[at].sibling);
    return count;
}

OG_COMPARATOR(compare_indices, uint32_t, OG_COMPARE(*a, *b))

/* Unmarks those of `own` that also precede `nearer`, and so need no link. It takes time linear in
 * the shorter list. */
static void unmark_predecessors(deriver *self, const sibling *nearer, const uint32_t *own,
                                size_t own_count)
{
    const uint32_t *further = self->predecessors.items + nearer->first_predecessor;
    if (nearer->predecessor_count <= SEARCH_COST * own_count) {
        for (size_t i = 0; i < nearer->predecessor_count; i++)
            self->siblings.items[further[i]].needed_by = 0;
        return;
    }
    for (size_t i = 0; i < own_count; i++)
        if (bsearch(&own[i], further, nearer->predecessor_count, sizeof *further, compare_indices))
            self->siblings.items[own[i]].needed_by = 0;
}

/* Links the predecessors from `first` on. One that precedes another needs no link of its own. */
static void link_predecessors(deriver *self, uint32_t index, size_t first)
{
    sibling *successor = &self->siblings.items[index];
    const size_t count = self->predecessors.count - first;
    if (!count)
        return;
    uint32_t *own = self->predecessors.items + first;
    if (count > SEARCH_COST)
        og_sort(own, count, sizeof *own, compare_indices);
    for (size_t i = 0; i < count; i++)
        unmark_predecessors(self, &self->siblings.items[own[i]], own, count);
    for (size_t i = 0; i < count; i++) {
        const sibling *before = &self->siblings.items[own[i]];
        if (before->needed_by == index + 1)
            OG_PUSH(self->builder->links,
                    (og_link){before->number, successor->number, before->is_point,
                              successor->is_point, OG_EDGE_DEPEND,
                              variable_of(self, before->needed_for)});
    }
    successor->first_predecessor = (uint32_t)first;
    successor->predecessor_count = (uint32_t)count;
}

static bool needs_join_point(const task_set *set)
{
    return set->join_point == OG_NONE && set->size > 1 && set->followers > 1 &&
           (uint64_t)set->size * set->followers > MAX_DIRECT_LINKS;
}

static void add_join_point(deriver *self, task_set *set)
{
    const uint32_t last = self->siblings.items[self->members.items[set->newest].sibling].number;
    const uint32_t point = self->builder->point_count++;
    OG_PUSH(self->builder->dependence_sets, (og_dependence_set){point, last});
    set->join_point = (uint32_t)self->siblings.count;
    OG_PUSH(self->siblings, (sibling){point, .is_point = true});
    const size_t first = self->predecessors.count;
    add_members(self, set->join_point, set->newest, OG_NONE);
    link_predecessors(self, set->join_point, first);
}

/* What an earlier wait has waited for precedes this wait anyway. So once a set has many links to
 * waits, they are not repeated. */
static void add_members_to_wait(deriver *self, uint32_t wait, task_set *set, uint32_t newest)
{
    if (set->wait_links > MAX_DIRECT_LINKS)
        add_members(self, wait, newest, set->last_waited);
    else
        set->wait_links += add_members(self, wait, newest, OG_NONE);
    set->last_waited = newest;
}

static void link_sibling(deriver *self, uint32_t index, const need *needs, size_t count)
{
    const bool is_wait = self->siblings.items[index].is_point;
    for (size_t i = 0; i < count && !is_wait; i++) {
        self->present_address = needs[i].address;
        if (needs_join_point(&self->sets.items[needs[i].set]))
            add_join_point(self, &self->sets.items[needs[i].set]);
    }
    const size_t first = self->predecessors.count;
    for (size_t i = 0; i < count; i++) {
        task_set *set = &self->sets.items[needs[i].set];
        self->present_address = needs[i].address;
        if (is_wait)
            add_members_to_wait(self, index, set, needs[i].newest);
        else if (set->join_point != OG_NONE)
            add_predecessor(self, index, set->join_point);
        else
            add_members(self, index, needs[i].newest, OG_NONE);
    }
    link_predecessors(self, index, first);
}

/* Links the siblings so far, now that the size of every set is known, and forgets them. */
static void link_siblings(deriver *self)
{
    const uint32_t count = (uint32_t)self->siblings.count;
    uint32_t first_need = 0;
    for (uint32_t index = 0; index < count; index++) {
        const uint32_t end_need = self->siblings.items[index].end_need;
        if (end_need > first_need)
            link_sibling(self, index, self->needs.items + first_need, end_need - first_need);
        first_need = end_need;
    }
    og_id_map_free(&self->address_numbers);
    self->addresses.count = self->siblings.count = self->sets.count = 0;
    self->members.count = self->needs.count = self->predecessors.count = 0;
}

static void derive_among_children(deriver *self, uint32_t parent)
{
    /* The task or wait that the next clauses belong to. */
    sibling owner = {OG_NONE, .is_point = false};
    const og_builder *builder = self->builder;
    og_action_reader in = og_actions_of(builder->model, parent);
    for (og_action action; og_next_edited_action(builder, &in, &action);) {
        /* A buffer flush or a sample may come between the clauses. */
        if (action.kind == OG_ACTION_SUSPEND || action.kind == OG_ACTION_RESUME ||
            action.kind == OG_ACTION_MARK)
            continue;
        if (action.kind == OG_ACTION_CLAUSE) {
            if (owner.number != OG_NONE && !self->named.count)
                OG_PUSH(self->siblings, owner);
            if (owner.number != OG_NONE)
                take_clause(self, &builder->model->tasks.items[parent], &action);
            continue;
        }
        apply_clauses(self);
        const bool is_wait = action.kind == OG_ACTION_WAIT_BEGIN;
        owner = (sibling){OG_NONE, .is_point = is_wait};
        if ((action.kind == OG_ACTION_CREATE &&
             og_keeps_dependences(builder, (uint32_t)action.other)) ||
            (is_wait && action.detail == OG_WAIT_DEPENDENCES))
            owner.number = (uint32_t)action.other;
        if (is_wait && og_wait_kinds[action.detail].joins_children)
            link_siblings(self);
    }
    apply_clauses(self);
    link_siblings(self);
}

void og_derive_dependences(og_builder *builder)
{
    const og_model *model = builder->model;
    deriver self = {.builder = builder};
    for (uint32_t parent = 0; parent < model->tasks.count; parent++)
        if (model->tasks.items[parent].has_clauses)
            derive_among_children(&self, parent);
    OG_FREE(self.addresses.items, self.named.items, self.siblings.items, self.sets.items,
            self.members.items, self.needs.items, self.predecessors.items);
}
