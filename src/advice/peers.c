/* Which ranks do the same thing, so that their work can be compared step by step. */
#include "advice/peers.h"

#include "base/hash.h"

enum {
    MAX_GROUPS = 4 /* each costs a few passes over its ranks */
};

og_range og_calling_nodes(const og_dag *dag, uint32_t root)
{
    const uint32_t head = og_child(&dag->children, root);
    const og_process *process = &dag->processes.items[og_process_of(dag, head)];
    if (process->initial != og_get(&dag->forest.task, head) || !process->mpi_ns)
        return (og_range){head, head};
    return (og_range){head, og_end_of_root(dag, root)};
}

/* For one rank: a hash of how it calls each construct, or 0 if it never does. */
typedef struct {
    uint64_t *by_key;
    og_indices keys; /* the constructs that it calls */
} signatures;

static signatures signatures_new(const og_search *search)
{
    return (signatures){.by_key = og_alloc(og_construct_count(search), sizeof(uint64_t))};
}

static void signatures_free(signatures *self)
{
    free(self->by_key);
    free(self->keys.items);
}

/* Hashes how often a rank makes each call. With `among`, it hashes only those calls, and where each
 * comes in their sequence. In a wrapper or without lines all receives look alike, so the hash also
 * says whether the rank has sent before its first receive. That tells a client from a server. */
static void sign(signatures *self, const og_search *search, og_range nodes, const uint32_t *keys,
                 const bool *among)
{
    const og_dag *dag = search->dag;
    OG_EACH (key, self->keys)
        self->by_key[*key] = 0;
    self->keys.count = 0;
    uint64_t position = 0;
    bool has_sent = false;
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        const og_node_kind kind = og_kind_of(&dag->forest, node);
        has_sent |= kind == OG_NODE_SEND;
        if (!og_may_end_step(kind))
            continue;
        const uint32_t key = keys[og_construct_at(search, dag, node)];
        if (among && !among[key])
            continue;
        uint64_t *hash = &self->by_key[key];
        if (!*hash) {
            OG_PUSH(self->keys, key);
            *hash = has_sent && kind == OG_NODE_RECEIVE;
        }
        position += among != NULL;
        *hash = og_hash(*hash, position) | 2;
    }
}

/* By key: whether all members call it, with the same signature. `is_called` may be NULL. The caller
 * frees the array. */
static bool *find_agreement(const og_search *search, og_peers *peers, const bool *among,
                            bool *is_called)
{
    const og_dag *dag = search->dag;
    const size_t keys = og_construct_count(search);
    uint64_t *callers = og_alloc(keys, sizeof *callers);
    /* The greatest signature of each construct, and then the complement of the least. */
    uint64_t *bounds = og_alloc(2 * keys, sizeof *bounds);
    signatures own = signatures_new(search);
    const og_range roots = og_roots_of(dag);
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const og_range nodes = og_calling_nodes(dag, root);
        if (!peers->is_member[og_process_of(dag, nodes.first)])
            continue;
        sign(&own, search, nodes, peers->keys, among);
        OG_EACH (key, own.keys) {
            callers[*key]++;
            bounds[*key] = OG_MAX(bounds[*key], own.by_key[*key]);
            bounds[keys + *key] = OG_MAX(bounds[keys + *key], ~own.by_key[*key]);
        }
    }
    og_run_reduce(dag, callers, keys, OG_SUM);
    og_run_reduce(dag, bounds, 2 * keys, OG_GREATEST);
    bool *agrees = og_alloc(keys, sizeof *agrees);
    for (size_t key = 0; key < keys; key++) {
        agrees[key] = callers[key] == peers->count && bounds[key] == ~bounds[keys + key];
        peers->has_calls |= callers[key] > 0;
        if (is_called)
            is_called[key] = callers[key];
    }
    signatures_free(&own);
    free(callers);
    free(bounds);
    return agrees;
}

