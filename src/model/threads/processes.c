/* The processes of a recording: who starts each, and which calls reap it. Each archive is one
 * process of the model, so a program that calls exec is two, with a link between them. */
#include "base/text.h"
#include "model/axis/axis.h"
#include "model/threads/children.h"

typedef struct {
    uint64_t time, child;
    uint32_t process, task, point;
    uint32_t started; /* the process, or OG_NONE */
} spawn;

/* Finds the spawns or the processes with a given pid. Pids are reused, so there may be several. */
typedef struct {
    uint64_t key, time;
    uint32_t index;
} pid_entry;

typedef OG_ARRAY(pid_entry) pid_index;

typedef struct {
    OG_ARRAY(spawn) spawns;
    og_child_waits waits;
    pid_index spawns_by_pid, processes_by_pid;
    uint32_t *successors; /* by process: the one that replaces it, or OG_NONE */
    uint64_t untraced;    /* children that are reaped and have no archive */
    bool has_choice;      /* some wait for any child had several to choose from */
} processes_state;

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    processes_state *self = state;
    og_model *model = collector->model;
    const uint32_t task = og_task_named(collector, record->task);
    const uint32_t process = (uint32_t)model->processes.count - 1;
    if (task == OG_NONE)
        return;
    if (record->kind == OG_SPAWN) {
        OG_PUSH(self->spawns, (spawn){record->time, record->other, process, task,
                                      og_mark_point(collector, task, record), OG_NONE});
    } else if (record->kind == OG_CHILD_WAIT_BEGIN) {
        const uint32_t call = og_add_call(model);
        OG_PUSH(self->waits, (og_child_wait){record->time, 0, 0, process, task, call, OG_NONE,
                                             record->detail, !record->other, false, record->other});
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_BEGIN,
                      &(og_record){record->time, .site = record->site, .detail = OG_WAIT_PROCESS},
                      call);
    } else {
        OG_LAST(self->waits).end = record->time;
        OG_LAST(self->waits).reaped = record->other;
        /* Whether it was to end with a child is then unknown, but likely. */
        OG_LAST(self->waits).is_wait = record->detail == OG_IS_CANCELLED;
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_END,
                      &(og_record){record->time, .site = OG_NONE}, OG_LAST(self->waits).call);
    }
}

OG_COMPARATOR(compare_entries, pid_entry, OG_ASCENDING(key), OG_ASCENDING(time),
              OG_ASCENDING(index))

static uint64_t key_of_pid(const og_model_process *viewer, uint64_t pid)
{
    return og_hash(viewer->identity.pid_space, pid);
}

/* The key of all spawns of one parent whose children's pids are unknown. */
static uint64_t key_of_unknown_children(const og_model_process *viewer, uint64_t parent_pid)
{
    return key_of_pid(viewer, OG_UNKNOWN_PID + parent_pid);
}

static void build_indices(processes_state *self, const og_model *model)
{
    for (uint32_t i = 0; i < self->spawns.count; i++) {
        const spawn *each = &self->spawns.items[i];
        const og_model_process *parent = &model->processes.items[each->process];
        const uint64_t key = each->child >= OG_UNKNOWN_PID
                                 ? key_of_unknown_children(parent, parent->identity.pid)
                                 : key_of_pid(parent, each->child);
        OG_PUSH(self->spawns_by_pid, (pid_entry){key, each->time, i});
    }
    for (uint32_t i = 0; i < model->processes.count; i++) {
        const og_model_process *each = &model->processes.items[i];
        if (each->identity.pid && each->initial != OG_NONE &&
            model->tasks.items[each->initial].actions.first)
            OG_PUSH(self->processes_by_pid,
                    (pid_entry){key_of_pid(each, each->identity.pid), each->clock.first_time, i});
    }
    OG_SORT(self->spawns_by_pid, compare_entries);
    OG_SORT(self->processes_by_pid, compare_entries);
}

/* The key's last entry up to that time. If a time namespace has moved the clock, there may be none,
 * and it is the first after. NULL if the key has no entry. */
static const pid_entry *find_entry(const pid_index *all, uint64_t key, uint64_t time)
{
    const pid_entry wanted = {key, time, OG_NONE};
    const size_t after =
        OG_BINARY_SEARCH(i, 0, all->count, compare_entries(&all->items[i], &wanted) < 0);
    if (after && all->items[after - 1].key == key)
        return &all->items[after - 1];
    return after < all->count && all->items[after].key == key ? &all->items[after] : NULL;
}

static bool share_clock(const og_model *model, uint32_t a, uint32_t b)
{
    return og_share_clock(&model->processes.items[a].clock, &model->processes.items[b].clock);
}

