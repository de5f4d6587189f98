#include "model/mpi/pending.h"

#include "base/text.h"
#include "model/mpi/matching.h"

#define UNKNOWN og_wait_node_of(OG_UNKNOWN_NODE, 0, 0)
#define NOTHING og_wait_node_of(OG_FREE_NODE, 0, 0)
#define ANY_RANK og_wait_node_of(OG_RANKS_NODE, 0, 0)

enum {
    IS_UNKNOWN = UINT8_MAX /* in place of an og_open_role */
};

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
    uint32_t skipped; /* the collectives among those that lie in pauses */
} member;

typedef struct {
    uint64_t inbox; /* names its receiver; 0 if only receives are left on it */
    int64_t sends;
    og_membership sender;
    uint32_t receiver, tag;
    bool may_be_taken; /* by a wildcard */
} channel;

/* What one operation lacks. */
typedef struct {
    og_open_operation operation;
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
    og_id_map communicator_numbers;
    og_id_map strays; /* by sending and receiving process: a channel whose message nothing takes */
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
                    (member){*own, 0, process, OG_NONE, OG_NONE, has_stopped, false, 0});
    for (size_t i = 0; has_stopped && i < operations->count; i++) {
        const og_operation *each = &operations->items[i];
        if (each->kind != OG_STEP_COLLECTIVE || each->envelope.role & OG_FREES_HANDLE)
            continue;
        const uint64_t key = communicators[each->envelope.communicator].key;
        member *in = &self->members.items[first + og_id_map_get(&known, key)];
        in->collectives += 1 + each->skipped - in->skipped;
        in->skipped = each->skipped;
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
OG_COMPARATOR(compare_processes, uint32_t, OG_COMPARE(*a, *b))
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

static uint64_t key_of_channel(const og_membership *own, og_step_kind kind, uint32_t peer,
                               uint32_t tag)
{
    return og_channel_key(&(og_operation){.envelope = {.peer = peer, .tag = tag}, .kind = kind},
                          own);
}

/* The member that has sent on the channel, or NULL. The members must be in the order of their
 * processes. */
static const member *find_sender(const og_pending_operations *self, const og_open_channel *left)
{
    const member *members = self->members.items;
    for (size_t i =
             OG_BINARY_SEARCH(at, 0, self->members.count, members[at].process < left->process);
         i < self->members.count && members[i].process == left->process; i++)
        if (key_of_channel(&members[i].own, OG_STEP_SEND, left->peer, left->tag) == left->key)
            return &members[i];
    return NULL;
}

/* Gives every shard the whole run's. Only the communicators of pending operations and of messages
 * on their way matter. */
static void pool(og_pending_operations *self, const og_analysers *analysers)
{
    OG_GATHER(analysers, self->all);
    OG_SORT(self->all, compare_pending);
    drop_twins(self);
    OG_GATHER(analysers, self->open_channels);
    OG_ARRAY(uint64_t) sent_on = {0};
    OG_EACH (left, self->open_channels) {
        const member *sender = find_sender(self, left);
        if (sender)
            OG_PUSH(sent_on, sender->own.key);
    }
    OG_GATHER(analysers, sent_on);
    og_id_map in_use = {0};
    OG_EACH (key, sent_on)
        og_id_map_add(&in_use, *key);
    free(sent_on.items);
    OG_EACH (each, self->all)
        og_id_map_add(&in_use, each->of.own.key);
    size_t kept = 0;
    OG_EACH (each, self->members)
        if (each->own.is_world || og_id_map_get(&in_use, each->own.key) != OG_NONE)
            self->members.items[kept++] = *each;
    self->members.count = kept;
    og_id_map_free(&in_use);
    OG_GATHER(analysers, self->members);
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
    *named = (channel){inbox_of(peer_of(sender, peer)), named->sends, *sender, peer, tag, false};
}

static bool is_send(const og_pending_operation *of)
{
    return of->need == OG_NEEDS_RECEIVER || of->need == OG_MAY_NEED_RECEIVER;
}

/* A blocking send is in the trace only once it has returned. The members must still be in the order
 * of their processes. */
static void count_sends(og_pending_operations *self)
{
    OG_EACH (left, self->open_channels) {
        channel *open = channel_with(self, left->key);
        open->sends += left->sends;
        const member *sender = find_sender(self, left);
        if (sender)
            name_channel(open, &sender->own, left->peer, left->tag);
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
              OG_COMPARE((*a)->sender.rank, (*b)->sender.rank), OG_COMPARE((*a)->tag, (*b)->tag))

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
            if ((of->peer != OG_NONE && of->peer != open->sender.rank) ||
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

static uint32_t process_of(const member *found)
{
    return found ? found->process : OG_NONE;
}

/* `name` may be empty. */
static uint32_t number_communicator(og_pending_operations *self, const og_membership *own,
                                    const char *name)
{
    og_standstill *standstill = &self->model->standstill;
    const uint32_t number = og_id_map_number(&self->communicator_numbers, own->key);
    if (number == standstill->communicators.count)
        OG_PUSH(standstill->communicators,
                (og_open_communicator){NULL, own->size, 0, own->is_world});
    if (*name && !standstill->communicators.items[number].name)
        standstill->communicators.items[number].name = og_copy(name);
    return number;
}

static lack lack_of_rank(const og_pending_operations *self, const og_pending_operation *of,
                         og_open_kind kind)
{
    const member *peer = find_member(self, peer_of(&of->own, of->peer));
    return (lack){{OG_NONE, process_of(peer), of->peer,
                   kind == OG_OPEN_COLLECTIVE ? OG_NONE : of->tag, OG_NONE, .kind = kind},
                  node_of_member(peer, &of->own),
                  of->need != OG_MAY_NEED_RECEIVER};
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
    og_model *model = self->model;
    lack group = {{OG_NONE, OG_NONE, OG_NONE, OG_NONE, (uint32_t)model->standstill.absences.count,
                   .kind = OG_OPEN_COLLECTIVE},
                  og_wait_node_of(OG_RANKS_NODE, 0, number + 1),
                  needs_all || is_receive};
    og_absence absent = {.first_unseen = OG_NONE};
    const og_range all = members_of(self, of->own.key);
    for (uint32_t i = all.first; i < all.end; i++) {
        const member *each = &self->members.items[i];
        if (!is_receive && has_arrived(each, at))
            continue;
        OG_PUSH(absent.processes, each->process);
        og_add_need(&model->wait_graph, group.node, need, node_of_member(each, &of->own));
    }
    if (all.end - all.first < of->own.size) {
        if (!of->own.is_inter)
            absent.first_unseen = (uint32_t)OG_BINARY_SEARCH(
                i, 0, all.end - all.first, self->members.items[all.first + i].own.rank == i);
        absent.unseen = of->own.size - (all.end - all.first);
        og_add_need(&model->wait_graph, group.node, need, node_of_member(NULL, &of->own));
    }
    if (!absent.processes.count && !absent.unseen)
        group.node = NOTHING;
    OG_SORT(absent.processes, compare_processes);
    OG_PUSH(model->standstill.absences, absent);
    OG_PUSH(self->groups, group);
    return group;
}

static lack lack_of_partner(og_pending_operations *self, const pending *each)
{
    const og_pending_operation *of = &each->of;
    if (is_send(of)) {
        const channel *open = channel_of(self, of);
        lack receive = lack_of_rank(self, of, OG_OPEN_SEND);
        if (open->sends <= 0 || open->may_be_taken)
            receive.node = NOTHING;
        return receive;
    }
    if (of->need == OG_NEEDS_SENDER) {
        lack message = lack_of_rank(self, of, OG_OPEN_RECEIVE);
        if (each->is_matched)
            message.node = NOTHING;
        else if (of->peer == OG_NONE)
            message.node = lack_of_group(self, each).node;
        return message;
    }
    const member *root = find_member(self, peer_of(&of->own, of->peer));
    if (of->need == OG_NEEDS_ROOT && (!root || !has_arrived(root, each)))
        return lack_of_rank(self, of, OG_OPEN_COLLECTIVE);
    return lack_of_group(self, each);
}

/* For an operation that is unknown, only the node is set. */
static lack lack_of(og_pending_operations *self, const pending *each)
{
    const og_pending_operation *of = &each->of;
    if (of->need == OG_NEEDS_UNKNOWN)
        return (lack){.operation.role = IS_UNKNOWN, .node = UNKNOWN};
    lack found = lack_of_partner(self, each);
    found.is_certain &= found.node != NOTHING;
    if (of->need != OG_NEEDS_ALL_TO_FINALIZE)
        found.operation.communicator = number_communicator(self, &of->own, of->name);
    found.operation.role = of->any_one_suffices ? OG_ANY_AWAITED : OG_ALL_AWAITED;
    if (!of->is_awaited)
        found.operation.role = OG_ONLY_POSTED;
    return found;
}

OG_COMPARATOR(compare_tags, channel *const, OG_COMPARE((*a)->tag, (*b)->tag),
              OG_COMPARE((*a)->inbox, (*b)->inbox))

/* The order of the channels depends on the number of shards, so they are sorted. */
static void find_strays(og_pending_operations *self)
{
    OG_ARRAY(channel *) sorted = {0};
    OG_EACH (each, self->channels)
        if (each->inbox && each->sends > 0 && !each->may_be_taken && each->tag != OG_EPOCH_TAG)
            OG_PUSH(sorted, each);
    OG_SORT(sorted, compare_tags);
    OG_EACH (each, sorted) {
        const channel *open = *each;
        const uint64_t from = process_of(find_member(self, open->sender));
        const uint32_t to = process_of(find_member(self, peer_of(&open->sender, open->receiver)));
        if (from != OG_NONE)
            og_id_map_intern(&self->strays, from << 32 | to,
                             (uint32_t)(open - self->channels.items));
    }
    free((void *)sorted.items);
}

/* The first awaited receive whose sender has sent another message tells of a wrong tag or
 * communicator. */
static void list_stray(og_pending_operations *self, uint32_t process, const lack *lacks,
                       size_t count)
{
    for (const lack *each = lacks; each < lacks + count; each++) {
        const og_open_operation *wanted = &each->operation;
        const uint32_t found =
            og_id_map_get(&self->strays, (uint64_t)wanted->process << 32 | process);
        if (found == OG_NONE || wanted->kind != OG_OPEN_RECEIVE || !each->is_certain)
            continue;
        const channel *stray = &self->channels.items[found];
        const uint32_t communicator = number_communicator(self, &stray->sender, "");
        OG_PUSH(self->model->standstill.operations,
                (og_open_operation){communicator, wanted->process, stray->sender.rank, stray->tag,
                                    OG_NONE, OG_OPEN_RECEIVE, OG_NOT_RECEIVED});
        return;
    }
}

/* The pending operations of one task, and what each lacks. */
typedef struct {
    const pending *first;
    OG_ARRAY(lack) lacks;
    size_t awaited; /* they come first */
} open_call;

/* The parts of a call that are complete do not show until it returns. So if some part cannot be
 * complete, the call needs all such parts; and otherwise it needs one part or another. */
static void await_call(og_pending_operations *self, const open_call *call, bool has_unseen_calls)
{
    og_model *model = self->model;
    const pending *first = call->first;
    const lack *lacks = call->lacks.items;
    const bool is_own =
        model->processes.items[first->process].shard == og_own_number(model->analysers);
    bool is_certain = false;
    for (size_t i = 0; i < call->awaited && !first->of.any_one_suffices && !has_unseen_calls; i++)
        is_certain |= lacks[i].is_certain;
    og_partner partner = {0};
    og_range listed = {.first = (uint32_t)model->standstill.operations.count};
    for (size_t i = 0; i < call->awaited; i++) {
        if (is_certain && !lacks[i].is_certain)
            continue;
        if (is_own)
            og_add_need(&model->wait_graph, og_node_of_task(model, OG_WAIT_NODE, first->task),
                        is_certain ? OG_NEEDS_ALL : OG_NEEDS_ANY, lacks[i].node);
        if (lacks[i].operation.role == IS_UNKNOWN)
            continue;
        OG_PUSH(model->standstill.operations, lacks[i].operation);
        if (partner.kind != OG_PARTNER_HAS_ARRIVED)
            partner.kind = lacks[i].node == NOTHING ? OG_PARTNER_HAS_ARRIVED : OG_OTHER_RANKS;
    }
    for (size_t i = call->awaited; i < call->lacks.count; i++)
        if (lacks[i].is_certain)
            OG_PUSH(model->standstill.operations, lacks[i].operation);
    list_stray(self, first->process, lacks, call->lacks.count);
    listed.end = (uint32_t)model->standstill.operations.count;
    if (is_own && listed.first < listed.end)
        OG_PUSH(model->open_waits, (og_open_wait){first->task, partner, listed});
}

OG_COMPARATOR(compare_calls, pending, OG_ASCENDING(process), OG_ASCENDING(task),
              OG_DESCENDING(of.is_awaited), compare_pending(a, b))

/* Every shard looks at every call, so that all number the groups alike. `callers` gets the task, by
 * process, that keeps the other threads out of MPI. */
static void await_calls(og_pending_operations *self, bool has_unseen_calls, uint32_t *callers)
{
    open_call call = {0};
    OG_SORT(self->all, compare_calls);
    for (size_t next = 0; next < self->all.count;) {
        const pending *first = call.first = &self->all.items[next];
        call.lacks.count = call.awaited = 0;
        for (; next < self->all.count && self->all.items[next].process == first->process &&
               self->all.items[next].task == first->task;
             next++) {
            OG_PUSH(call.lacks, lack_of(self, &self->all.items[next]));
            call.awaited += self->all.items[next].of.is_awaited;
        }
        if (first->task != OG_NONE)
            await_call(self, &call, has_unseen_calls);
        if (call.awaited && !first->of.others_may_call)
            callers[first->process] = first->task;
    }
    free(call.lacks.items);
}

static void number_namesakes(og_standstill *standstill)
{
    og_id_map firsts = {0};
    uint32_t *counts = og_alloc(standstill->communicators.count, sizeof *counts);
    for (uint32_t i = 0; i < standstill->communicators.count; i++) {
        og_open_communicator *each = &standstill->communicators.items[i];
        const uint64_t key = og_hash(og_hash_text(og_text_or(each->name, ""), false), each->size);
        const uint32_t first = each->is_world ? i : og_id_map_intern(&firsts, key, i);
        if (counts[first]++) {
            standstill->communicators.items[first].namesake = 1;
            each->namesake = counts[first];
        }
    }
    og_id_map_free(&firsts);
    free(counts);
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
    find_strays(self);
    uint32_t *callers = og_alloc_none(model->processes.count);
    await_calls(self, og_any(model->analysers, has_unseen_calls), callers);
    number_namesakes(&model->standstill);
    add_ranks(self, callers);
    free(callers);
}

void og_pending_operations_free(og_pending_operations *self)
{
    if (!self)
        return;
    og_id_map_free(&self->channel_numbers);
    og_id_map_free(&self->group_numbers);
    og_id_map_free(&self->communicator_numbers);
    og_id_map_free(&self->strays);
    OG_FREE(self->all.items, self->members.items, self->open_channels.items, self->channels.items,
            self->groups.items, self);
}