bool og_has_several_launches(const og_dag *dag)
{
    og_id_map ranks = {0};
    bool has_twin = false;
    OG_EACH (process, dag->processes)
        has_twin |= process->rank != OG_NONE && !og_id_map_add(&ranks, process->rank);
    og_id_map_free(&ranks);
    return has_twin;
}

/* The members are the ranks that make the call as the call's own rank does; for NULL, all ranks. No
 * work can move from one launch to another, so of several launches only ranks that edges connect
 * with the call's rank are taken. */
static void find_members(og_peers *peers, const og_search *search, const og_call *call)
{
    const og_dag *dag = search->dag;
    uint64_t *marks = og_alloc(dag->processes.count, sizeof *marks);
    signatures own = signatures_new(search);
    const og_range roots = og_roots_of(dag);
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const og_range nodes = og_calling_nodes(dag, root);
        if (nodes.first == nodes.end)
            continue;
        uint64_t *mark = &marks[og_process_of(dag, nodes.first)];
        *mark = 1;
        if (call) {
            sign(&own, search, nodes, search->places, NULL);
            *mark = own.by_key[search->places[call->site + 1]];
        }
    }
    OG_GATHER_BY_PROCESS(dag, marks);
    const bool has_launches = og_has_several_launches(dag);
    const og_process *processes = dag->processes.items;
    const uint64_t wanted = call ? marks[call->process] : !has_launches;
    peers->is_member = og_alloc(dag->processes.count, sizeof *peers->is_member);
    for (size_t process = 0; process < dag->processes.count && wanted; process++) {
        if (call && has_launches && processes[process].partner != processes[call->process].partner)
            continue;
        peers->is_member[process] = marks[process] == wanted;
        peers->count += peers->is_member[process];
    }
    signatures_free(&own);
    free(marks);
}

/* Tells the callers of a place apart, if all members use them alike. */
static void split_by_callers(og_peers *peers, const og_search *search)
{
    const uint32_t count = og_construct_count(search);
    bool has_callers = false;
    for (uint32_t key = 0; key < count; key++) {
        peers->ends_step[key] = peers->ends_step[search->places[key]];
        peers->keys[key] = search->constructs[key];
        has_callers |= search->constructs[key] != search->places[key];
    }
    if (!has_callers)
        return;
    bool *is_called = og_alloc(count, sizeof *is_called);
    bool *differs = og_alloc(count, sizeof *differs);
    bool *agrees = find_agreement(search, peers, peers->ends_step, is_called);
    for (uint32_t key = 0; key < count; key++)
        differs[search->places[key]] |= is_called[key] && !agrees[key];
    for (uint32_t key = 0; key < count; key++)
        if (differs[search->places[key]])
            peers->keys[key] = search->places[key];
    OG_FREE(is_called, differs, agrees);
}

static void add_group(og_search *search, const og_call *call)
{
    og_peers peers = {.keys = og_alloc(og_construct_count(search), sizeof(uint32_t))};
    memcpy(peers.keys, search->places, og_construct_count(search) * sizeof(uint32_t));
    find_members(&peers, search, call);
    bool *equally_often = find_agreement(search, &peers, NULL, NULL);
    peers.ends_step = find_agreement(search, &peers, equally_often, NULL);
    free(equally_often);
    split_by_callers(&peers, search);
    OG_PUSH(search->peers, peers);
}

bool og_ends_step_of_any(const og_peers *groups, size_t count, uint32_t key)
{
    for (size_t i = 0; i < count; i++)
        if (groups[i].ends_step[key])
            return true;
    return false;
}

void og_find_peers(og_search *search)
{
    add_group(search, NULL);
    OG_EACH (waits, search->baseline->ranks->calls) {
        if (search->peers.count == MAX_GROUPS || waits->wait_ns < search->min_gain_ns)
            break;
        if (waits->ends_in_node && !og_ends_step_of_any(search->peers.items, search->peers.count,
                                                        og_construct_of(search, waits->call.site)))
            add_group(search, &waits->call);
    }
}