/* The latest spawn with that key that may have started the process, or NULL. */
static spawn *find_spawn(const processes_state *self, const og_model *model, uint64_t key,
                         const pid_entry *child)
{
    const pid_entry *entry = find_entry(&self->spawns_by_pid, key, child->time);
    if (!entry || (entry->time > child->time &&
                   share_clock(model, self->spawns.items[entry->index].process, child->index)))
        return NULL;
    while (self->spawns.items[entry->index].started != OG_NONE)
        if (entry == self->spawns_by_pid.items || (--entry)->key != key)
            return NULL;
    return &self->spawns.items[entry->index];
}

/* The loader's time is the new process's work, though it precedes the first event. */
static void start_earlier(og_model *model, og_model_process *process, uint64_t time)
{
    og_action_list *actions = &model->tasks.items[process->initial].actions;
    og_action first;
    if (!og_first_action(&model->history, *actions, &first) || first.kind != OG_ACTION_RESUME ||
        time >= first.time)
        return;
    og_action_list loading = {0};
    og_history_add(&model->history, &loading,
                   (og_action){time, 0, OG_NONE, first.thread, OG_ACTION_RESUME, 0});
    og_history_add(&model->history, &loading,
                   (og_action){first.time, 0, OG_NONE, first.thread, OG_ACTION_SUSPEND, 0});
    og_history_concatenate(&model->history, &loading, *actions);
    *actions = loading;
    process->clock.first_time = OG_MIN(process->clock.first_time, time);
}

static void link_start(og_model *model, og_link link, uint32_t parent, uint32_t child,
                       uint64_t time)
{
    link.to = model->processes.items[child].initial;
    link.kind = OG_EDGE_SPAWN;
    if (link.is_from_point)
        model->point_kinds.items[link.from] = OG_NODE_PROCESS_SPAWN;
    OG_PUSH(model->links, link);
    model->has_call_links = model->has_child_processes = true;
    og_connect_processes(model, parent, child);
    /* The child may have been paused until its first event. */
    if (share_clock(model, parent, child) && !model->processes.items[child].window.is_cut)
        start_earlier(model, &model->processes.items[child], time);
    og_note_delay(model, (og_route){parent, child, false},
                  (og_delay){time, model->processes.items[child].clock.first_time, 0});
}

/* For a child that no wrapped call has started, as by clone. It hangs from the main thread. */
static void synthesise_spawn(const processes_state *self, og_model *model, const pid_entry *child)
{
    const og_model_process *own = &model->processes.items[child->index];
    const pid_entry *parent =
        find_entry(&self->processes_by_pid, key_of_pid(own, own->identity.parent_pid), child->time);
    og_action first;
    /* Where a window opens on both, they begin at about the same time. */
    if (!parent || parent->time >= child->time + (own->window.is_cut ? OG_MOMENT_NS : 0) ||
        !share_clock(model, parent->index, child->index) ||
        model->processes.items[parent->index].clock.last_time < child->time)
        return;
    const uint32_t task = model->processes.items[parent->index].initial;
    const uint32_t point = og_add_point(model);
    if (og_first_action(&model->history, model->tasks.items[task].actions, &first))
        og_insert_action(model, task,
                         (og_action){OG_MAX(child->time, parent->time), point, OG_NONE,
                                     first.thread, OG_ACTION_MARK, OG_MARK_POINT});
    link_start(model, (og_link){point, .is_from_point = true}, parent->index, child->index,
               child->time);
}

static void link_to_origin(const processes_state *self, og_model *model, const pid_entry *child)
{
    const og_model_process *own = &model->processes.items[child->index];
    const bool follows = child > self->processes_by_pid.items && child[-1].key == child->key;
    spawn *start = find_spawn(self, model, child->key, child);
    if (follows && model->processes.items[child[-1].index].identity.is_replaced &&
        (!start || start->time < child[-1].time)) {
        const og_model_process *before = &model->processes.items[child[-1].index];
        self->successors[child[-1].index] = child->index;
        link_start(model, (og_link){.from = before->initial}, child[-1].index, child->index,
                   before->clock.last_time);
        return;
    }
    if (!start)
        start =
            find_spawn(self, model, key_of_unknown_children(own, own->identity.parent_pid), child);
    if (!start) {
        synthesise_spawn(self, model, child);
        return;
    }
    start->started = child->index;
    link_start(model, (og_link){start->point, .is_from_point = true}, start->process, child->index,
               start->time);
}

