#include "model/mpi/pending.h"

#include "model/mpi/matching.h"

#define UNKNOWN og_wait_node_of(OG_UNKNOWN_NODE, 0, 0)
#define ANY_RANK og_wait_node_of(OG_RANKS_NODE, 0, 0)

typedef struct {
    og_pending_operation of;
    uint32_t process, task;
    uint64_t number; /* of a collective, from 1 on its communicator */
    bool is_matched; /* a receive, with a message */
} pending;

/* One process in one communicator. */
typedef struct {
    og_membership own;
    uint64_t collectives; /* that it has started */
    uint32_t process;
    uint32_t operation, root; /* of the last of those; OG_NONE where unknown */
    bool has_stopped, is_finalizing;
} member;

typedef struct {
    uint64_t inbox; /* names its receiver; 0 if no pending operation is on its communicator */
    int64_t sends;
    uint32_t sender, tag;
    bool may_be_taken; /* by a wildcard */
} channel;

/* What one operation lacks. */
typedef struct {
    og_partner partner;
    og_wait_node node;
    bool is_certain; /* the operation cannot be complete */
} lack;

struct og_pending_operations {
    OG_ARRAY(pending) all;
    OG_ARRAY(member) members;
    OG_ARRAY(og_open_channel) open_channels;

    /* While they are matched. */
    og_model *model;
    og_id_map channel_numbers;
    OG_ARRAY(channel) channels;
    og_id_map group_numbers; /* of the sets of ranks that are waited for */
    OG_ARRAY(lack) groups;
};

og_pending_operations *og_pending_operations_new(void)
{
    return og_alloc(1, sizeof(og_pending_operations));
}

void og_add_pending(og_pending_operations *self, const og_model *model, uint32_t task,
                    const og_pending_operation *operation)
{
    OG_PUSH(self->all, (pending){*operation, (uint32_t)model->processes.count - 1, .task = task});
    OG_LAST(self->all).of.is_awaited &= task != OG_NONE;
}

void og_count_arrivals(og_pending_operations *self, const og_model *model,
                       const og_membership *communicators, size_t count,
                       const og_operations *operations)
{
    const uint32_t process = (uint32_t)model->processes.count - 1;
    const bool has_stopped =
        model->stopped_threads.count &&
        model->threads.items[OG_LAST(model->stopped_threads).thread].process == process;
    og_id_map known = {0};
    const size_t first = self->members.count;
    for (const og_membership *own = communicators; count; own++, count--)
        if ((has_stopped || own->is_world) && og_id_map_add(&known, own->key))
            OG_PUSH(self->members,
                    (member){*own, 0, process, OG_NONE, OG_NONE, has_stopped, false});
    for (size_t i = 0; has_stopped && i < operations->count; i++) {
        const og_operation *each = &operations->items[i];
        if (each->kind != OG_STEP_COLLECTIVE)
            continue;
        const uint64_t key = communicators[each->envelope.communicator].key;
        member *in = &self->members.items[first + og_id_map_get(&known, key)];
        in->collectives++;
        in->operation = each->envelope.operation;
    }
    og_id_map_free(&known);
}

void og_add_open_channel(og_pending_operations *self, const og_open_channel *channel_left)
{
    OG_PUSH(self->open_channels, *channel_left);
}

/* A blocking call's operation is the last that was started. */
OG_COMPARATOR(compare_pending, pending, OG_ASCENDING(process),
              OG_COMPARE(a->of.request - 1, b->of.request - 1), OG_DESCENDING(of.is_awaited),
              OG_ASCENDING(task), OG_ASCENDING(of.need), OG_ASCENDING(of.peer))
OG_COMPARATOR(compare_members, member, OG_ASCENDING(own.key), OG_ASCENDING(own.side),
              OG_ASCENDING(own.rank))

/* A request that is awaited is also listed as posted. */
static void drop_twins(og_pending_operations *self)
{
    size_t kept = 0;
    OG_EACH (each, self->all) {
        const pending *last = kept ? &self->all.items[kept - 1] : NULL;
        if (each->of.is_awaited || !last || last->process != each->process ||
            last->of.request != each->of.request || last->of.need != each->of.need)
            self->all.items[kept++] = *each;
    }
    self->all.count = kept;
}

