/* A member must wait for the last of those whose data it gets. It may also block for the root, and
 * for any other member, since MPI may pass data on through that one or not buffer what is sent. */
#include "model/mpi/waits/members.h"

#include "base/containers/counting_sort.h"
#include "import/records/mpi.h"
#include "model/axis/axis.h"
#include "model/mpi/waits/progress.h"

typedef struct {
    uint64_t ns; /* on the axis */
    const og_timed_member *member;
} arrival;

typedef OG_ARRAY(arrival) arrivals;

typedef struct {
    og_needs *needs;
    const og_model *model;
    const og_listed_sources *listed;
    /* Of the present collective. */
    arrivals givers;       /* by side and position, once some member lists its sources */
    og_id_map last_givers; /* by side and set: an index into those, plus one */
    arrivals starts;
    arrivals returns; /* to MPI, of the members that complete it in a later call */
} finder;

OG_COMPARATOR(compare_arrivals, arrival, OG_ASCENDING(ns), OG_DESCENDING(member->call.process))

OG_COMPARATOR(compare_positions, arrival, OG_ASCENDING(member->side),
              OG_ASCENDING(member->position), OG_ASCENDING(member->call.process))

static const og_clock *clock_of(const finder *self, const og_timed_member *member)
{
    return &self->model->processes.items[member->call.process].clock;
}

/* The latest time on the axis at which a partner can have come, if the member waited for it. */
static uint64_t deadline_of(const finder *self, const og_timed_member *member,
                            const og_timed_member *partner)
{
    const og_clock *clock = clock_of(self, member);
    const uint64_t length = og_saturating_sub(member->end, member->waits_from);
    return og_axis_ns(clock,
                      member->end + og_slack_of_call(clock, clock_of(self, partner), length));
}

static void add_need(const finder *self, const og_timed_member *member,
                     const og_timed_member *partner, uint8_t flags)
{
    if (!partner || !member->waiting_call)
        return;
    og_call_need need = {partner->start, .call = member->waiting_call, .partner = partner->call,
                         .flags = flags};
    if (flags == OG_FOR_MEMBERS_PROGRESS)
        need.open = og_saturating_sub(partner->end, partner->start) + 1;
    og_add_call_need(self->needs, self->model, member->call.process, &need);
}

/* The last other member that comes before this one returns. The list is sorted. */
static const og_timed_member *last_in_time(const finder *self, const arrivals *list,
                                           const og_timed_member *member)
{
    if (!list->count)
        return NULL;
    const uint64_t deadline = deadline_of(self, member, OG_LAST(*list).member);
    size_t end = OG_BINARY_SEARCH(at, 0, list->count, list->items[at].ns <= deadline);
    end -= end && list->items[end - 1].member == member;
    return end ? list->items[end - 1].member : NULL;
}

/* A producer that records no sizes gives edges to members that exchange nothing. So a giver that
 * surely comes after the member has returned is not waited for. */
static void need_giver(const finder *self, const og_timed_member *member, const arrival *giver)
{
    if (!giver || !member->gets || giver->member == member)
        return;
    const uint64_t late = og_saturating_sub(giver->ns, deadline_of(self, member, giver->member));
    if (!late || !og_clocks_resolve(self->model, clock_of(self, member),
                                    clock_of(self, giver->member), late))
        add_need(self, member, giver->member,
                 (giver->member->is_root ? OG_FOR_ROOT : OG_FOR_MEMBER) | OG_HAS_EDGE);
}

static uint32_t sources_of(const finder *self, const og_timed_member *member)
{
    const og_id_map *sets = &self->listed->by_member;
    return sets->count ? og_id_map_get(sets, og_hash(member->key, member->call.process)) : OG_NONE;
}

static uint32_t find_last_in_set(const finder *self, uint8_t side, uint32_t set)
{
    const arrival *givers = self->givers.items;
    const og_range own = og_ranges_of_set(&self->listed->sets, set);
    uint32_t last = 0;
    for (uint32_t i = own.first; i < own.end; i++) {
        const og_range ranks = self->listed->sets.ranges.items[i];
        size_t each = OG_BINARY_SEARCH(
            at, 0, self->givers.count,
            givers[at].member->side < side ||
                (givers[at].member->side == side && givers[at].member->position < ranks.first));
        for (; each < self->givers.count && givers[each].member->side == side &&
               givers[each].member->position < ranks.end;
             each++)
            if (!last || compare_arrivals(&givers[each], &givers[last - 1]) > 0)
                last = (uint32_t)each + 1;
    }
    return last;
}

/* The last to come of those that a member lists; NULL if none gives anything. */
static const arrival *last_source_of(finder *self, const og_timed_member *member, uint32_t set)
{
    if (!self->last_givers.count) {
        OG_EACH (each, self->starts)
            if (each->member->gives)
                OG_PUSH(self->givers, *each);
        OG_SORT(self->givers, compare_positions);
    }
    const uint8_t side = member->side ^ member->is_inter;
    const uint64_t key = (uint64_t)set << 1 | side;
    uint32_t last = og_id_map_get(&self->last_givers, key);
    if (last == OG_NONE)
        last = og_id_map_intern(&self->last_givers, key, find_last_in_set(self, side, set));
    return last ? &self->givers.items[last - 1] : NULL;
}