OG_COMPARATOR(compare_starts, pid_entry *const, OG_COMPARE((*a)->time, (*b)->time),
              OG_COMPARE(*a, *b))

static void link_starts(const processes_state *self, og_model *model)
{
    OG_ARRAY(const pid_entry *) by_time = {0};
    OG_EACH (each, self->processes_by_pid)
        OG_PUSH(by_time, each);
    OG_SORT(by_time, compare_starts);
    OG_EACH (each, by_time)
        link_to_origin(self, model, *each);
    free(by_time.items);
}

/* The last process of the child that the call has reaped, or OG_NONE. */
static uint32_t find_reaped(const processes_state *self, const og_model *model,
                            const og_child_wait *wait, const og_id_map *by_number)
{
    uint32_t child = og_id_map_get(by_number, og_hash(wait->process, wait->reaped));
    const pid_entry *entry =
        find_entry(&self->processes_by_pid,
                   key_of_pid(&model->processes.items[wait->process], wait->reaped), wait->end);
    if (entry && (entry->time <= wait->end || !share_clock(model, wait->process, entry->index)))
        child = entry->index;
    while (child != OG_NONE && self->successors[child] != OG_NONE)
        child = self->successors[child];
    return child == wait->process ? OG_NONE : child;
}

static size_t count_spawns_before(const processes_state *self, const og_child_wait *wait)
{
    return OG_BINARY_SEARCH(i, 0, self->spawns.count, self->spawns.items[i].point < wait->call);
}

static void find_children_of_waits(processes_state *self, og_model *model)
{
    og_id_map by_number = {0};
    bool *has_children = og_alloc(model->processes.count, sizeof *has_children);
    bool *is_reaped = og_alloc(model->processes.count, sizeof *is_reaped);
    OG_EACH (each, self->spawns) {
        has_children[each->process] |= each->started != OG_NONE;
        if (each->child >= OG_UNKNOWN_PID && each->started != OG_NONE)
            og_id_map_intern(&by_number, og_hash(each->process, each->child), each->started);
    }
    const og_child_wait *last = NULL;
    OG_EACH (wait, self->waits) {
        if (wait->kind == OG_REAP_CALL && !wait->reaped)
            wait->is_wait = has_children[wait->process];
        const bool is_cut = model->processes.items[wait->process].window.is_cut;
        wait->is_wait |= wait->kind == OG_REAP_CALL && !wait->reaped && is_cut;
        const uint32_t child = wait->reaped ? find_reaped(self, model, wait, &by_number) : OG_NONE;
        if (child == OG_NONE || is_reaped[child]) {
            /* A child that has ended just before the window leaves no trace. */
            self->untraced += wait->reaped && !(is_cut && wait->end - wait->begin < OG_MOMENT_NS);
            continue;
        }
        wait->child = child;
        wait->is_wait = is_reaped[child] = true;
        og_connect_processes(model, wait->process, child);
        /* The order matters only if the parent does something between the two. */
        self->has_choice |= last && last->process == wait->process && last->takes_any &&
                            model->processes.items[child].clock.first_time < last->end &&
                            (last->end + OG_MOMENT_NS < wait->begin ||
                             count_spawns_before(self, last) < count_spawns_before(self, wait));
        last = wait;
    }
    og_id_map_free(&by_number);
    OG_FREE(has_children, is_reaped);
}

typedef struct {
    og_model *model;
    og_id_map children; /* by point */
} child_names;

static bool use_named_site(const void *sites, og_action *action)
{
    if ((action->kind == OG_ACTION_MARK && action->detail == OG_MARK_POINT) ||
        (action->kind == OG_ACTION_WAIT_BEGIN && action->detail == OG_WAIT_PROCESS)) {
        const child_names *names = sites;
        const uint32_t child = og_id_map_get(&names->children, action->other);
        og_site site = og_site_at(&names->model->names, action->site);
        if (child != OG_NONE && site.file != OG_NONE) {
            site.label =
                og_site_at(&names->model->names, names->model->processes.items[child].command)
                    .label;
            action->site = og_site_intern(&names->model->names, site);
        }
    }
    return true;
}

/* A shell starts and awaits all its children at one place. So each spawn and wait gets its child's
 * command as a label, which keeps the steps of a script apart in a picture. */
static void label_with_children(const processes_state *self, og_model *model)
{
    child_names names = {model, .children = {0}};
    og_task_set tasks = {0};
    OG_EACH (each, self->spawns) {
        if (each->started == OG_NONE)
            continue;
        og_id_map_intern(&names.children, each->point, each->started);
        og_add_to_task_set(&tasks, each->task);
    }
    OG_EACH (each, self->waits) {
        if (each->child == OG_NONE)
            continue;
        og_id_map_intern(&names.children, each->call, each->child);
        og_add_to_task_set(&tasks, each->task);
    }
    og_rewrite_tasks(model, &tasks, use_named_site, &names);
    og_id_map_free(&names.children);
}

