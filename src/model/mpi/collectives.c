/* The nth collective that the members start on a communicator is one instance. Links follow the
 * flow of its data. Members that need the same ones share a join point, so where all exchange with
 * all, the links are linear in the members. */
#include "base/containers/counting_sort.h"
#include "model/mpi/matching.h"
#include "model/mpi/rank_sets.h"

typedef struct {
    uint32_t instance, process, position;
    uint32_t call;       /* the point of its start */
    uint32_t start, end; /* points; 0 where it gives nothing, or gets nothing */
    uint32_t join_point; /* a spare point, in case it hosts the join point */
    uint32_t sources;    /* the set of those that it gets data from, if they give any */
    uint32_t times : 29; /* an index, if its instance is timed */
    uint32_t may_not_wait : 1;
    uint32_t side : 1;
    uint32_t is_outside : 1; /* its start or its end lies in a pause */
} member;

typedef struct {
    uint64_t key;        /* the same for all shards */
    uint32_t site, size; /* as its first member has them */
    uint8_t operation, role;
    bool is_inter, is_disputed;
    bool is_timed; /* it serves to fit the clocks */
} instance;

typedef struct {
    og_id_map instances;       /* by their numbers on the communicator */
    uint32_t process, started; /* the last process to use it, and its count of collectives */
} series;

struct og_collectives {
    og_id_map numbers; /* of the series, by communicator */
    OG_ARRAY(series) series;
    OG_ARRAY(instance) instances;
    OG_ARRAY(member) members;
    OG_ARRAY(og_operation_times) times;
    og_rank_sets sets;
};

static og_collectives *collectives_of(og_matching *matching)
{
    if (!matching->collectives)
        matching->collectives = og_alloc(1, sizeof(og_collectives));
    return matching->collectives;
}

/* The first instances on a communicator are all timed, and later ones ever more rarely. They are
 * drawn by a hash, which all shards agree on and no loop of the program keeps step with. */
static bool is_timed(uint64_t key, uint64_t number, uint32_t size)
{
    enum {
        MEMBERS_IN_FIRST = 1 << 16,
        MIN_FIRST = 32
    };
    return (key >> 32) % (number + 1) < OG_MAX(MEMBERS_IN_FIRST / (size + 1ULL), MIN_FIRST);
}

static uint32_t next_instance(og_collectives *self, uint32_t process, const og_operation *operation,
                              const og_membership *own)
{
    /* A program may leave a handle unfreed in some ranks, which must not shift their series. */
    const uint64_t series_key = own->key + (operation->envelope.role & OG_FREES_HANDLE);
    const uint32_t number = og_id_map_number(&self->numbers, series_key);
    if (number >= self->series.count)
        OG_PUSH(self->series, (series){.process = process});
    series *on_comm = &self->series.items[number];
    if (on_comm->process != process)
        *on_comm = (series){on_comm->instances, process, 0};
    const uint32_t ordinal = on_comm->started + operation->skipped;
    const uint32_t index =
        og_id_map_intern(&on_comm->instances, ordinal, (uint32_t)self->instances.count);
    if (index == self->instances.count) {
        const uint64_t key = og_hash(series_key, ordinal);
        OG_PUSH(self->instances,
                (instance){key, operation->site, own->size, (uint8_t)operation->envelope.operation,
                           (uint8_t)operation->envelope.role, own->is_inter,
                           .is_timed = is_timed(key, on_comm->started, own->size)});
    }
    on_comm->started++;
    self->instances.items[index].is_disputed |=
        self->instances.items[index].operation != operation->envelope.operation;
    return index;
}

static void keep_member_times(og_matching *matching, const og_operation *operation,
                              const og_membership *own, const member *added)
{
    const og_operation_times times = og_times_of(matching, operation);
    const unsigned flow = operation->envelope.role & OG_FLOW_MASK;
    if (!operation->start)
        return;
    OG_PUSH(matching->timed_members,
            (og_timed_member){matching->collectives->instances.items[added->instance].key,
                              times.start,
                              times.end - times.waited,
                              times.end,
                              {matching->process, operation->start, operation->site},
                              operation->end ? operation->end - 1 : 0,
                              own->position,
                              own->size,
                              (uint8_t)operation->envelope.operation,
                              (uint8_t)flow,
                              own->side,
                              (uint8_t)__builtin_clzll(operation->length | operation->received | 1),
                              own->is_inter,
                              .is_root = (flow == OG_FROM_ROOT || flow == OG_TO_ROOT) &&
                                         operation->envelope.role & OG_IS_ROOT,
                              .gives = added->start,
                              .gets = added->end});
}