/* Gives every shard the whole run's. Only the communicators of pending operations matter. */
static void pool(og_pending_operations *self, const og_analysers *analysers)
{
    OG_GATHER(analysers, self->all);
    OG_SORT(self->all, compare_pending);
    drop_twins(self);
    og_id_map in_use = {0};
    OG_EACH (each, self->all)
        og_id_map_add(&in_use, each->of.own.key);
    size_t kept = 0;
    OG_EACH (each, self->members)
        if (each->own.is_world || og_id_map_get(&in_use, each->own.key) != OG_NONE)
            self->members.items[kept++] = *each;
    self->members.count = kept;
    og_id_map_free(&in_use);
    OG_GATHER(analysers, self->members);
    OG_GATHER(analysers, self->open_channels);
}

static size_t first_member_from(const og_pending_operations *self, og_membership least)
{
    return OG_BINARY_SEARCH(i, 0, self->members.count,
                            compare_members(&self->members.items[i], &(member){.own = least}) < 0);
}

/* NULL if no trace shows that member. */
static member *find_member(const og_pending_operations *self, og_membership wanted)
{
    const size_t at = first_member_from(self, wanted);
    if (at == self->members.count ||
        compare_members(&self->members.items[at], &(member){.own = wanted}) != 0)
        return NULL;
    return &self->members.items[at];
}

static og_range members_of(const og_pending_operations *self, uint64_t key)
{
    return (og_range){(uint32_t)first_member_from(self, (og_membership){.key = key}),
                      (uint32_t)first_member_from(self, (og_membership){key, .side = UINT8_MAX})};
}

static og_membership peer_of(const og_membership *own, uint32_t rank)
{
    return (og_membership){own->key, rank, .side = own->side ^ own->is_inter};
}

static uint64_t inbox_of(og_membership receiver)
{
    return og_hash(og_hash(receiver.key, receiver.side), receiver.rank);
}

static uint64_t key_of_channel(const og_membership *own, og_step_kind kind, uint32_t peer,
                               uint32_t tag)
{
    return og_channel_key(&(og_operation){.envelope = {.peer = peer, .tag = tag}, .kind = kind},
                          own);
}

static channel *channel_with(og_pending_operations *self, uint64_t key)
{
    const uint32_t number = og_id_map_number(&self->channel_numbers, key);
    if (number == self->channels.count)
        OG_PUSH(self->channels, (channel){0});
    return &self->channels.items[number];
}

static channel *channel_of(og_pending_operations *self, const og_pending_operation *of)
{
    const og_step_kind kind = of->need == OG_NEEDS_SENDER ? OG_STEP_RECEIVE : OG_STEP_SEND;
    return channel_with(self, key_of_channel(&of->own, kind, of->peer, of->tag));
}

static void name_channel(channel *named, const og_membership *sender, uint32_t peer, uint32_t tag)
{
    *named = (channel){inbox_of(peer_of(sender, peer)), named->sends, sender->rank, tag, false};
}

static bool is_send(const og_pending_operation *of)
{
    return of->need == OG_NEEDS_RECEIVER || of->need == OG_MAY_NEED_RECEIVER;
}

/* A blocking send is in the trace only once it has returned. The members must still be in the order
 * of their processes. */
static void count_sends(og_pending_operations *self)
{
    const member *members = self->members.items;
    OG_EACH (left, self->open_channels) {
        channel *open = channel_with(self, left->key);
        open->sends += left->sends;
        for (size_t i =
                 OG_BINARY_SEARCH(at, 0, self->members.count, members[at].process < left->process);
             i < self->members.count && members[i].process == left->process; i++)
            if (key_of_channel(&members[i].own, OG_STEP_SEND, left->peer, left->tag) == left->key)
                name_channel(open, &members[i].own, left->peer, left->tag);
    }
    OG_EACH (each, self->all) {
        if (!is_send(&each->of) || each->of.request)
            continue;
        channel *open = channel_of(self, &each->of);
        open->sends++;
        name_channel(open, &each->of.own, each->of.peer, each->of.tag);
    }
}

