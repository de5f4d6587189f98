#include "model/mpi/waits/division.h"

#include "base/threads.h"
#include "model/axis/axis.h"
#include "model/mpi/waits/calls.h"
#include "model/mpi/waits/progress.h"

enum {
    /* A process takes far more memory while it is divided, so at most one in so many is. */
    SHARE_AT_ONCE = 32,
    MAX_PROCESSES_OF_THREAD = 16, /* in one batch */
    MAX_LOOK_BACK = 16            /* parts, for a message that is received out of order */
};

/* A call waits for its partners in this order, each time for the last of its tier. */
typedef enum {
    WITH_EDGE,
    DIRECT,     /* such as the receiver of a large message */
    ANY_MEMBER, /* of a collective */
    TIER_COUNT,
} tier;

typedef OG_ARRAY(og_timed_call) timed_calls;

/* What a process knows of one that it needs. */
typedef struct {
    uint64_t heard;          /* when that one started the last call that this process needed */
    uint64_t uncertainty_ns; /* between their clocks */
    uint32_t owner;          /* the process that this holds for, plus one */
} peer;

/* Divides the calls of one process. Its memory is used again for the next. */
typedef struct {
    const og_model *model;
    const uint8_t *roles;
    uint32_t process;
    const og_clock *clock;

    /* The needs of each call are a linked list, which begins at `heads[point - first_point]`. */
    og_need_list needs;
    og_indices heads, next;
    uint32_t first_point;

    /* The calls without needs of their own that still lack the call which completes them. */
    timed_calls tests, probes, epochs;
    peer *peers;      /* by process */
    uint64_t met_all; /* when the last collective had its last member */

    OG_ARRAY(og_call_part) parts;
    size_t first_part; /* of the present task */
    og_stalls stalls;
} divider;

static OG_INLINE const og_call_need *need_at(const divider *self, uint32_t index)
{
    return index == OG_NONE ? NULL : &self->needs.items[index];
}

static OG_INLINE const og_call_need *first_need_of(const divider *self, uint32_t point)
{
    const uint32_t index = point - self->first_point;
    return index < self->heads.count ? need_at(self, self->heads.items[index]) : NULL;
}

#define OG_EACH_NEED(need, self, first)                                                            \
    for (const og_call_need *(need) = (first); (need);                                             \
         (need) = need_at(self, (self)->next.items[(need) - (self)->needs.items]))

static OG_INLINE og_call_part_kind kind_of(const og_call_need *need)
{
    return need->flags & OG_PART_KIND_MASK;
}

static OG_INLINE const og_clock *partner_clock(const divider *self, const og_call_need *need)
{
    return &self->model->processes.items[need->partner.process].clock;
}

static OG_INLINE uint64_t own_time(const divider *self, const og_clock *other, uint64_t time)
{
    if (other->number == self->clock->number &&
        other->ticks_per_second == self->clock->ticks_per_second)
        return time;
    return og_time_at(self->clock, og_axis_ns(other, time));
}

static void fill_with_none(og_indices *list, size_t count)
{
    list->items = og_grow(list->items, &list->capacity, count, sizeof *list->items);
    list->count = count;
    memset(list->items, 0xFF, count * sizeof *list->items);
}

/* From here on, the times of the needs are in the ticks of this process. */
static void index_needs(divider *self)
{
    og_range points = {OG_NONE, 0};
    OG_EACH (need, self->needs) {
        points = (og_range){OG_MIN(points.first, need->call), OG_MAX(points.end, need->call + 1)};
        const og_clock *other = partner_clock(self, need);
        need->time = own_time(self, other, need->time);
        peer *partner = &self->peers[need->partner.process];
        if (partner->owner != self->process + 1)
            *partner = (peer){0, og_uncertainty_between(self->model, self->clock, other),
                              self->process + 1};
    }
    self->first_point = points.first;
    fill_with_none(&self->heads, og_saturating_sub(points.end, points.first));
    fill_with_none(&self->next, self->needs.count);
    for (uint32_t i = 0; i < self->needs.count; i++) {
        uint32_t *head = &self->heads.items[self->needs.items[i].call - points.first];
        self->next.items[i] = *head;
        *head = i;
    }
}

/* Whether so many ticks are more than the two clocks may be out of step. */
static OG_INLINE bool is_resolved(const divider *self, const og_call_need *need, uint64_t ticks)
{
    const uint64_t uncertainty_ns = self->peers[need->partner.process].uncertainty_ns;
    return !uncertainty_ns ||
           og_ticks_to_ns(ticks, self->clock->ticks_per_second) >= uncertainty_ns;
}