/* A blocking call gets one node: at its end if it waits there, and else at its start. */
void og_add_collective(og_matching *matching, const og_operation *operation,
                       const og_membership *own)
{
    og_collectives *collectives = collectives_of(matching);
    const uint32_t role = operation->envelope.role;
    const unsigned flow = role & OG_FLOW_MASK;
    const bool is_root = role & OG_IS_ROOT;
    member added = {next_instance(collectives, matching->process, operation, own),
                    matching->process,
                    own->position,
                    operation->start || !operation->end ? operation->start : operation->end - 1,
                    operation->start,
                    operation->end,
                    og_add_point(matching->model),
                    operation->sources
                        ? og_number_sources(&collectives->sets, operation->sources, own)
                        : OG_ALL_RANKS,
                    (uint32_t)collectives->times.count,
                    (role & OG_MAY_NOT_WAIT) != 0,
                    own->side,
                    operation->starts_outside || operation->ends_outside};
    if (matching->model->fits_clocks && collectives->instances.items[added.instance].is_timed)
        OG_PUSH(collectives->times, og_times_of(matching, operation));
    if (role & (OG_IS_BYSTANDER | OG_GIVES_NOTHING) ||
        flow == (is_root ? OG_TO_ROOT : OG_FROM_ROOT))
        added.start = 0;
    if (role & (OG_IS_BYSTANDER | OG_GETS_NOTHING) || flow == (is_root ? OG_FROM_ROOT : OG_TO_ROOT))
        added.end = 0;
    matching->may_have_sparse_exchange |= role & OG_MAY_BE_SPARSE && added.end && own->size > 1;
    og_need_node(matching->model, added.end, OG_NODE_COLLECTIVE);
    if ((!operation->is_blocking || !added.end) && !(role & OG_FREES_HANDLE))
        og_need_node(matching->model, operation->start, OG_NODE_COLLECTIVE);
    OG_PUSH(collectives->members, added);
    if (matching->model->divides_calls)
        keep_member_times(matching, operation, own, &added);
}

static og_global_point start_of(const member *each)
{
    return (og_global_point){each->process, each->start};
}

static og_global_point end_of(const member *each)
{
    return (og_global_point){each->process, each->end};
}

static og_global_point add_join_point(og_matching *matching, const member *host)
{
    const og_global_point join_point = {host->process, host->join_point};
    og_match_join_point(matching, join_point, host->call);
    return join_point;
}

/* The members that would wait may be missing from the trace, or never have got that far. */
static const member *last_to_wait(const member *first, const member *end, uint8_t side)
{
    const member *last = NULL;
    for (const member *each = first; each < end; each++)
        if (each->side == side && each->end)
            last = each;
    return last;
}

static void link_through_join_point(og_matching *matching, const member *first, const member *end,
                                    uint8_t giving_side, uint8_t getting_side)
{
    if (!last_to_wait(first, end, getting_side))
        return;
    og_global_point join_point = {0};
    for (const member *each = first; each < end; each++) {
        if (each->side != giving_side || !each->start)
            continue;
        if (!join_point.point)
            join_point = add_join_point(matching, each);
        og_match_link(matching, start_of(each), join_point, OG_EDGE_ARRIVE, OG_SAME_JOIN_POINT);
    }
    for (const member *each = first; each < end; each++)
        if (each->side == getting_side)
            og_match_link(matching, join_point, end_of(each), OG_EDGE_COLLECTIVE, OG_SAME_SOURCE);
}