/* Among many ranks, some stranger always comes while a member exchanges data with the few that it
 * lists. So another counts only if the member stays far longer than its data needs. */
static bool may_wait_for_stranger(finder *self, const og_timed_member *member)
{
    const uint32_t set = sources_of(self, member);
    if (set == OG_NONE)
        return true;
    const og_clock *clock = clock_of(self, member);
    const arrival *source = last_source_of(self, member, set);
    const uint64_t from = OG_MAX(og_axis_ns(clock, member->waits_from), source ? source->ns : 0);
    return og_saturating_sub(og_axis_ns(clock, member->end), from) >
           og_plausible_transfer_ns(UINT64_MAX >> member->zeros_in_size);
}

static void need_last_givers(finder *self)
{
    const arrival *last[2] = {NULL, NULL}; /* by side */
    OG_EACH (each, self->starts)
        if (each->member->gives)
            last[each->member->side] = each;
    OG_EACH (each, self->starts) {
        const og_timed_member *member = each->member;
        const uint32_t set = sources_of(self, member);
        need_giver(self, member,
                   set == OG_NONE ? last[member->side ^ member->is_inter]
                                  : last_source_of(self, member, set));
    }
}

static void need_lower_ranks(finder *self)
{
    OG_SORT(self->starts, compare_positions);
    const arrival *last = NULL;
    OG_EACH (each, self->starts) {
        need_giver(self, each->member, last);
        if (each->member->gives && (!last || each->ns > last->ns))
            last = each;
    }
}

static void add_needs_of_collective(finder *self, const og_timed_member *any)
{
    OG_SORT(self->starts, compare_arrivals);
    OG_SORT(self->returns, compare_arrivals);
    const og_timed_member *root = NULL;
    bool is_disputed = false;
    OG_EACH (each, self->starts) {
        is_disputed |= each->member->operation != any->operation || (root && each->member->is_root);
        if (each->member->is_root)
            root = each->member;
    }
    OG_EACH (each, self->starts) {
        const og_timed_member *member = each->member;
        if (member->waiting_call && (is_disputed || self->starts.count != member->size))
            og_add_unknown_need(self->needs, self->model, member->call.process,
                                member->waiting_call);
        if (is_disputed)
            continue;
        add_need(self, member, root, OG_FOR_ROOT);
        /* A call without any need would count as unknown, so the first to leave needs itself. */
        const og_timed_member *last =
            may_wait_for_stranger(self, member) ? last_in_time(self, &self->starts, member) : NULL;
        add_need(self, member, last ? last : member, OG_FOR_MEMBER);
        add_need(self, member, last_in_time(self, &self->returns, member), OG_FOR_MEMBERS_PROGRESS);
    }
    if (!is_disputed && any->flow == OG_FROM_LOWER_RANKS)
        need_lower_ranks(self);
    else if (!is_disputed)
        need_last_givers(self);
}

static void add_arrivals(finder *self, const og_timed_member *member)
{
    const og_clock *clock = clock_of(self, member);
    OG_PUSH(self->starts, (arrival){og_axis_ns(clock, member->start), member});
    if (member->waiting_call && member->waiting_call != member->call.point)
        OG_PUSH(self->returns, (arrival){og_axis_ns(clock, member->waits_from), member});
}

void og_add_needs_of_members(og_needs *needs, const og_model *model, og_timed_members *members,
                             const og_listed_sources *listed)
{
    OG_SEND_TO(model->analysers, *members, member, member->key % model->analysers->count);
    og_id_map numbers = {0};
    OG_EACH (member, *members)
        og_id_map_number(&numbers, member->key);
    const og_counting_sort by_collective = og_counting_sort_new(numbers.count);
    OG_EACH (member, *members)
        og_count_key(&by_collective, og_id_map_get(&numbers, member->key));
    uint32_t *order = og_alloc(og_start_placing(&by_collective), sizeof *order);
    for (uint32_t i = 0; i < members->count; i++)
        order[og_place_key(&by_collective, og_id_map_get(&numbers, members->items[i].key))] = i;
    og_id_map_free(&numbers);
    finder self = {needs, model, .listed = listed};
    for (size_t key = 0; key < by_collective.key_count; key++) {
        self.starts.count = self.returns.count = 0;
        for (uint32_t i = by_collective.first[key]; i < by_collective.first[key + 1]; i++)
            add_arrivals(&self, &members->items[order[i]]);
        add_needs_of_collective(&self, &members->items[order[by_collective.first[key]]]);
        self.givers.count = 0;
        og_id_map_free(&self.last_givers);
    }
    OG_FREE(order, by_collective.first, self.starts.items, self.returns.items, self.givers.items,
            members->items);
    *members = (og_timed_members){0};
}