/* For a call that the run stops in. A child that has ended, or has no trace, lets it go on. */
static void await_children(const processes_state *self, og_model *model, const og_child_wait *wait)
{
    og_id_map reaped = {0};
    OG_EACH (each, self->waits)
        if (each->process == wait->process)
            og_id_map_add(&reaped, each->reaped);
    og_partner partner = {.process = OG_NONE, .kind = OG_CHILD_PROCESS};
    OG_EACH (each, self->spawns) {
        if (each->process != wait->process || (wait->asked && each->child != wait->asked) ||
            og_id_map_get(&reaped, each->child) != OG_NONE)
            continue;
        uint32_t child = each->started;
        while (child != OG_NONE && self->successors[child] != OG_NONE)
            child = self->successors[child];
        partner.count++;
        partner.process = OG_MIN(partner.process, child);
        og_add_need(&model->wait_graph, og_node_of_task(model, OG_WAIT_NODE, wait->task),
                    OG_NEEDS_ANY,
                    og_wait_node_of(child == OG_NONE ? OG_FREE_NODE : OG_PROCESS_NODE, child, 0));
    }
    OG_PUSH(model->open_waits, (og_open_wait){wait->task, .partner = partner});
    og_id_map_free(&reaped);
}

static void complete(void *state, og_model *model)
{
    processes_state *self = state;
    self->successors = og_alloc_none(model->processes.count);
    /* The ranks of a job are peers, even if one has started the others. */
    if (!model->outline.ranks_seen)
        build_indices(self, model);
    link_starts(self, model);
    find_children_of_waits(self, model);
    og_join_children(model, &self->waits);
    label_with_children(self, model);
    OG_EACH (wait, self->waits)
        if (wait->is_wait && !wait->end && wait->kind == OG_REAP_CALL)
            await_children(self, model, wait);
    OG_EACH (process, model->processes)
        if (process->identity.is_plain && process->initial != OG_NONE)
            og_set_index(&model->sites, process->initial, process->command);
}

/* Of processes that go on where their archives end. */
static void add_caveats_of_ends(const processes_state *self, const og_model *model,
                                og_diagnosis *faults)
{
    uint64_t replaced = 0;
    uint64_t outliving = 0;
    for (size_t i = 0; i < model->processes.count; i++) {
        const og_process_identity *each = &model->processes.items[i].identity;
        replaced += each->is_replaced && self->successors[i] == OG_NONE;
        outliving += each->has_outlived;
    }
    if (replaced && !model->outline.ranks_seen)
        og_add_caveat(faults,
                      "too short: %s process%s went on by exec to a program that left no trace",
                      og_grouped(replaced).text, og_one_or_many(replaced, "", "es"));
    if (outliving)
        og_add_caveat(faults, "up to the end of the command: %s process%s ran on after that",
                      og_grouped(outliving).text, og_one_or_many(outliving, "", "es"));
}

static void add_caveats(void *state, og_model *model, og_diagnosis *faults)
{
    const processes_state *self = state;
    if (self->has_choice)
        og_add_caveat(faults, "an estimate: a wait for any child has its edge from the one that "
                              "ended first in this run");
    add_caveats_of_ends(self, model, faults);
    uint64_t untraced = 0;
    OG_EACH (each, self->spawns)
        untraced += each->started == OG_NONE;
    untraced = OG_MAX(untraced, self->untraced);
    if (untraced && !model->outline.ranks_seen)
        og_add_caveat(
            faults,
            "an estimate: %s child process%s left no trace, so waiting for %s counts as work",
            og_grouped(untraced).text, og_one_or_many(untraced, "", "es"),
            og_one_or_many(untraced, "it", "them"));
}

static void free_state(void *state)
{
    processes_state *self = state;
    OG_FREE(self->spawns.items, self->waits.items, self->spawns_by_pid.items,
            self->processes_by_pid.items, self->successors);
}

const og_paradigm og_processes_paradigm = {
    .state_bytes = sizeof(processes_state),
    .record_kinds = OG_KIND(OG_SPAWN) | OG_KIND(OG_CHILD_WAIT_BEGIN) | OG_KIND(OG_CHILD_WAIT_END),
    .record = take_record,
    .complete = complete,
    .checks = {add_caveats},
    .free_state = free_state,
};