/* Returns false if several claim to be the root. */
static bool link_with_root(og_matching *matching, const member *first, const member *end,
                           unsigned flow)
{
    const member *root = NULL;
    for (const member *each = first; each < end; each++) {
        const bool is_root =
            (flow == OG_FROM_ROOT && each->start) || (flow == OG_TO_ROOT && each->end);
        if (is_root && root)
            return false;
        if (is_root)
            root = each;
    }
    for (const member *each = first; root && each < end; each++) {
        if (flow == OG_FROM_ROOT)
            og_match_link(matching, start_of(root), end_of(each), OG_EDGE_ARRIVE, OG_SAME_SOURCE);
        else
            og_match_link(matching, start_of(each), end_of(root), OG_EDGE_ARRIVE, OG_SAME_CALL);
    }
    return true;
}

OG_COMPARATOR(compare_positions, member, OG_ASCENDING(position))

/* Each join point stands for a member and all below it. */
static void link_in_order(og_matching *matching, member *first, const member *end)
{
    og_sort(first, (size_t)(end - first), sizeof *first, compare_positions);
    const member *last = last_to_wait(first, end, 0);
    og_global_point below = {0};
    for (const member *each = first; last && each <= last; each++) {
        og_match_link(matching, below, end_of(each), OG_EDGE_COLLECTIVE, OG_UNSHARED);
        if (each == last || !each->start)
            continue;
        const og_global_point join_point = add_join_point(matching, each);
        og_match_link(matching, start_of(each), join_point, OG_EDGE_ARRIVE, OG_UNSHARED);
        og_match_link(matching, below, join_point, OG_EDGE_COLLECTIVE, OG_UNSHARED);
        below = join_point;
    }
}

static void time_pair(const og_matching *matching, const instance *of, const member *from,
                      const member *to)
{
    const og_operation_times *times = matching->collectives->times.items;
    const bool is_scan = (of->role & OG_FLOW_MASK) == OG_FROM_LOWER_RANKS;
    if (from->start && to->end && (from->side != to->side) == of->is_inter &&
        (!is_scan || from->position < to->position))
        og_note_delay(matching->model, (og_route){from->process, to->process, to->may_not_wait},
                      og_delay_between(&times[from->times], &times[to->times]));
}

typedef const member *member_pointer;
typedef OG_ARRAY(member_pointer) member_list;

OG_COMPARATOR(compare_places, member, OG_ASCENDING(side), OG_ASCENDING(position),
              OG_ASCENDING(process))
OG_COMPARATOR(compare_sources, member_pointer, OG_COMPARE((*a)->side, (*b)->side),
              OG_COMPARE((*a)->sources, (*b)->sources), OG_COMPARE(*a, *b))

/* The members must be in the order of their places. */
static void list_givers(member_list *givers, const og_rank_sets *sets, const instance *of,
                        const member *first, const member *end, const member *getter)
{
    const uint32_t side = getter->side ^ of->is_inter;
    const og_range own =
        getter->sources ? og_ranges_of_set(sets, getter->sources) : (og_range){0, 1};
    givers->count = 0;
    for (uint32_t i = own.first; i < own.end; i++) {
        const og_range ranks = getter->sources ? sets->ranges.items[i] : (og_range){0, OG_NONE};
        const member *each =
            first + OG_BINARY_SEARCH(at, 0, (size_t)(end - first),
                                     first[at].side < side || (first[at].side == side &&
                                                               first[at].position < ranks.first));
        for (; each < end && each->side == side && each->position < ranks.end; each++)
            if (each->start)
                OG_PUSH(*givers, each);
    }
}

/* Links each of the givers to each of `count` getters. */
static void link_group(og_matching *matching, const instance *of, const member_list *givers,
                       const member *const *getters, size_t count)
{
    const bool has_times = matching->model->fits_clocks && of->is_timed;
    const bool needs_join_point = count > 1 && givers->count;
    const og_global_point target =
        needs_join_point ? add_join_point(matching, getters[0]) : end_of(getters[0]);
    OG_EACH (giver, *givers) {
        if (needs_join_point || *giver != getters[0])
            og_match_link(matching, start_of(*giver), target, OG_EDGE_ARRIVE,
                          needs_join_point ? OG_SAME_JOIN_POINT : OG_SAME_CALL);
        if (has_times)
            time_pair(matching, of, *giver, getters[0]);
    }
    for (size_t i = 0; needs_join_point && i < count; i++) {
        og_match_link(matching, target, end_of(getters[i]), OG_EDGE_COLLECTIVE, OG_SAME_SOURCE);
        if (has_times)
            time_pair(matching, of, givers->items[0], getters[i]);
    }
}