static void add_plain_part(divider *self, const og_timed_call *call, uint64_t from,
                           og_call_part_kind kind)
{
    if (from < call->end)
        OG_PUSH(self->parts, (og_call_part){from,
                                            call->end - from,
                                            0,
                                            call->point,
                                            call->site,
                                            {self->process, 0, OG_NONE},
                                            kind});
}

static OG_INLINE void add_wait(divider *self, const og_timed_call *call, uint64_t from, uint64_t to,
                               const og_call_need *need)
{
    const uint64_t heard = OG_MAX(self->peers[need->partner.process].heard, self->met_all);
    OG_PUSH(self->parts,
            (og_call_part){
                from, to - from, og_saturating_sub(from, OG_MAX(heard, self->clock->first_time)),
                call->point, call->site, need->partner,
                need->flags | (is_resolved(self, need, to - from) ? 0 : OG_IS_FOR_NOBODY)});
}

typedef struct {
    const og_call_need *need;
    uint64_t time;
} last_partner;

/* Of partners that come together, the lowest counts. */
static OG_INLINE void offer(last_partner *last, const og_call_need *need, uint64_t time)
{
    const og_call_need *rival = last->need;
    if (rival && time == last->time) {
        const int order = need->partner.process != rival->partner.process
                              ? OG_COMPARE(need->partner.process, rival->partner.process)
                          : need->partner.point != rival->partner.point
                              ? OG_COMPARE(need->partner.point, rival->partner.point)
                              : OG_COMPARE(need->flags, rival->flags);
        if (order < 0)
            last->need = need;
    } else if (!rival || time > last->time) {
        *last = (last_partner){need, time};
    }
}

typedef struct {
    last_partner by_tier[TIER_COUNT];
    bool is_unknown; /* what is left of the call after those waits */
    bool may_stall;
} partners;

static OG_INLINE bool is_too_late(const divider *self, const og_call_need *need,
                                  const og_timed_call *call, uint64_t deadline)
{
    if (need->time <= deadline)
        return false;
    const uint64_t slack =
        og_slack_of_call(self->clock, partner_clock(self, need), call->end - call->start);
    const uint64_t late = og_saturating_sub(need->time - deadline, slack);
    return late && is_resolved(self, need, late);
}

/* The operation was complete by `deadline`. That is the call's end, unless the call is a poll. */
static OG_INLINE void consider(const divider *self, partners *found, const og_call_need *need,
                               const og_timed_call *call, uint64_t deadline)
{
    const bool has_edge = need->flags & OG_HAS_EDGE;
    /* Where messages lead only one way, the clocks are placed by the waits that have edges. */
    if (!has_edge && partner_clock(self, need)->group != self->clock->group) {
        found->is_unknown = true;
        return;
    }
    found->may_stall |= need->open != 0;
    found->is_unknown |= kind_of(need) == OG_FOR_UNKNOWN;
    if (kind_of(need) >= OG_FOR_SENDERS_PROGRESS ||
        (!has_edge && is_too_late(self, need, call, deadline)))
        return;
    /* The clocks may be too vague to say whether the partner came before this call or after. */
    const bool is_vague =
        !is_resolved(self, need, call->end - call->start) &&
        (need->time > call->start || !is_resolved(self, need, call->start - need->time));
    if (has_edge)
        offer(&found->by_tier[WITH_EDGE], need,
              is_vague ? OG_MAX(need->time, call->end) : need->time);
    else if (is_vague)
        found->is_unknown = true;
    else
        offer(&found->by_tier[kind_of(need) == OG_FOR_MEMBER ? ANY_MEMBER : DIRECT], need,
              need->time);
}

static og_call_part_kind progress_of(const og_call_need *need)
{
    switch (kind_of(need)) {
    case OG_FOR_SENDER:
        return OG_FOR_SENDERS_PROGRESS;
    case OG_FOR_RECEIVER:
        return OG_FOR_RECEIVERS_PROGRESS;
    case OG_FOR_MEMBERS_PROGRESS:
        return OG_FOR_MEMBERS_PROGRESS;
    default:
        return OG_FOR_TARGETS_PROGRESS;
    }
}

