#include "model/mpi/waits/progress.h"

#include "model/axis/axis.h"
#include "model/mpi/waits/calls.h"

/* A time in which some thread of a process is in MPI. */
typedef struct {
    uint64_t start_ns, end_ns;
    uint64_t away_ns; /* the process's time outside MPI, up to the start */
} visit;

typedef OG_ARRAY(visit) visits;

OG_COMPARATOR(compare_visits, visit, OG_ASCENDING(start_ns))

static void list_visits(visits *list, const og_model *model, uint32_t process)
{
    const og_clock *clock = &model->processes.items[process].clock;
    list->count = 0;
    OG_PUSH(*list, (visit){0});
    og_call_reader in = og_calls_of(model, process);
    bool is_sorted = true;
    for (og_timed_call call; og_next_call(&in, &call);) {
        const visit added = {og_axis_ns(clock, call.start), .end_ns = og_axis_ns(clock, call.end)};
        is_sorted &= added.start_ns >= OG_LAST(*list).start_ns;
        OG_PUSH(*list, added);
    }
    if (!is_sorted)
        OG_SORT(*list, compare_visits);
    visit *last = list->items;
    OG_EACH (each, *list) {
        if (each->start_ns <= last->end_ns) {
            last->end_ns = OG_MAX(last->end_ns, each->end_ns);
            continue;
        }
        each->away_ns = last->away_ns + each->start_ns - last->end_ns;
        *++last = *each;
    }
    list->count = (size_t)(last - list->items) + 1;
}

/* The last that starts no later than `ns`. */
static const visit *visit_at(const visits *list, uint64_t ns)
{
    return &list->items[OG_BINARY_SEARCH(at, 1, list->count, list->items[at].start_ns <= ns) - 1];
}

static uint64_t time_away(const visits *list, const og_stall *stall)
{
    const visit *first = visit_at(list, stall->from_ns);
    const visit *last = visit_at(list, OG_MIN(stall->to_ns, stall->closed_ns));
    const uint64_t away = og_saturating_sub(
        last->away_ns, first->away_ns + og_saturating_sub(stall->from_ns, first->end_ns));
    const bool ends_at_return = stall->to_ns - last->start_ns <= away &&
                                og_saturating_sub(stall->to_ns, last->end_ns) <= away / 10;
    return away >= stall->min_ns && ends_at_return ? away : 0;
}

OG_COMPARATOR(compare_partners, og_stall, OG_ASCENDING(partner.process))

OG_COMPARATOR(compare_answers, og_stall, OG_ASCENDING(call), OG_DESCENDING(away_ns),
              OG_ASCENDING(partner.process), OG_ASCENDING(partner.point), OG_ASCENDING(kind))

/* Keeps only the stalls that their partners explain. */
static void ask_partners(const og_model *model, og_stalls *stalls)
{
    OG_SORT(*stalls, compare_partners);
    visits list = {0};
    uint32_t listed = OG_NONE;
    size_t kept = 0;
    OG_EACH (stall, *stalls) {
        if (stall->partner.process != listed)
            list_visits(&list, model, listed = stall->partner.process);
        stall->away_ns = time_away(&list, stall);
        if (stall->away_ns)
            stalls->items[kept++] = *stall;
    }
    stalls->count = kept;
    free(list.items);
}

static void set_part(og_model *model, const og_stall *stall)
{
    const og_clock *clock = &model->processes.items[stall->process].clock;
    const size_t index = og_find_call_parts(&model->call_parts, stall->call + 1) - 1;
    /* In a damaged trace, a call may end with the point of something else. */
    if (index == SIZE_MAX || og_get(&model->call_parts.call, index) != stall->call)
        return;
    og_call_part part = og_call_part_at(&model->call_parts, index);
    part.length = og_saturating_sub(og_time_at(clock, stall->from_ns + stall->away_ns), part.from);
    part.partner = stall->partner;
    part.flags = stall->kind;
    if (!og_clocks_resolve(model, clock, &model->processes.items[stall->partner.process].clock,
                           stall->away_ns))
        part.flags |= OG_IS_FOR_NOBODY;
    og_set_call_part(&model->call_parts, index, &part);
}

void og_explain_stalls(og_model *model, og_stalls *stalls)
{
    const og_model_process *processes = model->processes.items;
    OG_SEND_TO(model->analysers, *stalls, stall, processes[stall->partner.process].shard);
    ask_partners(model, stalls);
    OG_SEND_TO(model->analysers, *stalls, stall, processes[stall->process].shard);
    OG_SORT(*stalls, compare_answers);
    OG_EACH (stall, *stalls)
        if (stall == stalls->items || stall[-1].call != stall->call)
            set_part(model, stall);
    free(stalls->items);
    *stalls = (og_stalls){0};
}