static void link_by_sources(og_matching *matching, const instance *of, member *first,
                            const member *end)
{
    member_list getters = {0};
    member_list givers = {0};
    og_sort(first, (size_t)(end - first), sizeof *first, compare_places);
    for (const member *each = first; each < end; each++)
        if (each->end)
            OG_PUSH(getters, each);
    OG_EACH (getter, getters)
        if (matching->model->divides_calls && (*getter)->sources != OG_ALL_RANKS)
            og_id_map_intern(&matching->listed_sources.by_member,
                             og_hash(of->key, (*getter)->process), (*getter)->sources);
    OG_SORT(getters, compare_sources);
    for (size_t i = 0, next = 0; i < getters.count; i = next) {
        const member *getter = getters.items[i];
        while (next < getters.count && getters.items[next]->sources == getter->sources &&
               getters.items[next]->side == getter->side)
            next++;
        list_givers(&givers, &matching->collectives->sets, of, first, end, getter);
        link_group(matching, of, &givers, &getters.items[i], next - i);
    }
    free((void *)getters.items);
    free((void *)givers.items);
}

static bool has_listed_sources(const member *first, const member *end)
{
    for (const member *each = first; each < end; each++)
        if (each->sources != OG_ALL_RANKS)
            return true;
    return false;
}

static bool link_members(og_matching *matching, const instance *of, member *first,
                         const member *end)
{
    const unsigned flow = of->role & OG_FLOW_MASK;
    if (flow == OG_FROM_ROOT || flow == OG_TO_ROOT)
        return link_with_root(matching, first, end, flow);
    if (flow == OG_FROM_LOWER_RANKS) {
        link_in_order(matching, first, end);
    } else if (has_listed_sources(first, end)) {
        link_by_sources(matching, of, first, end);
    } else if (of->is_inter) {
        link_through_join_point(matching, first, end, 0, 1);
        link_through_join_point(matching, first, end, 1, 0);
    } else if (end - first > 1) {
        link_through_join_point(matching, first, end, 0, 0);
    }
    return true;
}

/* The member of a side that all others are compared with: the root, or else the one that spends the
 * least time in the collective, which has probably come last. NULL if there is none. */
static const member *find_hub(const og_matching *matching, const instance *of, const member *first,
                              const member *end, uint8_t side)
{
    const unsigned flow = of->role & OG_FLOW_MASK;
    const member *hub = NULL;
    uint64_t shortest = UINT64_MAX;
    for (const member *each = first; each < end; each++) {
        const og_operation_times *times = &matching->collectives->times.items[each->times];
        if (each->side == side && (each->start || flow == OG_TO_ROOT) &&
            (each->end || flow == OG_FROM_ROOT) && times->end - times->start < shortest) {
            hub = each;
            shortest = times->end - times->start;
        }
    }
    return hub;
}

/* A scan's members are in the order of their positions by now. */
static void time_members(const og_matching *matching, const instance *of, const member *first,
                         const member *end)
{
    const bool is_scan = (of->role & OG_FLOW_MASK) == OG_FROM_LOWER_RANKS;
    for (const member *each = first + 1; is_scan && each < end; each++)
        time_pair(matching, of, each - 1, each);
    for (uint8_t side = 0; side <= of->is_inter; side++) {
        const member *hub = find_hub(matching, of, first, end, side);
        for (const member *each = first; hub && each < end; each++) {
            time_pair(matching, of, hub, each);
            time_pair(matching, of, each, hub);
        }
    }
}