static void note_stalls(divider *self, const og_timed_call *call, uint64_t from,
                        const og_call_need *needs)
{
    const size_t count = self->stalls.count;
    const uint64_t from_ns = og_axis_ns(self->clock, from);
    const uint64_t to_ns = og_axis_ns(self->clock, call->end);
    OG_EACH_NEED (need, self, needs) {
        const uint64_t min_ns = og_plausible_transfer_ns(need->bytes);
        if (!need->open || need->time > from ||
            partner_clock(self, need)->group != self->clock->group ||
            og_saturating_sub(to_ns, from_ns) < min_ns)
            continue;
        const uint64_t start_ns = og_axis_ns(self->clock, need->time);
        const uint64_t open_ns =
            og_ticks_to_ns(need->open, partner_clock(self, need)->ticks_per_second);
        const uint64_t closed_ns = start_ns + OG_MIN(open_ns, UINT64_MAX - start_ns);
        if (og_saturating_sub(closed_ns, from_ns) >= min_ns)
            OG_PUSH(self->stalls, (og_stall){from_ns, to_ns, closed_ns, min_ns, 0, self->process,
                                             call->point, need->partner, progress_of(need)});
    }
    if (self->stalls.count > count)
        OG_PUSH(
            self->parts,
            (og_call_part){
                from, 0, 0, call->point, call->site, {self->process, 0, OG_NONE}, OG_FOR_UNKNOWN});
}

/* Returns when the last of the partners had come, but no less than the call's start. */
static OG_INLINE uint64_t add_waits(divider *self, const og_timed_call *call, const partners *found)
{
    uint64_t from = call->start;
    for (const last_partner *last = found->by_tier; last < found->by_tier + TIER_COUNT; last++) {
        const uint64_t to = OG_MIN(last->time, call->end);
        if (!last->need || to <= from)
            continue;
        add_wait(self, call, from, to, last->need);
        from = to;
    }
    if (found->is_unknown)
        add_plain_part(self, call, from, OG_FOR_UNKNOWN);
    return from;
}

static OG_INLINE void divide(divider *self, const og_timed_call *call, const og_call_need *needs,
                             uint64_t deadline)
{
    partners found = {.is_unknown = self->roles[call->site + 1] == OG_JOINS_GROUPS};
    OG_EACH_NEED (need, self, needs)
        consider(self, &found, need, call, deadline);
    const uint64_t from = add_waits(self, call, &found);
    if (found.may_stall && !found.is_unknown && from < call->end)
        note_stalls(self, call, from, needs);
}

/* A probe waits for the message that the next receive takes. If that was sent only after a blocking
 * probe had returned, the probe has found another. */
static void divide_probe(divider *self, const og_timed_call *probe, const og_call_need *needs)
{
    const bool blocks = self->roles[probe->site + 1] == OG_WAITS_IN_PROBE;
    partners found = {0};
    OG_EACH_NEED (need, self, needs)
        if (kind_of(need) == OG_FOR_SENDER &&
            !(blocks && is_too_late(self, need, probe, probe->end)))
            consider(self, &found, need, probe, probe->end);
    found.is_unknown = !found.by_tier[WITH_EDGE].need;
    add_waits(self, probe, &found);
}

static void give_up_on(divider *self, timed_calls *polls)
{
    OG_EACH (poll, *polls)
        add_plain_part(self, poll, poll->start, OG_FOR_UNKNOWN);
    polls->count = 0;
}

static bool has_need_of_kind(const divider *self, const og_call_need *needs, og_call_part_kind kind)
{
    OG_EACH_NEED (need, self, needs)
        if (kind_of(need) == kind)
            return true;
    return false;
}

static void divide_earlier_calls(divider *self, const og_timed_call *call,
                                 const og_call_need *needs)
{
    const og_call_role role = self->roles[call->site + 1];
    if (role == OG_TESTS || role == OG_COMPLETES) {
        OG_EACH (test, self->tests)
            divide(self, test, needs, call->end);
        self->tests.count = 0;
    }
    if (has_need_of_kind(self, needs, OG_FOR_SENDER)) {
        OG_EACH (probe, self->probes)
            divide_probe(self, probe, needs);
        self->probes.count = 0;
    }
    if (has_need_of_kind(self, needs, OG_FOR_TARGET)) {
        OG_EACH (start, self->epochs)
            divide(self, start, needs, start->end);
        self->epochs.count = 0;
    }
}

/* Marks the earlier waits at this receive's site that its message could have ended. */
static OG_INLINE void mark_overtaken(const divider *self, size_t earlier_parts,
                                     const og_timed_call *call, const og_call_need *message)
{
    for (size_t i = earlier_parts; i > self->first_part && i + MAX_LOOK_BACK > earlier_parts; i--) {
        og_call_part *part = &self->parts.items[i - 1];
        if (part->from + part->length <= message->time)
            return;
        if (part->site == call->site && og_kind_of_part(part) == OG_FOR_SENDER)
            part->flags |= OG_IS_OUT_OF_ORDER;
    }
}

static OG_INLINE void hear_from(divider *self, const og_call_need *need)
{
    uint64_t *heard = &self->peers[need->partner.process].heard;
    if (!(need->flags & OG_HAS_EDGE) || need->time <= *heard)
        return;
    *heard = need->time;
    if (kind_of(need) == OG_FOR_MEMBER)
        self->met_all = need->time;
}