static bool has_wildcard(const og_pending_operation *of)
{
    return of->peer == OG_NONE || of->tag == OG_NONE;
}

static void take_message(pending *receive, channel *from)
{
    if (receive->is_matched || from->sends <= 0)
        return;
    receive->is_matched = true;
    from->sends--;
}

OG_COMPARATOR(compare_inboxes, channel *const, OG_COMPARE((*a)->inbox, (*b)->inbox),
              OG_COMPARE((*a)->sender, (*b)->sender), OG_COMPARE((*a)->tag, (*b)->tag))

/* Nothing says which message a wildcard has taken. So it takes one that no other receive needs, and
 * any that fits may be the one. */
static void match_receives(og_pending_operations *self)
{
    OG_EACH (each, self->all)
        if (each->of.need == OG_NEEDS_SENDER && !has_wildcard(&each->of))
            take_message(each, channel_of(self, &each->of));
    OG_ARRAY(channel *) sorted = {0};
    OG_EACH (each, self->channels)
        OG_PUSH(sorted, each);
    OG_SORT(sorted, compare_inboxes);
    OG_EACH (each, self->all) {
        const og_pending_operation *of = &each->of;
        if (of->need != OG_NEEDS_SENDER || !has_wildcard(of))
            continue;
        const uint64_t inbox = inbox_of(of->own);
        for (size_t i = OG_BINARY_SEARCH(at, 0, sorted.count, sorted.items[at]->inbox < inbox);
             i < sorted.count && sorted.items[i]->inbox == inbox; i++) {
            channel *open = sorted.items[i];
            if ((of->peer != OG_NONE && of->peer != open->sender) ||
                (of->tag != OG_NONE && of->tag != open->tag))
                continue;
            open->may_be_taken = true;
            take_message(each, open);
        }
    }
    free((void *)sorted.items);
}

static void count_collectives(og_pending_operations *self)
{
    OG_EACH (each, self->all) {
        member *own = find_member(self, each->of.own);
        if (!own || each->of.need < OG_NEEDS_ALL_MEMBERS)
            continue;
        if (each->of.need == OG_NEEDS_ALL_TO_FINALIZE) {
            own->is_finalizing = true;
            continue;
        }
        each->number = ++own->collectives;
        own->operation = each->of.request ? OG_NONE : each->of.tag;
        own->root = each->of.own.is_inter ? OG_NONE : each->of.peer;
    }
}

/* A member that is in another collective, or names another root, has not come to this one. */
static bool has_arrived(const member *each, const pending *at)
{
    if (at->of.need == OG_NEEDS_ALL_TO_FINALIZE)
        return each->is_finalizing || !each->has_stopped;
    if (each->collectives != at->number)
        return each->collectives > at->number;
    return at->of.request || each->operation == OG_NONE ||
           (each->operation == at->of.tag && (each->root == OG_NONE || each->root == at->of.peer));
}

/* A member that no trace shows has not used its communicator yet, or is not recorded. */
static og_wait_node node_of_member(const member *found, const og_membership *asking)
{
    if (found)
        return og_wait_node_of(OG_RANK_NODE, found->process, 0);
    return asking->is_world || asking->is_inter ? UNKNOWN : ANY_RANK;
}

static lack lack_of_rank(const og_pending_operations *self, const og_pending_operation *of,
                         og_partner_kind kind)
{
    const member *peer = find_member(self, peer_of(&of->own, of->peer));
    return (lack){{1, peer ? peer->process : OG_NONE, of->peer, of->tag, .kind = kind,
                   .is_in_world = of->own.is_world},
                  node_of_member(peer, &of->own),
                  of->need != OG_MAY_NEED_RECEIVER};
}

