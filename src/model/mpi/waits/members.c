/* A member must wait for the last of those whose data it gets. It may also block for the root, and
 * for any other member, since MPI may pass data on through that one or not buffer what is sent. */
#include "model/mpi/waits/members.h"

#include "base/containers/counting_sort.h"
#include "import/records/mpi.h"
#include "model/axis/axis.h"

typedef struct {
    uint64_t ns; /* on the axis */
    const og_timed_member *member;
} arrival;

typedef OG_ARRAY(arrival) arrivals;

typedef struct {
    og_needs *needs;
    const og_model *model;
    /* Of the present collective. */
    arrivals starts;
    arrivals returns; /* to MPI, of the members that complete it in a later call */
} finder;

OG_COMPARATOR(compare_arrivals, arrival, OG_ASCENDING(ns), OG_DESCENDING(member->call.process))

OG_COMPARATOR(compare_positions, arrival, OG_ASCENDING(member->position),
              OG_ASCENDING(member->call.process))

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

static void need_last_givers(const finder *self)
{
    const arrival *last[2] = {NULL, NULL}; /* by side */
    OG_EACH (each, self->starts)
        if (each->member->gives)
            last[each->member->side] = each;
    OG_EACH (each, self->starts)
        need_giver(self, each->member, last[each->member->side ^ each->member->is_inter]);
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

static void add_needs_of_collective(finder *self)
{
    OG_SORT(self->starts, compare_arrivals);
    OG_SORT(self->returns, compare_arrivals);
    const og_timed_member *any = self->starts.items[0].member;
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
        const og_timed_member *last = last_in_time(self, &self->starts, member);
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

void og_add_needs_of_members(og_needs *needs, const og_model *model, og_timed_members *members)
{
    OG_SEND_TO(model->analysers, *members, member, member->key % model->analysers->count);
    og_id_map numbers = {0};
    OG_EACH (member, *members)
        member->key = og_id_map_number(&numbers, member->key);
    const og_counting_sort by_collective = og_counting_sort_new(numbers.count);
    og_id_map_free(&numbers);
    OG_EACH (member, *members)
        og_count_key(&by_collective, member->key);
    uint32_t *order = og_alloc(og_start_placing(&by_collective), sizeof *order);
    for (uint32_t i = 0; i < members->count; i++)
        order[og_place_key(&by_collective, members->items[i].key)] = i;
    finder self = {needs, .model = model};
    for (size_t key = 0; key < by_collective.key_count; key++) {
        self.starts.count = self.returns.count = 0;
        for (uint32_t i = by_collective.first[key]; i < by_collective.first[key + 1]; i++)
            add_arrivals(&self, &members->items[order[i]]);
        add_needs_of_collective(&self);
    }
    OG_FREE(order, by_collective.first, self.starts.items, self.returns.items, members->items);
    *members = (og_timed_members){0};
}