static void finish_instance(og_matching *matching, const instance *of, member *first,
                            const member *end)
{
    const og_global_point at = {first->process, first->join_point};
    const size_t count = (size_t)(end - first);
    if (of->role & OG_FREES_HANDLE)
        return;
    if (of->is_disputed || !link_members(matching, of, first, end)) {
        og_note_mismatch(&matching->mismatches, at, of->site,
                         "the ranks disagree on what this collective is");
        return;
    }
    if (matching->model->fits_clocks && of->is_timed && !has_listed_sources(first, end))
        time_members(matching, of, first, end);
    bool crosses_edge = matching->has_windows && count < of->size;
    for (const member *each = first; each < end; each++) {
        og_connect_processes(matching->model, at.process, each->process);
        crosses_edge |= each->is_outside;
    }
    if (crosses_edge)
        return;
    if (count != of->size)
        og_note_mismatch(&matching->mismatches, at, of->site,
                         "this collective has %zu of its %u members", count, of->size);
    else if (!(of->role & OG_MAKES_HANDLE))
        matching->model->collectives++;
}

typedef struct {
    instance of;
    member member;
} forwarded_member;

/* Replaces the collectives by the whole instances that this shard is to link. */
static void regroup_across_shards(og_matching *matching, og_exchange *forwarded)
{
    og_collectives *own = collectives_of(matching);
    OG_EACH (each, own->members) {
        const forwarded_member sent = {own->instances.items[each->instance], *each};
        og_forward(forwarded, sent.of.key, &sent, sizeof sent);
        if (matching->model->fits_clocks && sent.of.is_timed)
            og_forward(forwarded, sent.of.key, &own->times.items[each->times],
                       sizeof(og_operation_times));
        if (each->sources != OG_ALL_RANKS)
            og_send_rank_set(&own->sets, each->sources, forwarded,
                             (uint32_t)(sent.of.key % forwarded->analysers->count));
    }
    og_collectives_free(own);
    matching->collectives = NULL;
    og_deliver_forwarded(matching, forwarded);
    og_collectives *received = collectives_of(matching);
    og_id_map numbers = {0};
    for (forwarded_member each; og_exchange_next(forwarded, &each, sizeof each);) {
        each.member.instance = og_id_map_number(&numbers, each.of.key);
        if (each.member.instance >= received->instances.count)
            OG_PUSH(received->instances, each.of);
        instance *known = &received->instances.items[each.member.instance];
        known->is_disputed |= each.of.is_disputed || each.of.operation != known->operation;
        known->is_timed &= each.of.is_timed;
        each.member.times = (uint32_t)received->times.count;
        og_operation_times times;
        if (matching->model->fits_clocks && each.of.is_timed &&
            og_exchange_next(forwarded, &times, sizeof times))
            OG_PUSH(received->times, times);
        if (each.member.sources != OG_ALL_RANKS)
            each.member.sources = og_receive_rank_set(&received->sets, forwarded);
        OG_PUSH(received->members, each.member);
    }
    og_id_map_free(&numbers);
    og_exchange_free(forwarded);
}

void og_finish_collectives(og_matching *matching)
{
    og_exchange forwarded;
    if (og_begin_forwarding(matching, &forwarded))
        regroup_across_shards(matching, &forwarded);
    og_collectives *collectives = collectives_of(matching);
    const og_counting_sort by_instance = og_counting_sort_new(collectives->instances.count);
    OG_EACH (each, collectives->members)
        og_count_key(&by_instance, each->instance);
    member *sorted = og_alloc(og_start_placing(&by_instance), sizeof *sorted);
    OG_EACH (each, collectives->members)
        sorted[og_place_key(&by_instance, each->instance)] = *each;
    for (size_t i = 0; i < collectives->instances.count; i++)
        finish_instance(matching, &collectives->instances.items[i], sorted + by_instance.first[i],
                        sorted + by_instance.first[i + 1]);
    OG_FREE(sorted, by_instance.first);
    matching->listed_sources.sets = collectives->sets;
    collectives->sets = (og_rank_sets){0};
    og_collectives_free(collectives);
    matching->collectives = NULL;
    og_send_results(matching);
}

void og_collectives_free(og_collectives *collectives)
{
    if (!collectives)
        return;
    OG_EACH (each, collectives->series)
        og_id_map_free(&each->instances);
    og_id_map_free(&collectives->numbers);
    og_rank_sets_free(&collectives->sets);
    OG_FREE(collectives->series.items, collectives->instances.items, collectives->members.items,
            collectives->times.items, collectives);
}