static void add_member_to_group(const og_pending_operations *self, lack *group, og_need need,
                                const member *added)
{
    if (!group->partner.count++) {
        group->partner.process = added->process;
        group->partner.rank = added->own.rank;
    }
    og_add_need(&self->model->wait_graph, group->node, need,
                og_wait_node_of(OG_RANK_NODE, added->process, 0));
}

/* The members that have not come to a collective, or that may send to a wildcard. All operations
 * that wait for the same ones share a node, so that the edges are linear in the ranks. */
static lack lack_of_group(og_pending_operations *self, const pending *at)
{
    const og_pending_operation *of = &at->of;
    const bool is_receive = of->need == OG_NEEDS_SENDER;
    uint64_t key = og_hash(og_hash(of->own.key, of->need), at->number);
    if (!is_receive)
        key = og_hash(og_hash(key, (uint64_t)of->peer << 32 | of->tag), !of->request);
    const uint32_t number = og_id_map_number(&self->group_numbers, key);
    if (number < self->groups.count)
        return self->groups.items[number];
    const bool needs_all = of->need == OG_NEEDS_ALL_MEMBERS || of->need == OG_NEEDS_ALL_TO_FINALIZE;
    og_need need = is_receive ? OG_NEEDS_ANYONE : OG_NEEDS_ANY;
    if (needs_all)
        need = OG_NEEDS_ALL;
    lack group = {
        {0, OG_NONE, OG_NONE, OG_NONE, .kind = OG_MEMBER_RANKS, .is_in_world = of->own.is_world},
        og_wait_node_of(OG_RANKS_NODE, 0, number + 1),
        needs_all || is_receive};
    const og_range all = members_of(self, of->own.key);
    for (uint32_t i = all.first; i < all.end; i++)
        if (is_receive || !has_arrived(&self->members.items[i], at))
            add_member_to_group(self, &group, need, &self->members.items[i]);
    if (all.end - all.first < of->own.size) {
        if (!group.partner.count && !of->own.is_inter)
            group.partner.rank = (uint32_t)OG_BINARY_SEARCH(
                i, 0, all.end - all.first, self->members.items[all.first + i].own.rank == i);
        group.partner.count += of->own.size - (all.end - all.first);
        og_add_need(&self->model->wait_graph, group.node, need, node_of_member(NULL, &of->own));
    }
    if (!group.partner.count)
        group.partner.kind = OG_PARTNER_HAS_ARRIVED;
    OG_PUSH(self->groups, group);
    return group;
}

static lack lack_of(og_pending_operations *self, const pending *each)
{
    static const lack nothing = {.partner.kind = OG_PARTNER_HAS_ARRIVED};
    const og_pending_operation *of = &each->of;
    if (of->need == OG_NEEDS_UNKNOWN)
        return (lack){.node = UNKNOWN};
    if (is_send(of)) {
        const channel *open = channel_of(self, of);
        return open->sends <= 0 || open->may_be_taken ? nothing
                                                      : lack_of_rank(self, of, OG_RECEIVER);
    }
    if (each->is_matched)
        return nothing;
    if (of->need == OG_NEEDS_SENDER) {
        lack message = lack_of_rank(self, of, OG_SENDER);
        if (of->peer == OG_NONE)
            message.node = lack_of_group(self, each).node;
        return message;
    }
    const member *root = find_member(self, peer_of(&of->own, of->peer));
    if (of->need == OG_NEEDS_ROOT && (!root || !has_arrived(root, each)))
        return lack_of_rank(self, of, OG_MEMBER_RANKS);
    return lack_of_group(self, each);
}

/* The parts of a call that are complete do not show until it returns. So if some part cannot be
 * complete, the call needs all such parts; and otherwise it needs one part or another. */