static OG_INLINE void take_call(divider *self, const og_timed_call *call)
{
    const og_call_need *needs = first_need_of(self, call->point);
    const og_call_role role = self->roles[call->site + 1];
    if (role == OG_USES_FILE) {
        add_plain_part(self, call, call->start, OG_FOR_FILE);
    } else if (needs) {
        if (self->tests.count || self->probes.count || self->epochs.count)
            divide_earlier_calls(self, call, needs);
        const size_t earlier_parts = self->parts.count;
        divide(self, call, needs, call->end);
        if (kind_of(needs) == OG_FOR_SENDER &&
            self->next.items[needs - self->needs.items] == OG_NONE)
            mark_overtaken(self, earlier_parts, call, needs);
        OG_EACH_NEED (need, self, needs)
            hear_from(self, need);
    } else if (role == OG_TESTS) {
        OG_PUSH(self->tests, *call);
    } else if (role == OG_POLLS_PROBE || role == OG_WAITS_IN_PROBE) {
        OG_PUSH(self->probes, *call);
    } else if (role == OG_STARTS_EPOCH) {
        OG_PUSH(self->epochs, *call);
    } else if (role != OG_NEVER_WAITS) {
        add_plain_part(self, call, call->start, OG_FOR_UNKNOWN);
    }
}

OG_COMPARATOR(compare_parts, og_call_part, OG_ASCENDING(call), OG_ASCENDING(from))

static void sort_parts(divider *self)
{
    for (size_t i = 1; i < self->parts.count; i++) {
        if (self->parts.items[i].call < self->parts.items[i - 1].call) {
            OG_SORT(self->parts, compare_parts);
            return;
        }
    }
}

typedef struct {
    og_needs *needs;
    divider *dividers;   /* one for each thread */
    uint32_t first, end; /* the processes of this batch */
    size_t threads;
} batch;

static void divide_process(divider *self, og_needs *needs, uint32_t process)
{
    self->process = process;
    self->clock = &self->model->processes.items[process].clock;
    og_take_needs(needs, process, &self->needs);
    index_needs(self);
    og_call_reader in = og_calls_of(self->model, process);
    og_timed_call call;
    for (bool has_call = true; has_call;) {
        has_call = og_next_call(&in, &call);
        if (!has_call || call.is_first) {
            give_up_on(self, &self->tests);
            give_up_on(self, &self->probes);
            give_up_on(self, &self->epochs);
            self->first_part = self->parts.count;
        }
        if (has_call)
            take_call(self, &call);
    }
    self->met_all = 0;
}

/* Each thread takes a run of processes, so that the threads' parts follow each other. */
static void divide_share(void *data, size_t thread)
{
    const batch *work = data;
    divider *self = &work->dividers[thread];
    const size_t count = work->end - work->first;
    self->parts.count = 0;
    for (size_t i = count * thread / work->threads; i < count * (thread + 1) / work->threads; i++)
        divide_process(self, work->needs, work->first + (uint32_t)i);
    sort_parts(self);
}

void og_divide_calls(og_model *model, og_needs *needs)
{
    og_deliver_needs(needs, model);
    const og_range own = model->outline.own_processes;
    const size_t at_once = (own.end - own.first) / SHARE_AT_ONCE + 1;
    const size_t threads = OG_MIN(og_threads(), at_once);
    const size_t batch_size = OG_MIN(at_once, threads * MAX_PROCESSES_OF_THREAD);
    uint8_t *roles = og_roles_of_sites(&model->names);
    batch work = {needs, og_alloc(threads, sizeof(divider)), own.first, own.first, threads};
    divider *const end = work.dividers + threads;
    for (divider *each = work.dividers; each < end; each++)
        *each = (divider){model, roles, .peers = og_alloc(model->processes.count, sizeof(peer))};
    for (; work.first < own.end; work.first = work.end) {
        work.end = (uint32_t)OG_MIN(work.first + batch_size, own.end);
        og_parallel_for(threads, threads, divide_share, &work);
        for (const divider *each = work.dividers; each < end; each++)
            OG_EACH (part, each->parts)
                og_add_call_part(&model->call_parts, part);
    }
    og_stalls stalls = {0};
    for (divider *each = work.dividers; each < end; each++) {
        OG_EACH (stall, each->stalls)
            OG_PUSH(stalls, *stall);
        OG_FREE(each->needs.items, each->heads.items, each->next.items, each->tests.items,
                each->probes.items, each->epochs.items, each->peers, each->parts.items,
                each->stalls.items);
    }
    OG_FREE(work.dividers, roles);
    og_needs_free(needs);
    og_explain_stalls(model, &stalls);
}