static void await_call(og_pending_operations *self, const pending *first, const lack *lacks,
                       size_t count, bool has_unseen_calls)
{
    bool is_certain = false;
    for (size_t i = 0; i < count && !first->of.any_one_suffices && !has_unseen_calls; i++)
        is_certain |= lacks[i].is_certain;
    og_model *model = self->model;
    const og_wait_node wait = og_node_of_task(model, OG_WAIT_NODE, first->task);
    og_partner partner = {0};
    bool has_arrival = false;
    for (const lack *each = lacks; each < lacks + count; each++) {
        if (is_certain && !each->is_certain)
            continue;
        og_add_need(&model->wait_graph, wait, is_certain ? OG_NEEDS_ALL : OG_NEEDS_ANY, each->node);
        has_arrival |= each->partner.kind == OG_PARTNER_HAS_ARRIVED;
        if (partner.kind == OG_NO_PARTNER)
            partner = each->partner;
        else if (partner.kind != OG_MEMBER_RANKS)
            partner.count++;
    }
    if (has_arrival)
        partner.kind = OG_PARTNER_HAS_ARRIVED;
    OG_PUSH(model->open_waits, (og_open_wait){first->task, partner});
}

OG_COMPARATOR(compare_calls, pending, OG_ASCENDING(process), OG_DESCENDING(of.is_awaited),
              OG_ASCENDING(task), compare_pending(a, b))

/* Every shard looks at every call, so that all number the groups alike. `callers` gets the task, by
 * process, that keeps the other threads out of MPI. */
static void await_calls(og_pending_operations *self, bool has_unseen_calls, uint32_t *callers)
{
    const og_model *model = self->model;
    if (!self->all.count)
        return;
    OG_ARRAY(lack) lacks = {0};
    OG_SORT(self->all, compare_calls);
    const pending *end = self->all.items + self->all.count;
    for (const pending *first = self->all.items; first < end; first += lacks.count + !lacks.count) {
        lacks.count = 0;
        for (const pending *each = first;
             each < end && each->of.is_awaited && each->process == first->process &&
             each->task == first->task;
             each++) {
            lack found = lack_of(self, each);
            if (found.partner.kind == OG_PARTNER_HAS_ARRIVED)
                found = (lack){found.partner, og_wait_node_of(OG_FREE_NODE, 0, 0), false};
            OG_PUSH(lacks, found);
        }
        if (!lacks.count ||
            model->processes.items[first->process].shard != og_own_number(model->analysers))
            continue;
        await_call(self, first, lacks.items, lacks.count, has_unseen_calls);
        if (!first->of.others_may_call)
            callers[first->process] = first->task;
    }
    free(lacks.items);
}

static void add_ranks(const og_pending_operations *self, const uint32_t *callers)
{
    og_model *model = self->model;
    const uint32_t shard = og_own_number(model->analysers);
    OG_EACH (each, self->members) {
        const uint32_t process = each->process;
        if (!each->own.is_world || model->processes.items[process].shard != shard)
            continue;
        const og_wait_node rank = og_wait_node_of(OG_RANK_NODE, process, 0);
        og_add_need(&model->wait_graph, ANY_RANK, OG_NEEDS_ANYONE, rank);
        og_add_need(&model->wait_graph, rank, OG_NEEDS_ALL,
                    callers[process] == OG_NONE
                        ? og_wait_node_of(OG_PROCESS_NODE, process, 0)
                        : og_node_of_task(model, OG_TASK_NODE, callers[process]));
    }
    if (model->outline.ranks_seen < model->outline.ranks_in_worlds)
        og_add_need(&model->wait_graph, ANY_RANK, OG_NEEDS_ANYONE, UNKNOWN);
}

void og_match_pending(og_pending_operations *self, og_model *model, bool has_unseen_calls)
{
    if (!og_any(model->analysers, self->all.count))
        return;
    self->model = model;
    pool(self, model->analysers);
    count_sends(self);
    match_receives(self);
    OG_SORT(self->members, compare_members);
    count_collectives(self);
    uint32_t *callers = og_alloc_none(model->processes.count);
    await_calls(self, og_any(model->analysers, has_unseen_calls), callers);
    add_ranks(self, callers);
    free(callers);
}

void og_pending_operations_free(og_pending_operations *self)
{
    if (!self)
        return;
    og_id_map_free(&self->channel_numbers);
    og_id_map_free(&self->group_numbers);
    OG_FREE(self->all.items, self->members.items, self->open_channels.items, self->channels.items,
            self->groups.items, self);
}
